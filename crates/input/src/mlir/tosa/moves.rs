//! The operators that only move elements.

use super::operator::{Operator, clamp};
use crate::onnx::element::Element;
use crate::onnx::emit::scalar::convert;
use crate::onnx::emit::{Emitter, Tensor};
use crate::onnx::node::{bail, ensure};
use tilery_dialects::arith::{self, ArithBuilder, IntPredicate};
use tilery_dialects::linalg_ext;
use tilery_dialects::symbolic::Size;
use tilery_dialects::tensor::{self, Slice};
use tilery_ir::{AffineExpr, AffineMap, Attr, Error, Result, Type};

/// A shape has -1 for a size that follows from the others, or from the result's type.
fn is_left_open(size: &Size) -> bool {
    size.is(-1) || size.is(tilery_ir::DYNAMIC)
}

pub(super) fn constant(e: &mut Emitter, o: &Operator) -> Result<Tensor> {
    let (dense, element) = (o.attrs.get("values").and_then(Attr::as_dense).expect("it has values"), o.element()?);
    let signless = dense.reinterpreted(dense.ty().with_element(element.ty())).map_err(Error::new)?;
    Ok(e.constant(element, signless))
}

pub(super) fn concat(e: &mut Emitter, o: &Operator) -> Result<Tensor> {
    e.concat(&o.tensors.iter().collect::<Vec<_>>(), o.axis())
}

pub(super) fn transpose(e: &mut Emitter, o: &Operator) -> Result<Tensor> {
    Ok(e.transpose(&o.tensors[0], &o.list("perms").iter().map(|&axis| axis as usize).collect::<Vec<_>>()))
}

pub(super) fn reverse(e: &mut Emitter, o: &Operator) -> Result<Tensor> {
    let (x, axis) = (&o.tensors[0], o.axis());
    let mut window = Slice::whole(&x.dims);
    if let Some(size) = x.dims.get(axis).filter(|size| !size.is(0)) {
        (window.offsets[axis], window.strides[axis]) = (size.clone() - 1, (-1).into());
    }
    Ok(e.slice(x, &window))
}

/// Fails if the constants among the sizes give more elements than can be counted.
fn require_countable(e: &mut Emitter, dims: &[Size]) -> Result<()> {
    e.require_sizes(dims)?;
    let bytes = dims.iter().filter_map(Size::as_constant).try_fold(16i64, |bytes, size| bytes.checked_mul(size.max(1)));
    ensure!(bytes.is_some(), "its result has too many elements");
    Ok(())
}

pub(super) fn reshape(e: &mut Emitter, o: &Operator) -> Result<Tensor> {
    let (x, mut dims) = (&o.tensors[0], o.shapes[0].clone());
    let open: Vec<usize> = (0..dims.len()).filter(|&axis| is_left_open(&dims[axis])).collect();
    ensure!(open.len() <= 1, "only one size of its shape can be -1");
    open.iter().for_each(|&axis| dims[axis] = 1.into());
    require_countable(e, &dims)?;
    if let [axis] = open[..] {
        let others = Size::product(&dims);
        dims[axis] = match o.stated_size(axis) {
            Some(stated) => stated,
            None => {
                e.require_at_most(&1.into(), &others, "no size follows for -1 beside a size of 0")?;
                e.divide(&x.count(), &others)
            }
        };
    }
    let fits = e.compare(IntPredicate::Eq, &x.count(), &Size::product(&dims));
    e.require(fits, "the new shape does not have the tensor's number of elements")?;
    Ok(e.reshape(x, &dims))
}

pub(super) fn slice(e: &mut Emitter, o: &Operator) -> Result<Tensor> {
    let (x, mut window) = (&o.tensors[0], Slice { offsets: o.shapes[0].clone(), ..Slice::whole(&o.shapes[1]) });
    for (axis, whole) in x.dims.iter().enumerate() {
        let (start, size) = (&window.offsets[axis], &mut window.sizes[axis]);
        let message = format!("the slice leaves its tensor along axis {axis}");
        e.require_at_most(&0.into(), start, &message)?;
        e.require_at_most(start, whole, &message)?;
        if is_left_open(size) {
            *size = whole - start;
        }
        e.require_at_most(&0.into(), size, &message)?;
        e.require_at_most(size, &(whole - start), &message)?;
    }
    Ok(e.slice(x, &window))
}

