//! The ops of `util` that make text, such as the keys of parameters.

use crate::util;
use tilery_ir::definition::{AttrKind, Port, TypeRule, Verdict, attr, many, one};
use tilery_ir::{Builder, Ir, Op, OpDef, Type, Value, ensure};

const TEXT: &[Port] = &[one("result", TypeRule::Exactly(util::buffer))];
const ARGUMENT: TypeRule = TypeRule::Such("an integer or a !util.buffer", |ty| is_number(ty) || *ty == util::buffer());

crate::define_ops! { OPS:
    FORMAT = OpDef::new("util.string.format", "Text with its arguments in place of {} or {N}")
        .pure()
        .attrs(&[attr("format", AttrKind::Str)])
        .operands(&[many("args", ARGUMENT)])
        .results(TEXT)
        .format("$format `(` $args `)` attr-dict `:` functional-type($args, $result)")
        .verify(verify_format)
        .fold(fold);
    ITOA = OpDef::new("util.string.itoa", "The decimal digits of an integer, read without a sign")
        .pure()
        .operands(&[one("value", TypeRule::Such("an integer", is_number))])
        .results(TEXT)
        .format("$value attr-dict `:` type($value) `->` type($result)")
        .fold(fold);
}

fn is_number(ty: &Type) -> bool {
    ty.is_index() || matches!(ty, Type::Int(1..=64, _))
}

pub enum Piece {
    Text(String),
    /// The operand at this position.
    Argument(usize),
}

/// What one of these ops joins, in order.
pub fn pieces(ir: &Ir, op: Op) -> Vec<Piece> {
    split(ir.str_attr(op, "format").unwrap_or("{}")).expect("the format is verified")
}

fn split(mut format: &str) -> Result<Vec<Piece>, String> {
    let (mut pieces, mut text, mut in_order, mut numbered) = (Vec::new(), String::new(), 0, false);
    while let Some(brace) = format.find(['{', '}']) {
        text += &format[..brace];
        format = &format[brace..];
        if format.starts_with("{{") || format.starts_with("}}") {
            text += &format[..1];
            format = &format[2..];
            continue;
        }
        let field = format.strip_prefix('{').and_then(|rest| rest.split_once('}'));
        let (number, rest) = field.ok_or("has a brace without its partner; write {{ or }} for the brace itself")?;
        let position = match number {
            "" => in_order,
            _ => number.parse().map_err(|_| format!("has {{{number}}}, which is not the number of an argument"))?,
        };
        (in_order, numbered) = (in_order + usize::from(number.is_empty()), numbered || !number.is_empty());
        ensure!(in_order == 0 || !numbered, "cannot have both {{}} and numbered fields");
        pieces.extend((!text.is_empty()).then(|| Piece::Text(std::mem::take(&mut text))));
        pieces.push(Piece::Argument(position));
        format = rest;
    }
    text += format;
    pieces.extend((!text.is_empty()).then_some(Piece::Text(text)));
    Ok(pieces)
}

fn verify_format(ir: &Ir, op: Op) -> Verdict {
    let needed = |piece: Piece| if let Piece::Argument(position) = piece { position.saturating_add(1) } else { 0 };
    let needed = split(ir.str_attr(op, "format").unwrap_or_default())?.into_iter().map(needed).max().unwrap_or(0);
    ensure!(needed == ir.operands(op).len(), "needs {needed} arguments, but has {}", ir.operands(op).len());
    Ok(())
}

fn fold(b: &mut Builder, op: Op) -> Option<Vec<Value>> {
    let text = known(b, b.result(op))?;
    Some(vec![constant(b, &text)])
}

pub fn constant(b: &mut Builder, text: &str) -> Value {
    b.op(&util::BUFFER_CONSTANT).attr("value", text).value(util::buffer())
}

/// The text of a buffer, or the digits of an integer, if it is constant.
pub fn known(ir: &Ir, value: Value) -> Option<String> {
    let op = ir.producer(value)?;
    if ir.is(op, &util::BUFFER_CONSTANT) {
        return ir.str_attr(op, "value").map(String::from);
    }
    if !ir.is(op, &FORMAT) && !ir.is(op, &ITOA) {
        return ir.constant_of(value)?.bits().map(|bits| bits.to_string());
    }
    let text = |piece| match piece {
        Piece::Text(text) => Some(text),
        Piece::Argument(position) => known(ir, ir.operand(op, position)),
    };
    pieces(ir, op).into_iter().map(text).collect()
}
