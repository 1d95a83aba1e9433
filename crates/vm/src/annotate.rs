//! Marks what each function asks of the runtime, itself or through the functions that it calls.

use tilery_dialects::vm;
use tilery_ir::{Attr, HashMap, Ir, Op, SymbolTable, Traits, Value};
use tilery_passes::Pass;

/// It may be suspended.
pub(crate) const YIELD: &str = "vm.yield";
/// It may fail while it holds references.
const UNWIND: &str = "vm.unwind";

pub static ANNOTATE_FUNCTIONS: Pass = Pass::new(
    "iree-vm-annotate-functions",
    "Marks the functions that may yield, and those that may fail while they hold references",
    |ir, root, _| {
        crate::modules(ir, root).into_iter().for_each(|module| annotate(ir, module));
        Ok(())
    },
);

fn annotate(ir: &mut Ir, module: Op) {
    let (symbols, members) = (SymbolTable::new(ir, module), ir.ops(ir.body(module)));
    let marked = |mark| members.iter().copied().filter(|&op| ir.attr(op, mark).is_some()).collect::<Vec<_>>();
    let (mut yielding, mut unwinding) = (marked(YIELD), marked(UNWIND));
    let mut callers: HashMap<Op, Vec<Op>> = HashMap::default();
    for &function in members.iter().filter(|&&op| ir.is(op, &vm::FUNC)) {
        let ops = ir.descendants(function);
        for callee in ops.iter().filter_map(|&op| crate::callee(ir, &symbols, op)) {
            callers.entry(callee).or_default().push(function);
        }
        if ops.iter().any(|&op| ir.is(op, &vm::YIELD)) {
            yielding.push(function);
        }
        let is_ref = |&value: &Value| vm::is_ref(ir.ty(value));
        let holds_references = ir.child_blocks(function).flat_map(|block| ir.args(block)).any(is_ref)
            || ops.iter().flat_map(|&op| ir.results(op)).any(is_ref);
        if holds_references && ops.iter().any(|&op| may_fail(ir, op)) {
            unwinding.push(function);
        }
    }
    for (mark, mut pending) in [(YIELD, yielding), (UNWIND, unwinding)] {
        while let Some(function) = pending.pop() {
            ir.set_attr(function, mark, Attr::Unit);
            pending.extend(callers.remove(&function).into_iter().flatten());
        }
    }
}

fn may_fail(ir: &Ir, op: Op) -> bool {
    let words: Vec<&str> = ir.name(op).split('.').skip(1).collect();
    ir.has(op, Traits::MAY_TRAP)
        || matches!(
            words[..],
            ["fail" | "cond_fail" | "check" | "call" | "buffer" | "list", ..]
                | ["global", _, "indirect", _]
                | ["cast", "any", "ref"]
        )
}
