//! Internal to Tilery, with no stable API: whole-program rewrites of tensor code.

pub mod constants;
mod layout;
mod narrow;
mod pack;
mod simplify;
mod views;

use tilery_passes::{CANONICALIZE, CSE, Pass};

pub static PIPELINE: Pass = Pass::pipeline(
    "iree-global-optimization-transformation-pipeline",
    "Chooses layouts, packs weights and evaluates whatever is constant",
    &[
        &simplify::SIMPLIFY_GENERICS,
        &CSE,
        &layout::PROPAGATE_LAYOUTS,
        &narrow::NARROW_WEIGHTS,
        &pack::PACK_WEIGHTS,
        &CANONICALIZE,
        &CSE,
        &constants::HOIST,
        &constants::EVALUATE,
        &CANONICALIZE,
        &CSE,
    ],
);

/// Every pass and pipeline of this crate.
pub static PASSES: &[&Pass] = &[
    &simplify::SIMPLIFY_GENERICS,
    &layout::PROPAGATE_LAYOUTS,
    &narrow::NARROW_WEIGHTS,
    &pack::PACK_WEIGHTS,
    &constants::HOIST,
    &constants::EVALUATE,
    &PIPELINE,
];
