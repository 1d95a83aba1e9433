//! Channels between ranks, and the tensors that they exchange.
//!
//! A split or a collective waits for other ranks, so it is an effect: none is merged, moved or erased.

use super::verify_dims;
use crate::symbolic::{self, Size};
use crate::tensor;
use tilery_abi::collective::{Element, Kind, Operation, Reduction};
use tilery_ir::definition::{
    AttrKind, AttrSpec, Directive, INDEX, Port, TENSOR, TypeRule, Verdict, attr, many, one, optional_attr, same_as,
};
use tilery_ir::{Attr, Attrs, Builder, Ir, Op, OpDef, ParametricDef, Signedness, Traits, Type, Value, ensure};

pub static CHANNEL: ParametricDef = ParametricDef::new("flow.channel", "This rank's place in a group of ranks");

pub fn channel() -> Type {
    CHANNEL.ty(Attrs::default())
}

/// A bare word, stored as its number in an `i32`.
macro_rules! case_of {
    ($cases:ty) => {
        AttrKind::Custom(
            |parser| Ok(Attr::i32(parser.one_of(<$cases>::WORDS)? as i32)),
            |printer, case| printer.raw(case.as_int().and_then(<$cases>::numbered).map_or("?", <$cases>::word)),
        )
    };
}

const ELEMENT: AttrSpec = attr("element_type", case_of!(Element));
const TIES: AttrSpec = optional_attr("tied_operands", AttrKind::Array);
const ON_CHANNEL: Port = one("channel", TypeRule::Exactly(channel));
const NEW_CHANNEL: &[Port] = &[one("result", TypeRule::Exactly(channel))];
const TARGET: Port = one("target", TENSOR);
const DIMS: Port = many("result_dims", INDEX);
const SOURCE: Port = one("source", TENSOR);

const fn query(name: &'static str, summary: &'static str) -> OpDef {
    // A rank that joins no part of a split has no channel to ask.
    OpDef::new(name, summary)
        .pure()
        .with(Traits::MAY_TRAP)
        .operands(&[ON_CHANNEL])
        .results(const { &[one("result", INDEX)] })
        .format("$channel `:` type($result) attr-dict-with-keyword")
}

const fn exchange(name: &'static str, summary: &'static str) -> OpDef {
    OpDef::new(name, summary)
        .attrs(&[ELEMENT, TIES])
        .operands(&[TARGET, DIMS, SOURCE, ON_CHANNEL])
        .results(const { &[one("result", same_as("target"))] })
        .format(
            "$element_type `,` $target `,` $source `,` $channel `:` ` ` \
             `(` type($target) `,` type($source) `,` type($channel) `)` `->` \
             custom<Target>(type($result), $result_dims, $tied_operands) attr-dict-with-keyword",
        )
        .directives(&[TIED_TARGET])
        .verify(verify)
}

const fn reduction(name: &'static str, summary: &'static str) -> OpDef {
    exchange(name, summary).attrs(const { &[attr("reduction_op", case_of!(Reduction)), ELEMENT, TIES] }).format(
        "$reduction_op `,` $element_type `,` $target `,` $source `,` $channel `:` ` ` \
         `(` type($target) `,` type($source) `,` type($channel) `)` `->` \
         custom<Target>(type($result), $result_dims, $tied_operands) attr-dict-with-keyword",
    )
}

crate::define_ops! { COLLECTIVE_OPS:
    CHANNEL_DEFAULT = OpDef::new("flow.channel.default", "The channel of all the ranks that were started together")
        .pure()
        .attrs(&[optional_attr("group", AttrKind::Str)])
        .results(NEW_CHANNEL)
        .format("($group^)? `:` type($result) attr-dict-with-keyword");
    CHANNEL_SPLIT = OpDef::new("flow.channel.split", "The channel of the ranks of one colour, in the order of their keys")
        .operands(&[ON_CHANNEL, one("color", INDEX), one("key", INDEX)])
        .results(NEW_CHANNEL)
        .format("$channel `,` $color `,` $key `:` type($channel) `->` type($result) attr-dict-with-keyword");
    CHANNEL_RANK = query("flow.channel.rank", "This rank's number in a channel");
    CHANNEL_COUNT = query("flow.channel.count", "How many ranks a channel has");
    ALL_GATHER = exchange("flow.collective.all_gather", "The tensors of all ranks, one after another");
    ALL_TO_ALL = exchange("flow.collective.all_to_all", "This rank's part of the tensor of each rank");
    ALL_REDUCE = reduction("flow.collective.all_reduce", "The tensors of all ranks, combined element by element");
    REDUCE_SCATTER = reduction("flow.collective.reduce_scatter", "This rank's part of the combined tensors of all ranks");
    SEND_RECV = exchange("flow.collective.send_recv", "Sends a tensor to one rank and gives that of another; -1 is none")
        .operands(&[TARGET, DIMS, SOURCE, ON_CHANNEL, one("send", INDEX), one("recv", INDEX)])
        .format("$element_type `,` $target `,` $source `,` $channel `,` $send `,` $recv `:` ` ` \
                 `(` type($target) `,` type($source) `,` type($channel) `,` type($send) `,` type($recv) `)` `->` \
                 custom<Target>(type($result), $result_dims, $tied_operands) attr-dict-with-keyword");
}

