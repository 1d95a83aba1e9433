//! Special functions of real numbers. All but `erf_inv` take and give f64.

use crate::formula::Term;
use std::f64::consts::{FRAC_2_SQRT_PI, PI, TAU};
use tilery_dialects::{arith, math};
use tilery_ir::Type;

const EULER_GAMMA: f64 = 0.577_215_664_901_532_9;

/// The Bernoulli numbers B₂, B₄ and so on.
const BERNOULLI: [f64; 10] = [
    1.0 / 6.0,
    -1.0 / 30.0,
    1.0 / 42.0,
    -1.0 / 30.0,
    5.0 / 66.0,
    -691.0 / 2730.0,
    7.0 / 6.0,
    -3617.0 / 510.0,
    43867.0 / 798.0,
    -174611.0 / 330.0,
];

/// From here on, the asymptotic series with those numbers are exact in f64.
const ASYMPTOTIC: i32 = 10;

/// B₂ₖ over a function of 2k.
fn bernoulli_over(divisor: impl Fn(f64) -> f64) -> Vec<f64> {
    BERNOULLI.iter().zip(1..).map(|(number, k)| number / divisor(2.0 * f64::from(k))).collect()
}

/// The coefficients of a series that starts with 1, from the ratio of the kth to the one before.
fn series(length: u32, ratio: impl Fn(f64) -> f64) -> Vec<f64> {
    (0..length).map(|last| (1..=last).map(|k| ratio(k.into())).product()).collect()
}

fn is_whole(x: Term) -> Term {
    x.equals(x.floor())
}

/// `π x`, without whole half turns.
fn reduced_angle(x: Term) -> Term {
    (x - x.apply(&math::ROUNDEVEN)) * PI
}

/// `ζ(k) - 1`, by Euler and Maclaurin's formula.
fn zeta_excess(k: i32) -> f64 {
    const LAST: i32 = 1000;
    let (s, last) = (f64::from(k), f64::from(LAST));
    let tail = last.powi(-k) * (last / (s - 1.0) + 0.5 + s / (12.0 * last));
    (2..LAST).rev().fold(tail, |sum, n| sum + f64::from(n).powi(-k))
}

/// Near its zeros at 1 and 2 this keeps its relative accuracy.
fn lgamma_of_positive(x: Term) -> Term {
    let sign = |k: i32| if k % 2 == 0 { 1.0 } else { -1.0 };
    let taylor: Vec<f64> =
        [1.0 - EULER_GAMMA].into_iter().chain((2..27).map(|k| sign(k) * zeta_excess(k) / f64::from(k))).collect();
    // The recurrence leads from x to 2 + rest, by factors that lie between them.
    let whole = x.apply(&math::ROUNDEVEN);
    let rest = x - whole;
    let down = (2..ASYMPTOTIC).fold(x.like(1.0), |product, k| product.unless(whole.above(k), product * (rest + k)));
    let is_below_two = whole.below(2);
    let steps = down.unless(is_below_two, x.unless(whole.below(1), x * (x + 1.0)));
    let is_small = x.below(ASYMPTOTIC);
    let logarithm = x.unless(is_small, steps).log();
    let small = rest * rest.polynomial(&taylor) + logarithm.unless(is_below_two, -logarithm);
    let inverse = 1.0 / x;
    let correction = inverse * (inverse * inverse).polynomial(&bernoulli_over(|n| n * (n - 1.0)));
    ((x - 0.5) * (logarithm - 1.0) + (correction + (TAU.ln() - 1.0) / 2.0)).unless(is_small, small)
}

pub fn lgamma(x: Term) -> Term {
    let direct = lgamma_of_positive(x.abs());
    // In one logarithm, the product of x and its sine could underflow.
    let reflected = (PI / reduced_angle(x).sin().abs()).log() - x.abs().log() - direct;
    direct.unless(x.below(0.0), reflected).unless(x.is_infinite(), f64::INFINITY)
}

pub fn digamma(x: Term) -> Term {
    let is_negative = x.below(0.0);
    let positive = x.unless(is_negative, 1.0 - x);
    let steps = (0..ASYMPTOTIC).rev().fold(x.like(-0.0), |sum, k| sum + 1.0 / (positive + k));
    let inverse = 1.0 / (positive + ASYMPTOTIC);
    let square = inverse * inverse;
    let correction = inverse * 0.5 + square * square.polynomial(&bernoulli_over(|n| n));
    let direct = (positive + ASYMPTOTIC).log() - correction - steps;
    direct.unless(is_negative, direct - PI / reduced_angle(x).tan()).unless(x.at_most(0.0) & is_whole(x), f64::NAN)
}

fn zeta_of_positive<'s>(s: Term<'s>, q: Term<'s>) -> Term<'s> {
    let site = s.site;
    let count = site.number(ASYMPTOTIC.into(), &Type::I32);
    let first = site.repeat(count, &[s.like(0.0).value], |k, sum| {
        vec![(site.term(sum[0]) + (q + k.cast(&arith::SITOFP, &Type::F64)).with(&math::POWF, -s)).value]
    });
    let start = q + ASYMPTOTIC;
    let (mut rising, mut tail) = (s / start, 1.0 / (s - 1.0) * start + 0.5);
    for (weight, k) in bernoulli_over(|n| (1..=n as u32).map(f64::from).product()).into_iter().zip(1..) {
        tail = tail + rising * weight;
        rising = rising * ((s + (2 * k - 1)) / start) * ((s + 2 * k) / start);
    }
    let scale = start.with(&math::POWF, 1.0 - s);
    site.term(first[0]) + (scale * (tail / start)).unless(scale.equals(0.0), 0.0)
}

