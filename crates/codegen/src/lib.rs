//! Internal to Tilery, with no stable API: kernel configuration and lowering.
//!
//! Selection decides and writes attributes. Lowering obeys them and decides nothing.

pub mod constraints;
mod counts;
mod emit;
mod flops;
mod kernel;
mod lower;
pub mod math;
mod pipeline;
mod select;
mod steps;

use tilery_passes::Pass;

pub static CONFIGURE_PIPELINE: Pass = Pass::pipeline(
    "iree-hal-configure-executables",
    "Chooses a pipeline and tile sizes for each kernel",
    &[&steps::SPLIT_INTO_STEPS, &select::SELECT_LOWERING_STRATEGY],
);

pub static LOWER_PIPELINE: Pass = Pass::pipeline(
    "iree-hal-translate-all-executables",
    "Lowers each configured kernel to loops over vectors and memory",
    &[&lower::LOWER_EXECUTABLE_TARGET, &counts::RESOLVE_WORKGROUP_COUNT_HINTS, &math::IN_KERNELS],
);

/// Every pass and pipeline of this crate.
pub static PASSES: &[&Pass] = &[
    &steps::SPLIT_INTO_STEPS,
    &select::SELECT_LOWERING_STRATEGY,
    &CONFIGURE_PIPELINE,
    &lower::GENERIC_VECTORIZATION,
    &lower::LOWER_EXECUTABLE_TARGET,
    &counts::RESOLVE_WORKGROUP_COUNT_HINTS,
    &math::MATH_TRANSFORM,
    &LOWER_PIPELINE,
];
