//! Internal to Tilery, with no stable API: scheduling and the memory plan.

use tilery_passes::Pass;

/// Every pass and pipeline of this crate.
pub static PASSES: &[&Pass] = &[];
