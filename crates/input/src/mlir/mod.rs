//! Brings a program of StableHLO, TOSA or linalg, and of the dialects around them, to the few ops that later phases know.

mod affine;
mod assertions;
mod body_assertions;
mod body_loads;
mod body_switches;
mod buffers;
pub(crate) mod checked;
mod chlo;
mod codegen_hints;
mod complex;
mod configurations;
mod dispatch_sizes;
mod dispatches;
mod each_element;
mod elementwise;
mod expand;
mod expectations;
mod flow_tensors;
pub(crate) mod functions;
mod imports;
mod indexed;
mod initializers;
mod legality;
mod linalg_ext;
mod linalg_ops;
mod ml_program;
mod numerical;
mod parallel_loops;
mod reach;
pub(crate) mod retype;
mod signless;
mod size_checks;
mod stablehlo;
mod tensor_ops;
mod tosa;
mod traces;
mod unfoldable;
mod vectors;
mod winograd;

pub use flow_tensors::CHECK_TIED_SHAPES;
pub(crate) use unfoldable::constant_of_any_sign;

use crate::{parameters, reopen, state, types};
use tilery_passes::{CANONICALIZE, CSE, Pass, SYMBOL_DCE};

pub static PIPELINE: Pass = Pass::pipeline(
    "iree-input-transformation-pipeline",
    "Inlines a program and lowers it to linalg.generic and the core tensor ops",
    &[
        &configurations::ACCEPT_CONFIGURATIONS,
        &vectors::EXPAND_VECTORS,
        &traces::INJECT_TENSOR_TRACING,
        &traces::KEEP_TRACED_TYPES,
        &dispatches::DROP_TRANSFORM_SCRIPTS,
        &dispatches::OPEN_DISPATCH_REGIONS,
        &codegen_hints::LOWER_CODEGEN_HINTS,
        &ml_program::IMPORT_ML_PROGRAM,
        &functions::IMPORT_UTIL_FUNCTIONS,
        &initializers::VERIFY_INITIALIZATION_ORDER,
        &imports::EXPAND_IMPORTS,
        &tosa::STRIP_QUANTIZED_TYPES,
        &tosa::VARIABLES_TO_GLOBALS,
        &tosa::TO_SCF,
        &parallel_loops::PARALLEL_LOOPS_TO_FOR,
        &affine::LOWER_AFFINE,
        &flow_tensors::RAISE_FLOW_TENSOR_OPS,
        &unfoldable::EXPAND_UNFOLDABLE_CONSTANTS,
        &parameters::OUTLINE_PARAMETERS,
        &expectations::LOWER_CHECK_OPS,
        &chlo::UNWRAP_CHLO,
        &stablehlo::EXPAND_MANUAL_SHARDING,
        &stablehlo::COMPOSITES_TO_CALLS,
        &functions::INLINE,
        &ml_program::PIPELINE_GLOBALS,
        &SYMBOL_DCE,
        &buffers::RAISE_BUFFERS,
        &parameters::OUTLINE_FIXED_LOADS,
        &parameters::LIST_PARAMETERS,
        &stablehlo::FLATTEN_TUPLES,
        &chlo::LEGALIZE_CHLO,
        &numerical::LOWER_NUMERICAL_OPS,
        &complex::SPLIT_COMPLEX,
        &stablehlo::LEGALIZE_TO_LINALG,
        &tosa::TO_LINALG,
        &signless::CONVERT_TO_SIGNLESS,
        &linalg_ext::DECOMPOSE_LINALG_EXT_OPS,
        &linalg_ops::GENERALIZE_NAMED_OPS,
        &tensor_ops::LOWER_TENSOR_OPS,
        &body_loads::HOIST_BODY_LOADS,
        &linalg_ops::DECOMPOSE_AGGREGATE_OPS,
        &elementwise::CONVERT_ELEMENTWISE_TO_LINALG,
        &expand::EXPAND_SCALAR_OPS,
        &body_switches::EXPAND_BODY_SWITCHES,
        &body_assertions::HOIST_BODY_ASSERTIONS,
        &types::BITCAST_UNSUPPORTED_ELEMENT_TYPES,
        &types::LOWER_BITCASTS,
        &size_checks::CHECK_OPERAND_SIZES,
        &dispatch_sizes::CHECK_DISPATCH_SIZES,
        &types::EXPAND_SCALING,
        &types::PACK_NARROW_CONSTANTS,
        &types::EMULATE_SMALL_FLOATS,
        &types::UNPACK_SUB_BYTE_PARAMETERS,
        &CANONICALIZE,
        &CSE,
        &legality::VERIFY_INPUT_LEGALITY,
    ],
);

