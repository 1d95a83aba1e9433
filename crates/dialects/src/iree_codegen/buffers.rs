//! The borders between a kernel's tensors and its memory.

use crate::memref::strided::{STRIDED, define_metadata};
use crate::memref::verify_same_shape;
use tilery_ir::definition::{TENSOR, one};
use tilery_ir::{Builder, Dialect, Op, OpDef, ParametricDef, Traits, Type, Value};

pub static WORKGROUP_LOCAL: ParametricDef =
    ParametricDef::new("iree_codegen.workgroup_local", "The memory space of what one workgroup has to itself");

crate::define_ops! { OPS:
    LOAD_FROM_BUFFER = OpDef::new("iree_codegen.load_from_buffer", "What a buffer holds now, as a tensor")
        .with(Traits::ERASABLE)
        .operands(&[one("buffer", STRIDED)])
        .results(&[one("tensor", TENSOR)])
        .format("$buffer attr-dict `:` type($buffer) `->` type($tensor)")
        .verify(|ir, op| verify_same_shape(ir.ty(ir.operand(op, 0)), ir.ty(ir.result(op))));
    /// Its tensor's port has the name that a `dispatch.tensor.store`'s has, since kernels are found by either.
    STORE_TO_BUFFER = OpDef::new("iree_codegen.store_to_buffer", "Writes a tensor into a buffer")
        .operands(&[one("value", TENSOR), one("buffer", STRIDED)])
        .format("$value `,` $buffer attr-dict `:` type($value) `into` type($buffer)")
        .verify(|ir, op| verify_same_shape(ir.ty(ir.operand(op, 0)), ir.ty(ir.operand(op, 1))));
    EXTRACT_STRIDED_METADATA = define_metadata("iree_codegen.extract_strided_metadata");
}

pub fn load_from_buffer(b: &mut Builder, buffer: Value, tensor: Type) -> Value {
    b.op(&LOAD_FROM_BUFFER).operand(buffer).value(tensor)
}

pub fn store_to_buffer(b: &mut Builder, tensor: Value, buffer: Value) -> Op {
    b.op(&STORE_TO_BUFFER).operands(&[tensor, buffer]).build()
}

/// Where a buffer's elements lie, in elements from the start of `base`.
pub struct StridedMetadata {
    /// A memref without axes.
    pub base: Value,
    pub offset: Value,
    pub sizes: Vec<Value>,
    pub strides: Vec<Value>,
}

pub fn extract_strided_metadata(b: &mut Builder, buffer: Value) -> StridedMetadata {
    let ty = b.ty(buffer).clone();
    let types = crate::memref::strided::metadata_types(&ty);
    let op = b.op(&EXTRACT_STRIDED_METADATA).operand(buffer).results(types).build();
    let (results, strides) = b.results(op).split_at(2 + ty.rank());
    StridedMetadata { base: results[0], offset: results[1], sizes: results[2..].to_vec(), strides: strides.to_vec() }
}

pub(super) fn part() -> Dialect {
    Dialect { ops: OPS.to_vec(), attrs: vec![&WORKGROUP_LOCAL], ..Dialect::default() }
}
