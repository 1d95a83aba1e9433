//! Finds the code that runs on the host.

use tilery_dialects::{flow, stream, util};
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

/// Whether other code may see or change the globals when `op` runs, or other ranks wait for it.
pub(crate) fn leaves_stretch(ir: &Ir, op: Op) -> bool {
    ir.has(op, Traits::CALL)
        || ir.has(op, Traits::TERMINATOR)
        || !ir.regions(op).is_empty()
        || stream::meets_other_ranks(ir, op)
}

/// Whether the work before `op` in its block may have to run before it does.
pub(crate) fn makes_work_run(ir: &Ir, op: Op) -> bool {
    let is_work = |&operand: &Value| {
        let is_pending = |work| stream::is_async_work(ir, work) || ir.is(work, &stream::TENSOR_EXPORT);
        ir.producer(operand).is_some_and(|work| is_pending(work) && ir.block_of(work) == ir.block_of(op))
    };
    let can_wait = stream::is_async_work(ir, op) || ir.is(op, &stream::TENSOR_EXPORT);
    leaves_stretch(ir, op) || ir.is(op, &util::GLOBAL_STORE) || (!can_wait && ir.operands(op).iter().any(is_work))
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
