//! Builds the arithmetic on single elements, by ONNX's element types.

use crate::formula::{Operand, Site, Term};
use crate::onnx::element::Element;
use tilery_dialects::arith::{self, ArithBuilder, FloatPredicate, IntPredicate};
use tilery_dialects::math;
use tilery_ir::{Attr, Builder, FloatKind, OpDef, Value};

/// A binary operator's op for each kind of element.
#[derive(Clone, Copy)]
pub struct Operator {
    pub float: &'static OpDef,
    pub signed: &'static OpDef,
    pub unsigned: &'static OpDef,
}

pub const ADD: Operator = Operator { float: &arith::ADDF, signed: &arith::ADDI, unsigned: &arith::ADDI };
pub const SUB: Operator = Operator { float: &arith::SUBF, signed: &arith::SUBI, unsigned: &arith::SUBI };
pub const MUL: Operator = Operator { float: &arith::MULF, signed: &arith::MULI, unsigned: &arith::MULI };
pub const DIV: Operator = Operator { float: &arith::DIVF, signed: &arith::DIVSI, unsigned: &arith::DIVUI };
pub const REM: Operator = Operator { float: &arith::REMF, signed: &arith::REMSI, unsigned: &arith::REMUI };
pub const MAX: Operator = Operator { float: &arith::MAXIMUMF, signed: &arith::MAXSI, unsigned: &arith::MAXUI };
pub const MIN: Operator = Operator { float: &arith::MINIMUMF, signed: &arith::MINSI, unsigned: &arith::MINUI };

impl Operator {
    pub fn apply(self, b: &mut Builder, element: Element, lhs: Value, rhs: Value) -> Value {
        let def = match element {
            Element::Float(_) => self.float,
            Element::Signed(_) => self.signed,
            Element::Unsigned(_) | Element::Bool => self.unsigned,
        };
        b.binary(def, lhs, rhs)
    }
}

/// A comparison's predicate for floats, for signed integers and for unsigned ones.
#[derive(Clone, Copy)]
pub struct Comparison(pub FloatPredicate, pub IntPredicate, pub IntPredicate);

pub const EQUAL: Comparison = Comparison(FloatPredicate::Oeq, IntPredicate::Eq, IntPredicate::Eq);
pub const UNEQUAL: Comparison = Comparison(FloatPredicate::Une, IntPredicate::Ne, IntPredicate::Ne);
pub const LESS: Comparison = Comparison(FloatPredicate::Olt, IntPredicate::Slt, IntPredicate::Ult);
pub const AT_MOST: Comparison = Comparison(FloatPredicate::Ole, IntPredicate::Sle, IntPredicate::Ule);
pub const GREATER: Comparison = Comparison(FloatPredicate::Ogt, IntPredicate::Sgt, IntPredicate::Ugt);
pub const AT_LEAST: Comparison = Comparison(FloatPredicate::Oge, IntPredicate::Sge, IntPredicate::Uge);

impl Comparison {
    pub fn apply(self, b: &mut Builder, element: Element, lhs: Value, rhs: Value) -> Value {
        match element {
            Element::Float(_) => b.cmpf(self.0, lhs, rhs),
            Element::Signed(_) => b.cmpi(self.1, lhs, rhs),
            Element::Unsigned(_) | Element::Bool => b.cmpi(self.2, lhs, rhs),
        }
    }

    pub fn with_zero(self, b: &mut Builder, element: Element, value: Value) -> Value {
        let zero = b.number(0.0, &element.ty());
        self.apply(b, element, value, zero)
    }
}

/// Some small floats have no infinity.
fn farthest(kind: FloatKind) -> f64 {
    if kind.decode(kind.encode(f64::INFINITY)).is_infinite() { f64::INFINITY } else { kind.largest() }
}

pub fn lowest(element: Element) -> Attr {
    match element {
        Element::Float(kind) => Attr::float(-farthest(kind), kind),
        Element::Signed(bits) => Attr::int(-1 << (bits - 1), element.ty()),
        Element::Unsigned(_) | Element::Bool => Attr::int(0, element.ty()),
    }
}

pub fn highest(element: Element) -> Attr {
    match element {
        Element::Float(kind) => Attr::float(farthest(kind), kind),
        Element::Signed(bits) => Attr::int(!(-1 << (bits - 1)), element.ty()),
        Element::Unsigned(_) | Element::Bool => Attr::int(-1, element.ty()),
    }
}

pub fn magnitude(b: &mut Builder, element: Element, value: Value) -> Value {
    match element {
        Element::Float(_) => b.unary(&math::ABSF, value),
        Element::Signed(_) => b.unary(&math::ABSI, value),
        Element::Unsigned(_) | Element::Bool => value,
    }
}

/// As `Cast` does.
pub fn convert(b: &mut Builder, value: Value, from: Element, to: Element) -> Value {
    use Element::{Bool, Float, Signed};
    let def = match (from, to) {
        _ if from.ty() == to.ty() => return value,
        (_, Bool) => return UNEQUAL.with_zero(b, from, value),
        (Float(_), Float(_)) if from.bits() == to.bits() => {
            let wide = convert(b, value, from, Element::F32);
            return convert(b, wide, Element::F32, to);
        }
        (Float(_), Float(_)) if from.bits() < to.bits() => &arith::EXTF,
        (Float(_), Float(_)) => &arith::TRUNCF,
        (Float(_), _) if to.is_packed() => {
            // ONNX's reference gives zero for what is out of range.
            let (wide, zero) = (convert(b, value, from, Signed(32)), b.int(0, &to.ty()));
            let narrow = convert(b, wide, Signed(32), to);
            let restored = convert(b, narrow, to, Signed(32));
            let fits = b.cmpi(IntPredicate::Eq, restored, wide);
            return b.select(fits, narrow, zero);
        }
        (Float(_), Signed(_)) => &arith::FPTOSI,
        (Float(_), _) => &arith::FPTOUI,
        (Signed(_), Float(_)) => &arith::SITOFP,
        (_, Float(_)) => &arith::UITOFP,
        _ if from.bits() > to.bits() => &arith::TRUNCI,
        (Signed(_), _) => &arith::EXTSI,
        _ => &arith::EXTUI,
    };
    b.cast(def, value, &to.ty())
}

/// A float in a formula. Its operators build ops.
pub type Real<'f> = Term<'f>;

/// Builds a formula over floats of one type.
pub fn formula(b: &mut Builder, values: &[Value], formula: impl for<'f> Fn(&[Real<'f>]) -> Real<'f>) -> Value {
    let site = Site::new(b);
    formula(&values.iter().map(|&value| site.term(value)).collect::<Vec<_>>()).value
}

impl<'f> Real<'f> {
    /// `then` if this compares so with `other`, and else `otherwise`.
    pub fn when(
        self,
        comparison: Comparison,
        other: impl Operand<'f>,
        then: impl Operand<'f>,
        otherwise: impl Operand<'f>,
    ) -> Self {
        let (other, then, otherwise) = (other.beside(self).value, then.beside(self), otherwise.beside(self));
        otherwise.unless(self.site.build(|b| b.cmpf(comparison.0, self.value, other)), then)
    }
}
