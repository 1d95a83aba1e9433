//! Converts the tensor ops that stay on the host.

use crate::{host, regions, workgroups};
use tilery_dialects::access::is_in_kernel;
use tilery_dialects::arith::ArithBuilder;
use tilery_dialects::symbolic::{self, Shapes, Size};
use tilery_dialects::tensor::{self, Slice, imported};
use tilery_dialects::{arith, flow, linalg};
use tilery_ir::{Builder, Ir, Op, Type, Value};
use tilery_passes::{Pass, remove_dead_ops};

pub static CONVERT_TO_FLOW: Pass = Pass::new(
    "iree-flow-convert-to-flow",
    "Converts the tensor ops that flow has an equal of, so that each runs by itself and fuses with nothing",
    |ir, root, _| {
        convert_all(ir, root);
        Ok(())
    },
)
.optional(false);

pub static CONVERT_TENSOR_TO_FLOW: Pass = Pass::new(
    "iree-dispatch-creation-convert-tensor-to-flow",
    "Converts the tensor ops outside dispatches to flow ops, and gives each strided slice a dispatch",
    |ir, root, _| {
        convert_all(ir, root);
        let mut strided = host_ops(ir, root);
        strided.retain(|&op| ir.is(op, &tensor::EXTRACT_SLICE) || ir.is(op, &tensor::INSERT_SLICE));
        strided.iter().for_each(|&op| regions::wrap_alone(ir, op));
        if strided.is_empty() { Ok(()) } else { workgroups::CONVERT_REGIONS_TO_WORKGROUPS.apply(ir, root) }
    },
);

/// A longer list of scalars is quicker as one kernel than as a store for each.
const MOST_STORED_ELEMENTS: usize = 16;

/// Without those in the bodies of linalg ops.
pub(crate) fn host_ops(ir: &Ir, root: Op) -> Vec<Op> {
    host::ops(ir, root).into_iter().filter(|&op| !is_in_kernel(ir, op)).collect()
}

fn convert_all(ir: &mut Ir, root: Op) {
    let (ops, mut shapes) = (host_ops(ir, root), Shapes::default());
    // Nothing is replaced before all is built, since the analysis remembers the old values.
    let convert = |op| Some((op, Converter { b: Builder::before(ir, op), shapes: &mut shapes }.convert(op)?));
    let converted: Vec<(Op, Value)> = ops.into_iter().filter_map(convert).collect();
    // Last first, since an op may convert to the old result of an earlier one.
    converted.iter().rev().for_each(|&(op, value)| ir.replace_op(op, &[value]));
    if !converted.is_empty() {
        remove_dead_ops(ir, root);
    }
}

struct Converter<'a> {
    b: Builder<'a>,
    shapes: &'a mut Shapes,
}

