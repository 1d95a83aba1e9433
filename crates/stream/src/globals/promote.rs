//! Carries the values of mutable globals through branches and calls, so that only the outermost function loads and
//! stores them.

use super::{branches, updates};
use crate::host;
use std::collections::BTreeSet;
use tilery_dialects::globals::Effects;
use tilery_dialects::{function, imports, util};
use tilery_ir::{Block, Builder, HashMap, HashSet, InsertPoint, Ir, Op, Traits, Type, Value, reverse_postorder};
use tilery_passes::Pass;

pub static PROMOTE_GLOBALS: Pass = Pass::new(
    "tilery-stream-promote-globals",
    "Loads mutable globals at the start of a call, passes their values along, and stores them when it returns",
    |ir, module, _| {
        updates::mark_appends(ir, module);
        promote(ir, module);
        Ok(())
    },
);

/// The mutable globals of a function and all that it calls.
#[derive(Default)]
struct Carried {
    used: Vec<Op>,
    written: Vec<Op>,
}

struct Promotion {
    effects: Effects,
    carried: HashMap<Op, Carried>,
}

fn promote(ir: &mut Ir, module: Op) {
    let (effects, mut functions) = (Effects::new(ir, module), host::functions(ir, module));
    let calls = host::ops(ir, module).into_iter().filter(|&op| ir.has(op, Traits::CALL));
    let called: HashSet<Op> = calls.filter_map(|call| effects.target(call)).collect();
    // Input phases leave none of these: a signature that others rely on cannot change, nor can unknown code.
    // An import is no such code, since another module cannot reach these globals.
    let is_fixed = |&callee: &Op| match function::has_body(ir, callee) {
        true => !ir.is_private(callee),
        false => !imports::is_import(ir, callee),
    };
    let is_unreachable = |&function: &Op| {
        function::has_body(ir, function)
            && reverse_postorder(ir, ir.regions(function)[0]).len() < ir.child_blocks(function).count()
    };
    let has_regions = host::ops(ir, module).into_iter().any(|op| !ir.regions(op).is_empty());
    if has_regions || called.iter().any(is_fixed) || functions.iter().any(is_unreachable) {
        return;
    }
    let mutable = |globals: &BTreeSet<Op>| globals.iter().copied().filter(|&op| util::is_mutable(ir, op)).collect();
    let carried_by = |&function: &Op| {
        let touched = effects.of_function(function);
        (function, Carried { used: mutable(&(&touched.reads | &touched.writes)), written: mutable(&touched.writes) })
    };
    let promotion = Promotion { carried: functions.iter().map(carried_by).collect(), effects };
    functions.retain(|function| !promotion.carried[function].used.is_empty());
    for function in functions {
        let is_straight = ir.child_blocks(function).count() == 1
            && !ir.iter_ops(ir.body(function)).any(|op| ir.has(op, Traits::CALL));
        if called.contains(&function) || !is_straight {
            promotion.function(ir, function, called.contains(&function));
        }
    }
}

type Held = HashMap<Op, Value>;

fn name_of(ir: &Ir, global: Op) -> String {
    ir.symbol_name(global).expect("a global has a name").to_string()
}

fn types_of(ir: &Ir, globals: &[Op]) -> Vec<Type> {
    globals.iter().map(|&global| util::global_type(ir, global).clone()).collect()
}

fn values_of(held: &Held, globals: &[Op]) -> Vec<Value> {
    globals.iter().map(|global| held[global]).collect()
}

impl Promotion {
    fn function(&self, ir: &mut Ir, function: Op, is_called: bool) {
        let Carried { used, written } = &self.carried[&function];
        let (blocks, merged) = (reverse_postorder(ir, ir.regions(function)[0]), self.merges(ir, function));
        let mut entering = HashMap::<Block, Held>::default();
        entering.insert(blocks[0], used.iter().copied().zip(self.on_entry(ir, function, is_called)).collect());
        for block in blocks {
            let mut held = entering.remove(&block).expect("a block follows one of its predecessors");
            for &global in merged.get(&block).into_iter().flatten() {
                held.insert(global, ir.add_arg(block, util::global_type(ir, global).clone()));
            }
            ir.ops(block).into_iter().for_each(|op| self.visit(ir, op, &mut held));
            let end = ir.terminator(block);
            for (edge, next) in ir.successors(end).to_vec().into_iter().enumerate() {
                let passed = values_of(&held, merged.get(&next).map_or(&[], Vec::as_slice));
                ir.set_successor_operands(end, edge, &[ir.successor_operands(end, edge), &passed].concat());
                entering.entry(next).or_insert_with(|| held.clone());
            }
            if ir.has(end, Traits::RETURN) && is_called {
                ir.set_operands(end, &[ir.operands(end), &values_of(&held, written)].concat());
            } else if ir.has(end, Traits::RETURN) {
                for global in written {
                    let name = name_of(ir, *global);
                    util::store_global(&mut Builder::before(ir, end), &name, held[global]);
                }
            }
        }
        branches::remove_trivial_arguments(ir, function);
    }

