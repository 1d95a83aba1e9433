//! Matches an attention, which is several generics here, against the description of IREE's single op.

use super::product::{loop_sizes, sizes_of};
use crate::interpreter::{Handle, Interpreter, Outcome};
use tilery_dialects::arith;
use tilery_dialects::linalg::{self, Attention, Generic, IteratorKind};
use tilery_dialects::transform::matchers::ONLINE_ATTENTION;
use tilery_ir::{AffineMap, Attr, Ir, Op, Type, Value};

/// What an axis of the queries, keys, values or output runs along.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    Batch,
    Query,
    Key,
    Depth,
    Value,
}

pub(crate) fn attention(run: &mut Interpreter, op: Op, handles: Vec<Handle>) -> Outcome {
    let (ir, target) = (&*run.payload, run.only(op, &handles[0].ops)?);
    // A narrower output is rounded by the op after the product.
    let is_rounded = run.script.attr(op, "output_type").and_then(Attr::as_type) != Some(&Type::F32);
    let narrows = |op: Op| {
        ir.is(op, &linalg::GENERIC)
            && ir.results(op).len() == 1
            && ir.iter_ops(ir.body(op)).next().is_some_and(|first| ir.is(first, &arith::TRUNCF))
    };
    let output = match ir.results(target).first().map(|&result| (result, ir.users(result))) {
        Some((_, users)) if is_rounded && users.len() == 1 && narrows(users[0]) => ir.results(users[0])[0],
        Some((result, _)) => result,
        None => return Err(run.mismatch(op, "does not match")),
    };
    let has_types = |found: &Attention| {
        let [queries, keys] = [found.queries, 1 - found.queries].map(|side| ir.operand(found.scores, side));
        // An earlier kernel may have widened queries that were as narrow as the keys.
        let is_widened = *ir.ty(queries).element() == Type::F32
            && run.script.attr(op, "query_type") == run.script.attr(op, "key_type");
        let queries = if is_widened { keys } else { queries };
        let tensors = [queries, keys, ir.operand(target, found.values), output];
        let stated = ["query_type", "key_type", "value_type", "output_type"].map(|name| run.script.attr(op, name));
        tensors
            .iter()
            .zip(stated)
            .all(|(&tensor, stated)| stated.and_then(Attr::as_type) == Some(ir.ty(tensor).element()))
    };
    let found =
        Attention::of(ir, target).filter(has_types).filter(|found| has_statistics(run, op) && has_maps(run, op, found));
    let found = found.ok_or_else(|| run.mismatch(op, "does not match"))?;
    let (sizes, scores) = (loop_sizes(ir, &found.output.generic), Generic::of(ir, found.scores));
    let batch =
        found.output.result_loops().into_iter().filter(|dim| ![found.query_loop, found.value_loop].contains(dim));
    let [m, n, keys] = [found.query_loop, found.value_loop, found.key_loop].map(|dim| sizes_of(&sizes, [dim]));
    let depth = sizes_of(&loop_sizes(ir, &scores), scores.loops_of(IteratorKind::Reduction));
    Ok(vec![sizes_of(&sizes, batch), m, n, depth, keys])
}

/// The maximum and the sum are always computed in f32, and the scale is widened to that.
fn has_statistics(run: &Interpreter, op: Op) -> bool {
    let stated = |name| run.script.attr(op, name).and_then(Attr::as_type);
    let is_f32 = |name| stated(name).is_none_or(|ty| *ty == Type::F32);
    is_f32("max_type") && is_f32("sum_type") && (is_f32("scale_type") || stated("scale_type") == stated("query_type"))
}

/// Earlier phases renumber loops, drop axes of one element and may join neighbours, so only the order of roles counts.
fn has_maps(run: &Interpreter, op: Op, found: &Attention) -> bool {
    let maps = run.script.attr(op, "indexing_maps").and_then(Attr::as_array).unwrap_or_default();
    let maps: Vec<&AffineMap> = maps.iter().filter_map(Attr::as_map).collect();
    let (stated, has_mask) = match (run.script.is(op, &ONLINE_ATTENTION), &maps[..]) {
        (_, []) => return true,
        (false, &[query, key, value, _, output]) | (true, &[query, key, value, _, output, _, _]) => {
            ([query, key, value, output], false)
        }
        (false, &[query, key, value, _, _, output]) => ([query, key, value, output], true),
        _ => return false,
    };
    let role = |dim: usize| match stated.map(|map| map.uses_dim(dim)) {
        [true, true, _, false] => Role::Depth,
        [_, _, _, false] => Role::Key,
        [true, false, false, true] => Role::Query,
        [false, false, true, true] => Role::Value,
        _ => Role::Batch,
    };
    let fits = |(map, own): (&&AffineMap, Vec<Role>)| {
        let mut wanted: Vec<Role> = map.results.iter().filter_map(|expr| expr.as_dim()).map(role).collect();
        wanted.retain(|role| own.contains(role));
        wanted.dedup();
        wanted == own
    };
    has_mask == is_masked(run.payload, found) && stated.iter().zip(layouts(run.payload, found)).all(fits)
}

/// The roles of the axes of the queries, keys, values and output.
fn layouts(ir: &Ir, found: &Attention) -> [Vec<Role>; 4] {
    let (scores, output) = (Generic::of(ir, found.scores), &found.output.generic);
    // `left` is the input that runs along the queries.
    let layout = |generic: &Generic, operand: usize, left: usize, [summed, right]: [Role; 2]| {
        let role = |dim: usize| match [left, 1 - left].map(|side| generic.maps[side].uses_dim(dim)) {
            _ if generic.iterators[dim] == IteratorKind::Reduction => summed,
            [true, true] => Role::Batch,
            [true, false] => Role::Query,
            _ => right,
        };
        let (tensor, map) = generic.operands().nth(operand).expect("a product has three operands");
        let axes = map.results.iter().zip(ir.ty(tensor).shape()).filter(|(_, size)| **size != 1);
        let mut roles: Vec<Role> = axes.filter_map(|(expr, _)| expr.as_dim()).map(role).collect();
        roles.dedup();
        roles
    };
    let [queries, keys] =
        [found.queries, 1 - found.queries].map(|side| layout(&scores, side, found.queries, [Role::Depth, Role::Key]));
    let [values, result] =
        [found.values, 2].map(|side| layout(output, side, 1 - found.values, [Role::Key, Role::Value]));
    [queries, keys, values, result]
}

/// Whether anything that depends on the position comes between the scores and the softmax.
fn is_masked(ir: &Ir, found: &Attention) -> bool {
    found.path.iter().filter(|&&(step, _)| ir.is(step, &linalg::GENERIC)).any(|&(step, scores)| {
        let varies =
            |(side, &input): (usize, &Value)| side != scores && ir.ty(input).shape().iter().any(|&size| size != 1);
        linalg::inputs(ir, step).iter().enumerate().any(varies) || !ir.find_all(step, &linalg::INDEX_OP).is_empty()
    })
}
