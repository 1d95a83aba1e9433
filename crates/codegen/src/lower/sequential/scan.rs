//! One pass along the row, with the totals in registers.

use super::Row;
use crate::emit::Emitter;
use tilery_dialects::linalg;
use tilery_dialects::symbolic::Size;
use tilery_ir::Value;

pub(super) fn lower(e: &mut Emitter, row: &Row) {
    let (op, inputs) = (row.op, linalg::inputs(&e.b, row.op).to_vec());
    let (is_inclusive, is_reverse) = (e.b.int_attr(op, "inclusive") != Some(0), e.b.attr(op, "reverse").is_some());
    let (outputs, accumulators) = row.results.split_at(inputs.len());
    let place = |step: Size| if is_reverse { row.length - &step - 1 } else { step };
    let given = linalg::outputs(&e.b, op)[inputs.len()..].to_vec();
    let starts: Vec<Value> = given.into_iter().map(|start| e.element(start, &row.across())).collect();
    let mut run = |e: &mut Emitter| {
        let mut first = if is_inclusive { row.elements(e, &inputs, &place(0.into())) } else { starts.clone() };
        if let Some(lanes) = e.lanes() {
            first.iter_mut().for_each(|total| *total = e.spread(*total, lanes.count));
        }
        row.store(e, &first, outputs, &place(0.into()));
        e.for_each(&(row.length.clone() - 1), &first, &mut |e, done, totals| {
            let next = row.elements(e, &inputs, &place(done.clone() + i64::from(is_inclusive)));
            let totals = e.call_region(op, &[totals, &next].concat());
            row.store(e, &totals, outputs, &place(done + 1));
            totals
        })
    };
    let lasts = e.where_less(&[(0.into(), row.length.clone())], &mut run, &mut |_| starts.clone());
    lasts.into_iter().zip(accumulators).for_each(|(last, accumulator)| e.store(last, accumulator, &row.across()));
}
