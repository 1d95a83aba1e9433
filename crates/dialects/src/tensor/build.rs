//! Builds the core tensor ops from symbolic sizes, folding them where they do nothing.

use super::{CONCAT, DIM, EMPTY, EXTRACT, EXTRACT_SLICE, FROM_ELEMENTS, INSERT_SLICE, PAD, YIELD, kept_axes};
use crate::arith::ArithBuilder;
use crate::symbolic::{self, Shapes, Size};
use tilery_ir::{Attr, Builder, DYNAMIC, Ir, NewOp, Op, Type, Value};

/// A strided window of a tensor.
#[derive(Clone, Debug, PartialEq)]
pub struct Slice {
    pub offsets: Vec<Size>,
    pub sizes: Vec<Size>,
    pub strides: Vec<Size>,
}

impl Slice {
    pub fn whole(sizes: &[Size]) -> Self {
        Self { offsets: vec![0.into(); sizes.len()], sizes: sizes.to_vec(), strides: vec![1.into(); sizes.len()] }
    }

    /// The window of any op with `offsets`, `sizes` and `strides`.
    pub fn of(ir: &Ir, shapes: &mut Shapes, op: Op) -> Self {
        let [offsets, sizes, strides] = ["offsets", "sizes", "strides"].map(|name| shapes.mixed_port(ir, op, name));
        Self { offsets, sizes, strides }
    }

    /// Builds the dynamic entries; [`SliceOperands::add_to`] then puts them on an op.
    pub fn materialize(&self, b: &mut Builder) -> SliceOperands {
        SliceOperands([&self.offsets, &self.sizes, &self.strides].map(|list| index_list(b, list)))
    }
}

pub struct SliceOperands([(Vec<Value>, Attr); 3]);

impl SliceOperands {
    /// Those of any op with `offsets`, `sizes` and `strides`, as it has them.
    pub fn of(ir: &Ir, op: Op) -> Self {
        let entries = |name| Attr::i64_array(ir.array_attr(op, &format!("static_{name}")).to_vec());
        Self(["offsets", "sizes", "strides"].map(|name| (ir.port(op, name).to_vec(), entries(name))))
    }

    pub fn add_to<'b, 'a>(self, op: NewOp<'b, 'a>) -> NewOp<'b, 'a> {
        let names = ["static_offsets", "static_sizes", "static_strides"];
        self.0.into_iter().zip(names).fold(op, |op, ((values, entries), name)| op.operands(&values).attr(name, entries))
    }
}

fn index_list(b: &mut Builder, list: &[Size]) -> (Vec<Value>, Attr) {
    let values = list.iter().filter(|size| size.as_constant().is_none()).map(|size| size.materialize(b)).collect();
    (values, Attr::i64_array(list.iter().map(Size::static_or_dynamic)))
}

pub fn empty(b: &mut Builder, sizes: &[Size], element: Type) -> Value {
    let (values, _) = index_list(b, sizes);
    b.op(&EMPTY).operands(&values).value(symbolic::tensor_type(sizes, element))
}

/// An empty tensor with the type and the sizes of `like`.
pub fn empty_like(b: &mut Builder, like: Value) -> Value {
    let (ty, sizes) = (b.ty(like).clone(), symbolic::dims(b, like));
    let values = symbolic::dynamic_dims(b, &ty, &sizes);
    b.op(&EMPTY).operands(&values).value(ty)
}

/// The op itself, unfolded. [`Shapes::dims`] is the way to learn what a size is.
pub fn dim(b: &mut Builder, source: Value, axis: usize) -> Value {
    let axis = b.index(axis as i64);
    b.op(&DIM).operands(&[source, axis]).value(Type::Index)
}

pub fn extract(b: &mut Builder, source: Value, indices: &[Value]) -> Value {
    let element = b.ty(source).element().clone();
    b.op(&EXTRACT).operand(source).operands(indices).folded(element)
}

pub fn from_elements(b: &mut Builder, elements: &[Value], ty: Type) -> Value {
    b.op(&FROM_ELEMENTS).operands(elements).folded(ty)
}

/// The result keeps the source's rank.
pub fn extract_slice(b: &mut Builder, source: Value, slice: &Slice) -> Value {
    let (ty, operands) = (symbolic::tensor_type(&slice.sizes, b.ty(source).element().clone()), slice.materialize(b));
    operands.add_to(b.op(&EXTRACT_SLICE).operand(source)).folded(ty)
}

pub fn insert_slice(b: &mut Builder, source: Value, dest: Value, slice: &Slice) -> Value {
    let sizes: Vec<i64> = slice.sizes.iter().map(Size::static_or_dynamic).collect();
    let source = match kept_axes(&sizes, b.ty(source).shape()) {
        Some(_) => source,
        None => crate::flow::reshape(b, source, &slice.sizes),
    };
    let (ty, operands) = (b.ty(dest).clone(), slice.materialize(b));
    operands.add_to(b.op(&INSERT_SLICE).operand(source).operand(dest)).folded(ty)
}

/// Pads with the scalar `value`. A negative amount cuts the source.
pub fn pad(b: &mut Builder, source: Value, low: &[Size], high: &[Size], value: Value) -> Value {
    let grown = |((&size, low), high): ((&i64, &Size), &Size)| match (low + high).as_constant() {
        Some(extra) if size != DYNAMIC => size + extra,
        _ => DYNAMIC,
    };
    let ty = b.ty(source).with_shape(b.ty(source).shape().iter().zip(low).zip(high).map(grown).collect::<Vec<_>>());
    let (low, high) = (index_list(b, low), index_list(b, high));
    let body = b.region(&vec![Type::Index; ty.rank()], |b, _| {
        b.op(&YIELD).operand(value).build();
    });
    let op = b.op(&PAD).operand(source).operands(&low.0).operands(&high.0);
    op.attr("static_low", low.1).attr("static_high", high.1).region(body).folded(ty)
}

/// The scalar that a `tensor.pad` yields.
pub fn padding_value(ir: &Ir, op: Op) -> Value {
    ir.operand(ir.terminator(ir.body(op)), 0)
}

pub fn concat(b: &mut Builder, inputs: &[Value], axis: usize) -> Value {
    let mut shape = b.ty(inputs[0]).shape().to_vec();
    for &input in &inputs[1..] {
        for (other, (size, &extra)) in shape.iter_mut().zip(b.ty(input).shape()).enumerate() {
            *size = match other == axis {
                true if *size == DYNAMIC || extra == DYNAMIC => DYNAMIC,
                true => *size + extra,
                false => extra.max(*size),
            };
        }
    }
    let ty = b.ty(inputs[0]).with_shape(shape);
    b.op(&CONCAT).operands(inputs).attr("dim", axis as i64).folded(ty)
}
