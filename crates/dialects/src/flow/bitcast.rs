//! Reads a tensor's bits with another element type and shape. Input conversion lowers it.

use super::verify_dims;
use tilery_abi::hal::element::is_packed;
use tilery_ir::definition::{INDEX, Port, TENSOR, Verdict, many, one};
use tilery_ir::{Ir, Op, OpDef, Type, ensure};

pub(crate) const fn define_bitcast(name: &'static str) -> OpDef {
    const OPERANDS: &[Port] = &[one("source", TENSOR), many("source_dims", INDEX), many("result_dims", INDEX)];
    const RESULT: &[Port] = &[one("result", TENSOR)];
    let format = "$source `:` type($source) (`{` $source_dims^ `}`)? `->` type($result) (`{` $result_dims^ `}`)? \
                  attr-dict-with-keyword";
    OpDef::new(name, "The same bits, the lowest first, as other elements in another shape")
        .pure()
        .operands(OPERANDS)
        .results(RESULT)
        .format(format)
        .verify(verify)
}

crate::define_ops! { BITCAST_OPS:
    TENSOR_BITCAST = define_bitcast("flow.tensor.bitcast").fold(super::tensor_folds::bitcast);
}

/// The bits that an element takes in a buffer view.
pub fn serialized_bits(element: &Type) -> Option<u32> {
    element.bits().filter(|&bits| is_packed(bits)).or(element.storage_bytes().map(|bytes| 8 * bytes as u32))
}

/// Whether elements of this type leave no bit of their memory unused.
pub fn fills_its_bytes(element: &Type) -> bool {
    element.bits().zip(element.storage_bytes()).is_some_and(|(bits, bytes)| bits as usize == 8 * bytes)
}

/// The sizes may agree with the elements at their own widths, or at those in a buffer view.
fn verify(ir: &Ir, op: Op) -> Verdict {
    verify_dims(ir, op, "source", "source_dims")?;
    verify_dims(ir, op, "result", "result_dims")?;
    let (source, result) = (ir.ty(ir.operand(op, 0)), ir.ty(ir.result(op)));
    let agree = |bits: fn(&Type) -> Option<u32>| {
        let total = |ty: &Type| Some(i128::from(ty.element_count()?) * i128::from(bits(ty.element())?));
        total(source).zip(total(result)).is_none_or(|(from, to)| from == to)
    };
    ensure!(agree(Type::bits) || agree(serialized_bits), "cannot read {source} as {result}, which has another size");
    Ok(())
}
