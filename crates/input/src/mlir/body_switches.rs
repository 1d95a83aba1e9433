//! Kernels branch only two ways.

use super::assertions::is_in_kernel;
use tilery_dialects::arith::{ArithBuilder, IntPredicate};
use tilery_dialects::scf;
use tilery_ir::{Builder, Op, Value};
use tilery_passes::Pass;

pub static EXPAND_BODY_SWITCHES: Pass = Pass::new(
    "tilery-expand-body-switches",
    "Turns each scf.index_switch in a linalg op or a dispatch into a chain of scf.if",
    |ir, root, _| {
        for op in ir.find_all(root, &scf::INDEX_SWITCH) {
            if is_in_kernel(ir, op) || tilery_dialects::flow::is_in_kernel(ir, op) {
                let cases: Vec<(i64, usize)> = ir.array_attr(op, "cases").iter().copied().zip(1..).collect();
                let results = choose(&mut Builder::before(ir, op), op, &cases);
                ir.replace_op(op, &results);
            }
        }
        Ok(())
    },
);

/// Moves the switch's region of this number to the builder's place.
fn run(b: &mut Builder, op: Op, region: usize) -> Vec<Value> {
    let block = b.blocks(b.regions(op)[region])[0];
    b.ir.inline_block(block, b.point, &[])
}

/// `cases` are the values that are still possible, each with its region.
fn choose(b: &mut Builder, op: Op, cases: &[(i64, usize)]) -> Vec<Value> {
    let Some((&(value, region), rest)) = cases.split_first() else { return run(b, op, 0) };
    let (chosen, value, types) = (b.operand(op, 0), b.index(value), b.types(b.results(op)));
    let matches = b.cmpi(IntPredicate::Eq, chosen, value);
    scf::if_else(b, matches, &types, |b| run(b, op, region), |b| choose(b, op, rest))
}
