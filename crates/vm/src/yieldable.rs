//! Ends a block at each call that may be suspended, so that the place to resume is the start of a block.

use crate::annotate::YIELD;
use tilery_dialects::vm;
use tilery_ir::{Attr, Builder, Ir, Op, SymbolTable};
use tilery_passes::Pass;

pub static CONVERT_TO_YIELDABLE_CALLS: Pass = Pass::new(
    "iree-vm-convert-to-yieldable-calls",
    "Turns calls of functions that are marked vm.yield into yieldable calls",
    |ir, root, _| {
        for module in crate::modules(ir, root) {
            let symbols = SymbolTable::new(ir, module);
            // Backwards, so that each op moves to another block only once.
            for call in ir.descendants(module).into_iter().rev() {
                let is_plain = ir.is(call, &vm::CALL) || ir.is(call, &vm::CALL_VARIADIC);
                if is_plain && crate::callee(ir, &symbols, call).is_some_and(|callee| ir.attr(callee, YIELD).is_some())
                {
                    convert(ir, call);
                }
            }
        }
        Ok(())
    },
);

fn convert(ir: &mut Ir, call: Op) {
    // The regions of other dialects may have to stay one block.
    let in_function = ir.parent(call).is_some_and(|parent| ir.def(parent).dialect() == "vm");
    let Some(next) = ir.next(call).filter(|_| in_function) else { return };
    let def = if ir.is(call, &vm::CALL) { &vm::CALL_YIELDABLE } else { &vm::CALL_VARIADIC_YIELDABLE };
    let (operands, types) = (ir.operands(call).to_vec(), ir.types(ir.results(call)));
    let attrs = ir.attrs(call).clone().with("result_types", Attr::array(types.clone()));
    let resumption = ir.split_block_before(next);
    let results: Vec<_> = types.into_iter().map(|ty| ir.add_arg(resumption, ty)).collect();
    Builder::before(ir, call).op(def).operands(&operands).attrs(attrs).successor(resumption).build();
    ir.replace_op(call, &results);
}
