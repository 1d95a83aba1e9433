//! How linalg's ops treat their outputs, which matters once those are buffers.

use super::aggregate::SOFTMAX;
use super::{FILL, GENERIC, Generic, as_generic, inputs};
use tilery_ir::{AffineMap, Ir, Op};

/// Whether the op has inputs and outputs, and a form on memrefs.
pub fn has_destinations(ir: &Ir, op: Op) -> bool {
    let ends_in_outputs = |port: &tilery_ir::definition::Port| ["outputs", "operands"].contains(&port.name);
    let def = ir.def(op);
    *def == SOFTMAX
        || (def.dialect() == "linalg" && !def.regions.is_empty() && def.operands.iter().any(ends_in_outputs))
}

/// The map of each operand. `None` for the ops that touch each element of each operand in one order.
fn maps(ir: &Ir, op: Op) -> Option<Vec<AffineMap>> {
    let generic = if ir.is(op, &GENERIC) { Some(Generic::of(ir, op)) } else { as_generic(ir, op) };
    generic.map(|generic| generic.maps)
}

/// Whether the result that goes to the operand `output` owes nothing to what that held.
pub fn overwrites(ir: &Ir, op: Op, output: usize) -> bool {
    debug_assert!(output >= inputs(ir, op).len());
    ir.is(op, &SOFTMAX)
        || ir.is(op, &FILL)
        || maps(ir, op)
            .is_some_and(|maps| maps[output].is_permutation() && ir.uses(ir.args(ir.body(op))[output]).is_empty())
}

/// Whether the two operands may be one buffer: each element is then read before it is written, and not again.
pub fn works_in_place(ir: &Ir, op: Op, input: usize, output: usize) -> bool {
    input < inputs(ir, op).len()
        && maps(ir, op).is_none_or(|maps| maps[input] == maps[output] && maps[output].is_permutation())
}
