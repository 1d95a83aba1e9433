//! Float arithmetic, with the meaning that `arith` and `math` give it where the VM's own differs.

use super::emit::{Emitter, register_type, width};
use tilery_dialects::arith::FloatPredicate;
use tilery_ir::{Op, Type, Value};

impl Emitter<'_> {
    /// The result of `op`, whose converted operands are `operands`. `None` unless it is a float op.
    pub(super) fn float_op(&mut self, op: Op, operands: &[Value], to: &Type) -> Option<Value> {
        let from = self.ty(*self.operands(op).first()?).clone();
        let (dialect, name) = self.name(op).split_once('.')?;
        if !from.is_float() || !matches!(dialect, "arith" | "math") {
            return None;
        }
        let (x, y) = (operands[0], operands[operands.len() - 1]);
        let raw = match name {
            "addf" | "subf" | "mulf" | "divf" | "negf" | "absf" | "powf" => {
                self.emit(&format!("{}.?", &name[..3]), operands)
            }
            "ceil" | "floor" | "round" | "sqrt" | "rsqrt" | "exp" | "exp2" | "expm1" | "log" | "log2" | "log10"
            | "log1p" | "sin" | "cos" | "atan" | "atan2" | "tanh" | "erf" => self.emit(&format!("{name}.?"), operands),
            "roundeven" => {
                let rounded = self.emit("round.?.even", operands);
                self.copy_sign(rounded, x)
            }
            "fma" => {
                let wide = [0, 1, 2].map(|index| self.widen(operands[index]));
                // The VM rounds the product, which for narrower types is exact in the widest.
                if from == self.widest { self.compensated_fma(wide) } else { self.emit("fma.?", &wide) }
            }
            "trunc" => self.truncate(x),
            "copysign" => self.copy_sign(x, y),
            "remf" => self.remainder(x, y),
            "maximumf" | "minimumf" | "maxnumf" | "minnumf" => self.extreme(&name[..3], x, y, name.ends_with("imumf")),
            "extf" | "truncf" => x,
            "fptosi" | "fptoui" => {
                let wide = self.saturate(x, width(to), name == "fptosi");
                self.resize(wide, &register_type(to)?, "s")
            }
            "bitcast" if from == *to => x,
            "bitcast" if width(&from) == 16 => {
                let bits = self.encode_half(x, &from);
                if to.is_float() { self.decode_half(bits, to) } else { bits }
            }
            "bitcast" => self.reinterpret(x),
            "cmpf" => return Some(self.compare_floats(FloatPredicate::of(self, op), x, y)),
            "isnan" => return Some(self.emit("cmp.nan.?", operands)),
            "isinf" | "isfinite" => {
                let size = self.emit("abs.?", operands);
                return Some(self.with_float(
                    if name == "isinf" { "cmp.eq.?.o" } else { "cmp.lt.?.o" },
                    size,
                    f64::INFINITY,
                ));
            }
            "fpowi" => self.integer_power(x, y, width(self.ty(self.operand(op, 1)))),
            _ => {
                let wide = self.widen(x);
                self.composed_function(name, wide)?
            }
        };
        Some(self.normalize(raw, to))
    }

    fn compare_floats(&mut self, predicate: FloatPredicate, x: Value, y: Value) -> Value {
        match predicate {
            FloatPredicate::False | FloatPredicate::True => {
                self.int((predicate == FloatPredicate::True).into(), Type::I32)
            }
            FloatPredicate::Uno | FloatPredicate::Ord => {
                let nans = [x, y].map(|value| self.emit("cmp.nan.?", &[value]));
                let unordered = self.emit("or.i32", &nans);
                if predicate == FloatPredicate::Uno { unordered } else { self.not(unordered) }
            }
            // The VM's `cmp.ne.*.o` holds for a NaN too.
            FloatPredicate::One => {
                let sides = [[x, y], [y, x]].map(|operands| self.emit("cmp.lt.?.o", &operands));
                self.emit("or.i32", &sides)
            }
            _ => {
                let (order, relation) = predicate.word().split_at(1);
                let (relation, operands) = match relation {
                    "gt" => ("lt", [y, x]),
                    "ge" => ("lte", [y, x]),
                    "le" => ("lte", [x, y]),
                    same => (same, [x, y]),
                };
                self.emit(&format!("cmp.{relation}.?.{order}"), &operands)
            }
        }
    }

    pub(super) fn copy_sign(&mut self, size: Value, sign: Value) -> Value {
        let sign_bit = 1 << (width(self.ty(size)) - 1);
        let [size, sign] = [size, sign].map(|value| self.reinterpret(value));
        let parts = [self.with_int("and.?", size, !sign_bit), self.with_int("and.?", sign, sign_bit)];
        let bits = self.emit("or.?", &parts);
        self.reinterpret(bits)
    }

    fn truncate(&mut self, value: Value) -> Value {
        let negative = self.with_float("cmp.lt.?.o", value, 0.0);
        let (up, down) = (self.emit("ceil.?", &[value]), self.emit("floor.?", &[value]));
        self.select(negative, up, down)
    }

    /// The VM's remainder is that of the nearest quotient, not the truncated one.
    fn remainder(&mut self, x: Value, y: Value) -> Value {
        let sizes = [x, y].map(|value| self.emit("abs.?", &[value]));
        let nearest = self.emit("rem.?", &sizes);
        let (overshot, raised) =
            (self.with_float("cmp.lt.?.o", nearest, 0.0), self.emit("add.?", &[nearest, sizes[1]]));
        let size = self.select(overshot, raised, nearest);
        self.copy_sign(size, x)
    }

    /// `min` or `max`, with -0 below +0.
    fn extreme(&mut self, which: &str, x: Value, y: Value, keeps_nan: bool) -> Value {
        let bits = [x, y].map(|value| self.reinterpret(value));
        let tie = self.emit(if which == "max" { "and.?" } else { "or.?" }, &bits);
        let (tie, equal) = (self.reinterpret(tie), self.emit("cmp.eq.?.o", &[x, y]));
        let plain = self.emit(&format!("{which}.?"), &[x, y]);
        [(x, y), (y, x)].into_iter().fold(self.select(equal, tie, plain), |result, (one, other)| {
            let is_nan = self.emit("cmp.nan.?", &[one]);
            self.select(is_nan, if keeps_nan { one } else { other }, result)
        })
    }

    /// Truncates to an `i64` in the range of `bits`; NaN gives 0. The VM's own casts round, and overflow.
    fn saturate(&mut self, value: Value, bits: u32, signed: bool) -> Value {
        let whole = self.truncate(value);
        let (lowest, highest) = match signed {
            true => (-(1i128 << (bits - 1)), (1i128 << (bits - 1)) - 1),
            false => (0, (1i128 << bits) - 1),
        };
        let mut in_range = whole;
        if highest > i64::MAX.into() {
            let fits = self.with_float("cmp.lt.?.o", whole, 2f64.powi(63));
            let wrapped = self.with_float("sub.?", whole, 2f64.powi(64));
            in_range = self.select(fits, whole, wrapped);
        }
        let exact = self.emit("cast.?.si64", &[in_range]);
        let limits = [
            (self.with_float("cmp.lte.?.o", whole, lowest as f64), lowest),
            (self.with_float("cmp.gte.?.o", whole, (highest + 1) as f64), highest),
            (self.emit("cmp.nan.?", &[whole]), 0),
        ];
        limits.into_iter().fold(exact, |result, (reached, limit)| {
            let limit = self.int(limit as i64, Type::I64);
            self.select(reached, limit, result)
        })
    }

    /// The sign comes from the exponent's last bit, which a float may not hold.
    fn integer_power(&mut self, base: Value, exponent: Value, bits: u32) -> Value {
        let (base, exponent) = (self.widen(base), self.signed(exponent, bits));
        let exponent = self.resize(exponent, &Type::I64, "s");
        let operands = [self.emit("abs.?", &[base]), self.emit(&format!("cast.si64.{}", self.widest), &[exponent])];
        let size = self.emit("pow.?", &operands);
        let last_bit = self.with_int("and.i64", exponent, 1);
        let (odd, signed) = (self.emit("cmp.nz.i64", &[last_bit]), self.copy_sign(size, base));
        self.select(odd, signed, size)
    }
}
