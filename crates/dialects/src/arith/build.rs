//! Builds scalar ops, folding them where they can be.

use super::{CMPF, CMPI, CONSTANT, FloatPredicate, IntPredicate, SELECT};
use tilery_ir::{Attr, Builder, OpDef, Type, Value};

pub trait ArithBuilder {
    fn constant(&mut self, value: impl Into<Attr>) -> Value;
    fn index(&mut self, value: i64) -> Value;
    /// An integer of `ty`, or a splat if that is shaped.
    fn int(&mut self, value: i64, ty: &Type) -> Value;
    /// An integer or float of `ty`, or a splat if that is shaped.
    fn number(&mut self, value: f64, ty: &Type) -> Value;
    /// Any op whose result has its operands' type, those of `math` included.
    fn apply(&mut self, def: &'static OpDef, operands: &[Value]) -> Value;
    fn unary(&mut self, def: &'static OpDef, operand: Value) -> Value;
    fn binary(&mut self, def: &'static OpDef, lhs: Value, rhs: Value) -> Value;
    /// Converts to `element`, keeping any shape. Builds nothing if the value has that element already.
    fn cast(&mut self, def: &'static OpDef, value: Value, element: &Type) -> Value;
    fn cmpi(&mut self, predicate: IntPredicate, lhs: Value, rhs: Value) -> Value;
    fn cmpf(&mut self, predicate: FloatPredicate, lhs: Value, rhs: Value) -> Value;
    fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value;
}

impl ArithBuilder for Builder<'_> {
    fn constant(&mut self, value: impl Into<Attr>) -> Value {
        let value = value.into();
        let ty = value.ty().expect("a constant has a type");
        self.op(&CONSTANT).attr("value", value).value(ty)
    }

    fn index(&mut self, value: i64) -> Value {
        self.constant(Attr::index(value))
    }

    fn int(&mut self, value: i64, ty: &Type) -> Value {
        self.constant(Attr::int(value, ty.element().clone()).splat_to(ty))
    }

    fn number(&mut self, value: f64, ty: &Type) -> Value {
        self.constant(Attr::number(value, ty))
    }

    fn apply(&mut self, def: &'static OpDef, operands: &[Value]) -> Value {
        let ty = self.ty(operands[0]).clone();
        self.op(def).operands(operands).folded(ty)
    }

    fn unary(&mut self, def: &'static OpDef, operand: Value) -> Value {
        self.apply(def, &[operand])
    }

    fn binary(&mut self, def: &'static OpDef, lhs: Value, rhs: Value) -> Value {
        self.apply(def, &[lhs, rhs])
    }

    fn cast(&mut self, def: &'static OpDef, value: Value, element: &Type) -> Value {
        let ty = self.ty(value).with_element(element.clone());
        if ty == *self.ty(value) { value } else { self.op(def).operand(value).folded(ty) }
    }

    fn cmpi(&mut self, predicate: IntPredicate, lhs: Value, rhs: Value) -> Value {
        let ty = self.ty(lhs).with_element(Type::I1);
        self.op(&CMPI).operands(&[lhs, rhs]).attr("predicate", predicate as i64).folded(ty)
    }

    fn cmpf(&mut self, predicate: FloatPredicate, lhs: Value, rhs: Value) -> Value {
        let ty = self.ty(lhs).with_element(Type::I1);
        self.op(&CMPF).operands(&[lhs, rhs]).attr("predicate", predicate as i64).folded(ty)
    }

    fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        let ty = self.ty(if_true).clone();
        self.op(&SELECT).operands(&[condition, if_true, if_false]).folded(ty)
    }
}
