//! Every target.

mod mlir;
mod modules;
mod onnx;
mod parameters;
mod tensors;

pub use mlir::{LOWERING, MLIR};
pub use modules::{ELF, MODULE};
pub use onnx::ONNX;
pub use parameters::{GGUF, IRPA, SAFETENSORS};
pub use tensors::{NPY, NPZ};

pub const ALL: &[crate::Target] = &[MLIR, LOWERING, ONNX, MODULE, ELF, NPY, NPZ, GGUF, IRPA, SAFETENSORS];
