//! Chooses the lanes of each tile and reduction, and replaces the tiles by code on vectors.

use super::distribute::distribute_all;
use super::parts::Parts;
use super::scheme::{Scheme, scheme_of};
use super::tile::{self, Extent};
use super::{WIDEST_VECTOR, nest};
use crate::emit::Emitter;
use crate::kernel::{self, Kernel};
use tilery_dialects::iree_codegen::{self, VECTOR_TILE_SIZES_ATTR};
use tilery_dialects::iree_gpu;
use tilery_dialects::scf::parallel::FORALL;
use tilery_ir::{Attr, Block, Ir, Op, Result};
use tilery_passes::{Pass, cse, remove_dead_ops};

pub static MATERIALIZE_VECTOR_TILE_SIZES: Pass = Pass::new(
    "iree-codegen-materialize-vector-tile-sizes",
    "Writes down the lanes of each tile, reduction and register tile, narrower where a tile is short",
    |ir, root, _| {
        kernel::for_each_function(ir, root, |ir, function| {
            super::tensors::make_steps(ir, function)?;
            tile::holders(ir, function).into_iter().try_for_each(|holder| write_lanes(ir, holder))
        })
    },
);

pub static GENERIC_VECTORIZATION: Pass = Pass::new(
    "iree-codegen-generic-vectorization",
    "Computes each tile of a kernel's tensors on vectors, straight from its loads",
    |ir, root, _| {
        kernel::for_each_function(ir, root, |ir, function| {
            distribute_all(ir, function)?;
            crate::gpu::tile_all(ir, function)?;
            if ir.find_all(function, &iree_codegen::TILE).is_empty() {
                return Ok(());
            }
            crate::memory::bufferize_accesses(ir, function)?;
            tile::holders(ir, function).into_iter().try_for_each(|holder| vectorize(ir, holder))?;
            remove_dead_ops(ir, function);
            cse(ir, function);
            Ok(())
        })
    },
);

fn tiled_kernels(ir: &mut Ir, holder: Op) -> Result<Vec<(Op, Kernel)>> {
    tile::tiles_of(ir, holder).into_iter().map(|tile| Ok((tile, tile::kernel_of(ir, holder, tile)?))).collect()
}

fn write_lanes(ir: &mut Ir, holder: Op) -> Result<()> {
    let tiles = tiled_kernels(ir, holder)?;
    if let Some((_, kernel)) = tiles.first() {
        let mut e = Emitter::new(ir, holder);
        let scheme = scheme_of(&mut e, kernel)?;
        for &(tile, _) in &tiles {
            e.start_before(tile);
            let extents = tile::extents(&mut e, tile, scheme.axes())?;
            let lanes = lanes_of(&e, &*scheme, tile, &extents)?;
            e.b.set_attr(tile, VECTOR_TILE_SIZES_ATTR, Attr::i64_array(lanes));
        }
    }
    // A GPU's last level is a thread's tile, which says more than its lanes.
    for op in
        ir.ops(ir.body(holder)).into_iter().filter(|&op| iree_gpu::config_of(ir, op).is_none()).collect::<Vec<_>>()
    {
        let last_level =
            iree_codegen::tile_sizes(ir, op).filter(|levels| levels.len() > 1).and_then(|mut all| all.pop());
        if let Some(sizes) = last_level.filter(|_| ir.attr(op, VECTOR_TILE_SIZES_ATTR).is_none()) {
            ir.set_attr(op, VECTOR_TILE_SIZES_ATTR, Attr::i64_array(sizes.into_iter().map(|size| size.max(1))));
        }
    }
    Ok(())
}

/// Those that the tile states, or else a short tile's own length, or the narrowest vector that holds it under a mask.
fn lanes_of(e: &Emitter, scheme: &dyn Scheme, tile: Op, extents: &[Extent]) -> Result<Vec<i64>> {
    let whole = scheme.lanes();
    if let Some(stated) = tile::vector_sizes(&e.b, tile, extents.len())? {
        let fit = stated.iter().zip(&whole).all(|(&lanes, &whole)| lanes <= if whole > 1 { WIDEST_VECTOR } else { 1 });
        let reason =
            format!("may have up to {WIDEST_VECTOR} lanes, along the axis that its lowering_config puts on vectors");
        return if fit { Ok(stated) } else { Err(e.b.error(tile, reason)) };
    }
    let fitted = |(extent, widest): (&Extent, i64)| match extent.length.as_constant() {
        Some(length) => length.clamp(1, widest),
        None => nest::widths(e, widest).into_iter().rfind(|&width| width > extent.most).unwrap_or(widest),
    };
    Ok(extents.iter().zip(whole).map(fitted).collect())
}

fn vectorize(ir: &mut Ir, holder: Op) -> Result<()> {
    let tiles = tiled_kernels(ir, holder)?;
    let Some((_, kernel)) = tiles.first() else { return Ok(()) };
    let parts: Vec<Op> = tiles.iter().flat_map(|&(tile, _)| ir.find_all(tile, &iree_codegen::TILE)).collect();
    let mut e = Emitter::new(ir, holder);
    let (scheme, body) = (scheme_of(&mut e, kernel)?, e.b.body(holder));
    // Trips of an scf.forall share nothing, so nothing is moved out of one.
    let mut outermost: Vec<Block> = Vec::new();
    for &(tile, _) in &tiles {
        let forall = e.b.ancestors(tile).take_while(|&outer| outer != holder).find(|&outer| e.b.is(outer, &FORALL));
        outermost
            .extend(Some(forall.map_or(body, |forall| e.b.body(forall))).filter(|block| !outermost.contains(block)));
    }
    for block in outermost {
        e.start_before(e.b.terminator(block));
        compute_tiles(&mut e, &*scheme, &tiles, block)?;
    }
    e.finish()?;
    for tile in parts.into_iter().chain(tiles.iter().map(|&(tile, _)| tile)) {
        if ir.is_live(tile) {
            ir.erase(tile);
        }
    }
    Ok(())
}

/// One emitter goes through all the loops, so that tiles share what does not depend on the loops between them.
fn compute_tiles(e: &mut Emitter, scheme: &dyn Scheme, tiles: &[(Op, Kernel)], block: Block) -> Result<()> {
    for op in e.b.ops(block) {
        if let Some((_, kernel)) = tiles.iter().find(|(tile, _)| *tile == op) {
            let parts = Parts::open(e, op);
            let extents = tile::extents(e, op, scheme.axes())?;
            let lanes = lanes_of(e, scheme, op, &extents)?;
            scheme.compute(e, kernel, &extents, &lanes, &parts)?;
        } else if !e.b.is(op, &FORALL) && tiles.iter().any(|&(tile, _)| e.b.is_within(tile, op)) {
            e.go_before(op);
            for inner in e.b.child_blocks(op).collect::<Vec<_>>() {
                let Some(first) = e.b.first_op(inner) else { continue };
                e.enter(first, |e| compute_tiles(e, scheme, tiles, inner))?;
            }
        }
    }
    Ok(())
}
