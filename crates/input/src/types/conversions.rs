//! Converts between the bits of a small float and f32 or f64, with integer ops and without branches. No step
//! computes with a denormal number, since kernels flush those.

use tilery_dialects::arith::{self, ArithBuilder, IntPredicate};
use tilery_ir::{Builder, FloatKind, NonFinite, OpDef, Type, Value};

/// A small format, and the wide one that holds its values.
#[derive(Clone, Copy)]
pub(super) struct Conversion {
    pub small: FloatKind,
    pub wide: FloatKind,
}

/// `value` combined with a constant of its type.
pub(super) fn with(b: &mut Builder, def: &'static OpDef, value: Value, constant: u64) -> Value {
    let constant = like(b, value, constant);
    b.binary(def, value, constant)
}

fn like(b: &mut Builder, value: Value, constant: u64) -> Value {
    let ty = b.ty(value).clone();
    b.int(constant as i64, &ty)
}

pub(super) fn compare(b: &mut Builder, predicate: IntPredicate, value: Value, constant: u64) -> Value {
    let constant = like(b, value, constant);
    b.cmpi(predicate, value, constant)
}

fn replace_if(b: &mut Builder, condition: Value, constant: u64, otherwise: Value) -> Value {
    let constant = like(b, otherwise, constant);
    b.select(condition, constant, otherwise)
}

impl Conversion {
    fn word(self) -> Type {
        Type::int(self.wide.bits())
    }

    /// How much longer the wide mantissa is.
    fn extra_bits(self) -> u64 {
        (self.wide.mantissa_bits() - self.small.mantissa_bits()).into()
    }

    /// What turns the small format's exponent field into the wide one's, in its place there.
    fn rebias(self) -> u64 {
        ((self.wide.exponent_bias() - self.small.exponent_bias()) as u64) << self.wide.mantissa_bits()
    }

    fn sign_distance(self) -> u64 {
        (self.wide.bits() - self.small.bits()).into()
    }

    /// The float whose last place is worth the smallest small number. Its mantissa counts those.
    fn counter(self) -> f64 {
        self.small.decode(1) * 2f64.powi(self.wide.mantissa_bits() as i32)
    }

    /// The wide float that the integer `bits` stands for.
    pub fn decode(self, b: &mut Builder, bits: Value) -> Value {
        let (Self { small, wide }, float) = (self, Type::Float(self.wide));
        let bits = b.cast(&arith::EXTUI, bits, &self.word());
        let code = with(b, &arith::ANDI, bits, !small.sign_mask());
        let raised = with(b, &arith::SHLI, code, self.extra_bits());
        let normal = with(b, &arith::ADDI, raised, self.rebias());
        let mut magnitude = if small.is_scale() {
            with(b, &arith::MAXUI, normal, wide.encode(small.decode(0)))
        } else {
            let (counted, counter) =
                (with(b, &arith::ORI, code, wide.encode(self.counter())), b.number(self.counter(), &float));
            let counted = b.cast(&arith::BITCAST, counted, &float);
            let tiny = b.binary(&arith::SUBF, counted, counter);
            let tiny = b.cast(&arith::BITCAST, tiny, &self.word());
            let is_tiny = compare(b, IntPredicate::Slt, code, 1 << small.mantissa_bits());
            b.select(is_tiny, tiny, normal)
        };
        if small.non_finite() == NonFinite::Ieee {
            let is_infinite = compare(b, IntPredicate::Eq, code, small.overflow_bits());
            magnitude = replace_if(b, is_infinite, wide.overflow_bits(), magnitude);
        }
        let sign = with(b, &arith::ANDI, bits, small.sign_mask());
        let sign = with(b, &arith::SHLI, sign, self.sign_distance());
        let is_nan = match small.non_finite() {
            NonFinite::Ieee => compare(b, IntPredicate::Sgt, code, small.overflow_bits()),
            NonFinite::NanIsAllOnes => compare(b, IntPredicate::Eq, code, small.nan_bits()),
            NonFinite::NanIsNegativeZero => compare(b, IntPredicate::Eq, bits, small.nan_bits()),
            NonFinite::None => b.int(0, &Type::I1),
        };
        let magnitude = replace_if(b, is_nan, wide.nan_bits(), magnitude);
        let signed = b.binary(&arith::ORI, magnitude, sign);
        b.cast(&arith::BITCAST, signed, &float)
    }

