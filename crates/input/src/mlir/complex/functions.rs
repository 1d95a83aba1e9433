//! Functions of complex numbers in real arithmetic. They overflow only where their result does, and on a branch cut
//! the sign of a zero chooses the side. The inverse functions are Kahan's, from "Branch cuts for complex elementary
//! functions" (1987).

use crate::formula::Term;
use std::f64::consts::FRAC_PI_2;
use std::ops::{Add, Div, Mul, Neg, Sub};
use tilery_dialects::math;
use tilery_ir::Type;

/// Beyond this, `exp(-x)` adds nothing to `exp(x)`.
const ONE_SIDED: f64 = 20.0;

/// Parts of f32 or f64.
#[derive(Clone, Copy)]
pub struct Complex<'s> {
    pub re: Term<'s>,
    pub im: Term<'s>,
}

/// A product in which zero outweighs infinity and NaN.
fn vanishing_product<'s>(a: Term<'s>, b: Term<'s>) -> Term<'s> {
    let product = a * b;
    product.unless(product.is_nan() & (a.equals(0.0) | b.equals(0.0)), 0.0)
}

/// `exp(x) * factor`, where `exp(x)` alone may overflow.
fn exp_times<'s>(x: Term<'s>, factor: Term<'s>) -> Term<'s> {
    let root = (x * 0.5).exp();
    vanishing_product(vanishing_product(root, factor), root)
}

impl<'s> Complex<'s> {
    pub fn new(re: Term<'s>, im: Term<'s>) -> Self {
        Self { re, im }
    }

    fn real(self, number: f64) -> Self {
        Self::new(self.re.like(number), self.re.like(0.0))
    }

    pub fn map(self, change: impl Fn(Term<'s>) -> Term<'s>) -> Self {
        Self::new(change(self.re), change(self.im))
    }

    pub fn unless(self, condition: Term<'s>, other: Self) -> Self {
        Self::new(self.re.unless(condition, other.re), self.im.unless(condition, other.im))
    }

    /// Exchanging the parts turns an odd hyperbolic function into the circular one, and back.
    fn swapped(self) -> Self {
        Self::new(self.im, self.re)
    }

    fn shifted(self, amount: f64) -> Self {
        Self::new(self.re + amount, self.im)
    }

    fn larger_part(self) -> Term<'s> {
        self.re.abs().max(self.im.abs())
    }

    fn largest_float(self) -> f64 {
        if self.re.ty() == Type::F64 { f64::MAX } else { f32::MAX.into() }
    }

