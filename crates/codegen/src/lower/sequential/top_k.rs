//! The results hold a heap of the best elements so far, with the worst of them on top. Most elements cost one
//! comparison with that.

use super::Row;
use crate::emit::Emitter;
use tilery_dialects::arith::{self, ArithBuilder, IntPredicate};
use tilery_dialects::symbolic::Size;
use tilery_ir::Value;

pub(super) fn lower(e: &mut Emitter, row: &Row) {
    let (values, top) = (e.b.operand(row.op, 0), Size::default());
    let wanted = e.dims(e.b.results(row.op)[0]).swap_remove(row.axis);
    let k = e.min(&wanted, row.length);
    let entry = |e: &mut Emitter, position: &Size| {
        let index = e.index(position);
        [e.element(values, &row.at(position)), e.b.cast(&arith::INDEX_CAST, index, &row.results[1].element)]
    };
    let mut select = |e: &mut Emitter| {
        e.for_each(&k, &[], &mut |e, done, _| {
            let position = &k - &done - 1;
            let entry = entry(e, &position);
            sink(e, row, &entry, &position, &k);
            Vec::new()
        });
        let worst = row.load(e, &row.results[..1], &top);
        e.for_each(&(row.length - &k), &worst, &mut |e, done, worst| {
            let entry = entry(e, &(done + &k));
            let is_better = e.call_region(row.op, &[entry[0], worst[0]])[0];
            let mut replace = |e: &mut Emitter| {
                sink(e, row, &entry, &top, &k);
                row.load(e, &row.results[..1], &top)
            };
            e.branch(is_better, true, &mut replace, &mut |_| worst.to_vec())
        });
        e.for_each(&(k.clone() - 1), &[], &mut |e, done, _| {
            let last = &k - &done - 1;
            let (worst, moved) = (row.load(e, row.results, &top), row.load(e, row.results, &last));
            row.store(e, &worst, row.results, &last);
            sink(e, row, &moved, &top, &last);
            Vec::new()
        })
    };
    e.where_less(&[(0.into(), k.clone())], &mut select, &mut |_| Vec::new());
}

/// Whether one entry, a value and its position, comes after another in the result.
fn is_worse(e: &mut Emitter, row: &Row, entry: &[Value], other: &[Value]) -> Value {
    let (loses, wins) =
        (e.call_region(row.op, &[other[0], entry[0]])[0], e.call_region(row.op, &[entry[0], other[0]])[0]);
    let (is_later, never) = (e.b.cmpi(IntPredicate::Ugt, entry[1], other[1]), e.b.constant(false));
    let loses_tie = e.b.select(wins, never, is_later);
    e.b.binary(&arith::ORI, loses, loses_tie)
}

/// Puts `entry` into the hole at `start` of a heap of `size` entries, or below it where worse ones have to rise.
fn sink(e: &mut Emitter, row: &Row, entry: &[Value], start: &Size, size: &Size) {
    let start = e.index(start);
    let hole = e.repeat(&[start], &mut |e, carried| {
        let hole = e.natural(carried[0]);
        let (left, stops) = (hole.clone() * 2 + 1, e.b.constant(false));
        let mut descend = |e: &mut Emitter| {
            let right = e.min(&(left.clone() + 1), &(size.clone() - 1));
            let [first, second] = [&left, &right].map(|at| [row.load(e, row.results, at), vec![e.index(at)]].concat());
            let takes_second = is_worse(e, row, &second, &first);
            let child: Vec<Value> = (0..3).map(|part| e.b.select(takes_second, second[part], first[part])).collect();
            let rises = is_worse(e, row, &child, entry);
            // If it does not rise, the entry overwrites this.
            row.store(e, &child, row.results, &hole);
            vec![rises, e.b.select(rises, child[2], carried[0])]
        };
        let next = e.where_less(&[(left.clone(), size.clone())], &mut descend, &mut |_| vec![stops, carried[0]]);
        (next[0], vec![next[1]])
    });
    let hole = e.natural(hole[0]);
    row.store(e, entry, row.results, &hole);
}
