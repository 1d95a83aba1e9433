//! The `flow` dialect: tensor programs as dispatches.

mod shape;

pub use shape::{TENSOR_RESHAPE, TENSOR_TIE_SHAPE, reshape, reshape_to, tie_shape, verify_dims};

use tilery_ir::Dialect;

pub(crate) fn dialect() -> Dialect {
    Dialect { ops: shape::OPS.to_vec(), ..Dialect::default() }
}
