//! Conversions between number types.

use super::Translator;
use super::emitter::{Emitter, Scalar, Val};
use tilery_dialects::target::Architecture;
use tilery_ir::{Op, Type};

const I16: Scalar = Scalar::Int(16);
const I32: Scalar = Scalar::Int(32);
/// The difference between the exponent biases of f32 and f16, in f32's exponent field.
const REBIAS: i64 = (127 - 15) << 23;

impl Translator<'_> {
    pub(super) fn conversion(&mut self, op: Op) -> Option<Val> {
        let ir = self.ir;
        let (&[operand], &[result]) = (ir.operands(op), ir.results(op)) else { return None };
        let (from, to) = (ir.ty(operand).element(), ir.ty(result).element());
        let (value, bits, out) = (self.value(operand), self.result_type(op).bits(), &mut self.out);
        Some(match ir.name(op) {
            "arith.extsi" | "arith.trunci" | "arith.index_cast" => out.resize("sext", &value, bits),
            "arith.extui" | "arith.index_castui" => out.resize("zext", &value, bits),
            "arith.extf" | "arith.truncf" if ir.int_attr(op, "roundingmode").unwrap_or(0) == 0 => {
                let wide = out.widen(&value, from);
                out.convert_float(&wide, to)
            }
            "arith.sitofp" => out.int_to_float(&value, true, to),
            "arith.uitofp" => out.int_to_float(&value, false, to),
            name @ ("arith.fptosi" | "arith.fptoui") => {
                let wide = out.widen(&value, from);
                out.float_to_int(&wide, name == "arith.fptosi", bits)
            }
            _ => return None,
        })
    }
}

