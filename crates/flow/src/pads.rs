//! Rewrites of `tensor.pad`.

use crate::tensor_to_flow::host_ops;
use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::symbolic::{self, Shapes, Size};
use tilery_dialects::tensor::{self, Slice};
use tilery_dialects::{flow, linalg};
use tilery_ir::{Builder, InsertPoint, Ir, Op, OpDef, Value};
use tilery_passes::Pass;

pub static PAD_TO_INSERT_SLICE: Pass = Pass::new(
    "iree-dispatch-creation-tensor-pad-to-tensor-insert-slice",
    "Turns each tensor.pad of one value into a fill and a tensor.insert_slice, so that it is in memory",
    |ir, root, options| {
        let spares_fusible = options.get("skip-one-linalg-use-case", false)?;
        for op in host_ops(ir, root) {
            if ir.is_live(op) && has_one_value(ir, op) && !(spares_fusible && has_one_linalg_use(ir, op)) {
                let padded = fill_and_insert(&mut Builder::before(ir, op), op);
                ir.replace_op(op, &[padded]);
            }
        }
        Ok(())
    },
)
.options(&["skip-one-linalg-use-case"])
.optional(false);

fn has_one_value(ir: &Ir, op: Op) -> bool {
    ir.is(op, &tensor::PAD) && ir.args(ir.body(op)).iter().all(|&position| ir.uses(position).is_empty())
}

fn has_one_linalg_use(ir: &Ir, op: Op) -> bool {
    matches!(ir.uses(ir.result(op)), [only] if ir.def(only.op).dialect() == "linalg")
}

fn extreme(b: &mut Builder, def: &'static OpDef, lhs: &Size, rhs: &Size) -> Size {
    let (lhs, rhs) = (lhs.materialize(b), rhs.materialize(b));
    let chosen = b.binary(def, lhs, rhs);
    Shapes::default().size(b, chosen)
}

fn fill_and_insert(b: &mut Builder, op: Op) -> Value {
    let body = b.ops(b.body(op));
    body[..body.len() - 1].iter().for_each(|&inner| b.move_op(inner, InsertPoint::Before(op)));
    let (source, result, mut shapes) = (b.get(op, "source"), b.result(op), Shapes::default());
    let (low, high) = (shapes.mixed_port(b, op, "low"), shapes.mixed_port(b, op, "high"));
    let (mut kept, zero) = (Slice::whole(&shapes.dims(b, source)), Size::constant(0));
    let mut starts = Vec::new();
    // A negative amount cuts the source, perhaps to nothing.
    for (axis, (low, high)) in low.iter().zip(&high).enumerate() {
        let [before, after] = [low, high].map(|amount| extreme(b, &arith::MINSI, amount, &zero));
        if !before.is(0) || !after.is(0) {
            kept.sizes[axis] = extreme(b, &arith::MAXSI, &(&kept.sizes[axis] + &before + &after), &zero);
            kept.offsets[axis] = &zero - &before;
        }
        starts.push(low - &before);
    }
    let (value, empty) = (tensor::padding_value(b, op), tensor::empty_like(b, result));
    let border = linalg::fill(b, value, empty);
    if kept.sizes.iter().any(|size| size.is(0)) || b.ty(result).shape().contains(&0) {
        return border;
    }
    let is_cut = kept != Slice::whole(&shapes.dims(b, source));
    let inner = if is_cut { tensor::extract_slice(b, source, &kept) } else { source };
    tensor::insert_slice(b, inner, border, &Slice { offsets: starts, ..Slice::whole(&kept.sizes) })
}

/// One pad in place of `op` and the one that it pads, if both add the same constant and neither cuts.
pub(crate) fn merged(b: &mut Builder, op: Op) -> Option<Value> {
    let is_plain = |&pad: &Op| {
        let mut amounts = b.array_attr(pad, "static_low").iter().chain(b.array_attr(pad, "static_high"));
        b.attr(pad, "nofold").is_none() && amounts.all(|&amount| amount >= 0)
    };
    let inner = b.produced_by(b.operand(op, 0), &tensor::PAD).filter(|inner| is_plain(inner) && is_plain(&op))?;
    let [first, second] = [inner, op].map(|pad| b.constant_of(tensor::padding_value(b, pad)).cloned());
    let value = first.filter(|first| Some(first) == second.as_ref() && b.parent(inner) == b.parent(op))?;
    let [low, high] = ["static_low", "static_high"].map(|name| {
        let pairs = b.array_attr(inner, name).iter().zip(b.array_attr(op, name));
        pairs.map(|(&first, &second)| Size::constant(first) + second).collect::<Vec<_>>()
    });
    let (source, ty, sizes) = (b.operand(inner, 0), b.ty(b.result(op)).clone(), symbolic::dims(b, b.result(op)));
    let value = b.constant(value);
    let padded = tensor::pad(b, source, &low, &high, value);
    Some(flow::reshape_to(b, padded, ty, &sizes))
}
