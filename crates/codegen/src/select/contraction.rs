//! Tiles for matrix products and convolutions.

use super::{balanced, ceil_div};
use crate::lower::contraction::{LONGEST_RUN, accumulator_type};
use tilery_dialects::linalg::{Contraction, PackedWeights};
use tilery_dialects::symbolic::{Shapes, Size};
use tilery_dialects::target::Target;
use tilery_ir::{Ir, Op};

/// Steps of the reduction in one block: a tile's rows of the left-hand side then stay in the first-level cache.
const BLOCK_DEPTH: i64 = 768;
/// With these, a block of each operand and the sums fit the second-level cache together. Few rows also let each
/// thread keep its own rows from one dispatch to the next.
const WORKGROUP_ROWS: i64 = 78;
const WORKGROUP_COLUMNS: i64 = 64;
/// Enough workgroups to even out the threads' loads, unless each would have fewer multiplications than this.
const WANTED_WORKGROUPS: i64 = 16;
const FEWEST_MULTIPLICATIONS: i64 = 1 << 15;
/// A last reduction loop of up to this many steps is unrolled whole.
const LONGEST_UNROLLED: i64 = 7;
/// Among at most this many tiles, one of a single row costs enough to lower them all.
const FEW_TILES: i64 = 12;

/// `None` if the op is better off as an ordinary reduction, unless the program `insists`.
pub(super) fn configure(ir: &Ir, shapes: &mut Shapes, target: &Target, op: Op, insists: bool) -> Option<Vec<Vec<i64>>> {
    let contraction = Contraction::of(ir, op)?;
    let (tiling, sizes) = (contraction.tiling()?, contraction.generic.loop_sizes(ir, shapes));
    let product = |dims: &[usize]| Size::product(dims.iter().map(|&dim| &sizes[dim]));
    let assumed = |dims: &[usize]| super::assumed(ir, &product(dims));
    let (m, n, k) = (assumed(&tiling.m), assumed(&[tiling.n]), assumed(&contraction.k));
    let element_bytes = accumulator_type(ir.ty(ir.result(op)).element()).storage_bytes()?;
    let (tile_rows, widest) = target.register_tile(element_bytes);
    // Integers are multiplied and added in two steps. That takes more registers, and more still when unrolled.
    let is_float = ir.ty(ir.result(op)).element().is_float();
    let (tile_rows, unroll) = if is_float { (tile_rows, 4) } else { ((tile_rows - 1).max(1), 2) };
    let panel = contraction.panel_width(&tiling);
    let lanes = (target.vector_bytes / element_bytes).max(1) as i64;
    let last = *contraction.k.last()?;
    let unroll = sizes[last].as_constant().filter(|size| (1..=LONGEST_UNROLLED).contains(size)).unwrap_or(unroll);
    let is_static = |dims: &[usize]| product(dims).as_constant().is_some();
    let slides =
        || contraction.generic.maps[tiling.lhs].results.iter().any(|e| e.uses_dim(last) && e.as_dim().is_none());
    let (tile_rows, widest) = match tile_rows {
        // The rows of a long window share factors, which then stay in registers that the sums must leave free.
        rows if is_float && unroll > 4 && widest >= 4 * lanes && slides() => (rows + 2, widest / 2),
        rows @ 5.. if is_static(&tiling.m) && leaves_one_row(m, rows) && !leaves_one_row(m, rows - 1) => {
            (rows - 1, widest)
        }
        rows => (rows, widest),
    };
    // Packing at run time pays only if several rows use the panel, and if it is mostly full.
    if panel.is_none() && (m < 3 || n < 3) && !insists {
        return None;
    }
    // A panel that was laid out for wider registers is read a part at a time.
    let part_of = |width: i64| (1..=widest).rev().find(|part| width % part == 0 && part % lanes == 0);
    let part = panel.map(|width| if width > widest { part_of(width).unwrap_or(width) } else { width });
    let tile_columns = part.unwrap_or(widest.min(ceil_div(n, lanes) * lanes));

    let mut levels = vec![vec![0; sizes.len()]; 3];
    let is_packed = ir.producer(ir.operand(op, tiling.rhs)).is_some_and(|rhs| PackedWeights::of(ir, rhs).is_some());
    let mut depth = BLOCK_DEPTH;
    for &dim in contraction.k.iter().rev() {
        levels[1][dim] = match sizes[dim].as_constant() {
            Some(size) if size <= depth + depth / 4 || (m <= tile_rows && panel.is_some()) => 0,
            Some(size) if is_packed => balanced(size, depth, LONGEST_RUN),
            Some(size) => balanced(size, depth, if depth >= 8 { 8 } else { 1 }),
            None => depth,
        };
        depth = (depth / assumed(&[dim]).max(1)).max(1);
    }
    levels[2][last] = unroll;

    let mut rows = if is_static(&tiling.m) {
        balanced(m, WORKGROUP_ROWS, tile_rows)
    } else {
        ceil_div(WORKGROUP_ROWS, tile_rows) * tile_rows
    };
    let mut columns = balanced(n, WORKGROUP_COLUMNS.max(tile_columns), tile_columns);
    let batches = assumed(&tiling.batch);
    // Rows that are known only at run time may turn out to be one.
    let fewest_rows =
        if is_static(&tiling.m) { m } else { crate::size_bounds::of_size(ir, &product(&tiling.m)).0.max(1) };
    let count =
        |rows, columns| batches.saturating_mul(ceil_div(fewest_rows, rows)).saturating_mul(ceil_div(n, columns));
    while count(rows, columns) < WANTED_WORKGROUPS
        && (rows.min(m) * columns).saturating_mul(k) >= 2 * FEWEST_MULTIPLICATIONS
    {
        if columns > 2 * tile_columns || (columns > tile_columns && rows <= 8 * tile_rows) {
            columns = balanced(n, columns / 2, tile_columns);
        } else if rows > 8 * tile_rows && is_static(&tiling.m) && count(rows, columns) < WANTED_WORKGROUPS / 2 {
            rows = balanced(m, rows / 2, tile_rows);
        } else {
            break;
        }
    }
    if let Some(&dim) = tiling.m.last() {
        (levels[0][dim], levels[2][dim]) = (rows, tile_rows);
    }
    tiling.batch.iter().for_each(|&dim| levels[0][dim] = 1);
    (levels[0][tiling.n], levels[2][tiling.n]) = (columns, tile_columns);
    Some(levels)
}

fn leaves_one_row(rows: i64, tile_rows: i64) -> bool {
    rows % tile_rows == 1 && (1..FEW_TILES).contains(&(rows / tile_rows))
}
