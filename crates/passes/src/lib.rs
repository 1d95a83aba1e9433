//! The pass manager, the greedy rewrite driver, and the passes that need to know no dialect.
//!
//! Internal to Tilery.

mod canonicalize;
mod cse;
mod inline;
mod loop_invariants;
mod manager;
pub mod outside;
mod parallel;
mod pass;
mod rewrite;
mod switches;
mod symbol_dce;

pub use canonicalize::{CANONICALIZE, canonicalize, remove_dead_ops, remove_unreachable_blocks};
pub use cse::{CSE, cse, equivalent, structural_hash};
pub use inline::{ControlFlowOps, inline_call, inline_calls};
pub use loop_invariants::{LOOP_INVARIANT_CODE_MOTION, hoist_loop_invariants};
pub use manager::{Observer, PassManager, Step};
pub use parallel::transform_in_parallel;
pub use pass::{Options, Pass};
pub use rewrite::{fold_op, rewrite_greedily};
pub use switches::Switch;
pub use symbol_dce::{SYMBOL_DCE, remove_dead_symbols, remove_dead_symbols_except};

/// Every pass of this crate.
pub static PASSES: &[&Pass] = &[&CANONICALIZE, &CSE, &LOOP_INVARIANT_CODE_MOTION, &SYMBOL_DCE];
