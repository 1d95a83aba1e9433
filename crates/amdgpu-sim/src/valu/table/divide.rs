//! The steps around a division by Newton's method: scaling its operands, undoing that, and the special cases.

use crate::Arch;
use crate::valu::numerics::{double, frexp, power_of_two};
use crate::valu::op::Form::Merges;
use crate::valu::op::{Op, op};

pub fn find(opcode: u16, _: Arch) -> Option<Op> {
    let fixup = || {
        op!(div_fixup_f32(quotient: F32, denominator: F32, numerator: F32) -> F32 =>
        fix_up(quotient.into(), denominator.into(), numerator.into()) as f32)
    };
    Some(match opcode {
        0x1e0 => op!(div_scale_f32(a: F32, denominator: F32, numerator: F32) -> F32, Mask => {
            let (scaled, must_undo) = SINGLE.scale(a.into(), denominator.into(), numerator.into());
            (scaled as f32, must_undo)
        }),
        0x1e1 => op!(div_scale_f64(a: F64, denominator: F64, numerator: F64) -> F64, Mask =>
            DOUBLE.scale(a, denominator, numerator)),
        0x1e2 => op!(div_fmas_f32(a: F32, b: F32, c: F32, must_undo: Mask) -> F32 =>
            (double::odd_sum(f64::from(a) * f64::from(b), c.into()) * SINGLE.undoing(c.into(), must_undo)) as f32),
        0x1e3 => op!(div_fmas_f64(a: F64, b: F64, c: F64, must_undo: Mask) -> F64 =>
            scaled_fma(a, b, c, DOUBLE.undoing(c, must_undo))),
        0x1de => fixup(),
        0x1df => op!(div_fixup_f64(quotient: F64, denominator: F64, numerator: F64) -> F64 =>
            fix_up(quotient, denominator, numerator)),
        0x1ef => fixup().halved().named("div_fixup_legacy_f16"),
        0x207 => fixup().halved().with(Merges),
        _ => return None,
    })
}

struct Limits {
    smallest_normal: f64,
    /// The difference of exponents from which a quotient counts as huge.
    huge_gap: i32,
    /// A numerator below this would leave a denormal remainder.
    tiny: f64,
    factor: f64,
}

const SINGLE: Limits =
    Limits { smallest_normal: power_of_two(-126), huge_gap: 96, tiny: power_of_two(-103), factor: power_of_two(64) };
const DOUBLE: Limits =
    Limits { smallest_normal: f64::MIN_POSITIVE, huge_gap: 768, tiny: power_of_two(-969), factor: power_of_two(128) };

impl Limits {
    /// `value` is one of the other two. Also says whether they are scaled differently, which changes the quotient.
    #[inline]
    fn scale(&self, value: f64, denominator: f64, numerator: f64) -> (f64, bool) {
        let Limits { smallest_normal, huge_gap, tiny, factor } = *self;
        let exponent = |value: f64| frexp(value.abs().max(smallest_normal / 2.0)).1;
        let only = |chosen: f64, factor: f64| (if value == chosen { value * factor } else { value }, true);
        let has_denormal_quotient = (numerator / denominator).abs() < smallest_normal;
        if numerator == 0.0 || denominator == 0.0 {
            (f64::NAN, false)
        } else if exponent(numerator) - exponent(denominator) >= huge_gap {
            only(denominator, factor)
        } else if denominator.abs() < smallest_normal {
            (value * factor, false)
        } else if denominator.abs() > 1.0 / smallest_normal {
            if has_denormal_quotient { only(denominator, 1.0 / factor) } else { (value / factor, false) }
        } else if has_denormal_quotient {
            only(numerator, factor)
        } else {
            (if numerator.abs() < tiny { value * factor } else { value }, false)
        }
    }

    /// The factor that takes a scaled quotient back: a large one was scaled down, and a small one up.
    #[inline]
    fn undoing(&self, quotient: f64, must_undo: bool) -> f64 {
        match (must_undo, quotient.abs() >= 1.0) {
            (false, _) => 1.0,
            (true, true) => self.factor,
            (true, false) => 1.0 / self.factor,
        }
    }
}

/// `(a * b + c) * factor` with one rounding, where `c` is near the sum.
fn scaled_fma(a: f64, b: f64, c: f64, factor: f64) -> f64 {
    let sum = a.mul_add(b, c);
    let is_tie = factor < 1.0 && (sum - sum * factor / factor).abs() == f64::from_bits(1) / factor / 2.0;
    let rest = a.mul_add(b, c - sum);
    match is_tie {
        true if rest > 0.0 => sum.next_up() * factor,
        true if rest < 0.0 => sum.next_down() * factor,
        _ => sum * factor,
    }
}

#[inline]
fn fix_up(quotient: f64, denominator: f64, numerator: f64) -> f64 {
    let is_ordinary = |value: f64| value.is_finite() && value != 0.0;
    if !is_ordinary(numerator) || !is_ordinary(denominator) {
        return numerator / denominator;
    }
    // The steps before give a NaN when they overflow.
    let size = if quotient.is_nan() { f64::INFINITY } else { quotient };
    size.copysign(numerator.signum() * denominator.signum())
}