/// Every pass and pipeline of this crate.
pub static PASSES: &[&Pass] = &[
    &PIPELINE,
    &affine::LOWER_AFFINE,
    &body_assertions::HOIST_BODY_ASSERTIONS,
    &body_loads::HOIST_BODY_LOADS,
    &body_switches::EXPAND_BODY_SWITCHES,
    &buffers::RAISE_BUFFERS,
    &chlo::LEGALIZE_CHLO,
    &chlo::UNWRAP_CHLO,
    &codegen_hints::LOWER_CODEGEN_HINTS,
    &complex::SPLIT_COMPLEX,
    &configurations::ACCEPT_CONFIGURATIONS,
    &dispatch_sizes::CHECK_DISPATCH_SIZES,
    &dispatches::DROP_TRANSFORM_SCRIPTS,
    &dispatches::OPEN_DISPATCH_REGIONS,
    &elementwise::CONVERT_ELEMENTWISE_TO_LINALG,
    &expand::EXPAND_SCALAR_OPS,
    &expectations::LOWER_CHECK_OPS,
    &flow_tensors::CHECK_TIED_SHAPES,
    &flow_tensors::RAISE_FLOW_TENSOR_OPS,
    &functions::IMPORT_UTIL_FUNCTIONS,
    &initializers::VERIFY_INITIALIZATION_ORDER,
    &imports::EXPAND_IMPORTS,
    &functions::INLINE,
    &legality::VERIFY_INPUT_LEGALITY,
    &linalg_ext::DECOMPOSE_LINALG_EXT_OPS,
    &linalg_ops::DECOMPOSE_AGGREGATE_OPS,
    &linalg_ops::GENERALIZE_NAMED_OPS,
    &ml_program::IMPORT_ML_PROGRAM,
    &ml_program::PIPELINE_GLOBALS,
    &numerical::LOWER_NUMERICAL_OPS,
    &parallel_loops::PARALLEL_LOOPS_TO_FOR,
    &parameters::LIST_PARAMETERS,
    &parameters::OUTLINE_FIXED_LOADS,
    &parameters::OUTLINE_PARAMETERS,
    &reopen::DROP_ENCODINGS,
    &reopen::DROP_FENCES,
    &reopen::DROP_SOLE_DEVICE,
    &reopen::HIDE_FENCED_FUNCTIONS,
    &reopen::INLINE_DISPATCHES,
    &reopen::REOPEN_PIPELINE,
    &reopen::UNWRAP_ENTRY_POINTS,
    &signless::CONVERT_TO_SIGNLESS,
    &size_checks::CHECK_OPERAND_SIZES,
    &stablehlo::COMPOSITES_TO_CALLS,
    &stablehlo::EXPAND_MANUAL_SHARDING,
    &stablehlo::FLATTEN_TUPLES,
    &stablehlo::LEGALIZE_TO_LINALG,
    &state::ADD_STATE_ACCESSORS,
    &state::KEEP_STATE,
    &tensor_ops::LOWER_TENSOR_OPS,
    &types::BITCAST_UNSUPPORTED_ELEMENT_TYPES,
    &types::EMULATE_SMALL_FLOATS,
    &types::EXPAND_SCALING,
    &types::LOWER_BITCASTS,
    &types::PACK_NARROW_CONSTANTS,
    &types::PACK_SUB_BYTE_VIEWS,
    &types::UNPACK_SUB_BYTE_PARAMETERS,
    &tosa::STRIP_QUANTIZED_TYPES,
    &tosa::TO_LINALG,
    &tosa::TO_SCF,
    &tosa::VARIABLES_TO_GLOBALS,
    &traces::INJECT_TENSOR_TRACING,
    &traces::KEEP_TRACED_TYPES,
    &unfoldable::EXPAND_UNFOLDABLE_CONSTANTS,
    &vectors::EXPAND_VECTORS,
];
