//! The `func` dialect. The accessors for any function are in [`crate::function`].

use crate::function;
use tilery_ir::{Builder, Dialect, InsertPoint, Op, Type, Value};

crate::define_ops! { OPS:
    FUNC = function::define("func.func", "A function").default_dialect("func");
    CALL = function::define_call("func.call", "Calls a function");
    RETURN = function::define_return("func.return", "Leaves a function").parents(&["func.func"]);
}

pub(crate) fn dialect() -> Dialect {
    Dialect { ops: OPS.to_vec(), ..Dialect::default() }
}

/// A public function with an empty entry block, which is `ir.body(function)`.
pub fn build(b: &mut Builder, name: &str, inputs: &[Type], results: &[Type]) -> Op {
    function::build(b, &FUNC, name, inputs, results)
}

/// A public function that returns what `body` makes of its arguments.
pub fn build_with(
    b: &mut Builder,
    name: &str,
    inputs: &[Type],
    body: impl FnOnce(&mut Builder, &[Value]) -> Vec<Value>,
) -> Op {
    let op = build(b, name, inputs, &[]);
    let (entry, args) = (b.body(op), b.args(b.body(op)).to_vec());
    let mut inside = b.at(InsertPoint::End(entry));
    let returned = body(&mut inside, &args);
    ret(&mut inside, &returned);
    let results = b.types(&returned);
    function::set_signature(b, op, inputs.to_vec(), results);
    op
}

pub fn ret(b: &mut Builder, values: &[Value]) -> Op {
    b.op(&RETURN).operands(values).build()
}

pub fn call(b: &mut Builder, callee: &str, args: &[Value], results: &[Type]) -> Vec<Value> {
    function::build_call(b, &CALL, callee, args, results)
}
