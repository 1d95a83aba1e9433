//! Finds where the bytes of a mutable global can be updated in place.
//!
//! That is so in a function that loads it once and is sure to replace it, if no other function can be holding its value,
//! and nothing can fail once the bytes have changed.

use super::uses::{Uses, edge_of};
use crate::globals::branches;
use crate::globals::updates::{self, Exposure};
use crate::host;
use tilery_dialects::{function, stream, util};
use tilery_ir::{Block, HashMap, HashSet, Ir, Op, Traits, Use};

pub(super) struct State {
    allowed: HashSet<(Op, u32)>,
}

impl State {
    pub fn new(ir: &Ir, module: Op, uses: &Uses) -> Self {
        let calls = host::ops(ir, module).into_iter().filter(|&op| ir.has(op, Traits::CALL));
        let called: HashSet<&str> = calls.map(|call| function::callee(ir, call)).collect();
        let (mut borrowed, mut candidates) = (HashSet::default(), Vec::new());
        for function in host::functions(ir, module) {
            let loads = loads_in(ir, function, uses);
            if ir.symbol_name(function).is_some_and(|name| called.contains(name)) {
                let stores = ir.find_all(function, &util::GLOBAL_STORE);
                borrowed.extend(loads.into_keys().chain(stores.into_iter().map(|store| util::global_name(ir, store))));
                continue;
            }
            // An initializer may give the bytes to an immutable global too.
            let is_kept = |&load: &Op| ir.is(function, &util::INITIALIZER) && uses.is_shared(ir, ir.result(load));
            borrowed.extend(loads.iter().filter(|(_, loads)| loads.iter().any(is_kept)).map(|(&name, _)| name));
            candidates.extend(uses_given_up(ir, function, &loads));
        }
        candidates.retain(|(name, _)| !borrowed.contains(name));
        Self { allowed: candidates.into_iter().map(|(_, used)| (used.op, used.operand)).collect() }
    }

    /// Whether the use is of a value that its global gives up.
    pub fn may_take(&self, used: Use) -> bool {
        self.allowed.contains(&(used.op, used.operand))
    }
}

/// The loads of resources from mutable globals, by the globals' names.
fn loads_in<'a>(ir: &'a Ir, function: Op, uses: &Uses) -> HashMap<&'a str, Vec<Op>> {
    let mut loads = HashMap::<&str, Vec<Op>>::default();
    for load in ir.find_all(function, &util::GLOBAL_LOAD) {
        if uses.is_mutable(ir, load) && stream::is_resource(ir.ty(ir.result(load))) {
            loads.entry(util::global_name(ir, load)).or_default().push(load);
        }
    }
    loads
}

fn uses_given_up<'a>(ir: &Ir, function: Op, loads: &HashMap<&'a str, Vec<Op>>) -> Vec<(&'a str, Use)> {
    if loads.is_empty() {
        return Vec::new();
    }
    let stored_before = |end: Op| -> HashSet<&str> {
        let earlier = std::iter::successors(ir.previous(end), |&op| ir.previous(op));
        let stores = earlier.take_while(|&op| ir.is(op, &util::GLOBAL_STORE));
        stores.map(|store| util::global_name(ir, store)).collect()
    };
    let ends: Vec<(Op, HashSet<&str>)> =
        function::returns(ir, function).into_iter().map(|end| (end, stored_before(end))).collect();
    let (exposure, mut found) = (Exposure::new(ir, function, |op| updates::may_fail(ir, op)), Vec::new());
    for (&name, loads) in loads {
        let &[load] = &loads[..] else { continue };
        if ir.block_of(load) != Some(ir.body(function)) {
            continue;
        }
        let keeping = ends.iter().filter(|(_, stored)| !stored.contains(name)).filter_map(|&(end, _)| ir.block_of(end));
        let keeping: Vec<Block> = keeping.collect();
        let mut may_keep = branches::leading_to(ir, function, &keeping);
        may_keep.extend(keeping);
        let is_safe = |&&used: &&Use| {
            let place = edge_of(ir, used).map(|edge| ir.successors(used.op)[edge]).or(ir.block_of(used.op));
            !place.is_some_and(|place| may_keep.contains(&place))
                && !exposure.includes_any(&updates::updates_after(ir, &[used]))
        };
        found.extend(ir.uses(ir.result(load)).iter().filter(is_safe).map(|&used| (name, used)));
    }
    found
}
