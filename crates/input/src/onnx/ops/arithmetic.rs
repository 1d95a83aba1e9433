//! Elementwise arithmetic and conversions. On shapes they are done on the host, symbolically where possible.

use super::{OnnxOp, op};
use crate::onnx::element::Element;
use crate::onnx::emit::scalar::{self, ADD, DIV, GREATER, LESS, MAX, MIN, MUL, Operator, REM, SUB, UNEQUAL};
use crate::onnx::emit::{Emitter, Tensor};
use crate::onnx::node::{Node, ensure, missing};
use std::cell::Cell;
use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::math;
use tilery_dialects::symbolic::Size;
use tilery_ir::Result;

pub const OPS: &[OnnxOp] = &[
    op("Add", 7, |e, n| fold(e, &n.pair()?, ADD, |_, lhs, rhs| lhs + rhs)).statistical(),
    op("Sub", 7, |e, n| fold(e, &n.pair()?, SUB, |_, lhs, rhs| lhs - rhs)).statistical(),
    op("Mul", 7, |e, n| fold(e, &n.pair()?, MUL, |_, lhs, rhs| lhs * rhs)).statistical(),
    op("Div", 7, |e, n| fold(e, &n.pair()?, DIV, |e, lhs, rhs| e.divide(lhs, rhs))).statistical(),
    op("Sum", 6, |e, n| fold(e, &n.alike_from(0)?, ADD, |_, lhs, rhs| lhs + rhs)),
    op("Max", 6, |e, n| fold(e, &n.alike_from(0)?, MAX, |e, lhs, rhs| e.at_least(lhs, rhs))),
    op("Min", 6, |e, n| fold(e, &n.alike_from(0)?, MIN, |e, lhs, rhs| e.at_most(lhs, rhs))),
    op("Mean", 6, mean),
    op("Mod", 10, modulo).with("fmod"),
    op("Pow", 7, power).statistical(),
    op("Neg", 6, negate),
    op("Abs", 6, absolute),
    op("Sign", 9, sign),
    op("Clip", 6, clip).with("min max"),
    // The other two attributes concern only 8-bit floats.
    op("Cast", 6, |e, n| cast(e, n, n.element("to")?.ok_or_else(|| missing("to"))?)).with("to saturate round_mode"),
    op("BitCast", 26, reinterpret).with("to"),
    op("CastLike", 15, |e, n| cast(e, n, n.input(1)?.element)).with("saturate round_mode"),
];

/// Whether these could be parts of a shape calculation that does not simply fold.
pub fn are_symbolic(e: &Emitter, inputs: &[&Tensor]) -> bool {
    inputs.iter().all(|input| is_size_type(input.element) && e.is_at_hand(input))
        && inputs.iter().any(|input| e.dense(input).is_none())
}

fn is_size_type(element: Element) -> bool {
    matches!(element, Element::Signed(32 | 64))
}

/// Applies `rule` to the elements as sizes, if the inputs are symbolic and no result may wrap around in `element`.
fn on_sizes(
    e: &mut Emitter,
    inputs: &[&Tensor],
    element: Element,
    rule: impl Fn(&mut Emitter, &[Size]) -> Size,
) -> Result<Option<Tensor>> {
    if !(is_size_type(element) && are_symbolic(e, inputs)) {
        return Ok(None);
    }
    let all_fit = Cell::new(true);
    let result = e.map_at_hand(inputs, element, |e, scalars| {
        let sizes: Vec<Size> = scalars.iter().map(|&scalar| e.size_of(scalar)).collect();
        let size = rule(e, &sizes);
        if e.may_wrap(&size, element.bits()) {
            all_fit.set(false);
            return e.b.int(0, &element.ty());
        }
        e.scalar_of(&size, &element.ty())
    })?;
    Ok(result.filter(|_| all_fit.get()))
}

/// What an operator makes of two sizes.
pub type Rule = fn(&mut Emitter, &Size, &Size) -> Size;

/// Folds a shape into a list of one entry that stays known. Gives nothing for any other tensor.
pub fn fold_shape(e: &mut Emitter, x: &Tensor, operator: Operator, rule: Rule) -> Result<Option<Tensor>> {
    if !(is_size_type(x.element) && x.rank() == 1 && e.is_at_hand(x)) || x.dims[0].is(0) {
        return Ok(None);
    }
    let entries = (0..x.dims[0].static_or_dynamic()).map(|index| e.narrow(x, 0, index.into(), 1.into()));
    let entries: Vec<Tensor> = entries.collect();
    fold(e, &entries.iter().collect::<Vec<_>>(), operator, rule).map(Some)
}

fn fold(e: &mut Emitter, inputs: &[&Tensor], operator: Operator, rule: Rule) -> Result<Tensor> {
    let element = inputs[0].element;
    if let Some(sizes) = on_sizes(e, inputs, element, |e, sizes| {
        sizes[1..].iter().fold(sizes[0].clone(), |all, size| rule(e, &all, size))
    })? {
        return Ok(sizes);
    }
    e.map(inputs, element, |b, args| args[1..].iter().fold(args[0], |all, &arg| operator.apply(b, element, all, arg)))
}

