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

use super::parts::{self, Parts};
use super::scheme::{Grid, Loop, Scheme};
use super::tile::{self as tiles, Extent, for_points};
use crate::emit::{Buffer, Emitter, LARGEST};
use crate::kernel::Kernel;
use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::linalg::{self, Generic};
use tilery_dialects::symbolic::Size;
use tilery_ir::{Op, Result, Type, Value};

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

impl Span {
    fn of(extent: &Extent) -> Self {
        Self { start: extent.start.clone(), length: extent.length.clone() }
    }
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

    fn has_parts(&self) -> bool {
        self.microkernel.is_none()
    }

    /// A part for each block of the reduction loops, and in it one for each register tile.
    fn build_parts(&self, e: &mut Emitter, tile: &[Extent], stores: &[Op]) -> Vec<Op> {
        let mut blocks = Vec::new();
        if let ([.., rows, columns], true) = (tile, self.has_parts()) {
            for_depths(e, self, &mut |e, depths| {
                let mut inner = Vec::new();
                for_register_tiles(e, self, [&rows.length, &columns.length], &mut |e, extents| {
                    inner.push(tiles::build(e, extents, stores));
                });
                blocks.push(parts::build_around(e, depths, &inner, &[]));
            });
        }
        blocks
    }

    fn compute(&self, e: &mut Emitter, kernel: &Kernel, tile: &[Extent], lanes: &[i64], parts: &Parts) -> Result<()> {
        let batch = Vec::from_iter(0..self.tiling.batch.len());
        let (rows, columns) = (&tile[batch.len()], &tile[batch.len() + 1]);
        if rows.most > self.rows || columns.most > self.columns {
            return Err(super::bad_config(&e.b, self.op, "gives workgroups less room than their tile needs"));
        }
        if parts.are_stated() && !(self.has_parts() && batch.iter().all(|&axis| tile[axis].length.is(1))) {
            parts.refuse(e, "can have tiles within it only for one batch, and without a microkernel");
            return Ok(());
        }
        let sums = e.scratch(&[self.rows, self.columns], self.accumulator.clone());
        for_points(e, (tile, lanes), &batch, &mut vec![Size::default(); batch.len()], &mut |e, batch| {
            let block =
                Block { batch: batch.to_vec(), rows: Span::of(rows), columns: Span::of(columns), sums: sums.clone() };
            match &self.microkernel {
                Some(factors) => microkernel::multiply(e, self, &block, factors),
                None if parts.are_stated() => {
                    let bounds = Vec::from_iter(self.depths.iter().map(|&most| if most == 0 { LARGEST } else { most }));
                    parts.visit(e, &bounds, &mut |e, depths, inner| sum_depth(e, self, &block, depths, inner));
                }
                None => for_depths(e, self, &mut |e, depths| sum_depth(e, self, &block, depths, parts)),
            }
            finish_block(e, kernel, self, &block);
        });
        Ok(())
    }
}

/// How many blocks each reduction loop has. An empty one still starts the sums.
fn depth_counts(e: &mut Emitter, plan: &Plan) -> Vec<Size> {
    let at_least_one = |(size, &width): (&Size, &i64)| {
        let count = e.tile_count(size, width);
        e.max(&count, &1.into())
    };
    plan.sizes_of(&plan.contraction.k).iter().zip(&plan.depths).map(at_least_one).collect()
}

fn for_depths(e: &mut Emitter, plan: &Plan, body: &mut dyn FnMut(&mut Emitter, &[Extent])) {
    let (sizes, counts) = (plan.sizes_of(&plan.contraction.k), depth_counts(e, plan));
    e.for_nest(&counts, &[], &mut |e, numbers, _| {
        let extent = |((size, &width), number): ((&Size, &i64), &Size)| {
            let span = depth_span(e, size, width, number);
            Extent::new(e, (span.start, span.length))
        };
        let extents: Vec<Extent> = sizes.iter().zip(&plan.depths).zip(numbers).map(extent).collect();
        body(e, &extents);
        Vec::new()
    });
}

