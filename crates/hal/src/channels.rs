//! Converts the ops on channels. A default channel is made once, when the module starts.

use crate::objects::Objects;
use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::hal::channel;
use tilery_dialects::stream;
use tilery_ir::{Builder, Ir, Op, Type, Value};

/// Takes those ops out of `ops`.
pub(crate) fn convert_all(ir: &mut Ir, module: Op, objects: &mut Objects, ops: &mut Vec<Op>) {
    stream::retype_channels(ir, module, &stream::channel(), &channel::ty());
    ops.retain(|&op| {
        let converted = convert(&mut Builder::before(ir, op), objects, op);
        converted.inspect(|&value| ir.replace_op(op, &[value])).is_none()
    });
}

fn convert(b: &mut Builder, objects: &mut Objects, op: Op) -> Option<Value> {
    Some(match b.name(op).strip_prefix("stream.channel.")? {
        "create" => {
            let group = b.str_attr(op, "group").unwrap_or_default().to_string();
            objects.channel(b, group)
        }
        "split" => {
            let [whole, color, key] = ["channel", "color", "key"].map(|port| b.get(op, port));
            let [color, key] = [color, key].map(|number| b.cast(&arith::INDEX_CAST, number, &Type::I32));
            b.op(&channel::SPLIT).operands(&[whole, color, key]).value(channel::ty())
        }
        rank_or_count => {
            let asked = b.get(op, "channel");
            let both = b.op(&channel::RANK_AND_COUNT).operand(asked).results([Type::I32, Type::I32]).build();
            let number = b.get(both, rank_or_count);
            b.cast(&arith::INDEX_CAST, number, &Type::Index)
        }
    })
}
