//! A `memref.global` becomes a tensor, which a function loads when it starts and stores when others may look.

use super::accesses;
use crate::mlir::unfoldable::constant_of_any_sign;
use tilery_dialects::bufferization::{materialize_in_buffer, to_buffer, to_tensor};
use tilery_dialects::memref::global::{self, GET_GLOBAL, GLOBAL};
use tilery_dialects::memref::layout::tensor_type;
use tilery_dialects::{cf, control, parameter, util};
use tilery_ir::{Attr, Builder, HashMap, InsertPoint, Ir, Op, SymbolTable, Traits};

/// Leaves one `memref.get_global` of each global, so that its memory is one root.
pub(super) fn gather_at_entry(ir: &mut Ir, function: Op) {
    let mut first: HashMap<String, Op> = HashMap::default();
    for op in ir.find_all(function, &GET_GLOBAL) {
        match *first.entry(global::global_name(ir, op).to_string()).or_insert(op) {
            kept if kept == op => ir.move_op(op, InsertPoint::start(ir, ir.body(function))),
            kept => ir.replace_op(op, &[ir.result(kept)]),
        }
    }
}

pub(super) fn load_and_store(ir: &mut Ir, symbols: &SymbolTable, function: Op) {
    let (written, steps) = (accesses::written_within(ir, function), control::steps(ir, function));
    let calls: Vec<Op> = steps.iter().copied().filter(|&op| ir.has(op, Traits::CALL)).collect();
    // In a loop, a store before each assertion would keep the update from being done in place.
    let may_stop = |op: Op| ir.is(op, &cf::ASSERT) && !ir.ancestors(op).any(|outer| ir.has(outer, Traits::LOOP));
    let exits =
        steps.iter().copied().filter(|&op| ir.has(op, Traits::RETURN) || ir.has(op, Traits::CALL) || may_stop(op));
    let exits: Vec<Op> = exits.collect();
    for op in ir.find_all(function, &GET_GLOBAL) {
        let (name, buffer) = (global::global_name(ir, op).to_string(), ir.result(op));
        let (global, ty) = (symbols.get(&name).expect("the global exists"), ir.ty(buffer).clone());
        if written.contains(&buffer) {
            for &exit in &exits {
                let b = &mut Builder::before(ir, exit);
                let held = to_tensor(b, buffer);
                util::store_global(b, &name, held);
            }
        }
        let b = &mut Builder::before(ir, op);
        for &call in &calls[..if global::is_constant(b, global) { 0 } else { calls.len() }] {
            let b = &mut b.at(InsertPoint::after(b, call));
            let held = util::load_global(b, &name, tensor_type(&ty));
            materialize_in_buffer(b, held, buffer);
        }
        let held = match constant_contents(b, global) {
            Some(value) => constant_of_any_sign(b, value),
            None => util::load_global(b, &name, tensor_type(&ty)),
        };
        let local = to_buffer(b, held, ty);
        b.replace_op(op, &[local]);
    }
}

fn constant_contents(ir: &Ir, global: Op) -> Option<Attr> {
    ir.attr(global, "initial_value")
        .filter(|value| global::is_constant(ir, global) && value.as_dense().is_some())
        .cloned()
}

pub(super) fn import(ir: &mut Ir, module: Op) {
    for op in ir.ops(ir.body(module)) {
        if !ir.is(op, &GLOBAL) {
            continue;
        }
        if constant_contents(ir, op).is_none() {
            let name = ir.symbol_name(op).expect("a global has a name").to_string();
            let ty = tensor_type(util::global_type(ir, op));
            let value = match ir.attr(op, "initial_value") {
                None => Some(parameter::named("", &name, ty.clone())),
                Some(Attr::Unit) => None,
                value => value.cloned(),
            };
            let global = util::global(&mut Builder::before(ir, op), &name, ty, value);
            if !global::is_constant(ir, op) {
                ir.set_attr(global, "is_mutable", Attr::Unit);
            }
        }
        ir.erase(op);
    }
}
