//! Makes a function end after one of its dispatches, and return what that computed.

use crate::{entry_points, host};
use tilery_dialects::arith::ArithBuilder;
use tilery_dialects::{cf, flow, func, function};
use tilery_ir::{Builder, InsertPoint, Ir, Op, Result, Traits, Type, Value};
use tilery_passes::{remove_dead_ops, remove_unreachable_blocks};

pub(super) fn after(ir: &mut Ir, module: Op, dispatch: Op) -> Result<()> {
    let (function, results) = (ir.parent(dispatch).expect("it is in a function"), ir.results(dispatch).to_vec());
    let name = ir.symbol_name(function).unwrap_or_default().to_string();
    if host::ops(ir, module).into_iter().any(|op| ir.has(op, Traits::CALL) && function::callee(ir, op) == name) {
        let error =
            ir.error(dispatch, format!("@{name} is also called inside the program, so its results cannot change"));
        return Err(error.help("trace the dispatch instead"));
    }
    let (types, ends) = (ir.types(&results), function::returns(ir, function));
    ends.into_iter().for_each(|end| fail_at(ir, end, &types));

    let shows_results = |op: Op| ir.is(op, &flow::TENSOR_TRACE) && ir.port(op, "values") == results;
    let mut following = std::iter::successors(ir.next(dispatch), |&op| ir.next(op));
    let last = following.find(|&op| shows_results(op)).unwrap_or(dispatch);
    let (block, location) = (ir.block_of(dispatch).expect("it is in a block"), ir.location(dispatch).clone());
    ir.split_block_before(ir.next(last).expect("a block ends in a terminator"));
    func::ret(&mut Builder::new(ir, InsertPoint::End(block), location), &results);
    remove_unreachable_blocks(ir, function);
    entry_points::change_results(ir, function, &types);
    remove_dead_ops(ir, function);
    Ok(())
}

/// A path around the dispatch has nothing to return.
fn fail_at(ir: &mut Ir, end: Op, types: &[Type]) {
    let mut b = Builder::before(ir, end);
    let (never, zero) = (b.int(0, &Type::I1), b.index(0));
    cf::assert(&mut b, never, "the call ended without reaching the dispatch to break at");
    let empty = |ty: &Type| b.op(&flow::TENSOR_EMPTY).operands(&vec![zero; ty.dynamic_dim_count()]).value(ty.clone());
    let placeholders: Vec<Value> = types.iter().map(empty).collect();
    ir.set_operands(end, &placeholders);
}