impl Emitter<'_> {
    fn converts_f16(&self) -> bool {
        self.target.architecture == Architecture::AArch64 || self.target.is_gpu() || self.target.has("f16c")
    }

    /// A value of `element` as f32 or f64, exactly.
    pub fn widen(&mut self, value: &Val, element: &Type) -> Val {
        match *element {
            Type::F16 if self.converts_f16() => {
                let half = self.cast("bitcast", value, Scalar::F16);
                self.cast("fpext", &half, Scalar::F32)
            }
            Type::F16 => self.f16_to_f32(value),
            Type::BF16 => {
                let wide = self.cast("zext", value, I32);
                let bits = self.with_int("shl", &wide, 16);
                self.cast("bitcast", &bits, Scalar::F32)
            }
            _ => value.clone(),
        }
    }

    /// An f32 or f64 as `element`, rounded once.
    pub fn convert_float(&mut self, value: &Val, element: &Type) -> Val {
        match *element {
            Type::F64 => self.cast("fpext", value, Scalar::F64),
            Type::F32 => self.cast("fptrunc", value, Scalar::F32),
            _ if value.ty.scalar == Scalar::F64 => {
                let single = self.round_to_odd(value);
                self.convert_float(&single, element)
            }
            Type::F16 if self.converts_f16() => {
                let half = self.cast("fptrunc", value, Scalar::F16);
                self.bits_of(&half)
            }
            Type::F16 => self.f32_to_f16(value),
            _ => self.f32_to_bf16(value),
        }
    }

    /// Narrows an f64 to the neighbouring f32 with an odd last bit, so that a second rounding is right.
    fn round_to_odd(&mut self, value: &Val) -> Val {
        let nearest = self.cast("fptrunc", value, Scalar::F32);
        let back = self.cast("fpext", &nearest, Scalar::F64);
        let [rounded_size, exact_size] = [&back, value].map(|number| self.intrinsic("fabs", &[number]));
        let [overshot, inexact] = ["fcmp ogt", "fcmp one"].map(|test| {
            let holds = self.compare(test, &rounded_size, &exact_size);
            self.cast("zext", &holds, I32)
        });
        let bits = self.bits_of(&nearest);
        let truncated = self.binary("sub", &bits, &overshot);
        let odd = self.binary("or", &truncated, &inexact);
        self.cast("bitcast", &odd, Scalar::F32)
    }

    /// Shifts right, rounding to the nearest and ties to even.
    fn shift_rounding(&mut self, bits: &Val, amount: i64) -> Val {
        let kept = self.with_int("lshr", bits, amount);
        let is_odd = self.with_int("and", &kept, 1);
        let bias = self.with_int("add", &is_odd, (1 << (amount - 1)) - 1);
        let biased = self.binary("add", bits, &bias);
        self.with_int("lshr", &biased, amount)
    }

    fn f32_to_bf16(&mut self, value: &Val) -> Val {
        let bits = self.bits_of(value);
        let rounded = self.shift_rounding(&bits, 16);
        let is_nan = self.compare("fcmp uno", value, value);
        let result = self.select(&is_nan, &bits.ty.int(0x7fc0), &rounded);
        self.cast("trunc", &result, I16)
    }

    /// Meets no denormal f32, which the CPU may be set to flush.
    fn f16_to_f32(&mut self, half: &Val) -> Val {
        let bits = self.cast("zext", half, I32);
        let magnitude = self.with_int("and", &bits, 0x7fff);
        let is_finite = self.compare_int("icmp slt", &magnitude, 0x7c00);
        let bias = self.select(&is_finite, &bits.ty.int(REBIAS), &bits.ty.int(2 * REBIAS));
        let moved = self.with_int("shl", &magnitude, 13);
        let normal = self.binary("add", &moved, &bias);

        let steps = self.cast("sitofp", &magnitude, Scalar::F32);
        let denormal = self.binary("fmul", &steps, &steps.ty.float(0.5f64.powi(24)));
        let denormal = self.bits_of(&denormal);
        let is_denormal = self.compare_int("icmp slt", &magnitude, 0x400);
        let unsigned = self.select(&is_denormal, &denormal, &normal);

        let sign = self.with_int("and", &bits, 0x8000);
        let sign = self.with_int("shl", &sign, 16);
        let result = self.binary("or", &unsigned, &sign);
        self.cast("bitcast", &result, Scalar::F32)
    }

    fn f32_to_f16(&mut self, value: &Val) -> Val {
        let size = self.intrinsic("fabs", &[value]);
        let magnitude = self.bits_of(&size);
        let rebiased = self.with_int("sub", &magnitude, REBIAS);
        let normal = self.shift_rounding(&rebiased, 13);
        let finite = self.intrinsic("smin", &[&normal, &normal.ty.int(0x7c00)]);

        // The f32s just above a half are as far apart as the denormal f16s.
        let aligned = self.binary("fadd", &size, &size.ty.float(0.5));
        let aligned = self.bits_of(&aligned);
        let denormal = self.with_int("sub", &aligned, 0.5f32.to_bits().into());
        let is_denormal = self.compare("fcmp olt", &size, &size.ty.float(0.5f64.powi(14)));
        let number = self.select(&is_denormal, &denormal, &finite);
        let is_nan = self.compare("fcmp uno", value, value);
        let unsigned = self.select(&is_nan, &number.ty.int(0x7e00), &number);

        let bits = self.bits_of(value);
        let high = self.with_int("lshr", &bits, 16);
        let sign = self.with_int("and", &high, 0x8000);
        let result = self.binary("or", &unsigned, &sign);
        self.cast("trunc", &result, I16)
    }

    fn int_to_float(&mut self, value: &Val, signed: bool, element: &Type) -> Val {
        let (opcode, extension) = if signed { ("sitofp", "sext") } else { ("uitofp", "zext") };
        // The step before bf16 must not round. For f16 it may, since all that f32 rounds is beyond f16.
        let needs_f64 = *element == Type::F64 || (*element == Type::BF16 && value.ty.bits() > 24);
        let through = if needs_f64 { Scalar::F64 } else { Scalar::F32 };
        let wide = if value.ty.bits() < 32 {
            let word = self.resize(extension, value, 32);
            self.cast("sitofp", &word, through)
        } else if *element == Type::BF16 && value.ty.bits() > 53 {
            let short = self.fit_into_f64(value, opcode);
            self.cast(opcode, &short, through)
        } else {
            self.cast(opcode, value, through)
        };
        self.convert_float(&wide, element)
    }

    /// Folds the low bits of an integer that f64 would round into one bit, which is all that a tie needs.
    fn fit_into_f64(&mut self, value: &Val, opcode: &str) -> Val {
        const LOW: i64 = (1 << 11) - 1;
        let low = self.with_int("and", value, LOW);
        let carried = self.with_int("add", &low, LOW);
        let sticky = self.binary("or", value, &carried);
        let folded = self.with_int("and", &sticky, !LOW);
        let float = self.cast(opcode, value, Scalar::F64);
        let size = self.intrinsic("fabs", &[&float]);
        let is_exact = self.compare("fcmp olt", &size, &size.ty.float(2f64.powi(53)));
        self.select(&is_exact, value, &folded)
    }

    /// Saturates, and turns NaN into 0. LLVM's own saturating conversion takes vectors apart on x86.
    fn float_to_int(&mut self, value: &Val, signed: bool, bits: u32) -> Val {
        let (float, int) = (value.ty, value.ty.with(Scalar::Int(bits)));
        let opcode = if signed { "fptosi" } else { "fptoui" };
        if !self.is_x86() && bits == float.bits() {
            return self.call(int, &format!("llvm.{opcode}.sat.{}.{}", int.suffix(), float.suffix()), &[value], "");
        }
        let (least, end) = if signed { (-1i128 << (bits - 1), 1i128 << (bits - 1)) } else { (0, 1 << bits) };
        let mut number = value.clone();
        if signed {
            let is_number = self.compare("fcmp ord", value, value);
            number = self.select(&is_number, value, &float.float(0.0));
        }
        let is_above_least = self.compare("fcmp ogt", &number, &float.float(least as f64));
        let raised = self.select(&is_above_least, &number, &float.float(least as f64));
        if bits <= 24 {
            let most = float.float((end - 1) as f64);
            let is_below_most = self.compare("fcmp olt", &raised, &most);
            let clamped = self.select(&is_below_most, &raised, &most);
            let word = self.cast("fptosi", &clamped, I32);
            return self.cast_to("trunc", &word, int);
        }
        let fits = self.compare("fcmp olt", &raised, &float.float(end as f64));
        let converted = self.cast_to(opcode, &raised, int);
        self.select(&fits, &converted, &int.int((end - 1) as i64))
    }
}
