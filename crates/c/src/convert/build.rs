//! Builds the emitc ops that the conversion is made of.

use crate::text;
use tilery_dialects::{emitc, vm};
use tilery_ir::{Builder, Type, Value};

pub fn status_type() -> Type {
    emitc::opaque("tilery_status")
}

pub fn ref_type() -> Type {
    emitc::opaque("tilery_ref")
}

pub fn size_type() -> Type {
    emitc::opaque("size_t")
}

/// What holds the value of a vm register.
pub fn c_type(ty: &Type) -> Type {
    match vm::pointee(ty) {
        Some(_) => Type::I32,
        None if vm::is_ref(ty) => ref_type(),
        None => ty.clone(),
    }
}

pub trait Emit {
    fn literal(&mut self, text: &str, ty: Type) -> Value;
    fn int(&mut self, number: usize) -> Value;
    /// `NULL` for `None`.
    fn string(&mut self, text: Option<&str>) -> Value;
    fn verbatim(&mut self, text: &str);
    /// Calls a function that gives nothing.
    fn run(&mut self, callee: &str, arguments: &[Value]);
    fn call(&mut self, callee: &str, arguments: &[Value], result: Type) -> Value;
    /// `ty` is an lvalue or an array.
    fn variable(&mut self, ty: Type) -> Value;
    fn address(&mut self, place: Value) -> Value;
    fn load(&mut self, place: Value) -> Value;
    fn assign(&mut self, place: Value, value: Value);
    fn set_element(&mut self, array_or_pointer: Value, index: usize, value: Value);
    /// An array with the values, or `NULL` for none.
    fn array_of(&mut self, values: &[Value]) -> Value;
}

impl Emit for Builder<'_> {
    fn literal(&mut self, text: &str, ty: Type) -> Value {
        self.op(&emitc::LITERAL).attr("value", text).value(ty)
    }

    fn int(&mut self, number: usize) -> Value {
        self.literal(&number.to_string(), Type::I32)
    }

    fn string(&mut self, text: Option<&str>) -> Value {
        self.literal(&text.map_or("NULL".into(), text::string), emitc::pointer(emitc::opaque("const char")))
    }

    fn verbatim(&mut self, text: &str) {
        self.op(&emitc::VERBATIM).attr("value", text).build();
    }

    fn run(&mut self, callee: &str, arguments: &[Value]) {
        self.op(&emitc::CALL_OPAQUE).attr("callee", callee).operands(arguments).build();
    }

    fn call(&mut self, callee: &str, arguments: &[Value], result: Type) -> Value {
        self.op(&emitc::CALL_OPAQUE).attr("callee", callee).operands(arguments).value(result)
    }

    fn variable(&mut self, ty: Type) -> Value {
        self.op(&emitc::VARIABLE).attr("value", emitc::opaque_attr("")).value(ty)
    }

    fn address(&mut self, place: Value) -> Value {
        let held = emitc::inner(self.ty(place), &emitc::LVALUE).expect("a place is an lvalue").clone();
        self.op(&emitc::APPLY).attr("applicableOperator", "&").operand(place).value(emitc::pointer(held))
    }

    fn load(&mut self, place: Value) -> Value {
        let held = emitc::inner(self.ty(place), &emitc::LVALUE).expect("a place is an lvalue").clone();
        self.op(&emitc::LOAD).operand(place).value(held)
    }

    fn assign(&mut self, place: Value, value: Value) {
        self.op(&emitc::ASSIGN).operand(place).operand(value).build();
    }

    fn set_element(&mut self, array_or_pointer: Value, index: usize, value: Value) {
        let (index, ty) = (self.int(index), emitc::lvalue(self.ty(value).clone()));
        let place = self.op(&emitc::SUBSCRIPT).operand(array_or_pointer).operand(index).value(ty);
        self.assign(place, value);
    }

    fn array_of(&mut self, values: &[Value]) -> Value {
        let Some(&first) = values.first() else { return self.literal("NULL", emitc::pointer(emitc::opaque("void"))) };
        let array = self.variable(emitc::array(values.len(), self.ty(first).clone()));
        values.iter().enumerate().for_each(|(index, &value)| self.set_element(array, index, value));
        array
    }
}
