//! Matrix products and convolutions on GPUs. Each is one product of rows by columns, in which a workgroup takes a tile
//! of the result. It copies a block of each factor to workgroup memory, and its subgroups multiply their parts of
//! those with a matrix instruction, or its threads with multiply-adds, while the next block is on its way.

mod config;
mod cuda;
mod factor;
mod locality;
mod plan;
mod product;
mod restate;
mod ring;
mod select;
mod staging;
mod sums;

pub(super) use select::select;

use super::Launch;
use crate::emit::Emitter;
use crate::kernel::Kernel;
use crate::lower::{Extent, Grid, Parts, Scheme, bad_config};
use config::Config;
use plan::Plan;
use product::{COLUMNS, DEPTH, Product, ROWS};
use ring::Ring;
use staging::Operand;
use sums::Sums;
use tilery_dialects::iree_gpu::PipelineOptions;
use tilery_dialects::symbolic::{Shapes, Size};
use tilery_dialects::{gpu, iree_gpu};
use tilery_ir::{Result, Value};

/// `None` unless the kernel's anchor has a contraction's configuration.
pub(super) fn scheme(e: &mut Emitter, kernel: &Kernel, launch: &Launch) -> Result<Option<Box<dyn Scheme>>> {
    let Some(op) = kernel.anchor(&e.b, &mut Shapes::default()) else { return Ok(None) };
    let Some(entries) = iree_gpu::config_of(&e.b, op).filter(|entries| config::is_own(entries)).cloned() else {
        return Ok(None);
    };
    let mut product = Product::of(&e.b, op).ok_or_else(|| bad_config(&e.b, op, product::NEEDED))?;
    product.sizes = e.loop_sizes(&product.generic);
    let gpu = e.target.gpu.clone().expect("only a GPU has this pipeline");
    let plan = Config::read(&product, &entries)
        .and_then(|config| Plan::new(&e.b, kernel, product, config, &gpu))
        .and_then(|plan| plan.check_launch(Some(launch.threads()), launch.subgroup_size).map(|()| plan))
        .map_err(|reason| bad_config(&e.b, op, reason))?;
    Ok(Some(Box::new(Tiled { plan, launch: launch.clone(), options: PipelineOptions::of(&e.b, op) })))
}

struct Tiled {
    plan: Plan,
    launch: Launch,
    options: PipelineOptions,
}

/// Where a thread works.
struct Place {
    thread: Size,
    batch: Vec<Size>,
    /// The workgroup's rows and columns.
    tile: [Extent; 2],
}

impl Tiled {
    /// The sizes of the batch loops, the rows and the columns, and a workgroup's share of each.
    fn axes_and_widths(&self) -> (Vec<Size>, Vec<i64>) {
        let Plan { product, sides, .. } = &self.plan;
        let batch = product.batch.iter().map(|&dim| (product.sizes[dim].clone(), 1));
        batch.chain([ROWS, COLUMNS].map(|side| (product.size(side), sides[side].tile()))).unzip()
    }

    /// To prefetch, each block's loads are issued before the products of the block before it.
    fn sum(&self, e: &mut Emitter, place: &Place, zeros: &[Value]) -> Vec<Value> {
        if self.plan.stages > 1 {
            return Ring::new(e, &self.plan, place).sum(e, zeros);
        }
        let (plan, sums) = (&self.plan, Sums { plan: &self.plan, place });
        let operands = [ROWS, COLUMNS].map(|side| Operand::new(e, plan, place, side));
        let fetch = |e: &mut Emitter, block: &Size| operands.each_ref().map(|operand| operand.fetch(e, block));
        let stage = |e: &mut Emitter, block: &Size, fetched: [Vec<Value>; 2]| {
            operands.iter().zip(fetched).for_each(|(operand, pieces)| operand.stage(e, block, &pieces));
        };
        let barrier = |e: &mut Emitter| {
            if plan.sides.iter().any(|side| side.is_promoted) {
                gpu::barrier(&mut e.b);
            }
        };
        let last = plan.last_block(e);
        let first = fetch(e, &0.into());
        stage(e, &0.into(), first);
        let totals = e.for_each(&last, zeros, &mut |e, block, totals| {
            let next = block.clone() + 1;
            let prefetched = self.options.prefetches.then(|| fetch(e, &next));
            barrier(e);
            let totals = sums.add_block(e, &operands, &block, totals);
            barrier(e);
            let fetched = prefetched.unwrap_or_else(|| fetch(e, &next));
            stage(e, &next, fetched);
            totals
        });
        barrier(e);
        sums.add_block(e, &operands, &last, &totals)
    }
}

impl Scheme for Tiled {
    fn axes(&self) -> usize {
        self.plan.product.batch.len() + 2
    }

    fn grids(&self, e: &mut Emitter) -> Vec<Grid> {
        let (sizes, widths) = self.axes_and_widths();
        let mut grid = Grid::covering(e, &sizes, &widths);
        if let Some(band) = self.plan.band {
            let (rows, mut counts) = (self.plan.product.batch.len(), grid.counts);
            let columns = std::mem::replace(&mut counts[rows + 1], band.into());
            counts.insert(rows, e.div(&columns, &band.into()));
            grid = counts.into();
        } else if self.options.transposes_workgroups {
            grid.order[self.plan.product.batch.len()..].reverse();
        }
        vec![grid]
    }

    fn share(&self, e: &mut Emitter, place: &[Size]) -> Vec<Extent> {
        let (sizes, widths) = self.axes_and_widths();
        let (rows, mut place) = (self.plan.product.batch.len(), place.to_vec());
        if let Some(band) = self.plan.band {
            let first = place.remove(rows) * band;
            place[rows + 1] = first + &place[rows + 1];
        }
        Extent::all_numbered(e, &sizes, &widths, &place)
    }

    fn compute(&self, e: &mut Emitter, kernel: &Kernel, tile: &[Extent], _: &[i64], _: &Parts) -> Result<()> {
        let (plan, (sizes, widths)) = (&self.plan, self.axes_and_widths());
        let fits = |(extent, &width): (&Extent, &i64)| extent.most <= width && product::divides(width, &extent.start);
        if !tile.iter().zip(&widths).all(fits) {
            return Err(bad_config(&e.b, plan.product.op, "gives workgroups other tiles than they have"));
        }
        let (batch, matrix) = tile.split_at(tile.len() - 2);
        let thread = self.launch.thread_id(&mut e.b);
        let place = Place {
            thread: e.symbol(thread, (0, plan.threads() - 1)),
            batch: batch.iter().map(|extent| extent.start.clone()).collect(),
            tile: [matrix[ROWS].clone(), matrix[COLUMNS].clone()],
        };
        let sums = Sums { plan, place: &place };
        // Reads past an edge go to the last element instead, so there must be one.
        let is_not_empty = |size: Size| (Size::default(), size);
        e.when_less(&Vec::from_iter(sizes.into_iter().map(is_not_empty)), &mut |e| {
            let (zeros, has_depth) = (sums.zeros(e), [is_not_empty(plan.product.size(DEPTH))]);
            let totals = e.where_less(&has_depth, &mut |e| self.sum(e, &place, &zeros), &mut |_| zeros.clone());
            sums.store(e, kernel, &totals);
        });
        Ok(())
    }
}
