//! Internal to Tilery, with no stable API: the patterns, microkernels and tuning specs that are built in for AMD GPUs.

mod bitcode;
mod builtins;
mod catalog;
mod patterns;
mod pdl;
mod product;
mod select;
mod targets;

pub use bitcode::KEEP_DATA_LAYOUTS;
pub use builtins::default_tuning_spec;
pub use select::SELECT_UKERNELS;
pub use targets::COMPLETE_TARGETS;

use tilery_passes::Pass;

/// Runs between tuning specs and the selection of pipelines.
pub static CONFIGURE_PIPELINE: Pass = Pass::pipeline(
    "tilery-rocm-configure-pipeline",
    "Gives kernels the variants and the microkernels that their AMD target asks for",
    &[&patterns::APPLY_BUILTIN_PATTERNS, &patterns::DRIVER, &bitcode::CALL_BITCODE_UKERNELS],
);

/// Every pass and pipeline of this crate.
pub static PASSES: &[&Pass] = &[
    &pdl::APPLY_PDL_PATTERNS,
    &KEEP_DATA_LAYOUTS,
    &SELECT_UKERNELS,
    &patterns::APPLY_BUILTIN_PATTERNS,
    &patterns::DRIVER,
    &bitcode::CALL_BITCODE_UKERNELS,
    &bitcode::LOWER_BITCODE_UKERNELS,
    &COMPLETE_TARGETS,
    &CONFIGURE_PIPELINE,
];
