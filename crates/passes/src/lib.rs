//! The pass manager, the greedy rewrite driver, and the passes that need to know no dialect.
//!
//! Internal to Tilery.

mod canonicalize;
mod cse;
mod manager;
mod parallel;
mod pass;
mod rewrite;

pub use canonicalize::{CANONICALIZE, canonicalize, remove_dead_ops};
pub use cse::{CSE, cse, equivalent, structural_hash};
pub use manager::{Observer, PassManager, Step};
pub use parallel::transform_in_parallel;
pub use pass::{Options, Pass};
pub use rewrite::{fold_op, rewrite_greedily};

/// Every pass of this crate.
pub static PASSES: &[&Pass] = &[&CANONICALIZE, &CSE];
