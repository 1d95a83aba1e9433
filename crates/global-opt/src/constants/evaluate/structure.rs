//! The ops that make, reshape, cut and join tensors, without arithmetic.

use super::budget::Budget;
use super::copy::{Axis, Origin, copy};
use super::interpreter::{Interpreter, unsupported};
use super::tensor::{Tensor, allocate, count_of, row_major_strides};
use tilery_dialects::{flow, linalg, tensor};
use tilery_ir::{Error, Op, Result, Type};

pub fn evaluate(interpreter: &mut Interpreter, op: Op) -> Result<Tensor> {
    let ir = interpreter.ir;
    let &[result] = ir.results(op) else { return Err(unsupported(ir, op)) };
    let (ty, operands, is) = (ir.ty(result), interpreter.get_all(ir.operands(op)), |def| ir.is(op, def));
    let shape = |port: &str| interpreter.ints(ty.shape(), ir.port(op, port));
    let list = |port: &str| interpreter.ints(ir.array_attr(op, &format!("static_{port}")), ir.port(op, port));
    let window = || Window { offsets: list("offsets"), sizes: list("sizes"), strides: list("strides") };
    match () {
        _ if is(&tensor::EMPTY) => Tensor::splat(ty.element(), shape("dynamicSizes"), 0),
        _ if is(&linalg::FILL) && operands[0].element == *ty.element() => {
            Tensor::splat(ty.element(), operands[1].shape.clone(), operands[0].bits(0))
        }
        _ if is(&flow::TENSOR_RESHAPE) => reshape(&operands[0], shape("result_dims")),
        _ if is(&flow::TENSOR_TIE_SHAPE) => reshape(&operands[0], shape("dynamic_dims")),
        _ if is(&tensor::DIM) => {
            let size = operands[0].shape.get(operands[1].bits(0) as usize);
            Tensor::scalar(ty, *size.ok_or_else(|| Error::new("the tensor has no such axis"))? as u64)
        }
        _ if is(&tensor::EXTRACT) => {
            let (source, mut element) = (&operands[0], [0]);
            let indices: Vec<[u64; 1]> = operands[1..].iter().map(|index| [index.bits(0)]).collect();
            extract(source, &Vec::from_iter(indices.iter().map(|index| &index[..])), &mut element);
            Tensor::scalar(ty, element[0])
        }
        _ if is(&tensor::FROM_ELEMENTS) => {
            let bytes = operands.iter().flat_map(|element| element.data.iter().copied()).collect();
            Ok(Tensor::splat(ty.element(), ty.shape().into(), 0)?.with_data(bytes))
        }
        _ if is(&tensor::EXTRACT_SLICE) => reshape(&extract_slice(&operands[0], &window())?, shape("sizes")),
        _ if is(&tensor::INSERT_SLICE) => {
            let window = window();
            interpreter.budget.make_room(&operands[1])?;
            let mut bytes = operands[1].to_bytes()?;
            insert(&reshape(&operands[0], window.sizes.clone())?, &mut bytes, &operands[1].shape, &window)?;
            Ok(operands[1].with_data(bytes))
        }
        _ if is(&tensor::CONCAT) => {
            concat(&operands, ir.int_attr(op, "dim").expect("it was verified") as usize, &mut interpreter.budget)
        }
        _ if is(&tensor::PAD) => {
            let (low, high) = (list("low"), list("high"));
            let indices = vec![Tensor::scalar(&Type::Index, 0)?; low.len()];
            if ir.args(ir.body(op)).iter().any(|&index| !ir.uses(index).is_empty()) {
                return Err(unsupported(ir, op));
            }
            let value = interpreter.run_region(ir.regions(op)[0], indices)?[0].bits(0);
            pad(&operands[0], &low, &high, value, &mut interpreter.budget)
        }
        _ => Err(unsupported(ir, op)),
    }
}

/// One element for each lane of `indices`, which are clamped to the tensor. Zero if it has no elements.
pub fn extract(source: &Tensor, indices: &[&[u64]], elements: &mut [u64]) {
    elements.fill(0);
    if source.count() == 0 {
        return;
    }
    for ((indices, size), stride) in indices.iter().zip(&source.shape).zip(source.strides()) {
        for (offset, &index) in elements.iter_mut().zip(*indices) {
            *offset += ((index as i64).clamp(0, size - 1) * stride) as u64;
        }
    }
    source.gather(elements);
}

fn reshape(source: &Tensor, shape: Vec<i64>) -> Result<Tensor> {
    if count_of(&shape)? != source.count() {
        return Err(Error::new(format!("a tensor of the shape {:?} cannot take the shape {shape:?}", source.shape)));
    }
    Ok(Tensor { shape, ..source.clone() })
}

struct Window {
    offsets: Vec<i64>,
    sizes: Vec<i64>,
    strides: Vec<i64>,
}

