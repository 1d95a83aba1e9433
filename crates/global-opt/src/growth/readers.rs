//! Has each reader of a global's rows take them from the buffer as that is then, so that no older buffer must be kept.

use super::buffer::Buffer;
use super::order::{self, Writers};
use tilery_dialects::linalg::View;
use tilery_dialects::{flow, symbolic, tensor};
use tilery_ir::{Builder, Ir, Mapping, Op, Value};

/// `prefix` is a slice of the buffer, and stays the start of it until one of `replacing` runs.
pub(super) fn reload(ir: &mut Ir, buffer: &Buffer, replacing: &Writers, prefix: Value) {
    let origin = ir.producer(prefix).expect("a prefix is a slice");
    // Views are fused into their readers, so each reader gets its own.
    let mut pending: Vec<(Value, Vec<Op>)> = vec![(prefix, Vec::new())];
    while let Some((start, views)) = pending.pop() {
        let viewed = views.last().map_or(start, |&view| ir.result(view));
        for used in ir.uses(viewed).to_vec() {
            let reader = order::on_host(ir, used.op);
            if ir.is(used.op, &flow::TENSOR_TIE_SHAPE) && views.is_empty() {
                pending.push((ir.result(used.op), Vec::new()));
            } else if used.operand == 0 && reader == used.op && is_view(ir, reader) {
                pending.push((start, [&views[..], &[reader]].concat()));
            } else if !ir.is(reader, &tensor::DIM) && !ir.is_dead(reader) && replacing.none_between(ir, origin, reader)
            {
                let (sizes, mut copies) = (symbolic::dims(ir, start), Mapping::default());
                let mut b = Builder::before(ir, reader);
                let whole = buffer.load(&mut b);
                copies.insert(start, buffer.prefix(&mut b, whole, &sizes));
                views.iter().for_each(|&view| _ = b.clone_op(view, &mut copies));
                b.set_operand(used.op, used.operand as usize, copies.get(viewed));
            }
        }
    }
}

fn is_view(ir: &Ir, op: Op) -> bool {
    [&flow::TENSOR_RESHAPE, &flow::TENSOR_TIE_SHAPE, &tensor::EXTRACT_SLICE].contains(&ir.def(op))
        || View::of(ir, op).is_some()
}
