//! Tiles within a tile: the steps in which a contraction or an attention gathers the sums that the outer tile stores.

use super::tile::{self, Extent};
use crate::emit::Emitter;
use tilery_dialects::iree_codegen::TILE;
use tilery_ir::{InsertPoint, Ir, Op};

/// What gets each part: its extents, and the parts within it.
type Visitor<'f> = &'f mut dyn FnMut(&mut Emitter, &[Extent], &Parts);

/// The loops that tiling has put in a tile. Where there are none, vectorisation builds them.
pub(crate) struct Parts {
    ops: Vec<Op>,
    tile: Op,
}

fn holds_part(ir: &Ir, op: Op) -> bool {
    ir.is(op, &TILE) || !ir.find_all(op, &TILE).is_empty()
}

/// The ops of a tile up to the last that holds a part.
pub(super) fn loops_in(ir: &Ir, tile: Op) -> Vec<Op> {
    let mut ops = ir.ops(ir.body(tile));
    ops.truncate(ops.iter().rposition(|&op| holds_part(ir, op)).map_or(0, |last| last + 1));
    ops
}

/// Builds a tile, and moves into it the `parts` that were just built, with their loops.
pub(super) fn build_around(e: &mut Emitter, extents: &[Extent], parts: &[Op], stores: &[Op]) -> Op {
    let tile = tile::build(e, extents, stores);
    let block = e.b.block_of(tile).expect("it was just built");
    let mut loops: Vec<Op> = parts.iter().filter_map(|&part| e.b.ancestor_in(part, block)).collect();
    loops.dedup();
    for op in loops.into_iter().rev() {
        let start = InsertPoint::start(&e.b, e.b.body(tile));
        e.b.move_op(op, start);
    }
    tile
}

impl Parts {
    /// Moves the loops out of the tile, which is to go, and the emitter before them.
    pub fn open(e: &mut Emitter, tile: Op) -> Self {
        let ops = loops_in(&e.b, tile);
        ops.iter().for_each(|&op| e.b.move_op(op, InsertPoint::Before(tile)));
        e.go_before(ops.first().copied().unwrap_or(tile));
        Self { ops, tile }
    }

    pub fn are_stated(&self) -> bool {
        !self.ops.is_empty()
    }

    /// Runs `body` at each part, which must be within the `bounds` along its axes, and leaves the emitter after all.
    pub fn visit(&self, e: &mut Emitter, bounds: &[i64], body: Visitor) {
        visit_all(e, &self.ops, bounds, body);
        e.go_before(self.tile);
    }

    pub fn refuse(&self, e: &mut Emitter, reason: &str) {
        let error = e.b.error(self.tile, reason);
        e.refuse(error.help("change the lowering_config before iree-llvmcpu-tile, and leave its tiles as they are"));
    }
}

fn visit_all(e: &mut Emitter, ops: &[Op], bounds: &[i64], body: Visitor) {
    for &op in ops {
        if e.b.is(op, &TILE) {
            let inner = Parts::open(e, op);
            match tile::extents(e, op, bounds.len()) {
                Ok(extents) if extents.iter().zip(bounds).all(|(it, &most)| it.most <= most) => {
                    body(e, &extents, &inner)
                }
                Ok(_) => inner.refuse(e, "is larger than its level of the lowering_config"),
                Err(error) => e.refuse(error),
            }
        } else if holds_part(&e.b, op) {
            e.go_before(op);
            for block in e.b.child_blocks(op).collect::<Vec<_>>() {
                let inner = e.b.ops(block);
                let Some(&first) = inner.first() else { continue };
                e.enter(first, |e| visit_all(e, &inner, bounds, body));
            }
        }
    }
}
