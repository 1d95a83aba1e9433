//! Internal to Tilery, with no stable API: kernel configuration and lowering.

pub mod math;

use tilery_passes::Pass;

/// Every pass and pipeline of this crate.
pub static PASSES: &[&Pass] = &[&math::MATH_TRANSFORM];
