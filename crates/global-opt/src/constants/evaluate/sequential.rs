//! The ops of `linalg_ext`, one call of the region at a time.

use super::interpreter::Interpreter;
use super::tensor::{Tensor, row_major_strides, scatter};
use tilery_dialects::linalg;
use tilery_dialects::linalg_ext::{self, Scatter};
use tilery_ir::{Error, Op, Result};

/// Charged beforehand for each element, so that a large op is left to compiled code at once.
const STEPS_PER_ELEMENT: u64 = 1 << 14;

pub fn evaluate(interpreter: &mut Interpreter, op: Op) -> Result<Vec<Tensor>> {
    let ir = interpreter.ir;
    let size = |(tensor, axis): linalg_ext::Axis| interpreter.get(tensor).shape[axis];
    if linalg_ext::agreeing_axes(ir, op).into_iter().any(|[first, second]| size(first) != size(second)) {
        return Err(Error::new("the sizes of the operands do not agree"));
    }
    interpreter.budget.spend(STEPS_PER_ELEMENT.saturating_mul(interpreter.get(ir.operand(op, 0)).count() as u64))?;
    let [inputs, outputs] = [linalg::inputs(ir, op), linalg::outputs(ir, op)].map(|values| interpreter.get_all(values));
    outputs.iter().try_for_each(|output| interpreter.budget.make_room(output))?;
    let results = outputs.iter().map(Tensor::to_bytes).collect::<Result<_>>()?;
    let mut run = Run { interpreter, op, inputs: &inputs, outputs: &outputs, results };
    if ir.is(op, &linalg_ext::SCATTER) {
        run.scatter()?;
    } else {
        let (axis, mut across) = (linalg_ext::axis(ir, op), run.interpreter.get(ir.operand(op, 0)).shape.clone());
        let length = across.remove(axis);
        for point in points(&across) {
            let row = Row { axis, point, length };
            match ir.def(op) {
                def if def == &linalg_ext::SORT => run.sort(&row)?,
                def if def == &linalg_ext::TOP_K => run.top_k(&row)?,
                def if def == &linalg_ext::SCAN => run.scan(&row)?,
                _ => run.suppress(&row)?,
            }
        }
    }
    Ok(outputs.iter().zip(run.results).map(|(output, bytes)| output.with_data(bytes)).collect())
}

/// In row-major order.
fn points(shape: &[i64]) -> impl Iterator<Item = Vec<i64>> {
    let strides = row_major_strides(shape);
    (0..shape.iter().product())
        .map(move |flat: i64| strides.iter().zip(shape).map(|(stride, size)| flat / stride % size).collect())
}

fn offset(strides: &[i64], point: &[i64]) -> usize {
    strides.iter().zip(point).map(|(stride, index)| stride * index).sum::<i64>() as usize
}

fn read(tensors: &[Tensor], point: &[i64]) -> Vec<u64> {
    tensors.iter().map(|tensor| tensor.bits(offset(&tensor.strides(), point))).collect()
}

fn read_signed(tensor: &Tensor, point: &[i64]) -> i64 {
    let unused = 64 - tensor.element.bits().unwrap_or(64);
    (tensor.bits(offset(&tensor.strides(), point)) as i64) << unused >> unused
}

struct Row {
    axis: usize,
    /// Without the axis.
    point: Vec<i64>,
    length: i64,
}

impl Row {
    fn at(&self, position: i64) -> Vec<i64> {
        [&self.point[..self.axis], &[position], &self.point[self.axis..]].concat()
    }
}

struct Run<'r, 'a> {
    interpreter: &'r mut Interpreter<'a>,
    op: Op,
    inputs: &'r [Tensor],
    outputs: &'r [Tensor],
    results: Vec<Vec<u8>>,
}

impl Run<'_, '_> {
    fn call(&mut self, args: &[u64]) -> Result<Vec<u64>> {
        let ir = self.interpreter.ir;
        let args = ir.args(ir.body(self.op)).iter().zip(args).map(|(&arg, &bits)| Tensor::scalar(ir.ty(arg), bits));
        let yielded = self.interpreter.run_region(ir.regions(self.op)[0], args.collect::<Result<_>>()?)?;
        Ok(yielded.iter().map(|scalar| scalar.bits(0)).collect())
    }

    /// Writes an element of each result from number `first` on.
    fn write(&mut self, first: usize, point: &[i64], elements: &[u64]) {
        for ((bytes, like), &bits) in self.results.iter_mut().zip(self.outputs).skip(first).zip(elements) {
            let place = offset(&row_major_strides(&like.shape), point) as u64;
            scatter(like.width(), bytes, std::iter::once(place), &[bits]);
        }
    }