/// Adds one block of the reduction loops to the sums.
fn sum_depth(e: &mut Emitter, plan: &Plan, block: &Block, extents: &[Extent], parts: &Parts) {
    let counts = depth_counts(e, plan);
    let numbers: Vec<Size> =
        extents.iter().zip(&plan.depths).map(|(it, &width)| e.div(&it.start, &width.into())).collect();
    let mut depth = Depth {
        spans: extents.iter().map(Span::of).collect(),
        number: Emitter::linearize(&numbers, &counts),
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
    let mut multiply = |e: &mut Emitter, extents: &[Extent]| {
        let (rows, panel) = (&extents[0], e.div(&extents[1].start, &plan.tile_columns.into()));
        tile::Tile { plan, block, depth: &depth, row: rows.start.clone(), height: rows.most, panel }.multiply(e);
    };
    if !parts.are_stated() {
        return for_register_tiles(e, plan, [&block.rows.length, &block.columns.length], &mut multiply);
    }
    parts.visit(e, &[plan.tile_rows, plan.tile_columns], &mut |e, extents, inner| {
        let (rows, columns) = (&extents[0], &extents[1]);
        match rows.most > 0 && rows.length.is(rows.most) && columns.length.is(plan.tile_columns) {
            true => multiply(e, extents),
            false => inner.refuse(e, "is a register tile, so it needs a fixed number of rows and a whole panel"),
        }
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

/// `body` gets each tile's rows and columns, counted within the workgroup's.
fn for_register_tiles(
    e: &mut Emitter,
    plan: &Plan,
    [rows, columns]: [&Size; 2],
    body: &mut dyn FnMut(&mut Emitter, &[Extent]),
) {
    let known = plan.all_rows().as_constant().filter(|&rows| plan.rows % plan.tile_rows == 0 || rows <= plan.rows);
    let (panels, width) = (e.ceil_div(columns, plan.tile_columns), plan.tile_columns);
    e.for_row_tiles(rows, plan.tile_rows, known, &mut |e, row, height| {
        e.for_each(&panels, &[], &mut |e, panel, _| {
            let extents = [(row.clone(), height.into()), (panel * width, width.into())].map(|run| Extent::new(e, run));
            body(e, &extents);
            Vec::new()
        });
    });
}

fn finish_block(e: &mut Emitter, kernel: &Kernel, plan: &Plan, block: &Block) {
    e.for_each(&block.rows.length, &[], &mut |e, row, _| {
        e.for_vectors(&block.columns.length, plan.tile_columns.min(2 * plan.lanes), &[], &mut |e, column, _| {
            let loops =
                plan.loops(e, &block.batch, &(&block.rows.start + &row), &(&block.columns.start + &column), &[]);
            let sum = e.load(&block.sums, &[row.clone(), column]);
            finish_sum(e, kernel, plan.op, &plan.contraction.generic, &loops, sum);
            Vec::new()
        })
    });
}

/// Adds the output's first value to the sum of the products at `loops`, and sends that through the kernel's tail.
pub(crate) fn finish_sum(e: &mut Emitter, kernel: &Kernel, op: Op, generic: &Generic, loops: &[Size], mut sum: Value) {
    let (indices, result_type) = (e.apply_map(&generic.maps[2], loops), e.b.ty(e.b.result(op)).element().clone());
    if !linalg::is_zero(&e.b, generic.outputs[0]) {
        let first = e.element(generic.outputs[0], &indices);
        let first = e.b.cast(&arith::EXTF, first, &accumulator_type(&result_type));
        let both = e.unify(&[first, sum]);
        sum = e.b.apply(if result_type.is_float() { &arith::ADDF } else { &arith::ADDI }, &both);
    }
    let sum = e.b.cast(&arith::TRUNCF, sum, &result_type);
    e.finish_element(kernel, op, &indices, sum);
}
