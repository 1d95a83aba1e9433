//! Leaves at most one load and one store of a global between two calls or branches, with the stores last.
//!
//! So stores do not split the work, and a stretch that fails changes none of its globals.

use crate::host;
use tilery_dialects::util;
use tilery_ir::{Block, HashMap, InsertPoint, Ir, Op, Value};
use tilery_passes::Pass;

pub static SIMPLIFY_GLOBAL_ACCESSES: Pass = Pass::new(
    "iree-util-simplify-global-accesses",
    "Merges the loads and stores of each global between calls and branches, and moves the stores last",
    |ir, module, _| {
        host::blocks(ir, module).into_iter().for_each(|block| simplify(ir, block));
        Ok(())
    },
);

fn simplify(ir: &mut Ir, block: Block) {
    let (mut held, mut stores) = (HashMap::<String, Value>::default(), Vec::<Op>::new());
    let mut last_stores = HashMap::<String, Op>::default();
    for op in ir.ops(block) {
        if ir.is(op, &util::GLOBAL_LOAD) {
            let value = *held.entry(util::global_name(ir, op).to_string()).or_insert(ir.result(op));
            if value != ir.result(op) {
                ir.replace_op(op, &[value]);
            }
        } else if ir.is(op, &util::GLOBAL_STORE) {
            let (name, value) = (util::global_name(ir, op).to_string(), ir.operand(op, 0));
            if held.insert(name.clone(), value) == Some(value) {
                ir.erase(op);
                continue;
            }
            stores.push(op);
            if let Some(overwritten) = last_stores.insert(name, op) {
                ir.erase(overwritten);
            }
        } else if host::leaves_stretch(ir, op) {
            stores.retain(|&store| ir.is_live(store));
            stores.drain(..).for_each(|store| ir.move_op(store, InsertPoint::Before(op)));
            (held, last_stores) = Default::default();
        }
    }
}
