//! Channels, and collectives on bytes. A collective's `op` and `param` are those of [`tilery_abi::collective`].

use super::BYTES;
use crate::{function, util};
use tilery_abi::collective::Operation;
use tilery_ir::definition::{AttrKind, AttrSpec, I32, INDEX, Port, TypeRule, Verdict, attr, one, optional_attr};
use tilery_ir::{Attr, Attrs, Ir, Op, OpDef, ParametricDef, Traits, Type, Value, ensure};

pub static CHANNEL: ParametricDef = ParametricDef::new("stream.channel", "This rank's place in a group of ranks");

pub fn channel() -> Type {
    CHANNEL.ty(Attrs::default())
}

const ON_CHANNEL: Port = one("channel", TypeRule::Exactly(channel));
const NEW_CHANNEL: &[Port] = &[one("result", TypeRule::Exactly(channel))];

/// `<all_reduce with sum : f32>`, stored as its code.
pub(crate) const OPERATION: AttrSpec = attr(
    "op",
    AttrKind::Custom(
        |parser| {
            use tilery_abi::collective::{Element, Kind, Reduction};
            parser.expect("<")?;
            let kind = parser.one_of(Kind::WORDS)?;
            let reduction = if parser.eat("with") { parser.one_of(Reduction::WORDS)? } else { 0 };
            parser.expect(":")?;
            let element = parser.one_of(Element::WORDS)?;
            parser.expect(">")?;
            Ok(Attr::i32(i32::from_le_bytes([kind as u8, reduction as u8, element as u8, 0])))
        },
        |printer, code| {
            if let Some(Operation { kind, reduction, element }) = operation(code) {
                let with = if kind.reduces() { format!(" with {}", reduction.word()) } else { String::new() };
                printer.raw(format_args!("<{}{with} : {}>", kind.word(), element.word()));
            }
        },
    ),
);

fn operation(code: &Attr) -> Option<Operation> {
    Operation::from_code(code.as_int()? as u32)
}

pub(crate) fn verify_operation(ir: &Ir, op: Op) -> Verdict {
    ensure!(ir.attr(op, "op").and_then(operation).is_some(), "has an unknown 'op'");
    Ok(())
}

const fn query(name: &'static str, summary: &'static str) -> OpDef {
    OpDef::new(name, summary)
        .pure()
        .with(Traits::MAY_TRAP)
        .operands(&[ON_CHANNEL])
        .results(const { &[one("result", INDEX)] })
        .format("$channel `:` type($result) attr-dict-with-keyword")
}

crate::define_ops! { COLLECTIVE_OPS:
    CHANNEL_CREATE = OpDef::new("stream.channel.create", "The channel of all the ranks that were started together")
        .pure()
        .attrs(&[optional_attr("group", AttrKind::Str)])
        .results(NEW_CHANNEL)
        .format("(`group` `(` $group^ `)`)? `:` type($result) attr-dict-with-keyword");
    CHANNEL_SPLIT = OpDef::new("stream.channel.split", "The channel of the ranks of one colour, in the order of their keys")
        .operands(&[ON_CHANNEL, one("color", INDEX), one("key", INDEX)])
        .results(NEW_CHANNEL)
        .format("$channel `,` $color `,` $key `:` type($channel) `->` type($result) attr-dict-with-keyword");
    CHANNEL_RANK = query("stream.channel.rank", "This rank's number in a channel");
    CHANNEL_COUNT = query("stream.channel.count", "How many ranks a channel has");
    ASYNC_COLLECTIVE = OpDef::new("stream.async.collective", "A new value, from those of all ranks")
        .attrs(&[OPERATION])
        .operands(&[
            ON_CHANNEL,
            one("param", I32),
            one("element_count", INDEX),
            one("source", BYTES),
            one("source_size", INDEX),
            one("result_sizes", INDEX),
        ])
        .results(&[one("result", BYTES)])
        .format("`` $op `[` $element_count `]` `channel` `(` $channel `)` `param` `(` $param `)` $source attr-dict \
                 `:` type($source) `{` $source_size `}` `->` type($result) `{` $result_sizes `}`")
        .verify(verify_operation);
    CMD_COLLECTIVE = OpDef::new("stream.cmd.collective", "Fills a range from ranges of all ranks")
        .parents(&["stream.cmd.execute"])
        .attrs(&[OPERATION])
        .operands(&[
            ON_CHANNEL,
            one("param", I32),
            one("element_count", INDEX),
            one("source", BYTES),
            one("source_offset", INDEX),
            one("source_length", INDEX),
            one("target", BYTES),
            one("target_offset", INDEX),
            one("length", INDEX),
        ])
        .format("`` $op `[` $element_count `]` `channel` `(` $channel `)` `param` `(` $param `)` \
                 $source `[` $source_offset `for` $source_length `]` `,` $target `[` $target_offset `for` $length `]` attr-dict")
        .verify(verify_operation);
}

/// Whether every rank of a channel must come to `op`, and so to all such ops in one order.
pub fn meets_other_ranks(ir: &Ir, op: Op) -> bool {
    [&CHANNEL_SPLIT, &ASYNC_COLLECTIVE, &CMD_COLLECTIVE].contains(&ir.def(op))
}

/// Gives the module's globals, signatures and values of one type of channel the next phase's.
pub fn retype_channels(ir: &mut Ir, module: Op, from: &Type, to: &Type) {
    let converted = |ty: &Type| if ty == from { to.clone() } else { ty.clone() };
    for member in ir.ops(ir.body(module)) {
        if ir.is(member, &util::GLOBAL) && util::global_type(ir, member) == from {
            ir.set_attr(member, "type", to.clone());
        } else if ir.has(member, Traits::FUNCTION) {
            let signature = function::signature(ir, member);
            if signature.inputs.contains(from) || signature.results.contains(from) {
                let [inputs, results] =
                    [&signature.inputs, &signature.results].map(|types| types.iter().map(converted).collect());
                function::set_signature(ir, member, inputs, results);
            }
            let defined = |block| ir.args(block).iter().chain(ir.iter_ops(block).flat_map(|op| ir.results(op)));
            let channels: Vec<Value> =
                ir.child_blocks(member).flat_map(defined).copied().filter(|&value| ir.ty(value) == from).collect();
            channels.into_iter().for_each(|value| ir.set_type(value, to.clone()));
        }
    }
}
