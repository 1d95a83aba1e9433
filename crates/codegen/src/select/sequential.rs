//! Tiles for the ops of `linalg_ext`, along the axes whose points do not depend on each other.

use super::{ASSUMED_SIZE, balanced};
use crate::lower::sequential::Layout;
use tilery_dialects::linalg_ext;
use tilery_dialects::symbolic::{Shapes, Size};
use tilery_dialects::target::Target;
use tilery_ir::{Ir, Op};

/// Steps in one workgroup: some microseconds of work.
const WORKGROUP_STEPS: i64 = 8192;
/// Narrower strips of a row would have workgroups write to the same cache lines.
const NARROWEST_STRIP: i64 = 64;

pub(super) fn configure(ir: &Ir, shapes: &mut Shapes, target: &Target, op: Op) -> Option<Vec<Vec<i64>>> {
    linalg_ext::is_structured(ir, op).then_some(())?;
    let layout = Layout::of(ir, op, |tensor| shapes.dims(ir, tensor));
    let assumed = |size: &Size| size.as_constant().unwrap_or(ASSUMED_SIZE).max(1);
    let (rank, inner) = (layout.sizes.len(), layout.innermost());
    let (mut tiles, mut widths) = (vec![0; rank], vec![0; rank]);
    let function = ir.parent(op)?;
    let is_straight = ir.descendants(function).into_iter().all(|inner| ir.def(inner).dialect() != "scf");
    if let Some(axis) = inner.filter(|_| layout.takes_vectors && is_straight) {
        let lanes = (target.vector_bytes / 4) as i64;
        widths[axis] = if assumed(&layout.sizes[axis]) % (2 * lanes) == 0 { 2 * lanes } else { lanes };
    }
    let whole = (0..rank).filter(|&axis| !layout.is_shared[axis]).map(|axis| &layout.sizes[axis]);
    let mut budget = whole.chain([&layout.steps]).fold(WORKGROUP_STEPS, |budget, size| budget / assumed(size));
    for axis in (0..rank).rev().filter(|&axis| layout.is_shared[axis]) {
        let (unit, size) = (widths[axis].max(1), &layout.sizes[axis]);
        let most = if widths[axis] > 1 { budget.max(NARROWEST_STRIP) } else { budget.max(1) };
        tiles[axis] = size.as_constant().map_or(most / unit * unit, |size| balanced(size, most, unit));
        budget /= assumed(size);
    }
    Some(vec![tiles, widths])
}
