//! What each root holds at a place in the program, and reads and writes of it through views.

use super::accesses;
use crate::mlir::checked;
use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::memref::layout::tensor_type;
use tilery_dialects::memref::views::{self, CAST, SUBVIEW, TRANSPOSE};
use tilery_dialects::symbolic::{Shapes, Size};
use tilery_dialects::tensor::{self, Slice};
use tilery_dialects::{linalg, scf};
use tilery_ir::{AffineMap, Builder, HashMap, Ir, Op, Type, Value};

#[derive(Default)]
pub(super) struct Contents {
    /// By root.
    pub held: HashMap<Value, Value>,
    /// Of every buffer, views too. They never change.
    pub sizes: HashMap<Value, Vec<Size>>,
}

/// `tensor` as a `ty`, after a check that it has these sizes.
pub(super) fn fitted(b: &mut Builder, tensor: Value, sizes: &[Size], ty: Type) -> Value {
    let found = Shapes::default().dims(b, tensor);
    checked::same_shape(b, &found, sizes, "the source and the destination differ in size");
    checked::cast(b, tensor, ty)
}

/// The axes of a subview's source that its result has.
pub(super) fn kept_axes(ir: &Ir, subview: Op) -> Vec<usize> {
    let kept = tensor::kept_axes(ir.array_attr(subview, "static_sizes"), ir.ty(ir.result(subview)).shape());
    kept.expect("the subview is verified")
}

fn transposed(b: &mut Builder, source: Value, map: AffineMap, sizes: &[Size]) -> Value {
    let element = b.ty(source).element().clone();
    linalg::elementwise(b, &[(source, map)], sizes, element, |_, args| args[0])
}

fn transpose_map(ir: &Ir, op: Op) -> AffineMap {
    let order = views::permutation(ir, op);
    AffineMap::projection(order.len(), order)
}

impl Contents {
    /// The view or choice that defines `buffer`, unless that is a root.
    fn derivation(ir: &Ir, buffer: Value) -> Option<Op> {
        ir.producer(buffer).filter(|&op| views::is_view(ir, op) || ir.is(op, &arith::SELECT))
    }

    pub fn undefined(&self, b: &mut Builder, buffer: Value) -> Value {
        let ty = tensor_type(b.ty(buffer));
        let sizes = tilery_dialects::symbolic::dynamic_dims(b, &ty, &self.sizes[&buffer]);
        b.op(&tensor::EMPTY).operands(&sizes).value(ty)
    }

    pub fn read(&self, b: &mut Builder, buffer: Value) -> Value {
        let Some(op) = Self::derivation(b, buffer) else { return self.held[&buffer] };
        let (ty, operands) = (tensor_type(b.ty(buffer)), b.operands(op).to_vec());
        if b.is(op, &arith::SELECT) {
            let branch = |buffer| move |b: &mut Builder| vec![self.read(b, buffer)];
            return scf::if_else(b, operands[0], &[ty], branch(operands[1]), branch(operands[2]))[0];
        }
        let (source, sizes) = (self.read(b, operands[0]), &self.sizes[&buffer]);
        let viewed = match b.def(op) {
            def if *def == CAST => source,
            def if *def == SUBVIEW => {
                let attrs = b.attrs(op).clone();
                b.op(&tensor::EXTRACT_SLICE)
                    .operands(&[&[source], &operands[1..]].concat())
                    .attrs(attrs)
                    .value(ty.clone())
            }
            def if *def == TRANSPOSE => {
                let map = transpose_map(b, op).inverse().expect("the map is a permutation");
                transposed(b, source, map, sizes)
            }
            _ => checked::reshape(b, source, sizes),
        };
        checked::cast(b, viewed, ty)
    }

    /// `tensor` has the sizes of `buffer`.
    pub fn write(&mut self, b: &mut Builder, buffer: Value, tensor: Value) {
        let tensor = checked::cast(b, tensor, tensor_type(b.ty(buffer)));
        let Some(op) = Self::derivation(b, buffer) else {
            self.held.insert(buffer, tensor);
            return;
        };
        let source = b.operand(op, 0);
        let whole = match b.def(op) {
            def if *def == arith::SELECT => return self.write_chosen(b, op, tensor),
            def if *def == CAST => tensor,
            def if *def == SUBVIEW => {
                let (old, slice) = (self.read(b, source), Slice::of(b, &mut Shapes::default(), op));
                let part = checked::reshape(b, tensor, &slice.sizes);
                checked::insert_slice(b, part, old, &slice)
            }
            def if *def == TRANSPOSE => transposed(b, tensor, transpose_map(b, op), &self.sizes[&source]),
            _ => checked::reshape(b, tensor, &self.sizes[&source]),
        };
        self.write(b, source, whole);
    }

    fn write_chosen(&mut self, b: &mut Builder, select: Op, tensor: Value) {
        let (roots, operands) = (accesses::roots(b, b.result(select)), b.operands(select).to_vec());
        let before = self.of(&roots);
        let [then, otherwise] = [operands[1], operands[2]].map(|buffer| {
            b.region(&[], |b, _| {
                self.write(b, buffer, tensor);
                scf::yield_values(b, &self.of(&roots));
                self.set(&roots, &before);
            })
        });
        let types = b.types(&before);
        let branch = b.op(&scf::IF).operand(operands[0]).results(types).region(then).region(otherwise).build();
        self.set(&roots, b.results(branch));
    }

    pub fn of(&self, roots: &[Value]) -> Vec<Value> {
        roots.iter().map(|root| self.held[root]).collect()
    }

    pub fn set(&mut self, roots: &[Value], tensors: &[Value]) {
        self.held.extend(roots.iter().copied().zip(tensors.iter().copied()));
    }

    /// The same element in the buffer under any subviews, so that reaching it copies no window.
    pub fn locate(&self, b: &mut Builder, buffer: Value, indices: Vec<Value>) -> (Value, Vec<Value>) {
        let Some(op) = Self::derivation(b, buffer).filter(|&op| !b.is(op, &arith::SELECT)) else {
            return (buffer, indices);
        };
        let indices = match b.def(op) {
            def if *def == CAST => indices,
            def if *def == SUBVIEW => {
                let slice = Slice::of(b, &mut Shapes::default(), op);
                let mut outer: Vec<Value> = slice.offsets.iter().map(|offset| offset.materialize(b)).collect();
                for (axis, index) in kept_axes(b, op).into_iter().zip(indices) {
                    let stride = slice.strides[axis].materialize(b);
                    let steps = b.binary(&arith::MULI, index, stride);
                    outer[axis] = b.binary(&arith::ADDI, outer[axis], steps);
                }
                outer
            }
            def if *def == TRANSPOSE => {
                let mut outer = indices.clone();
                views::permutation(b, op).into_iter().zip(indices).for_each(|(axis, index)| outer[axis] = index);
                outer
            }
            _ => return (buffer, indices),
        };
        self.locate(b, b.operand(op, 0), indices)
    }
}