    pub fn equals(self, other: Self) -> Term<'s> {
        self.re.equals(other.re) & self.im.equals(other.im)
    }

    /// By the real parts, and then by the imaginary ones.
    pub fn below(self, other: Self) -> Term<'s> {
        self.re.below(other.re) | (self.re.equals(other.re) & self.im.below(other.im))
    }

    pub fn max(self, other: Self) -> Self {
        self.unless(self.below(other) | other.re.is_nan() | other.im.is_nan(), other)
    }

    pub fn min(self, other: Self) -> Self {
        self.unless(other.below(self) | other.re.is_nan() | other.im.is_nan(), other)
    }

    pub fn conj(self) -> Self {
        Self::new(self.re, -self.im)
    }

    pub fn abs(self) -> Term<'s> {
        self.re.hypot(self.im)
    }

    pub fn angle(self) -> Term<'s> {
        self.im.atan2(self.re)
    }

    pub fn sign(self) -> Self {
        let scaled = self.map(|part| part / self.larger_part());
        scaled.map(|part| part / scaled.abs()).unless(self.larger_part().equals(0.0), self.real(0.0))
    }

    pub fn square(self) -> Self {
        Self::new((self.re - self.im) * (self.re + self.im), self.re * self.im * 2.0)
    }

    pub fn reciprocal(self) -> Self {
        self.real(1.0) / self
    }

    pub fn sqrt(self) -> Self {
        // A power of four keeps the sum below clear of both ends of the range.
        let root_of_scale = self.re.like(2.0).unless(self.larger_part().above(1.0), 0.5);
        let scaled = self.map(|part| part * (root_of_scale * root_of_scale));
        let larger = ((scaled.re.abs() + scaled.abs()) * 0.5).sqrt() / root_of_scale;
        let smaller = (self.im.abs() / (larger * 2.0)).unless(larger.equals(0.0), 0.0);
        let root = Self::new(larger, smaller).unless(self.re.below(0.0), Self::new(smaller, larger));
        let root = root.map(|part| part.unless(self.im.is_infinite(), f64::INFINITY));
        Self::new(root.re, root.im.copysign(self.im))
    }

    pub fn cbrt(self) -> Self {
        let (radius, angle) = (self.abs().apply(&math::CBRT), self.angle() / 3.0);
        Self::new(angle.cos(), angle.sin()).map(|part| vanishing_product(radius, part))
    }

    pub fn exp(self) -> Self {
        Self::new(self.im.cos(), self.im.sin()).map(|part| exp_times(self.re, part))
    }

    pub fn expm1(self) -> Self {
        let (power, sine) = (self.exp(), (self.im * 0.5).sin());
        let near_zero = self.re.expm1() * self.im.cos() - sine * sine * 2.0;
        Self::new(near_zero.unless(self.re.abs().above(ONE_SIDED), power.re - 1.0), power.im)
    }

    pub fn logistic(self) -> Self {
        let is_left = self.re.below(0.0);
        let small = (-self).unless(is_left, self).exp();
        self.real(1.0).unless(is_left, small) / small.shifted(1.0)
    }

    fn log_of_magnitude(self) -> Term<'s> {
        let (larger, smaller) = (self.larger_part(), self.re.abs().min(self.im.abs()));
        let ratio = (smaller / larger).unless(larger.equals(smaller), 1.0);
        let is_near_one = larger.above(0.5) & larger.below(2.0);
        let excess = (ratio * ratio).unless(is_near_one, (larger - 1.0) * (larger + 1.0) + smaller * smaller);
        let logarithm = larger.log().unless(is_near_one, 0.0) + excess.log1p() * 0.5;
        logarithm.unless(self.re.is_infinite() | self.im.is_infinite(), f64::INFINITY)
    }

    pub fn log(self) -> Self {
        Self::new(self.log_of_magnitude(), self.angle())
    }

    pub fn log1p(self) -> Self {
        let far = self.shifted(1.0).log();
        let near = (self.re * (self.re + 2.0) + self.im * self.im).log1p() * 0.5;
        Self::new(far.re.unless(self.larger_part().below(0.5), near), far.im)
    }

    pub fn pow(self, exponent: Self) -> Self {
        // The exponential magnifies the logarithm's rounding errors.
        let [base, wide] = [self, exponent].map(|z| z.map(|part| part.rounded_to(&Type::F64)));
        let power = (base.log() * wide).exp().map(|part| part.rounded_to(&self.re.ty()));
        let (zero, one) = (self.real(0.0), self.real(1.0));
        power
            .unless(self.equals(zero) & exponent.re.above(0.0), zero)
            .unless(exponent.equals(zero) | self.equals(one), one)
    }

    /// `cosh(re) * even` and `sinh(re) * odd`.
    fn hyperbolic_times(self, even: Term<'s>, odd: Term<'s>) -> Self {
        let near = Self::new(self.re.apply(&math::COSH) * even, vanishing_product(self.re.apply(&math::SINH), odd));
        let halves = Self::new(even * 0.5, odd * self.re.like(0.5).copysign(self.re));
        near.unless(self.re.abs().above(ONE_SIDED), halves.map(|part| exp_times(self.re.abs(), part)))
    }

    pub fn sinh(self) -> Self {
        self.hyperbolic_times(self.im.sin(), self.im.cos()).swapped()
    }

    pub fn cosh(self) -> Self {
        self.hyperbolic_times(self.im.cos(), self.im.sin())
    }

    pub fn tanh(self) -> Self {
        let (tangent, sinh) = (self.im.tan(), self.re.apply(&math::SINH));
        let secant_squared = tangent * tangent + 1.0;
        let near = Self::new(secant_squared * (sinh * sinh + 1.0).sqrt() * sinh, tangent);
        let near = near.map(|part| part / (secant_squared * sinh * sinh + 1.0));
        let rest = exp_times(self.re.abs() * -2.0, tangent * 4.0 / secant_squared);
        near.unless(self.re.abs().above(ONE_SIDED), Self::new(self.re.like(1.0).copysign(self.re), rest))
    }

    pub fn sin(self) -> Self {
        self.swapped().sinh().swapped()
    }

    pub fn cos(self) -> Self {
        self.swapped().cosh().conj()
    }

    pub fn tan(self) -> Self {
        self.swapped().tanh().swapped()
    }

    /// The roots of `1 - z` and `1 + z`.
    fn legs(self) -> (Self, Self) {
        ((-self).shifted(1.0).sqrt(), self.shifted(1.0).sqrt())
    }

    /// The imaginary part of `asin`.
    fn asin_height(self) -> Term<'s> {
        let (left, right) = self.legs();
        (vanishing_product(left.re, right.im) - vanishing_product(left.im, right.re))
            .apply(&math::ASINH)
            .copysign(self.im)
    }

    /// The real part of the root of `1 - z²`.
    fn asin_base(self) -> Term<'s> {
        let (left, right) = self.legs();
        (vanishing_product(left.re, right.re) - vanishing_product(left.im, right.im)).abs()
    }

    pub fn asin(self) -> Self {
        Self::new(self.re.atan2(self.asin_base()), self.asin_height())
    }

    pub fn acos(self) -> Self {
        Self::new(self.asin_base().atan2(self.re), -self.asin_height())
    }

    pub fn asinh(self) -> Self {
        self.swapped().asin().swapped()
    }

    pub fn acosh(self) -> Self {
        let angle = self.acos();
        Self::new(angle.im.abs(), angle.re.copysign(self.im))
    }

    pub fn atanh(self) -> Self {
        let (x, y) = (self.re.abs(), self.im.abs());
        let distance = (1.0 - x).hypot(y);
        let re = (x * 4.0 / distance / distance).log1p() * 0.25;
        // Next to the pole that quotient overflows.
        let re = re.unless(distance.below(1e-9), (2.0 / distance).log() * 0.5);
        let near = Self::new(re, (y * 2.0).atan2((1.0 - x) * (1.0 + x) - y * y) * 0.5);
        let far = Self::new(self.reciprocal().re, x.like(FRAC_PI_2));
        let unsigned = near.unless(self.larger_part().above(1e17), far);
        Self::new(unsigned.re.copysign(self.re), unsigned.im.copysign(self.im))
    }

    pub fn atan(self) -> Self {
        self.swapped().atanh().swapped()
    }

    pub fn atan2(self, x: Self) -> Self {
        let direction = (x + self.conj().swapped()) / (x.square() + self.square()).sqrt();
        direction.log().swapped().conj()
    }
}

