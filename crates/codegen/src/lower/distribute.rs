//! The first level of tiling: an `scf.forall` with a trip for each workgroup, around the kernel's stores.

use super::scheme::{Grid, scheme_of};
use super::tile;
use crate::emit::Emitter;
use crate::kernel::{self, Kernel};
use crate::steps;
use tilery_dialects::arith::ArithBuilder;
use tilery_dialects::hal::executable as hal;
use tilery_dialects::iree_codegen::{self, Workers};
use tilery_dialects::symbolic::Size;
use tilery_ir::{Ir, Op, Result};
use tilery_passes::Pass;

pub static TILE_AND_DISTRIBUTE: Pass = Pass::new(
    "iree-codegen-tile-and-distribute-to-workgroups-using-forall-op",
    "Puts each kernel's stores in an scf.forall that gives each workgroup a tile",
    |ir, root, _| kernel::for_each_function(ir, root, distribute_all),
);

/// The later levels of tiling start with this too, since a tile of any size is more than local memory holds.
pub(crate) fn distribute_all(ir: &mut Ir, function: Op) -> Result<()> {
    super::tensors::make_steps(ir, function)?;
    for holder in tile::holders(ir, function) {
        let Some(kernel) = Kernel::of(ir, holder) else { continue };
        if let Some(export) = kernel::export_of(ir, function).filter(|_| holder == function) {
            crate::flops::annotate(ir, export, &kernel);
        }
        // A kernel that reads its place in the grid has shared out its work already.
        let has_the_grid = match holder == function {
            true => ir.find_all(function, &hal::WORKGROUP_ID).is_empty(),
            false => ir.attr(holder, steps::SHARED).is_some(),
        };
        distribute(ir, &kernel, if has_the_grid { Workers::Workgroups } else { Workers::Local })?;
    }
    Ok(())
}

fn distribute(ir: &mut Ir, kernel: &Kernel, workers: Workers) -> Result<()> {
    let mut e = Emitter::new(ir, kernel.function);
    let scheme = scheme_of(&mut e, kernel)?;
    let grids = scheme.grids(&mut e);
    let loops: Vec<(Op, Vec<Size>)> = grids.iter().map(|grid| build_forall(&mut e, grid, workers)).collect();
    for (forall, place) in loops {
        e.start_before(e.b.terminator(e.b.body(forall)));
        let extents = scheme.share(&mut e, &place);
        tile::build(&mut e, &extents, &kernel.stores);
    }
    e.finish()?;
    kernel.stores.iter().for_each(|&store| ir.erase(store));
    Ok(())
}

/// The loop, and a trip's place in the grid. An axis of one workgroup gets no counter.
pub(crate) fn build_forall(e: &mut Emitter, grid: &Grid, workers: Workers) -> (Op, Vec<Size>) {
    let used: Vec<usize> = grid.order.iter().copied().filter(|&axis| !grid.counts[axis].is(1)).collect();
    let mut counts: Vec<Size> = used.iter().map(|&axis| grid.counts[axis].clone()).collect();
    if let Some(is_chosen) = grid.condition {
        let [once, never] = [1, 0].map(|count| e.b.index(count));
        let count = e.b.select(is_chosen, once, never);
        counts.insert(0, e.symbol(count, (0, 1)));
    } else if counts.is_empty() {
        counts.push(1.into());
    }
    let (dynamic, entries) = tile::index_list(e, counts.iter());
    let forall = iree_codegen::mapped_forall(&mut e.b, &entries, &dynamic, workers);
    let counters = e.b.args(e.b.body(forall))[counts.len() - used.len()..].to_vec();
    let mut place = vec![Size::default(); grid.counts.len()];
    for (axis, counter) in used.into_iter().zip(counters) {
        place[axis] = e.symbol(counter, (0, (e.range(&grid.counts[axis]).1 - 1).max(0)));
    }
    (forall, place)
}
