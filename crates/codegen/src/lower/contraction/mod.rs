//! Matrix products and convolutions. A workgroup sums a block of the result in local memory, one register tile
//! and one block of the reduction at a time, and then sends each finished vector through the kernel's tail.
//!
//! The left-hand side is read in place, whatever its strides: a filter's taps are just more reduction loops.
//! The right-hand side is read from panels, which were packed when compiling or are packed here.

mod integers;
mod microkernel;
mod operands;
mod packed;
mod plan;
mod prefetch;
mod tile;

pub(crate) use microkernel::factor_type;
pub(crate) use packed::LONGEST_RUN;

pub(super) use plan::Plan;

use super::scheme::{Grid, Loop, Scheme};
use super::tile::{Extent, for_points};
use crate::emit::{Buffer, Emitter};
use crate::kernel::Kernel;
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

impl Plan {
    fn all_rows(&self) -> Size {
        Size::product(&self.sizes_of(&self.tiling.m))
    }

    /// Where the rows come among the batch loops. Workgroups follow the result's order, so that neighbours share cache
    /// lines and a thread keeps its rows.
    fn rows_in_grid(&self) -> usize {
        let order = self.contraction.result_loops();
        let last = order.iter().position(|dim| Some(dim) == self.tiling.m.last());
        last.map_or(0, |last| order[..last].iter().filter(|dim| self.tiling.batch.contains(dim)).count())
    }
}

/// The axes are the batch loops, all the loops over rows as one, and the columns.
impl Scheme for Plan {
    fn axes(&self) -> usize {
        self.tiling.batch.len() + 2
    }

    fn grids(&self, e: &mut Emitter) -> Vec<Grid> {
        let mut counts = Grid::covering(e, &self.sizes_of(&self.tiling.batch), &self.batches).counts;
        counts.insert(self.rows_in_grid(), e.tile_count(&self.all_rows(), self.rows));
        counts.push(e.tile_count(&self.sizes[self.tiling.n], self.columns));
        let mut loops = [&self.tiling.batch[..], &[self.tiling.n]].concat();
        loops.insert(self.rows_in_grid(), self.tiling.m.last().copied().unwrap_or(self.tiling.n));
        vec![Grid::from(counts).interchanged(&e.b, self.op, &loops)]
    }

    fn share(&self, e: &mut Emitter, place: &[Size]) -> Vec<Extent> {
        let mut batch = place.to_vec();
        let numbers = [batch.remove(self.rows_in_grid()), batch.remove(batch.len() - 1)];
        let mut tile = Extent::all_numbered(e, &self.sizes_of(&self.tiling.batch), &self.batches, &batch);
        let rows = row_span(e, self, &self.all_rows(), &numbers[0]);
        tile.push(Extent::new(e, (rows.start, rows.length)).at_most(self.rows));
        tile.push(Extent::numbered(e, &self.sizes[self.tiling.n], self.columns, &numbers[1]));
        tile
    }

    fn loops(&self) -> Vec<Loop> {
        (0..self.tiling.batch.len()).map(|axis| Loop { axis, width: 1 }).collect()
    }

    fn compute(&self, e: &mut Emitter, kernel: &Kernel, tile: &[Extent], lanes: &[i64]) -> Result<()> {
        let batch = Vec::from_iter(0..self.tiling.batch.len());
        let (rows, columns) = (&tile[batch.len()], &tile[batch.len() + 1]);
        if rows.most > self.rows || columns.most > self.columns {
            return Err(super::bad_config(&e.b, self.op, "gives workgroups less room than their tile needs"));
        }
        let span = |extent: &Extent| Span { start: extent.start.clone(), length: extent.length.clone() };
        let sums = e.scratch(&[self.rows, self.columns], self.accumulator.clone());
        for_points(e, (tile, lanes), &batch, &mut vec![Size::default(); batch.len()], &mut |e, batch| {
            let block = Block { batch: batch.to_vec(), rows: span(rows), columns: span(columns), sums: sums.clone() };
            match microkernel::wanted(e, kernel.function, self) {
                Some(factors) => microkernel::multiply(e, self, &block, &factors),
                None => sum_block(e, self, &block),
            }
            finish_block(e, kernel, self, &block);
        });
        Ok(())
    }
}

fn sum_block(e: &mut Emitter, plan: &Plan, block: &Block) {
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
            let packed = operands::panel_memory(e, plan);
            let fewest_rows = if plan.reads_panels { plan.tile_rows } else { 0 };
            let mut pack = |e: &mut Emitter| {
                match &plan.runs {
                    Some(runs) => runs.unpack(e, plan, block, &depth, &packed),
                    None => operands::pack_rhs(e, plan, block, &depth, &packed),
                }
                Vec::new()
            };
            e.where_less(&[((fewest_rows - 1).into(), block.rows.length.clone())], &mut pack, &mut |_| Vec::new());
            depth.packed = Some(packed);
        }
        multiply_block(e, plan, block, &depth, &plan.all_rows());
        Vec::new()
    });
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
