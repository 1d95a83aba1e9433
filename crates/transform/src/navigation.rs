//! The ops of a script that go from a program's ops to their values, their producers and the ops around them,
//! and that split and join handles.

use crate::interpreter::{Handle, Interpreter, Outcome};
use tilery_ir::{Attr, HashSet, Ir, Op, Traits, Value};

/// A negative position counts from the end.
fn at(values: &[Value], position: i64) -> Option<Value> {
    let index = if position < 0 { position + values.len() as i64 } else { position };
    values.get(usize::try_from(index).ok()?).copied()
}

pub(crate) fn values_at(run: &Interpreter, op: Op, targets: &Handle, list: fn(&Ir, Op) -> &[Value]) -> Outcome {
    let positions = run.script.array_attr(op, "raw_position_list");
    let of_target = |&target: &Op| positions.iter().map(move |&position| at(list(run.payload, target), position));
    let values: Option<Vec<Value>> = targets.ops.iter().flat_map(of_target).collect();
    Ok(vec![Handle::of_values(values.ok_or_else(|| run.mismatch(op, "asks for a position that the op lacks"))?)])
}

fn producers_of(run: &Interpreter, op: Op, values: impl Iterator<Item = Option<Value>>) -> Outcome {
    let ops: Option<Vec<Op>> = values.map(|value| run.payload.producer(value?)).collect();
    Ok(vec![Handle::of_ops(ops.ok_or_else(|| run.mismatch(op, "finds no op that gives the value"))?)])
}

pub(crate) fn defining_ops(run: &mut Interpreter, op: Op, handles: Vec<Handle>) -> Outcome {
    producers_of(run, op, handles[0].values.iter().copied().map(Some))
}

pub(crate) fn producers(run: &mut Interpreter, op: Op, handles: Vec<Handle>) -> Outcome {
    let position = run.script.int_attr(op, "operand_number").unwrap_or_default();
    producers_of(run, op, handles[0].ops.iter().map(|&target| at(run.payload.operands(target), position)))
}

pub(crate) fn parents(run: &mut Interpreter, op: Op, handles: Vec<Handle>) -> Outcome {
    let (script, ir) = (run.script, &*run.payload);
    let has = |flag| script.attr(op, flag).is_some();
    let fits = |&outer: &Op| {
        (!has("isolated_from_above") || ir.has(outer, Traits::ISOLATED))
            && script.str_attr(op, "op_name").is_none_or(|name| name == ir.name(outer))
    };
    let skipped = (script.int_attr(op, "nth_parent").unwrap_or(1).max(1) - 1) as usize;
    let found: Option<Vec<Op>> =
        handles[0].ops.iter().map(|&inner| ir.ancestors(inner).filter(fits).nth(skipped)).collect();
    let found = found.or_else(|| has("allow_empty_results").then(Vec::new));
    let (found, mut seen) =
        (found.ok_or_else(|| run.mismatch(op, "finds no such op around its own"))?, HashSet::default());
    Ok(vec![Handle::of_ops(found.into_iter().filter(|&parent| seen.insert(parent) || !has("deduplicate")))])
}

pub(crate) fn split(run: &mut Interpreter, op: Op, handles: Vec<Handle>) -> Outcome {
    let (script, Handle { ops, values, params }) = (run.script, &handles[0]);
    let entries =
        ops.iter().map(|&op| Handle::of_ops([op])).chain(values.iter().map(|&value| Handle::of_values([value])));
    let entries: Vec<Handle> = entries.chain(params.iter().map(|param| Handle::of_params([param.clone()]))).collect();
    let (given, wanted) = (entries.len(), script.results(op).len());
    let is_on = |flag| script.attr(op, flag).and_then(Attr::as_int) != Some(0);
    let overflow = script.int_attr(op, "overflow_result").map(|at| at as usize);
    let may_be_few = !is_on("fail_on_payload_too_small") || (given == 0 && is_on("pass_through_empty_handle"));
    if (given > wanted && overflow.is_none()) || (given < wanted && !may_be_few) {
        return Err(run.mismatch(op, &format!("has {wanted} results, but its handle holds {given}")));
    }
    let mut results = vec![Handle::default(); wanted];
    for (at, entry) in entries.into_iter().enumerate() {
        results[overflow.filter(|_| at >= wanted).unwrap_or(at)].append(entry);
    }
    Ok(results)
}

pub(crate) fn merge(run: &mut Interpreter, op: Op, handles: Vec<Handle>) -> Outcome {
    fn deduplicate<T: PartialEq>(list: &mut Vec<T>) {
        for entry in std::mem::take(list) {
            if !list.contains(&entry) {
                list.push(entry);
            }
        }
    }
    let mut all = Handle::default();
    handles.into_iter().for_each(|handle| all.append(handle));
    if run.script.attr(op, "deduplicate").is_some() {
        deduplicate(&mut all.ops);
        deduplicate(&mut all.values);
        deduplicate(&mut all.params);
    }
    Ok(vec![all])
}
