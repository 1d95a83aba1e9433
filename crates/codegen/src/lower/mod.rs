//! Turns each kernel's tensor ops into loops over memory, in the way that its attributes say.

mod attention;
pub(crate) mod contraction;
mod distribute;
mod nest;
mod parts;
mod plain;
mod reconcile;
mod scheme;
pub(crate) mod sequential;
mod tensors;
mod tile;
mod vector;
mod vectorize;
mod winograd;

pub(crate) use distribute::TILE_AND_DISTRIBUTE;
pub(crate) use nest::TILE_FOR_CPU;
pub(crate) use reconcile::RECONCILE_TRANSLATION_INFO;
pub(crate) use vectorize::{GENERIC_VECTORIZATION, MATERIALIZE_VECTOR_TILE_SIZES};

use crate::constraints::{LARGEST_TILE, WIDEST_VECTOR};
use crate::kernel;
use crate::memory;
use crate::pipeline::Pipeline;
use tilery_dialects::hal::executable as hal;
use tilery_dialects::iree_codegen;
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
    &MATERIALIZE_VECTOR_TILE_SIZES,
    &GENERIC_VECTORIZATION,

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

    // Hints.
    &crate::hints::REINSERT_SWIZZLE_HINTS,
    &crate::hints::RESOLVE_SWIZZLE_HINTS,
    &crate::hints::REMOVE_INDEX_HINTS,

    // The grid.
    &RECONCILE_TRANSLATION_INFO,

    // Finished loops that VMVX has microkernels for.
    &crate::vmvx::CALL_MICROKERNELS_FOR_LOOPS,
];

pub static LOWER_EXECUTABLE_TARGET: Pass = Pass::new(
    "iree-llvmcpu-lower-executable-target",
    "Tiles, vectorises and bufferizes each kernel as its translation_info and lowering_config say",
    |ir, root, _| {
        let lower_all = |ir: &mut Ir, root: Op| kernel::for_each_function(ir, root, lower_function);
        match &ir.find_all(root, &hal::VARIANT)[..] {
            [] => lower_all(ir, root),
            variants => transform_in_parallel(ir, variants, lower_all),
        }
    },
);

fn lower_function(ir: &mut Ir, function: Op) -> Result<()> {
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

fn bad_config(ir: &Ir, op: Op, reason: impl std::fmt::Display) -> Error {
    let error = ir.error(op, format!("has a lowering_config that cannot work: it {reason}"));
    error.help("mend the sizes, or remove the function's translation_info and resume from executable-sources")
}
