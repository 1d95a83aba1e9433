//! Internal to Tilery, with no stable API: dispatch formation and outlining.

mod calls;
mod canonicalize;
mod collective_sizes;
mod debugging;
mod devices;
mod dynamic_dims;
mod empty_tensors;
mod entry_points;
mod executables;
mod external;
mod forall;
mod fusion;
pub mod graph;
mod host;
mod outline;
mod pads;
mod regions;
mod scf_to_cfg;
mod sorts;
mod tensor_to_flow;
mod ukernels;
mod workgroups;

pub use calls::IMPORT_FLOW_FUNCTIONS;
pub use devices::RESOLVE_AFFINITIES;
pub use entry_points::WRAP_ENTRY_POINTS;
pub use external::{OUTLINE_DISPATCH_EXTERNS, embed_objects};
pub use forall::forall_to_workgroups;
pub use regions::REGIONS_PIPELINE;
pub use regions::counted::ISOLATE_COUNTED_REGIONS;
pub use regions::decisions;
pub use ukernels::{ISOLATE_UKERNEL_OPS, embed_ukernel_objects, gather_ukernels, restore_ukernels};
pub use workgroups::region_to_workgroups;

use tilery_passes::{CSE, Pass};

/// The end of dispatch creation, once the regions are formed.
pub static WORKGROUPS_PIPELINE: Pass = Pass::pipeline(
    "tilery-dispatch-workgroups-pipeline",
    "Isolates dispatch regions, and converts the tensor ops between them",
    &[
        &workgroups::CONVERT_REGIONS_TO_WORKGROUPS,
        &tensor_to_flow::CONVERT_TENSOR_TO_FLOW,
        &canonicalize::FLOW_CANONICALIZE,
        &CSE,
        &workgroups::MATERIALIZE_WORKGROUP_COUNT,
    ],
);

pub static PIPELINE: Pass = Pass::pipeline(
    "iree-flow-transformation-pipeline",
    "Outlines dispatches into executables, and leaves host code of branches and explicit sizes",
    &[
        // A program that is resumed here may still hold regions.
        &workgroups::CONVERT_REGIONS_TO_WORKGROUPS,
        &empty_tensors::INITIALIZE_EMPTY_TENSORS,
        &scf_to_cfg::TOP_LEVEL_SCF_TO_CFG,
        &dynamic_dims::CAPTURE_DYNAMIC_DIMS,
        &outline::OUTLINE_CONSTANTS,
        &outline::OUTLINE_DISPATCH_REGIONS,
        &debugging::INSERT_DEBUG_TARGET_AT_ORDINAL,
        &executables::DEDUPLICATE_EXECUTABLES,
        &executables::ANNOTATE_DISPATCHES,
        &debugging::INSERT_DEBUG_TARGET_AT_SYMBOL,
        &debugging::INJECT_DISPATCH_TRACING,
        &debugging::EXPORT_BENCHMARK_FUNCS,
        &ukernels::PLACE_UKERNELS,
        &dynamic_dims::CLEANUP_TENSOR_SHAPES,
        &devices::REPLICATE_GLOBALS,
        &CSE,
    ],
);

/// Every pass and pipeline of this crate.
pub static PASSES: &[&Pass] = &[
    &IMPORT_FLOW_FUNCTIONS,
    &OUTLINE_DISPATCH_EXTERNS,
    &RESOLVE_AFFINITIES,
    &devices::REPLICATE_GLOBALS,
    &WRAP_ENTRY_POINTS,
    &debugging::EXPORT_BENCHMARK_FUNCS,
    &debugging::INJECT_DISPATCH_TRACING,
    &debugging::INSERT_DEBUG_TARGET_AT_ORDINAL,
    &debugging::INSERT_DEBUG_TARGET_AT_SYMBOL,
    &regions::scalars::FORM_SCALAR_DISPATCHES,
    &regions::scalars::HOIST_UNIFORM_SCALAR_COMPUTE,
    &fusion::FOLD_UNIT_DIMS,
    &fusion::FOLD_UNIT_DIMS_FOR_FUNC,
    &fusion::INSERT_BARRIERS,
    &fusion::FOLD_RESHAPES_INTO_BARRIERS,
    &fusion::BUBBLE_UP_EXPAND_SHAPES,
    &fusion::ELEMENTWISE_OP_FUSION,
    &fusion::SINK_RESHAPES,
    &fusion::REMOVE_BARRIERS,
    &fusion::FUSE_MULTI_USE_PRODUCERS,
    &fusion::TRANSPOSE_GENERIC_OPS,
    &fusion::COLLAPSE_DIMENSIONS,
    &fusion::PIPELINE,
    &sorts::GIVE_SORTS_SPARES,
    &regions::FORM_DISPATCH_REGIONS,
    &regions::CLONE_PRODUCERS,
    &ISOLATE_COUNTED_REGIONS,
    &REGIONS_PIPELINE,
    &workgroups::CONVERT_REGIONS_TO_WORKGROUPS,
    &tensor_to_flow::CONVERT_TENSOR_TO_FLOW,
    &tensor_to_flow::CONVERT_TO_FLOW,
    &canonicalize::FLOW_CANONICALIZE,
    &empty_tensors::INITIALIZE_EMPTY_TENSORS,
    &pads::PAD_TO_INSERT_SLICE,
    &workgroups::MATERIALIZE_WORKGROUP_COUNT,
    &WORKGROUPS_PIPELINE,
    &scf_to_cfg::TOP_LEVEL_SCF_TO_CFG,
    &dynamic_dims::CAPTURE_DYNAMIC_DIMS,
    &outline::OUTLINE_CONSTANTS,
    &outline::OUTLINE_DISPATCH_REGIONS,
    &executables::ANNOTATE_DISPATCHES,
    &executables::DEDUPLICATE_EXECUTABLES,
    &dynamic_dims::CLEANUP_TENSOR_SHAPES,
    &ISOLATE_UKERNEL_OPS,
    &ukernels::PLACE_UKERNELS,
    &graph::DUMP_DISPATCH_GRAPH,
    &PIPELINE,
];
