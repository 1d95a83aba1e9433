//! The `hal` dialect: devices, buffers, commands and executables.

pub mod executable;

use tilery_ir::Dialect;

pub(crate) fn dialect() -> Dialect {
    Dialect { ops: executable::OPS.to_vec(), attrs: vec![&executable::TARGET], ..Dialect::default() }
}
