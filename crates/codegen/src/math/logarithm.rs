//! Logarithms, and the inverse hyperbolic functions that are made of them.

use super::coefficients::{LOG_F32, LOG_F64, LOG_TAIL_F64};
use super::exponential::ln_2_parts;
use super::formula::Term;
use super::pair::Pair;
use std::f64::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E, LOG10_E};

/// What the f64 nearest to each constant lacks.
const LOG10_E_REST: f64 = 1.098319650216765e-17;
const TWO_THIRDS_REST: f64 = 3.700743415417188e-17;

/// `ln m` and `e` in `x = m 2^e`.
fn log_parts(x: Term) -> (Term, Term) {
    let (mantissa, exponent) = x.decomposed(FRAC_1_SQRT_2);
    // With s = f / (2 + f), ln(1 + f) is 2 atanh(s), and 2s is f - sf.
    let f = mantissa - 1.0;
    let s = f / (mantissa + 1.0);
    let square = s * s;
    (s.mul_add(square.mul_add(square.polynomial(x.by_precision(LOG_F32, LOG_F64)), -f), f), exponent)
}

/// `logarithm` where `x` is positive and finite, and elsewhere what all logarithms give.
pub fn with_limits<'a>(logarithm: Term<'a>, x: Term<'a>) -> Term<'a> {
    let limit = x.unless(x.below(0.0), f64::NAN).unless(x.equals(0.0), f64::NEG_INFINITY);
    limit.unless(x.above(0.0) & x.below(f64::INFINITY), logarithm)
}

fn log_of_positive(x: Term) -> Term {
    let ((fraction, exponent), (short, rest)) = (log_parts(x), ln_2_parts(x));
    exponent.mul_add(short, exponent.mul_add(rest, fraction))
}

pub fn log(x: Term) -> Term {
    with_limits(log_of_positive(x), x)
}

pub fn log2(x: Term) -> Term {
    let (fraction, exponent) = log_parts(x);
    with_limits(fraction.mul_add(LOG2_E, exponent), x)
}

/// Exact for powers of ten.
pub fn log10(x: Term) -> Term {
    if x.is_single() {
        return (log(x.widened()) * LOG10_E).narrowed_like(x);
    }
    with_limits(log_as_pair(x).times(LOG10_E, LOG10_E_REST).rounded(), x)
}

/// Good to about 63 bits, for a positive, finite f64.
pub fn log_as_pair(x: Term) -> Pair {
    let (mantissa, exponent) = x.decomposed(FRAC_1_SQRT_2);
    let (f, divisor) = (mantissa - 1.0, Pair::ordered_sum(x.like(1.0), mantissa));
    let s = f / divisor.high;
    let back = Pair::product(s, divisor.high);
    let s_rest = (f - back.high - back.low - s * divisor.low) / divisor.high;

    let square = Pair::product(s, s);
    let cube = Pair::product(square.high, s).plus(square.low * s);
    let tail = square.high * square.high.polynomial(LOG_TAIL_F64);
    let factor = Pair::ordered_sum(x.like(2.0 / 3.0), tail).plus(x.like(TWO_THIRDS_REST));
    let curve = cube.times(factor.high, factor.low);
    // The rest of s counts by the slope of 2 atanh, which is 2 / (1 - s²).
    let from_rest = s_rest * square.high.polynomial(&[2.0; 3]);
    let fraction = Pair::ordered_sum(s * 2.0, curve.high).plus(curve.low + from_rest);

    let (short, rest) = ln_2_parts(x);
    let total = Pair::ordered_sum(exponent * short, fraction.high).plus(exponent.mul_add(rest, fraction.low));
    Pair::ordered_sum(total.high, total.low)
}

pub fn log1p(x: Term) -> Term {
    let sum = x + 1.0;
    let lost = x - (sum - 1.0);
    with_limits(log_of_positive(sum) + lost / sum, sum).copysign(x)
}

/// `log1p(argument)`, which is `ln 2x` for an `x` so large that the argument may have overflowed.
fn inverse_hyperbolic<'a>(x: Term<'a>, argument: Term<'a>) -> Term<'a> {
    let is_large = x.above(x.least_without_fraction());
    let logarithm = log1p(argument.unless(is_large, x));
    logarithm.unless(is_large, logarithm + LN_2)
}

pub fn asinh(x: Term) -> Term {
    let (size, square) = (x.abs(), x * x);
    inverse_hyperbolic(size, size + square / ((square + 1.0).sqrt() + 1.0)).copysign(x)
}

pub fn acosh(x: Term) -> Term {
    let excess = x - 1.0;
    inverse_hyperbolic(x, excess + (excess * (x + 1.0)).sqrt()).unless(x.below(1.0), f64::NAN)
}

pub fn atanh(x: Term) -> Term {
    let size = x.abs();
    (log1p(size / (1.0 - size) * 2.0) * 0.5).copysign(x)
}
