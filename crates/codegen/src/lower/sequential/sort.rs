//! A bottom-up merge sort, back and forth between the results and their spares.

use super::Row;
use crate::emit::{Buffer, Emitter};
use tilery_dialects::arith::{self, ArithBuilder, IntPredicate};
use tilery_dialects::linalg_ext;
use tilery_dialects::symbolic::Size;
use tilery_ir::{Type, Value};

pub(super) fn lower(e: &mut Emitter, row: &Row) {
    let operands = linalg_ext::sorted_operands(&e.b, row.op).to_vec();
    let (sorted, spares) = row.results.split_at(operands.len());
    e.for_each(row.length, &[], &mut |e, position, _| {
        let elements = row.elements(e, &operands, &position);
        row.store(e, &elements, sorted, &position);
        Vec::new()
    });
    e.while_less(&1.into(), row.length, &mut |e, run| {
        merge_runs(e, row, [sorted, spares], &run);
        merge_runs(e, row, [spares, sorted], &(run.clone() * 2));
        run * 4
    });
}

/// Merges each two neighbouring runs of `run` elements. It selects instead of branching, since no branch on data
/// can be predicted, and it stays within the row whatever the comparator says.
fn merge_runs(e: &mut Emitter, row: &Row, [from, to]: [&[Buffer]; 2], run: &Size) {
    e.while_less(&0.into(), row.length, &mut |e, start| {
        let (middle, end) = (e.min(&(&start + run), row.length), e.min(&(run.clone() * 2 + &start), row.length));
        let [first, second, limit] = [&start, &middle, &end].map(|position| e.index(position));
        e.for_each(&(&end - &start), &[first, second], &mut |e, done, heads| {
            let [left, right] = [0, 1].map(|side| e.natural(heads[side]));
            let right = e.min(&right, &(end.clone() - 1));
            let (left, right) = (row.load(e, from, &left), row.load(e, from, &right));
            let args: Vec<Value> = right.iter().zip(&left).flat_map(|(&right, &left)| [right, left]).collect();
            let is_before = e.call_region(row.op, &args)[0];
            let b = &mut e.b;
            let (lacks_left, has_right) =
                (b.cmpi(IntPredicate::Sge, heads[0], second), b.cmpi(IntPredicate::Slt, heads[1], limit));
            let wins = b.binary(&arith::ANDI, has_right, is_before);
            let takes_right = b.binary(&arith::ORI, lacks_left, wins);
            let taken: Vec<Value> = args.chunks(2).map(|pair| b.select(takes_right, pair[0], pair[1])).collect();
            let (step, one) = (b.cast(&arith::INDEX_CASTUI, takes_right, &Type::Index), b.index(1));
            let next_left = b.binary(&arith::ADDI, heads[0], one);
            let heads = vec![b.binary(&arith::SUBI, next_left, step), b.binary(&arith::ADDI, heads[1], step)];
            row.store(e, &taken, to, &(done + &start));
            heads
        });
        end
    });
}
