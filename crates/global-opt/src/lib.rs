//! Internal to Tilery, with no stable API: whole-program rewrites of tensor code.

mod align;
mod bytes;
pub mod constants;
mod encodings;
mod growth;
mod horizontal;
mod layout;
mod loops;
mod narrow;
mod quantized;
mod ranges;
mod scales;
mod simplify;
mod split;
mod spread;
mod tied;
pub mod views;
mod widen;
mod winograd;

pub use encodings::{ENCODE_OPERANDS, MATERIALIZE_ENCODINGS};

use tilery_passes::{CANONICALIZE, CSE, Pass};

pub static PIPELINE: Pass = Pass::pipeline(
    "iree-global-optimization-transformation-pipeline",
    "Chooses layouts, packs weights and evaluates whatever is constant",
    &[
        &loops::HOIST_HOST_LOOP_INVARIANTS,
        &loops::CARRY_SCALARS_ON_HOST,
        &simplify::FUSION_PREPROCESSING,
        &widen::WIDEN_FACTORS,
        &simplify::FUSION_PREPROCESSING,
        &CSE,
        &layout::PROPAGATE_LAYOUTS,
        &CSE,
        &scales::SINK_ATTENTION_SCALES,
        &winograd::CONVERT_TO_WINOGRAD,
        &quantized::PACK_QUANTIZED_WEIGHTS,
        &horizontal::FUSE_HORIZONTAL_CONTRACTIONS,
        &split::SET_SPLIT_SIZES,
        &split::SPLIT_ROWS,
        &split::FORM_SPLIT_DISPATCHES,
        &split::SPLIT_ACROSS_ROWS,
        &bytes::MULTIPLY_BYTES,
        &narrow::NARROW_WEIGHTS,
        &encodings::PACK_WEIGHTS,
        &CANONICALIZE,
        &CSE,
        &tied::SHARE_TIED_TABLES,
        &constants::HOIST,
        &constants::EVALUATE,
        &loops::SMALL_LOOPS_TO_KERNELS,
        &spread::SPREAD_SEQUENTIAL_OPS,
        &growth::GROW_GLOBALS_IN_PLACE,
        &CANONICALIZE,
        &CSE,
    ],
);

/// Every pass and pipeline of this crate.
pub static PASSES: &[&Pass] = &[
    &loops::HOIST_HOST_LOOP_INVARIANTS,
    &loops::CARRY_SCALARS_ON_HOST,
    &loops::SMALL_LOOPS_TO_KERNELS,
    &simplify::FUSION_PREPROCESSING,
    &simplify::SIMPLIFY_GENERICS,
    &widen::WIDEN_FACTORS,
    &layout::PROPAGATE_LAYOUTS,
    &scales::SINK_ATTENTION_SCALES,
    &winograd::CONVERT_TO_WINOGRAD,
    &quantized::PACK_QUANTIZED_WEIGHTS,
    &horizontal::FUSE_HORIZONTAL_CONTRACTIONS,
    &split::SET_SPLIT_SIZES,
    &split::SPLIT_ROWS,
    &split::FORM_SPLIT_DISPATCHES,
    &split::SPLIT_ACROSS_ROWS,
    &bytes::MULTIPLY_BYTES,
    &narrow::NARROW_WEIGHTS,
    &align::ALIGN_CONSTANTS,
    &encodings::ANNOTATE_HINTS,
    &encodings::SET_ENCODING,
    &encodings::HOIST_ENCODINGS,
    &encodings::PROPAGATE_ENCODINGS,
    &encodings::FUSE_ENCODINGS,
    &encodings::CONVERT_TO_FLOW,
    &encodings::PACK_WEIGHTS,
    &MATERIALIZE_ENCODINGS,
    &ENCODE_OPERANDS,
    &tied::SHARE_TIED_TABLES,
    &constants::HOIST,
    &constants::EVALUATE,
    &spread::SPREAD_SEQUENTIAL_OPS,
    &growth::GROW_GLOBALS_IN_PLACE,
    &PIPELINE,
];
