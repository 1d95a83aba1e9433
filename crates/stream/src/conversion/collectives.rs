//! Converts channels and collectives.
//!
//! A collective writes all of its result, so that gets new bytes and the target is left as it is.

use super::sizes::{Sizes, static_bytes};
use tilery_abi::collective::{Element, Kind, NO_RANK, Operation, Reduction};
use tilery_dialects::arith::{self, ArithBuilder, IntPredicate};
use tilery_dialects::{cf, flow, stream};
use tilery_ir::{Attr, Builder, Ir, Op, OpDef, Result, Type, Value};

static CHANNEL_OPS: [(&OpDef, &OpDef); 4] = [
    (&flow::CHANNEL_DEFAULT, &stream::CHANNEL_CREATE),
    (&flow::CHANNEL_SPLIT, &stream::CHANNEL_SPLIT),
    (&flow::CHANNEL_RANK, &stream::CHANNEL_RANK),
    (&flow::CHANNEL_COUNT, &stream::CHANNEL_COUNT),
];

/// The op that replaces `op`, if that is about channels.
pub(super) fn convert(b: &mut Builder, sizes: &mut Sizes, op: Op) -> Result<Option<Op>> {
    if let Some(&(_, def)) = CHANNEL_OPS.iter().find(|(old, _)| b.is(op, old)) {
        let (operands, attrs, types) = (b.operands(op).to_vec(), b.attrs(op).clone(), b.types(b.results(op)));
        for &number in operands.iter().skip(1) {
            let end = b.index(1 << 31);
            assert_within(b, number, i32::MIN.into(), end, "the colour and the key of a split must fit in an i32");
        }
        return Ok(Some(b.op(def).operands(&operands).attrs(attrs).results(types).build()));
    }
    let Some(operation) = flow::collective_operation(b, op) else { return Ok(None) };
    let operation = for_elements(b, op, operation)?;
    let (source, channel) = (b.get(op, "source"), b.get(op, "channel"));
    let result_size = sizes.of_results(b, op)?[0];
    let source_size = source_size(b, op, operation.kind, result_size)?;
    let counted = if operation.kind == Kind::AllGather { source_size } else { result_size };
    let width = b.index(operation.element.bytes() as i64);
    let count = b.binary(&arith::DIVUI, counted, width);
    let param = if operation.kind == Kind::SendRecv { peers(b, op) } else { b.int(0, &Type::I32) };
    let new = b.op(&stream::ASYNC_COLLECTIVE).operands(&[channel, param, count, source, source_size, result_size]);
    Ok(Some(new.attr("op", Attr::i32(operation.code() as i32)).results([stream::resource()]).build()))
}

/// The operation that does what was asked to the bytes of the tensor's elements.
fn for_elements(ir: &Ir, op: Op, asked: Operation) -> Result<Operation> {
    let (source, element) = (ir.ty(ir.get(op, "source")).element(), ir.ty(ir.result(op)).element());
    let refusal = |what: String, help: &str| Err(ir.error(op, format!("'{}' {what}", ir.name(op))).help(help));
    if source != element {
        return refusal(format!("cannot turn {source} into {element}"), "convert the source first");
    }
    if !asked.kind.reduces() {
        let has_width = element.storage_bytes() == Some(asked.element.bytes());
        return Ok(if has_width { asked } else { Operation { element: Element::U8, ..asked } });
    }
    if asked.reduction == Reduction::None {
        return refusal("needs a reduction".into(), "write sum, product, minimum, maximum or average");
    }
    let own = flow::collective_element(element);
    let differs_in_sign =
        |own: Element| !own.is_float() && !asked.element.is_float() && own.bytes() == asked.element.bytes();
    if !own.is_some_and(|own| own == asked.element || differs_in_sign(own)) {
        let help = own.map_or("convert the source to a wider type first".into(), |own| format!("write {}", own.word()));
        return refusal(format!("cannot combine elements of {element} as {}", asked.element.word()), &help);
    }
    // A boolean's byte must stay 0 or 1.
    let is_truth_sum = *element == Type::I1 && asked.reduction == Reduction::Sum;
    Ok(if is_truth_sum { Operation { reduction: Reduction::Maximum, ..asked } } else { asked })
}

fn rank_count(b: &mut Builder, op: Op) -> Value {
    let channel = b.get(op, "channel");
    b.op(&stream::CHANNEL_COUNT).operand(channel).value(Type::Index)
}

/// The flow phase has asserted that a dynamic source fits the result.
fn source_size(b: &mut Builder, op: Op, kind: Kind, result_size: Value) -> Result<Value> {
    let ty = b.ty(b.get(op, "source")).clone();
    if ty.has_static_shape() {
        let bytes = static_bytes(b, op, &ty)?;
        return Ok(b.index(bytes));
    }
    let scale = match kind {
        Kind::AllGather => &arith::DIVUI,
        Kind::ReduceScatter => &arith::MULI,
        _ => return Ok(result_size),
    };
    let ranks = rank_count(b, op);
    Ok(b.binary(scale, result_size, ranks))
}

/// Both ranks of a `send_recv` in one word.
fn peers(b: &mut Builder, op: Op) -> Value {
    let (ranks, most) = (rank_count(b, op), b.index(NO_RANK.into()));
    let end = b.binary(&arith::MINUI, ranks, most);
    let [send, recv] = ["send", "recv"].map(|port| {
        let peer = b.get(op, port);
        assert_within(b, peer, -1, end, &format!("the '{port}' of send_recv must be a rank of its channel, or -1"));
        let half = b.binary(&arith::ANDI, peer, most);
        b.cast(&arith::INDEX_CAST, half, &Type::I32)
    });
    let shift = b.int(16, &Type::I32);
    let high = b.binary(&arith::SHLI, recv, shift);
    b.binary(&arith::ORI, high, send)
}

fn assert_within(b: &mut Builder, value: Value, least: i64, end: Value, complaint: &str) {
    let least = b.index(least);
    let (above, below) = (b.cmpi(IntPredicate::Sge, value, least), b.cmpi(IntPredicate::Slt, value, end));
    let within = b.binary(&arith::ANDI, above, below);
    let place = b.loc.label().map(|label| format!("{label}: ")).unwrap_or_default();
    cf::assert(b, within, format!("{place}{complaint}"));
}
