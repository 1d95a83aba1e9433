//! Builds tensor ops from sizes that a program gives, and that may be wrong.
//!
//! Sizes that are wrong for certain would give ops that do not verify. They may stand in code that never runs, so
//! they become an assertion that fails, and an undefined tensor.

use super::assertions::Assertions;
use super::size_checks::{NEGATIVE_SIZE, OTHER_COUNT, assert_slice_fits};
use tilery_dialects::symbolic::{self, Size};
use tilery_dialects::tensor::{self, Slice};
use tilery_dialects::{cf, flow};
use tilery_ir::{Builder, InsertPoint, Op, Type, Value};

pub(super) fn same_shape(b: &mut Builder, found: &[Size], wanted: &[Size], complaint: &str) {
    Assertions::default().same_shape(b, found, wanted, complaint);
}

/// Asserts that `stated` are the dynamic sizes of `tensor`.
pub(crate) fn stated_dims(b: &mut Builder, tensor: Value, stated: &[Value], complaint: &str) {
    if !stated.is_empty() {
        let mut shapes = tilery_dialects::symbolic::Shapes::default();
        let (found, wanted) = (shapes.dims(b, tensor), shapes.mixed(b, b.ty(tensor).shape(), stated));
        same_shape(b, &found, &wanted, complaint);
    }
}

/// Builds assertions, and says whether one of them is sure to fail.
fn must_fail(b: &mut Builder, build: impl FnOnce(&mut Assertions, &mut Builder)) -> bool {
    let scratch = b.new_block(&[]);
    build(&mut Assertions::default(), &mut b.at(InsertPoint::End(scratch)));
    let (ops, point) = (b.ops(scratch), b.point);
    ops.iter().for_each(|&op| b.move_op(op, point));
    ops.iter().any(|&op| b.is(op, &cf::ASSERT) && b.constant_int(b.operand(op, 0)) == Some(0))
}

/// Asserts that the sizes are equal, and says whether that is sure to fail.
pub(crate) fn differ(b: &mut Builder, lhs: &Size, rhs: &Size, complaint: &str) -> bool {
    must_fail(b, |assert, b| assert.equal(b, lhs, rhs, complaint))
}

/// The sizes, with zero for any that is a negative constant.
pub(crate) fn sizes(b: &mut Builder, sizes: &[Size]) -> Vec<Size> {
    let checked = |size: &Size| match size.as_constant() {
        Some(..0) => {
            Assertions::default().not_negative(b, size, NEGATIVE_SIZE);
            0.into()
        }
        _ => size.clone(),
    };
    sizes.iter().map(checked).collect()
}

fn undefined(b: &mut Builder, ty: Type, sizes: &[Size]) -> Value {
    let dims = symbolic::dynamic_dims(b, &ty, sizes);
    b.op(&tensor::EMPTY).operands(&dims).value(ty)
}

fn reshape_to(b: &mut Builder, source: Value, ty: Type, sizes: &[Size]) -> Value {
    // Checked here, since the reshape may fold away.
    let (from, to) = (Size::product(&symbolic::dims(b, source)), Size::product(sizes));
    if differ(b, &from, &to, OTHER_COUNT) {
        return undefined(b, ty, sizes);
    }
    flow::reshape_to(b, source, ty, sizes)
}

pub(super) fn reshape(b: &mut Builder, source: Value, wanted: &[Size]) -> Value {
    let wanted = sizes(b, wanted);
    let ty = symbolic::tensor_type(&wanted, b.ty(source).element().clone());
    reshape_to(b, source, ty, &wanted)
}

/// Whether the slice is wrong unless it has no elements.
fn leaves(b: &mut Builder, slice: &Slice, tensor: Value) -> bool {
    let whole = symbolic::dims(b, tensor);
    assert_slice_fits(&mut Assertions::default(), b, slice, &whole);
    whole.iter().enumerate().any(|(axis, size)| {
        let [first, length, stride, size] = [&slice.offsets[axis], &slice.sizes[axis], &slice.strides[axis], size]
            .map(|entry| entry.as_constant().map(i128::from));
        let outside = || {
            let (first, last) = (first?, first? + (length.filter(|&length| length > 0)? - 1) * stride?);
            Some(last < 0 || first.max(last) >= size?)
        };
        [first, length].iter().flatten().any(|&entry| entry < 0) || outside() == Some(true)
    })
}

pub(super) fn extract_slice(b: &mut Builder, source: Value, slice: &Slice) -> Value {
    if leaves(b, slice, source) {
        let (sizes, element) = (sizes(b, &slice.sizes), b.ty(source).element().clone());
        return tensor::empty(b, &sizes, element);
    }
    tensor::extract_slice(b, source, slice)
}

pub(super) fn insert_slice(b: &mut Builder, source: Value, dest: Value, slice: &Slice) -> Value {
    if leaves(b, slice, dest) { dest } else { tensor::insert_slice(b, source, dest, slice) }
}

/// Replaces an op of one result by `tensor`, whose type may know more or less of the shape.
pub(crate) fn replace(b: &mut Builder, op: Op, tensor: Value) {
    replace_all(b, op, &[tensor]);
}

pub(super) fn replace_all(b: &mut Builder, op: Op, tensors: &[Value]) {
    let types = b.types(b.results(op));
    let typed: Vec<Value> = tensors.iter().zip(types).map(|(&tensor, ty)| cast(b, tensor, ty)).collect();
    b.replace_op(op, &typed);
}

pub(super) fn cast(b: &mut Builder, tensor: Value, ty: Type) -> Value {
    let found = symbolic::dims(b, tensor);
    let size = |(&size, found): (&i64, &Size)| if size == tilery_ir::DYNAMIC { found.clone() } else { size.into() };
    let promised: Vec<Size> = ty.shape().iter().zip(&found).map(size).collect();
    let complaint = format!("the tensor is not a {ty}");
    if *b.ty(tensor) == ty {
        tensor
    } else if must_fail(b, |assert, b| assert.same_shape(b, &found, &promised, &complaint)) {
        undefined(b, ty, &promised)
    } else {
        flow::reshape_to(b, tensor, ty, &promised)
    }
}
