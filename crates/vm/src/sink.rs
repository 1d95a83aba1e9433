//! Defines values as late as can be, so that a frame needs fewer registers, at the price of more code.

use crate::constants::is_constant;
use crate::convert::target::Target;
use tilery_dialects::vm;
use tilery_ir::{Builder, InsertPoint, Ir, Mapping, Op, SymbolTable, Traits, Value};
use tilery_passes::Pass;

/// A global with more uses than this is loaded once.
const FEW_USES: usize = 4;

pub static SINK_DEFINING_OPS: Pass =
    Pass::new("iree-vm-sink-defining-ops", "Moves ops with few uses to just before those uses", |ir, root, _| {
        sink(ir, root);
        Ok(())
    });

/// The same step within the pipeline, where it is taken only on request.
pub(crate) static SINK_FOR_STACK_SIZE: Pass =
    Pass::new(SINK_DEFINING_OPS.name, SINK_DEFINING_OPS.summary, |ir, root, options| {
        if Target::new(options)?.for_stack_size {
            sink(ir, root);
        }
        Ok(())
    });

pub(crate) fn sink(ir: &mut Ir, root: Op) {
    for module in crate::modules(ir, root) {
        let symbols = SymbolTable::new(ir, module);
        // Backwards, so that a chain of ops follows its last link.
        for op in ir.descendants(module).into_iter().rev() {
            let &[result] = ir.results(op) else { continue };
            if is_constant(ir, op) || (ir.uses(result).len() <= FEW_USES && loads_fixed_value(ir, &symbols, op)) {
                repeat_before_users(ir, op);
            } else if let [user] = ir.users(result)[..]
                && ir.block_of(user) == ir.block_of(op)
                && costs_nothing_to_delay(ir, op)
            {
                ir.move_op(op, InsertPoint::Before(user));
            }
        }
    }
}

fn loads_fixed_value(ir: &Ir, symbols: &SymbolTable, op: Op) -> bool {
    let global = ir.attr(op, "global").and_then(|name| symbols.resolve(ir, name));
    let may_store = |function| !ir.is(function, &vm::FUNC) || ir.symbol_name(function) == Some(vm::INIT_FUNCTION);
    global.is_some_and(|global| ir.attr(global, "is_mutable").is_none()) && !ir.parent(op).is_some_and(may_store)
}

/// Its operands then live longer, so only one may need a register. A reference may be discarded meanwhile.
fn costs_nothing_to_delay(ir: &Ir, op: Op) -> bool {
    let needs_register = |&&value: &&Value| !ir.producer(value).is_some_and(|op| is_constant(ir, op));
    ir.is_pure(op)
        && !ir.has(op, Traits::MAY_TRAP)
        && ir.operands(op).iter().filter(needs_register).count() <= 1
        && !ir.operands(op).iter().any(|&operand| vm::is_ref(ir.ty(operand)))
}

fn repeat_before_users(ir: &mut Ir, op: Op) {
    let value = ir.result(op);
    for user in ir.users(value) {
        let copy = Builder::before(ir, user).clone_op(op, &mut Mapping::default());
        let copy = ir.result(copy);
        for index in 0..ir.operands(user).len() {
            if ir.operand(user, index) == value {
                ir.set_operand(user, index, copy);
            }
        }
    }
    ir.erase(op);
}
