//! Ops that write into a tensor at positions that another tensor holds.

use super::gather::{bound, counted};
use super::{OnnxOp, op};
use crate::onnx::element::Element;
use crate::onnx::emit::scalar::{self, ADD, AT_LEAST, AT_MOST, EQUAL, LESS, Operator};
use crate::onnx::emit::{Emitter, Tensor};
use crate::onnx::node::{Node, bail, ensure, missing};
use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::linalg::View;
use tilery_dialects::linalg_ext;
use tilery_dialects::symbolic::Size;
use tilery_dialects::tensor::{self, Slice};
use tilery_ir::{AffineExpr, AffineMap, Builder, Result, Type, Value};

const WRAPS: &str = "A mean of integers is summed in 64 bits";

pub const OPS: &[OnnxOp] = &[
    op("Scatter", 9, scatter_elements).with("axis"),
    op("ScatterElements", 11, scatter_elements).with("axis reduction").limited(WRAPS),
    op("ScatterND", 11, scatter_slices).with("reduction").limited(WRAPS),
    op("TensorScatter", 24, update_cache).with("axis mode"),
    op("MaxUnpool", 9, unpool).with("kernel_shape pads strides"),
];

/// `x` with `updates` written along `axes` at `places`, whose last axis holds the coordinates. The last update to a
/// place wins, and those that lie outside are dropped.
pub fn overwrite(e: &mut Emitter, x: &Tensor, places: &Tensor, updates: &Tensor, axes: &[usize]) -> Tensor {
    let results =
        linalg_ext::scatter(&mut e.b, &[x.value], places.value, &[updates.value], axes, |_, _, new| new.to_vec());
    Tensor { value: results[0], ..x.clone() }
}

/// As [`overwrite`], for a list and one place for each update.
pub fn overwrite_list(e: &mut Emitter, list: &Tensor, places: &Tensor, updates: &Tensor) -> Tensor {
    let places = e.reshape(places, &[&places.dims[..], &[1.into()]].concat());
    overwrite(e, list, &places, updates, &[0])
}

/// The one of `values` that has the number `index`.
fn chosen(b: &mut Builder, index: Value, values: &[Value]) -> Value {
    let Some((&first, others)) = values.split_first() else { return index };
    others.iter().zip(1..).fold(first, |otherwise, (&value, number)| {
        let number = b.index(number);
        let is_it = EQUAL.apply(b, Element::I64, index, number);
        b.select(is_it, value, otherwise)
    })
}

/// For each of `indices`, its own position, but with `coordinate` of it along `axis`.
pub fn places_along(
    e: &mut Emitter,
    indices: &Tensor,
    axis: usize,
    coordinate: impl FnOnce(&mut Builder, Value) -> Value,
) -> Tensor {
    let rank = indices.rank();
    let dims = [&indices.dims[..], &[(rank as i64).into()]].concat();
    e.generate(&[(indices, AffineMap::projection(rank + 1, 0..rank))], &dims, Element::I64, |b, at, args| {
        let mut place = at[..rank].to_vec();
        place[axis] = coordinate(b, args[0]);
        let coordinate = chosen(b, at[rank], &place);
        b.cast(&arith::INDEX_CAST, coordinate, &Type::I64)
    })
}

/// Combines the updates into the first `depth` axes of `x`, as the node's `reduction` says.
fn reduce_into(e: &mut Emitter, n: &Node, [x, places, updates]: [&Tensor; 3], depth: usize) -> Result<Tensor> {
    ensure!(x.element == updates.element, "its inputs mix {} and {}", x.element, updates.element);
    let axes: Vec<usize> = (0..depth).collect();
    let operator = match n.choice("reduction", &["none", "add", "mul", "max", "min", "mean"])? {
        "none" => return Ok(overwrite(e, x, places, updates, &axes)),
        "mean" => return mean_into(e, [x, places, updates], &axes),
        "add" if x.element != Element::Bool => ADD,
        "mul" => scalar::MUL,
        "min" => scalar::MIN,
        _ => scalar::MAX,
    };
    let combine = |b: &mut Builder, old: &[Value], new: &[Value]| vec![operator.apply(b, x.element, old[0], new[0])];
    let results = linalg_ext::scatter(&mut e.b, &[x.value], places.value, &[updates.value], &axes, combine);
    Ok(Tensor { value: results[0], ..x.clone() })
}

