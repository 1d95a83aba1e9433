//! Turns each kernel's tensor ops into loops over memory, in the way that its attributes say.

mod attention;
pub(crate) mod contraction;
mod distribute;
mod nest;
mod parts;
pub(crate) mod plain;
mod reconcile;
mod scheme;
pub(crate) mod sequential;
mod tensors;
pub(crate) mod tile;
pub(crate) mod vector;
mod vectorize;
pub(crate) mod winograd;

pub(crate) use distribute::{TILE_AND_DISTRIBUTE, build_forall, distribute_all};
pub(crate) use nest::TILE_FOR_CPU;
pub(crate) use parts::Parts;
pub(crate) use reconcile::{RECONCILE_TRANSLATION_INFO, counters};
pub(crate) use scheme::{Grid, Scheme};
pub(crate) use tile::Extent;
pub(crate) use vectorize::{GENERIC_VECTORIZATION, MATERIALIZE_VECTOR_TILE_SIZES};

use crate::constraints::{LARGEST_TILE, WIDEST_VECTOR};
use crate::pipeline::Pipeline;
use crate::{gpu, kernel, memory};
use tilery_dialects::hal::executable as hal;
use tilery_dialects::iree_codegen;
use tilery_dialects::target::Target;
use tilery_ir::{Error, Ir, Op, Result};
use tilery_passes::{Pass, transform_in_parallel};

/// What lowers a kernel, in order. Each stage is a pass over [`kernel::functions`], so it runs alone as well as here, where
/// its root is one function. It leaves alone a kernel that gives it no work.
#[rustfmt::skip]
pub(crate) static STAGES: &[&Pass] = &[
    // Microkernels on tensors, and kernels that only copy.
    &memory::BUFFERIZE_COPY_ONLY_DISPATCHES,

    // Workgroups.
    &TILE_AND_DISTRIBUTE,

    // Loads and stores as buffers.
    &memory::BUFFERIZE_DISPATCH_TENSOR_LOAD_STORE,

    // Loops and vectors.
    &TILE_FOR_CPU,
    &gpu::TILE,
    &MATERIALIZE_VECTOR_TILE_SIZES,
    &GENERIC_VECTORIZATION,

    // The code of one thread.
    &gpu::RESOLVE_IDS,
    &gpu::VECTOR_DISTRIBUTE,
    &gpu::DISTRIBUTE,
    &crate::ukernels::LOWER_INNER_TILED,

    // Swizzles wait on their allocations.
    &crate::hints::FLATTEN_SWIZZLED_ALLOCS,
    &crate::hints::ABSORB_SWIZZLE_HINTS,

    // The remaining tensors, and microkernels on memory.
    &memory::COMPREHENSIVE_BUFFERIZE,
    &crate::vmvx::RESOLVE_TILE_SIZE_QUERIES,
    &crate::ukernels::LOWER_UKERNEL_OPS_TO_CALLS,

    // Copies, masks and transfers.
    &memory::LINALG_TO_LOOPS,
    &memory::VECTORIZE_MEMREF_COPY,
    &memory::MATERIALIZE_VECTOR_MASKING,
    &memory::VECTOR_TRANSFER_LOWERING,

    // Flat memory.
    &memory::FOLD_MEMREF_ALIAS_OPS,
    &memory::EXPAND_STRIDED_METADATA,
    &memory::CONVERT_UNSUPPORTED_FLOAT_TO_INT_BUFFERS,
    &gpu::PLACE_MEMORY,

    // Hints.
    &crate::hints::REINSERT_SWIZZLE_HINTS,
    &crate::hints::RESOLVE_SWIZZLE_HINTS,
    &gpu::BROADCAST_UNIFORM_INDICES,
    &crate::hints::REMOVE_INDEX_HINTS,

    // The grid.
    &RECONCILE_TRANSLATION_INFO,
    &gpu::GUARD_SERIAL_KERNELS,

    // Finished loops that VMVX has microkernels for.
    &crate::vmvx::CALL_MICROKERNELS_FOR_LOOPS,
];

pub static LOWER_EXECUTABLE_TARGET: Pass = Pass::new(
    "iree-llvmcpu-lower-executable-target",
    "Tiles, vectorises and bufferizes each kernel as its translation_info and lowering_config say",
    |ir, root, _| lower_targets(ir, root, false),
);

pub static LOWER_GPU_EXECUTABLE_TARGET: Pass = Pass::new(
    "iree-llvmgpu-lower-executable-target",
    "Makes each kernel for a GPU the code of one thread, as its translation_info and lowering_config say",
    |ir, root, _| lower_targets(ir, root, true),
);

fn lower_targets(ir: &mut Ir, root: Op, of_gpus: bool) -> Result<()> {
    let is_due = |ir: &Ir, op: Op| (Target::of(ir, op).is_gpu() || gpu::is_configured(ir, op)) == of_gpus;
    let mut variants = ir.find_all(root, &hal::VARIANT);
    if variants.is_empty() {
        return kernel::for_each_function(
            ir,
            root,
            |ir, it| if is_due(ir, it) { lower_function(ir, it) } else { Ok(()) },
        );
    }
    variants.retain(|&variant| is_due(ir, variant));
    transform_in_parallel(ir, &variants, |ir, variant| kernel::for_each_function(ir, variant, lower_function))
}

pub(crate) fn lower_function(ir: &mut Ir, function: Op) -> Result<()> {
    if !crate::recipe::follow(ir, function)? {
        return Ok(());
    }
    STAGES.iter().try_for_each(|stage| stage.apply(ir, function))
}

fn pipeline_of(ir: &Ir, function: Op) -> Result<Pipeline> {
    let stated = iree_codegen::cpu_pipeline(ir, function).map(|(name, _)| name);
    Pipeline::ALL.into_iter().find(|pipeline| Some(pipeline.name()) == stated).ok_or_else(|| {
        let known = Pipeline::ALL.map(Pipeline::name).join(", ");
        let error = ir.error(function, "needs a translation_info with a known #iree_cpu.pipeline");
        error.help(format!("run iree-llvmcpu-select-lowering-strategy, or name one of: {known}"))
    })
}

/// The op's tile sizes, which must have `levels` levels of `loops` sizes each. The last level is that of its vector
/// sizes, once it has those.
fn tile_sizes(ir: &Ir, op: Op, levels: usize, loops: usize) -> Result<Vec<Vec<i64>>> {
    let is_level =
        |level: &Vec<i64>| level.len() == loops && level.iter().all(|size| (0..=LARGEST_TILE).contains(size));
    let sizes = iree_codegen::tile_sizes(ir, op).filter(|sizes| sizes.len() == levels && sizes.iter().all(is_level));
    let mut sizes = sizes
        .ok_or_else(|| bad_config(ir, op, format!("needs {levels} levels of {loops} sizes, none of them negative")))?;
    if let Some(lanes) = tile::vector_sizes(ir, op, loops)? {
        sizes[levels - 1] = lanes;
    }
    Ok(sizes)
}

pub(crate) fn bad_config(ir: &Ir, op: Op, reason: impl std::fmt::Display) -> Error {
    let error = ir.error(op, format!("has a lowering_config that cannot work: it {reason}"));
    error.help("mend the sizes, or remove the function's translation_info and resume from executable-sources")
}
