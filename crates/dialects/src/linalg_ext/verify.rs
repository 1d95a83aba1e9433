//! What the operands and the region of each op must be.

use super::{SCAN, SCATTER, SERIAL, SORT, Scatter, TOP_K, YIELD, axis, sorted_operands};
use crate::linalg::{inputs, outputs};
use tilery_ir::definition::Verdict;
use tilery_ir::{DYNAMIC, Ir, Op, Type, Value, ensure};

/// A tensor and one of its axes.
pub type Axis = (Value, usize);

/// The pairs of axes that must have the same size.
pub fn agreeing_axes(ir: &Ir, op: Op) -> Vec<[Axis; 2]> {
    if ir.is(op, &SERIAL) {
        return Vec::new();
    }
    let all = |value: Value| (0..ir.ty(value).rank()).map(move |axis| (value, axis));
    let mut pairs = Vec::new();
    let mut agree =
        |first: Vec<Axis>, second: Vec<Axis>| pairs.extend(first.into_iter().zip(second).map(<[_; 2]>::from));
    if ir.is(op, &SCATTER) {
        let Scatter { updates, indices, originals, batch_rank, .. } = Scatter::of(ir, op);
        for group in [&updates, &originals] {
            group[1..].iter().for_each(|&other| agree(all(group[0]).collect(), all(other).collect()));
        }
        agree(all(updates[0]).take(batch_rank).collect(), all(indices).collect());
        return pairs;
    }
    let (first, along) = (ir.operand(op, 0), axis(ir, op));
    let across = |value: Value| all(value).filter(|&(_, axis)| axis != along).collect();
    let is_selection = !ir.is(op, &SORT) && !ir.is(op, &SCAN);
    for (number, &other) in ir.operands(op).iter().enumerate().skip(1) {
        if ir.ty(other).rank() < ir.ty(first).rank() {
            agree(across(first), all(other).collect());
        } else if is_selection && number >= inputs(ir, op).len() {
            agree(across(first), across(other));
        } else {
            agree(all(first).collect(), all(other).collect());
        }
    }
    if ir.is(op, &TOP_K) {
        pairs.push([0, 1].map(|output| (outputs(ir, op)[output], along)));
    }
    pairs
}

pub(super) fn elements(ir: &Ir, tensors: &[Value]) -> Vec<Type> {
    tensors.iter().map(|&tensor| ir.ty(tensor).element().clone()).collect()
}

pub(super) fn have_rank(ir: &Ir, tensors: &[Value], rank: usize, what: &str) -> Verdict {
    ensure!(tensors.iter().all(|&tensor| ir.ty(tensor).rank() == rank), "needs {what} of rank {rank}");
    Ok(())
}

pub(super) fn holds_integers(ir: &Ir, tensor: Value, what: &str) -> Verdict {
    ensure!(ir.ty(tensor).element().is_int_or_index(), "needs {what} that are integers");
    Ok(())
}

pub(super) fn takes_tensors(ir: &Ir, op: Op) -> Verdict {
    ensure!(ir.operands(op).iter().all(|&operand| ir.ty(operand).is_tensor()), "takes only ranked tensors");
    ensure!(!outputs(ir, op).is_empty(), "needs an output");
    ensure!(ir.types(ir.results(op)) == ir.types(outputs(ir, op)), "needs a result like each output");
    Ok(())
}

/// The rank of the first operand, which has the op's axis.
fn rank_with_axis(ir: &Ir, op: Op) -> Result<usize, String> {
    takes_tensors(ir, op)?;
    let rank = ir.ty(ir.operand(op, 0)).rank();
    ensure!(axis(ir, op) < rank, "needs a dimension that is below its rank, {rank}");
    Ok(rank)
}

fn sizes_and_region(ir: &Ir, op: Op, takes: &[Type], yields: &[Type]) -> Verdict {
    for pair in agreeing_axes(ir, op) {
        let [first, second] = pair.map(|(tensor, axis)| ir.ty(tensor).shape()[axis]);
        let fits = first == second || first == DYNAMIC || second == DYNAMIC;
        ensure!(fits, "has operands whose sizes do not agree: {} and {}", ir.ty(pair[0].0), ir.ty(pair[1].0));
    }
    region_fits(ir, op, takes, yields)
}

pub(super) fn region_fits(ir: &Ir, op: Op, takes: &[Type], yields: &[Type]) -> Verdict {
    let &body = ir.blocks(ir.regions(op)[0]).first().ok_or("needs a body")?;
    let (args, end) = (ir.types(ir.args(body)), ir.terminator(body));
    ensure!(args == takes, "needs its region to take {takes:?}, but it takes {args:?}");
    let is_right = ir.is(end, &YIELD) && ir.types(ir.operands(end)) == yields;
    ensure!(is_right, "needs its region to end in an iree_linalg_ext.yield of {yields:?}");
    Ok(())
}

