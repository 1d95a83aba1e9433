//! Float arithmetic that has an instruction, or a short sequence of them.

use super::Translator;
use super::emitter::{Emitter, Scalar, Val};
use tilery_dialects::arith::{self, FloatPredicate};
use tilery_ir::{Attr, Op, Type};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extremum {
    Maximum,
    Minimum,
    MaxNum,
    MinNum,
}

impl Extremum {
    fn intrinsic(self) -> &'static str {
        ["maximum", "minimum", "maxnum", "minnum"][self as usize]
    }

    fn propagates_nan(self) -> bool {
        matches!(self, Self::Maximum | Self::Minimum)
    }
}

impl Translator<'_> {
    pub(super) fn float_op(&mut self, op: Op) -> Option<Val> {
        let ir = self.ir;
        let compute: fn(&mut Self, Op, &[Val]) -> Val = match ir.name(op) {
            "arith.addf" => |this, op, x| this.fusable("fadd", op, x),
            "arith.subf" => |this, op, x| this.fusable("fsub", op, x),
            "arith.mulf" => |this, op, x| this.fusable("fmul", op, x),
            "arith.divf" => |this, _, x| this.out.binary("fdiv", &x[0], &x[1]),
            "arith.negf" => |this, _, x| this.out.instruction(x[0].ty, format_args!("fneg {}", x[0])),
            "arith.maximumf" => |this, op, x| this.extremum(Extremum::Maximum, op, x),
            "arith.minimumf" => |this, op, x| this.extremum(Extremum::Minimum, op, x),
            "arith.maxnumf" => |this, op, x| this.extremum(Extremum::MaxNum, op, x),
            "arith.minnumf" => |this, op, x| this.extremum(Extremum::MinNum, op, x),
            "arith.cmpf" => |this, op, x| {
                this.out.compare(&format!("fcmp {}", FloatPredicate::of(this.ir, op).word()), &x[0], &x[1])
            },
            "math.fma" => |this, _, x| {
                this.out.intrinsic(if this.thread.is_some() { "fma" } else { "fmuladd" }, &[&x[0], &x[1], &x[2]])
            },
            "math.sqrt" => |this, _, x| this.out.intrinsic("sqrt", &[&x[0]]),
            "math.absf" => |this, _, x| this.out.intrinsic("fabs", &[&x[0]]),
            "math.copysign" => |this, _, x| this.out.intrinsic("copysign", &[&x[0], &x[1]]),
            "math.floor" => |this, _, x| this.out.round("floor", &x[0]),
            "math.ceil" => |this, _, x| this.out.round("ceil", &x[0]),
            "math.trunc" => |this, _, x| this.out.round("trunc", &x[0]),
            "math.roundeven" => |this, _, x| this.out.round("roundeven", &x[0]),
            "math.round" => |this, _, x| this.out.round_half_away(&x[0]),
            "math.isnan" => |this, _, x| this.out.compare("fcmp uno", &x[0], &x[0]),
            "math.isinf" => |this, _, x| this.out.compare_with_infinity("fcmp oeq", &x[0]),
            "math.isfinite" => |this, _, x| this.out.compare_with_infinity("fcmp olt", &x[0]),
            _ => return None,
        };
        let widen = |&operand| self.out.widen(&self.values[&operand], ir.ty(operand).element());
        let operands: Vec<Val> = ir.operands(op).iter().map(widen).collect();
        let result = compute(self, op, &operands);
        Some(match ir.ty(ir.result(op)).element() {
            element @ Type::Float(_) => self.out.convert_float(&result, element),
            _ => result,
        })
    }

    /// A GPU computes in f16 where that gives the same, and would then fuse across a rounding that a CPU makes.
    fn fusable(&mut self, opcode: &str, op: Op, operands: &[Val]) -> Val {
        let must_round = self.thread.is_some() && (self.result_type(op).bits() == 16 || self.is_shared_product(op));
        self.out.binary(&format!("{opcode}{}", if must_round { "" } else { " contract" }), &operands[0], &operands[1])
    }

    /// Whether a product is more than a term of one sum. A GPU would fuse a copy of it into each sum, and then `p - abs(p)`
    /// is not 0, nor is an element less the mean of its equals.
    fn is_shared_product(&self, op: Op) -> bool {
        let ir = self.ir;
        let is_sum_beside =
            |user: Op| (ir.is(user, &arith::ADDF) || ir.is(user, &arith::SUBF)) && ir.block_of(user) == ir.block_of(op);
        ir.is(op, &arith::MULF) && !matches!(ir.uses(ir.result(op)), [only] if is_sum_beside(only.op))
    }

    fn extremum(&mut self, kind: Extremum, op: Op, operands: &[Val]) -> Val {
        let is_number = |constant: &Attr| constant.as_float().is_some_and(|value| !value.is_nan());
        let bound = (0..2).find(|&index| self.is_constant(self.ir.operand(op, index), is_number));
        // A reduction with the other kinds starts from NaN, whatever its flags promise of the elements.
        let relaxed = kind.propagates_nan() && ["nnan", "nsz"].iter().all(|flag| self.has_flag(op, "fastmath", flag));
        if relaxed && bound.is_none() && self.thread.is_some() {
            let kind = if kind == Extremum::Maximum { Extremum::MaxNum } else { Extremum::MinNum };
            return self.out.extremum(kind, &operands[0], &operands[1]);
        }
        let compares = self.out.is_x86() || (self.thread.is_some() && kind.propagates_nan());
        match bound.or(relaxed.then_some(0)).filter(|_| compares) {
            // One instruction. Against a zero, the other zero may win: the maximum of -0 and the constant 0 is -0.
            Some(bound) if kind.propagates_nan() => self.out.better(kind, &operands[bound], &operands[1 - bound]),
            Some(bound) => self.out.better(kind, &operands[1 - bound], &operands[bound]),
            None => self.out.extremum(kind, &operands[0], &operands[1]),
        }
    }
}