    fn on_entry(&self, ir: &mut Ir, function: Op, is_called: bool) -> Vec<Value> {
        let (Carried { used, written }, entry) = (&self.carried[&function], ir.body(function));
        let types = types_of(ir, used);
        if !is_called {
            let (start, location) = (InsertPoint::start(ir, entry), ir.location(function).clone());
            let mut b = Builder::new(ir, start, location);
            let load = |(&global, ty)| {
                let name = name_of(&b, global);
                util::load_global(&mut b, &name, ty)
            };
            return used.iter().zip(types).map(load).collect();
        }
        let old = function::signature(ir, function).clone();
        let results = [old.results, types_of(ir, written)].concat();
        function::set_signature(ir, function, [old.inputs, types.clone()].concat(), results);
        ir.remove_attr(function, "arg_attrs");
        ir.remove_attr(function, "res_attrs");
        types.into_iter().map(|ty| ir.add_arg(entry, ty)).collect()
    }

    /// The globals whose value may depend on the way into each block.
    fn merges(&self, ir: &Ir, function: Op) -> HashMap<Block, Vec<Op>> {
        let (blocks, incoming) = (reverse_postorder(ir, ir.regions(function)[0]), branches::incoming(ir, function));
        let writes = |&block: &Block| {
            (block, ir.iter_ops(block).flat_map(|op| self.effects.of(ir, op).writes).collect::<HashSet<Op>>())
        };
        let writes: HashMap<Block, HashSet<Op>> = blocks.iter().map(writes).collect();
        let mut merges = HashMap::<Block, Vec<Op>>::default();
        for &global in &self.carried[&function].written {
            // The block that made the value with which each block ends.
            let (mut origins, mut merging) = (HashMap::<Block, Block>::default(), HashSet::default());
            let mut changed = true;
            while std::mem::take(&mut changed) {
                for &block in &blocks {
                    let before =
                        incoming.get(&block).into_iter().flatten().filter_map(|&(branch, _)| ir.block_of(branch));
                    let mut before = before.filter_map(|from| origins.get(&from).copied());
                    let first = before.next().unwrap_or(block);
                    if before.any(|other| other != first) && merging.insert(block) {
                        merges.entry(block).or_default().push(global);
                    }
                    let origin =
                        if merging.contains(&block) || writes[&block].contains(&global) { block } else { first };
                    changed |= origins.insert(block, origin) != Some(origin);
                }
            }
        }
        merges
    }

    /// The loads that `on_entry` built have no target, and so stay.
    fn visit(&self, ir: &mut Ir, op: Op, held: &mut Held) {
        let Some(target) = self.effects.target(op) else { return };
        if ir.is(op, &util::GLOBAL_LOAD) && held.contains_key(&target) {
            ir.replace_op(op, &[held[&target]]);
        } else if ir.is(op, &util::GLOBAL_STORE) && held.contains_key(&target) {
            held.insert(target, ir.operand(op, 0));
            ir.erase(op);
        } else if let Some(Carried { used, written }) = self.carried.get(&target).filter(|_| ir.has(op, Traits::CALL)) {
            let (def, callee, own) = (ir.def(op), name_of(ir, target), ir.types(ir.results(op)));
            let args = [ir.operands(op), &values_of(held, used)].concat();
            let types = [own.clone(), types_of(ir, written)].concat();
            let results = function::build_call(&mut Builder::before(ir, op), def, &callee, &args, &types);
            held.extend(written.iter().copied().zip(results[own.len()..].iter().copied()));
            ir.replace_op(op, &results[..own.len()]);
        }
    }
}
