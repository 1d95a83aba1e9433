//! The `stream` dialect: tensors as bytes, and the work on them in order, with a memory plan.
//!
//! # The final form
//!
//! After the stream pipeline a module holds `stream.executable`s, functions, `util.global`s and
//! `util.initializer`s. Host code is `func`, `arith`, `math`, `cf` and `util` on scalars and on `!stream.resource`,
//! plus the ops below. No tensor is left in it.
//!
//! A `!stream.resource` is a counted reference to 64-byte aligned bytes. It may be a block argument, a function's
//! argument or result, an operand of `arith.select` or `util.optimization_barrier`, or the value of a global, which
//! then has no initial value. Sizes, offsets and lengths are `index` bytes, known not to be negative. Any may be 0.
//! The offset of a binding or a subview is a multiple of 64.
//!
//! ```mlir
//! stream.executable private @e {
//!   stream.executable.export public @f workgroups(%w: index) -> (index, index, index) {
//!     %c:3 = iree_tensor_ext.dispatch.workgroup_count_from_slice(%w)
//!     stream.return %c#0, %c#1, %c#2 : index, index, index
//!   }
//!   builtin.module {
//!     // The scalars in the order of the dispatch's operands, `index` first; then the bindings in order.
//!     func.func @f(%n: index, %s: f32, %b0: !stream.binding, %b1: !stream.binding) {
//!       %d = iree_tensor_ext.dispatch.workload.ordinal %n, 0 : index
//!       %t = stream.binding.subspan %b0 : !stream.binding -> !iree_tensor_ext.dispatch.tensor<readonly:tensor<?xf32>>{%d}
//!       ...
//!
//! // The first initializer makes the one constant pool; see `constant_parts`.
//! %pool = stream.resource.constant [dense<..> : tensor<4xf32>, ..] : !stream.resource
//!
//! // %view is whatever type the function was given for a tensor; stream does not look into it.
//! %d = stream.tensor.dim %view[0] : !hal.buffer_view
//! %in = stream.tensor.import %view "x" : !hal.buffer_view -> tensor<?xf32>{%d}  // fails unless type and shape fit
//! %out = stream.resource.alloc : !stream.resource{%size}                        // undefined contents
//! %part = stream.resource.subview %pool[%offset for %length] : !stream.resource // the same bytes
//! %length = stream.resource.size %in : !stream.resource
//!
//! // Runs the commands in order, each after the one before has finished, and waits for the last.
//! // It holds nothing but commands, whose operands are all defined before it.
//! stream.cmd.execute {
//!   stream.cmd.fill %pattern, %out[%offset for %length] : i32
//!   stream.cmd.copy %in[%from], %out[%to], %length
//!   stream.cmd.dispatch @e::@f[%d](%d, %s : index, f32) {
//!     ro %in[%offset for %length], wo %out[%offset for %length]                 // or rw
//!   }
//! }
//! %x = stream.resource.load %out[%offset] : f32                                 // `Type::storage_bytes` bytes
//! %result = stream.tensor.export %out "y" : tensor<?xf32>{%d} in !stream.resource{%size} -> !hal.buffer_view
//!
//! // The scope and the key are each a !util.buffer, and the offset is an i64. `read` is as `load`, but copies.
//! %weight = stream.parameter.load %scope::%key[%offset for %length] : !stream.resource
//! stream.parameter.write %out -> %key[%offset for %length]
//! ```
//!
//! The `stream.async` ops and `stream.resource.pack` exist only between the passes of the pipeline.

mod asynchronous;
mod collective;
mod command;
mod executable;
mod parameter;
mod placement;
mod resource;

pub use asynchronous::*;
pub use collective::*;
pub use command::*;
pub use executable::*;
pub use parameter::*;
pub use placement::*;
pub use resource::*;

use tilery_ir::definition::TypeRule;
use tilery_ir::{Attrs, Dialect, ParametricDef, Type};

/// Of every resource, binding and constant, in bytes.
pub const ALIGNMENT: i64 = 64;

pub static RESOURCE: ParametricDef = ParametricDef::new("stream.resource", "A reference to bytes");
pub static BINDING: ParametricDef = ParametricDef::new("stream.binding", "The bytes that a dispatch is given");

pub fn resource() -> Type {
    RESOURCE.ty(Attrs::default())
}

pub fn binding() -> Type {
    BINDING.ty(Attrs::default())
}

pub fn is_resource(ty: &Type) -> bool {
    ty.as_instance(&RESOURCE).is_some()
}

const BYTES: TypeRule = TypeRule::Exactly(resource);
const PATTERN: TypeRule = TypeRule::Exactly(|| Type::I32);

pub(crate) fn dialect() -> Dialect {
    let ops =
        [ASYNC_OPS, COLLECTIVE_OPS, COMMAND_OPS, EXECUTABLE_OPS, PARAMETER_OPS, PLACEMENT_OPS, RESOURCE_OPS].concat();
    Dialect { ops, types: vec![&RESOURCE, &BINDING, &CHANNEL], attrs: vec![&crate::parameter::STREAM_NAMED] }
}
