//! Asynchronous copies from bindings to workgroup memory.

use super::GLOBAL;
use crate::translate::Translator;
use crate::translate::emitter::Ty;
use tilery_ir::{Op, Result};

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
    let name = format!("llvm.nvvm.cp.async.{cache}.shared.global.{}", elements * element_bytes);
    let Some(present) = present else {
        translator.out.call_void(&name, &[&to, &from], "");
        return Ok(());
    };
    let facts = translator.facts(present);
    let count = if facts.is_natural() && facts.most <= elements.into() {
        translator.low_word(present)
    } else {
        let clamped = translator.out.clamp_count(&translator.value(present), elements as usize);
        translator.out.cast_to("trunc", &clamped, Ty::I32)
    };
    let bytes = translator.out.with_int("mul nuw nsw", &count, element_bytes);
    translator.out.call_void(&format!("{name}.s"), &[&to, &from, &bytes], "");
    Ok(())
}
