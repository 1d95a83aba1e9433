//! The `flow` dialect: a tensor program, partitioned into dispatches.
//!
//! An op with dynamically shaped results lists those sizes, result by result, in its port `result_dims`.

mod bitcast;
mod call;
mod collective;
mod dispatch;
mod dispatch_folds;
mod encode;
mod executable;
pub mod grid;
mod interface;
mod parameter;
mod placement;
mod shape;
pub(crate) mod syntax;
mod tensor;
mod tensor_folds;
mod trace;
mod window;

pub use bitcast::*;
pub use call::*;
pub use collective::*;
pub use dispatch::*;
pub use encode::*;
pub use executable::*;
pub use interface::{Interface, Output};
pub use parameter::*;
pub use placement::*;
pub use shape::*;
pub use syntax::{dims_of, size_count, tied_operand, verify_dims};
pub use tensor::*;
pub use tensor_folds::empty_result;
pub use trace::*;
pub use window::*;

use tilery_ir::Dialect;

pub(crate) fn dialect() -> Dialect {
    let ops = [
        BITCAST_OPS,
        CALL_OPS,
        COLLECTIVE_OPS,
        PLACEMENT_OPS,
        DISPATCH_OPS,
        ENCODE_OPS,
        EXECUTABLE_OPS,
        PARAMETER_OPS,
        shape::OPS,
        TENSOR_OPS,
        TRACE_OPS,
    ]
    .concat();
    Dialect { ops, attrs: vec![&crate::parameter::FLOW_NAMED], types: vec![&CHANNEL] }
}
