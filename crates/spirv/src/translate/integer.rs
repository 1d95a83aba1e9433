//! Integer arithmetic. What `arith` leaves undefined has the meaning that constant folding gives it.

use super::{Translator, bits_of};
use crate::emitter::{Emitter, Ty, Val, ones};
use rspirv::spirv::{GlslStd450Op as Glsl, Op as Code};
use tilery_dialects::arith::IntPredicate;
use tilery_ir::Op;

/// The ops whose results' low bits come from their operands' low bits alone.
const MODULAR: &[&str] = &["addi", "subi", "muli", "andi", "ori", "xori", "shli"];
const SIGNED_DIVISIONS: &[&str] = &["divsi", "remsi", "floordivsi", "ceildivsi"];
/// The ops that give the same on words as on those words with their signs extended.
const ORDERINGS: &[&str] = &["cmpi", "minsi", "maxsi", "minui", "maxui", "shrsi"];
const UNSIGNED: &[&str] = &["divui", "remui", "ceildivui", "shrui"];

impl Translator<'_> {
    pub(super) fn integer_op(&mut self, op: Op) -> Option<Vec<Val>> {
        let ir = self.ir;
        let (name, operands) = (ir.name(op), ir.operands(op));
        let bits = bits_of(self.element(*operands.first()?));
        if matches!(name, "math.absi" | "math.ctlz" | "math.cttz" | "math.ctpop") {
            return Some(self.each_lane(op, |out, x| out.unary_integer(name, x[0], bits)));
        }
        let is_known =
            |name: &&str| [MODULAR, SIGNED_DIVISIONS, ORDERINGS, UNSIGNED].iter().any(|it| it.contains(name));
        let name = name.strip_prefix("arith.").filter(is_known)?;
        let (a, b) = (self.facts(operands[0]), self.facts(operands[1]));
        let is_natural = a.is_natural() && b.is_natural();
        let keeps_signs = is_natural || ORDERINGS.contains(&name) || (SIGNED_DIVISIONS.contains(&name) && b.least > 0);
        let is_narrowed = bits == 64 && a.fits(32) && b.fits(32) && keeps_signs && !MODULAR.contains(&name);
        let name = match name {
            "divsi" | "floordivsi" if is_natural => "divui",
            "remsi" if is_natural => "remui",
            "ceildivsi" if is_natural => "ceildivui",
            _ => name,
        };
        let compute = |out: &mut Emitter, lhs: Val, rhs: Val, bits: u32| match name {
            "cmpi" => out.compare_integers(IntPredicate::of(ir, op).word(), lhs, rhs, bits),
            _ => out.integer(name, lhs, rhs, bits),
        };
        Some(self.each_lane(op, |out, x| {
            if !is_narrowed {
                return compute(out, x[0], x[1], bits);
            }
            let (lhs, rhs) = (out.low_word(x[0]), out.low_word(x[1]));
            let word = compute(out, lhs, rhs, 32);
            if name == "cmpi" { word } else { out.extend(word, true) }
        }))
    }
}

impl Emitter {
    /// An integer of `bits`, extended to all 32 or 64 bits in which it is computed.
    pub fn number_of(&mut self, value: Val, bits: u32, is_signed: bool) -> Val {
        if value.ty == Ty::Bool {
            let (set, clear) = (self.word(if is_signed { u32::MAX } else { 1 }), self.word(0));
            return self.select(value, set, clear);
        }
        let spare = u64::from(value.ty.bits() - bits);
        if !is_signed || spare == 0 {
            return value;
        }
        let raised = self.with_int(Code::ShiftLeftLogical, value, spare);
        self.with_int(Code::ShiftRightArithmetic, raised, spare)
    }

    /// The low `bits` of a number, as such an integer is held.
    pub fn wrap(&mut self, number: Val, bits: u32) -> Val {
        let number = if bits <= 32 { self.low_word(number) } else { number };
        if bits == number.ty.bits() {
            return number;
        }
        let kept = self.with_int(Code::BitwiseAnd, number, ones(bits));
        if bits == 1 { self.compare_int(Code::INotEqual, kept, 0) } else { kept }
    }

