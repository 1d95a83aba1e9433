//! Finds the code that runs on the host, as opposed to in a dispatch.

use tilery_dialects::{flow, function};
use tilery_ir::{Ir, Op, Traits};

/// The functions and initializers directly in the module that have a body.
pub(crate) fn functions(ir: &Ir, module: Op) -> Vec<Op> {
    let ops = ir.child_blocks(module).flat_map(|block| ir.iter_ops(block));
    ops.filter(|&op| ir.has(op, Traits::FUNCTION) && function::has_body(ir, op)).collect()
}

/// The ops within `root` in textual order, without the contents of dispatches and executables.
pub(crate) fn ops(ir: &Ir, root: Op) -> Vec<Op> {
    fn visit(ir: &Ir, op: Op, found: &mut Vec<Op>) {
        for inner in ir.child_blocks(op).flat_map(|block| ir.iter_ops(block)) {
            found.push(inner);
            if ![&flow::DISPATCH_REGION, &flow::DISPATCH_WORKGROUPS, &flow::EXECUTABLE].contains(&ir.def(inner)) {
                visit(ir, inner, found);
            }
        }
    }
    let mut found = Vec::new();
    visit(ir, root, &mut found);
    found
}
