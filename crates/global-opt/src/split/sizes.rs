//! Chooses the tiles of the reductions that have no rows to be split between.

use super::rows::rows_of;
use super::tiles::Fold;
use super::{MOST_RESULTS, candidates, may_overflow_in_parts};
use crate::views::attention_ops;
use tilery_dialects::linalg::{Generic, IteratorKind, SPLIT_ATTR};
use tilery_dialects::symbolic::{Shapes, Size};
use tilery_dialects::{access, cf, scf};
use tilery_ir::{Attr, Error, Ir, Op, Result};
use tilery_passes::{Options, Pass};

pub static SET_SPLIT_SIZES: Pass = Pass::new(
    "iree-dispatch-creation-set-split-reduction-sizes",
    "Notes on each long reduction with few results how many steps one partial result takes in",
    run,
)
.options(&[TARGET_SIZE])
.optional(true);

const TARGET_SIZE: &str = "split-reduction-target-size";
/// Some microseconds of work, as in any other workgroup.
const USUAL_TARGET: i64 = 8192;
/// Fewer tiles would not repay a second dispatch.
const FEWEST_TILES: i64 = 16;
/// Rows of this many tiles are split even if there may be several, since threads could not share them evenly.
const TILES_OF_LONG_ROW: i64 = 128;
const MOST_LONG_ROWS: i64 = 16;
/// The ops from a reduction to its assertion.
const LONGEST_CHECK: usize = 6;

fn run(ir: &mut Ir, root: Op, options: &Options) -> Result<()> {
    let target = options.get(TARGET_SIZE, USUAL_TARGET)?;
    if !(2..=1 << 30).contains(&target) {
        return Err(Error::new(format!("the option {TARGET_SIZE} must be from 2 to 2^30, but is {target}")));
    }
    let shapes = &mut Shapes::default();
    let with_tiles = |op: Op| Some((op, choose(ir, shapes, op, target)?));
    let chosen: Vec<(Op, Vec<i64>)> = candidates(ir, root).into_iter().filter_map(with_tiles).collect();
    let in_attention = if chosen.is_empty() { Default::default() } else { attention_ops(ir, root) };
    for (op, tiles) in chosen.into_iter().filter(|(op, _)| !in_attention.contains(op)) {
        ir.set_attr(op, SPLIT_ATTR, Attr::array(tiles));
    }
    Ok(())
}

fn choose(ir: &Ir, shapes: &mut Shapes, op: Op, target: i64) -> Option<Vec<i64>> {
    let (generic, results) = (Generic::of(ir, op), ir.ty(ir.results(op)[0]).element_count());
    let (sizes, reduced) = (generic.loop_sizes(ir, shapes), generic.loops_of(IteratorKind::Reduction));
    let steps = Size::product(reduced.iter().map(|&dim| &sizes[dim])).as_constant();
    let is_long = |steps: Option<i64>| steps.is_some_and(|steps| steps >= TILES_OF_LONG_ROW * target);
    let repays = match results {
        Some(0) => false,
        Some(1) => steps.is_none_or(|steps| steps >= FEWEST_TILES * target),
        _ if access::is_anchor(ir, op) => false,
        Some(..=MOST_RESULTS) => steps.is_some_and(|steps| steps >= FEWEST_TILES * target),
        _ => results.is_none_or(|results| results <= MOST_LONG_ROWS) && is_long(steps),
    };
    // A check of indices is short beside the work that they index, and the host waits for each of its dispatches.
    let is_likely_short =
        || is_only_asserted(ir, op, LONGEST_CHECK) || ir.ancestors(op).any(|outer| is_loop(ir, outer));
    let repays = repays && (steps.is_some() || !is_likely_short());
    let fold = (repays && !may_overflow_in_parts(ir, op)).then(|| Fold::of(ir, op))??;
    if let Some(rows) = rows_of(ir, op, &generic, &sizes) {
        let row = Size::product(reduced.iter().filter(|dim| !rows.contains(dim)).map(|&dim| &sizes[dim]));
        is_long(row.as_constant()).then_some(())?;
    }
    let mut order = fold.loop_order(&generic);
    // Vectors would otherwise run across the few results, and each tile be slower than the whole was.
    order.iter().rfind(|&&dim| !sizes[dim].is(1)).filter(|dim| reduced.contains(dim))?;
    order.retain(|dim| reduced.contains(dim) && !sizes[*dim].is(1));
    // From the inside: whole loops while they fit a tile, then a part of one, and single steps of the rest.
    let (mut tiles, mut room) = (vec![0; sizes.len()], target);
    for (depth, &dim) in order.iter().enumerate().rev() {
        (tiles[dim], room) = match sizes[dim].as_constant() {
            _ if room <= 1 => (1, 1),
            Some(size) if size <= room => (0, room / size.max(1)),
            Some(size) => (dividing(size, room), 1),
            // It may be short, and would then be mostly padding.
            None if depth > 0 => (0, 1),
            None => (room, 1),
        };
    }
    tiles.iter().any(|&tile| tile > 0).then(|| reduced.iter().map(|&dim| tiles[dim]).collect())
}

fn is_loop(ir: &Ir, op: Op) -> bool {
    ir.is(op, &scf::FOR) || ir.is(op, &scf::WHILE)
}

fn is_only_asserted(ir: &Ir, op: Op, depth: usize) -> bool {
    let mut users = ir.results(op).iter().flat_map(|&result| ir.uses(result)).map(|used| used.op);
    ir.is(op, &cf::ASSERT)
        || (depth > 0 && !ir.results(op).is_empty() && users.all(|user| is_only_asserted(ir, user, depth - 1)))
}

/// A tile of whole vectors near `most` that needs no padding, or else one that needs little.
fn dividing(size: i64, most: i64) -> i64 {
    const VECTORS: i64 = 32;
    let exact =
        (most / 2 / VECTORS + 1..=most / VECTORS).rev().map(|count| count * VECTORS).find(|tile| size % tile == 0);
    exact.unwrap_or_else(|| {
        let even = (size as u64).div_ceil((size as u64).div_ceil(most as u64));
        (even.next_multiple_of(VECTORS as u64) as i64).min(most)
    })
}
