//! Exponentials, and the hyperbolic functions that are made of them.

use super::coefficients::{EXP_F32, EXPM1_F32, EXPM1_F64, TANH_DENOMINATOR, TANH_END, TANH_NUMERATOR};
use super::formula::Term;
use super::pair::Pair;
use std::f64::consts::{LN_2, LOG2_E};

/// From here on `exp(-2x)` is lost beside 1.
const LARGE: f64 = 20.0;

/// ln 2 as a short part, whose product with any exponent is exact, and the rest.
pub fn ln_2_parts(x: Term) -> (f64, f64) {
    x.by_precision((0.693145751953125, 1.4286068203094173e-6), (0.6931471805598903, 5.497923018708371e-14))
}

/// A power of two that takes any float near 1 to infinity, and whose inverse takes it to zero.
fn beyond_range(x: Term) -> f64 {
    (x.bias() + x.fraction_bits() + 4) as f64
}

/// `(exp(r) - 1 - r) / r²`.
fn curvature(r: Term) -> Term {
    r.polynomial(r.by_precision(EXPM1_F32, EXPM1_F64))
}

fn expm1_near_zero(r: Term) -> Term {
    (r * r).mul_add(curvature(r), r)
}

fn minus_ln_2_times<'a>(x: Term<'a>, power: Term<'a>) -> Term<'a> {
    let (short, rest) = ln_2_parts(x);
    power.mul_add(-rest, power.mul_add(-short, x))
}

/// `m` and `n` in `exp(x) = (1 + m) 2^n`.
fn exp_parts(x: Term) -> (Term, Term) {
    let limit = beyond_range(x) * LN_2;
    let x = x.clamp(-limit, limit);
    let power = x.round_product(LOG2_E);
    (expm1_near_zero(minus_ln_2_times(x, power)), power)
}

pub fn exp(x: Term) -> Term {
    if x.is_single() {
        return exp_single(x);
    }
    let (excess, power) = exp_parts(x);
    (excess + 1.0).scaled(power)
}

/// Fourteen instructions. The power of two is rounded down, so it is the result's own exponent, and the least and
/// greatest exponent fields give zero and infinity at just the right arguments. Denormal results are zero.
fn exp_single(x: Term) -> Term {
    // The steps between powers come a little early, so that the powers near 0 and -126 are never too small. The
    // stretch takes that back at 128, where the power must not be too large.
    const EARLY: f64 = 0.001;
    const STRETCH: f64 = 1.0 + (EARLY + 2e-5) / (128.0 * LN_2);
    let x = x.clamp(-88.0, 89.0);
    let rounder = x.rounder() + x.bias() as f64;
    let biased = (x - (LN_2 / 2.0 * STRETCH - EARLY)).mul_add(LOG2_E / STRETCH, rounder);
    let r = minus_ln_2_times(x, biased - rounder);
    r.polynomial(EXP_F32).mul_add(r, 1.0) * (biased.bits() << x.fraction_bits()).float()
}

/// Good to little over half a unit, so that a result which is a float comes out exactly.
pub fn exp_of_pair(x: Pair) -> Term {
    let limit = beyond_range(x.high) * LN_2;
    let (high, low) = (x.high.clamp(-limit, limit), x.low.like(0.0).unless(x.high.abs().below(limit), x.low));
    let (power, (short, rest)) = (high.round_product(LOG2_E), ln_2_parts(high));
    let Pair { high: r, low } = Pair::sum(power.mul_add(-short, high), power.mul_add(-rest, low));
    let small = (r * r).mul_add(curvature(r), low.mul_add(r, low));
    Pair::ordered_sum(r.like(1.0), r).plus(small).rounded().scaled(power)
}

pub fn exp2(x: Term) -> Term {
    let x = x.clamp(-beyond_range(x), beyond_range(x));
    let power = x + x.rounder() - x.rounder();
    (expm1_near_zero((x - power) * LN_2) + 1.0).scaled(power)
}

pub fn expm1(x: Term) -> Term {
    // The greatest power of two is not a float, but half of it is.
    let (excess, power) = exp_parts(x.clamp(-2.0 * LARGE, (x.bias() as f64 + 1.25) * LN_2));
    let half = (power - 1.0).power_of_two();
    (half.mul_add(excess, half - 0.5) * 2.0).unless(power.equals(0.0), excess).copysign(x)
}

fn half_exp(x: Term) -> Term {
    let (excess, power) = exp_parts(x);
    (excess + 1.0).scaled(power - 1.0)
}

pub fn sinh(x: Term) -> Term {
    let size = x.abs();
    let grown = expm1(size);
    ((grown + grown / (grown + 1.0)) * 0.5).unless(size.above(LARGE), half_exp(size)).copysign(x)
}

pub fn cosh(x: Term) -> Term {
    let half = half_exp(x.abs());
    half + 0.25 / half
}

pub fn tanh(x: Term) -> Term {
    if x.is_single() {
        return saturating_ratio(x, TANH_END, TANH_NUMERATOR, TANH_DENOMINATOR);
    }
    let grown = expm1(x.abs().at_most(LARGE) * 2.0);
    (grown / (grown + 2.0)).copysign(x)
}

/// An odd function that is within rounding of 1 at `end`. Beyond that the ratio is a line, which is cut off at 1.
pub fn saturating_ratio<'a>(x: Term<'a>, end: f64, numerator: &[f64], denominator: &[f64]) -> Term<'a> {
    let square = (x * x).at_most(end * end);
    (x * square.polynomial(numerator) / square.polynomial(denominator)).clamp(-1.0, 1.0)
}
