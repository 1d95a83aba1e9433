//! Removes tokens, once the ops that they order run in that order.
//!
//! Functions lose them. Any other op that passes one on, such as a loop, passes an `i1` that nothing reads.

use crate::mlir::retype::retype;
use tilery_dialects::arith::ArithBuilder;
use tilery_dialects::function;
use tilery_dialects::ml_program::{self, is_token};
use tilery_ir::{Attr, Builder, InsertPoint, Ir, Op, Traits, Type, Value};

pub(super) fn remove(ir: &mut Ir, root: Op) {
    for op in ir.descendants(root) {
        let b = &mut Builder::before(ir, op);
        if b.has(op, Traits::FUNCTION) {
            remove_from_function(b, op);
        } else if b.has(op, Traits::CALL) || b.has(op, Traits::RETURN) {
            let operands = without_tokens(b, b.operands(op));
            b.set_operands(op, &operands);
            remove_results(b, op);
        }
    }
    for op in ir.find_all(root, &ml_program::TOKEN) {
        if ir.is_unused(op) {
            ir.erase(op);
        } else {
            let nothing = Builder::before(ir, op).constant(Attr::from(false));
            ir.replace_op(op, &[nothing]);
        }
    }
    retype(ir, root, |ty| is_token(ty).then_some(Type::I1));
}

pub(super) fn new_token(b: &mut Builder) -> Value {
    b.op(&ml_program::TOKEN).value(ml_program::token())
}

fn without_tokens(ir: &Ir, values: &[Value]) -> Vec<Value> {
    values.iter().copied().filter(|&value| !is_token(ir.ty(value))).collect()
}

fn remove_from_function(b: &mut Builder, op: Op) {
    let signature = function::signature(b, op).clone();
    let mut keep = |name: &'static str, types: &[Type]| -> Vec<Type> {
        if let Some(given) = b.attr(op, name).and_then(Attr::as_array) {
            let kept =
                Attr::array(given.iter().zip(types).filter(|(_, ty)| !is_token(ty)).map(|(attrs, _)| attrs.clone()));
            b.set_attr(op, name, kept);
        }
        types.iter().filter(|ty| !is_token(ty)).cloned().collect()
    };
    let (inputs, results) = (keep("arg_attrs", &signature.inputs), keep("res_attrs", &signature.results));
    function::set_signature(b, op, inputs, results);
    let Some(entry) = b.child_blocks(op).next() else { return };
    b.point = InsertPoint::start(b, entry);
    for (position, _) in signature.inputs.iter().enumerate().rev().filter(|(_, ty)| is_token(ty)) {
        let (argument, token) = (b.args(entry)[position], new_token(b));
        b.replace_uses(argument, token);
        b.remove_arg(entry, position);
    }
}

fn remove_results(b: &mut Builder, call: Op) {
    let (old, kept) = (b.results(call).to_vec(), without_tokens(b, b.results(call)));
    if kept.len() == old.len() {
        return;
    }
    let (def, operands, attrs, types) = (b.def(call), b.operands(call).to_vec(), b.attrs(call).clone(), b.types(&kept));
    let new = b.op(def).operands(&operands).attrs(attrs).results(types).build();
    let mut values = b.results(new).to_vec().into_iter();
    let replacement = |result: &Value| match is_token(b.ty(*result)) {
        true => new_token(b),
        false => values.next().expect("a result for each that is no token"),
    };
    let results: Vec<Value> = old.iter().map(replacement).collect();
    b.replace_op(call, &results);
}
