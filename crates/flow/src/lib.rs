//! Internal to Tilery, with no stable API: dispatch formation and outlining.

use tilery_passes::Pass;

/// Every pass and pipeline of this crate.
pub static PASSES: &[&Pass] = &[];
