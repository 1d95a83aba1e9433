//! Takes the best of each block of a row, and then the best of those. Where sizes are open or many are wanted, it sorts.

use super::sort::stable_order;
use super::{SHORT_ROW, call_region, elements_of, linear, read, read_position, replace_if_long, spliced, tabulate};
use tilery_dialects::arith::{self, ArithBuilder, FloatPredicate, IntPredicate};
use tilery_dialects::{linalg, linalg_ext, symbolic, tensor};
use tilery_ir::{Builder, Op, Type, Value};

const SHORTEST_BLOCK: i64 = 1024;
/// Few enough that most of each block drops out.
const MOST_WANTED: i64 = 128;

pub(super) fn spread(b: &mut Builder, op: Op) -> Option<()> {
    let (values, axis) = (b.operand(op, 0), linalg_ext::axis(b, op));
    let (length, sizes) = (symbolic::dims(b, values).swap_remove(axis), symbolic::dims(b, b.results(op)[0]));
    let elements = elements_of(b, b.results(op));
    replace_if_long(b, op, (&length, SHORT_ROW), |b| {
        let order = match (length.as_constant(), sizes[axis].as_constant()) {
            (Some(length), Some(k @ 1..=MOST_WANTED)) => best_positions(b, op, values, length, k),
            _ => stable_order(b, &[values], axis, |b, lhs, rhs| goes_before(b, op, lhs[0], rhs[0])),
        };
        tabulate(b, &sizes, &elements, |b, at| {
            let position = read_position(b, order, at);
            let value = tensor::extract(b, values, &spliced(at, axis, &[position]));
            vec![value, b.cast(&arith::INDEX_CAST, position, &elements[1])]
        })
    })
}

/// The op's comparator. A bare comparison of floats has no place for NaN, which would then hide the best of its block.
/// So NaN loses to every number, as it does in one pass along the row.
fn goes_before(b: &mut Builder, op: Op, lhs: Value, rhs: Value) -> Value {
    let stated = call_region(b, op, &[lhs, rhs])[0];
    let takes_arguments = |compare: Op| b.operands(compare).iter().all(|side| b.args(b.body(op)).contains(side));
    if !b.produced_by(linalg::yielded(b, op)[0], &arith::CMPF).is_some_and(takes_arguments) {
        return stated;
    }
    let (is_number, meets_nan) = (b.cmpf(FloatPredicate::Ord, lhs, lhs), b.cmpf(FloatPredicate::Uno, rhs, rhs));
    let beats_nan = b.binary(&arith::ANDI, is_number, meets_nan);
    b.binary(&arith::ORI, stated, beats_nan)
}

/// Where the best `k` of each row of `values` are, the best first.
fn best_positions(b: &mut Builder, op: Op, values: Value, length: i64, k: i64) -> Value {
    let (axis, sizes) = (linalg_ext::axis(b, op), symbolic::dims(b, values));
    let before = |b: &mut Builder, lhs: Value, rhs: Value| goes_before(b, op, lhs, rhs);
    if length <= SHORT_ROW {
        return linalg_ext::top_k(b, values, axis, &k.into(), before)[1];
    }
    let (count, elements) = (length / SHORTEST_BLOCK, elements_of(b, &[values]));
    let width = length / count;
    let [stride, wanted, winners, dropped] = [width, k, count * k, count * (width - k)].map(|size| b.index(size));
    let blocks = tabulate(b, &spliced(&sizes, axis, &[count.into(), width.into()]), &elements, |b, at| {
        let position = linear(b, at[axis], stride, at[axis + 1]);
        read(b, &[values], &[&at[..axis], &[position], &at[axis + 2..]].concat())
    });
    let [_, within] = linalg_ext::top_k(b, blocks[0], axis + 1, &k.into(), before);

    // The winners of each block, and then what no block had room for. So ties are still in the order of the row.
    let position_of = |b: &mut Builder, at: &[Value], candidate: Value| {
        let [block, rank] = [&arith::DIVUI, &arith::REMUI].map(|def| b.binary(def, candidate, wanted));
        let place = read_position(b, within, &spliced(at, axis, &[block, rank]));
        let (won, left_over) = (linear(b, block, stride, place), b.binary(&arith::ADDI, candidate, dropped));
        let is_winner = b.cmpi(IntPredicate::Ult, candidate, winners);
        b.select(is_winner, won, left_over)
    };
    let remaining = length - count * (width - k);
    let candidates = tabulate(b, &spliced(&sizes, axis, &[remaining.into()]), &elements, |b, at| {
        let position = position_of(b, at, at[axis]);
        read(b, &[values], &spliced(at, axis, &[position]))
    });
    let best = best_positions(b, op, candidates[0], remaining, k);
    tabulate(b, &spliced(&sizes, axis, &[k.into()]), &[Type::I32], |b, at| {
        let candidate = read_position(b, best, at);
        let position = position_of(b, at, candidate);
        vec![b.cast(&arith::INDEX_CAST, position, &Type::I32)]
    })[0]
}
