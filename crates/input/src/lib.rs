//! Internal to Tilery, with no stable API: ONNX and MLIR input, lowered to linalg.

use tilery_passes::Pass;

/// Every pass and pipeline of this crate.
pub static PASSES: &[&Pass] = &[];
