//! The `hal` dialect: devices, buffers, commands and executables.

pub mod channel;
pub mod devices;
pub mod executable;
pub mod external;
pub mod host;
pub mod references;
mod tensor;
pub mod words;

pub use tensor::*;

use tilery_ir::Dialect;

pub(crate) fn dialect() -> Dialect {
    Dialect {
        ops: [channel::OPS, executable::OPS, external::OPS, host::OPS, TENSOR_OPS].concat(),
        attrs: [devices::ATTRS, external::ATTRS, &[&executable::TARGET]].concat(),
        types: [host::TYPES, &[&BUFFER_VIEW, &channel::CHANNEL]].concat(),
    }
}