pub(super) fn scatter(ir: &Ir, op: Op) -> Verdict {
    takes_tensors(ir, op)?;
    ensure!(inputs(ir, op).len() == outputs(ir, op).len() + 1, "needs an update for each output, and then indices");
    let Scatter { updates, indices, originals, dimension_map, batch_rank, has_depth_axis } = Scatter::of(ir, op);
    let (rank, update_rank, depth) = (ir.ty(originals[0]).rank(), ir.ty(updates[0]).rank(), dimension_map.len());
    have_rank(ir, &originals, rank, "outputs")?;
    have_rank(ir, &updates, update_rank, "updates")?;
    holds_integers(ir, indices, "indices")?;
    let is_new = |(number, axis): (usize, &usize)| *axis < rank && !dimension_map[..number].contains(axis);
    ensure!(dimension_map.iter().enumerate().all(is_new), "needs a dimension_map of distinct axes of its output");
    let given = if has_depth_axis { ir.ty(indices).shape()[batch_rank] } else { 1 };
    ensure!(given == depth as i64, "needs indices whose last axis has the size {depth}");
    ensure!(
        (batch_rank..=batch_rank + rank).contains(&update_rank),
        "needs updates with the batch axes of its indices, and then at most {rank} more"
    );
    let types = elements(ir, &originals);
    ensure!(elements(ir, &updates) == types, "needs updates with the elements of its outputs");
    sizes_and_region(ir, op, &[&types[..], &types].concat(), &types)
}

pub(super) fn sort(ir: &Ir, op: Op) -> Verdict {
    let rank = rank_with_axis(ir, op)?;
    let given = ir.types(inputs(ir, op));
    ensure!(given.is_empty() || given == ir.types(outputs(ir, op)), "needs no inputs, or one like each output");
    have_rank(ir, outputs(ir, op), rank, "outputs")?;
    let (types, all) = (elements(ir, sorted_operands(ir, op)), elements(ir, outputs(ir, op)));
    ensure!(all.len() == types.len() || all[types.len()..] == types, "needs a spare like each tensor that it sorts");
    let twice: Vec<Type> = types.iter().flat_map(|ty| [ty.clone(), ty.clone()]).collect();
    sizes_and_region(ir, op, &twice, &[Type::I1])
}

pub(super) fn top_k(ir: &Ir, op: Op) -> Verdict {
    let rank = rank_with_axis(ir, op)?;
    let (&[values], &[kept, positions]) = (inputs(ir, op), outputs(ir, op)) else {
        return Err("needs one input, and outputs for the values and for their positions".into());
    };
    have_rank(ir, &[kept, positions], rank, "outputs")?;
    holds_integers(ir, positions, "positions")?;
    let [length, k] = [values, kept].map(|tensor| ir.ty(tensor).shape()[axis(ir, op)]);
    ensure!(length == DYNAMIC || k <= length, "cannot take {k} of {length} elements");
    let types = elements(ir, &[values, kept]);
    ensure!(types[0] == types[1], "needs an output with the elements of its input");
    sizes_and_region(ir, op, &types, &[Type::I1])
}

pub(super) fn scan(ir: &Ir, op: Op) -> Verdict {
    let (rank, types) = (rank_with_axis(ir, op)?, elements(ir, inputs(ir, op)));
    let twice = [&types[..], &types].concat();
    ensure!(elements(ir, outputs(ir, op)) == twice, "needs an output and an accumulator with each input's elements");
    let (whole, accumulators) = ir.operands(op).split_at(twice.len());
    have_rank(ir, whole, rank, "inputs and outputs")?;
    have_rank(ir, accumulators, rank - 1, "accumulators")?;
    sizes_and_region(ir, op, &twice, &types)
}

pub(super) fn suppress(ir: &Ir, op: Op) -> Verdict {
    let rank = rank_with_axis(ir, op)?;
    let ([fields @ .., counts], &[positions]) = (inputs(ir, op), outputs(ir, op)) else {
        return Err("needs fields and counts as its inputs, and one output".into());
    };
    have_rank(ir, &[fields, &[positions]].concat(), rank, "fields and an output")?;
    have_rank(ir, &[*counts], rank - 1, "counts")?;
    holds_integers(ir, *counts, "counts")?;
    ensure!(*ir.ty(positions).element() == Type::I64, "needs an output of i64");
    sizes_and_region(ir, op, &elements(ir, &[fields, fields].concat()), &[Type::I1])
}
