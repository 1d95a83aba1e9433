//! The second level of tiling: loops that go through a workgroup's tile, down to tiles of one vector,
//! or through the blocks of its reduction and its register tiles.

use super::distribute::distribute_all;
use super::parts;
use super::scheme::{Loop, Scheme, scheme_of};
use super::tile::{self, Extent};
use crate::emit::Emitter;
use crate::kernel;
use tilery_dialects::symbolic::Size;
use tilery_ir::{Ir, Op, Result};
use tilery_passes::Pass;

pub static TILE_FOR_CPU: Pass = Pass::new(
    "iree-llvmcpu-tile",
    "Splits each workgroup's tile into loops over whole vectors, or over blocks of a reduction and register tiles",
    |ir, root, _| {
        kernel::for_each_function(ir, root, |ir, function| {
            distribute_all(ir, function)?;
            for holder in tile::holders(ir, function) {
                if crate::gpu::is_configured(ir, holder) {
                    continue;
                }
                tile::tiles_of(ir, holder).into_iter().try_for_each(|tile| split(ir, holder, tile))?;
            }
            Ok(())
        })
    },
);

fn split(ir: &mut Ir, holder: Op, tile: Op) -> Result<()> {
    let kernel = tile::kernel_of(ir, holder, tile)?;
    let mut e = Emitter::new(ir, holder);
    let scheme = scheme_of(&mut e, &kernel)?;
    e.start_before(tile);
    let (extents, loops) = (tile::extents(&mut e, tile, scheme.axes())?, scheme.loops());
    let has_trips = loops.iter().any(|each| !extents[each.axis].length.is(1));
    if (has_trips || scheme.has_parts()) && parts::loops_in(&e.b, tile).is_empty() {
        nest(&mut e, &*scheme, &loops, &extents, &kernel.stores);
        e.b.erase(tile);
    }
    e.finish()
}

/// The widths of the vectors that cover a loop, each taking what the last has left. What is left by a vector of many
/// registers goes to narrower ones, since a tail of that width is slow.
pub(super) fn widths(e: &Emitter, widest: i64) -> Vec<i64> {
    let lanes = (e.target.vector_bytes / 4).max(1) as i64;
    std::iter::successors(Some(widest), |&width| (widest > 2 * lanes && width > lanes).then_some(width / 2)).collect()
}

/// Loops inside the one on vectors stay in the tile, where they can share what its lanes have computed.
fn nest(e: &mut Emitter, scheme: &dyn Scheme, loops: &[Loop], extents: &[Extent], stores: &[Op]) {
    let Some((&Loop { axis, width }, inner)) = loops.split_first() else {
        let parts = scheme.build_parts(e, extents, stores);
        parts::build_around(e, extents, &parts, stores);
        return;
    };
    let (whole, inner) = (&extents[axis], if width > 1 { &[] } else { inner });
    let part = |e: &mut Emitter, start: Size, length: Size, most: i64| {
        let mut extents = extents.to_vec();
        extents[axis] = Extent { start: start + &whole.start, length, most };
        nest(e, scheme, inner, &extents, stores);
    };
    let (mut done, mut most_left) = (Size::default(), whole.most);
    for width in widths(e, width.max(1)) {
        if width > most_left {
            continue;
        }
        let rounds = e.div(&(&whole.length - &done), &width.into());
        e.for_each(&rounds, &[], &mut |e, round, _| {
            part(e, round * width + &done, width.into(), width);
            Vec::new()
        });
        (done, most_left) = (done + rounds * width, width - 1);
    }
    let left = &whole.length - &done;
    let most_left = most_left.min(e.range(&left).1);
    if most_left > 0 {
        part(e, done, left, most_left);
    }
}
