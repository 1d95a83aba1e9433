//! Ops that run a graph many times.

use super::sequence::{self, LONGEST_LIST};
use super::{Lowering, OnnxOp, row};
use crate::onnx::branch::{condition, is_refusal};
use crate::onnx::element::Element;
use crate::onnx::emit::{Emitter, Item, Tensor, Trip, items, tensors};
use crate::onnx::graph::Walk;
use crate::onnx::node::{self, Node, bail, ensure};
use crate::onnx::proto::{Dim, ValueInfo};
use tilery_dialects::arith::{ArithBuilder, IntPredicate};
use tilery_dialects::symbolic::Size;
use tilery_ir::{Result, Value};

pub const OPS: &[OnnxOp] = &[
    row("If", 1, Lowering::Branch)
        .with("then_branch else_branch")
        .limited("The rank of an output of the model, a loop's body or a run-time branch must not depend on a run-time condition."),
    row("Loop", 1, Lowering::Graphs(repeat)).with("body").limited(
        "Carried values keep their ranks after the first trip, unless the trip count is fixed and at most 64.",
    ),
    row("Scan", 8, Lowering::Graphs(scan)).with(
        "body num_scan_inputs directions scan_input_axes scan_input_directions scan_output_axes scan_output_directions",
    ),
    row("SequenceMap", 17, Lowering::Graphs(map)).with("body"),
];

fn given(inputs: &[Option<Item>], first: usize) -> Result<Vec<Item>> {
    let item = |(index, input): (usize, &Option<Item>)| match input {
        Some(item) => Ok(item.clone()),
        None => bail!("its input {index} is missing"),
    };
    inputs.iter().enumerate().skip(first).map(item).collect()
}

fn repeat<'a>(walk: &mut Walk<'a>, e: &mut Emitter, n: &Node<'a>, inputs: &[Option<Item>]) -> Result<Vec<Item>> {
    let (body, inits) = (n.graph("body")?, given(inputs, 2)?);
    ensure!(body.outputs.len() > inits.len(), "its body must give a condition and {} carried values", inits.len());
    let optional = |index: usize| inputs.get(index).and_then(Option::as_ref);
    let limit = optional(0).map(|limit| e.single(limit.tensor()?, "the trip count")).transpose()?;
    let limit = limit.map(|limit| e.sizes(&limit)).transpose()?.map(|mut sizes| sizes.remove(0));
    let starts = optional(1).map(|starts| condition(e, starts)).transpose()?;
    // Some exporters make these two lists of one element.
    let unit = |index: usize| {
        vec![Size::from(1); body.inputs.get(index).and_then(|info| info.dims.as_ref()).map_or(0, Vec::len)]
    };
    let mut trip = |e: &mut Emitter, counter: &Size, carried: Vec<Item>| {
        let holds = e.b.constant(true);
        let counter = e.list_of_sizes(std::slice::from_ref(counter), Element::I64, &unit(0));
        let holds = e.list(&[holds], Element::Bool, &unit(1));
        let outputs = walk.call(e, body, [items([counter, holds]), carried].concat())?;
        let (carried, rows) = outputs[1..].split_at(inits.len());
        let rows = tensors(rows)?.into_iter().map(|row| (row, false)).collect();
        Ok(Trip { carried: carried.to_vec(), rows, goes_on: Some(condition(e, &outputs[0])?) })
    };
    let (carried, stacks) = e.repeat(limit.as_ref(), starts, &inits, &mut trip).or_else(|error| {
        let starts = starts.unwrap_or_else(|| e.b.constant(true));
        let is_short = |trips: &i64| {
            e.b.constant_int(starts).is_some_and(|holds| holds != 0) && (1..=LONGEST_LIST).contains(trips)
        };
        let is_idle =
            e.b.constant_int(starts) == Some(0) || limit.iter().any(|limit| e.proves_at_most(limit, &0.into()));
        match limit.as_ref().and_then(Size::as_constant).filter(is_short) {
            // Such a body need not fit the sizes, as when it reads the second row of one.
            _ if is_idle => Ok((inits.clone(), no_rows(e, &body.outputs[1 + inits.len()..]).ok_or(error)?)),
            _ if !is_refusal(&error) => Err(error),
            Some(trips) => unrolled(e, trips, &inits, trip)?.ok_or(error),
            None => peeled(e, limit, starts, inits.clone(), trip).map_err(|_| error),
        }
    })?;
    Ok([carried, items(stacks)].concat())
}

/// Empty scan outputs, as they are declared.
fn no_rows(e: &mut Emitter, rows: &[ValueInfo]) -> Option<Vec<Tensor>> {
    let empty = |row: &ValueInfo| {
        let size = |dim: &Dim| if let Dim::Fixed(size) = dim { Size::from(*size) } else { 0.into() };
        let dims: Vec<Size> = [0.into()].into_iter().chain(row.dims.iter().flatten().map(size)).collect();
        Some(e.zeros(Element::from_code(row.data_type?).ok()?, &dims))
    };
    rows.iter().map(empty).collect()
}