fn mean(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    e.formula(&n.alike_from(0)?, n.float_input(0)?.element, |x| {
        x[1..].iter().fold(x[0], |sum, &x| sum + x) / x.len() as f64
    })
}

fn modulo(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let (inputs, like_dividend) = (n.pair()?, n.flag("fmod", false)?);
    let element = inputs[0].element;
    e.map(&inputs, element, |b, args| {
        let remainder = REM.apply(b, element, args[0], args[1]);
        if like_dividend || matches!(element, Element::Unsigned(_)) {
            return remainder;
        }
        let [left, right] = [remainder, args[1]].map(|value| LESS.with_zero(b, element, value));
        let (signs_differ, is_inexact) =
            (b.binary(&arith::XORI, left, right), UNEQUAL.with_zero(b, element, remainder));
        let (wraps, wrapped) =
            (b.binary(&arith::ANDI, signs_differ, is_inexact), ADD.apply(b, element, remainder, args[1]));
        let result = b.select(wraps, wrapped, remainder);
        if element.is_float() { b.binary(&math::COPYSIGN, result, args[1]) } else { result }
    })
}

fn power(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let (base, exponent) = (n.input(0)?, n.input(1)?);
    let element = base.element;
    ensure!(element != Element::Bool, "it cannot raise bool to a power");
    match e.single_number(exponent) {
        Some(2.0) => e.map(&[base, exponent], element, |b, args| MUL.apply(b, element, args[0], args[0])),
        Some(3.0) if element.is_float() => e.formula(&[base, exponent], element, |x| x[0] * x[0] * x[0]),
        _ if element.is_float() || exponent.element.is_float() => {
            e.formula(&[base, exponent], element, |x| x[0].with(&math::POWF, x[1]))
        }
        _ => e.map(&[base, exponent], element, |b, args| {
            let base = scalar::convert(b, args[0], element, Element::I64);
            let exponent = scalar::convert(b, args[1], exponent.element, Element::I64);
            let power = b.binary(&math::IPOWI, base, exponent);
            scalar::convert(b, power, Element::I64, element)
        }),
    }
}

fn negate(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let x = n.input(0)?;
    if let Some(sizes) = on_sizes(e, &[x], x.element, |_, sizes| -sizes[0].clone())? {
        return Ok(sizes);
    }
    e.map(&[x], x.element, |b, args| {
        if x.element.is_float() {
            return b.unary(&arith::NEGF, args[0]);
        }
        let zero = b.int(0, &x.element.ty());
        b.binary(&arith::SUBI, zero, args[0])
    })
}

fn absolute(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let x = n.input(0)?;
    match on_sizes(e, &[x], x.element, |e, sizes| e.at_least(&sizes[0], &-sizes[0].clone()))? {
        Some(sizes) => Ok(sizes),
        None => e.map(&[x], x.element, |b, args| scalar::magnitude(b, x.element, args[0])),
    }
}

fn sign(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let x = n.input(0)?;
    e.map(&[x], x.element, |b, args| {
        [(GREATER, 1.0), (LESS, -1.0)].into_iter().fold(args[0], |otherwise, (comparison, sign)| {
            let (applies, sign) = (comparison.with_zero(b, x.element, args[0]), b.number(sign, &x.element.ty()));
            b.select(applies, sign, otherwise)
        })
    })
}

fn clip(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let x = n.input(0)?;
    let (mut inputs, mut operators) = (vec![x.clone()], Vec::new());
    for (name, index, operator) in [("min", 1, MAX), ("max", 2, MIN)] {
        let limit = match (n.optional_float(name)?, n.optional(index)) {
            (Some(limit), _) => e.number(limit, x.element),
            (None, Some(limit)) => e.single(limit, "a limit")?,
            (None, None) => continue,
        };
        ensure!(limit.element == x.element, "its inputs mix {} and {}", x.element, limit.element);
        inputs.push(limit);
        operators.push(operator);
    }
    e.map(&inputs.iter().collect::<Vec<_>>(), x.element, |b, args| {
        operators
            .iter()
            .zip(&args[1..])
            .fold(args[0], |value, (operator, &limit)| operator.apply(b, x.element, value, limit))
    })
}

fn cast(e: &mut Emitter, n: &Node, element: Element) -> Result<Tensor> {
    let source = n.input(0)?;
    if let Element::Float(kind) = element
        && kind.is_small()
    {
        return super::narrowing::to_small_float(e, n, source, kind);
    }
    on_sizes(e, &[source], element, |_, sizes| sizes[0].clone())?.map_or_else(|| e.cast(source, element), Ok)
}

fn reinterpret(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let (x, element) = (n.input(0)?, n.element("to")?.ok_or_else(|| missing("to"))?);
    let width = |element: Element| if element == Element::Bool { 8 } else { element.bits() };
    ensure!(width(x.element) == width(element), "{} and {element} differ in width", x.element);
    if !(x.element.is_float() || element.is_float()) {
        return e.cast(x, element);
    }
    e.map(&[x], element, |b, args| b.cast(&arith::BITCAST, args[0], &element.ty()))
}
