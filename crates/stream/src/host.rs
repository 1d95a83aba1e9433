//! Finds the code that runs on the host.

use tilery_dialects::{flow, stream};
use tilery_ir::{Block, Ir, Op, Traits, Value};

pub(crate) fn members(ir: &Ir, module: Op) -> Vec<Op> {
    ir.child_blocks(module).flat_map(|block| ir.iter_ops(block)).collect()
}

/// The functions and initializers.
pub(crate) fn functions(ir: &Ir, module: Op) -> Vec<Op> {
    members(ir, module).into_iter().filter(|&op| ir.has(op, Traits::FUNCTION)).collect()
}

pub(crate) fn blocks(ir: &Ir, module: Op) -> Vec<Block> {
    functions(ir, module).into_iter().flat_map(|function| ir.child_blocks(function)).collect()
}

pub(crate) fn ops(ir: &Ir, module: Op) -> Vec<Op> {
    functions(ir, module).into_iter().flat_map(|function| ir.descendants(function)).collect()
}

/// Whether other code may see or change the globals when `op` runs.
pub(crate) fn leaves_stretch(ir: &Ir, op: Op) -> bool {
    ir.has(op, Traits::CALL) || ir.has(op, Traits::TERMINATOR) || !ir.regions(op).is_empty()
}

/// The argument whose bytes a result of a dispatch takes over.
pub(crate) fn tied_argument(ir: &Ir, dispatch: Op, result: usize) -> Option<Value> {
    flow::tied_operand(ir, dispatch, result).map(|position| ir.port(dispatch, "arguments")[position])
}

/// The size of a value that asynchronous work makes.
pub(crate) fn result_size(ir: &Ir, value: Value) -> Option<Value> {
    let work = ir.producer(value).filter(|&op| stream::is_async_work(ir, op))?;
    Some(ir.port(work, "result_sizes")[ir.position(value)])
}
