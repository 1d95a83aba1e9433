//! The little of PTX's text that we read or add.

/// The words of the text without its line comments. Brackets are words too, and commas are none.
fn words(text: &str) -> impl Iterator<Item = &str> {
    const BRACKETS: [char; 6] = ['(', ')', '[', ']', '{', '}'];
    let code = text.lines().flat_map(|line| line.split("//").next());
    let pieces =
        code.flat_map(|line| line.split([' ', '\t', ',', ';'])).flat_map(|word| word.split_inclusive(BRACKETS));
    let apart = pieces.flat_map(|piece| <[&str; 2]>::from(piece.split_at(piece.trim_end_matches(BRACKETS).len())));
    apart.filter(|word| !word.is_empty())
}

pub fn is_ptx(text: &str) -> bool {
    text.lines().any(|line| line.trim_start().starts_with(".version"))
}

/// Such as 80 for `.target sm_80`.
pub fn target(text: &str) -> Option<u32> {
    let name = words(text).skip_while(|&word| word != ".target").nth(1)?;
    name.strip_prefix("sm_")?.trim_end_matches(char::is_alphabetic).parse().ok()
}

/// A function that LLVM has left to a library.
pub fn imported_function(text: &str) -> Option<&str> {
    text.lines().find(|line| line.starts_with(".extern .func"))?.split_whitespace().last()
}

/// Adds to the PTX of the kernel `symbol` the launch bounds in its `llvm_ir`, if LLVM has not. Version 19 takes them
/// only through a cache that outlives its modules.
pub fn with_launch_bounds(mut text: String, symbol: &str, llvm_ir: &str) -> String {
    let start = text.find(&format!(".entry {symbol}(")).unwrap_or(0);
    for (attribute, directive) in [("nvvm.reqntid", ".reqntid"), ("nvvm.minctasm", ".minnctapersm")] {
        let stated = llvm_ir.split_once(&format!("\"{attribute}\"=\"")).and_then(|(_, rest)| rest.split('"').next());
        let end = text[start..].find("\n{").filter(|&end| !text[start..start + end].contains(directive));
        if let Some((numbers, end)) = stated.zip(end) {
            text.insert_str(start + end, &format!("\n{directive} {}", numbers.replace(',', ", ")));
        }
    }
    text
}

/// What the head of a kernel says.
pub struct Entry {
    pub argument_bytes: u64,
    pub most_threads: u64,
}

impl Entry {
    pub fn find(text: &str, symbol: &str) -> Option<Self> {
        let words: Vec<&str> = words(text).collect();
        let start = words.windows(2).position(|pair| pair == [".entry", symbol])?;
        let head = words[start + 2..].split(|&word| word == "{").next()?;
        let mut argument_bytes = 0u64;
        for parameter in head.split(|&word| word == ".param").skip(1) {
            let bits = parameter.iter().find_map(|word| word.strip_prefix('.')?.get(1..)?.parse::<u8>().ok())?;
            let after = |word: &str| parameter.iter().skip_while(|&&other| other != word).nth(1)?.parse::<u32>().ok();
            let size = u64::from(bits / 8).max(1);
            argument_bytes = argument_bytes.next_multiple_of(size) + size * u64::from(after("[").unwrap_or(1));
        }
        let sizes = head.iter().skip_while(|word| ![".maxntid", ".reqntid"].contains(word)).skip(1);
        let most_threads = sizes.map_while(|word| word.parse().ok()).reduce(u64::saturating_mul);
        Some(Self { argument_bytes, most_threads: most_threads.unwrap_or(u64::MAX) })
    }
}
