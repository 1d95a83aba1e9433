//! Internal to Tilery, with no stable API: ONNX and MLIR input, lowered to linalg.

mod mapping;
mod mlir;
pub mod onnx;
mod random;
pub mod support;

pub use mapping::map_file;
pub use mlir::{PASSES, PIPELINE};