fn mean_into(e: &mut Emitter, [x, places, updates]: [&Tensor; 3], axes: &[usize]) -> Result<Tensor> {
    const FLOOR_DIV: Operator = Operator { signed: &arith::FLOORDIVSI, ..scalar::DIV };
    let wide = match x.element {
        Element::Bool => bail!("it cannot take a mean of bool"),
        Element::Float(_) => Element::F64,
        Element::Signed(_) => Element::I64,
        Element::Unsigned(_) => Element::Unsigned(64),
    };
    let one = e.b.number(1.0, &wide.ty());
    let mut with_counts = |tensor: &Tensor| -> Result<[Value; 2]> {
        Ok([e.cast(tensor, wide)?.value, e.filled(one, wide, &tensor.dims).value])
    };
    let (starts, terms) = (with_counts(x)?, with_counts(updates)?);
    let totals = linalg_ext::scatter(&mut e.b, &starts, places.value, &terms, axes, |b, old, new| {
        old.iter().zip(new).map(|(&old, &new)| ADD.apply(b, wide, old, new)).collect()
    });
    let [sums, counts] = [0, 1].map(|number| Tensor { value: totals[number], element: wide, dims: x.dims.clone() });
    let means = e.combine(FLOOR_DIV, &sums, &counts)?;
    e.cast(&means, x.element)
}

fn scatter_elements(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let (x, indices) = (n.input(0)?, n.input(1)?);
    let (axis, updates) = (n.axis(0, x.rank())?, e.require_shape(n.input(2)?, &indices.dims, "the updates")?);
    ensure!(indices.rank() == x.rank(), "its inputs have {} and {} dimensions", x.rank(), indices.rank());
    for other in (0..x.rank()).filter(|&other| other != axis) {
        e.require_at_most(&indices.dims[other], &x.dims[other], "the indices are larger than the data")?;
    }
    let indices = without_repeats(e, indices, x, axis);
    let (size, indices) = (bound(e, &indices, &x.dims[axis])?, e.refreshed(&indices));
    let places = places_along(e, &indices, axis, |b, index| counted(b, index, size));
    reduce_into(e, n, [x, &places, &updates], indices.rank())
}

/// Drops the last axes, after `axis`, along which the indices are broadcast over all of `x`: whole slices move then.
fn without_repeats(e: &mut Emitter, indices: &Tensor, x: &Tensor, axis: usize) -> Tensor {
    let Some(view) = e.b.producer(indices.value).and_then(|op| View::of(&e.b, op)) else { return indices.clone() };
    let repeats = |&other: &usize| {
        let size = &indices.dims[other];
        !view.map.uses_dim(other) && *size == x.dims[other] && size.as_constant().is_some_and(|size| size > 0)
    };
    let depth = (axis + 1..x.rank()).rev().take_while(repeats).last().unwrap_or(x.rank());
    let reads = (0..x.rank()).map(|other| if other < depth { AffineExpr::dim(other) } else { AffineExpr::constant(0) });
    e.view(indices, &indices.dims[..depth], reads)
}

fn scatter_slices(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let (x, indices) = (n.input(0)?, n.input(1)?);
    let Some((last, batch)) = indices.dims.split_last() else { bail!("its indices need at least one axis") };
    let implied = (batch.len() + x.rank()).saturating_sub(n.input(2)?.rank());
    let depth = last.as_constant().unwrap_or(implied as i64);
    let indices = &e.require_shape(indices, &[batch, &[depth.into()]].concat(), "the indices")?;
    ensure!(depth as usize <= x.rank(), "its indices have more coordinates than the data has axes");
    let updates = e.require_shape(n.input(2)?, &[batch, &x.dims[depth as usize..]].concat(), "the updates")?;
    let mut sizes = Vec::new();
    for (coordinate, size) in (0..depth).zip(&x.dims) {
        let column = e.narrow(indices, batch.len(), coordinate.into(), 1.into());
        sizes.push(bound(e, &column, size)?);
    }
    let (x, indices) = (e.refreshed(x), e.refreshed(indices));
    let input = (&indices, AffineMap::identity(indices.rank()));
    let places = e.generate(&[input], &indices.dims, Element::I64, |b, at, args| {
        let size = chosen(b, at[batch.len()], &sizes);
        let coordinate = counted(b, args[0], size);
        b.cast(&arith::INDEX_CAST, coordinate, &Type::I64)
    });
    reduce_into(e, n, [&x, &places, &updates], depth as usize)
}

