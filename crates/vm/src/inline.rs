//! Replaces calls of small functions by their bodies.
//!
//! A function that may fail, yield or report to the host stays, so that backtraces and hooks see its frame. So does one
//! that still calls another, which rules out recursion.

use tilery_dialects::function::{has_body, signature};
use tilery_dialects::{scf, util, vm};
use tilery_ir::{HashMap, Ir, Op, SymbolTable, Traits};
use tilery_passes::{ControlFlowOps, Pass, inline_call};

/// The attributes by which a function refuses to be inlined.
pub(crate) const NO_INLINE: &str = "noinline";
pub(crate) const POLICY: &str = "inlining_policy";

/// Beyond this, a call costs little beside the body.
const LARGEST_CALLEE: usize = 48;
/// Keeps a caller far from the limits that bytecode sets on blocks and registers.
const LARGEST_CALLER: usize = 4096;

pub static INLINE: Pass =
    Pass::new("tilery-vm-inline", "Inlines small functions that cannot fail or yield", |ir, root, _| {
        crate::modules(ir, root).into_iter().for_each(|module| inline(ir, module));
        Ok(())
    });

fn inline(ir: &mut Ir, module: Op) {
    let functions = crate::functions(ir, module);
    let mut ready: Vec<Op> = functions.iter().copied().filter(|&function| is_inlinable(ir, function)).collect();
    if ready.is_empty() {
        return;
    }
    let symbols = SymbolTable::new(ir, module);
    let (mut calls, mut sizes) = (HashMap::<Op, Vec<(Op, Op)>>::default(), HashMap::default());
    for caller in functions {
        let ops = ir.descendants(caller);
        sizes.insert(caller, ops.len());
        for call in ops.into_iter().rev().filter(|&op| ir.is(op, &vm::CALL) && ir.parent(op) == Some(caller)) {
            crate::callee(ir, &symbols, call)
                .into_iter()
                .for_each(|to| calls.entry(to).or_default().push((caller, call)));
        }
    }
    // A function may have any number of blocks, so no region is ever nested.
    let joints = ControlFlowOps { branch: &vm::BR, nest: &scf::EXECUTE_REGION, leave: &scf::YIELD };
    while let Some(callee) = ready.pop() {
        for (caller, call) in calls.remove(&callee).unwrap_or_default() {
            let size = sizes[&caller] + sizes[&callee];
            if size <= LARGEST_CALLER && has_exact_types(ir, call, callee) {
                inline_call(ir, call, callee, &joints);
                sizes.insert(caller, size);
                ready.extend(is_inlinable(ir, caller).then_some(caller));
            }
        }
    }
}

fn is_inlinable(ir: &Ir, function: Op) -> bool {
    let never = ir.attr(function, POLICY).is_some_and(|policy| policy.as_instance(&util::INLINE_NEVER).is_some());
    // The runtime finds functions by their reflection, and only `__init` may store to an immutable global.
    let is_marked =
        [NO_INLINE, "iree.reflection", crate::annotate::YIELD].iter().any(|mark| ir.attr(function, mark).is_some());
    if never || is_marked || !ir.is(function, &vm::FUNC) || ir.symbol_name(function) == Some(vm::INIT_FUNCTION) {
        return false;
    }
    let mut ops = ir.child_blocks(function).flat_map(|block| ir.iter_ops(block)).enumerate();
    has_body(ir, function) && ops.all(|(count, op)| count < LARGEST_CALLEE && is_quiet(ir, op))
}

fn is_quiet(ir: &Ir, op: Op) -> bool {
    let stores = ir.name(op).starts_with("vm.global.store.") && ir.attr(op, "global").is_some();
    stores
        || [&vm::BR, &vm::COND_BR, &vm::BR_TABLE, &vm::RETURN].contains(&ir.def(op))
        || (ir.is_erasable(op) && !ir.has(op, Traits::TERMINATOR))
}

/// A call or a return may forget the type of a reference, which the ops around it rely on.
fn has_exact_types(ir: &Ir, call: Op, callee: Op) -> bool {
    let results = ir.types(ir.results(call));
    let mut returns = ir.child_blocks(callee).map(|block| ir.terminator(block)).filter(|&op| ir.is(op, &vm::RETURN));
    ir.types(ir.operands(call)) == signature(ir, callee).inputs
        && returns.all(|op| ir.types(ir.operands(op)) == results)
}
