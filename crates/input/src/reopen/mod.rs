//! Turns what IREE's compiler prints, up to its phase `flow`, back into input.
//!
//! Its dispatches suit its own code generator, and trust their sizes. As input, their ops are lowered, checked and
//! fused like any others, and their weights are packed.

mod devices;
mod dispatches;
mod encodings;
mod entry_points;

use crate::mlir::functions::{IMPORT_UTIL_FUNCTIONS, INLINE};
use tilery_dialects::{func, function, util};
use tilery_ir::{Ir, Op, Type};
use tilery_passes::{Pass, SYMBOL_DCE};

pub use devices::{DROP_FENCES, DROP_SOLE_DEVICE, HIDE_FENCED_FUNCTIONS};
pub use dispatches::INLINE_DISPATCHES;
pub use encodings::DROP_ENCODINGS;
pub use entry_points::UNWRAP_ENTRY_POINTS;

pub static REOPEN_PIPELINE: Pass = Pass::pipeline(
    "tilery-reopen-pipeline",
    "Turns a program that IREE has taken as far as flow back into input",
    &[
        &IMPORT_UTIL_FUNCTIONS,
        &INLINE_DISPATCHES,
        &DROP_SOLE_DEVICE,
        &HIDE_FENCED_FUNCTIONS,
        &INLINE,
        &SYMBOL_DCE,
        &DROP_ENCODINGS,
        &DROP_FENCES,
        &UNWRAP_ENTRY_POINTS,
    ],
);

/// Whether IREE has taken the program through some phase, given whether the user says that some compiler has.
/// Its functions are `util.func`, which none of our phases leaves.
pub fn is_from_iree(ir: &Ir, module: Op, is_resumed: bool) -> bool {
    let is_evidence = |op| ir.is(op, &util::FUNC) && (is_resumed || ir.attr(op, entry_points::WRAPPED).is_some());
    ir.iter_ops(ir.body(module)).any(is_evidence)
}

/// Whether a program with flow ops has an entry point that no phase has wrapped, and so has been through none.
pub fn is_written_by_hand(ir: &Ir, module: Op) -> bool {
    let takes_tensors = |op: Op| {
        let signature = function::signature(ir, op);
        signature.inputs.iter().chain(&signature.results).any(Type::is_tensor)
    };
    let is_unwrapped = |op: Op| ir.is(op, &func::FUNC) && !ir.is_private(op) && takes_tensors(op);
    ir.iter_ops(ir.body(module)).any(is_unwrapped)
        && ir.descendants(module).into_iter().any(|op| ir.name(op).starts_with("flow."))
}
