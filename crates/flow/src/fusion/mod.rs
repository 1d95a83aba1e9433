//! Optional rewrites of generics around the forming of dispatch regions. Regions fuse producers and cancel reshapes
//! without them, so none runs unless it is asked for.

mod barriers;
mod collapse;
mod elementwise;
mod merge;
mod multi_use;
mod pinned;
mod regroup;
mod reshapes;
mod transpose;
mod unit_dims;

pub(crate) use barriers::{FOLD_RESHAPES_INTO_BARRIERS, INSERT_BARRIERS, REMOVE_BARRIERS};
pub(crate) use collapse::COLLAPSE_DIMENSIONS;
pub(crate) use elementwise::ELEMENTWISE_OP_FUSION;
pub(crate) use multi_use::FUSE_MULTI_USE_PRODUCERS;
pub(crate) use reshapes::{BUBBLE_UP_EXPAND_SHAPES, SINK_RESHAPES};
pub(crate) use transpose::TRANSPOSE_GENERIC_OPS;
pub(crate) use unit_dims::{FOLD_UNIT_DIMS, FOLD_UNIT_DIMS_FOR_FUNC};

use tilery_ir::{Ir, Op, Value};
use tilery_passes::Pass;

pub(crate) static PIPELINE: Pass = Pass::pipeline(
    "tilery-fusion-pipeline",
    "Runs those rewrites of reshapes and elementwise ops that are switched on",
    &[
        &FOLD_UNIT_DIMS,
        &FOLD_UNIT_DIMS_FOR_FUNC,
        &INSERT_BARRIERS,
        &ELEMENTWISE_OP_FUSION,
        &FOLD_RESHAPES_INTO_BARRIERS,
        &BUBBLE_UP_EXPAND_SHAPES,
        &ELEMENTWISE_OP_FUSION,
        &SINK_RESHAPES,
        &REMOVE_BARRIERS,
        &FUSE_MULTI_USE_PRODUCERS,
        &TRANSPOSE_GENERIC_OPS,
    ],
);

/// The ops directly in the blocks that run on the host.
fn host_ops(ir: &Ir, root: Op) -> Vec<Op> {
    crate::regions::host_blocks(ir, root).into_iter().flat_map(|block| ir.iter_ops(block)).collect()
}

/// The op's operands, and the outer values that its regions use.
fn reads(ir: &Ir, op: Op) -> Vec<Value> {
    [ir.operands(op), &ir.captures(op)].concat()
}

/// The ops after `op` in its block.
fn later_ops(ir: &Ir, op: Op) -> impl Iterator<Item = Op> + '_ {
    std::iter::successors(ir.next(op), |&later| ir.next(later))
}