/// For a first value of another rank than all later ones, such as the zero that a sum of matrices starts from.
fn peeled(
    e: &mut Emitter,
    limit: Option<Size>,
    starts: Value,
    inits: Vec<Item>,
    mut body: impl FnMut(&mut Emitter, &Size, Vec<Item>) -> Result<Trip>,
) -> Result<(Vec<Item>, Vec<Tensor>)> {
    const NO_TRIP: &str = "it must make a trip, since its first trip changes the rank of a value";
    e.require(starts, NO_TRIP)?;
    limit.iter().try_for_each(|limit| e.require_at_most(&1.into(), limit, NO_TRIP))?;
    let (first, rest) = (body(e, &0.into(), inits)?, limit.map(|limit| limit - 1));
    let later = |e: &mut Emitter, counter: &Size, carried| body(e, &(counter.clone() + 1), carried);
    let (carried, stacks) = e.repeat(rest.as_ref(), first.goes_on, &first.carried, later)?;
    let joined = |((row, _), stack): (&(Tensor, bool), &Tensor)| {
        ensure!(stack.rank() == row.rank() + 1, "the rank of a scan output changes");
        // Without any trip, the stack does not know the sizes of its rows.
        let dims = [&stack.dims[..1], &row.dims].concat();
        for (size, own) in dims.iter().zip(&stack.dims).skip(1) {
            let own = e.choose(&dims[0], IntPredicate::Eq, &0.into(), size, own);
            e.require_equal(size, &own, "the sizes of a scan output")?;
        }
        let (row, stack) = (e.with_unit_axes(row, &[0]), e.reshape(stack, &dims));
        e.concat(&[&row, &stack], 0)
    };
    Ok((carried, first.rows.iter().zip(&stacks).map(joined).collect::<Result<_>>()?))
}

/// For a body that needs its counter as a constant, or changes a rank. Gives up if its condition is not known.
fn unrolled(
    e: &mut Emitter,
    trips: i64,
    inits: &[Item],
    mut body: impl FnMut(&mut Emitter, &Size, Vec<Item>) -> Result<Trip>,
) -> Result<Option<(Vec<Item>, Vec<Tensor>)>> {
    let (mut carried, mut stacks) = (inits.to_vec(), Vec::<Vec<Tensor>>::new());
    for counter in 0..trips {
        let trip = body(e, &counter.into(), carried)?;
        carried = trip.carried;
        stacks.resize(trip.rows.len(), Vec::new());
        stacks.iter_mut().zip(trip.rows).for_each(|(stack, (row, _))| stack.push(e.with_unit_axes(&row, &[0])));
        match trip.goes_on.and_then(|goes_on| e.b.constant_int(goes_on)) {
            Some(0) => break,
            Some(_) => {}
            None => return Ok(None),
        }
    }
    let stacks = stacks.iter().map(|rows| e.concat(&rows.iter().collect::<Vec<_>>(), 0));
    Ok(Some((carried, stacks.collect::<Result<_>>()?)))
}

/// An attribute with one entry for each of `count` values.
fn per_value(n: &Node, name: &str, count: usize) -> Result<Vec<i64>> {
    let list = n.ints(name)?.filter(|list| !list.is_empty()).unwrap_or_else(|| vec![0; count]);
    ensure!(list.len() == count, "'{name}' must have {count} entries, not {}", list.len());
    Ok(list)
}

fn scan<'a>(walk: &mut Walk<'a>, e: &mut Emitter, n: &Node<'a>, inputs: &[Option<Item>]) -> Result<Vec<Item>> {
    let is_batched = n.opset < 9;
    let (values, count) = (tensors(&given(inputs, is_batched.into())?)?, n.required_int("num_scan_inputs")?);
    ensure!((1..=values.len() as i64).contains(&count), "it cannot scan {count} of its {} inputs", values.len());
    let states = values.len() - count as usize;
    if !is_batched {
        return scan_once(walk, e, n, &values[..states], &values[states..]).map(items);
    }
    ensure!(values[states..].iter().all(|input| input.rank() >= 2), "its inputs need a batch and a sequence");
    ensure!(values.iter().all(|input| input.rank() >= 1), "its states need a batch");
    let (batch, longest) = (values[states].dims[0].clone(), values[states].dims[1].clone());
    for (index, value) in values.iter().enumerate() {
        e.require_equal(&batch, &value.dims[0], "the batch sizes")?;
        if index >= states {
            e.require_equal(&longest, &value.dims[1], "the lengths of its inputs")?;
        }
    }
    let lengths = inputs[0]
        .as_ref()
        .map(|lengths| e.require_shape(lengths.tensor()?, std::slice::from_ref(&batch), "the lengths"));
    let lengths = lengths.transpose()?;
    let (_, outputs) = e.repeat(Some(&batch), None, &[], |e, member, _| {
        let length = match &lengths {
            Some(lengths) => {
                let length = e.row(lengths, 0, member);
                e.sizes(&length)?.remove(0)
            }
            None => longest.clone(),
        };
        e.require_at_most(&0.into(), &length, "a length is negative")?;
        e.require_at_most(&length, &longest, "a length is greater than its sequence")?;
        let mut own: Vec<Tensor> = values.iter().map(|value| e.row(value, 0, member)).collect();
        own[states..].iter_mut().for_each(|input| *input = e.narrow(input, 0, 0.into(), length.clone()));
        let mut outputs = scan_once(walk, e, n, &own[..states], &own[states..])?;
        for output in &mut outputs[states..] {
            let (low, zero) = (vec![Size::from(0); output.rank()], e.b.number(0.0, &output.element.ty()));
            let high = [&[&longest - &output.dims[0]], &low[1..]].concat();
            *output = e.pad(output, &low, &high, zero);
        }
        Ok(Trip { carried: Vec::new(), rows: outputs.into_iter().map(|row| (row, false)).collect(), goes_on: None })
    })?;
    Ok(items(outputs))
}

