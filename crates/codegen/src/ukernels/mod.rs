//! Microkernels: code, the user's or our own, that computes an op on one workgroup's tile.
//!
//! A kernel with such an op is rewritten as one that shares out its own work, so that what remains around the call is
//! split into steps, configured and lowered as in any hand-written kernel.

mod builtin;
mod calls;
pub mod cooperative;
mod descriptors;
mod inner_tiled;
mod library;
mod tiles;

pub(crate) use builtin::{CPU_LOWER_TO_UKERNELS, CPU_PREPARE_UKERNELS};
pub(crate) use calls::LOWER_UKERNEL_OPS_TO_CALLS;
pub use descriptors::WRAP_BITCODE_UKERNELS;
pub(crate) use descriptors::{LOWER_MEMREF_UKERNELS, LOWER_TENSOR_UKERNELS, TILE_UKERNEL_OPS};
pub(crate) use inner_tiled::LOWER_INNER_TILED;
pub(crate) use tiles::has_loops;