    fn written(&self, result: usize, point: &[i64]) -> u64 {
        let like = &self.outputs[result];
        let mut lane = [offset(&row_major_strides(&like.shape), point) as u64];
        super::tensor::gather(like.width(), &self.results[result], &mut lane);
        lane[0]
    }

    fn scatter(&mut self) -> Result<()> {
        let (ir, whole) = (self.interpreter.ir, &self.outputs[0].shape);
        let (parts, (indices, updates)) =
            (Scatter::of(ir, self.op), self.inputs.split_last().expect("it was verified"));
        let (window, batch) = (parts.window(ir, &updates[0].shape), &updates[0].shape[..parts.batch_rank]);
        let left_out = whole.len() + batch.len() - updates[0].shape.len();
        for number in points(batch) {
            let mut start = vec![0; whole.len()];
            for (coordinate, &axis) in (0..).zip(&parts.dimension_map) {
                start[axis] = read_signed(indices, &[&number[..], &[coordinate]].concat());
            }
            if (0..whole.len()).any(|axis| !(0..=whole[axis] - window[axis]).contains(&start[axis])) {
                continue;
            }
            for point in points(&window) {
                let place: Vec<i64> = start.iter().zip(&point).map(|(start, index)| start + index).collect();
                let mut args = read(updates, &[&number, &point[left_out..]].concat());
                args.extend((0..updates.len()).map(|result| self.written(result, &place)));
                let combined = self.call(&args)?;
                self.write(0, &place, &combined);
            }
        }
        Ok(())
    }

    /// The positions in stable order. The library's sorts may panic on a comparator that is no order.
    fn order(&mut self, tensors: &[Tensor], row: &Row, positions: std::ops::Range<i64>) -> Result<Vec<i64>> {
        if positions.end - positions.start < 2 {
            return Ok(positions.collect());
        }
        // The left part is a power of two, as in the kernel, so that the two agree even on such a comparator.
        let middle = positions.start + (1 << (positions.end - positions.start - 1).ilog2());
        let mut left = self.order(tensors, row, positions.start..middle)?.into_iter().peekable();
        let mut right = self.order(tensors, row, middle..positions.end)?.into_iter().peekable();
        let mut merged = Vec::new();
        while let (Some(&early), Some(&late)) = (left.peek(), right.peek()) {
            let pairs = read(tensors, &row.at(late)).into_iter().zip(read(tensors, &row.at(early)));
            let is_before = self.call(&pairs.flat_map(<[u64; 2]>::from).collect::<Vec<_>>())?[0] != 0;
            merged.extend(if is_before { right.next() } else { left.next() });
        }
        Ok(merged.into_iter().chain(left).chain(right).collect())
    }

    fn sort(&mut self, row: &Row) -> Result<()> {
        let tensors = &self.outputs[..linalg_ext::sorted_operands(self.interpreter.ir, self.op).len()];
        for (to, from) in (0..).zip(self.order(tensors, row, 0..row.length)?) {
            self.write(0, &row.at(to), &read(tensors, &row.at(from)));
        }
        Ok(())
    }

    fn top_k(&mut self, row: &Row) -> Result<()> {
        for (to, from) in (0..self.outputs[0].shape[row.axis]).zip(self.order(self.inputs, row, 0..row.length)?) {
            self.write(0, &row.at(to), &[read(self.inputs, &row.at(from))[0], from as u64]);
        }
        Ok(())
    }

    fn scan(&mut self, row: &Row) -> Result<()> {
        let (ir, count) = (self.interpreter.ir, self.inputs.len());
        let is_inclusive = ir.int_attr(self.op, "inclusive") != Some(0);
        let is_reverse = ir.attr(self.op, "reverse").is_some();
        let place = |step: i64| row.at(if is_reverse { row.length - 1 - step } else { step });
        let mut totals = read(&self.outputs[count..], &row.point);
        for step in 0..row.length {
            if step > 0 {
                let next = read(self.inputs, &place(step - i64::from(!is_inclusive)));
                totals = self.call(&[totals, next].concat())?;
            } else if is_inclusive {
                totals = read(self.inputs, &place(0));
            }
            self.write(0, &place(step), &totals);
        }
        self.write(count, &row.point, &totals);
        Ok(())
    }

    fn suppress(&mut self, row: &Row) -> Result<()> {
        let (counts, fields) = self.inputs.split_last().expect("it was verified");
        let mut candidates: Vec<i64> = (0..read_signed(counts, &row.point).min(row.length)).collect();
        for slot in 0..self.outputs[0].shape[row.axis] {
            let kept = candidates.first().copied().unwrap_or(-1);
            self.write(0, &row.at(slot), &[kept as u64]);
            for later in std::mem::take(&mut candidates).into_iter().skip(1) {
                if self.call(&[read(fields, &row.at(kept)), read(fields, &row.at(later))].concat())?[0] == 0 {
                    candidates.push(later);
                }
            }
        }
        Ok(())
    }
}
