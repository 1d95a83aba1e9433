//! Internal to Tilery, with no stable API: ONNX and MLIR input, lowered to linalg.

mod mapping;
pub mod onnx;

pub use mapping::map_file;

use tilery_passes::Pass;

/// Every pass and pipeline of this crate.
pub static PASSES: &[&Pass] = &[];
