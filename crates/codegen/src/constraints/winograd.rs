//! The Winograd transforms: a workgroup's batches, rows and columns of tiles and channels, and the vector size.

use super::search::Choices;
use super::{Given, LARGEST_TILE, Space, WIDEST_VECTOR};
use tilery_dialects::winograd;

const LAYOUT: &str = "a workgroup's share, and the vector size";
/// The most channels of a workgroup, whose transformed tile is held in local memory.
pub(crate) const MOST_CHANNELS: i64 = 1 << 13;

pub(super) fn describe(space: &mut Space, Given { ir, shapes, target, kernel }: Given) -> Option<()> {
    let op = kernel.anchor(ir, shapes).filter(|&op| ir.is(op, &winograd::INPUT) || ir.is(op, &winograd::OUTPUT))?;
    let shape = shapes.dims(ir, winograd::tiles(ir, op));
    let (sizes, lanes) = ([0, 1, 2, 5].map(|axis| shape[axis].clone()), (target.vector_bytes / 4) as i64);

    space.open(op, &sizes, 2, LAYOUT);
    let width = space.knob("vector_channels", [1, 3], [0, WIDEST_VECTOR], Choices::of([lanes, 2 * lanes]));
    for (dim, name) in ["workgroup_batches", "workgroup_rows", "workgroup_columns"].into_iter().enumerate() {
        space.knob(name, [0, dim], [0, LARGEST_TILE], Choices::tiles(&sizes[dim], [1, 4 << dim], 1));
    }
    let share =
        space.knob("workgroup_channels", [0, 3], [0, LARGEST_TILE], Choices::tiles(&sizes[3], [16, 1024], width));
    let message = format!("a workgroup has more than {MOST_CHANNELS} channels (a size of 0 is all of them)");
    space.require(share.within(space.length(ir, &[3])).at_most(MOST_CHANNELS), message, &[]);
    Some(())
}
