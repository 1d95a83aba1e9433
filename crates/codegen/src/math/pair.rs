//! Sums of two f64, which carry about twice the digits of one.

use super::formula::{Operand, Term};

#[derive(Clone, Copy)]
pub struct Pair<'a> {
    pub high: Term<'a>,
    pub low: Term<'a>,
}

impl<'a> Pair<'a> {
    /// Exact.
    pub fn sum(a: Term<'a>, b: Term<'a>) -> Self {
        let high = a + b;
        let from_b = high - a;
        Self { high, low: (a - (high - from_b)) + (b - from_b) }
    }

    /// Exact if `large` is zero or no smaller than `small`.
    pub fn ordered_sum(large: Term<'a>, small: Term<'a>) -> Self {
        let high = large + small;
        Self { high, low: small - (high - large) }
    }

    /// Exact to about 100 bits.
    pub fn product(a: Term<'a>, b: impl Operand<'a>) -> Self {
        let b = a.like(b);
        if a.target_fuses() {
            // A plain product might be fused into a later sum, which would count its rounding error twice.
            let high = a.mul_add(b, 0.0);
            return Self { high, low: a.mul_add(b, -high) };
        }
        let (high, a, b) = (a * b, Self::halves(a), Self::halves(b));
        Self { high, low: a.high * b.high - high + a.high * b.low + a.low * b.high + a.low * b.low }
    }

    /// The first 26 bits, and the other 27.
    pub fn halves(x: Term<'a>) -> Self {
        let high = (x.bits() & (-1i64 << 27)).float();
        Self { high, low: x - high }
    }

    pub fn plus(self, small: Term<'a>) -> Self {
        Self { low: self.low + small, ..self }
    }

    pub fn times(self, high: impl Operand<'a>, low: impl Operand<'a>) -> Self {
        Self::product(self.high, high).plus(self.high.mul_add(low, self.low * high))
    }

    pub fn rounded(self) -> Term<'a> {
        self.high + self.low
    }
}
