//! Evaluates a `linalg.generic`: as a copy or a sum of products if it is one, and else in batches of points.

use super::body::{Body, LANES};
use super::budget::Budget;
use super::copy::{Axis, Origin, copy};
use super::interpreter::{Interpreter, scalar_op};
use super::nest::{Nest, dot};
use super::products;
use super::tensor::{Tensor, allocate, count_of, gather, row_major_strides, scatter};
use rayon::prelude::*;
use tilery_abi::scalar::ScalarOp;
use tilery_dialects::linalg::Generic;
use tilery_ir::{AffineExpr, Error, Ir, Op, Result};

pub fn evaluate(interpreter: &mut Interpreter, op: Op) -> Result<Vec<Tensor>> {
    let (ir, generic) = (interpreter.ir, Generic::of(interpreter.ir, op));
    let operands = interpreter.get_all(ir.operands(op));
    let sizes = loop_sizes(&generic, &operands)?;
    let points = count_of(&sizes)? as u64;
    if points == 0 {
        return Ok(operands[generic.inputs.len()..].to_vec());
    }
    let nest = build_nest(&generic, &operands, sizes)?;
    if generic.outputs.len() == 1
        && generic.is_elementwise()
        && let Some(result) = as_copy(ir, op, &nest, &operands, &mut interpreter.budget)?
    {
        return Ok(vec![result]);
    }
    operands[generic.inputs.len()..].iter().try_for_each(|output| interpreter.budget.make_room(output))?;
    if generic.outputs.len() == 1
        && generic.is_regular()
        && let Some(sum) = products::Sum::of(ir, op, &nest, &operands)
    {
        // Sums are fast only side by side.
        interpreter.budget.spend(points / operands[generic.inputs.len()].count().clamp(1, 4) as u64)?;
        return Ok(vec![sum.evaluate()?]);
    }
    let mut body = Body::new(interpreter, op, generic.loops())?;
    interpreter.budget.spend(points.saturating_mul(body.cost()))?;
    let outer_point = std::mem::take(&mut interpreter.point);
    let results = run_in_batches(interpreter, &mut body, &nest, &operands, generic.inputs.len());
    interpreter.point = outer_point;
    results
}

fn loop_sizes(generic: &Generic, operands: &[Tensor]) -> Result<Vec<i64>> {
    let size = |dim: usize| {
        let indexed =
            generic.maps.iter().zip(operands).flat_map(|(map, operand)| map.results.iter().zip(&operand.shape));
        let sizes: Vec<i64> = indexed.filter(|(index, _)| index.as_dim() == Some(dim)).map(|(_, &size)| size).collect();
        let agreed = sizes.first().filter(|&first| sizes.iter().all(|size| size == first));
        agreed.copied().ok_or_else(|| Error::new(format!("loop {dim} needs one size, but the operands give {sizes:?}")))
    };
    (0..generic.loops()).map(size).collect()
}

fn build_nest(generic: &Generic, operands: &[Tensor], sizes: Vec<i64>) -> Result<Nest> {
    let loops = 0..generic.loops();
    let independent = loops.clone().map(|dim| generic.output_maps().iter().all(|map| map.position_of(dim).is_some()));
    // Each index on its own at first, so that it can be checked against its axis once it is simple.
    let indices =
        generic.maps.iter().flat_map(|map| map.results.iter().cloned()).chain(loops.clone().map(AffineExpr::dim));
    let mut nest = Nest { sizes, independent: independent.collect(), offsets: indices.collect() };
    nest.linearize();
    let mut indices = std::mem::take(&mut nest.offsets).into_iter();
    for (number, operand) in operands.iter().enumerate() {
        let is_output = number >= generic.inputs.len();
        let strides = if is_output { row_major_strides(&operand.shape) } else { operand.strides() };
        let mut offset = AffineExpr::constant(0);
        for ((&size, stride), index) in operand.shape.iter().zip(strides).zip(&mut indices) {
            if !nest.stays_below(&index, size) {
                return Err(Error::new(format!("operand {number} is indexed outside its shape, {:?}", operand.shape)));
            }
            offset = offset + index * stride;
        }
        nest.offsets.push(offset);
    }
    nest.offsets.extend(indices);
    Ok(nest)
}