    /// The bits of the small float that is nearest to the wide `value`, as [`FloatKind::encode`] gives them.
    pub fn encode(self, b: &mut Builder, value: Value) -> Value {
        let bits = b.cast(&arith::BITCAST, value, &self.word());
        let code = if self.small.is_scale() { self.encode_scale(b, bits) } else { self.encode_signed(b, bits) };
        b.cast(&arith::TRUNCI, code, &Type::int(self.small.bits()))
    }

    fn encode_scale(self, b: &mut Builder, bits: Value) -> Value {
        let Self { small, wide } = self;
        let rounded = with(b, &arith::ADDI, bits, (1u64 << (self.extra_bits() - 1)).wrapping_sub(self.rebias()));
        let code = with(b, &arith::SHRUI, rounded, self.extra_bits());
        let is_lowest = compare(b, IntPredicate::Ult, bits, wide.encode(1.5 * small.decode(0)));
        let code = replace_if(b, is_lowest, 0, code);
        // Below zero the subtraction wraps, so one comparison finds zero, negatives and all that is too large.
        let previous = with(b, &arith::SUBI, bits, 1);
        let is_nan = compare(b, IntPredicate::Uge, previous, wide.encode(1.5 * small.largest()) - 1);
        replace_if(b, is_nan, small.nan_bits(), code)
    }

    fn encode_signed(self, b: &mut Builder, bits: Value) -> Value {
        let (Self { small, wide }, float) = (self, Type::Float(self.wide));
        let magnitude = with(b, &arith::ANDI, bits, !wide.sign_mask());
        let kept = with(b, &arith::SHRUI, magnitude, self.extra_bits());
        let odd = with(b, &arith::ANDI, kept, 1);
        let nudged =
            with(b, &arith::ADDI, magnitude, ((1u64 << (self.extra_bits() - 1)) - 1).wrapping_sub(self.rebias()));
        let rounded = b.binary(&arith::ADDI, nudged, odd);
        let normal = with(b, &arith::SHRUI, rounded, self.extra_bits());

        let (absolute, counter) = (b.cast(&arith::BITCAST, magnitude, &float), b.number(self.counter(), &float));
        let counted = b.binary(&arith::ADDF, absolute, counter);
        let counted = b.cast(&arith::BITCAST, counted, &self.word());
        let tiny = with(b, &arith::SUBI, counted, wide.encode(self.counter()));
        let is_tiny = compare(b, IntPredicate::Slt, magnitude, wide.encode(small.decode(1 << small.mantissa_bits())));
        let code = b.select(is_tiny, tiny, normal);
        let code = with(b, &arith::MINUI, code, small.overflow_bits());

        let is_nan = compare(b, IntPredicate::Sgt, magnitude, wide.overflow_bits());
        let code = replace_if(b, is_nan, small.nan_bits(), code);
        let sign = with(b, &arith::SHRUI, bits, self.sign_distance());
        let sign = with(b, &arith::ANDI, sign, small.sign_mask());
        if small.non_finite() != NonFinite::NanIsNegativeZero {
            return b.binary(&arith::XORI, code, sign);
        }
        let (is_zero, signed) = (compare(b, IntPredicate::Eq, code, 0), b.binary(&arith::ORI, code, sign));
        b.select(is_zero, code, signed)
    }
}

/// Converts between any two floats, with one rounding.
pub(super) fn convert(b: &mut Builder, value: Value, to: &Type) -> Value {
    let from = b.ty(value).clone();
    let value = if from.bits() == to.bits() && from != *to { b.cast(&arith::EXTF, value, &Type::F32) } else { value };
    b.cast(if b.ty(value).bits() < to.bits() { &arith::EXTF } else { &arith::TRUNCF }, value, to)
}
