//! Each candidate is tried against those that are kept, until one rules it out.

use super::Row;
use crate::emit::Emitter;
use tilery_dialects::arith::{self, ArithBuilder, IntPredicate};
use tilery_dialects::linalg;
use tilery_dialects::symbolic::Size;
use tilery_ir::{Type, Value};

pub(super) fn lower(e: &mut Emitter, row: &Row) {
    let mut fields = linalg::inputs(&e.b, row.op).to_vec();
    let counts = fields.pop().expect("the last input is the counts");
    let (most, count) = (e.dims(e.b.result(row.op)).swap_remove(row.axis), e.element(counts, &row.across()));
    let count = e.b.cast(&arith::INDEX_CAST, count, &Type::Index);
    let count = e.unbounded_symbol(count);
    let (count, none) = (e.min(&count, row.length), e.index(&0.into()));
    let kept = e.for_each(&count, &[none], &mut |e, position, carried| {
        let kept = e.natural(carried[0]);
        let mut consider = |e: &mut Emitter| {
            let survives = survives(e, row, &fields, &position, &kept);
            let (index, more) = (e.index(&position), e.index(&(kept.clone() + 1)));
            let index = e.b.cast(&arith::INDEX_CAST, index, &Type::I64);
            row.store(e, &[index], row.results, &kept);
            vec![e.b.select(survives, more, carried[0])]
        };
        e.where_less(&[(kept.clone(), most.clone())], &mut consider, &mut |_| carried.to_vec())
    });
    let (kept, unused) = (e.natural(kept[0]), e.b.int(-1, &Type::I64));
    e.for_each(&(most - &kept), &[], &mut |e, done, _| {
        row.store(e, &[unused], row.results, &(done + &kept));
        Vec::new()
    });
}

fn survives(e: &mut Emitter, row: &Row, fields: &[Value], position: &Size, kept: &Size) -> Value {
    let (candidate, limit) = (row.elements(e, fields, position), e.index(kept));
    let passed = e.while_less(&0.into(), kept, &mut |e, number| {
        let earlier = row.load(e, row.results, &number)[0];
        let earlier = e.b.cast(&arith::INDEX_CAST, earlier, &Type::Index);
        let earlier = e.natural(earlier);
        let args = [row.elements(e, fields, &earlier), candidate.clone()].concat();
        let (is_out, next, beyond) =
            (e.call_region(row.op, &args)[0], e.index(&(number + 1)), e.index(&(kept.clone() + 1)));
        let next = e.b.select(is_out, beyond, next);
        e.natural(next)
    });
    e.b.cmpi(IntPredicate::Eq, passed, limit)
}
