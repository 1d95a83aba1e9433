//! Internal to Tilery, with no stable API: the only crate that touches LLVM.

use tilery_passes::Pass;

/// Every pass and pipeline of this crate.
pub static PASSES: &[&Pass] = &[];