/// The result of a body that yields an input, as it is or through one op such as a cast.
fn as_copy(ir: &Ir, op: Op, nest: &Nest, operands: &[Tensor], budget: &mut Budget) -> Result<Option<Tensor>> {
    let (block, output) = (ir.body(op), &operands[operands.len() - 1]);
    let yielded = ir.operand(ir.terminator(block), 0);
    let (argument, cast) = match ir.ops(block)[..] {
        [_] => (yielded, None),
        [only, _] if ir.results(only) == [yielded] && ir.operands(only).len() == 1 => match scalar_op(ir, only) {
            Some(cast) => (ir.operand(only, 0), Some(cast)),
            None => return Ok(None),
        },
        _ => return Ok(None),
    };
    let input = ir.args(block)[..operands.len() - 1].iter().position(|&known| known == argument);
    let Some((input, (from, to))) =
        input.and_then(|n| Some((n, nest.strides(n).zip(nest.strides(operands.len() - 1))?)))
    else {
        return Ok(None);
    };
    let axes: Vec<Axis> = (0..from.len()).map(|n| Axis { size: nest.sizes[n], from: from[n], to: to[n] }).collect();
    let rearrange = |source: &Tensor| {
        let result = Tensor { shape: output.shape.clone(), ..source.clone() };
        if source.is_splat() || (source.count() == result.count() && from == to) {
            return Ok(result);
        }
        let mut bytes = allocate(result.count(), result.width())?;
        copy(
            result.width(),
            &source.data,
            &mut bytes,
            Origin { from: nest.offsets[input].constant_term(), to: 0 },
            &axes,
        );
        Ok(result.with_data(bytes))
    };
    let source = &operands[input];
    if !source.is_splat() {
        budget.make_room(output)?;
    }
    // Whichever order has the smaller temporary.
    match cast {
        None => rearrange(source),
        Some(cast) if source.count() * output.width() < output.count() * source.width() => {
            rearrange(&convert(&cast, source, output)?)
        }
        Some(cast) => convert(&cast, &rearrange(source)?, output),
    }
    .map(Some)
}

/// Applies `cast` to each stored element, which gives elements of the type of `like`'s.
fn convert(cast: &ScalarOp, source: &Tensor, like: &Tensor) -> Result<Tensor> {
    let (from, to) = (source.width(), like.width());
    let mut bytes = allocate(source.data.len() / from, to)?;
    let batches = bytes.par_chunks_mut(LANES * to).zip(source.data.par_chunks(LANES * from)).with_min_len(256);
    batches.for_each(|(converted, original)| {
        let count = original.len() / from;
        let (mut lanes, mut results) = (std::array::from_fn::<u64, LANES, _>(|lane| lane as u64), [0; LANES]);
        gather(from, original, &mut lanes[..count]);
        cast.apply_all(&[&lanes[..count]], &mut results[..count]);
        scatter(to, converted, 0.., &results[..count]);
    });
    Ok(Tensor { shape: source.shape.clone(), ..like.with_data(bytes) })
}

/// Where one operand's elements are, or what one index is, for the points of a batch.
struct Address<'a> {
    offset: &'a AffineExpr,
    strides: Option<Vec<i64>>,
    /// With strides: the offset at each lane while the dependent loops are at their start.
    starts: Vec<i64>,
}

