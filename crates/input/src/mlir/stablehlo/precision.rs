//! `stablehlo.reduce_precision`, on the bits of one float.

use super::scalar::{convert, widened};
use tilery_dialects::arith::{self, ArithBuilder, FloatPredicate, IntPredicate};
use tilery_ir::{Builder, Type, Value};

/// Rounds to the nearest number of a narrower format that has infinities and no denormals.
pub(super) fn reduce_precision(b: &mut Builder, given: Value, exponent_bits: i64, mantissa_bits: i64) -> Value {
    let (stated, value) = (b.ty(given).clone(), widened(b, given));
    let Type::Float(kind) = *b.ty(value) else { unreachable!("the verifier demands floats") };
    let (ty, mantissa) = (Type::int(kind.bits()), i64::from(kind.mantissa_bits()));
    let (exponent, mut bits) = (i64::from(kind.bits()) - 1 - mantissa, b.cast(&arith::BITCAST, value, &ty));
    let with = |b: &mut Builder, def, value, number: i64| {
        let number = b.int(number, &ty);
        b.binary(def, value, number)
    };
    if let dropped @ 1.. = mantissa - mantissa_bits {
        // Just under half, and the last bit that stays: a tie goes to the even neighbour.
        let kept = with(b, &arith::SHRUI, bits, dropped);
        let is_odd = with(b, &arith::ANDI, kept, 1);
        let bias = with(b, &arith::ADDI, is_odd, (1 << (dropped - 1)) - 1);
        let raised = b.binary(&arith::ADDI, bits, bias);
        bits = with(b, &arith::ANDI, raised, -1 << dropped);
    }
    if exponent_bits < exponent {
        let ([bias, reach], infinity) =
            ([exponent, exponent_bits].map(|bits| (1 << (bits - 1)) - 1), ((1 << exponent) - 1) << mantissa);
        let (zero, power) =
            (with(b, &arith::ANDI, bits, -1 << (exponent + mantissa)), with(b, &arith::ANDI, bits, infinity));
        let infinite = with(b, &arith::ORI, zero, infinity);
        for (beyond, limit, nearest) in
            [(IntPredicate::Ugt, bias + reach, infinite), (IntPredicate::Ule, bias - reach, zero)]
        {
            let limit = b.int(limit << mantissa, &ty);
            let is_beyond = b.cmpi(beyond, power, limit);
            bits = b.select(is_beyond, nearest, bits);
        }
    }
    let (rounded, is_number) =
        (b.cast(&arith::BITCAST, bits, &Type::Float(kind)), b.cmpf(FloatPredicate::Oeq, value, value));
    let rounded = b.select(is_number, rounded, value);
    convert(b, rounded, &stated)
}