fn scan_once<'a>(
    walk: &mut Walk<'a>,
    e: &mut Emitter,
    n: &Node<'a>,
    states: &[Tensor],
    scanned: &[Tensor],
) -> Result<Vec<Tensor>> {
    let body = n.graph("body")?;
    let Some(stacks) = body.outputs.len().checked_sub(states.len()) else {
        bail!("its body must give {} states", states.len());
    };
    let axes = per_value(n, "scan_input_axes", scanned.len())?.into_iter().zip(scanned);
    let axes: Vec<usize> = axes.map(|(axis, input)| node::axis(axis, input.rank())).collect::<Result<_>>()?;
    let backwards = per_value(n, if n.opset < 9 { "directions" } else { "scan_input_directions" }, scanned.len())?;
    let prepends = per_value(n, "scan_output_directions", stacks)?;
    let mut length = scanned[0].dims[axes[0]].clone();
    for (input, &axis) in scanned.iter().zip(&axes) {
        length = e.require_equal(&length, &input.dims[axis], "the lengths of its inputs")?;
    }
    let (carried, stacks) = e.repeat(Some(&length), None, &items(states.to_vec()), |e, counter, mut inputs| {
        for ((input, &axis), &is_backwards) in scanned.iter().zip(&axes).zip(&backwards) {
            let place = if is_backwards != 0 { &length - counter - 1 } else { counter.clone() };
            inputs.push(e.row(input, axis, &place).into());
        }
        let mut carried = walk.call(e, body, inputs)?;
        let rows = tensors(&carried.split_off(states.len()))?;
        Ok(Trip {
            carried,
            rows: rows.into_iter().zip(prepends.iter().map(|&flag| flag != 0)).collect(),
            goes_on: None,
        })
    })?;
    let mut outputs = tensors(&carried)?;
    for (axis, stack) in per_value(n, "scan_output_axes", stacks.len())?.into_iter().zip(stacks) {
        outputs.push(e.first_axis_to(&stack, node::axis(axis, stack.rank())?));
    }
    Ok(outputs)
}

fn map<'a>(walk: &mut Walk<'a>, e: &mut Emitter, n: &Node<'a>, inputs: &[Option<Item>]) -> Result<Vec<Item>> {
    let (body, inputs) = (n.graph("body")?, given(inputs, 0)?);
    let Some(first) = inputs.first() else { bail!("its input 0 is missing") };
    let mut length = sequence::length(first)?;
    for input in inputs.iter().filter(|input| input.tensor().is_err()) {
        length = e.require_equal(&length, &sequence::length(input)?, "the lengths of its sequences")?;
    }
    let mut step = |e: &mut Emitter, index: &Size, sequences: Vec<Item>| -> Result<Vec<Item>> {
        let entry = |input: &Item| match input {
            Item::Tensor(_) => Ok(input.clone()),
            _ => sequence::entry(e, input, index).map(Item::from),
        };
        let entries = inputs.iter().map(entry).collect::<Result<_>>()?;
        let outputs = tensors(&walk.call(e, body, entries)?)?;
        sequences.iter().zip(&outputs).map(|(sequence, output)| sequence::appended(e, sequence, output)).collect()
    };
    let empty = |code: Option<i64>| match code {
        Some(code) => Ok(Item::List(Element::from_code(code)?, Vec::new())),
        None => bail!("the outputs of its body must be declared as tensors"),
    };
    let empty: Vec<Item> = body.outputs.iter().map(|output| empty(output.data_type)).collect::<Result<_>>()?;
    if let Item::List(_, entries) = first {
        return (0..entries.len() as i64).try_fold(empty, |sequences, index| step(e, &index.into(), sequences));
    }
    let trip = |e: &mut Emitter, index: &Size, sequences| {
        Ok(Trip { carried: step(e, index, sequences)?, rows: Vec::new(), goes_on: None })
    };
    Ok(e.repeat(Some(&length), None, &empty, trip)?.0)
}
