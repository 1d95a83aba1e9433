//! Integer arithmetic. What `arith` leaves undefined has the meaning that constant folding gives it.

use super::Translator;
use super::emitter::{Ty, Val};
use tilery_dialects::arith::IntPredicate;
use tilery_ir::{Attr, Op};

impl Translator<'_> {
    pub(super) fn integer_op(&mut self, op: Op) -> Option<Val> {
        let plain = |this: &mut Self, opcode: &str| this.out.binary(opcode, &this.operand(op, 0), &this.operand(op, 1));
        let call = |this: &mut Self, stem| this.out.intrinsic(stem, &[&this.operand(op, 0), &this.operand(op, 1)]);
        // The flag says that no input is poison.
        let total = |this: &mut Self, stem| this.out.intrinsic(stem, &[&this.operand(op, 0), &Ty::I1.int(0)]);
        Some(match self.ir.name(op) {
            "arith.addi" => plain(self, &self.with_overflow_flags("add", op)),
            "arith.subi" => plain(self, &self.with_overflow_flags("sub", op)),
            "arith.muli" => plain(self, &self.with_overflow_flags("mul", op)),
            "arith.andi" => plain(self, "and"),
            "arith.ori" => plain(self, "or"),
            "arith.xori" => plain(self, "xor"),
            "arith.maxsi" => call(self, "smax"),
            "arith.maxui" => call(self, "umax"),
            "arith.minsi" => call(self, "smin"),
            "arith.minui" => call(self, "umin"),
            "arith.shli" => self.shift(&self.with_overflow_flags("shl", op), op),
            "arith.shrui" => self.shift("lshr", op),
            "arith.shrsi" => self.shift("ashr", op),
            "arith.divsi" => self.divide("sdiv", op),
            "arith.divui" => self.divide("udiv", op),
            "arith.remsi" => self.divide("srem", op),
            "arith.remui" => self.divide("urem", op),
            "arith.ceildivsi" => self.divide_rounding(op, "icmp sge", "add"),
            "arith.floordivsi" => self.divide_rounding(op, "icmp slt", "sub"),
            "arith.ceildivui" => {
                let (quotient, remainder) = (self.divide("udiv", op), self.divide("urem", op));
                let inexact = self.out.compare_int("icmp ne", &remainder, 0);
                let step = self.out.cast_to("zext", &inexact, quotient.ty);
                self.out.binary("add", &quotient, &step)
            }
            "arith.cmpi" => {
                let test = format!("icmp {}", IntPredicate::of(self.ir, op).word());
                self.out.compare(&test, &self.operand(op, 0), &self.operand(op, 1))
            }
            "math.absi" => total(self, "abs"),
            "math.ctlz" => total(self, "ctlz"),
            "math.cttz" => total(self, "cttz"),
            "math.ctpop" => self.out.intrinsic("ctpop", &[&self.operand(op, 0)]),
            _ => return None,
        })
    }

    fn with_overflow_flags(&self, opcode: &str, op: Op) -> String {
        let is_index_arithmetic = self.ir.ty(self.ir.result(op)).element().is_index() && opcode != "shl";
        let signed = if is_index_arithmetic || self.has_flag(op, "overflowFlags", "nsw") { " nsw" } else { "" };
        let unsigned = if self.has_flag(op, "overflowFlags", "nuw") { " nuw" } else { "" };
        format!("{opcode}{unsigned}{signed}")
    }

    /// A shift by the width or more leaves zeros, or the sign.
    fn shift(&mut self, opcode: &str, op: Op) -> Val {
        let (value, amount) = (self.operand(op, 0), self.operand(op, 1));
        let most = value.ty.bits() - 1;
        if self.is_constant(self.ir.operand(op, 1), |amount| amount.bits().is_some_and(|by| by <= most.into())) {
            return self.out.binary(opcode, &value, &amount);
        }
        if opcode == "ashr" {
            let amount = self.out.intrinsic("umin", &[&amount, &amount.ty.int(most.into())]);
            return self.out.binary(opcode, &value, &amount);
        }
        let fits = self.out.compare_int("icmp ule", &amount, most.into());
        let shifted = self.out.binary(opcode, &value, &amount);
        self.out.select(&fits, &shifted, &value.ty.int(0))
    }

    /// Dividing by zero gives zero, and the least integer divided by -1 wraps.
    pub(super) fn divide(&mut self, opcode: &str, op: Op) -> Val {
        let (dividend, divisor) = (self.operand(op, 0), self.operand(op, 1));
        let (ty, signed, is_remainder) = (dividend.ty, opcode.starts_with('s'), opcode.ends_with("rem"));
        if ty.bits() == 1 {
            return if is_remainder { ty.int(0) } else { self.out.binary("and", &dividend, &divisor) };
        }
        let is_safe = |divisor: &Attr| divisor.as_int().is_some_and(|by| by != 0 && (by != -1 || !signed));
        if self.is_constant(self.ir.operand(op, 1), is_safe) {
            return self.out.binary(opcode, &dividend, &divisor);
        }
        // 0 and -1 are replaced by 1. That depends on the divisor alone, so it can leave a loop.
        let is_zero = self.out.compare_int("icmp eq", &divisor, 0);
        let mut is_special = is_zero.clone();
        if signed {
            let is_minus_one = self.out.compare_int("icmp eq", &divisor, -1);
            is_special = self.out.binary("or", &is_zero, &is_minus_one);
        }
        let safe = self.out.select(&is_special, &ty.int(1), &divisor);
        let result = self.out.binary(opcode, &dividend, &safe);
        if is_remainder {
            return result;
        }
        let special = if signed { self.out.binary("mul", &dividend, &divisor) } else { ty.int(0) };
        self.out.select(&is_special, &special, &result)
    }

    /// Moves an inexact quotient by one, with `adjustment`, if its sign passes `test`.
    fn divide_rounding(&mut self, op: Op, test: &str, adjustment: &str) -> Val {
        let (quotient, remainder) = (self.divide("sdiv", op), self.divide("srem", op));
        let inexact = self.out.compare_int("icmp ne", &remainder, 0);
        let sign = self.out.binary("xor", &remainder, &self.operand(op, 1));
        let chosen = self.out.compare_int(test, &sign, 0);
        let moves = self.out.binary("and", &inexact, &chosen);
        let step = self.out.cast_to("zext", &moves, quotient.ty);
        self.out.binary(adjustment, &quotient, &step)
    }
}
