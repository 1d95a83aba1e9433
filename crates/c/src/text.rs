//! Spells a program's texts, numbers and types in C.

use tilery_dialects::emitc;
use tilery_ir::{Attr, Signedness, Type};

/// The longest string that every C99 compiler takes.
const MAX_STRING: usize = 4095;

/// A string literal of plain ASCII, which is also safe inside a comment. A longer text is cut.
pub fn string(text: &str) -> String {
    let mut literal = String::from('"');
    for byte in text[..text.floor_char_boundary(MAX_STRING)].bytes() {
        // `?` starts trigraphs, and `*` opens and closes comments.
        if (b' '..=b'~').contains(&byte) && !b"\"\\?*".contains(&byte) {
            literal.push(byte.into());
        } else {
            literal += &format!("\\{byte:03o}");
        }
    }
    literal + "\""
}

/// `#include` has no escapes.
pub fn can_be_included(name: &str) -> bool {
    let is_odd = |c: char| c.is_control() || "\"'\\<>".contains(c);
    !name.is_empty() && !name.contains(is_odd) && !name.contains("??") && !name.contains("/*") && !name.contains("//")
}

/// An expression with exactly the bits of an `i32`, `i64`, `f32` or `f64`.
pub fn number(value: &Attr) -> String {
    let bits = value.bits().unwrap_or_default();
    let (single, double) = (f32::from_bits(bits as u32), f64::from_bits(bits));
    match value.ty() {
        Some(Type::F32) if single.is_finite() => format!("{single:?}f"),
        Some(Type::F64) if double.is_finite() => format!("{double:?}"),
        Some(Type::F32) => format!("tilery_vm_bitcast_i32_f32({})", number(&Attr::i32(bits as i32))),
        Some(Type::F64) => format!("tilery_vm_bitcast_i64_f64({})", number(&Attr::from(bits as i64))),
        Some(Type::I32) if bits as i32 == i32::MIN => "INT32_MIN".into(),
        Some(Type::I32) => (bits as i32).to_string(),
        _ if bits as i64 == i64::MIN => "INT64_MIN".into(),
        _ => (bits as i64).to_string(),
    }
}

/// `name` with its type, such as `int32_t *name[4]`. The type is one that the emitc dialect allows.
pub fn declaration(ty: &Type, name: &str) -> String {
    if let Some(held) = emitc::inner(ty, &emitc::LVALUE) {
        return declaration(held, name);
    }
    if let Some(target) = emitc::inner(ty, &emitc::POINTER) {
        return declaration(target, &format!("*{name}"));
    }
    if let Some((length, element)) = emitc::array_shape(ty) {
        return declaration(element, &format!("{name}[{length}]"));
    }
    let own = match *ty {
        Type::Int(1, _) => "int".into(),
        Type::Int(bits, Signedness::Unsigned) => format!("uint{bits}_t"),
        Type::Int(bits, _) => format!("int{bits}_t"),
        Type::F32 => "float".into(),
        Type::F64 => "double".into(),
        _ => ty.as_instance(&emitc::OPAQUE_TYPE).and_then(|ty| ty.get("value")?.as_str()).unwrap_or("void").to_string(),
    };
    format!("{own} {name}")
}
