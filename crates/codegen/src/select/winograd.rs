//! Tiles for the Winograd transforms.

use super::{ASSUMED_SIZE, balanced};
use tilery_dialects::target::Target;
use tilery_dialects::winograd;
use tilery_ir::{DYNAMIC, Ir, Op};

/// Tiles times channels in one workgroup.
const WORKGROUP_SIZE: i64 = 512;

pub(super) fn configure(ir: &Ir, target: &Target, op: Op) -> Option<Vec<Vec<i64>>> {
    (ir.is(op, &winograd::INPUT) || ir.is(op, &winograd::OUTPUT)).then_some(())?;
    let shape = ir.ty(winograd::tiles(ir, op)).shape();
    let [columns, channels] = [2, 5].map(|axis| if shape[axis] == DYNAMIC { ASSUMED_SIZE } else { shape[axis].max(1) });
    let lanes = (target.vector_bytes / 4) as i64;
    let share = balanced(channels, WORKGROUP_SIZE, lanes);
    Some(vec![vec![1, 1, balanced(columns, WORKGROUP_SIZE / share, 1), share], vec![0, 0, 0, lanes]])
}
