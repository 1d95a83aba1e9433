//! Internal to Tilery, with no stable API: device interfaces and command buffers.

use tilery_passes::Pass;

/// Every pass and pipeline of this crate.
pub static PASSES: &[&Pass] = &[];
