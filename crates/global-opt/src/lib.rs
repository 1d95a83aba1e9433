//! Internal to Tilery, with no stable API: whole-program rewrites of tensor code.

use tilery_passes::Pass;

/// Every pass and pipeline of this crate.
pub static PASSES: &[&Pass] = &[];
