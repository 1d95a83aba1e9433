//! Takes out of a dispatch's interface what is unused, constant or there twice.

use super::{DISPATCH_REGION, DISPATCH_TIE_SHAPE, Interface, TENSOR_EMPTY, dims_of};
use crate::arith::ArithBuilder;
use crate::iree_tensor_ext::{self as ext, Access};
use tilery_ir::{Attr, Block, Builder, InsertPoint, Ir, Op, Value};

pub(super) fn fold_tie_shape(b: &mut Builder, op: Op) -> Option<Vec<Value>> {
    let (operand, dims) = (b.operand(op, 0), b.port(op, "dynamic_dims").to_vec());
    if dims.is_empty() {
        return Some(vec![operand]);
    }
    let (source, ty) = (b.operand(b.produced_by(operand, &DISPATCH_TIE_SHAPE)?, 0), b.ty(operand).clone());
    Some(vec![b.op(&DISPATCH_TIE_SHAPE).operand(source).operands(&dims).value(ty)])
}

pub(super) fn fold_dispatch(b: &mut Builder, op: Op) -> Option<Vec<Value>> {
    let all = b.attr(op, "entry_points")?.as_array()?;
    let is_first = |&(position, entry): &(usize, &Attr)| !all[..position].contains(entry);
    let distinct: Vec<Attr> = all.iter().enumerate().filter(is_first).map(|(_, entry)| entry.clone()).collect();
    if distinct.len() == all.len() {
        return None;
    }
    let new = Interface::of(b, op).rebuild(b, op);
    b.set_attr(new, "entry_points", Attr::array(distinct));
    Some(b.results(new).to_vec())
}

/// An op of several results, such as a sort, may need memory for each of them whether it is read or not.
fn is_made_alone(ir: &Ir, value: Value) -> bool {
    ir.producer(value).is_none_or(|op| ir.results(op).len() == 1)
}

pub(super) fn fold_region(b: &mut Builder, op: Op) -> Option<Vec<Value>> {
    let (end, results) = (b.terminator(b.body(op)), b.results(op).to_vec());
    let returned = b.operands(end).to_vec();
    let is_needed = |index: usize| !b.uses(results[index]).is_empty() || !is_made_alone(b, returned[index]);
    let mut kept: Vec<usize> = Vec::new();
    for index in (0..results.len()).filter(|&index| is_needed(index)) {
        if kept.iter().all(|&earlier| returned[earlier] != returned[index]) {
            kept.push(index);
        }
    }
    if kept.len() == results.len() {
        return None;
    }
    let all_dims = dims_of(b, &results, b.port(op, "result_dims"));
    let dims: Vec<Value> = kept.iter().flat_map(|&index| all_dims[index]).copied().collect();
    let values: Vec<Value> = kept.iter().map(|&index| returned[index]).collect();
    b.set_operands(end, &values);
    let (workload, types, mut attrs) = (b.port(op, "workload").to_vec(), b.types(&values), b.attrs(op).clone());
    attrs.remove("operandSegmentSizes");
    let [body, count] = [0, 1].map(|index| b.ir.take_region(b.ir.regions(op)[index]));
    let new = b.op(&DISPATCH_REGION).operands(&dims).operands(&workload).attrs(attrs).results(types);
    let new = new.region(body).region(count).build();
    let replacement = |(old, value): (&Value, &Value)| {
        values.iter().position(|kept| kept == value).map_or(*old, |position| b.results(new)[position])
    };
    Some(results.iter().zip(&returned).map(replacement).collect())
}

/// Makes one kind of change at a time. The new op is folded again.
pub(super) fn fold_workgroups(b: &mut Builder, op: Op) -> Option<Vec<Value>> {
    let (mut interface, mut results) = (Interface::of(b, op), b.results(op).to_vec());
    let is_hollow = |&result: &Value| b.ty(result).shape().contains(&0) && !b.uses(result).is_empty();
    let hollow = results.iter().position(is_hollow);
    let mut dropped = None;
    if hollow.is_none() && !drop_arguments(b, op, &mut interface) && !merge_workload(b, op, &mut interface) {
        dropped = Some(drop_result(b, op, &mut interface)?);
    }
    let new = interface.rebuild(b, op);
    let kept = (0..results.len()).filter(|&index| dropped.is_none_or(|(gone, _)| gone != index));
    kept.zip(b.results(new)).for_each(|(index, &result)| results[index] = result);
    if let Some((gone, Some(twin))) = dropped {
        results[gone] = results[twin];
    }
    if let Some(index) = hollow {
        let output = &interface.results[index];
        results[index] = b.op(&TENSOR_EMPTY).operands(&output.dims).value(output.ty.clone());
    }
    Some(results)
}

