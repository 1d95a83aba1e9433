//! Reads constant bytes directly, where a global only ever holds a reference to them.

use tilery_dialects::vm;
use tilery_ir::{Attr, Builder, HashMap, HashSet, Ir, Op, SymbolTable};
use tilery_passes::Pass;

pub static RESOLVE_RODATA_LOADS: Pass = Pass::new(
    "iree-vm-resolve-rodata-loads",
    "Replaces loads of immutable globals with the constant bytes that they hold",
    |ir, root, _| {
        crate::modules(ir, root).into_iter().for_each(|module| resolve(ir, module));
        Ok(())
    },
);

const LOAD: &str = "vm.global.load.ref";
const STORE: &str = "vm.global.store.ref";

fn resolve(ir: &mut Ir, module: Op) {
    let is_fixed_buffer = |&global: &Op| {
        ir.is(global, vm::global_def(&vm::buffer()))
            && ir.attr(global, "is_mutable").is_none()
            && ir.attr(global, "type").and_then(Attr::as_type).and_then(vm::object_type) == Some(&vm::buffer())
    };
    let globals: Vec<Op> = ir.iter_ops(ir.body(module)).filter(is_fixed_buffer).collect();
    if globals.is_empty() {
        return;
    }
    let symbols = SymbolTable::new(ir, module);
    let mut accesses: HashMap<Op, Vec<Op>> = HashMap::default();
    for op in ir.descendants(module) {
        accessed(ir, &symbols, op).into_iter().for_each(|global| accesses.entry(global).or_default().push(op));
    }
    let set_in_time = stored_before_any_load(ir, module, &symbols, &accesses);
    for global in globals {
        let Some(accesses) = accesses.get(&global) else { continue };
        let (stores, loads): (Vec<Op>, Vec<Op>) = accesses.iter().partition(|&&op| ir.name(op) == STORE);
        let rodata = stores.first().and_then(|&store| stored_rodata(ir, store)).cloned();
        let is_certain = |&store: &Op| {
            rodata.is_some() && stored_rodata(ir, store) == rodata.as_ref() && set_in_time.contains(&global)
        };
        // Anything can be stored through an address.
        if loads.iter().any(|&op| ir.name(op) != LOAD) || !stores.iter().all(is_certain) {
            continue;
        }
        for load in loads {
            let (ty, mut b) = (ir.ty(ir.result(load)).clone(), Builder::before(ir, load));
            let constant = match &rodata {
                Some(rodata) => b.op(vm::instruction("const.ref.rodata")).attr("rodata", rodata.clone()),
                None => b.op(vm::instruction("const.ref.zero")),
            };
            let constant = constant.value(ty);
            ir.replace_op(load, &[constant]);
        }
        stores.into_iter().for_each(|store| ir.erase(store));
        if ir.is_private(global) {
            ir.erase(global);
        }
    }
}

fn accessed(ir: &Ir, symbols: &SymbolTable, op: Op) -> Option<Op> {
    symbols.resolve(ir, ir.attr(op, "global")?)
}

fn stored_rodata(ir: &Ir, store: Op) -> Option<&Attr> {
    ir.attr(ir.produced_by(ir.operand(store, 0), vm::instruction("const.ref.rodata"))?, "rodata")
}

/// The globals that no load can find still null.
fn stored_before_any_load(ir: &Ir, module: Op, symbols: &SymbolTable, accesses: &HashMap<Op, Vec<Op>>) -> HashSet<Op> {
    let initializers = ir.iter_ops(ir.body(module)).filter(|&op| ir.is(op, &vm::INITIALIZER));
    let in_function = |&op: &Op| ir.parent(op).is_some_and(|parent| ir.is(parent, &vm::FUNC));
    let (mut stored, mut loaded, mut has_called) = (HashSet::default(), HashSet::default(), false);
    for part in initializers.chain(symbols.get(vm::INIT_FUNCTION)) {
        for op in ir.descendants(part) {
            has_called |= crate::callee(ir, symbols, op).is_some_and(|callee| ir.is(callee, &vm::FUNC));
            let Some(global) = accessed(ir, symbols, op) else { continue };
            if ir.name(op) != STORE {
                loaded.insert(global);
                continue;
            }
            let may_be_late = loaded.contains(&global) || (has_called && accesses[&global].iter().any(in_function));
            if !may_be_late && ir.block_of(op) == Some(ir.body(part)) {
                stored.insert(global);
            }
        }
    }
    stored
}
