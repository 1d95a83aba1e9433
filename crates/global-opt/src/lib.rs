//! Internal to Tilery, with no stable API: whole-program rewrites of tensor code.

pub mod constants;

use tilery_passes::Pass;

/// Every pass and pipeline of this crate.
pub static PASSES: &[&Pass] = &[&constants::HOIST, &constants::EVALUATE];
