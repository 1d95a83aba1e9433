//! Scatter, sort, top-k and scan: a workgroup's share of the axes whose points are independent, and the vector size.

use super::search::Choices;
use super::vector::widths_for;
use super::{Given, LARGEST_TILE, Space, WIDEST_VECTOR};
use crate::lower::sequential::Layout;
use tilery_dialects::linalg_ext;

const LAYOUT: &str = "a workgroup's share of the axes along which no windows overlap, and the vector size";

pub(super) fn describe(space: &mut Space, Given { ir, shapes, target, kernel }: Given) -> Option<()> {
    let op = Some(kernel.root(ir)).filter(|&op| linalg_ext::is_structured(ir, op))?;
    let layout = Layout::of(ir, op, |tensor| shapes.dims(ir, tensor));
    let is_straight = ir.descendants(kernel.function).into_iter().all(|inner| ir.def(inner).dialect() != "scf");

    space.open(op, &layout.sizes, 2, LAYOUT);
    for (axis, size) in layout.sizes.iter().enumerate() {
        let mut unit = 1.into();
        if layout.takes_vectors && is_straight && layout.innermost() == Some(axis) {
            let widths = widths_for(size, (target.vector_bytes / 4) as i64);
            unit = space.knob(&format!("vector_{axis}"), [1, axis], [0, WIDEST_VECTOR], widths);
        }
        if layout.is_shared[axis] {
            let tiles = Choices::tiles(size, [1, 1 << 14], unit);
            space.knob(&format!("workgroup_{axis}"), [0, axis], [0, LARGEST_TILE], tiles);
        } else {
            // Even a tile of 1 would have workgroups race.
            let tile = space.knob(&format!("workgroup_{axis}"), [0, axis], [0, LARGEST_TILE], Choices::of([0]));
            let message = format!("workgroup_{axis} is {{}}, but must be 0, since windows may overlap along that axis");
            space.require(tile.is(0), message, &[&tile]);
        }
    }
    Some(())
}
