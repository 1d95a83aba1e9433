//! Conversions between number types.

use super::{Translator, bits_of, held_as};
use crate::emitter::{Emitter, Ty, Val, ones};
use rspirv::spirv::{GlslStd450Op as Glsl, Op as Code};
use tilery_ir::{Op, Type};

/// The difference between the exponent biases of f32 and f16, in f32's exponent field.
const REBIAS: u64 = (127 - 15) << 23;

impl Translator<'_> {
    pub(super) fn conversion(&mut self, op: Op) -> Option<Vec<Val>> {
        let ir = self.ir;
        let &[operand] = ir.operands(op) else { return None };
        let (from, to) = (self.element(operand), self.element(ir.result(op)));
        let (from_bits, to_bits) = (bits_of(from), bits_of(to));
        Some(match ir.name(op) {
            "arith.extsi" | "arith.trunci" | "arith.index_cast" => {
                self.each_lane(op, |out, x| out.resize(x[0], from_bits, to_bits, true))
            }
            "arith.extui" | "arith.index_castui" => {
                self.each_lane(op, |out, x| out.resize(x[0], from_bits, to_bits, false))
            }
            "arith.extf" | "arith.truncf" if ir.int_attr(op, "roundingmode").unwrap_or(0) == 0 => {
                self.each_lane(op, |out, x| {
                    let wide = out.widen(x[0], from);
                    out.round_to(wide, to)
                })
            }
            name @ ("arith.sitofp" | "arith.uitofp") => {
                self.each_lane(op, |out, x| out.int_to_float(x[0], from_bits, name == "arith.sitofp", to))
            }
            name @ ("arith.fptosi" | "arith.fptoui") => self.each_lane(op, |out, x| {
                let wide = out.widen(x[0], from);
                out.float_to_int(wide, name == "arith.fptosi", to_bits)
            }),
            "arith.bitcast" | "vector.bitcast" => {
                let lanes = self.operand(op, 0);
                self.out.repack(&lanes, from_bits, to_bits, held_as(to))
            }
            _ => return None,
        })
    }
}

impl Emitter {
    /// The bits of a scalar, as an integer.
    pub fn bits_of(&mut self, value: Val) -> Val {
        match value.ty {
            Ty::Bool => self.number_of(value, 1, false),
            _ => self.reinterpret(value, Ty::holding(value.ty.bits())),
        }
    }

    pub fn reinterpret(&mut self, value: Val, ty: Ty) -> Val {
        match self.known(value) {
            _ if value.ty == ty => value,
            Some(bits) => self.constant(ty, bits),
            None => self.apply(Code::Bitcast, ty, &[value]),
        }
    }

    /// Lays lanes of `from` bits end to end, and cuts them into lanes of `to` bits, which are held as `held`.
    pub fn repack(&mut self, lanes: &[Val], from: u32, to: u32, held: Ty) -> Vec<Val> {
        let sources: Vec<Val> = lanes.iter().map(|&lane| self.bits_of(lane)).collect();
        let lane = |lane: u32| {
            let (start, mut whole) = (lane * to, self.constant(Ty::holding(to), 0));
            for source in start / from..(start + to).div_ceil(from) {
                let skipped = start.saturating_sub(source * from).into();
                let piece = self.with_int(Code::ShiftRightLogical, sources[source as usize], skipped);
                let piece = self.resize(piece, piece.ty.bits(), whole.ty.bits(), false);
                let placed = self.with_int(Code::ShiftLeftLogical, piece, (source * from).saturating_sub(start).into());
                whole = self.binary(Code::BitwiseOr, whole, placed);
            }
            let cut = if to.is_multiple_of(from) && to > 1 { whole } else { self.wrap(whole, to) };
            self.reinterpret(cut, held)
        };
        (0..lanes.len() as u32 * from / to).map(lane).collect()
    }

    /// A value of `element` as f32 or f64, exactly.
    pub fn widen(&mut self, value: Val, element: &Type) -> Val {
        match *element {
            Type::F16 => self.unpack_half(value),
            Type::BF16 => {
                let bits = self.with_int(Code::ShiftLeftLogical, value, 16);
                self.reinterpret(bits, Ty::F32)
            }
            _ => value,
        }
    }

    /// An f32 or f64 as `element`, rounded once.
    pub fn round_to(&mut self, value: Val, element: &Type) -> Val {
        match (held_as(element), value.ty) {
            (to, from) if to == from => value,
            (to @ (Ty::F32 | Ty::F64), _) => self.apply(Code::FConvert, to, &[value]),
            (_, Ty::F64) => {
                let single = self.round_to_odd(value);
                self.round_to(single, element)
            }
            _ if *element == Type::F16 => self.f32_to_f16(value),
            _ => {
                let (bits, is_nan, nan) = (self.bits_of(value), self.is_nan(value), self.word(0x7fc0));
                let rounded = self.shift_rounding(bits, 16);
                self.select(is_nan, nan, rounded)
            }
        }
    }

