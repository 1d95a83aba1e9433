//! What the declarations of a PTX module say. Its instructions are left to CUDA's compiler.

use std::collections::BTreeMap;
use std::ffi::CStr;

/// The variable in which a module with assertions wants the address of its status word.
const STATUS_VARIABLE: &CStr = c"tilery_status";

pub struct Ptx<'a> {
    /// It holds no zero.
    pub text: &'a str,
    pub version: &'a str,
    pub target: &'a str,
    pub(crate) entries: BTreeMap<&'a str, Entry<'a>>,
    pub(crate) status_variable: Option<&'static CStr>,
}

#[derive(Clone)]
pub struct Entry<'a> {
    pub symbol: &'a str,
    /// Zero for one that is no scalar.
    pub(crate) parameter_bytes: Vec<u64>,
    /// Of the variables that it declares or names, without any padding between them.
    pub static_shared_bytes: u64,
}

/// Words and single signs, without comments and strings.
fn tokens(mut text: &str) -> impl Iterator<Item = &str> {
    let is_of_word = |c: char| c.is_ascii_alphanumeric() || "_$%.".contains(c);
    std::iter::from_fn(move || {
        loop {
            text = text.trim_start();
            let skipped = [("//", "\n"), ("/*", "*/"), ("\"", "\"")];
            let mut skipped = skipped.into_iter().filter_map(|(start, end)| Some((text.strip_prefix(start)?, end)));
            let Some((rest, end)) = skipped.next() else { break };
            text = rest.split_once(end)?.1;
        }
        let length = text.find(|c| !is_of_word(c)).unwrap_or(text.len()).max(text.chars().next()?.len_utf8());
        let token;
        (token, text) = text.split_at(length);
        Some(token)
    })
}

/// The name and the bytes of a declaration such as `.align 4 .b8 name[16][2]`.
fn variable<'a>(declaration: &[&'a str]) -> Option<(&'a str, u64)> {
    let bytes_of = |word: &&str| {
        let bits = word.strip_prefix('.')?.strip_prefix(['b', 'f', 's', 'u'])?;
        bits.parse::<u64>().ok().map(|bits| bits / 8)
    };
    let mut parts = declaration.split(|&token| token == "[");
    let head = parts.next()?;
    let bytes = parts
        .try_fold(head.iter().find_map(bytes_of)?, |bytes, size| bytes.checked_mul(size.first()?.parse().ok()?))?;
    Some((head.last()?, bytes))
}

impl<'a> Ptx<'a> {
    /// The error says what is wrong with "it".
    pub(super) fn read(bytes: &'a [u8]) -> Result<Self, String> {
        let text =
            str::from_utf8(bytes).ok().map(|text| text.trim_end_matches('\0')).filter(|text| !text.contains('\0'));
        let text = text.ok_or("its PTX is no text")?;
        let mut ptx = Self { text, version: "", target: "", entries: BTreeMap::new(), status_variable: None };
        let (mut tokens, mut depth) = (tokens(text), 0usize);
        // The shared variables outside all kernels, and the kernel at hand with those that it uses.
        let (mut shared, mut current, mut used) = (BTreeMap::new(), None, BTreeMap::new());
        let mut starts_statement = true;
        while let Some(token) = tokens.next() {
            let mut until = |end: &str| tokens.by_ref().take_while(|&token| token != end).collect::<Vec<_>>();
            match token {
                ".version" => ptx.version = tokens.next().unwrap_or_default(),
                ".target" => ptx.target = tokens.next().unwrap_or_default(),
                ".entry" => {
                    let head = until("{");
                    let (symbol, rest) = head.split_first().ok_or("its PTX is cut short")?;
                    let list = rest.strip_prefix(&["("]).and_then(|list| list.split(|&token| token == ")").next());
                    let parameters =
                        list.unwrap_or_default().split(|&token| token == ",").filter(|one| !one.is_empty());
                    let scalar =
                        |one: &[&str]| variable(one).filter(|_| !one.contains(&"[")).map_or(0, |(_, bytes)| bytes);
                    let parameter_bytes = parameters.map(scalar).collect();
                    (current, depth) = (Some(Entry { symbol, parameter_bytes, static_shared_bytes: 0 }), 1);
                }
                ".shared" if starts_statement => {
                    if depth == 0 { &mut shared } else { &mut used }.extend(variable(&until(";")));
                }
                "{" => depth += 1,
                "}" => depth = depth.saturating_sub(1),
                name if depth == 0 && name.as_bytes() == STATUS_VARIABLE.to_bytes() => {
                    ptx.status_variable = Some(STATUS_VARIABLE)
                }
                name => used.extend(shared.get_key_value(name).map(|(&name, &bytes)| (name, bytes))),
            }
            if token == "}" && depth == 0 {
                let static_shared_bytes = std::mem::take(&mut used).into_values().fold(0, u64::saturating_add);
                ptx.entries.extend(current.take().map(|entry| (entry.symbol, Entry { static_shared_bytes, ..entry })));
            }
            starts_statement = depth == 0 || matches!(token, ";" | "{" | "}" | ".entry" | ".shared");
        }
        if ptx.version.is_empty() || super::capability(ptx.target).is_none() {
            return Err("its PTX states no version or no chip".into());
        }
        Ok(ptx)
    }
}

#[test]
fn declarations_are_found_among_comments_and_code() {
    let text = r#"// .target sm_10
        .version 7.8 .target sm_90a, debug /* .entry not(.param .u64 this) {} */
        .file 1 "a { b // c"
        .extern .shared .align 16 .b8 dynamic[];
        .shared .align 4 .f32 outer[4][2]; .shared .b8 unused[64];
        .visible .global .u64 tilery_status;
        .func (.param .b32 result) helper(.param .b32 x) { .shared .b8 own[4]; ret; }
        .visible .entry first(.param .u64 .ptr .global .align 16 a, .param .u32 b, .param .align 4 .b8 c[4])
        .maxntid 32, 1, 1
        { .shared .align 16 .b8 inner[256]; { mov.b64 %a, outer; mov.b64 {%b, %c}, outer; } mov.b64 %d, dynamic; }
        .entry second() { ret; }"#;
    let ptx = Ptx::read(text.as_bytes()).unwrap();
    assert_eq!((ptx.version, ptx.target, ptx.status_variable), ("7.8", "sm_90a", Some(STATUS_VARIABLE)));
    let entries = ptx.entries.values().map(|one| (one.symbol, &one.parameter_bytes[..], one.static_shared_bytes));
    assert_eq!(Vec::from_iter(entries), [("first", &[8, 4, 0][..], 288), ("second", &[], 0)]);
    // A kernel that is cut short is not found.
    let has_last = |length| Ptx::read(&text.as_bytes()[..length]).is_ok_and(|ptx| ptx.entries.contains_key("second"));
    assert!(!(0..text.len()).any(has_last));
}