    pub fn resize(&mut self, value: Val, from: u32, to: u32, is_signed: bool) -> Val {
        let number = self.number_of(value, from, is_signed && to > from);
        let number = if from <= 32 && to > 32 { self.extend(number, is_signed) } else { number };
        if to > from && !is_signed { number } else { self.wrap(number, to) }
    }

    fn compare_integers(&mut self, predicate: &str, lhs: Val, rhs: Val, bits: u32) -> Val {
        let code = match predicate {
            "eq" => Code::IEqual,
            "ne" => Code::INotEqual,
            "slt" => Code::SLessThan,
            "sle" => Code::SLessThanEqual,
            "sgt" => Code::SGreaterThan,
            "sge" => Code::SGreaterThanEqual,
            "ult" => Code::ULessThan,
            "ule" => Code::ULessThanEqual,
            "ugt" => Code::UGreaterThan,
            _ => Code::UGreaterThanEqual,
        };
        let [lhs, rhs] = [lhs, rhs].map(|value| self.number_of(value, bits, predicate.starts_with('s')));
        self.compare(code, lhs, rhs)
    }

    /// `name` is that of an op of `arith` on two integers, without the dialect.
    pub fn integer(&mut self, name: &str, lhs: Val, rhs: Val, bits: u32) -> Val {
        match (name, bits) {
            ("andi", 1) => return self.binary(Code::LogicalAnd, lhs, rhs),
            ("ori", 1) => return self.binary(Code::LogicalOr, lhs, rhs),
            ("xori", 1) => return self.binary(Code::LogicalNotEqual, lhs, rhs),
            _ => {}
        }
        let is_signed = name.ends_with("si");
        let (a, b) = (self.number_of(lhs, bits, is_signed), self.number_of(rhs, bits, is_signed && name != "shrsi"));
        let number = match name {
            "addi" => self.binary(Code::IAdd, a, b),
            "subi" => self.binary(Code::ISub, a, b),
            "muli" => self.binary(Code::IMul, a, b),
            "andi" => self.binary(Code::BitwiseAnd, a, b),
            "ori" => self.binary(Code::BitwiseOr, a, b),
            "xori" => self.binary(Code::BitwiseXor, a, b),
            "maxsi" => self.call(Glsl::SMax, &[a, b]),
            "maxui" => self.call(Glsl::UMax, &[a, b]),
            "minsi" => self.call(Glsl::SMin, &[a, b]),
            "minui" => self.call(Glsl::UMin, &[a, b]),
            "shli" => self.shift(Code::ShiftLeftLogical, a, b),
            "shrui" => self.shift(Code::ShiftRightLogical, a, b),
            "shrsi" => self.shift(Code::ShiftRightArithmetic, a, b),
            "divsi" | "divui" => self.divide(a, b, is_signed).0,
            "remsi" | "remui" => self.divide(a, b, is_signed).1,
            _ => self.divide_rounding(a, b, is_signed, name.starts_with("ceil")),
        };
        self.wrap(number, bits)
    }

    /// A shift by the width or more leaves zeros, or the sign.
    fn shift(&mut self, code: Code, value: Val, amount: Val) -> Val {
        let most = u64::from(value.ty.bits() - 1);
        if self.known(amount).is_some_and(|by| by <= most) {
            return self.binary(code, value, amount);
        }
        let (most, zero) = (self.constant(value.ty, most), self.constant(value.ty, 0));
        let limited = self.call(Glsl::UMin, &[amount, most]);
        let shifted = self.binary(code, value, limited);
        if code == Code::ShiftRightArithmetic {
            return shifted;
        }
        let fits = self.compare(Code::ULessThanEqual, amount, most);
        self.select(fits, shifted, zero)
    }