impl Converter<'_> {
    fn convert(&mut self, op: Op) -> Option<Value> {
        let b = &mut self.b;
        let (operands, ty) = (b.operands(op).to_vec(), b.ty(*b.results(op).first()?).clone());
        if operands.iter().chain(b.results(op)).any(|&value| matches!(b.ty(value), Type::UnrankedTensor(_))) {
            return None;
        }
        Some(match b.name(op) {
            "tensor.extract" => {
                let dims = self.dims(operands[0]);
                self.b.op(&flow::TENSOR_LOAD).operand(operands[0]).operands(&dims).operands(&operands[1..]).value(ty)
            }
            "tensor.insert" if has_flow_scalars(&ty) => self.store(operands[0], operands[1], &operands[2..]),
            "tensor.splat" if has_flow_scalars(&ty) => splat(b, operands[0], &operands[1..], ty),
            "linalg.fill" if is_plain_fill(b, op) => {
                let dims = self.dims(operands[1]);
                splat(&mut self.b, operands[0], &dims, ty)
            }
            "tensor.from_elements" if has_flow_scalars(&ty) => self.stored_elements(&operands, ty)?,
            "tensor.bitcast" => {
                let dims = self.dims(operands[0]);
                self.b.op(&flow::TENSOR_BITCAST).operand(operands[0]).operands(&dims).operands(&dims).value(ty)
            }
            "tensor.cast" | "tensor.collapse_shape" | "tensor.expand_shape" | "tensor.reshape" => {
                let sizes = self.reshaped_sizes(op, &ty);
                self.reshape(operands[0], ty, &sizes)
            }
            "tensor.extract_slice" => self.slice(op, ty)?,
            "tensor.insert_slice" => {
                let slice = self.dense_slice(op)?;
                let shaped = symbolic::tensor_type(&slice.sizes, ty.element().clone());
                let update = self.reshape(operands[0], shaped, &slice.sizes);
                self.update(update, operands[1], &slice.offsets)
            }
            "tensor.concat" => self.concat(op, ty),
            _ => return None,
        })
    }

    fn dims(&mut self, tensor: Value) -> Vec<Value> {
        let (ty, sizes) = (self.b.ty(tensor).clone(), self.shapes.dims(&self.b, tensor));
        symbolic::dynamic_dims(&mut self.b, &ty, &sizes)
    }

    fn values(&mut self, sizes: &[Size]) -> Vec<Value> {
        sizes.iter().map(|size| size.materialize(&mut self.b)).collect()
    }

    fn reshape(&mut self, source: Value, ty: Type, sizes: &[Size]) -> Value {
        if *self.b.ty(source) == ty && self.shapes.dims(&self.b, source) == sizes {
            return source;
        }
        let (from, to) = (self.dims(source), symbolic::dynamic_dims(&mut self.b, &ty, sizes));
        self.b.op(&flow::TENSOR_RESHAPE).operand(source).operands(&from).operands(&to).value(ty)
    }

    fn reshaped_sizes(&mut self, op: Op, ty: &Type) -> Vec<Size> {
        let (b, shapes) = (&mut self.b, &mut *self.shapes);
        let source = shapes.dims(b, b.operand(op, 0));
        match b.name(op) {
            "tensor.cast" => source,
            "tensor.expand_shape" => shapes.mixed_port(b, op, "output_shape"),
            "tensor.collapse_shape" => {
                let product = |group: &Vec<usize>| Size::product(group.iter().map(|&axis| &source[axis]));
                imported::reassociation(b, op).iter().map(product).collect()
            }
            _ => {
                let shape = b.operand(op, 1);
                let (dims, element) = (self.dims(shape), self.b.ty(shape).element().clone());
                let size = |axis| {
                    let (b, element) = (&mut self.b, element.clone());
                    let axis = b.index(axis as i64);
                    let size = b.op(&flow::TENSOR_LOAD).operand(shape).operands(&dims).operand(axis).folded(element);
                    let size = b.cast(&arith::INDEX_CAST, size, &Type::Index);
                    self.shapes.size(b, size)
                };
                (0..ty.rank()).map(size).collect()
            }
        }
    }

    /// The window of a slice op, unless it skips elements.
    fn dense_slice(&mut self, op: Op) -> Option<Slice> {
        let slice = Slice::of(&self.b, self.shapes, op);
        let is_dense = slice.strides.iter().zip(&slice.sizes).all(|(stride, size)| stride.is(1) || size.is(1));
        (is_dense && slice.sizes.iter().all(|size| size.as_constant().is_none_or(|size| size >= 0))).then_some(slice)
    }

    fn slice(&mut self, op: Op, ty: Type) -> Option<Value> {
        let (slice, source) = (self.dense_slice(op)?, self.b.operand(op, 0));
        let (dims, starts, lengths) = (self.dims(source), self.values(&slice.offsets), self.values(&slice.sizes));
        let (b, full_rank) = (&mut self.b, symbolic::tensor_type(&slice.sizes, ty.element().clone()));
        let result_dims = symbolic::dynamic_dims(b, &full_rank, &slice.sizes);
        let new = b.op(&flow::TENSOR_SLICE).operand(source).operands(&dims).operands(&starts).operands(&lengths);
        let new = new.operands(&result_dims).value(full_rank);
        let sizes = self.shapes.dims(b, b.result(op));
        Some(self.reshape(new, ty, &sizes))
    }

    fn update(&mut self, update: Value, target: Value, starts: &[Size]) -> Value {
        let (target_dims, starts, update_dims) = (self.dims(target), self.values(starts), self.dims(update));
        let ty = self.b.ty(target).clone();
        let new = self.b.op(&flow::TENSOR_UPDATE).operand(target).operands(&target_dims).operands(&starts);
        new.operand(update).operands(&update_dims).value(ty)
    }

    fn store(&mut self, value: Value, target: Value, indices: &[Value]) -> Value {
        let (dims, ty) = (self.dims(target), self.b.ty(target).clone());
        self.b.op(&flow::TENSOR_STORE).operand(value).operand(target).operands(&dims).operands(indices).value(ty)
    }

    fn stored_elements(&mut self, elements: &[Value], ty: Type) -> Option<Value> {
        let first = *elements.first().filter(|_| elements.len() <= MOST_STORED_ELEMENTS)?;
        let mut flat = splat(&mut self.b, first, &[], ty.with_shape([elements.len() as i64]));
        for (position, &element) in elements.iter().enumerate().filter(|&(_, &element)| element != first) {
            let position = self.b.index(position as i64);
            flat = self.store(element, flat, &[position]);
        }
        let sizes: Vec<Size> = ty.shape().iter().map(|&size| size.into()).collect();
        Some(self.reshape(flat, ty, &sizes))
    }

    fn concat(&mut self, op: Op, ty: Type) -> Value {
        let (axis, dims) = (self.b.int_attr(op, "dim").unwrap_or(0) as usize, self.dims(self.b.result(op)));
        let mut starts = vec![Size::constant(0); ty.rank()];
        let mut joined = self.b.op(&flow::TENSOR_EMPTY).operands(&dims).value(ty);
        for input in self.b.operands(op).to_vec() {
            joined = self.update(input, joined, &starts);
            starts[axis] = &starts[axis] + &self.shapes.dims(&self.b, input)[axis];
        }
        joined
    }
}

pub(crate) fn splat(b: &mut Builder, value: Value, dims: &[Value], ty: Type) -> Value {
    b.op(&flow::TENSOR_SPLAT).operand(value).operands(dims).value(ty)
}

fn has_flow_scalars(tensor: &Type) -> bool {
    flow::is_primitive(tensor.element())
}

/// One that a kernel starts from or reads is left for that kernel to compute.
fn is_plain_fill(ir: &Ir, op: Op) -> bool {
    let (value, result) = (ir.operand(op, 0), ir.result(op));
    let is_kernel = |user: Op| ir.is(user, &linalg::GENERIC) || tilery_dialects::access::is_anchor(ir, user);
    ir.ty(value) == ir.ty(result).element()
        && has_flow_scalars(ir.ty(result))
        && !ir.uses(result).iter().any(|used| is_kernel(used.op))
}
