//! A buffer that loops and branches pass along is often one of a few that were there before. Such a value becomes the
//! number of its buffer, and each use a choice by that number, so that it stays a true alias.

use tilery_dialects::arith::{ArithBuilder, IntPredicate};
use tilery_dialects::memref::views;
use tilery_dialects::{control, scf};
use tilery_ir::{Builder, Dominators, HashMap, HashSet, InsertPoint, Ir, Op, Traits, Type, Use, Value, ValueOrigin};

pub(super) fn resolve(ir: &mut Ir, function: Op) {
    hoist_views(ir, function);
    let steps = control::steps(ir, function);
    let mut choices = control::merges(ir, &steps);
    choices.retain(|&value, _| ir.ty(value).is_memref());
    let places: HashMap<Op, usize> = steps.iter().copied().zip(0..).collect();
    let mut merged: Vec<Value> = choices.keys().copied().collect();
    merged.sort_by_key(|&value| (places[&first_user(ir, value)], ir.position(value)));
    // A value that is given up becomes an origin of the others, so this goes on until all that remain are sound.
    loop {
        let count = choices.len();
        for &value in &merged {
            let is_there = |origin: &Value| comes_before(ir, &places, *origin, value);
            if choices.contains_key(&value) && !origins(ir, &choices, value).iter().all(is_there) {
                choices.remove(&value);
            }
        }
        if choices.len() == count {
            break;
        }
    }
    merged.retain(|value| choices.contains_key(value));
    number(ir, &merged, &choices);
}

/// Views touch no memory, so those of outer buffers may leave a branch, and then be chosen among.
fn hoist_views(ir: &mut Ir, function: Op) {
    let yields_buffers = |ir: &Ir, op: Op| ir.results(op).iter().any(|&result| ir.ty(result).is_memref());
    for branch in ir.descendants(function).into_iter().rev() {
        if (ir.is(branch, &scf::IF) || ir.is(branch, &scf::INDEX_SWITCH)) && yields_buffers(ir, branch) {
            for op in ir.child_blocks(branch).flat_map(|block| ir.ops(block)).collect::<Vec<_>>() {
                let is_number = ir.has(op, Traits::CONSTANT) && ir.ty(ir.result(op)).is_index();
                let is_free = !ir.operands(op).iter().any(|&operand| ir.is_defined_inside(operand, branch));
                if is_free && (is_number || (views::is_view(ir, op) && ir.is_pure(op))) {
                    ir.move_op(op, InsertPoint::Before(branch));
                }
            }
        }
    }
}

/// The first op that can use a merged value.
fn first_user(ir: &Ir, value: Value) -> Op {
    match InsertPoint::after_value(ir, value) {
        InsertPoint::Before(op) => op,
        InsertPoint::End(_) => unreachable!("a block ends in a terminator"),
    }
}

fn without_casts(ir: &Ir, buffer: Value) -> Value {
    ir.produced_by(buffer, &views::CAST).map_or(buffer, |cast| without_casts(ir, ir.operand(cast, 0)))
}

/// The buffers that `value` may be, looking through casts and the other `choices`.
fn origins(ir: &Ir, choices: &HashMap<Value, Vec<Use>>, value: Value) -> Vec<Value> {
    let (mut found, mut pending, mut seen) = (Vec::new(), vec![value], HashSet::default());
    while let Some(buffer) = pending.pop().map(|buffer| without_casts(ir, buffer)) {
        match choices.get(&buffer) {
            _ if !seen.insert(buffer) => {}
            Some(passed) => pending.extend(passed.iter().map(|used| ir.operand(used.op, used.operand as usize))),
            None => found.push(buffer),
        }
    }
    found
}

/// Whether `origin` is defined on every way to `merged`, and not again before that is.
fn comes_before(ir: &Ir, places: &HashMap<Op, usize>, origin: Value, merged: Value) -> bool {
    let Some(home) = ir.defining_block(origin) else { return false };
    let anchor = ir.producer(merged).unwrap_or_else(|| first_user(ir, merged));
    let is_beside = |op: &Op| ir.block_of(*op).and_then(|block| ir.region_of(block)) == ir.region_of(home);
    let Some(user) = std::iter::once(anchor).chain(ir.ancestors(anchor)).find(is_beside) else { return false };
    match (ir.block_of(user), ir.region_of(home), ir.origin(origin)) {
        (Some(block), Some(region), _) if block != home => Dominators::new(ir, region).dominates(home, block),
        (.., ValueOrigin::Result(producer, _)) => places.get(&producer).is_some_and(|&place| place < places[&user]),
        // Another argument of the same block is defined at the same moment.
        _ => ir.producer(merged).is_some() || ir.defining_block(merged) != Some(home),
    }
}

fn number(ir: &mut Ir, merged: &[Value], choices: &HashMap<Value, Vec<Use>>) {
    let candidates: Vec<Vec<Value>> = merged.iter().map(|&value| origins(ir, choices, value)).collect();
    let mut numbers: HashMap<Value, i64> = HashMap::default();
    for &origin in candidates.iter().flatten() {
        let next = numbers.len() as i64;
        numbers.entry(origin).or_insert(next);
    }
    let passed = merged.iter().flat_map(|value| &choices[value]);
    let passed: Vec<(Use, Value)> =
        passed.map(|&used| (used, without_casts(ir, ir.operand(used.op, used.operand as usize)))).collect();
    for (&value, candidates) in merged.iter().zip(candidates) {
        let (ty, uses, first) = (ir.ty(value).clone(), ir.uses(value).to_vec(), first_user(ir, value));
        ir.set_type(value, Type::Index);
        let b = &mut Builder::before(ir, first);
        let chosen = candidates.into_iter().fold(None, |otherwise, origin| {
            let buffer = b.op(&views::CAST).operand(origin).value(ty.clone());
            Some(otherwise.map_or(buffer, |otherwise| {
                let number = b.index(numbers[&origin]);
                let is_chosen = b.cmpi(IntPredicate::Eq, value, number);
                b.select(is_chosen, buffer, otherwise)
            }))
        });
        let chosen = chosen.expect("a reachable value has an origin");
        uses.into_iter().for_each(|used| b.set_operand(used.op, used.operand as usize, chosen));
    }
    for (used, source) in passed {
        let number = numbers.get(&source).map_or(source, |&number| Builder::before(ir, used.op).index(number));
        ir.set_operand(used.op, used.operand as usize, number);
    }
}
