//! What programs do with the globals of `ml_program` and `util`.

mod effects;
mod initialization;
mod origin;
mod redundancy;
mod subgraphs;

pub use effects::{Effects, Touched};
pub use initialization::check_initialization_order;
pub use origin::is_state;
pub use redundancy::{Redundant, redundant_accesses};
pub use subgraphs::order_subgraphs;

use crate::{ml_program, util};
use tilery_ir::{Ir, Op};

pub fn is_global(ir: &Ir, op: Op) -> bool {
    ir.is(op, &util::GLOBAL) || ir.is(op, &ml_program::GLOBAL)
}

/// Its first result is what it reads.
pub fn is_load(ir: &Ir, op: Op) -> bool {
    ir.is(op, &util::GLOBAL_LOAD) || ml_program::is_load(ir, op)
}

/// Its first operand is what it writes.
pub fn is_store(ir: &Ir, op: Op) -> bool {
    ir.is(op, &util::GLOBAL_STORE) || ml_program::is_store(ir, op)
}
