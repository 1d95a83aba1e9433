//! Lowerings of loops and affine ops that more than one stage runs.

mod affine;
mod branches;
mod parallel;

pub use affine::{lower_affine, lower_affine_op};
pub use branches::lower_to_branches;
pub use parallel::{lower_parallel_loops, lower_parallel_loops_except};
