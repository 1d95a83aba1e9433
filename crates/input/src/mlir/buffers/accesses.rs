//! Which buffers an op reads and writes, and which roots lie under a buffer.

use tilery_dialects::linalg::{self, destination};
use tilery_dialects::memref::{self, views};
use tilery_dialects::{arith, bufferization, control};
use tilery_ir::{HashSet, Ir, Op, Value};

/// The roots that `buffer` may be a view of.
pub(super) fn roots(ir: &Ir, buffer: Value) -> Vec<Value> {
    let (mut found, mut pending, mut seen) = (Vec::new(), vec![buffer], HashSet::default());
    while let Some(buffer) = pending.pop() {
        match ir.producer(buffer) {
            _ if !seen.insert(buffer) => {}
            Some(op) if views::is_view(ir, op) => pending.push(ir.operand(op, 0)),
            Some(op) if ir.is(op, &arith::SELECT) => pending.extend(&ir.operands(op)[1..]),
            _ => found.push(buffer),
        }
    }
    found
}

/// Whether `buffer` is one root, and all of it.
pub(super) fn is_whole(ir: &Ir, buffer: Value) -> bool {
    match ir.producer(buffer) {
        Some(op) if ir.is(op, &views::SUBVIEW) || ir.is(op, &arith::SELECT) => false,
        Some(op) if views::is_view(ir, op) => is_whole(ir, ir.operand(op, 0)),
        _ => true,
    }
}

pub(super) fn is_linalg_on_buffers(ir: &Ir, op: Op) -> bool {
    ir.results(op).is_empty() && destination::has_destinations(ir, op) && !linalg::outputs(ir, op).is_empty()
}

pub(super) struct Write {
    pub buffer: Value,
    /// No element of the buffer keeps its value, or decides its new one.
    pub is_total: bool,
}

/// Of any op but a call.
pub(super) fn writes(ir: &Ir, op: Op) -> Vec<Write> {
    let write = |operand, is_total| Write { buffer: ir.operand(op, operand), is_total };
    match ir.def(op) {
        def if *def == memref::STORE => vec![write(1, ir.port(op, "indices").is_empty())],
        def if *def == memref::COPY || *def == bufferization::MATERIALIZE_IN_DESTINATION => vec![write(1, true)],
        _ if is_linalg_on_buffers(ir, op) => {
            let outputs = linalg::inputs(ir, op).len()..ir.operands(op).len();
            outputs.map(|output| write(output, destination::overwrites(ir, op, output))).collect()
        }
        _ => Vec::new(),
    }
}

/// Of a step that is not a call, without the buffers that it updates.
pub(super) fn reads(ir: &Ir, op: Op) -> Vec<Value> {
    let direct = match ir.def(op) {
        def if [&memref::LOAD, &memref::COPY, &bufferization::TO_TENSOR].contains(&def) => &ir.operands(op)[..1],
        def if *def == views::RESHAPE => &ir.operands(op)[1..],
        _ if is_linalg_on_buffers(ir, op) => linalg::inputs(ir, op),
        _ => &[],
    };
    direct.iter().copied().filter(|&operand| ir.ty(operand).is_memref()).chain(loaded_inside(ir, op)).collect()
}

/// The buffers that the body of a step such as a `linalg.generic` loads from.
pub(super) fn loaded_inside(ir: &Ir, op: Op) -> Vec<Value> {
    let loads = if control::is_structured(ir, op) { Vec::new() } else { ir.find_all(op, &memref::LOAD) };
    loads.into_iter().map(|load| ir.operand(load, 0)).collect()
}

/// The roots that any op within `outer` may write, in the order of the first writes.
pub(super) fn written_within(ir: &Ir, outer: Op) -> Vec<Value> {
    let mut seen = HashSet::default();
    let written = ir.descendants(outer).into_iter().flat_map(|op| writes(ir, op));
    written.flat_map(|write| roots(ir, write.buffer)).filter(|&root| seen.insert(root)).collect()
}
