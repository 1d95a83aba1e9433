//! Integer arithmetic of any width up to 64.

use super::emit::{Emitter, register_type, width};
use tilery_dialects::arith::IntPredicate;
use tilery_ir::{Op, Type, Value};

/// Those of a `bf16`, and two that decide how it rounds.
const STICKY_BITS: u32 = 10;

impl Emitter<'_> {
    /// The result of `op`, whose converted operands are `operands`. `None` unless it is an integer op.
    pub(super) fn integer_op(&mut self, op: Op, operands: &[Value], to: &Type) -> Option<Value> {
        let from = self.ty(*self.operands(op).first()?).clone();
        let bits = from.is_int_or_index().then(|| width(&from))?;
        let (x, y) = (operands[0], operands[operands.len() - 1]);
        let known = self.constant_int(*self.operands(op).last()?);
        let raw = match self.name(op) {
            "arith.andi" => return Some(self.emit("and.?", operands)),
            "arith.ori" => return Some(self.emit("or.?", operands)),
            "arith.xori" => return Some(self.emit("xor.?", operands)),
            "arith.cmpi" => return Some(self.compare(IntPredicate::of(self, op), x, y, bits)),
            "arith.addi" => self.emit("add.?", operands),
            "arith.subi" => self.emit("sub.?", operands),
            "arith.muli" => self.emit("mul.?", operands),
            "arith.minsi" | "arith.maxsi" | "arith.minui" | "arith.maxui" => {
                let (name, sign) = self.name(op)["arith.".len()..].split_at(3);
                let operands = [x, y].map(|value| self.extended(value, bits, &sign[..1]));
                self.emit(&format!("{name}.?.{}", &sign[..1]), &operands)
            }
            "arith.divsi" => self.divide("div", "s", [x, y], bits, known),
            "arith.divui" => self.divide("div", "u", [x, y], bits, known),
            "arith.remsi" => self.divide("rem", "s", [x, y], bits, known),
            "arith.remui" => self.divide("rem", "u", [x, y], bits, known),
            "arith.ceildivsi" => self.divide_rounding("add.?", "s", [x, y], bits, known),
            "arith.ceildivui" => self.divide_rounding("add.?", "u", [x, y], bits, known),
            "arith.floordivsi" => self.divide_rounding("sub.?", "s", [x, y], bits, known),
            "arith.shli" => self.shift("shl.?", [x, y], bits, known),
            "arith.shrsi" => self.shift("shr.?.s", [x, y], bits, known),
            "arith.shrui" => self.shift("shr.?.u", [x, y], bits, known),
            "arith.extsi" | "arith.index_cast" | "arith.trunci" => self.convert(x, bits, to, "s")?,
            "arith.extui" | "arith.index_castui" => self.convert(x, bits, to, "u")?,
            "arith.sitofp" => self.integer_to_float(x, bits, to, "s"),
            "arith.uitofp" => self.integer_to_float(x, bits, to, "u"),
            "arith.bitcast" => {
                return Some(match *to {
                    Type::F16 | Type::BF16 => self.decode_half(x, to),
                    Type::Float(_) => self.reinterpret(x),
                    _ => x,
                });
            }
            "math.absi" => self.emit("abs.?", operands),
            "math.ctlz" => self.leading_zeros(x, bits),
            "math.cttz" => {
                let masks = [self.emit("not.?", &[x]), self.with_int("sub.?", x, 1)];
                let trailing = self.emit("and.?", &masks);
                let counts = [self.int_like(x, bits.into()), self.leading_zeros(trailing, bits)];
                self.emit("sub.?", &counts)
            }
            "math.ctpop" => self.count_ones(x, bits),
            "math.ipowi" => self.power(x, y, bits),
            _ => return None,
        };
        Some(self.normalize(raw, to))
    }

    pub(super) fn extended(&mut self, value: Value, bits: u32, sign: &str) -> Value {
        match (sign, bits) {
            ("s", _) => self.signed(value, bits),
            (_, 1) => value,
            _ => self.unsigned(value, bits),
        }
    }

    fn convert(&mut self, value: Value, bits: u32, to: &Type, sign: &str) -> Option<Value> {
        let value = self.extended(value, bits, sign);
        Some(self.resize(value, &register_type(to)?, sign))
    }

    fn integer_to_float(&mut self, value: Value, bits: u32, to: &Type, sign: &str) -> Value {
        let value = self.extended(value, bits, sign);
        let mut wide = self.resize(value, &Type::I64, sign);
        if *to == Type::BF16 {
            let digits = self.widest_digits();
            for from in (digits..bits).step_by((digits - STICKY_BITS) as usize) {
                wide = self.shorten(wide, sign, from);
            }
        }
        let float = if *to == Type::F32 { &Type::F32 } else { &self.widest };
        self.emit(&format!("cast.{sign}i64.{float}"), &[wide])
    }

    /// In a number of more than `bits` bits, folds low ones that a float may drop into the next, so that only the last
    /// rounding counts.
    fn shorten(&mut self, value: Value, sign: &str, bits: u32) -> Value {
        let dropped = (1 << (bits - STICKY_BITS)) - 1;
        let low = self.with_int("and.i64", value, dropped);
        let carry = self.with_int("add.i64", low, dropped);
        let marked = self.emit("or.i64", &[value, carry]);
        let folded = self.with_int("and.i64", marked, !dropped);
        let size = if sign == "s" { self.emit("abs.i64", &[value]) } else { value };
        let fits = self.with_int("cmp.lt.i64.u", size, 1 << bits);
        self.select(fits, value, folded)
    }

    fn compare(&mut self, predicate: IntPredicate, x: Value, y: Value, bits: u32) -> Value {
        let word = predicate.word();
        if matches!(predicate, IntPredicate::Eq | IntPredicate::Ne) {
            return self.emit(&format!("cmp.{word}.?"), &[x, y]);
        }
        let (sign, relation) = word.split_at(1);
        let [x, y] = [x, y].map(|value| self.extended(value, bits, sign));
        let operands = if matches!(relation, "lt" | "ge") { [x, y] } else { [y, x] };
        let less = self.emit(&format!("cmp.lt.?.{sign}"), &operands);
        if matches!(relation, "lt" | "gt") { less } else { self.not(less) }
    }

    /// The VM fails on a divisor of 0 and may trap on one of -1. For both, `x * y` over 1 has the result that we want.
    fn divide(&mut self, name: &str, sign: &str, operands: [Value; 2], bits: u32, known: Option<i64>) -> Value {
        let mnemonic = format!("{name}.?.{sign}");
        let [x, y] = operands.map(|value| self.extended(value, bits, sign));
        if known.is_some_and(|divisor| divisor != 0 && divisor != -1) {
            return self.emit(&mnemonic, &[x, y]);
        }
        let (mut is_plain, zero, one) = (self.emit("cmp.nz.?", &[y]), self.int_like(x, 0), self.int_like(x, 1));
        let mut special = zero;
        if sign == "s" {
            let above = self.with_int("add.?", y, 1);
            is_plain = self.emit("cmp.lt.?.u", &[one, above]);
            special = self.emit("mul.?", &[x, y]);
        }
        let operands = [self.select(is_plain, x, special), self.select(is_plain, y, one)];
        self.emit(&mnemonic, &operands)
    }

    /// Applies `step` with 1 to an inexact quotient that was truncated the other way.
    fn divide_rounding(
        &mut self,
        step: &str,
        sign: &str,
        operands: [Value; 2],
        bits: u32,
        known: Option<i64>,
    ) -> Value {
        let quotient = self.divide("div", sign, operands, bits, known);
        let [x, y] = operands.map(|value| self.extended(value, bits, sign));
        let product = self.emit("mul.?", &[quotient, y]);
        let mut steps = self.emit("cmp.ne.?", &[product, x]);
        if known.is_none_or(|divisor| divisor == 0) {
            let divides = self.emit("cmp.nz.?", &[y]);
            steps = self.emit("and.i32", &[steps, divides]);
        }
        if sign == "s" {
            let signs = self.emit("xor.?", &[x, y]);
            let negative = self.with_int("cmp.lt.?.s", signs, 0);
            let wrong_way = if step == "add.?" { self.not(negative) } else { negative };
            steps = self.emit("and.i32", &[steps, wrong_way]);
        }
        let ty = self.ty(x).clone();
        let steps = self.resize(steps, &ty, "u");
        self.emit(step, &[quotient, steps])
    }

    /// The VM masks the count; here a count of the width or more shifts everything out.
    fn shift(&mut self, mnemonic: &str, [x, count]: [Value; 2], bits: u32, known: Option<i64>) -> Value {
        let x = if mnemonic == "shr.?.u" { self.unsigned(x, bits) } else { x };
        if let Some(count) = known.filter(|count| (0..bits.into()).contains(count)) {
            return self.with_int(mnemonic, x, count);
        }
        let limited = self.with_int("min.?.u", count, i64::from(bits) - 1);
        let limited = self.resize(limited, &Type::I32, "u");
        let shifted = self.emit(mnemonic, &[x, limited]);
        if mnemonic == "shr.?.s" {
            return shifted;
        }
        let (fits, zero) = (self.with_int("cmp.lt.?.u", count, bits.into()), self.int_like(x, 0));
        self.select(fits, shifted, zero)
    }

    fn leading_zeros(&mut self, value: Value, bits: u32) -> Value {
        let value = self.unsigned(value, bits);
        let zeros = self.emit("ctlz.?", &[value]);
        let spare = width(self.ty(value)) - bits;
        self.with_int("sub.?", zeros, spare.into())
    }

    /// Adds up neighbouring fields of doubling width.
    fn count_ones(&mut self, value: Value, bits: u32) -> Value {
        let mut sums = self.unsigned(value, bits);
        for field in (0..6).map(|level| 1u32 << level).take_while(|&field| field < bits) {
            let mask = (u64::MAX / ((1 << field) + 1)) as i64;
            let upper = self.with_int("shr.?.u", sums, field.into());
            let halves = [sums, upper].map(|half| self.with_int("and.?", half, mask));
            sums = self.emit("add.?", &halves);
        }
        sums
    }

    /// Squares and multiplies. With a negative exponent, all but 1 and -1 give 0.
    fn power(&mut self, base: Value, exponent: Value, bits: u32) -> Value {
        let (zero, one) = (self.int_like(base, 0), self.int_like(base, 1));
        let (mut square, mut product) = (base, one);
        for bit in 0..bits {
            let digit = self.with_int("and.?", exponent, 1 << bit);
            let (is_set, multiplied) = (self.emit("cmp.nz.?", &[digit]), self.emit("mul.?", &[product, square]));
            product = self.select(is_set, multiplied, product);
            square = self.emit("mul.?", &[square, square]);
        }
        let size = self.emit("abs.?", &[base]);
        let conditions = [self.with_int("cmp.lt.?.s", exponent, 0), self.with_int("cmp.ne.?", size, 1)];
        let vanishes = self.emit("and.i32", &conditions);
        self.select(vanishes, zero, product)
    }
}
