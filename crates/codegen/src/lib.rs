//! Internal to Tilery, with no stable API: kernel configuration and lowering.

use tilery_passes::Pass;

/// Every pass and pipeline of this crate.
pub static PASSES: &[&Pass] = &[];
