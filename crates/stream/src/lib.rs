//! Internal to Tilery, with no stable API: scheduling and the memory plan.
//!
//! Tensors become resources, which at first are still values. Copies are added until every update can be made in
//! place, the work is gathered into regions, and each region's values are given bytes.

mod alignment;
mod allocation;
mod constants;
mod conversion;
mod copy_on_write;
mod execution;
mod globals;
mod host;
mod layout;
mod placement;
mod sharing;

use tilery_passes::{CSE, Pass};

pub static PIPELINE: Pass = Pass::pipeline(
    "iree-stream-transformation-pipeline",
    "Turns dispatches on tensors into commands on planned memory",
    &[
        &conversion::CONVERSION,
        &placement::PLACE_WORK,
        &globals::PROMOTE_GLOBALS,
        &globals::SIMPLIFY_GLOBAL_ACCESSES,
        &globals::READ_BEFORE_UPDATES,
        &globals::CHECK_BEFORE_UPDATES,
        &constants::PACK_CONSTANTS,
        &CSE,
        &copy_on_write::MATERIALIZE_COPY_ON_WRITE,
        &execution::SCHEDULE_EXECUTION,
        &allocation::SCHEDULE_ALLOCATION,
        &layout::LAYOUT_SLICES,
        &CSE,
        &sharing::MARK_SHARED_INITIALIZERS,
    ],
);

/// Every pass and pipeline of this crate.
pub static PASSES: &[&Pass] = &[
    &conversion::CONVERSION,
    &globals::PROMOTE_GLOBALS,
    &globals::SIMPLIFY_GLOBAL_ACCESSES,
    &globals::READ_BEFORE_UPDATES,
    &globals::CHECK_BEFORE_UPDATES,
    &constants::PACK_CONSTANTS,
    &copy_on_write::MATERIALIZE_COPY_ON_WRITE,
    &execution::SCHEDULE_EXECUTION,
    &allocation::SCHEDULE_ALLOCATION,
    &layout::LAYOUT_SLICES,
    &placement::PLACE_WORK,
    &sharing::MARK_SHARED_INITIALIZERS,
    &PIPELINE,
];
