//! The error function and its complement.

use super::coefficients::{ERF_DENOMINATOR, ERF_END, ERF_F64, ERF_NUMERATOR, ERFC_F64};
use super::exponential::{exp_of_pair, saturating_ratio};
use super::formula::Term;
use super::pair::Pair;

/// For an f64 within 1.
fn erf_near_zero(x: Term) -> Term {
    x.mul_add((x * x).polynomial(ERF_F64), x)
}

/// For an f64 from 1/2 on.
fn erfc_far_out(x: Term) -> Term {
    let x = x.at_most(28.0);
    exp_of_pair(Pair::product(x, -x)) * (((x - 4.0) / (x + 4.0)).polynomial(ERFC_F64) / (x + 0.5))
}

pub fn erf(x: Term) -> Term {
    if x.is_single() {
        return saturating_ratio(x, ERF_END, ERF_NUMERATOR, ERF_DENOMINATOR);
    }
    let size = x.abs();
    (1.0 - erfc_far_out(size)).unless(size.below(1.0), erf_near_zero(size)).copysign(x)
}

pub fn erfc(x: Term) -> Term {
    let wide = x.widened();
    let size = wide.abs();
    let tail = erfc_far_out(size);
    tail.unless(wide.below(0.0), 2.0 - tail).unless(size.below(0.5), 1.0 - erf_near_zero(wide)).narrowed_like(x)
}
