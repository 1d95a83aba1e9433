//! The circular functions and their inverses.

use super::coefficients::{ATAN_F32, ATAN_F64, COS_F32, COS_F64, HALF_PI, SIN_F32, SIN_F64, TWO_OVER_PI};
use super::formula::Term;
use super::pair::Pair;
use std::f64::consts::{FRAC_2_PI, FRAC_PI_2, PI};
use tilery_dialects::arith::{self, IntPredicate};
use tilery_dialects::math;
use tilery_ir::Type;

/// Below this angle, the count of quarter turns times each piece of `HALF_PI` is exact.
const HUGE: f64 = (1 << 21) as f64;
const HALF_PI_REST: f64 = 6.123233995736766e-17;

/// The sine and cosine of what is left of `|x|` after whole quarter turns, and how many those are, modulo 4.
fn within_quadrant(x: Term) -> (Term, Term, Term) {
    let size = x.abs().widened();
    let turns = size.round_product(FRAC_2_PI);
    let rest = HALF_PI[..x.by_precision(3, 4)].iter().fold(size, |rest, &piece| turns.mul_add(-piece, rest));
    let [rest, turns] = size.above(HUGE).rarely([rest, turns], || reduce_huge(size, x.is_single()));
    let quadrant = (turns + turns.rounder()).bits().cast(&arith::TRUNCI, &x.by_precision(Type::I32, Type::I64));

    let r = rest.narrowed_like(x);
    let square = r * r;
    let sine = (r * square).mul_add(square.polynomial(x.by_precision(SIN_F32, SIN_F64)), r);
    (sine, square.mul_add(square.polynomial(x.by_precision(COS_F32, COS_F64)), 1.0), quadrant)
}

/// Multiplies by 2/π in pieces whose products are exact, and drops whole turns from each.
fn reduce_huge(size: Term, is_single: bool) -> [Term; 2] {
    // The table is scaled up, since its last pieces are too small for a float.
    let (halves, zero) = (Pair::halves(size * 0.5f64.powi(256)), size.like(0.0));
    let (parts, pieces) = match is_single {
        true => (vec![halves.high], &TWO_OVER_PI[..8]),
        false => (vec![halves.high, halves.low], TWO_OVER_PI),
    };
    let [high, low, turns, _] = Term::repeat_while(
        [zero, zero, zero, size.index(0)],
        |[.., index]| index.compare_int(IntPredicate::Slt, pieces.len() as i64),
        |[mut high, mut low, mut turns, index]| {
            let piece = size.look_up(pieces, index);
            for part in parts {
                let product = part * piece;
                let sum = Pair::sum(high, (product * 0.25).unary(&math::ROUNDEVEN).mul_add(-4.0, product));
                let whole = sum.high.unary(&math::ROUNDEVEN);
                (high, low, turns) = (sum.high - whole, low + sum.low, turns + whole);
            }
            [high, low, turns, index + 1]
        },
    );
    let fraction = high + low;
    [fraction.mul_add(FRAC_PI_2, fraction * HALF_PI_REST), turns]
}

/// The sine after so many quarter turns more.
fn turned<'a>(sine: Term<'a>, cosine: Term<'a>, quadrant: Term<'a>) -> Term<'a> {
    let value = sine.unless(quadrant.has_bits(1), cosine);
    value.unless(quadrant.has_bits(2), -value)
}

fn negated_with<'a>(value: Term<'a>, x: Term<'a>) -> Term<'a> {
    (value.bits() ^ (x.bits() & x.like(-0.0).bits())).float()
}

pub fn sin(x: Term) -> Term {
    let (sine, cosine, quadrant) = within_quadrant(x);
    negated_with(turned(sine, cosine, quadrant), x)
}

pub fn cos(x: Term) -> Term {
    let (sine, cosine, quadrant) = within_quadrant(x);
    turned(sine, cosine, quadrant + 1)
}

pub fn tan(x: Term) -> Term {
    let (sine, cosine, quadrant) = within_quadrant(x);
    let is_odd = quadrant.has_bits(1);
    negated_with(sine.unless(is_odd, -cosine) / cosine.unless(is_odd, sine), x)
}

/// The angle of a point whose coordinates are not negative.
fn first_quadrant_angle<'a>(y: Term<'a>, x: Term<'a>) -> Term<'a> {
    let is_steep = y.above(x);
    // The quotient is NaN for two zeros and for two infinities.
    let diagonal = x.like(1.0).unless(x.equals(0.0), 0.0);
    let slope = (y.unless(is_steep, x) / x.unless(is_steep, y)).unless(y.equals(x), diagonal);
    let square = slope * slope;
    let angle = (slope * square).mul_add(square.polynomial(x.by_precision(ATAN_F32, ATAN_F64)), slope);
    angle.unless(is_steep, FRAC_PI_2 - angle)
}

pub fn atan2<'a>(y: Term<'a>, x: Term<'a>) -> Term<'a> {
    let angle = first_quadrant_angle(y.abs(), x.abs());
    angle.unless(x.has_sign_bit(), PI - angle).copysign(y)
}

pub fn atan(x: Term) -> Term {
    first_quadrant_angle(x.abs(), x.like(1.0)).copysign(x)
}

/// The other leg of a right triangle whose hypotenuse is 1.
fn other_leg(x: Term) -> Term {
    ((1.0 - x) * (1.0 + x)).sqrt()
}

pub fn asin(x: Term) -> Term {
    first_quadrant_angle(x.abs(), other_leg(x)).copysign(x)
}

pub fn acos(x: Term) -> Term {
    atan2(other_leg(x), x)
}