/// Hurwitz's function: the sum of `(q + k)^-s` over all k from 0.
pub fn zeta<'s>(s: Term<'s>, q: Term<'s>) -> Term<'s> {
    let (is_negative, is_even) = (q.at_most(0.0), is_whole(s * 0.5));
    let fraction = q - q.floor();
    let positive = zeta_of_positive(s, q.unless(is_negative, fraction));
    let sum = positive.unless_rarely(is_negative, || {
        let negative_terms = zeta_of_positive(s, q.apply(&math::CEIL) - q) - zeta_of_positive(s, 1.0 - q);
        positive + (-negative_terms).unless(is_even, negative_terms)
    });
    let pole = s.like(f64::NAN).unless(is_even, f64::INFINITY);
    sum.unless(is_negative & is_whole(q), pole)
        .unless(s.below(1.0) | (is_negative & !is_whole(s)), f64::NAN)
        .unless(s.equals(1.0), f64::INFINITY)
}

pub fn polygamma<'s>(n: Term<'s>, x: Term<'s>) -> Term<'s> {
    let size = lgamma_of_positive(n + 1.0).exp() * zeta(n + 1.0, x);
    size.unless(is_whole(n * 0.5), -size)
        .unless(n.equals(0.0), digamma(x))
        .unless(n.below(0.0) | !is_whole(n), f64::NAN)
}

/// `exp(-|x|) I₁(x)`.
pub fn bessel_i1e(x: Term) -> Term {
    const SWITCH: f64 = 20.0;
    let size = x.abs();
    let powers = (size * size * 0.25).polynomial(&series(36, |k| 1.0 / (k * (k + 1.0))));
    let asymptotic = (1.0 / size).polynomial(&series(24, |k| ((2.0 * k - 1.0).powi(2) - 4.0) / (8.0 * k)));
    (asymptotic / (size.sqrt() * TAU.sqrt()))
        .unless(size.below(SWITCH), powers * size * 0.5 * (-size).exp())
        .copysign(x)
}

/// Chebyshev interpolants of `erf_inv(x) / x`, with `w = -log(1 - x²)`: in `w - 2.5` for w up to 5, and in
/// `sqrt(w) - 4` for w from 5 to 37. Both have a relative error of 6e-8.
const ERF_INV_MIDDLE: &[f64] = &[
    1.50140936e+00,
    2.46640279e-01,
    -4.17739288e-03,
    -1.25272639e-03,
    2.18349386e-04,
    -4.97241969e-06,
    -3.46398527e-06,
    4.68131347e-07,
    2.33359673e-08,
    -8.93192592e-09,
];
const ERF_INV_TAIL: &[f64] = &[
    3.83978379e+00,
    1.00949320e+00,
    1.25983441e-03,
    -8.68352493e-04,
    3.21288471e-04,
    -1.20039059e-04,
    5.49180001e-05,
    -2.92144621e-05,
    1.90592387e-05,
    -1.14692039e-05,
    3.27002440e-06,
    5.83679572e-07,
    -5.79713452e-07,
    9.75908128e-08,
];

/// For f32 or f64.
pub fn erf_inv(x: Term) -> Term {
    let size = x.abs();
    let w = -((1.0 - size) * (1.0 + size)).log();
    let mut root =
        size * (w.sqrt() - 4.0).polynomial(ERF_INV_TAIL).unless(w.below(5.0), (w - 2.5).polynomial(ERF_INV_MIDDLE));
    if x.ty() == Type::F64 {
        // One step of Halley's method.
        let excess = ((1.0 - size) - root.apply(&math::ERFC)).unless(size.below(0.5), root.apply(&math::ERF) - size);
        let newton = excess * (root * root).exp() / FRAC_2_SQRT_PI;
        root = root - newton / (root * newton + 1.0);
    }
    root.unless(size.equals(1.0), f64::INFINITY).copysign(x)
}

/// For a float of any width.
pub fn next_after<'s>(from: Term<'s>, towards: Term<'s>) -> Term<'s> {
    let int = Type::int(from.ty().bits().expect("a float has a width"));
    let [bits, goal] = [from, towards].map(|float| float.cast(&arith::BITCAST, &int));
    // Kernels compare denormal numbers as zero, so this compares their bits.
    let all_but_sign = bits.like(-1.0).with(&arith::SHRUI, 1);
    let (size, goal_size) = (bits & all_but_sign, goal & all_but_sign);
    let shrinks = size.above(goal_size) | bits.with(&arith::XORI, goal).below(0);
    let next = (bits + 1).unless(shrinks, bits - 1).unless(size.equals(0), (goal & !all_but_sign) + 1);
    let next = next.unless(bits.equals(goal) | (size | goal_size).equals(0), goal).cast(&arith::BITCAST, &from.ty());
    next.unless(towards.is_nan(), towards).unless(from.is_nan(), from)
}
