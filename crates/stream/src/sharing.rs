//! Marks the initializers that only the first of a module's contexts has to run.
//!
//! Until one calls another module or rank, initializers do the same in every context with the same parameters. So one can
//! be skipped, and its values taken from another context, if it has no other effect and nothing ever changes them. For
//! the bytes of an immutable global, copy-on-write has just seen to that; hand-written commands give no such promise.

use crate::host;
use tilery_abi::parameters::SHARED_KEY;
use tilery_dialects::{cf, function, stream, util};
use tilery_ir::{Attr, HashMap, HashSet, Ir, Op, SymbolTable, Traits};
use tilery_passes::Pass;

pub static MARK_SHARED_INITIALIZERS: Pass = Pass::new(
    "tilery-stream-mark-shared-initializers",
    "Marks the initializers that only compute immutable globals, so that contexts share their results",
    |ir, module, _| {
        shared(ir, module).into_iter().for_each(|initializer| ir.set_attr(initializer, SHARED_KEY, Attr::Unit));
        Ok(())
    },
);

fn shared(ir: &Ir, module: Op) -> Vec<Op> {
    let symbols = SymbolTable::new(ir, module);
    let mut initializers = host::functions(ir, module);
    initializers.retain(|&op| ir.is(op, &util::INITIALIZER));
    let mut writers: HashMap<&str, HashSet<Op>> = HashMap::default();
    for &initializer in &initializers {
        for store in ir.find_all(initializer, &util::GLOBAL_STORE) {
            writers.entry(util::global_name(ir, store)).or_default().insert(initializer);
        }
    }
    let is_own = |op: Op| {
        !stream::meets_other_ranks(ir, op) && (!ir.has(op, Traits::CALL) || defined_callee(ir, &symbols, op).is_some())
    };
    let alike = initializers.iter().take_while(|&&initializer| all_reached(ir, &symbols, initializer, is_own)).count();
    initializers.truncate(alike);
    initializers.retain(|&initializer| {
        let stores = ir.find_all(initializer, &util::GLOBAL_STORE);
        let is_final = |&store: &Op| {
            let ty = ir.ty(ir.operand(store, 0));
            writers[util::global_name(ir, store)].len() == 1 && (stream::is_resource(ty) || ty.is_scalar())
        };
        // The module's own bytes are shared as it is.
        let takes_memory = |&store: &Op| {
            let value = ir.operand(store, 0);
            stream::is_resource(ir.ty(value)) && ir.produced_by(value, &stream::RESOURCE_CONSTANT).is_none()
        };
        stores.iter().all(is_final) && stores.iter().any(takes_memory) && only_computes(ir, &symbols, initializer)
    });
    initializers
}

/// Whether it and all that it calls use no mutable global, and have no effect but to store to the others.
fn only_computes(ir: &Ir, symbols: &SymbolTable, initializer: Op) -> bool {
    all_reached(ir, symbols, initializer, |op| {
        if ir.is(op, &util::GLOBAL_LOAD) || ir.is(op, &util::GLOBAL_STORE) {
            return symbols.get(util::global_name(ir, op)).is_some_and(|global| !util::is_mutable(ir, global));
        }
        let on_own_bytes = [&stream::CMD_EXECUTE, &stream::CMD_FILL, &stream::CMD_COPY, &stream::CMD_DISPATCH];
        ir.has(op, Traits::CALL)
            || ir.is_erasable(op)
            || ir.has(op, Traits::TERMINATOR)
            || on_own_bytes.contains(&ir.def(op))
            || [&cf::ASSERT, &util::OPTIMIZATION_BARRIER].contains(&ir.def(op))
    })
}

fn defined_callee(ir: &Ir, symbols: &SymbolTable, call: Op) -> Option<Op> {
    symbols.get(function::callee(ir, call)).filter(|&callee| function::has_body(ir, callee))
}

/// Whether every op of the initializer, and of all that it calls, passes the test.
fn all_reached(ir: &Ir, symbols: &SymbolTable, initializer: Op, test: impl Fn(Op) -> bool) -> bool {
    let (mut pending, mut seen) = (vec![initializer], HashSet::default());
    while let Some(function) = pending.pop() {
        for op in ir.descendants(function) {
            if !test(op) {
                return false;
            }
            if ir.has(op, Traits::CALL) {
                pending.extend(defined_callee(ir, symbols, op).filter(|&callee| seen.insert(callee)));
            }
        }
    }
    true
}
