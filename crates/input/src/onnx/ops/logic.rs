//! Comparisons, selection, and operations on bits.

use super::arithmetic::are_symbolic;
use super::{OnnxOp, op};
use crate::onnx::element::Element;
use crate::onnx::emit::scalar::{self, AT_LEAST, AT_MOST, Comparison, EQUAL, GREATER, LESS, UNEQUAL};
use crate::onnx::emit::{Emitter, Tensor};
use crate::onnx::node::{Node, ensure, missing};
use tilery_dialects::arith::{self, ArithBuilder};
use tilery_ir::{OpDef, Result};

pub const OPS: &[OnnxOp] = &[
    op("Equal", 7, |e, n| compare(e, n, EQUAL)),
    op("Less", 7, |e, n| compare(e, n, LESS)),
    op("LessOrEqual", 12, |e, n| compare(e, n, AT_MOST)),
    op("Greater", 7, |e, n| compare(e, n, GREATER)),
    op("GreaterOrEqual", 12, |e, n| compare(e, n, AT_LEAST)),
    op("IsNaN", 9, is_nan),
    op("IsInf", 10, is_infinite).with("detect_negative detect_positive"),
    op("Where", 9, select),
    op("And", 7, |e, n| bitwise(e, n, &arith::ANDI)),
    op("Or", 7, |e, n| bitwise(e, n, &arith::ORI)),
    op("Xor", 7, |e, n| bitwise(e, n, &arith::XORI)),
    op("Not", 1, invert),
    op("BitwiseAnd", 18, |e, n| bitwise(e, n, &arith::ANDI)),
    op("BitwiseOr", 18, |e, n| bitwise(e, n, &arith::ORI)),
    op("BitwiseXor", 18, |e, n| bitwise(e, n, &arith::XORI)),
    op("BitwiseNot", 18, invert),
    op("BitShift", 11, shift).with("direction"),
];

fn compare(e: &mut Emitter, n: &Node, comparison: Comparison) -> Result<Tensor> {
    let inputs = n.pair()?;
    let element = inputs[0].element;
    if are_symbolic(e, &inputs) {
        let on_host = e.map_at_hand(&inputs, Element::Bool, |e, scalars| {
            let (lhs, rhs) = (e.size_of(scalars[0]), e.size_of(scalars[1]));
            e.compare(comparison.1, &lhs, &rhs)
        });
        if let Some(result) = on_host? {
            return Ok(result);
        }
    }
    e.map(&inputs, Element::Bool, |b, args| comparison.apply(b, element, args[0], args[1]))
}

fn is_nan(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let x = n.float_input(0)?;
    e.map(&[x], Element::Bool, |b, args| UNEQUAL.apply(b, x.element, args[0], args[0]))
}

fn is_infinite(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let x = n.float_input(0)?;
    let signs =
        [(n.flag("detect_negative", true)?, f64::NEG_INFINITY), (n.flag("detect_positive", true)?, f64::INFINITY)];
    e.map(&[x], Element::Bool, |b, args| {
        let none = b.constant(false);
        signs.iter().filter(|sign| sign.0).fold(none, |any, &(_, infinity)| {
            let infinity = b.number(infinity, &x.element.ty());
            let equal = EQUAL.apply(b, x.element, args[0], infinity);
            b.binary(&arith::ORI, any, equal)
        })
    })
}

fn select(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let (condition, element) = (n.input(0)?, n.alike_from(1)?[0].element);
    ensure!(condition.element == Element::Bool, "the condition is {}, not bool", condition.element);
    e.map(&[condition, n.input(1)?, n.input(2)?], element, |b, args| b.select(args[0], args[1], args[2]))
}

fn integer_element(n: &Node) -> Result<Element> {
    let element = n.input(0)?.element;
    ensure!(!element.is_float(), "it cannot work on the bits of {element}");
    Ok(element)
}

fn bitwise(e: &mut Emitter, n: &Node, def: &'static OpDef) -> Result<Tensor> {
    e.map(&n.pair()?, integer_element(n)?, |b, args| b.apply(def, args))
}

fn invert(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let element = integer_element(n)?;
    e.map(&[n.input(0)?], element, |b, args| {
        let ones = b.int(-1, &element.ty());
        b.binary(&arith::XORI, args[0], ones)
    })
}

/// A shift by the width or more moves every bit out.
fn shift(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    n.text("direction")?.ok_or_else(|| missing("direction"))?;
    let (element, is_left) = (integer_element(n)?, n.choice("direction", &["LEFT", "RIGHT"])? == "LEFT");
    e.map(&n.pair()?, element, |b, args| {
        let (unsigned, widest) = (Element::Unsigned(element.bits()), b.int((element.bits() - 1).into(), &element.ty()));
        let amount = scalar::MIN.apply(b, unsigned, args[1], widest);
        if !is_left && matches!(element, Element::Signed(_)) {
            return b.binary(&arith::SHRSI, args[0], amount);
        }
        let shifted = b.binary(if is_left { &arith::SHLI } else { &arith::SHRUI }, args[0], amount);
        let (fits, zero) = (AT_MOST.apply(b, unsigned, args[1], widest), b.int(0, &element.ty()));
        b.select(fits, shifted, zero)
    })
}