static KINDS: [(Kind, &OpDef); 5] = [
    (Kind::AllGather, &ALL_GATHER),
    (Kind::AllToAll, &ALL_TO_ALL),
    (Kind::AllReduce, &ALL_REDUCE),
    (Kind::ReduceScatter, &REDUCE_SCATTER),
    (Kind::SendRecv, &SEND_RECV),
];

/// `%target as type{%sizes}`. The result is tied to the target even if only its type is written.
const TIED_TARGET: Directive = Directive {
    name: "Target",
    parse: |parser, state, names| {
        if parser.at("%") {
            let (start, tied) = (parser.offset(), parser.operand()?);
            if !parser.same_operand(tied, state.operands("target")[0]) {
                return Err(parser.error_at(start, "the result can only be tied to the target"));
            }
            parser.expect("as")?;
        }
        state.add_types(names[0], [parser.ty()?]);
        if parser.at("{") {
            state.add_operands(names[1], parser.delimited("{", "}", |parser| parser.operand())?);
        }
        state.attrs.set(names[2], Attr::array([Attr::index(0)]));
        Ok(())
    },
    print: |printer, op, names| {
        let ir = printer.ir;
        printer.space();
        printer.value(ir.get(op, "target"));
        printer.raw(format_args!(" as {}", ir.ty(ir.result(op))));
        if !ir.port(op, names[1]).is_empty() {
            printer.delimited("{", "}", ir.port(op, names[1]), |printer, &size| printer.value(size));
        }
    },
};

/// What `op` does, if it is a well-formed collective.
pub fn collective_operation(ir: &Ir, op: Op) -> Option<Operation> {
    let &(kind, _) = KINDS.iter().find(|(_, def)| ir.is(op, def))?;
    let reduction = Reduction::numbered(if kind.reduces() { ir.int_attr(op, "reduction_op")? } else { 0 })?;
    Some(Operation { kind, reduction, element: Element::numbered(ir.int_attr(op, "element_type")?)? })
}

fn verify(ir: &Ir, op: Op) -> Verdict {
    let operation = collective_operation(ir, op).ok_or("has an unknown element type or reduction")?;
    let (source, result) = (ir.ty(ir.get(op, "source")), ir.ty(ir.result(op)));
    let keeps_type = matches!(operation.kind, Kind::AllReduce | Kind::SendRecv);
    ensure!(!keeps_type || source == result, "needs a source of the type of its result, {result}, but has {source}");
    verify_dims(ir, op, "result", "result_dims")
}

/// The collective's name for elements of this type, if it has one. Integers without a sign count as signed.
pub fn collective_element(element: &Type) -> Option<Element> {
    let word = match *element {
        Type::Int(1, _) => return Some(Element::U8),
        Type::Index => return Some(Element::I64),
        Type::Int(bits, Signedness::Unsigned) => format!("ui{bits}"),
        Type::Int(bits, _) => format!("si{bits}"),
        _ => element.to_string(),
    };
    Element::numbered(Element::WORDS.iter().position(|&known| known == word)? as i64)
}

/// Builds a collective whose result has these sizes. `peers` are the two ranks of a `send_recv`.
pub fn collective(
    b: &mut Builder,
    (kind, reduction): (Kind, Reduction),
    [source, channel]: [Value; 2],
    peers: &[Value],
    sizes: &[Size],
) -> Value {
    let &(_, def) = KINDS.iter().find(|row| row.0 == kind).expect("flow has an op of this kind");
    let element = b.ty(source).element().clone();
    let name = collective_element(&element).unwrap_or(Element::U8);
    let (ty, mut target) = (symbolic::tensor_type(sizes, element.clone()), tensor::empty(b, sizes, element));
    let ty = if matches!(kind, Kind::AllReduce | Kind::SendRecv) { b.ty(source).clone() } else { ty };
    target = super::reshape_to(b, target, ty.clone(), sizes);
    let operands = [&[target], &symbolic::dynamic_dims(b, &ty, sizes)[..], &[source, channel], peers].concat();
    let mut attrs = Attrs::default().with("element_type", Attr::i32(name as i32));
    if kind.reduces() {
        attrs.set("reduction_op", Attr::i32(reduction as i32));
    }
    b.op(def).operands(&operands).attrs(attrs).attr("tied_operands", Attr::array([Attr::index(0)])).value(ty)
}
