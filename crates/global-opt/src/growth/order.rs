//! What may happen to a global between two ops.

use super::appends::untied;
use tilery_dialects::util;
use tilery_ir::{Block, HashMap, HashSet, Ir, Op, Traits, Value};

/// Some ops that change a global: how many of them each op is or holds.
pub(super) struct Writers(HashMap<Op, usize>);

impl Writers {
    pub fn new(ir: &Ir, writers: impl IntoIterator<Item = Op>) -> Self {
        let mut counts = HashMap::default();
        for writer in writers {
            let outer = ir.ancestors(writer).filter(|&outer| outer != writer);
            outer.chain([writer]).for_each(|op| *counts.entry(op).or_default() += 1);
        }
        Self(counts)
    }

    pub fn are_in(&self, op: Op) -> bool {
        self.0.contains_key(&op)
    }

    /// Whether none runs after `first` and before `last`, nor in `last`'s place, as in another branch.
    pub fn none_between(&self, ir: &Ir, first: Op, last: Op) -> bool {
        let mut here = last;
        loop {
            here = match (ir.previous(here), ir.parent(here)) {
                (Some(previous), _) if previous == first => return true,
                (Some(previous), _) if !self.are_in(previous) => previous,
                (None, Some(outer)) if !ir.has(outer, Traits::FUNCTION) => {
                    let runs_once = ir.has(outer, Traits::SINGLE_BLOCK) && !ir.has(outer, Traits::LOOP);
                    if self.0.get(&outer) != self.0.get(&last).filter(|_| runs_once) {
                        return false;
                    }
                    outer
                }
                _ => return false,
            }
        }
    }
}

fn holds_host_code(ir: &Ir, op: Op) -> bool {
    ir.has(op, Traits::FUNCTION) || (ir.def(op).dialect() == "scf" && !ir.regions(op).is_empty())
}

/// Whether the host branches at the op, and so runs the work and the stores that it has put off.
pub(super) fn ends_stretch(ir: &Ir, op: Op) -> bool {
    ir.has(op, Traits::CALL) || holds_host_code(ir, op)
}

/// The op itself, or the outermost op around it that a kernel computes.
pub(super) fn on_host(ir: &Ir, op: Op) -> Op {
    let outer = std::iter::successors(Some(op), |&op| ir.parent(op).filter(|_| !ir.has(op, Traits::FUNCTION)));
    outer.filter(|&outer| !holds_host_code(ir, outer)).last().unwrap_or(op)
}

/// Leaves one load and one store of each of the named globals in a stretch, so that several appends are one.
pub(super) fn forward_stores(ir: &mut Ir, module: Op, names: &HashSet<String>) {
    let hosts = ir.descendants(module).into_iter().filter(|&op| holds_host_code(ir, op));
    for block in hosts.flat_map(|op| ir.child_blocks(op)).collect::<Vec<Block>>() {
        let mut held = HashMap::<String, (Value, Option<Op>)>::default();
        for op in ir.ops(block) {
            let is_load = ir.is(op, &util::GLOBAL_LOAD);
            if ends_stretch(ir, op) {
                held.clear();
            } else if (is_load || ir.is(op, &util::GLOBAL_STORE)) && names.contains(util::global_name(ir, op)) {
                let name = util::global_name(ir, op).to_string();
                if !is_load && held.get(&name) == Some(&(untied(ir, ir.operand(op, 0)), None)) {
                    ir.erase(op);
                } else if !is_load {
                    let overwritten = held.insert(name, (ir.operand(op, 0), Some(op)));
                    overwritten.and_then(|(_, store)| store).into_iter().for_each(|store| ir.erase(store));
                } else if let Some(&(value, _)) = held.get(&name) {
                    ir.replace_op(op, &[value]);
                } else {
                    held.insert(name, (ir.result(op), None));
                }
            }
        }
    }
}
