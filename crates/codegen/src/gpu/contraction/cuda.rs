//! What selection prefers for a product on NVIDIA's GPUs. The sizes are those that libraries settle on there.

use super::config::Read;
use super::plan::Instruction;
use super::product::{COLUMNS, Product, ROWS};
use crate::emit::has_source;
use tilery_dialects::iree_gpu::{CUDA_PORTABLE_WORKGROUP_BYTES, Gpu};
use tilery_ir::Ir;

/// A warp's 64 by 64 sums leave just enough registers for two steps' factors, if none holds a block on its way.
pub const MOST_SUMS_IN_THREAD: i64 = 128;
const FEWEST_THREADS: i64 = 128;
/// With more threads than the fewest, such a tile would leave each warp hardly two instructions.
const SMALL_TILE_SUMS: i64 = 32 * 64;
/// Its sums take half the registers of a multiprocessor, which so runs one such workgroup at a time.
pub const LARGEST_TILE: [i64; 2] = [128, 256];
/// A block is made shallower until this many fit. Two are enough for factors that go through registers.
pub const WANTED_STAGES: i64 = 3;
pub const MOST_STAGES: i64 = 4;
/// Modules for older chips are what is run on GPUs of any age.
const FIRST_WITH_OWN_MEMORY: u32 = 90;
/// The tiles along a row that workgroups take before they go down, so that those which run together share their reads.
const BANDS: std::ops::RangeInclusive<i64> = 4..=8;

pub fn can_copy_asynchronously(ir: &Ir, product: &Product, instruction: &Instruction, side: usize, read: Read) -> bool {
    let factor = &product.factors[side];
    instruction.takes_copy_of(factor, read) && has_source(ir, product.generic.inputs[factor.input])
}

/// For tensor cores. `None` leaves it at the usual number.
pub fn threads(tile: [i64; 2], are_async: bool) -> Option<i64> {
    let sums = tile[ROWS].saturating_mul(tile[COLUMNS]);
    (are_async || sums <= SMALL_TILE_SUMS).then(|| (sums / MOST_SUMS_IN_THREAD).max(FEWEST_THREADS))
}

/// The workgroup memory that a tile's blocks may fill. With a smaller tile, two workgroups share a multiprocessor.
pub fn memory_for(gpu: &Gpu, tile: [i64; 2]) -> i64 {
    let is_alone = tile[ROWS].saturating_mul(tile[COLUMNS]) >= LARGEST_TILE[ROWS] * LARGEST_TILE[COLUMNS];
    let share = gpu.max_workgroup_memory_bytes() / if is_alone { 1 } else { 2 };
    if gpu.compute_capability() >= Some(FIRST_WITH_OWN_MEMORY) {
        share
    } else {
        share.min(CUDA_PORTABLE_WORKGROUP_BYTES)
    }
}

/// For a row of so many tiles.
pub fn band(tiles: i64) -> Option<i64> {
    BANDS.rev().find(|band| tiles % band == 0).filter(|_| tiles > *BANDS.end())
}
