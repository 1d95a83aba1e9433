//! The second level of tiling on a GPU: loops over a workgroup's tile whose trips go to subgroups and threads.

use super::{Launch, Pipeline, Plan};
use crate::emit::Emitter;
use crate::lower::{self, Extent, tile};
use crate::select::ceil_div;
use crate::{kernel, steps};
use tilery_dialects::gpu;
use tilery_dialects::iree_codegen::Workers;
use tilery_dialects::symbolic::Size;
use tilery_ir::{Builder, InsertPoint, Ir, Op, Result};
use tilery_passes::Pass;

pub static TILE: Pass = Pass::new(
    "iree-codegen-gpu-tile",
    "Splits each workgroup's tile into those of subgroups and threads, in loops that are mapped to them",
    |ir, root, _| {
        kernel::for_each_function(ir, root, |ir, function| {
            lower::distribute_all(ir, function)?;
            tile_all(ir, function)
        })
    },
);

/// On a tile that is not to be split again: who computes it.
const OWNER: &str = "tilery.owner";
/// Of more trips than this, too many could find nothing to do.
const MOST_FIXED_TRIPS: i64 = 4096;

pub(crate) fn tile_all(ir: &mut Ir, function: Op) -> Result<()> {
    if Pipeline::BaseLowering.is_named_by(ir, function) {
        return Ok(());
    }
    for holder in tile::holders(ir, function) {
        if !super::is_configured(ir, holder) {
            continue;
        }
        let mut tiles = tile::tiles_of(ir, holder);
        tiles.retain(|&tile| ir.attr(tile, OWNER).is_none());
        let is_ordered = holder != function && ir.attr(holder, steps::SHARED).is_none();
        if is_ordered && !tiles.is_empty() && Launch::of(ir, holder)?.threads() > 1 {
            wait_around(ir, holder);
        }
        tiles.into_iter().try_for_each(|tile| split(ir, holder, tile))?;
    }
    Ok(())
}

/// Other threads may still read what a step will write, and will read what it has written.
fn wait_around(ir: &mut Ir, step: Op) {
    let b = &mut Builder::before(ir, step);
    if !b.previous(step).is_some_and(|op| b.is(op, &gpu::BARRIER)) {
        gpu::barrier(b);
    }
    b.point = InsertPoint::after(b, step);
    gpu::barrier(b);
}

fn split(ir: &mut Ir, holder: Op, tile: Op) -> Result<()> {
    let kernel = tile::kernel_of(ir, holder, tile)?;
    let mut e = Emitter::new(ir, holder);
    let Plan { scheme, levels } = Plan::of(&mut e, &kernel)?;
    let (mut inner, mut replaced, mut owner) = (Some(tile), Vec::new(), "workgroup");
    for (workers, sizes) in &levels {
        let Some(outer) = inner else { break };
        e.start_before(outer);
        let extents = tile::extents(&mut e, outer, scheme.axes())?;
        inner = share_out(&mut e, &extents, *workers, sizes, &kernel.stores);
        owner = if *workers == Workers::Threads { "thread" } else { "subgroup" };
        replaced.push(outer);
    }
    e.finish()?;
    inner.into_iter().for_each(|inner| ir.set_attr(inner, OWNER, owner));
    replaced.into_iter().for_each(|outer| ir.erase(outer));
    Ok(())
}

/// Builds the loop and returns the tile in it, unless that is empty. Where they are few, the counts are those of the
/// largest tile that a workgroup may have, so that threads find their places without dividing by a size.
fn share_out(e: &mut Emitter, whole: &[Extent], workers: Workers, sizes: &[i64], stores: &[Op]) -> Option<Op> {
    let most = whole
        .iter()
        .zip(sizes)
        .filter(|&(_, &size)| size != 0)
        .map(|(extent, &size)| ceil_div(extent.most.max(1), size));
    let are_few = most.fold(1, i64::saturating_mul) <= MOST_FIXED_TRIPS;
    let count = |(extent, &size): (&Extent, &i64)| match size {
        _ if size == 0 || extent.most <= size => Size::from(1),
        _ if are_few => ceil_div(extent.most, size).into(),
        _ => e.ceil_div(&extent.length, size),
    };
    let counts: Vec<Size> = whole.iter().zip(sizes).map(count).collect();
    let (forall, place) = lower::build_forall(e, &counts.clone().into(), workers);
    e.start_before(e.b.terminator(e.b.body(forall)));
    let split = Vec::from_iter((0..whole.len()).filter(|&axis| !counts[axis].is(1)));
    let skipped = |axis: usize| place[axis].clone() * sizes[axis];
    let inside = Vec::from_iter(split.iter().map(|&axis| (skipped(axis), whole[axis].length.clone())));
    let mut tile = None;
    let mut build = |e: &mut Emitter| {
        let mut extents = whole.to_vec();
        for &axis in &split {
            let (start, length) = e.tile(&whole[axis].length, sizes[axis], &place[axis]);
            extents[axis] = Extent { start: start + &whole[axis].start, length, most: sizes[axis] };
        }
        tile = Some(tile::build(e, &extents, stores));
        Vec::new()
    };
    e.where_less(&inside, &mut build, &mut |_| Vec::new());
    tile
}
