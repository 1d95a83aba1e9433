//! Matrix products and convolutions. A workgroup sums a block of the result in local memory, one register tile
//! and one block of the reduction at a time, and then sends each finished vector through the kernel's tail.
//!
//! The left-hand side is read in place, whatever its strides: a filter's taps are just more reduction loops.
//! The right-hand side is read from panels, which were packed when compiling or are packed here.

mod integers;
mod operands;
mod packed;
mod plan;
mod prefetch;
mod tile;

pub(crate) use packed::LONGEST_RUN;

use crate::emit::{Buffer, Emitter};
use crate::kernel::Kernel;
use plan::Plan;
use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::linalg;
use tilery_dialects::symbolic::Size;
use tilery_ir::{Result, Type};

/// Sums of 16-bit floats are kept in f32 until they are complete.
pub(crate) fn accumulator_type(element: &Type) -> Type {
    if element.is_float() && element.bits() < Some(32) { Type::F32 } else { element.clone() }
}

/// A run of positions along one loop.
#[derive(Clone)]
struct Span {
    start: Size,
    length: Size,
}

/// What one workgroup computes.
struct Block {
    batch: Vec<Size>,
    rows: Span,
    columns: Span,
    sums: Buffer,
}

/// One block of the reduction loops.
struct Depth {
    spans: Vec<Span>,
    /// Zero for the first block.
    number: Size,
    count: Size,
    /// The right-hand side's panels for this block, if they are packed at run time.
    packed: Option<Buffer>,
}

pub(super) fn lower(e: &mut Emitter, kernel: &Kernel) -> Result<()> {
    let plan = Plan::of(e, kernel)?;
    let (m, n) = (Size::product(&plan.sizes_of(&plan.tiling.m)), &plan.sizes[plan.tiling.n]);
    // Workgroups follow the result's order, so that neighbours share cache lines and a thread keeps its rows.
    let order = plan.contraction.result_loops();
    let rows_at = order
        .iter()
        .position(|dim| Some(dim) == plan.tiling.m.last())
        .map_or(0, |last| order[..last].iter().filter(|dim| plan.tiling.batch.contains(dim)).count());
    let mut counts = plan.sizes_of(&plan.tiling.batch);
    counts.insert(rows_at, e.tile_count(&m, plan.rows));
    counts.push(e.tile_count(n, plan.columns));
    let mut batch = e.distribute(&counts);
    let tiles = [batch.remove(rows_at), batch.remove(batch.len() - 1)];
    let span = |(start, length)| Span { start, length };
    let (rows, columns) = (row_span(e, &plan, &m, &tiles[0]), span(e.tile(n, plan.columns, &tiles[1])));
    let block = Block { batch, rows, columns, sums: e.scratch(&[plan.rows, plan.columns], plan.accumulator.clone()) };

    let depths = plan.sizes_of(&plan.contraction.k);
    let at_least_one = |(size, &width): (&Size, &i64)| {
        let count = e.tile_count(size, width);
        e.max(&count, &1.into())
    };
    let counts: Vec<Size> = depths.iter().zip(&plan.depths).map(at_least_one).collect();
    e.for_nest(&counts, &[], &mut |e, numbers, _| {
        let spans = depths
            .iter()
            .zip(&plan.depths)
            .zip(numbers)
            .map(|((size, &width), number)| depth_span(e, size, width, number));
        let mut depth = Depth {
            spans: spans.collect(),
            number: Emitter::linearize(numbers, &counts),
            count: Size::product(&counts),
            packed: None,
        };
        if !plan.reads_panels || plan.widens_panels {
            let packed = operands::panel_memory(e, &plan);
            let fewest_rows = if plan.reads_panels { plan.tile_rows } else { 0 };
            let mut pack = |e: &mut Emitter| {
                match &plan.runs {
                    Some(runs) => runs.unpack(e, &plan, &block, &depth, &packed),
                    None => operands::pack_rhs(e, &plan, &block, &depth, &packed),
                }
                Vec::new()
            };
            e.where_less(&[((fewest_rows - 1).into(), block.rows.length.clone())], &mut pack, &mut |_| Vec::new());
            depth.packed = Some(packed);
        }
        multiply_block(e, &plan, &block, &depth, &m);
        Vec::new()
    });
    finish_block(e, kernel, &plan, &block);
    Ok(())
}

/// Rows that are known only at run time are shared out evenly, in whole tiles, so that threads get equal work.
fn row_span(e: &mut Emitter, plan: &Plan, all: &Size, number: &Size) -> Span {
    if all.as_constant().is_some() || plan.rows % plan.tile_rows != 0 {
        let (start, length) = e.tile(all, plan.rows, number);
        return Span { start, length };
    }
    let (tiles, shares) = (e.ceil_div(all, plan.tile_rows), e.tile_count(all, plan.rows));
    let tiles_each = e.div(&(tiles + &shares - 1), &shares);
    let each = e.assume(tiles_each, 0, plan.rows / plan.tile_rows) * plan.tile_rows;
    let start = number * &each;
    let left = e.max(&(all - &start), &0.into());
    Span { length: e.min(&each, &left), start }
}

/// As [`Emitter::tile`], but right for the one block of a reduction that turns out to be empty.
fn depth_span(e: &mut Emitter, size: &Size, width: i64, number: &Size) -> Span {
    if size.as_constant().is_some() || width == 0 {
        let (start, length) = e.tile(size, width, number);
        return Span { start, length };
    }
    let start = number.clone() * width;
    let length = e.min(&width.into(), &(size - &start));
    Span { start, length: e.assume(length, 0, width) }
}

fn multiply_block(e: &mut Emitter, plan: &Plan, block: &Block, depth: &Depth, all_rows: &Size) {
    let known = all_rows.as_constant().filter(|&rows| plan.rows % plan.tile_rows == 0 || rows <= plan.rows);
    let panels = e.ceil_div(&block.columns.length, plan.tile_columns);
    e.for_row_tiles(&block.rows.length, plan.tile_rows, known, &mut |e, row, height| {
        e.for_each(&panels, &[], &mut |e, panel, _| {
            tile::Tile { plan, block, depth, row: row.clone(), height, panel }.multiply(e);
            Vec::new()
        });
    });
}

fn finish_block(e: &mut Emitter, kernel: &Kernel, plan: &Plan, block: &Block) {
    let (generic, result_type) = (&plan.contraction.generic, e.b.ty(e.b.result(plan.op)).element().clone());
    let starts_at_zero = linalg::is_zero(&e.b, generic.outputs[0]);
    e.for_each(&block.rows.length, &[], &mut |e, row, _| {
        e.for_vectors(&block.columns.length, plan.tile_columns.min(2 * plan.lanes), &[], &mut |e, column, _| {
            let loops =
                plan.loops(e, &block.batch, &(&block.rows.start + &row), &(&block.columns.start + &column), &[]);
            let (mut sum, indices) =
                (e.load(&block.sums, &[row.clone(), column]), e.apply_map(&generic.maps[2], &loops));
            if !starts_at_zero {
                let first = e.element(generic.outputs[0], &indices);
                let first = e.b.cast(&arith::EXTF, first, &plan.accumulator);
                let both = e.unify(&[first, sum]);
                sum = e.b.apply(plan.addition(), &both);
            }
            let sum = e.b.cast(&arith::TRUNCF, sum, &result_type);
            e.finish_element(kernel, plan.op, &indices, sum);
            Vec::new()
        })
    });
}