impl Neg for Complex<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.map(|part| -part)
    }
}

impl Add for Complex<'_> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::new(self.re + other.re, self.im + other.im)
    }
}

impl Sub for Complex<'_> {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self::new(self.re - other.re, self.im - other.im)
    }
}

impl Mul for Complex<'_> {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        Self::new(self.re * other.re - self.im * other.im, self.re * other.im + self.im * other.re)
    }
}

/// Smith's method, which squares nothing.
impl Div for Complex<'_> {
    type Output = Self;

    fn div(self, divisor: Self) -> Self {
        let is_huge = self.larger_part().max(divisor.larger_part()).above(self.largest_float() / 2.0);
        let is_steep = divisor.im.abs().above(divisor.re.abs());
        // A quarter turn of both puts the divisor's larger part first.
        let [top, bottom] = [self, divisor]
            .map(|z| z.unless(is_steep, z.swapped().conj()).map(|part| part.unless(is_huge, part * 0.5)));
        let slope = (bottom.im / bottom.re).unless(bottom.re.equals(0.0), 0.0).unless(bottom.re.is_infinite(), 0.0);
        let length = bottom.re + vanishing_product(bottom.im, slope);
        Self::new(top.re + vanishing_product(top.im, slope), top.im - vanishing_product(top.re, slope))
            .map(|part| part / length)
    }
}
