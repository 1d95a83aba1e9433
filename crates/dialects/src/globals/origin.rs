//! Tells the tensors whose bytes may be those of a mutable global.

use crate::{flow, linalg_ext, scf, tensor, util};
use tilery_ir::{Ir, Value, ValueOrigin};

/// Whether `tensor` is loaded from a mutable global, perhaps with updates that can be made in place.
pub fn is_state(ir: &Ir, tensor: Value) -> bool {
    let first = std::iter::successors(Some(tensor), |&later| before_update(ir, later)).last().unwrap_or(tensor);
    let global = |load| ir.find_symbol(ir.enclosing_symbol_table(load)?, util::global_name(ir, load));
    ir.produced_by(first, &util::GLOBAL_LOAD).and_then(global).is_some_and(|global| util::is_mutable(ir, global))
}

fn before_update(ir: &Ir, tensor: Value) -> Option<Value> {
    let (op, position) = match ir.origin(tensor) {
        ValueOrigin::Result(op, position) => (op, position),
        ValueOrigin::Argument(block, position) => {
            let owner = ir.block_owner(block)?;
            (owner, position.checked_sub(usize::from(ir.is(owner, &scf::FOR)))?)
        }
        ValueOrigin::Pending => return None,
    };
    let earlier = match ir.def(op) {
        def if def == &scf::FOR => ir.port(op, "initArgs"),
        def if def == &scf::WHILE || def == &flow::TENSOR_RESHAPE => ir.operands(op),
        def if def == &tensor::INSERT_SLICE => ir.port(op, "dest"),
        _ => linalg_ext::updated_in_place(ir, op),
    };
    earlier.get(position).copied()
}
