//! The `hal` dialect: devices, buffers, commands and executables.

pub mod executable;
mod tensor;

pub use tensor::*;

use tilery_ir::Dialect;

pub(crate) fn dialect() -> Dialect {
    Dialect { ops: [executable::OPS, TENSOR_OPS].concat(), attrs: vec![&executable::TARGET], types: vec![&BUFFER_VIEW] }
}