fn update_cache(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let [cache, update] = n.pair()?;
    let (axis, is_circular) = (n.axis(-2, cache.rank())?, n.choice("mode", &["linear", "circular"])? == "circular");
    ensure!(axis > 0, "its axis must not be the batch");
    ensure!(update.rank() == cache.rank(), "its inputs have {} and {} dimensions", cache.rank(), update.rank());
    let mut dims = cache.dims.clone();
    dims[axis] = update.dims[axis].clone();
    let (update, cache) = (e.require_shape(update, &dims, "the update")?, e.refreshed(cache));
    let (batch, length, capacity) = (&update.dims[0], &update.dims[axis], &cache.dims[axis]);
    e.require_at_most(length, capacity, "the update is longer than the cache")?;
    let Some(starts) = n.optional(2) else {
        let value = tensor::insert_slice(&mut e.b, update.value, cache.value, &Slice::whole(&update.dims));
        return Ok(Tensor { value, ..cache });
    };
    let starts = e.require_shape(starts, &update.dims[..1], "the write indices")?;
    if !is_circular {
        e.require_everywhere(&starts.dims, "the update does not fit in the cache at its write index", |p| {
            let start = p.read_int(&starts, &p.at);
            start.is(AT_LEAST, 0) & start.is(AT_MOST, p.size(&(capacity - length)))
        })?;
    }
    let places = e.tabulate(&[batch.clone(), length.clone(), 2.into()], Element::I64, |p| {
        let capacity = p.size(capacity).with(&arith::MAXSI, 1);
        let position = (p.read_int(&starts, &p.at[..1]) % capacity + p.at[1] + capacity) % capacity;
        p.at[2].is(LESS, 1).int(p.at[0], position).to(Element::I64)
    });
    let order: Vec<usize> = [0, axis].into_iter().chain((1..update.rank()).filter(|&other| other != axis)).collect();
    let steps = e.transpose(&update, &order);
    let windows = e.regroup(&steps, axis + 1..axis + 1, &[1.into()]);
    Ok(overwrite(e, &cache, &places, &windows, &[0, axis]))
}

fn unpooled_shape(e: &mut Emitter, n: &Node, x: &Tensor) -> Result<Vec<Size>> {
    if let Some(shape) = n.optional(2) {
        let shape = e.require_shape(shape, &[(x.rank() as i64).into()], "the output shape")?;
        return e.sizes(&shape);
    }
    let kernel = n.ints("kernel_shape")?.ok_or_else(|| missing("kernel_shape"))?;
    let count = kernel.len();
    let (strides, pads) = (n.ints("strides")?.unwrap_or(vec![1; count]), n.ints("pads")?.unwrap_or(vec![0; 2 * count]));
    let fits = x.rank() == count + 2 && strides.len() == count && pads.len() == 2 * count;
    ensure!(fits, "its kernel, strides and pads do not fit an input of {} dimensions", x.rank());
    let size =
        |axis: usize| (x.dims[axis + 2].clone() - 1) * strides[axis] + kernel[axis] - pads[axis] - pads[count + axis];
    Ok(x.dims[..2].iter().cloned().chain((0..count).map(size)).collect())
}

fn unpool(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let indices = e.require_shape(n.input(1)?, &n.input(0)?.dims, "the indices")?;
    ensure!(indices.element == Element::I64, "its indices must be int64, not {}", indices.element);
    let x = e.refreshed(n.input(0)?);
    let dims = unpooled_shape(e, n, &x)?;
    e.require_sizes(&dims)?;
    let count = Size::product(&dims);
    e.require_everywhere(&indices.dims, "an index is out of range for the output", |p| {
        p.read_int(&indices, &p.at).is_within(p.size(&count))
    })?;
    let zeros = e.zeros(x.element, &[count]);
    let flat = overwrite_list(e, &zeros, &indices, &x);
    Ok(e.reshape(&flat, &dims))
}
