//! Internal to Tilery, with no stable API: kernel configuration and lowering.
//!
//! Selection decides and writes attributes. Lowering obeys them and decides nothing.

pub mod constraints;
mod counts;
mod denormals;
mod dispatch_config;
mod emit;
mod flops;
mod gpu;
mod hints;
mod kernel;
mod lower;
pub mod math;
mod memory;
mod pipeline;
pub mod recipe;
pub mod scripted;
mod select;
pub mod size_bounds;
pub mod specialize;
mod steps;
mod ukernels;
mod user;
mod vmvx;

pub use constraints::VERIFY_SMT_CONSTRAINTS;
pub use steps::OUTLINE_HOST_STEPS;
pub use ukernels::{WRAP_BITCODE_UKERNELS, cooperative};

use tilery_passes::Pass;

/// It changes nothing when it runs again.
pub static PREPARE_PIPELINE: Pass = Pass::pipeline(
    "tilery-prepare-kernels-pipeline",
    "Puts what a program states about its kernels in place, and makes their variants",
    &[
        &memory::RAISE_BUFFER_KERNELS,
        &user::MATERIALIZE_USER_CONFIGS,
        // A count that the program states there decides how the kernel shares out its work.
        &dispatch_config::PROPAGATE_DISPATCH_CONFIG,
        &specialize::SPECIALIZE_EXPORTS,
    ],
);

pub static CONFIGURE_PIPELINE: Pass = Pass::pipeline(
    "iree-hal-configure-executables",
    "Chooses a pipeline and tile sizes for each kernel",
    &[
        &PREPARE_PIPELINE,
        &ukernels::LOWER_INNER_TILED,
        &ukernels::CPU_PREPARE_UKERNELS,
        &ukernels::CPU_LOWER_TO_UKERNELS,
        &ukernels::TILE_UKERNEL_OPS,
        &ukernels::LOWER_TENSOR_UKERNELS,
        &ukernels::WRAP_BITCODE_UKERNELS,
        &steps::SPLIT_INTO_STEPS,
        &ukernels::LOWER_MEMREF_UKERNELS,
        &select::SELECT_LOWERING_STRATEGY,
        &gpu::SELECT_LOWERING_STRATEGY,
        &constraints::INSERT_SMT_CONSTRAINTS,
        &VERIFY_SMT_CONSTRAINTS,
    ],
);

pub static LOWER_PIPELINE: Pass = Pass::pipeline(
    "iree-hal-translate-all-executables",
    "Lowers each configured kernel to loops over vectors and memory",
    &[
        &size_bounds::PROPAGATE_DISPATCH_SIZE_BOUNDS,
        &dispatch_config::CREATE_DISPATCH_CONFIG,
        &lower::LOWER_EXECUTABLE_TARGET,
        &lower::LOWER_GPU_EXECUTABLE_TARGET,
        &counts::RESOLVE_WORKGROUP_COUNT_HINTS,
        &dispatch_config::PROPAGATE_DISPATCH_CONFIG,
        &denormals::FLUSH_DENORMALS,
        &math::IN_KERNELS,
    ],
);

/// Every pass and pipeline of this crate.
pub static PASSES: &[&Pass] = &[
    &user::MATERIALIZE_USER_CONFIGS,
    &user::STRIP_COMPILATION_INFO,
    &dispatch_config::CREATE_DISPATCH_CONFIG,
    &dispatch_config::PROPAGATE_DISPATCH_CONFIG,
    &denormals::FLUSH_DENORMALS,
    &steps::SPLIT_INTO_STEPS,
    &select::SELECT_LOWERING_STRATEGY,
    &specialize::SPECIALIZE_EXPORTS,
    &constraints::INSERT_SMT_CONSTRAINTS,
    &VERIFY_SMT_CONSTRAINTS,
    &constraints::CONVERT_CONSTRAINTS_TO_SMT,
    &size_bounds::PROPAGATE_DISPATCH_SIZE_BOUNDS,
    &PREPARE_PIPELINE,
    &CONFIGURE_PIPELINE,
    &OUTLINE_HOST_STEPS,
    &lower::TILE_AND_DISTRIBUTE,
    &lower::TILE_FOR_CPU,
    &lower::MATERIALIZE_VECTOR_TILE_SIZES,
    &lower::GENERIC_VECTORIZATION,
    &memory::RAISE_BUFFER_KERNELS,
    &memory::BUFFERIZE_COPY_ONLY_DISPATCHES,
    &memory::BUFFERIZE_DISPATCH_TENSOR_LOAD_STORE,
    &memory::COMPREHENSIVE_BUFFERIZE,
    &memory::LINALG_TO_LOOPS,
    &memory::VECTORIZE_MEMREF_COPY,
    &memory::MATERIALIZE_VECTOR_MASKING,
    &memory::VECTOR_TRANSFER_LOWERING,
    &memory::FOLD_MEMREF_ALIAS_OPS,
    &memory::EXPAND_STRIDED_METADATA,
    &memory::CONVERT_UNSUPPORTED_FLOAT_TO_INT_BUFFERS,
    &hints::FLATTEN_SWIZZLED_ALLOCS,
    &hints::ABSORB_SWIZZLE_HINTS,
    &hints::REINSERT_SWIZZLE_HINTS,
    &hints::RESOLVE_SWIZZLE_HINTS,
    &hints::REMOVE_INDEX_HINTS,
    &gpu::SELECT_LOWERING_STRATEGY,
    &gpu::TILE,
    &gpu::VECTOR_DISTRIBUTE,
    &gpu::DISTRIBUTE,
    &gpu::RESOLVE_IDS,
    &gpu::BROADCAST_UNIFORM_INDICES,
    &gpu::PLACE_MEMORY,
    &gpu::GUARD_SERIAL_KERNELS,
    &lower::LOWER_GPU_EXECUTABLE_TARGET,
    &lower::RECONCILE_TRANSLATION_INFO,
    &lower::LOWER_EXECUTABLE_TARGET,
    &counts::RESOLVE_WORKGROUP_COUNT_HINTS,
    &math::MATH_TRANSFORM,
    &vmvx::CALL_MICROKERNELS_FOR_LOOPS,
    &vmvx::LOOPS_TO_MICROKERNELS,
    &vmvx::RESOLVE_TILE_SIZE_QUERIES,
    &LOWER_PIPELINE,
    &ukernels::CPU_LOWER_TO_UKERNELS,
    &ukernels::CPU_PREPARE_UKERNELS,
    &ukernels::WRAP_BITCODE_UKERNELS,
    &ukernels::LOWER_INNER_TILED,
    &ukernels::LOWER_MEMREF_UKERNELS,
    &ukernels::LOWER_TENSOR_UKERNELS,
    &ukernels::LOWER_UKERNEL_OPS_TO_CALLS,
    &ukernels::TILE_UKERNEL_OPS,
];
