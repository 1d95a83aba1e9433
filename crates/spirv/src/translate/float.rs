//! Float arithmetic that has an instruction, or a short sequence of them.

use super::{Translator, bits_of};
use crate::emitter::{Emitter, Ty, Val};
use rspirv::spirv::{GlslStd450Op as Glsl, Op as Code};
use tilery_dialects::arith::FloatPredicate;
use tilery_ir::Op;

/// Computes on f32 or f64.
type Formula = fn(&mut Emitter, &[Val]) -> Val;

pub fn formula(name: &str) -> Option<Formula> {
    Some(match name {
        "arith.addf" => |out, x| out.binary(Code::FAdd, x[0], x[1]),
        "arith.subf" => |out, x| out.binary(Code::FSub, x[0], x[1]),
        "arith.mulf" => |out, x| out.binary(Code::FMul, x[0], x[1]),
        "arith.divf" => |out, x| out.quotient(x[0], x[1]),
        "arith.maximumf" => |out, x| out.extremum(Code::FOrdGreaterThan, true, x[0], x[1]),
        "arith.minimumf" => |out, x| out.extremum(Code::FOrdLessThan, true, x[0], x[1]),
        "arith.maxnumf" => |out, x| out.extremum(Code::FOrdGreaterThan, false, x[0], x[1]),
        "arith.minnumf" => |out, x| out.extremum(Code::FOrdLessThan, false, x[0], x[1]),
        "math.fma" => |out, x| out.call(Glsl::Fma, x),
        "math.sqrt" => |out, x| out.square_root(x[0]),
        "math.floor" => |out, x| out.call(Glsl::Floor, x),
        "math.ceil" => |out, x| out.call(Glsl::Ceil, x),
        "math.trunc" => |out, x| out.truncate(x[0]),
        "math.roundeven" => |out, x| out.round_to_even(x[0]),
        "math.round" => |out, x| out.round_half_away(x[0]),
        "math.isnan" => |out, x| out.is_nan(x[0]),
        "math.isinf" => |out, x| out.compare_size(Code::FOrdEqual, x[0], f64::INFINITY),
        "math.isfinite" => |out, x| out.compare_size(Code::FOrdLessThan, x[0], f64::INFINITY),
        _ => return None,
    })
}

impl Translator<'_> {
    pub(super) fn float_op(&mut self, op: Op) -> Option<Vec<Val>> {
        let ir = self.ir;
        let (name, element) = (ir.name(op), self.element(*ir.operands(op).first()?));
        let bits = bits_of(element);
        let widened = |out: &mut Emitter, x: &[Val]| x.iter().map(|&x| out.widen(x, element)).collect::<Vec<_>>();
        Some(match name {
            "arith.negf" => self.each_lane(op, |out, x| out.on_bits(Code::BitwiseXor, x[0], 1 << (bits - 1))),
            "math.absf" => self.each_lane(op, |out, x| out.on_bits(Code::BitwiseAnd, x[0], (1 << (bits - 1)) - 1)),
            "math.copysign" => self.each_lane(op, |out, x| out.copy_sign(x[0], x[1], bits)),
            "arith.cmpf" => self.each_lane(op, |out, x| {
                let x = widened(out, x);
                out.compare_floats(FloatPredicate::of(ir, op).word(), x[0], x[1])
            }),
            _ => {
                let compute = formula(name)?;
                self.each_lane(op, |out, x| {
                    let x = widened(out, x);
                    let result = compute(out, &x);
                    if result.ty == Ty::Bool { result } else { out.round_to(result, element) }
                })
            }
        })
    }
}

impl Emitter {
    fn quotient(&mut self, dividend: Val, divisor: Val) -> Val {
        let estimate = self.binary(Code::FDiv, dividend, divisor);
        self.refine(estimate, divisor, dividend, divisor)
    }

    fn square_root(&mut self, square: Val) -> Val {
        let estimate = self.call(Glsl::Sqrt, &[square]);
        let slope = self.binary(Code::FAdd, estimate, estimate);
        self.refine(estimate, estimate, square, slope)
    }

    /// A step of Newton's towards `estimate * factor = product`. GPUs divide and take roots only roughly, so that the
    /// floor of 6 / 3 might be 1. The step needs a fused multiply-add, and is left out where that gives what a plain one
    /// does: for infinities and zeros, and on lavapipe, which needs none.
    fn refine(&mut self, estimate: Val, factor: Val, product: Val, slope: Val) -> Val {
        let negated = self.apply(Code::FNegate, estimate.ty, &[estimate]);
        let (residual, rounded) =
            (self.call(Glsl::Fma, &[negated, factor, product]), self.binary(Code::FMul, negated, factor));
        let plain = self.binary(Code::FAdd, rounded, product);
        let (is_fused, step) =
            (self.compare(Code::FOrdNotEqual, residual, plain), self.binary(Code::FDiv, residual, slope));
        let refined = self.binary(Code::FAdd, estimate, step);
        self.select(is_fused, refined, estimate)
    }

    /// Changes a float's bits, so that a denormal number or a NaN is not taken for a reason to change others.
    fn on_bits(&mut self, code: Code, value: Val, mask: u64) -> Val {
        let bits = self.bits_of(value);
        let changed = self.with_int(code, bits, mask);
        self.reinterpret(changed, value.ty)
    }

