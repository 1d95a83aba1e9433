//! Fetches packed weights ahead of their use. They come from main memory, and the first tile of rows would
//! otherwise wait for every line of them.

use super::tile::Tile;
use crate::emit::{Buffer, Emitter};
use tilery_dialects::memref;
use tilery_dialects::symbolic::Size;

const LINE_BYTES: i64 = 64;
/// The `locality` of a prefetch into the second-level cache.
const SECOND_LEVEL: i32 = 2;
/// The first so many rows of a block share the fetching of the next, at a rate that memory can keep up with.
const FETCHING_ROWS: i64 = 24;
/// A single row uses each weight once, so it looks only a little ahead in its own panel.
const STREAM_AHEAD_BYTES: i64 = 1024;
/// Smaller weights are likely to be in a cache.
const FEWEST_BYTES: i64 = 1 << 16;

pub(super) struct Prefetch {
    weights: Buffer,
    start: Size,
    /// Elements by which each round of the unrolled loop advances.
    stride: i64,
    line: i64,
}

impl Prefetch {
    /// `steps` is how many steps of the reduction one round takes.
    pub fn plan(e: &mut Emitter, tile: &Tile, steps: i64) -> Option<Self> {
        let (plan, depth) = (tile.plan, tile.depth);
        let ty = e.b.ty(plan.contraction.generic.inputs[plan.tiling.rhs]);
        let element_bytes = ty.element().storage_bytes()? as i64;
        let is_packed = plan.reads_panels && plan.contraction.panel_width(&plan.tiling) == Some(plan.tile_columns);
        (is_packed && ty.element_count()? * element_bytes >= FEWEST_BYTES).then_some(())?;
        let (weights, here) = tile.locate(e, plan.tiling.rhs, 0, 0, &vec![Size::default(); depth.spans.len()])?;
        let (line, per_round) = (LINE_BYTES / element_bytes, steps * plan.tile_columns);
        if tile.height == 1 {
            return Some(Self::streaming(weights, here, per_round, element_bytes));
        }
        // After a panel's last block comes the panel that has this place in the next workgroup.
        let panel = Size::product(&plan.sizes_of(&plan.contraction.k)) * plan.tile_columns;
        let chunk = Size::product(depth.spans.iter().map(|span| &span.length)) * plan.tile_columns;
        let is_last =
            if depth.count.is(1) { 1.into() } else { e.max(&(depth.number.clone() + 2 - &depth.count), &0.into()) };
        let next = here + &chunk + is_last * panel * (plan.columns / plan.tile_columns - 1);
        let rows = plan.rows.min(FETCHING_ROWS);
        let row = e.min(&tile.row, &(rows - tile.height).max(0).into());
        let share = e.div(&chunk, &rows.into());
        Some(Self { weights, start: next + row * share, stride: (per_round * tile.height + rows - 1) / rows, line })
    }

    /// For weights that are read once, from `here` on and `stride` elements in each round.
    pub fn streaming(weights: Buffer, here: Size, stride: i64, element_bytes: i64) -> Self {
        Self { weights, start: here + STREAM_AHEAD_BYTES / element_bytes, stride, line: LINE_BYTES / element_bytes }
    }

    pub fn fetch(&self, e: &mut Emitter, round: &Size) {
        for offset in (0..self.stride).step_by(self.line as usize) {
            let address = e.index(&(round.clone() * self.stride + &self.start + offset));
            memref::prefetch(&mut e.b, self.weights.memory, address, SECOND_LEVEL);
        }
    }
}