    /// The quotient and the remainder. Dividing by zero gives zeros, and the least integer divided by -1 wraps.
    fn divide(&mut self, dividend: Val, divisor: Val, is_signed: bool) -> (Val, Val) {
        let (ty, minus_one) = (divisor.ty, ones(divisor.ty.bits()));
        let is_special = if self.known(divisor).is_some_and(|by| by != 0 && (by != minus_one || !is_signed)) {
            self.constant(Ty::Bool, 0)
        } else if is_signed {
            let above = self.with_int(Code::IAdd, divisor, 1);
            self.compare_int(Code::ULessThanEqual, above, 1)
        } else {
            self.compare_int(Code::IEqual, divisor, 0)
        };
        let one = self.constant(ty, 1);
        let safe = self.select(is_special, one, divisor);
        let quotient = self.binary(if is_signed { Code::SDiv } else { Code::UDiv }, dividend, safe);
        // Vulkan leaves the remainder of a negative number undefined.
        let remainder = if is_signed {
            let whole = self.binary(Code::IMul, quotient, safe);
            self.binary(Code::ISub, dividend, whole)
        } else {
            self.binary(Code::UMod, dividend, safe)
        };
        let special = if is_signed { self.binary(Code::IMul, dividend, divisor) } else { self.constant(ty, 0) };
        (self.select(is_special, special, quotient), remainder)
    }

    fn divide_rounding(&mut self, dividend: Val, divisor: Val, is_signed: bool, rounds_up: bool) -> Val {
        let (quotient, remainder) = self.divide(dividend, divisor, is_signed);
        let mut moves = self.compare_int(Code::INotEqual, remainder, 0);
        if is_signed {
            let sign = self.binary(Code::BitwiseXor, remainder, divisor);
            let was_cut = self.compare_int(if rounds_up { Code::SGreaterThanEqual } else { Code::SLessThan }, sign, 0);
            moves = self.binary(Code::LogicalAnd, moves, was_cut);
        }
        let moved = self.with_int(if rounds_up { Code::IAdd } else { Code::ISub }, quotient, 1);
        self.select(moves, moved, quotient)
    }

    /// The low and the high word of a number. Vulkan counts bits only in words.
    fn halves(&mut self, number: Val) -> [Val; 2] {
        let high = if number.ty == Ty::U64 { self.with_int(Code::ShiftRightLogical, number, 32) } else { self.word(0) };
        [number, high].map(|half| self.low_word(half))
    }

    /// As a word, the place of a number's highest one, or -1.
    pub fn highest_one(&mut self, number: Val) -> Val {
        let [low, high] = self.halves(number);
        let in_low = self.call(Glsl::FindUMsb, &[low]);
        if number.ty == Ty::U32 {
            return in_low;
        }
        let (in_high, is_short) = (self.call(Glsl::FindUMsb, &[high]), self.compare_int(Code::IEqual, high, 0));
        let in_high = self.with_int(Code::IAdd, in_high, 32);
        self.select(is_short, in_low, in_high)
    }

    fn count_ones(&mut self, number: Val) -> Val {
        let [low, high] = self.halves(number).map(|half| self.apply(Code::BitCount, Ty::U32, &[half]));
        if number.ty == Ty::U32 { low } else { self.binary(Code::IAdd, low, high) }
    }

    fn unary_integer(&mut self, name: &str, value: Val, bits: u32) -> Val {
        let number = self.number_of(value, bits, name == "math.absi");
        let count = match name {
            "math.absi" => {
                let size = self.call(Glsl::SAbs, &[number]);
                return self.wrap(size, bits);
            }
            "math.ctlz" => {
                let (top, highest) = (self.word(bits - 1), self.highest_one(number));
                self.binary(Code::ISub, top, highest)
            }
            "math.cttz" => {
                let (below, zeros) =
                    (self.with_int(Code::ISub, number, 1), self.with_int(Code::BitwiseXor, number, ones(bits)));
                let trailing = self.binary(Code::BitwiseAnd, below, zeros);
                self.count_ones(trailing)
            }
            _ => self.count_ones(number),
        };
        self.resize(count, 32, bits, false)
    }
}
