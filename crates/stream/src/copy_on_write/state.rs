//! Finds where the bytes of a mutable global can be updated in place.
//!
//! That is so when the global is about to be replaced, and no value loaded from it elsewhere can still be in use.

use super::uses::{self, Uses};
use crate::host;
use tilery_dialects::{stream, util};
use tilery_ir::{HashMap, HashSet, Ir, Op, Traits, Use, Value};

pub(super) struct State {
    allowed: HashSet<(Op, u32)>,
}

impl State {
    pub fn new(ir: &Ir, module: Op, uses: &Uses) -> Self {
        let (mut borrowed, mut candidates) = (HashSet::default(), Vec::new());
        for block in host::blocks(ir, module) {
            for stretch in ir.ops(block).split(|&op| host::leaves_stretch(ir, op)) {
                let loads = loads_in(ir, stretch, uses);
                if loads.is_empty() {
                    continue;
                }
                let (inside, mut loaded): (HashSet<&Op>, _) = (stretch.iter().collect(), HashSet::default());
                let end = stretch.last().and_then(|&last| ir.next(last)).filter(|&end| ir.has(end, Traits::RETURN));
                for (&value, &name) in &loads {
                    let is_local = ir.uses(value).iter().all(|used| inside.contains(&used.op) || Some(used.op) == end);
                    if !loaded.insert(name) || !is_local || uses.is_shared(ir, value) {
                        borrowed.insert(name);
                    }
                }
                candidates.extend(uses_before_a_store(ir, stretch, &loads));
            }
        }
        candidates.retain(|(name, _)| !borrowed.contains(name));
        Self { allowed: candidates.into_iter().map(|(_, used)| (used.op, used.operand)).collect() }
    }

    /// Whether the use is of a value that its global gives up.
    pub fn may_take(&self, used: Use) -> bool {
        self.allowed.contains(&(used.op, used.operand))
    }
}

/// The resources loaded from mutable globals, and the globals' names.
fn loads_in<'a>(ir: &'a Ir, stretch: &[Op], uses: &Uses) -> HashMap<Value, &'a str> {
    let is_load = |&&op: &&Op| {
        ir.is(op, &util::GLOBAL_LOAD) && uses.is_mutable(ir, op) && stream::is_resource(ir.ty(ir.result(op)))
    };
    stretch.iter().filter(is_load).map(|&load| (ir.result(load), util::global_name(ir, load))).collect()
}

/// The uses of `loads` after which their global is sure to be replaced.
///
/// A read by the host makes the work before it run, and an assertion could then fail with the global half updated.
/// That does no harm if only spare bytes were written.
fn uses_before_a_store<'a>(ir: &Ir, stretch: &[Op], loads: &HashMap<Value, &'a str>) -> Vec<(&'a str, Use)> {
    let (mut replaced, mut appended, mut found) = (HashSet::default(), HashSet::default(), Vec::new());
    for &op in stretch.iter().rev() {
        if ir.is(op, &stream::RESOURCE_LOAD) || ir.is(op, &stream::PARAMETER_WRITE) {
            replaced.retain(|name| appended.contains(name));
        }
        for used in uses::of(ir, op) {
            let name = loads.get(&ir.operand(op, used.operand as usize));
            found.extend(name.filter(|&name| replaced.contains(name)).map(|&name| (name, used)));
        }
        if ir.is(op, &util::GLOBAL_STORE) {
            replaced.insert(util::global_name(ir, op));
            appended.extend(ir.attr(op, util::ONLY_APPENDED_ATTR).map(|_| util::global_name(ir, op)));
        }
    }
    found
}
