//! The region is copied once, and its loads and stores become those of the results' memory.

use crate::emit::{Buffer, Emitter};
use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::linalg_ext::serial::{self, LOAD, STORE};
use tilery_dialects::symbolic::Size;
use tilery_dialects::{linalg, memref};
use tilery_ir::{InsertPoint, Op, Result};

pub(super) fn lower(e: &mut Emitter, op: Op, function: Op, results: &[Buffer]) -> Result<()> {
    let mut counts = Vec::new();
    for (output, result) in linalg::outputs(&e.b, op).to_vec().into_iter().zip(results) {
        let sizes = e.dims(output);
        let is_dense = (0..sizes.len()).all(|axis| result.strides[axis] == Size::product(&sizes[axis + 1..]));
        if !(e.is_held_in(output, result) && is_dense && result.offset.is(0)) {
            return Err(e.b.error(op, "works in place, so each result must fill the binding that it was loaded from"));
        }
        counts.push(e.b.ty(output).element_count().expect("the verifier checks the outputs"));
    }
    e.call_region(op, &[]);
    for access in [e.b.find_all(function, &LOAD), e.b.find_all(function, &STORE)].concat() {
        if e.b.is_within(access, op) {
            continue;
        }
        let b = &mut e.b.at(InsertPoint::Before(access));
        let (output, position) = (serial::output(b, access), b.operand(access, 0));
        let (Buffer { memory, element, .. }, last) = (&results[output], b.index(counts[output] - 1));
        let zero = b.index(0);
        let position = b.binary(&arith::MAXSI, position, zero);
        let position = b.binary(&arith::MINSI, position, last);
        if b.is(access, &LOAD) {
            let stored = memref::load(b, *memory, position);
            let value = b.cast(&arith::TRUNCI, stored, element);
            b.replace_op(access, &[value]);
        } else {
            let (value, wide) = (b.operand(access, 1), b.ty(*memory).element().clone());
            let stored = b.cast(&arith::EXTUI, value, &wide);
            memref::store(b, stored, *memory, position);
            b.erase(access);
        }
    }
    Ok(())
}
