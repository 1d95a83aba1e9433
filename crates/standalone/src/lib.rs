//! Internal to Tilery, with no stable API: models that run from C without a runtime.
//!
//! [`convert`] is the second lowering of `stream`. It plans where every allocation lies, and leaves scalar host code
//! that calls the functions of `support/`. That code becomes C as any other does, and [`Model`] writes the typed
//! functions around it.

mod commands;
mod conversion;
mod counting;
mod features;
mod files;
mod interface;
mod liveness;
mod plan;
mod sources;
mod support;
mod typed;
mod weights;

pub use conversion::convert;
pub use files::{Symbols, symbol_prefix};
pub use weights::Weights;

use std::collections::BTreeMap;
use tilery_ir::Op;
use tilery_passes::Pass;

pub static CONVERSION: Pass = Pass::new(
    "tilery-standalone-conversion",
    "Converts stream commands to direct calls of kernels, on addresses in one buffer",
    |ir, module, _| convert(ir, module).map(drop),
);

/// Every pass of this crate.
pub static PASSES: &[&Pass] = &[&CONVERSION];

/// What converted host code needs around it.
pub struct Model {
    /// The exports of executables, in the order by which the host code knows them.
    pub kernels: Vec<Op>,
    pub weights: Weights,
    exports: Vec<interface::Export>,
    views: usize,
    globals: usize,
    uses_heap: bool,
    scratch_bytes: i64,
    slots: BTreeMap<i64, usize>,
}
