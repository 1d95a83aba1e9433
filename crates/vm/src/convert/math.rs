//! The functions of `math` that the VM lacks, composed in the widest float from those that it has.

use super::emit::Emitter;
use std::f64::consts::{FRAC_2_SQRT_PI, LN_2};
use tilery_ir::Value;

/// Beyond this, 1 vanishes beside a number's square.
const LARGE: f64 = 1e8;

impl Emitter<'_> {
    pub(super) fn composed_function(&mut self, name: &str, x: Value) -> Option<Value> {
        let size = self.emit("abs.?", &[x]);
        let odd_part = match name {
            "tan" => {
                let sides = ["sin.?", "cos.?"].map(|side| self.emit(side, &[x]));
                return Some(self.emit("div.?", &sides));
            }
            "asin" | "acos" => {
                let other = self.unit_root(x, -1.0);
                return Some(self.emit("atan2.?", &if name == "asin" { [x, other] } else { [other, x] }));
            }
            "cosh" => return Some(self.cosh(size)),
            "acosh" => {
                let (excess, root) = (self.with_float("sub.?", x, 1.0), self.unit_root(x, 1.0));
                let sum = self.emit("add.?", &[excess, root]);
                let (result, nan) = (self.inverse_hyperbolic(x, sum), self.float_like(x, f64::NAN));
                let outside = self.with_float("cmp.lt.?.o", x, 1.0);
                return Some(self.select(outside, nan, result));
            }
            "erfc" => return Some(self.erfc(x)),
            "sinh" => {
                let factors = [self.emit("tanh.?", &[size]), self.cosh(size)];
                self.emit("mul.?", &factors)
            }
            "asinh" => {
                let square = self.emit("mul.?", &[size, size]);
                let sum = self.with_float("add.?", square, 1.0);
                let root = self.emit("sqrt.?", &[sum]);
                let divisor = self.with_float("add.?", root, 1.0);
                let rise = self.emit("div.?", &[square, divisor]);
                let sum = self.emit("add.?", &[size, rise]);
                self.inverse_hyperbolic(size, sum)
            }
            "atanh" => {
                let one = self.float_like(x, 1.0);
                let parts = [self.emit("add.?", &[size, size]), self.emit("sub.?", &[one, size])];
                let ratio = self.emit("div.?", &parts);
                let twice = self.emit("log1p.?", &[ratio]);
                self.with_float("mul.?", twice, 0.5)
            }
            "cbrt" => self.cube_root(size),
            _ => return None,
        };
        Some(self.copy_sign(odd_part, x))
    }

    /// `x * y + z`, with what the product and the sum lost added back, unless finding that overflows.
    pub(super) fn compensated_fma(&mut self, [x, y, z]: [Value; 3]) -> Value {
        let product = self.emit("mul.?", &[x, y]);
        let sum = self.emit("add.?", &[product, z]);
        let (x_halves, y_halves) = (self.halves(x), self.halves(y));
        let mut lost = self.emit("neg.?", &[product]);
        for (x_half, y_half) in x_halves.into_iter().flat_map(|half| y_halves.map(|other| (half, other))) {
            lost = self.emit("fma.?", &[x_half, y_half, lost]);
        }
        let of_z = self.emit("sub.?", &[sum, product]);
        let of_product = self.emit("sub.?", &[sum, of_z]);
        let rests = [self.emit("sub.?", &[product, of_product]), self.emit("sub.?", &[z, of_z])];
        let rest = self.emit("add.?", &rests);
        let lost = self.emit("add.?", &[lost, rest]);
        let (better, size) = (self.emit("add.?", &[sum, lost]), self.emit("abs.?", &[lost]));
        let conditions = [self.with_float("cmp.gt.?.o", size, 0.0), self.with_float("cmp.lt.?.o", size, f64::INFINITY)];
        let helps = self.emit("and.i32", &conditions);
        self.select(helps, better, sum)
    }

    /// Veltkamp's split into two numbers of half the bits, whose products are exact.
    fn halves(&mut self, x: Value) -> [Value; 2] {
        let scaled = self.with_float("mul.?", x, 2f64.powi(self.widest_digits().div_ceil(2) as i32) + 1.0);
        let excess = self.emit("sub.?", &[scaled, x]);
        let high = self.emit("sub.?", &[scaled, excess]);
        [high, self.emit("sub.?", &[x, high])]
    }

    /// The root of `sign * (x - 1) * (x + 1)`.
    fn unit_root(&mut self, x: Value, sign: f64) -> Value {
        let (one, above) = (self.float_like(x, 1.0), self.with_float("add.?", x, 1.0));
        let below = self.emit("sub.?", &if sign > 0.0 { [x, one] } else { [one, x] });
        let product = self.emit("mul.?", &[below, above]);
        self.emit("sqrt.?", &[product])
    }

    /// Squares `exp(size / 2)`, since `exp(size)` overflows before the result does.
    fn cosh(&mut self, size: Value) -> Value {
        let half = self.with_float("mul.?", size, 0.5);
        let root = self.emit("exp.?", &[half]);
        let halved = self.with_float("mul.?", root, 0.5);
        let (rising, quarter) = (self.emit("mul.?", &[halved, root]), self.float_like(size, 0.25));
        let falling = self.emit("div.?", &[quarter, rising]);
        self.emit("add.?", &[rising, falling])
    }

    /// `log1p(sum)`, or `log(2 x)` where the sum would overflow.
    fn inverse_hyperbolic(&mut self, x: Value, sum: Value) -> Value {
        let (near, logarithm) = (self.emit("log1p.?", &[sum]), self.emit("log.?", &[x]));
        let (far, is_near) = (self.with_float("add.?", logarithm, LN_2), self.with_float("cmp.lt.?.o", x, LARGE));
        self.select(is_near, near, far)
    }

    /// A power, and one step of Newton's method where that is defined.
    fn cube_root(&mut self, size: Value) -> Value {
        let guess = self.with_float("pow.?", size, 1.0 / 3.0);
        let square = self.emit("mul.?", &[guess, guess]);
        let other = self.emit("div.?", &[size, square]);
        let gap = self.emit("sub.?", &[other, guess]);
        let step = self.with_float("div.?", gap, 3.0);
        let (better, undefined) = (self.emit("add.?", &[guess, step]), self.emit("cmp.nan.?", &[step]));
        self.select(undefined, guess, better)
    }

    /// `1 - erf(x)` until that cancels, and Laplace's continued fraction from there on.
    fn erfc(&mut self, x: Value) -> Value {
        let terms = [self.float_like(x, 1.0), self.emit("erf.?", &[x])];
        let near = self.emit("sub.?", &terms);
        let fraction = (1..=60).rev().fold(x, |rest, level| {
            let numerator = self.float_like(x, f64::from(level) / 2.0);
            let quotient = self.emit("div.?", &[numerator, rest]);
            self.emit("add.?", &[x, quotient])
        });
        let negated = self.emit("neg.?", &[x]);
        let exponent = self.emit("mul.?", &[negated, x]);
        let bell = self.emit("exp.?", &[exponent]);
        let scaled = self.with_float("mul.?", bell, FRAC_2_SQRT_PI / 2.0);
        let (far, is_near) = (self.emit("div.?", &[scaled, fraction]), self.with_float("cmp.lt.?.u", x, 2.0));
        self.select(is_near, near, far)
    }
}
