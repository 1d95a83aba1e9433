//! A contraction and its tile sizes, checked.

use super::accumulator_type;
use super::packed::Runs;
use crate::constraints::check_levels;
use crate::constraints::contraction::{FEWEST_WIDENING_TILES, MOST_LOCAL_ELEMENTS};
use crate::emit::{Emitter, LARGEST};
use crate::kernel::Kernel;
use crate::lower::tile_sizes;
use crate::pipeline::Pipeline;
use tilery_dialects::arith;
use tilery_dialects::linalg::{Contraction, PackedWeights, Tiling};
use tilery_dialects::symbolic::{Shapes, Size};
use tilery_ir::{Op, OpDef, Result, Type};

pub(in crate::lower) struct Plan {
    pub op: Op,
    pub contraction: Contraction,
    pub tiling: Tiling,
    pub sizes: Vec<Size>,
    pub accumulator: Type,
    /// Of a workgroup.
    pub batches: Vec<i64>,
    pub rows: i64,
    pub columns: i64,
    /// The block along each reduction loop, where 0 is all of it, and the most that it can then be.
    pub depths: Vec<i64>,
    pub deepest: Vec<i64>,
    pub tile_rows: i64,
    pub tile_columns: i64,
    /// The columns in one register.
    pub lanes: i64,
    pub unroll: i64,
    /// Whether the right-hand side is packed already, so that whole tiles of it can be read.
    pub reads_panels: bool,
    /// Whether those panels are narrower than the sums, and are widened once for all the block's full tiles.
    pub widens_panels: bool,
    /// How they are unpacked, if they are quantised and can be taken a word at a time.
    pub(super) runs: Option<Runs>,
    /// The type of the factors, if a microkernel does the sums.
    pub microkernel: Option<Type>,
}

impl Plan {
    pub fn of(e: &mut Emitter, kernel: &Kernel) -> Result<Self> {
        let anchor = kernel.anchor(&e.b, &mut Shapes::default());
        let found =
            anchor.and_then(|op| Contraction::of(&e.b, op).and_then(|found| Some((op, found.tiling()?, found))));
        let Some((op, tiling, contraction)) = found else {
            return Err(e
                .b
                .error(kernel.function, "names the pipeline for contractions, but no contraction drives it"));
        };
        let sizes = e.loop_sizes(&contraction.generic);
        let levels = tile_sizes(&e.b, op, 3, sizes.len())?;
        check_levels(&e.b, kernel, Pipeline::Contraction, &levels)?;
        let accumulator = accumulator_type(e.b.ty(e.b.result(op)).element());
        let largest = |dims: &[usize], tile: i64| {
            let most = e.range(&Size::product(dims.iter().map(|&dim| &sizes[dim]))).1.max(1);
            if tile == 0 { most } else { tile.min(most) }
        };
        let at_rows = |level: usize| tiling.m.last().map_or(1, |&dim| levels[level][dim]);
        let (tile_rows, tile_columns) = (at_rows(2).max(1), levels[2][tiling.n].max(1));
        let (rows, columns) = (largest(&tiling.m, at_rows(0)), largest(&[tiling.n], levels[0][tiling.n]));
        let depths: Vec<i64> = contraction.k.iter().map(|&dim| levels[1][dim]).collect();
        let deepest: Vec<i64> = contraction.k.iter().zip(&depths).map(|(&dim, &tile)| largest(&[dim], tile)).collect();
        let unroll = contraction.k.last().map_or(1, |&dim| levels[2][dim].max(1));

        let native = (e.target.vector_bytes / accumulator.storage_bytes().unwrap_or(1)).max(1) as i64;
        let lanes = (1..=native).rev().find(|lanes| tile_columns % lanes == 0).unwrap_or(1);
        // Whole tiles are summed, so the columns round up.
        let columns = (columns.min(LARGEST) + tile_columns - 1) / tile_columns * tile_columns;
        let reads_panels = contraction.panel_width(&tiling).is_some_and(|width| {
            let (rhs, map) = (contraction.generic.inputs[tiling.rhs], &contraction.generic.maps[tiling.rhs]);
            let is_whole_panel = |(expr, &size): (&tilery_ir::AffineExpr, &i64)| {
                let n = tilery_ir::AffineExpr::dim(tiling.n);
                !expr.uses_dim(tiling.n)
                    || *expr == n.clone().floor_div(width)
                    || (*expr == n.modulo(width) && size == width)
            };
            width % tile_columns == 0 && map.results.iter().zip(e.b.ty(rhs).shape()).all(is_whole_panel)
        });
        let packed = deepest.iter().fold(columns, |count, &depth| count.saturating_mul(depth));
        let rhs = contraction.generic.inputs[tiling.rhs];
        let is_narrow = accumulator.is_float() && *e.b.ty(rhs).element() != accumulator;
        // A full tile has no registers to spare for unpacking.
        let is_quantised = e.b.producer(rhs).is_some_and(|rhs| PackedWeights::of(&e.b, rhs).is_some());
        let repays = (is_narrow && rows >= FEWEST_WIDENING_TILES * tile_rows) || (is_quantised && rows >= tile_rows);
        let widens_panels = reads_panels && repays && packed <= MOST_LOCAL_ELEMENTS / 4;
        let runs =
            Runs::of(&e.b, &contraction, &tiling, depths[0]).filter(|_| reads_panels && accumulator == Type::F32);
        Ok(Self {
            op,
            batches: tiling.batch.iter().map(|&dim| levels[0][dim]).collect(),
            contraction,
            tiling,
            sizes,
            accumulator,
            rows,
            columns,
            depths,
            deepest,
            tile_rows,
            tile_columns,
            lanes,
            unroll,
            reads_panels,
            widens_panels,
            runs,
            microkernel: super::microkernel::wanted(e, kernel.function, op),
        })
    }

    pub fn sizes_of(&self, dims: &[usize]) -> Vec<Size> {
        dims.iter().map(|&dim| self.sizes[dim].clone()).collect()
    }

    pub fn addition(&self) -> &'static OpDef {
        if self.accumulator.is_float() { &arith::ADDF } else { &arith::ADDI }
    }

    /// The position in each of the op's loops. `row` counts through all the loops over rows.
    pub fn loops(&self, e: &mut Emitter, batch: &[Size], row: &Size, column: &Size, depth: &[Size]) -> Vec<Size> {
        let (mut loops, rows) =
            (vec![Size::default(); self.sizes.len()], e.delinearize(row, &self.sizes_of(&self.tiling.m)));
        for (dims, positions) in [(&self.tiling.batch, batch), (&self.tiling.m, &rows), (&self.contraction.k, depth)] {
            dims.iter().zip(positions).for_each(|(&dim, position)| loops[dim] = position.clone());
        }
        loops[self.tiling.n] = column.clone();
        loops
    }
}
