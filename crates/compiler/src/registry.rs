//! Gathers the passes of every stage.

use tilery_passes::Pass;

/// Every pass and pipeline, in the order of their names.
pub fn passes() -> Vec<&'static Pass> {
    let mut all = [
        tilery_passes::PASSES,
        tilery_input::PASSES,
        tilery_bufferize::PASSES,
        tilery_global_opt::PASSES,
        tilery_flow::PASSES,
        tilery_transform::PASSES,
        tilery_stream::PASSES,
        tilery_hal::PASSES,
        tilery_standalone::PASSES,
        tilery_codegen::PASSES,
        tilery_llvm::PASSES,
        tilery_vm::PASSES,
        tilery_c::PASSES,
    ]
    .concat();
    all.sort_by_key(|pass| pass.name);
    all
}
