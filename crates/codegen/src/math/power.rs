//! Powers, roots and remainders.

use super::exponential::{exp, exp_of_pair, exp2};
use super::formula::Term;
use super::logarithm::{log, log_as_pair, log2, with_limits};
use super::pair::Pair;
use tilery_dialects::arith::{self, FloatPredicate, IntPredicate};
use tilery_dialects::math;
use tilery_ir::Type;

/// The constant powers that need no logarithm.
fn simple_power<'a>(x: Term<'a>, power: Term<'a>) -> Option<Term<'a>> {
    let square = |x: Term<'a>| x * x;
    // Unlike the square root, the power gives 0 for -0 and infinity for -infinity.
    let root = || x.sqrt().abs().unless(x.equals(f64::NEG_INFINITY), f64::INFINITY);
    Some(match power.constant()? {
        -2.0 => square(1.0 / x),
        -1.0 => 1.0 / x,
        -0.5 => 1.0 / root(),
        0.0 => x.like(1.0),
        0.5 => root(),
        1.0 => x,
        2.0 => square(x),
        3.0 => square(x) * x,
        4.0 => square(square(x)),
        _ => return None,
    })
}

/// `|x|` to an f64 power.
fn power_of_size<'a>(x: Term<'a>, power: Term<'a>) -> Term<'a> {
    let size = x.abs().widened();
    let result = if x.is_single() {
        exp(log(size) * power)
    } else {
        let Pair { high, low } = log_as_pair(size);
        exp_of_pair(Pair::product(with_limits(high, size), power).plus(low * power))
    };
    result.unless(power.equals(0.0) | size.equals(1.0), 1.0).narrowed_like(x)
}

pub fn powf<'a>(x: Term<'a>, power: Term<'a>) -> Term<'a> {
    simple_power(x, power).unwrap_or_else(|| {
        let has_fraction = |y: Term<'a>| y.unary(&math::TRUNC).compare(FloatPredicate::Une, y);
        let (size, is_fractional) = (power_of_size(x, power.widened()), has_fraction(power));
        let signed = size.unless(has_fraction(power * 0.5), size.copysign(x)).unless(is_fractional, size);
        signed.unless(is_fractional & x.below(0.0) & x.above(f64::NEG_INFINITY), f64::NAN)
    })
}

pub fn fpowi<'a>(x: Term<'a>, power: Term<'a>) -> Term<'a> {
    let integer = if power.element().is_index() { power.cast(&arith::INDEX_CAST, &Type::I64) } else { power };
    let float = integer.cast(&arith::SITOFP, &Type::F64);
    simple_power(x, float).unwrap_or_else(|| {
        let size = power_of_size(x, float);
        size.unless(power.has_bits(1), size.copysign(x))
    })
}

/// Squares once for each bit of the power.
pub fn ipowi<'a>(x: Term<'a>, power: Term<'a>) -> Term<'a> {
    let [product, ..] = Term::repeat_while(
        [x.like(1), x, power],
        |[_, _, bits]| bits.compare_int(IntPredicate::Ne, 0),
        |[product, factor, bits]| [product.unless(bits.has_bits(1), product * factor), factor * factor, bits >> 1],
    );
    let is_fraction = power.compare_int(IntPredicate::Slt, 0) & x.unary(&math::ABSI).compare_int(IntPredicate::Ne, 1);
    product.unless(is_fraction, 0)
}

pub fn rsqrt(x: Term) -> Term {
    1.0 / x.sqrt()
}

pub fn cbrt(x: Term) -> Term {
    let size = x.abs();
    let guess = exp2(log2(size) * (1.0 / 3.0));
    let improved = (size / (guess * guess) - guess).mul_add(1.0 / 3.0, guess);
    x.unless(size.above(0.0) & size.below(f64::INFINITY), improved.copysign(x))
}

/// Long division, in which every step is exact.
pub fn remf<'a>(x: Term<'a>, y: Term<'a>) -> Term<'a> {
    let (size, divisor) = (x.abs(), y.abs());
    let size = x.like(f64::NAN).unless(size.below(f64::INFINITY) & divisor.above(0.0), size);
    let (divisor_mantissa, _) = divisor.decomposed(1.0);
    let is_unfinished = |rest: Term<'a>| rest.compare(FloatPredicate::Oge, divisor);
    let subtract_once = |rest: Term<'a>| {
        let (mantissa, exponent) = rest.decomposed(1.0);
        let multiple = divisor_mantissa.unless(divisor_mantissa.above(mantissa), divisor_mantissa * 0.5);
        rest.unless(is_unfinished(rest), (mantissa - multiple).scaled(exponent))
    };
    let [rest] = Term::repeat_while([size], |[rest]| is_unfinished(rest), |[rest]| [subtract_once(rest)]);
    rest.copysign(x)
}
