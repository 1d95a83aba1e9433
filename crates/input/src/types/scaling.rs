//! Expands the conversions of block-scaled floats.

use super::conversions::{compare, convert, with};
use tilery_dialects::arith::{self, ArithBuilder, IntPredicate};
use tilery_ir::{Builder, FloatKind, Op, Type, Value};
use tilery_passes::Pass;

pub static EXPAND_SCALING: Pass = Pass::new(
    "tilery-expand-scaling",
    "Turns arith.scaling_extf and arith.scaling_truncf into products and conversions",
    |ir, root, _| {
        for op in ir.descendants(root) {
            let is_scaling = ir.is(op, &arith::SCALING_EXTF) || ir.is(op, &arith::SCALING_TRUNCF);
            if is_scaling && ir.ty(ir.result(op)).is_scalar() && ir.attr(op, "roundingmode").is_none() {
                let scaled = expand(&mut Builder::before(ir, op), op);
                ir.replace_op(op, &[scaled]);
            }
        }
        Ok(())
    },
);

const BIAS: u64 = 127;
const NAN_EXPONENT: u64 = 255;

/// A scale of another type counts by its exponent alone.
fn exponent_field(b: &mut Builder, scale: Value) -> Value {
    if *b.ty(scale) == Type::Float(FloatKind::F8E8M0FNU) {
        let bits = b.cast(&arith::BITCAST, scale, &Type::I8);
        return b.cast(&arith::EXTUI, bits, &Type::I32);
    }
    let single = convert(b, scale, &Type::F32);
    let bits = b.cast(&arith::BITCAST, single, &Type::I32);
    let high = with(b, &arith::SHRUI, bits, FloatKind::F32.mantissa_bits().into());
    with(b, &arith::ANDI, high, NAN_EXPONENT)
}

fn expand(b: &mut Builder, op: Op) -> Value {
    let (input, scale, result) = (b.operand(op, 0), b.operand(op, 1), b.ty(b.result(op)).clone());
    let wide = if [b.ty(input), &result].contains(&&Type::F64) { Type::F64 } else { Type::F32 };
    let (field, bias) = (exponent_field(b, scale), b.int(BIAS as i64, &Type::I32));
    let (lhs, rhs) = if b.is(op, &arith::SCALING_EXTF) { (field, bias) } else { (bias, field) };
    let power = b.binary(&arith::SUBI, lhs, rhs);
    // The lowest scale is a denormal f32, which kernels take for zero, so it is applied in two halves.
    let half = with(b, &arith::SHRSI, power, 1);
    let halves = [half, b.binary(&arith::SUBI, power, half)];
    let scaled = halves.into_iter().fold(convert(b, input, &wide), |product, power| {
        let field = with(b, &arith::ADDI, power, BIAS);
        let bits = with(b, &arith::SHLI, field, FloatKind::F32.mantissa_bits().into());
        let factor = b.cast(&arith::BITCAST, bits, &Type::F32);
        let factor = convert(b, factor, &wide);
        b.binary(&arith::MULF, product, factor)
    });
    let (is_nan, nan) = (compare(b, IntPredicate::Eq, field, NAN_EXPONENT), b.number(f64::NAN, &wide));
    let scaled = b.select(is_nan, nan, scaled);
    convert(b, scaled, &result)
}
