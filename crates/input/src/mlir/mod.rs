//! Brings a program of func, arith, math, tensor, linalg, scf and cf to the few ops that later phases know.

mod elementwise;
mod functions;
mod legality;
mod signless;
mod size_checks;

use tilery_dialects::flow;
use tilery_dialects::symbolic::Size;
use tilery_ir::{Builder, Op, Value};
use tilery_passes::{CANONICALIZE, Pass, SYMBOL_DCE};

pub static PIPELINE: Pass = Pass::pipeline(
    "iree-input-transformation-pipeline",
    "Inlines a program and lowers it to linalg.generic and the core tensor ops",
    &[
        &functions::IMPORT_UTIL_FUNCTIONS,
        &functions::INLINE,
        &SYMBOL_DCE,
        &signless::CONVERT_TO_SIGNLESS,
        &elementwise::CONVERT_ELEMENTWISE_TO_LINALG,
        &size_checks::CHECK_OPERAND_SIZES,
        &CANONICALIZE,
        &legality::VERIFY_INPUT_LEGALITY,
    ],
);

/// Every pass and pipeline of this crate.
pub static PASSES: &[&Pass] = &[
    &PIPELINE,
    &elementwise::CONVERT_ELEMENTWISE_TO_LINALG,
    &functions::IMPORT_UTIL_FUNCTIONS,
    &functions::INLINE,
    &legality::VERIFY_INPUT_LEGALITY,
    &signless::CONVERT_TO_SIGNLESS,
    &size_checks::CHECK_OPERAND_SIZES,
];

/// Replaces an op of one result by a tensor of these sizes, whose type may know more or fewer of them.
fn replace_keeping_type(b: &mut Builder, op: Op, tensor: Value, sizes: &[Size]) {
    let ty = b.ty(b.result(op)).clone();
    let typed = if *b.ty(tensor) == ty { tensor } else { flow::reshape_to(b, tensor, ty, sizes) };
    b.replace_op(op, &[typed]);
}