impl Emitter<'_> {
    /// What x86's instructions do: `second` wins a tie, and if either is NaN.
    fn better(&mut self, kind: Extremum, first: &Val, second: &Val) -> Val {
        let test = if matches!(kind, Extremum::Maximum | Extremum::MaxNum) { "fcmp ogt" } else { "fcmp olt" };
        let wins = self.compare(test, first, second);
        self.select(&wins, first, second)
    }

    pub fn extremum(&mut self, kind: Extremum, lhs: &Val, rhs: &Val) -> Val {
        if !self.is_x86() {
            return self.intrinsic(kind.intrinsic(), &[lhs, rhs]);
        }
        let one_way = self.better(kind, lhs, rhs);
        if !kind.propagates_nan() {
            let is_nan = self.compare("fcmp uno", rhs, rhs);
            return self.select(&is_nan, lhs, &one_way);
        }
        // The two orders differ only for zeros and NaN, which merging their bits puts right without a blend.
        let other_way = self.better(kind, rhs, lhs);
        let [one_way, other_way] = [one_way, other_way].map(|value| self.bits_of(&value));
        let bits = if kind == Extremum::Minimum {
            self.binary("or", &one_way, &other_way)
        } else {
            let (ordered, is_nan) = (self.binary("and", &one_way, &other_way), self.compare("fcmp uno", lhs, rhs));
            let nan = self.cast_to("sext", &is_nan, ordered.ty);
            self.binary("or", &ordered, &nan)
        };
        self.cast_to("bitcast", &bits, lhs.ty)
    }

    fn compare_with_infinity(&mut self, test: &str, value: &Val) -> Val {
        let magnitude = self.intrinsic("fabs", &[value]);
        self.compare(test, &magnitude, &value.ty.float(f64::INFINITY))
    }

    /// `mode` is the name of the intrinsic.
    fn round(&mut self, mode: &str, value: &Val) -> Val {
        if !self.is_x86() || self.target.has("sse4.1") {
            return self.intrinsic(mode, &[value]);
        }
        // From this size on floats are whole, so adding it rounds to the nearest.
        let ty = value.ty;
        let whole = ty.float(if ty.scalar == Scalar::F32 { (1u64 << 23) as f64 } else { (1u64 << 52) as f64 });
        let magnitude = self.intrinsic("fabs", &[value]);
        let shifted = self.binary("fadd", &magnitude, &whole);
        let nearest = self.binary("fsub", &shifted, &whole);
        let signed = self.intrinsic("copysign", &[&nearest, value]);
        let mut correct = |nearest: &Val, test: &str, exact: &Val, step: f64| {
            let overshot = self.compare(test, nearest, exact);
            let step = self.select(&overshot, &ty.float(step), &ty.float(0.0));
            self.binary("fadd", nearest, &step)
        };
        let rounded = match mode {
            "floor" => correct(&signed, "fcmp ogt", value, -1.0),
            "ceil" => correct(&signed, "fcmp olt", value, 1.0),
            "trunc" => correct(&nearest, "fcmp ogt", &magnitude, -1.0),
            _ => nearest,
        };
        let rounded = self.intrinsic("copysign", &[&rounded, value]);
        let has_fraction = self.compare("fcmp olt", &magnitude, &whole);
        self.select(&has_fraction, &rounded, value)
    }

    fn round_half_away(&mut self, value: &Val) -> Val {
        if !self.is_x86() {
            return self.intrinsic("round", &[value]);
        }
        // Adding a whole half would carry the float just below a half up to 1.
        let below_half = if value.ty.scalar == Scalar::F32 { 0.5f32.next_down().into() } else { 0.5f64.next_down() };
        let nudge = self.intrinsic("copysign", &[&value.ty.float(below_half), value]);
        let nudged = self.binary("fadd", value, &nudge);
        self.round("trunc", &nudged)
    }
}
