//! Scans each block of a row, then the blocks' totals, and combines each element with the total before its block.

use super::{SHORT_ROW, call_region, computed, elements_of, linear, read, replace_if_long, spliced, tabulate};
use crate::split::may_overflow_in_parts;
use tilery_dialects::arith::{self, ArithBuilder, IntPredicate};
use tilery_dialects::{linalg, linalg_ext, symbolic};
use tilery_ir::{Builder, Ir, Op, Value};

const SHORTEST_BLOCK: i64 = 256;

pub(super) fn spread(b: &mut Builder, op: Op) -> Option<()> {
    may_regroup(b, op).then_some(())?;
    let length = symbolic::dims(b, b.operand(op, 0)).swap_remove(linalg_ext::axis(b, op));
    replace_if_long(b, op, (&length, SHORT_ROW), |b| in_blocks(b, op))
}

fn may_regroup(ir: &Ir, op: Op) -> bool {
    let totals = ir.args(ir.body(op));
    let combines_own_total = |all: Vec<(Op, Value)>| all.iter().zip(totals).all(|((_, other), total)| other == total);
    linalg::combiners(ir, op).is_some_and(combines_own_total) && !may_overflow_in_parts(ir, op)
}

fn select_each(b: &mut Builder, condition: Value, if_true: &[Value], if_false: &[Value]) -> Vec<Value> {
    if_true.iter().zip(if_false).map(|(&first, &second)| b.select(condition, first, second)).collect()
}

fn in_blocks(b: &mut Builder, op: Op) -> Vec<Value> {
    let (inputs, axis) = (linalg::inputs(b, op).to_vec(), linalg_ext::axis(b, op));
    let starts = linalg::outputs(b, op)[inputs.len()..].to_vec();
    let (is_inclusive, is_reverse) = (b.int_attr(op, "inclusive") != Some(0), b.attr(op, "reverse").is_some());
    let (sizes, elements) = (symbolic::dims(b, inputs[0]), elements_of(b, &inputs));
    let even = computed(b, &arith::DIVUI, &(sizes[axis].clone() + (SHORT_ROW - 1)), &SHORT_ROW.into());
    let width = computed(b, &arith::MAXUI, &even, &SHORTEST_BLOCK.into());
    let count = computed(b, &arith::DIVUI, &(&sizes[axis] + &width - 1), &width);
    let [zero, one, stride, last_of_block, last] =
        [0.into(), 1.into(), width.clone(), width.clone() - 1, sizes[axis].clone() - 1]
            .map(|size: symbolic::Size| size.materialize(b));
    // Turns a step into its position, and back.
    let directed = |b: &mut Builder, step: Value| if is_reverse { b.binary(&arith::SUBI, last, step) } else { step };
    let combine = |b: &mut Builder, totals: &[Value], next: &[Value]| call_region(b, op, &[totals, next].concat());

    // What fills up the last block comes after all that counts.
    let blocks = tabulate(b, &spliced(&sizes, axis, &[count.clone(), width]), &elements, |b, at| {
        let step = linear(b, at[axis], stride, at[axis + 1]);
        let (before, after) = (&at[..axis], &at[axis + 2..]);
        let taken = if is_inclusive { step } else { b.binary(&arith::SUBI, step, one) };
        let position = directed(b, taken);
        let terms = read(b, &inputs, &[before, &[position], after].concat());
        if is_inclusive {
            return terms;
        }
        let (is_first, starts) = (b.cmpi(IntPredicate::Eq, step, zero), read(b, &starts, &[before, after].concat()));
        select_each(b, is_first, &starts, &terms)
    });
    let within = linalg_ext::scan(b, &blocks, axis + 1, false, combine);
    let totals = tabulate(b, &spliced(&sizes, axis, &[count]), &elements, |b, at| {
        read(b, &within, &spliced(at, axis, &[at[axis], last_of_block]))
    });
    let carries = linalg_ext::scan(b, &totals, axis, false, combine);
    let after_step = |b: &mut Builder, at: &[Value], step: Value| {
        let [block, place] = [&arith::DIVUI, &arith::REMUI].map(|def| b.binary(def, step, stride));
        let (earlier, is_first) = (b.binary(&arith::SUBI, block, one), b.cmpi(IntPredicate::Eq, block, zero));
        let own = read(b, &within, &spliced(at, axis, &[block, place]));
        let carried = read(b, &carries, &spliced(at, axis, &[earlier]));
        let both = combine(b, &carried, &own);
        select_each(b, is_first, &own, &both)
    };
    let results = tabulate(b, &sizes, &elements, |b, at| {
        let step = directed(b, at[axis]);
        after_step(b, at, step)
    });
    let lasts = tabulate(b, &spliced(&sizes, axis, &[]), &elements, |b, across| {
        after_step(b, &[&across[..axis], &[last], &across[axis..]].concat(), last)
    });
    [results, lasts].concat()
}