    /// Narrows an f64 to the neighbouring f32 with an odd last bit, so that a second rounding is right.
    fn round_to_odd(&mut self, value: Val) -> Val {
        let nearest = self.apply(Code::FConvert, Ty::F32, &[value]);
        let back = self.apply(Code::FConvert, Ty::F64, &[nearest]);
        let [rounded_size, exact_size] = [back, value].map(|number| self.call(Glsl::FAbs, &[number]));
        let [overshot, inexact] = [Code::FOrdGreaterThan, Code::FOrdNotEqual].map(|test| {
            let holds = self.compare(test, rounded_size, exact_size);
            self.bits_of(holds)
        });
        let bits = self.bits_of(nearest);
        let truncated = self.binary(Code::ISub, bits, overshot);
        let odd = self.binary(Code::BitwiseOr, truncated, inexact);
        self.reinterpret(odd, Ty::F32)
    }

    /// Shifts right, rounding to the nearest and ties to even.
    fn shift_rounding(&mut self, bits: Val, amount: u32) -> Val {
        let kept = self.with_int(Code::ShiftRightLogical, bits, amount.into());
        let is_odd = self.with_int(Code::BitwiseAnd, kept, 1);
        let bias = self.with_int(Code::IAdd, is_odd, ones(amount - 1));
        let biased = self.binary(Code::IAdd, bits, bias);
        self.with_int(Code::ShiftRightLogical, biased, amount.into())
    }

    /// Vulkan's own conversion may round towards zero.
    fn f32_to_f16(&mut self, value: Val) -> Val {
        let bits = self.bits_of(value);
        let magnitude = self.with_int(Code::BitwiseAnd, bits, ones(31));
        let rebiased = self.with_int(Code::ISub, magnitude, REBIAS);
        let (normal, infinity) = (self.shift_rounding(rebiased, 13), self.word(0x7c00));
        let finite = self.call(Glsl::UMin, &[normal, infinity]);

        // The f32s just above a half are as far apart as the denormal f16s.
        let (size, half) = (self.reinterpret(magnitude, Ty::F32), self.float(Ty::F32, 0.5));
        let aligned = self.binary(Code::FAdd, size, half);
        let aligned = self.bits_of(aligned);
        let denormal = self.with_int(Code::ISub, aligned, 0.5f32.to_bits().into());
        let is_denormal = self.compare_int(Code::ULessThan, magnitude, REBIAS + (1 << 23));
        let number = self.select(is_denormal, denormal, finite);
        let is_nan = self.compare_int(Code::UGreaterThan, magnitude, f32::INFINITY.to_bits().into());
        let nan = self.word(0x7e00);
        let unsigned = self.select(is_nan, nan, number);

        let high = self.with_int(Code::ShiftRightLogical, bits, 16);
        let sign = self.with_int(Code::BitwiseAnd, high, 0x8000);
        self.binary(Code::BitwiseOr, unsigned, sign)
    }

    fn int_to_float(&mut self, value: Val, bits: u32, is_signed: bool, element: &Type) -> Val {
        let mut number = self.number_of(value, bits, is_signed);
        // The step before bf16 must not round. For f16 it may, since all that f32 rounds is beyond f16.
        if *element == Type::BF16 && bits > f32::MANTISSA_DIGITS {
            number = self.fit_into_f32(number, is_signed);
        }
        let through = if *element == Type::F64 { Ty::F64 } else { Ty::F32 };
        let float = self.apply(if is_signed { Code::ConvertSToF } else { Code::ConvertUToF }, through, &[number]);
        self.round_to(float, element)
    }

    /// Folds the low bits of an integer that f32 would round into one bit, which is all that a tie needs.
    fn fit_into_f32(&mut self, number: Val, is_signed: bool) -> Val {
        let size = if is_signed { self.call(Glsl::SAbs, &[number]) } else { number };
        let (highest, zero) = (self.highest_one(size), self.word(0));
        let excess = self.with_int(Code::ISub, highest, (f32::MANTISSA_DIGITS - 2).into());
        let (excess, all) = (self.call(Glsl::SMax, &[excess, zero]), self.constant(number.ty, u64::MAX));
        let kept = self.apply(Code::ShiftLeftLogical, number.ty, &[all, excess]);
        let dropped = self.binary(Code::BitwiseXor, kept, all);
        let low = self.binary(Code::BitwiseAnd, number, dropped);
        let carried = self.binary(Code::IAdd, low, dropped);
        let sticky = self.binary(Code::BitwiseOr, number, carried);
        self.binary(Code::BitwiseAnd, sticky, kept)
    }

    /// Saturates, and turns NaN into 0.
    fn float_to_int(&mut self, value: Val, is_signed: bool, bits: u32) -> Val {
        let (least, end) = if is_signed { (-1i128 << (bits - 1), 1i128 << (bits - 1)) } else { (0, 1 << bits) };
        let [lowest, limit, zero] = [least, end, 0].map(|bound| self.float(value.ty, bound as f64));
        let (is_above, is_below) =
            (self.compare(Code::FOrdGreaterThan, value, lowest), self.compare(Code::FOrdLessThan, value, limit));
        let is_nan = self.is_nan(value);
        let outside = self.select(is_nan, zero, lowest);
        let fits = self.binary(Code::LogicalAnd, is_above, is_below);
        let safe = self.select(fits, value, outside);
        let converted =
            self.apply(if is_signed { Code::ConvertFToS } else { Code::ConvertFToU }, Ty::holding(bits), &[safe]);
        let (is_beyond, most) =
            (self.compare(Code::FOrdGreaterThanEqual, value, limit), self.constant(converted.ty, (end - 1) as u64));
        let number = self.select(is_beyond, most, converted);
        self.wrap(number, bits)
    }
}