pub(super) fn pad(e: &mut Emitter, o: &Operator) -> Result<Tensor> {
    let (x, amounts) = (&o.tensors[0], &o.shapes[0]);
    amounts.iter().try_for_each(|amount| e.require_at_most(&0.into(), amount, "its padding is negative"))?;
    let [low, high] = [0, 1].map(|side| amounts.iter().skip(side).step_by(2).cloned().collect::<Vec<_>>());
    require_countable(e, &(0..x.rank()).map(|axis| &x.dims[axis] + &low[axis] + &high[axis]).collect::<Vec<_>>())?;
    let value = e.scalar(&o.tensors[1], "the value to pad with")?;
    Ok(e.pad(x, &low, &high, value))
}

pub(super) fn tile(e: &mut Emitter, o: &Operator) -> Result<Tensor> {
    let (x, mut split) = (&o.tensors[0], Vec::new());
    for (axis, (size, multiple)) in x.dims.iter().zip(&o.shapes[0]).enumerate() {
        let stated = || o.stated_size(axis).filter(|_| !size.is(0))?.exact_div(size);
        let Some(multiple) = (if is_left_open(multiple) { stated() } else { Some(multiple.clone()) }) else {
            bail!("the multiple along axis {axis} is not known");
        };
        split.extend([multiple, size.clone()]);
    }
    require_countable(e, &split)?;
    let repeated = e.view(x, &split, (0..x.rank()).map(|axis| AffineExpr::dim(2 * axis + 1)));
    Ok(e.reshape(&repeated, &split.chunks(2).map(Size::product).collect::<Vec<_>>()))
}

/// An index that is out of range picks the nearest row.
pub(super) fn gather(e: &mut Emitter, o: &Operator) -> Result<Tensor> {
    let (x, indices) = (&o.tensors[0], &o.tensors[1]);
    let batch = e.require_equal(&x.dims[0], &indices.dims[0], "the batch sizes")?;
    let indices = e.tensor(indices.value, indices.element, vec![batch.clone(), indices.dims[1].clone()]);
    let indices = e.cast(&indices, Element::I64)?;
    let (dims, last) = ([batch, indices.dims[1].clone(), x.dims[2].clone()], e.index(&(x.dims[1].clone() - 1)));
    Ok(e.generate(&[(&indices, AffineMap::projection(3, [0, 1]))], &dims, x.element, |b, at, args| {
        let row = b.cast(&arith::INDEX_CAST, args[0], &Type::Index);
        let row = clamp(b, row, 0, last);
        tensor::extract(b, x.value, &[at[0], row, at[2]])
    }))
}

/// A row whose index is out of range is dropped.
pub(super) fn scatter(e: &mut Emitter, o: &Operator) -> Result<Tensor> {
    let (x, one) = (&o.tensors[0], Size::from(1));
    let indices = e.require_shape(&o.tensors[1], &[x.dims[0].clone(), o.tensors[1].dims[1].clone()], "the indices")?;
    let rows = e.require_shape(&o.tensors[2], &[&indices.dims[..], &x.dims[2..]].concat(), "the rows")?;
    let windows = e.regroup(&rows, 2..2, &[one.clone(), one]);
    let dims = [&indices.dims[..], &[2.into()]].concat();
    let places = e.generate(&[(&indices, AffineMap::projection(3, [0, 1]))], &dims, Element::I64, |b, at, args| {
        let (batch, zero) = (b.cast(&arith::INDEX_CAST, at[0], &Type::I64), b.index(0));
        let (is_first, row) =
            (b.cmpi(IntPredicate::Eq, at[2], zero), convert(b, args[0], indices.element, Element::I64));
        b.select(is_first, batch, row)
    });
    let updated =
        linalg_ext::scatter(&mut e.b, &[x.value], places.value, &[windows.value], &[0, 1], |_, _, new| new.to_vec());
    Ok(Tensor { value: updated[0], ..x.clone() })
}
