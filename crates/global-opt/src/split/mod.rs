//! A reduction to a few numbers would run on one thread. It becomes a reduction of each of many parts, which threads
//! share, and a small one of their results.

mod parts;
mod rows;
mod sizes;
mod tiles;

pub use parts::SPLIT_ACROSS_ROWS;
pub use rows::SPLIT_ROWS;
pub use sizes::SET_SPLIT_SIZES;
pub use tiles::FORM_SPLIT_DISPATCHES;

use crate::constants::ConstantExprs;
use crate::views::is_in_dispatch;
use tilery_dialects::iree_codegen::is_steered;
use tilery_dialects::linalg::{self, Generic, SPLIT_ATTR};
use tilery_dialects::{access, arith};
use tilery_ir::{Ir, Op, Type};

const MOST_RESULTS: i64 = 3;

/// The reductions that run in each call, and for which nobody has chosen a dispatch or a split.
fn candidates(ir: &Ir, root: Op) -> Vec<Op> {
    let (constants, mut ops) = (ConstantExprs::new(ir, root), ir.find_all(root, &linalg::GENERIC));
    ops.retain(|&op| {
        access::is_reduction(ir, op)
            && ir.results(op).first().is_some_and(|&result| !constants.is_constant(result))
            && ir.attr(op, SPLIT_ATTR).is_none()
            && !is_steered(ir, op)
            && !is_in_dispatch(ir, op)
            && Generic::of(ir, op).is_regular()
    });
    ops
}

/// Whether partial results may well be infinite where the whole is not, and then combine to NaN.
pub(crate) fn may_overflow_in_parts(ir: &Ir, op: Op) -> bool {
    linalg::yielded(ir, op).iter().any(|&value| {
        ir.produced_by(value, &arith::MULF).is_some()
            || (*ir.ty(value) == Type::F16 && ir.produced_by(value, &arith::ADDF).is_some())
    })
}
