//! Removes calls, exports and functions that a module can do without.

use tilery_dialects::vm;
use tilery_ir::{Ir, Op, SymbolTable, Traits};
use tilery_passes::{Pass, remove_dead_ops, remove_dead_symbols, remove_dead_symbols_except};

/// Marks a function or an import that is called for its results alone.
pub(crate) const NO_SIDE_EFFECTS: &str = "nosideeffects";

pub static DROP_UNUSED_CALLS: Pass = Pass::new(
    "iree-vm-drop-unused-calls",
    "Removes calls of nosideeffects functions whose results are unused",
    |ir, root, _| {
        crate::modules(ir, root).into_iter().for_each(|module| drop_calls(ir, module));
        Ok(())
    },
);

pub static DROP_DEAD_CODE: Pass = Pass::new(
    "tilery-vm-drop-dead-code",
    "Removes unused host ops, and the private functions, imports, globals and constants that nothing reaches",
    |ir, root, _| {
        let modules = crate::modules(ir, root);
        if modules.is_empty() {
            // Once converted, an unused division would stay for the failure that it might have.
            let members = ir.child_blocks(root).flat_map(|block| ir.iter_ops(block));
            let functions: Vec<Op> = members.filter(|&op| ir.has(op, Traits::FUNCTION)).collect();
            functions.into_iter().for_each(|function| remove_dead_ops(ir, function));
            remove_dead_symbols(ir, root);
        }
        // It may be exported later.
        modules.into_iter().for_each(|module| remove_dead_symbols_except(ir, module, &[vm::INIT_FUNCTION]));
        Ok(())
    },
);

pub static DROP_EMPTY_MODULE_INITIALIZERS: Pass = Pass::new(
    "iree-vm-drop-empty-module-initializers",
    "Removes __init and __deinit if they do nothing",
    |ir, root, _| {
        for module in crate::modules(ir, root) {
            [vm::INIT_FUNCTION, "__deinit"].into_iter().for_each(|name| drop_if_empty(ir, module, name));
        }
        Ok(())
    },
);

pub static DROP_EXCLUDED_EXPORTS: Pass =
    Pass::new("iree-vm-drop-excluded-exports", "Removes the exports that are marked emitc.exclude", |ir, root, _| {
        for export in ir.find_all(root, &vm::EXPORT) {
            if ir.attr(export, "emitc.exclude").is_some() {
                ir.erase(export);
            }
        }
        Ok(())
    });

fn drop_calls(ir: &mut Ir, module: Op) {
    if !ir.iter_ops(ir.body(module)).any(|member| ir.attr(member, NO_SIDE_EFFECTS).is_some()) {
        return;
    }
    let symbols = SymbolTable::new(ir, module);
    let mut pending = ir.descendants(module);
    while let Some(op) = pending.pop() {
        if !ir.is_live(op) || !ir.is_unused(op) || ir.has(op, Traits::TERMINATOR) {
            continue;
        }
        let has_no_effect = |callee| ir.attr(callee, NO_SIDE_EFFECTS).is_some();
        // Arithmetic goes too, as it may be all that uses another call.
        if ir.is_erasable(op) || crate::callee(ir, &symbols, op).is_some_and(has_no_effect) {
            pending.extend(ir.operands(op).iter().filter_map(|&operand| ir.producer(operand)));
            ir.erase(op);
        }
    }
}

fn drop_if_empty(ir: &mut Ir, module: Op, name: &str) {
    let Some(function) = ir.find_symbol(module, name).filter(|&op| ir.is(op, &vm::FUNC)) else { return };
    let first = ir.child_blocks(function).next().and_then(|entry| ir.first_op(entry));
    if !first.is_some_and(|op| ir.is(op, &vm::RETURN) && ir.operands(op).is_empty()) {
        return;
    }
    let refers = |&op: &Op| ir.symbol_references(op).iter().any(|path| *path == [name]);
    let users: Vec<Op> = ir.descendants(module).into_iter().filter(refers).collect();
    if users.iter().all(|&user| ir.str_attr(user, "export_name") == Some(name)) {
        users.into_iter().chain([function]).for_each(|op| ir.erase(op));
    }
}
