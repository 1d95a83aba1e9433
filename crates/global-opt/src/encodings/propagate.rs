//! Moves encodings towards the ops that can store in them, and towards the decodings that cancel them.

use super::{as_layout_free, on_other_inputs};
use tilery_dialects::encoding::{self, Layout};
use tilery_dialects::{flow, symbolic, tensor};
use tilery_ir::{Attr, Builder, Op, Value};
use tilery_passes::Pass;

pub static PROPAGATE_ENCODINGS: Pass = Pass::new(
    "iree-dispatch-creation-propagate-encodings",
    "Moves each set_encoding above the reshapes, casts and elementwise ops that only it reads",
    |ir, root, _| {
        let mut pending = ir.find_all(root, &encoding::SET);
        while let Some(op) = pending.pop() {
            let Some(producer) = ir.is_live(op).then(|| ir.producer(ir.operand(op, 0))).flatten() else { continue };
            let is_private = ir.uses(ir.operand(op, 0)).len() == 1 && ir.block_of(producer) == ir.block_of(op);
            if !is_private || !ir.port(op, "encoding_dims").is_empty() {
                continue;
            }
            if let Some((value, encoded)) = swap(&mut Builder::before(ir, op), op, producer) {
                ir.replace_op(op, &[value]);
                pending.extend(encoded.iter().filter_map(|&input| ir.produced_by(input, &encoding::SET)));
                ir.erase_if_dead(producer);
            }
        }
        Ok(())
    },
)
.optional(true);

/// Does the work of `producer` on encoded operands. Gives its result, and those.
fn swap(b: &mut Builder, op: Op, producer: Op) -> Option<(Value, Vec<Value>)> {
    let (ty, sizes) = (b.ty(b.result(op)).clone(), symbolic::dims(b, b.result(op)));
    let (wanted, &source) = (encoding::of(&ty)?.clone(), b.operands(producer).first()?);
    let is_plain = |b: &Builder, value: Value| *b.ty(value) == encoding::without(b.ty(value));
    if b.is(producer, &flow::TENSOR_RESHAPE) && is_plain(b, source) {
        let layout = Layout::of(&ty)?.before_reshape(&symbolic::dims(b, source), &sizes)?;
        let encoded = encoding::set(b, source, layout.attr());
        return Some((flow::reshape_to(b, encoded, ty, &sizes), vec![encoded]));
    }
    if b.name(producer) == "tensor.cast" && is_plain(b, source) {
        // Tiles along a dynamic axis would leave the source dense.
        let keeps_layout = Layout::of(&encoding::with(b.ty(source), wanted.clone())) == Layout::of(&ty);
        let (cast, encoded) = (b.def(producer), keeps_layout.then(|| encoding::set(b, source, wanted))?);
        return Some((b.op(cast).operand(encoded).value(ty), vec![encoded]));
    }
    let inputs = as_layout_free(b, producer)?.inputs;
    let paid = inputs.iter().filter(|&&input| !is_free_to_encode(b, input, &wanted)).count();
    (paid <= 1 && inputs.iter().all(|&input| is_plain(b, input))).then_some(())?;
    let encoded: Vec<Value> = inputs.iter().map(|&input| encoding::set(b, input, wanted.clone())).collect();
    Some((on_other_inputs(b, producer, &encoded, ty), encoded))
}

fn is_free_to_encode(b: &Builder, value: Value, wanted: &Attr) -> bool {
    let was_encoded = |unset: Op| encoding::of(b.ty(b.operand(unset, 0))) == Some(wanted);
    b.constant_of(value).is_some()
        || b.produced_by(value, &tensor::EMPTY).is_some()
        || b.produced_by(value, &encoding::UNSET).is_some_and(was_encoded)
}
