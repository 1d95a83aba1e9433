//! Internal to Tilery, with no stable API: device interfaces and command buffers.

mod barriers;
mod channels;
mod commands;
mod conversion;
mod interfaces;
mod loop_scalars;
mod objects;
mod parameters;
mod recording;
mod staging;
mod variants;

pub use loop_scalars::PASS_LOOP_SCALARS_IN_MEMORY;
pub use recording::{short_label, source_label};

use tilery_passes::{CANONICALIZE, CSE, Pass};

pub static SOURCES_PIPELINE: Pass = Pass::pipeline(
    "tilery-hal-sources-pipeline",
    "Gives each executable the interface of a device",
    &[&interfaces::MATERIALIZE_INTERFACES],
);

pub static PIPELINE: Pass = Pass::pipeline(
    "iree-hal-transformation-pipeline",
    "Turns stream commands on linked executables into host code that drives a device",
    &[&conversion::CONVERSION, &CANONICALIZE, &CSE],
);

/// Every pass and pipeline of this crate.
pub static PASSES: &[&Pass] = &[
    &SOURCES_PIPELINE,
    &PIPELINE,
    &interfaces::MATERIALIZE_INTERFACES,
    &PASS_LOOP_SCALARS_IN_MEMORY,
    &conversion::CONVERSION,
];