impl Address<'_> {
    /// `points` holds the lanes' points if there are no strides, and `step` is that of the dependent loops.
    fn write(&self, points: &[Vec<i64>], step: &[i64], offsets: &mut [u64]) {
        if let Some(strides) = &self.strides {
            let moved = dot(step, strides);
            return offsets.iter_mut().zip(&self.starts).for_each(|(offset, start)| *offset = (start + moved) as u64);
        }
        let mut point = step.to_vec();
        for (offset, start) in offsets.iter_mut().zip(points) {
            (0..point.len()).for_each(|dim| point[dim] = start[dim] + step[dim]);
            *offset = self.offset.evaluate(&point, &[]).expect("the indices were checked") as u64;
        }
    }
}

/// The lanes of a batch are points of the independent loops. For each batch the other loops run in order.
fn run_in_batches(
    interpreter: &mut Interpreter,
    body: &mut Body,
    nest: &Nest,
    operands: &[Tensor],
    inputs: usize,
) -> Result<Vec<Tensor>> {
    let mut outputs: Vec<Vec<u8>> = operands[inputs..].iter().map(Tensor::to_bytes).collect::<Result<_>>()?;
    let used = body.loads.iter().map(|&(number, _)| number).chain(inputs..operands.len());
    let address = |number| Address { offset: &nest.offsets[number], strides: nest.strides(number), starts: Vec::new() };
    let mut addresses: Vec<Address> = used.map(address).collect();
    let (independent, dependent) = (nest.loops(true), nest.loops(false));
    let (mut next, mut step) = (Some(vec![0; nest.sizes.len()]), vec![0; nest.sizes.len()]);
    let mut offsets = [0; LANES];
    while next.is_some() {
        let (count, points) = next_batch(nest, &independent, &mut next, &mut addresses);
        let (loads, stores) = addresses.split_at(body.loads.len());
        loop {
            for (&(number, register), address) in body.loads.iter().zip(loads) {
                let lanes = &mut body.registers[register][..count];
                address.write(&points, &step, lanes);
                match operands.get(number) {
                    Some(input) if number < inputs => input.gather(lanes),
                    Some(output) => gather(output.width(), &outputs[number - inputs], lanes),
                    None => {}
                }
            }
            body.run(interpreter, count)?;
            for (number, (bytes, address)) in outputs.iter_mut().zip(stores).enumerate() {
                address.write(&points, &step, &mut offsets[..count]);
                let lanes = &body.registers[body.yielded[number]][..count];
                scatter(operands[inputs + number].width(), bytes, offsets.iter().copied(), lanes);
            }
            if !nest.advance(&mut step, &dependent) {
                break;
            }
        }
    }
    Ok(operands[inputs..].iter().zip(outputs).map(|(output, bytes)| output.with_data(bytes)).collect())
}

/// Takes points from `next` on, a run of the innermost loop at a time. Returns how many, and the points
/// themselves if an address needs them.
fn next_batch(
    nest: &Nest,
    loops: &[usize],
    next: &mut Option<Vec<i64>>,
    addresses: &mut [Address],
) -> (usize, Vec<Vec<i64>>) {
    let needs_points = addresses.iter().any(|address| address.strides.is_none());
    let (mut count, mut points, inner) = (0, Vec::new(), loops.last().copied());
    addresses.iter_mut().for_each(|address| address.starts.clear());
    while let Some(point) = next.as_mut().filter(|_| count < LANES) {
        let run =
            inner.filter(|_| !needs_points).map_or(1, |dim| (nest.sizes[dim] - point[dim]).min((LANES - count) as i64));
        for address in addresses.iter_mut() {
            let Some(strides) = &address.strides else { continue };
            let (start, stride) =
                (address.offset.constant_term() + dot(point, strides), inner.map_or(0, |dim| strides[dim]));
            address.starts.extend((0..run).map(|lane| start + lane * stride));
        }
        points.extend(needs_points.then(|| point.clone()));
        count += run as usize;
        inner.iter().for_each(|&dim| point[dim] += run - 1);
        if !nest.advance(point, loops) {
            *next = None;
        }
    }
    (count, points)
}
