//! Asynchronous copies from bindings to workgroup memory.

use super::GLOBAL;
use crate::translate::Translator;
use crate::translate::emitter::{Ty, Val, joined};
use tilery_ir::{Op, Result, Value};

pub(super) fn start(translator: &mut Translator, op: Op) -> Result<()> {
    let ir = translator.ir;
    let (source, present) = (ir.get(op, "src"), ir.port(op, "srcElements").first().copied());
    if translator.value(source).ty != GLOBAL {
        let error = ir.error(op, "an asynchronous copy must read a binding");
        return Err(error.help("use vector.load and vector.store for memory that is allocated, or chosen at run time"));
    }
    let to = translator.address_at(ir.get(op, "dst"), ir.get(op, "dstIndices"), false);
    let from = translator.address_at(source, ir.get(op, "srcIndices"), present.is_some());
    let elements = ir.int_attr(op, "dstElements").unwrap_or(0);
    let element_bytes = i64::from(translator.element_type(source).bits() / 8);
    let cache = if ir.attr(op, "bypassL1").is_some() { "cg" } else { "ca" };
    let mut operands = vec![translator.out.cast_to("ptrtoint", &to, Ty::I32), from];
    if let Some(present) = present {
        let count = clamped(translator, present, elements);
        operands.push(translator.out.with_int("mul nuw nsw", &count, element_bytes));
    }
    let (size, class) = if present.is_some() { (", $2", ",r") } else { ("", "") };
    // LLVM 19 has no intrinsic for addresses of two widths.
    let text = format!("cp.async.{cache}.shared.global [$0], [$1], {}{size};", elements * element_bytes);
    let callee = format!("asm sideeffect \"{text}\", \"r,l{class},~{{memory}}\"");
    translator.out.statement(format_args!("call void {callee}({}) nounwind willreturn", joined(operands)));
    Ok(())
}

/// The instruction is undefined for more than it copies.
fn clamped(translator: &mut Translator, count: Value, most: i64) -> Val {
    let facts = translator.facts(count);
    if facts.is_natural() && facts.most <= most.into() {
        return translator.low_word(count);
    }
    let count = translator.value(count);
    let clamped = translator.out.clamp_count(&count, most as usize);
    translator.out.cast_to("trunc", &clamped, Ty::I32)
}