impl Window {
    fn dense(offsets: Vec<i64>, sizes: &[i64]) -> Self {
        Self { offsets, sizes: sizes.into(), strides: vec![1; sizes.len()] }
    }

    /// The offset of its first element and its strides, in a tensor with this shape and these strides.
    fn within(&self, shape: &[i64], strides: &[i64]) -> Result<(i64, Vec<i64>)> {
        if count_of(&self.sizes)? == 0 {
            return Ok((0, vec![0; shape.len()]));
        }
        let (mut start, mut steps) = (0, Vec::new());
        for axis in 0..shape.len() {
            let (first, size) = (self.offsets[axis], self.sizes[axis]);
            let step = if size == 1 { 1 } else { self.strides[axis] };
            let last = first.saturating_add((size - 1).saturating_mul(step));
            if first.min(last) < 0 || first.max(last) >= shape[axis] {
                return Err(Error::new(format!("a slice reaches from {first} to {last} of {} elements", shape[axis])));
            }
            start += first * strides[axis];
            steps.push(step * strides[axis]);
        }
        Ok((start, steps))
    }

    fn axes(&self, from: &[i64], to: &[i64]) -> Vec<Axis> {
        (0..from.len()).map(|axis| Axis { size: self.sizes[axis], from: from[axis], to: to[axis] }).collect()
    }
}

fn extract_slice(source: &Tensor, window: &Window) -> Result<Tensor> {
    let (start, strides) = window.within(&source.shape, &source.strides())?;
    let result = Tensor::splat(&source.element, window.sizes.clone(), source.bits(0))?;
    if source.is_splat() || result.count() == 0 {
        return Ok(result);
    }
    let (axes, width) = (window.axes(&strides, &row_major_strides(&window.sizes)), source.width());
    if axes.iter().all(|axis| axis.size == 1 || axis.from == axis.to) {
        let bytes = start as usize * width..(start as usize + result.count()) * width;
        return Ok(Tensor { data: source.data.slice(bytes).expect("the window was checked"), ..result });
    }
    let mut bytes = allocate(result.count(), width)?;
    copy(width, &source.data, &mut bytes, Origin { from: start, to: 0 }, &axes);
    Ok(result.with_data(bytes))
}

/// Copies `source`, which has the window's sizes, into the `bytes` of a tensor of `shape`.
fn insert(source: &Tensor, bytes: &mut [u8], shape: &[i64], window: &Window) -> Result<()> {
    let (start, strides) = window.within(shape, &row_major_strides(shape))?;
    copy(source.width(), &source.data, bytes, Origin { from: 0, to: start }, &window.axes(&source.strides(), &strides));
    Ok(())
}

fn concat(parts: &[Tensor], axis: usize, budget: &mut Budget) -> Result<Tensor> {
    let mut shape = parts[0].shape.clone();
    shape[axis] = parts.iter().fold(0, |sum, part| part.shape[axis].saturating_add(sum));
    let result = Tensor::splat(&parts[0].element, shape, 0)?;
    budget.make_room(&result)?;
    let (mut bytes, mut offsets) = (result.to_bytes()?, vec![0; result.shape.len()]);
    for part in parts {
        if (0..offsets.len()).any(|other| other != axis && part.shape[other] != result.shape[other]) {
            return Err(Error::new(format!("the shapes {:?} and {:?} cannot be joined", parts[0].shape, part.shape)));
        }
        insert(part, &mut bytes, &result.shape, &Window::dense(offsets.clone(), &part.shape))?;
        offsets[axis] += part.shape[axis];
    }
    Ok(result.with_data(bytes))
}

/// A negative amount cuts the source.
fn pad(source: &Tensor, low: &[i64], high: &[i64], value: u64, budget: &mut Budget) -> Result<Tensor> {
    let per_axis = |each: &dyn Fn(i64, i64, i64) -> i64| -> Vec<i64> {
        (0..low.len()).map(|axis| each(low[axis], source.shape[axis], high[axis])).collect()
    };
    let shape = per_axis(&|low, size, high| size.saturating_add(low).saturating_add(high));
    let result = Tensor::splat(&source.element, shape, value)?;
    let kept = per_axis(&|low, size, high| size.saturating_add(low.min(0)).saturating_add(high.min(0)).max(0));
    let kept = extract_slice(source, &Window::dense(per_axis(&|low, _, _| low.min(0).saturating_neg()), &kept))?;
    if kept.shape == result.shape {
        return Ok(kept);
    }
    budget.make_room(&result)?;
    let mut bytes = result.to_bytes()?;
    insert(&kept, &mut bytes, &result.shape, &Window::dense(per_axis(&|low, _, _| low.max(0)), &kept.shape))?;
    Ok(result.with_data(bytes))
}
