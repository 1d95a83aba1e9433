//! Removes needless loads and stores, and moves the other stores to where they do not split the work.

use crate::host;
use tilery_dialects::globals::redundant_accesses;
use tilery_dialects::util;
use tilery_ir::{Block, InsertPoint, Ir};
use tilery_passes::Pass;

pub static SIMPLIFY_GLOBAL_ACCESSES: Pass = Pass::new(
    "iree-util-simplify-global-accesses",
    "Merges the loads and stores of each global, and moves the stores down to the next call or branch",
    |ir, module, _| {
        for redundant in redundant_accesses(ir, module) {
            ir.replace_op(redundant.access, &redundant.replacement);
        }
        host::blocks(ir, module).into_iter().for_each(|block| move_stores_last(ir, block));
        Ok(())
    },
);

/// No load follows a store of its global within a stretch, since it would have been redundant.
fn move_stores_last(ir: &mut Ir, block: Block) {
    let mut stores = Vec::new();
    for op in ir.ops(block) {
        if ir.is(op, &util::GLOBAL_STORE) {
            stores.push(op);
        } else if host::leaves_stretch(ir, op) {
            stores.drain(..).for_each(|store| ir.move_op(store, InsertPoint::Before(op)));
        }
    }
}
