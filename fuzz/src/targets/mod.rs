//! Every target.

mod mlir;
mod modules;
mod onnx;
mod parameters;

pub use mlir::{LOWERING, MLIR};
pub use modules::{ELF, MODULE};
pub use onnx::ONNX;
pub use parameters::{GGUF, IRPA, SAFETENSORS};

pub const ALL: &[crate::Target] = &[MLIR, LOWERING, ONNX, MODULE, ELF, GGUF, IRPA, SAFETENSORS];
