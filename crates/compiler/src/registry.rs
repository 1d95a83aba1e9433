//! Gathers the passes of every stage.

use std::sync::LazyLock;
use tilery_ir::Registry;
use tilery_ir::definition::Verdict;
use tilery_passes::{Pass, Step};

/// Every dialect. An attribute that names passes is checked against [`passes`].
pub fn dialects() -> &'static Registry {
    static REGISTRY: LazyLock<Registry> =
        LazyLock::new(|| Registry { check_pass_pipeline: Some(check_pipeline), ..tilery_dialects::registry().clone() });
    &REGISTRY
}

fn check_pipeline(text: &str) -> Verdict {
    Step::parse_pipeline(text, &passes()).map(drop).map_err(|error| error.diagnostics[0].message.clone())
}

/// Every pass and pipeline, in the order of their names.
pub fn passes() -> Vec<&'static Pass> {
    let mut all = [
        tilery_passes::PASSES,
        tilery_input::PASSES,
        tilery_bufferize::PASSES,
        tilery_global_opt::PASSES,
        tilery_flow::PASSES,
        tilery_transform::PASSES,
        &[&crate::tuning::spec::MATERIALIZE_TUNING_SPECS, &crate::tuning::spec::APPLY_TUNED_SIZES],
        tilery_stream::PASSES,
        tilery_hal::PASSES,
        tilery_standalone::PASSES,
        tilery_codegen::PASSES,
        tilery_rocm::PASSES,
        tilery_llvm::PASSES,
        tilery_spirv::PASSES,
        tilery_vm::PASSES,
        tilery_c::PASSES,
    ]
    .concat();
    all.sort_by_key(|pass| pass.name);
    all
}
