//! Takes f32 and f64 apart and puts them together.

use super::formula::{Operand, Term};
use tilery_dialects::arith::{self, IntPredicate};
use tilery_ir::Type;

impl<'a> Term<'a> {
    /// The choice for this float's precision.
    pub fn by_precision<T>(self, single: T, double: T) -> T {
        if self.is_single() { single } else { double }
    }

    pub fn is_single(self) -> bool {
        self.element() == Type::F32
    }

    pub fn fraction_bits(self) -> i64 {
        self.by_precision(23, 52)
    }

    pub fn bias(self) -> i64 {
        self.by_precision(127, 1023)
    }

    /// From this size on, all floats are whole.
    pub fn least_without_fraction(self) -> f64 {
        (1i64 << self.fraction_bits()) as f64
    }

    /// Adding this rounds a small number to a whole one, which the lowest bits of the sum then hold.
    pub fn rounder(self) -> f64 {
        1.5 * self.least_without_fraction()
    }

    pub fn bits(self) -> Self {
        self.cast(&arith::BITCAST, &self.by_precision(Type::I32, Type::I64))
    }

    /// The float that has these bits.
    pub fn float(self) -> Self {
        self.cast(&arith::BITCAST, if self.element() == Type::I32 { &Type::F32 } else { &Type::F64 })
    }

    pub fn has_sign_bit(self) -> Self {
        self.bits().compare_int(IntPredicate::Slt, 0)
    }

    pub fn widened(self) -> Self {
        self.cast(&arith::EXTF, &Type::F64)
    }

    pub fn narrowed_like(self, other: Self) -> Self {
        self.cast(&arith::TRUNCF, &other.element())
    }

    /// The whole number nearest to `self * factor`, which is small.
    pub fn round_product(self, factor: impl Operand<'a>) -> Self {
        self.mul_add(factor, self.rounder()) - self.rounder()
    }

    /// 2 to this whole power, which a normal float can have.
    pub fn power_of_two(self) -> Self {
        ((self + (self.rounder() + self.bias() as f64)).bits() << self.fraction_bits()).float()
    }

    /// Times 2 to a whole power. Two steps reach both overflow and the denormals.
    pub fn scaled(self, power: Self) -> Self {
        let half = power.round_product(0.5);
        self * half.power_of_two() * (power - half).power_of_two()
    }

    /// This positive, finite number as `m` and `e` in `m 2^e`, where `m` is from `least` to twice that.
    /// `least` is above 1/2 and at most 1.
    pub fn decomposed(self, least: f64) -> (Self, Self) {
        let (fraction_bits, whole) = (self.fraction_bits(), self.least_without_fraction());
        let is_denormal = self.below(self.by_precision(f32::MIN_POSITIVE.into(), f64::MIN_POSITIVE));
        let normal = self.unless(is_denormal, self * whole);
        let [least, one] = [least, 1.0].map(|x| self.by_precision((x as f32).to_bits().into(), x.to_bits() as i64));
        let shifted = normal.bits() + (one - least);
        let mantissa = ((shifted & ((1i64 << fraction_bits) - 1)) + least).float();
        let exponent = ((shifted >> fraction_bits) | self.like(whole).bits()).float() - (whole + self.bias() as f64);
        (mantissa, exponent.unless(is_denormal, exponent - fraction_bits as f64))
    }
}
