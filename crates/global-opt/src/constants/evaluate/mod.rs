//! An interpreter of tensor programs. It needs no LLVM, and is fast at what is done to weights.

mod body;
mod budget;
mod copy;
mod generic;
mod interpreter;
mod nest;
mod products;
mod sequential;
mod structure;
mod tensor;

pub(super) use tensor::Tensor;

use budget::Budget;
use interpreter::Interpreter;
use tilery_dialects::util;
use tilery_ir::{DYNAMIC, Dense, HashMap, HashSet, Ir, Op, Result, SymbolTable, Type, Value};

/// Calls a function as the input phase leaves it, with a scalar given or returned as a tensor of rank 0.
/// This is the reference that compiled kernels are tested against. Initializers run first.
pub fn evaluate_function(ir: &Ir, function: Op, arguments: &[Dense]) -> Result<Vec<Dense>> {
    let body = ir.child_blocks(function).next().ok_or_else(|| ir.error(function, "the function has no body"))?;
    let (expected, given) = (ir.types(ir.args(body)), Vec::from_iter(arguments.iter().map(Dense::ty)));
    if expected.len() != given.len() || !expected.iter().zip(&given).all(|(expected, given)| admits(expected, given)) {
        return Err(ir.error(function, format!("the function takes {expected:?}, but is given {given:?}")));
    }
    let module = ir.enclosing_symbol_table(function).ok_or_else(|| ir.error(function, "the function has no module"))?;
    let symbols = SymbolTable::new(ir, module);
    let arguments = arguments.iter().map(Tensor::from_dense).collect::<Result<_>>()?;
    let mut interpreter = Interpreter::new(ir, &symbols, Budget::unlimited());
    for initializer in ir.find_all(module, &util::INITIALIZER) {
        interpreter.call(initializer, Vec::new())?;
    }
    interpreter.call(function, arguments)?.iter().map(Tensor::to_dense).collect()
}

/// The value of a constant expression that reads no global, if it can be had in reasonable time.
pub(crate) fn evaluate_constant(ir: &Ir, value: Value) -> Option<Dense> {
    let symbols = SymbolTable::default();
    let mut interpreter = Interpreter::new(ir, &symbols, Budget::default());
    let (mut pending, mut done) = (vec![ir.producer(value)?], HashSet::default());
    while let Some(&op) = pending.last() {
        let inputs = ir.operands(op).iter().copied().chain(ir.captures(op));
        let producers: Vec<Op> = inputs.map(|input| ir.producer(input)).collect::<Option<_>>()?;
        if let Some(producer) = producers.into_iter().find(|producer| !done.contains(producer)) {
            pending.push(producer);
            continue;
        }
        interpreter.run_op(op).ok()?;
        done.extend(pending.pop());
    }
    interpreter.get(value).to_dense().ok()
}

/// The values that the initializer leaves in globals.
pub(super) fn evaluate_initializer(ir: &Ir, symbols: &SymbolTable, initializer: Op) -> Result<HashMap<Op, Tensor>> {
    let mut interpreter = Interpreter::new(ir, symbols, Budget::default());
    interpreter.call(initializer, Vec::new())?;
    Ok(interpreter.stored)
}

fn admits(expected: &Type, given: &Type) -> bool {
    let fits = |(expected, given): (&i64, &i64)| *expected == DYNAMIC || expected == given;
    expected.element() == given.element()
        && expected.rank() == given.rank()
        && expected.shape().iter().zip(given.shape()).all(fits)
}
