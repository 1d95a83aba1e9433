//! The tables through which a runtime finds a library's kernels, as LLVM IR. `tilery_abi::kernel` has the layouts.

use crate::references::name_of;
use std::fmt::Write;
use tilery_abi::kernel::{LIBRARY_VERSION, LOCAL_MEMORY_PAGE, QUERY_SYMBOL};
use tilery_ir::{HashSet, Ir, Op};

/// What the tables say of one kernel.
pub struct Entry {
    pub name: String,
    /// Unique, and plain enough for LLVM IR and file names.
    pub symbol: String,
    pub tag: String,
    pub constants: i64,
    pub bindings: i64,
    /// In bytes.
    pub local_memory: usize,
}

impl Entry {
    pub fn of(ir: &Ir, export: Op, number: usize) -> Self {
        let name = name_of(ir, export);
        let plain: String = name.chars().take(100).map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).collect();
        Self {
            name,
            symbol: format!("k{number}_{plain}"),
            tag: ir.str_attr(export, "tilery.flops").unwrap_or_default().to_string(),
            constants: ir.int_attr(export, "constants").unwrap_or_default(),
            bindings: ir.int_attr(export, "bindings").unwrap_or_default(),
            local_memory: ir.int_attr(export, "workgroup_local_memory").unwrap_or_default() as usize,
        }
    }

    /// The symbol of a kernel that a runtime finds by name: its export's, if that is plain.
    pub fn public_symbol(&self) -> &str {
        let is_plain = self.name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_$".contains(&byte));
        if is_plain && self.name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_') {
            &self.name
        } else {
            &self.symbol
        }
    }
}

/// The inside of an LLVM string literal.
fn escaped(text: &str) -> String {
    let escape = |byte: u8| match byte {
        b' '..=b'~' if byte != b'"' && byte != b'\\' => char::from(byte).to_string(),
        _ => format!("\\{byte:02X}"),
    };
    text.bytes().map(escape).collect()
}

pub fn tables(name: &str, entries: &[&Entry]) -> String {
    let mut text = String::new();
    let mut constant = |symbol: &str, value: String| _ = writeln!(text, "@{symbol} = private constant {value}");
    let string = |value: &str| format!("[{} x i8] c\"{}\\00\", align 1", value.len() + 1, escaped(value));
    let count = entries.len();
    let array = |ty: &str, item: &dyn Fn(usize, &Entry) -> String| {
        let items: Vec<String> = entries.iter().enumerate().map(|(n, e)| format!("{ty} {}", item(n, e))).collect();
        format!("[{count} x {ty}] [{}], align 8", items.join(", "))
    };

    constant("name", string(name));
    for (number, entry) in entries.iter().enumerate() {
        constant(&format!("name.{number}"), string(&entry.name));
        constant(&format!("tag.{number}"), string(&entry.tag));
    }
    constant("kernels", array("ptr", &|_, entry| format!("@{}", entry.symbol)));
    constant("names", array("ptr", &|number, _| format!("@name.{number}")));
    constant("tags", array("ptr", &|number, _| format!("@tag.{number}")));
    let attributes = |_, Entry { local_memory, constants, bindings, .. }: &Entry| {
        let pages = local_memory.div_ceil(LOCAL_MEMORY_PAGE);
        format!(
            "{{i64 0, i16 {pages}, i8 {constants}, i8 {bindings}, i32 1, i32 1, i16 1, i16 0, [5 x i64] zeroinitializer}}"
        )
    };
    constant("attributes", array("{i64, i16, i8, i8, i32, i32, i16, i16, [5 x i64]}", &attributes));
    constant("header", format!("{{i32, ptr, i32, i32}} {{i32 {LIBRARY_VERSION}, ptr @name, i32 0, i32 0}}, align 8"));
    constant(
        "library",
        format!(
            "{{ptr, i32, ptr, i32, ptr, ptr, ptr, ptr, ptr, ptr, [6 x i64]}} {{ptr @header, i32 0, ptr null, \
             i32 {count}, ptr @kernels, ptr @attributes, ptr null, ptr null, ptr @names, ptr @tags, \
             [6 x i64] zeroinitializer}}, align 8"
        ),
    );
    // Several exports may name one external kernel.
    let mut declared = HashSet::default();
    for entry in entries.iter().filter(|entry| declared.insert(&entry.symbol)) {
        _ = writeln!(text, "declare hidden i32 @{}(ptr, ptr, ptr)", entry.symbol);
    }
    _ = writeln!(
        text,
        "define ptr @{QUERY_SYMBOL}(i32 %version, ptr %environment) nounwind {{
  %known = icmp eq i32 %version, {LIBRARY_VERSION}
  %answer = select i1 %known, ptr @library, ptr null
  ret ptr %answer
}}"
    );
    text
}