fn drop_arguments(b: &mut Builder, op: Op, interface: &mut Interface) -> bool {
    let (body, before) = (b.body(op), interface.arguments.len());
    for index in (0..before).rev() {
        if !interface.is_tied(index) && make_unused(b, body, interface, index) {
            b.remove_arg(body, index);
            interface.arguments.remove(index);
            let ties = interface.results.iter_mut().filter_map(|result| result.tie.as_mut());
            ties.filter(|tie| **tie > index).for_each(|tie| *tie -= 1);
        }
    }
    interface.arguments.len() < before
}

/// Gives the uses of an untied argument to a constant or to an earlier argument. Says whether none is left.
fn make_unused(b: &mut Builder, body: Block, interface: &Interface, index: usize) -> bool {
    let (arg, outer) = (b.args(body)[index], interface.arguments[index].0);
    if b.uses(arg).is_empty() {
        return true;
    }
    let is_same = |&other: &usize| {
        interface.arguments[other].0 == outer
            && b.ty(b.args(body)[other]) == b.ty(arg)
            && ext::access_of(b.ty(arg)).is_none_or(|access| access == Access::ReadOnly)
    };
    let (twin, start) = ((0..index).find(is_same), InsertPoint::start(b, body));
    let replacement = match (b.constant_of(outer).filter(|_| b.ty(outer).is_scalar()).cloned(), twin) {
        (Some(value), _) => b.at(start).constant(value),
        (None, Some(twin)) => b.args(body)[twin],
        (None, None) => return false,
    };
    b.replace_uses(arg, replacement);
    true
}

/// A workload that codegen reads is left alone, since the kernel names its values by position.
fn merge_workload(ir: &mut Ir, op: Op, interface: &mut Interface) -> bool {
    let (workload, before) = (&mut interface.workload, ir.port(op, "workload").len());
    let Some(&count) = ir.blocks(ir.regions(op)[1]).first() else { return false };
    if ir.iter_ops(count).any(|inner| ir.is(inner, &ext::WORKGROUP_COUNT_FROM_SLICE)) {
        return false;
    }
    for index in (0..before).rev() {
        if let Some(first) = workload[..index].iter().position(|&value| value == workload[index]) {
            ir.replace_uses(ir.args(count)[index], ir.args(count)[first]);
            ir.remove_arg(count, index);
            workload.remove(index);
        }
    }
    workload.len() < before
}

/// Drops one result. Returns its position, and that of an earlier one that is the same, if there is one.
fn drop_result(ir: &mut Ir, op: Op, interface: &mut Interface) -> Option<(usize, Option<usize>)> {
    let (body, mut position) = (ir.body(op), interface.arguments.len());
    for index in 0..interface.results.len() {
        let result = &interface.results[index];
        if result.tie.is_some() {
            if let Some(twin) = interface.results[..index].iter().position(|earlier| earlier == result) {
                interface.results.remove(index);
                return Some((index, Some(twin)));
            }
            continue;
        }
        let is_unused = ir.uses(ir.results(op)[index]).is_empty();
        if let Some(writers) = is_unused.then(|| only_writers(ir, ir.args(body)[position])).flatten() {
            writers.into_iter().for_each(|writer| ir.erase(writer));
            ir.remove_arg(body, position);
            interface.results.remove(index);
            return Some((index, None));
        }
        position += 1;
    }
    None
}

/// The ops that use a binding, users first, if they only write it.
fn only_writers(ir: &Ir, binding: Value) -> Option<Vec<Op>> {
    let mut writers = Vec::new();
    for user in ir.users(binding) {
        if ir.is(user, &DISPATCH_TIE_SHAPE) {
            writers.extend(only_writers(ir, ir.result(user))?);
        } else if !ir.is(user, &ext::DISPATCH_TENSOR_STORE) || !is_made_alone(ir, ir.get(user, "value")) {
            return None;
        }
        writers.push(user);
    }
    Some(writers)
}
