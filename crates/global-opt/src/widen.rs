//! CPUs multiply 16-bit floats as f32, and converting a factor each time that it is used costs more than the
//! product. So factors are widened beforehand, mostly as the tail of whatever makes them. Weights are narrowed
//! again once they have their final form.
//!
//! A GPU multiplies 16-bit floats as they are, so there only the sums are widened.

use crate::constants::ConstantExprs;
use crate::{quantized, views};
use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::iree_codegen::{copy_steering, is_steered};
use tilery_dialects::linalg::{self, Contraction, Generic};
use tilery_dialects::target::Target;
use tilery_dialects::{flow, symbolic};
use tilery_ir::{AffineMap, Builder, Ir, Op, OpDef, Type, Value};
use tilery_passes::Pass;

pub static WIDEN_FACTORS: Pass =
    Pass::new("tilery-widen-factors", "Gives contractions of f16 and bf16 their factors as f32", |ir, root, _| {
        let (constants, is_for_gpu) = (ConstantExprs::new(ir, root), Target::of(ir, root).is_gpu());
        for op in ir.find_all(root, &linalg::GENERIC) {
            widen(&mut Builder::before(ir, op), &constants, is_for_gpu, op);
        }
        Ok(())
    });

fn is_half(element: &Type) -> bool {
    [Type::F16, Type::BF16].contains(element)
}

fn widen(b: &mut Builder, constants: &ConstantExprs, is_for_gpu: bool, op: Op) -> Option<()> {
    let contraction = Contraction::of(b, op)?;
    let (rhs, mut generic) = (contraction.tiling().map(|tiling| tiling.rhs), contraction.generic);
    let is_f32_or_half = |&value: &Value| *b.ty(value).element() == Type::F32 || is_half(b.ty(value).element());
    let is_constant = |side: usize| constants.is_constant(generic.inputs[side]);
    // A right-hand side that is only passed in may be large and used once, and is widened as it is packed anyway.
    let stays = rhs.filter(|&rhs| !is_constant(0) && !is_constant(1) && !is_computed(b, generic.inputs[rhs]));
    // Quantised weights are unpacked to f32.
    let is_packed = |rhs: usize| is_constant(rhs) && quantized::is_dequantized(b, generic.inputs[rhs]);
    let keeps_factors = is_for_gpu && !rhs.is_some_and(is_packed);
    let is_widened = |&side: &usize| Some(side) != stays && is_half(b.ty(generic.inputs[side]).element());
    let sides: Vec<usize> = (0..2).filter(|side| !keeps_factors && is_widened(side)).collect();
    let changes = if keeps_factors { is_half(b.ty(b.result(op)).element()) } else { !sides.is_empty() };
    let is_plain = b.operands(op).iter().all(is_f32_or_half)
        && b.descendants(op).iter().all(|&inner| b.results(inner).iter().all(is_f32_or_half));
    (is_plain && changes && !constants.is_constant(b.result(op))).then_some(())?;

    let result = b.ty(b.result(op)).element().clone();
    sides
        .into_iter()
        .for_each(|side| generic.inputs[side] = converted(b, &arith::EXTF, generic.inputs[side], Type::F32));
    generic.outputs[0] = widened_start(b, generic.outputs[0]);
    let sums = generic.value(b, |b, args| {
        let factors = [args[0], args[1]].map(|factor| b.cast(&arith::EXTF, factor, &Type::F32));
        let product = b.apply(&arith::MULF, &factors);
        b.binary(&arith::ADDF, args[2], product)
    });
    let heir = b.producer(sums)?;
    copy_steering(b, op, heir);
    let rounded = converted(b, &arith::TRUNCF, sums, result);
    b.replace_op(op, &[rounded]);
    Some(())
}

/// What the sums start from, as f32. A fill stays one, so that the sums start in registers.
fn widened_start(b: &mut Builder, start: Value) -> Value {
    let element = b.ty(start).element().clone();
    let filler = b.produced_by(start, &linalg::FILL).map(|fill| b.operand(fill, 0));
    let filler = filler.or_else(|| linalg::splat_of(b, start).map(|scalar| b.constant(scalar)));
    match filler.filter(|&scalar| is_half(&element) && *b.ty(scalar) == element) {
        Some(scalar) => {
            let (scalar, sizes) = (b.cast(&arith::EXTF, scalar, &Type::F32), symbolic::dims(b, start));
            linalg::filled(b, scalar, &sizes)
        }
        None => converted(b, &arith::EXTF, start, Type::F32),
    }
}

fn is_computed(ir: &Ir, tensor: Value) -> bool {
    match ir.produced_by(tensor, &flow::TENSOR_RESHAPE) {
        Some(reshape) => is_computed(ir, ir.operand(reshape, 0)),
        None => ir.produced_by(tensor, &linalg::GENERIC).is_some_and(|op| linalg::View::of(ir, op).is_none()),
    }
}

pub(crate) fn converted(b: &mut Builder, cast: &'static OpDef, tensor: Value, element: Type) -> Value {
    if *b.ty(tensor).element() == element {
        return tensor;
    }
    let (ty, sizes) = (b.ty(tensor).with_element(element.clone()), symbolic::dims(b, tensor));
    let (output, same) = (views::empty(b, ty, &sizes), AffineMap::identity(sizes.len()));
    let generic = Generic::with_loops(sizes.len(), 0).input(tensor, same.clone()).output(output, same);
    generic.value(b, |b, args| b.cast(cast, args[0], &element))
}

/// The tensor that `tensor` is the widening of, if it is one.
pub(crate) fn widened_from(ir: &Ir, tensor: Value) -> Option<Value> {
    let op = ir.produced_by(tensor, &linalg::GENERIC).filter(|&op| ir.operands(op).len() == 2)?;
    let cast = ir.produced_by(linalg::yielded(ir, op)[0], &arith::EXTF)?;
    (ir.operand(cast, 0) == ir.args(ir.body(op))[0] && Generic::of(ir, op).is_elementwise() && !is_steered(ir, op))
        .then(|| ir.operand(op, 0))
}
