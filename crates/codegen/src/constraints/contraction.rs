//! Contractions: a workgroup's rows and columns, the blocks of the reduction, the register tile and its unrolling.

use super::search::Choices;
use super::term::Term;
use super::{Given, LARGEST_TILE, Space, WIDEST_VECTOR, longest};
use crate::lower::contraction::{LONGEST_RUN, accumulator_type};
use tilery_dialects::linalg::{Contraction, PackedWeights, Tiling};
use tilery_dialects::symbolic::Size;
use tilery_ir::{AffineExpr, Ir};

const LAYOUT: &str = "a workgroup's share, the blocks of the reduction, and the register tile with the unrolling; \
                      the loops over rows count as one, whose sizes stand at the last of them";
/// What a workgroup's local memory and one unrolled tile may hold.
pub(crate) const MOST_LOCAL_ELEMENTS: i64 = 1 << 19;
pub(crate) const MOST_UNROLLED_VECTORS: i64 = 4096;
/// Fewer tiles of rows would not repay a pass that widens their weights.
pub(crate) const FEWEST_WIDENING_TILES: i64 = 4;

pub(super) fn describe(space: &mut Space, Given { ir, shapes, target, kernel }: Given) -> Option<()> {
    let op = kernel.anchor(ir, shapes)?;
    let contraction = Contraction::of(ir, op)?;
    let (tiling, sizes) = (contraction.tiling()?, contraction.generic.loop_sizes(ir, shapes));
    let (m, n) = (Size::product(tiling.m.iter().map(|&dim| &sizes[dim])), &sizes[tiling.n]);
    let (accumulator, rhs) = (accumulator_type(ir.ty(ir.result(op)).element()), contraction.generic.inputs[tiling.rhs]);
    let lanes = (target.vector_bytes / accumulator.storage_bytes()?).max(1) as i64;
    let (panel, registers) = (whole_panel_width(ir, &contraction, &tiling), target.vector_registers as i64);
    let is_quantised = ir.producer(rhs).is_some_and(|rhs| PackedWeights::of(ir, rhs).is_some());

    space.open(op, &sizes, 3, LAYOUT);
    tiling.batch.iter().for_each(|&dim| space.part().levels[0][dim] = 1);
    let widths = (1..=6).map(|vectors| vectors * lanes).filter(|&width| match panel {
        Some(panel) => panel % width == 0,
        None => width < longest(ir, n) + lanes,
    });
    let tile_columns =
        space.knob("tile_columns", [2, tiling.n], [0, WIDEST_VECTOR], Choices::of(widths.chain(panel))).or_one();
    let choices = Choices::tiles(n, [8, 1024], &tile_columns);
    let columns = space.knob("workgroup_columns", [0, tiling.n], [0, LARGEST_TILE], choices);
    let columns = columns.within(space.length(ir, &[tiling.n])).rounded_up_to(&tile_columns);
    let (tile_rows, rows) = tiling.m.last().map_or((1.into(), 1.into()), |&dim| {
        let heights = (1..registers - 1).filter(|&rows| rows <= longest(ir, &m) && (rows <= 8 || rows % 2 == 0));
        let tile_rows = space.knob("tile_rows", [2, dim], [0, MOST_UNROLLED_VECTORS], Choices::of(heights)).or_one();
        let rows = space.knob("workgroup_rows", [0, dim], [0, LARGEST_TILE], Choices::tiles(&m, [8, 512], &tile_rows));
        (tile_rows, rows.within(space.length(ir, &tiling.m)))
    });

    let (&last, mut packed) = (contraction.k.last()?, columns.clone());
    for &dim in &contraction.k {
        let unit = if is_quantised { LONGEST_RUN } else { 8 };
        let choices = match longest(ir, &sizes[dim]) {
            _ if dim != last => Choices::tiles(&sizes[dim], [1, 64], 1),
            ..64 => Choices::of([0]),
            _ => Choices::tiles(&sizes[dim], [64, 8192], unit),
        };
        let depth = space.knob(&format!("reduction_{dim}"), [1, dim], [0, LARGEST_TILE], choices);
        packed = packed * depth.within(space.length(ir, &[dim]));
    }
    let factors = [1, 2, 4, 8].into_iter().chain(sizes[last].as_constant().filter(|size| (1..8).contains(size)));
    let factors = Choices::of(factors.filter(|&factor| factor <= longest(ir, &sizes[last])));
    let unroll = space.knob("unroll", [2, last], [0, MOST_UNROLLED_VECTORS], factors).or_one();

    // Panels that are read in place take no local memory, unless widening them there pays and they are small.
    let copied = panel.map_or(packed.clone(), |panel| {
        let is_narrow = accumulator.is_float() && *ir.ty(rhs).element() != accumulator;
        let widened = match is_quantised.then_some(1).or(is_narrow.then_some(FEWEST_WIDENING_TILES)) {
            Some(tiles) => {
                let repays = rows.at_least(tile_rows.clone() * tiles);
                repays.and(packed.at_most(MOST_LOCAL_ELEMENTS / 4)).choose(&packed, 0)
            }
            None => 0.into(),
        };
        tile_columns.divides(panel).choose(widened, &packed)
    });
    let local = rows.clone() * &columns + copied;
    let message = format!(
        "a workgroup's sums and panels need more than {MOST_LOCAL_ELEMENTS} elements of local memory \
         (a size of 0 is the whole loop, which has no bound if it is dynamic)"
    );
    space.require(local.at_most(MOST_LOCAL_ELEMENTS), message, &[]);

    // A row of the tile is cut into the widest equal vectors that the target has.
    let cut = |narrower: Term, width: i64| {
        Term::from(width).divides(&tile_columns).choose(tile_columns.clone() / width, narrower)
    };
    let vectors = (2..=lanes).fold(tile_columns.clone(), cut);
    let products = tile_rows.clone() * &vectors * unroll;
    let message = format!("the register tile unrolls to {{}} vector products, of at most {MOST_UNROLLED_VECTORS}");
    space.require(products.at_most(MOST_UNROLLED_VECTORS), message, &[&products]);

    // The sums and one row of the right-hand side stay in registers, and there are enough to hide latency.
    space.advice.push(((tile_rows.clone() + 1) * &vectors).at_most(registers - 1).or(tile_rows.is(1)));
    space.advice.push(tile_rows.at_least(longest(ir, &m).min(2)));
    Some(())
}

/// The width of the right-hand side's panels, if it is packed so that a tile can read whole rows of them.
fn whole_panel_width(ir: &Ir, contraction: &Contraction, tiling: &Tiling) -> Option<i64> {
    let (width, n) = (contraction.panel_width(tiling)?, AffineExpr::dim(tiling.n));
    let (rhs, map) = (contraction.generic.inputs[tiling.rhs], &contraction.generic.maps[tiling.rhs]);
    let is_whole = |(expr, &size): (&AffineExpr, &i64)| {
        !expr.uses_dim(tiling.n)
            || *expr == n.clone().floor_div(width)
            || (*expr == n.clone().modulo(width) && size == width)
    };
    map.results.iter().zip(ir.ty(rhs).shape()).all(is_whole).then_some(width)
}