    fn copy_sign(&mut self, size: Val, sign: Val, bits: u32) -> Val {
        let (size_bits, sign_bits) = (self.bits_of(size), self.bits_of(sign));
        let unsigned = self.with_int(Code::BitwiseAnd, size_bits, (1 << (bits - 1)) - 1);
        let sign_bit = self.with_int(Code::BitwiseAnd, sign_bits, 1 << (bits - 1));
        let signed = self.binary(Code::BitwiseOr, unsigned, sign_bit);
        self.reinterpret(signed, size.ty)
    }

    pub fn is_nan(&mut self, value: Val) -> Val {
        self.apply(Code::IsNan, Ty::Bool, &[value])
    }

    pub fn compare_size(&mut self, code: Code, value: Val, bound: f64) -> Val {
        let (size, bound) = (self.call(Glsl::FAbs, &[value]), self.float(value.ty, bound));
        self.compare(code, size, bound)
    }

    fn compare_floats(&mut self, predicate: &str, lhs: Val, rhs: Val) -> Val {
        let code = match predicate {
            "oeq" => Code::FOrdEqual,
            "ogt" => Code::FOrdGreaterThan,
            "oge" => Code::FOrdGreaterThanEqual,
            "olt" => Code::FOrdLessThan,
            "ole" => Code::FOrdLessThanEqual,
            "one" => Code::FOrdNotEqual,
            "ueq" => Code::FUnordEqual,
            "ugt" => Code::FUnordGreaterThan,
            "uge" => Code::FUnordGreaterThanEqual,
            "ult" => Code::FUnordLessThan,
            "ule" => Code::FUnordLessThanEqual,
            "une" => Code::FUnordNotEqual,
            "ord" | "uno" => {
                let [lhs, rhs] = [lhs, rhs].map(|value| self.is_nan(value));
                let either = self.binary(Code::LogicalOr, lhs, rhs);
                return if predicate == "uno" { either } else { self.apply(Code::LogicalNot, Ty::Bool, &[either]) };
            }
            _ => return self.constant(Ty::Bool, (predicate == "true").into()),
        };
        self.compare(code, lhs, rhs)
    }

    /// Vulkan's own minimum and maximum promise nothing of NaN, or else of zeros' signs.
    fn extremum(&mut self, beats: Code, propagates_nan: bool, lhs: Val, rhs: Val) -> Val {
        let is_number = |value: Val| {
            let is_nan = |bits| {
                if value.ty == Ty::F32 { f32::from_bits(bits as u32).is_nan() } else { f64::from_bits(bits).is_nan() }
            };
            self.known(value).is_some_and(|bits| !is_nan(bits))
        };
        if let Some([bound, other]) = [[lhs, rhs], [rhs, lhs]].into_iter().find(|pair| is_number(pair[0])) {
            // As on a CPU, against a constant zero the other zero may win.
            let [first, second] = if propagates_nan { [bound, other] } else { [other, bound] };
            let wins = self.compare(beats, first, second);
            return self.select(wins, first, second);
        }
        let (is_better, by_nan) = (self.compare(beats, lhs, rhs), self.is_nan(if propagates_nan { lhs } else { rhs }));
        let wins = self.binary(Code::LogicalOr, is_better, by_nan);
        let winner = self.select(wins, lhs, rhs);
        // Equal floats differ at most in the sign of a zero.
        let (is_tie, lhs_bits, rhs_bits) =
            (self.compare(Code::FOrdEqual, lhs, rhs), self.bits_of(lhs), self.bits_of(rhs));
        let merge = if beats == Code::FOrdGreaterThan { Code::BitwiseAnd } else { Code::BitwiseOr };
        let merged = self.binary(merge, lhs_bits, rhs_bits);
        let tied = self.reinterpret(merged, lhs.ty);
        self.select(is_tie, tied, winner)
    }

    /// For f64, lavapipe's `Trunc` and `RoundEven` are wrong on large numbers and lose the sign of a zero.
    fn truncate(&mut self, value: Val) -> Val {
        if value.ty == Ty::F32 {
            return self.call(Glsl::Trunc, &[value]);
        }
        let size = self.call(Glsl::FAbs, &[value]);
        let whole = self.call(Glsl::Floor, &[size]);
        self.copy_sign(whole, value, 64)
    }

    fn round_to_even(&mut self, value: Val) -> Val {
        if value.ty == Ty::F32 {
            return self.call(Glsl::RoundEven, &[value]);
        }
        // From this size on floats are whole, so adding it rounds to the nearest.
        let (size, whole) = (self.call(Glsl::FAbs, &[value]), self.float(Ty::F64, (1u64 << 52) as f64));
        let shifted = self.binary(Code::FAdd, size, whole);
        let nearest = self.binary(Code::FSub, shifted, whole);
        let (signed, has_fraction) =
            (self.copy_sign(nearest, value, 64), self.compare(Code::FOrdLessThan, size, whole));
        self.select(has_fraction, signed, value)
    }

    fn round_half_away(&mut self, value: Val) -> Val {
        // Adding a whole half would carry the float just below a half up to 1.
        let below_half = if value.ty == Ty::F32 { 0.5f32.next_down().into() } else { 0.5f64.next_down() };
        let below_half = self.float(value.ty, below_half);
        let nudge = self.copy_sign(below_half, value, value.ty.bits());
        let nudged = self.binary(Code::FAdd, value, nudge);
        self.truncate(nudged)
    }
}
