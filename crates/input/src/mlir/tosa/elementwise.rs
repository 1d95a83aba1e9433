//! The operators that compute each element from those at the same place.

use super::operator::Operator;
use super::quantized::{read_as, saturate, shift_rounding, widen};
use crate::onnx::element::Element;
use crate::onnx::emit::scalar::{self, ADD, AT_LEAST, DIV, EQUAL, GREATER, MAX, MIN, MUL, SUB};
use crate::onnx::emit::{Emitter, Tensor};
use crate::onnx::node::ensure;
use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::math;
use tilery_ir::{Attr, Builder, OpDef, Result, Value};

/// The maximum or the minimum, as the operator's `nan_mode` has it.
pub(super) fn extreme(o: &Operator, is_maximum: bool) -> scalar::Operator {
    match (o.ignores_nan(), is_maximum) {
        (false, true) => MAX,
        (false, false) => MIN,
        (true, true) => scalar::Operator { float: &arith::MAXNUMF, ..MAX },
        (true, false) => scalar::Operator { float: &arith::MINNUMF, ..MIN },
    }
}

/// The op that is all of an operator.
fn same_op(name: &str) -> Option<&'static OpDef> {
    Some(match name {
        "bitwise_and" | "logical_and" => &arith::ANDI,
        "bitwise_or" | "logical_or" => &arith::ORI,
        "bitwise_xor" | "logical_xor" => &arith::XORI,
        "ceil" => &math::CEIL,
        "clz" => &math::CTLZ,
        "cos" => &math::COS,
        "erf" => &math::ERF,
        "exp" => &math::EXP,
        "floor" => &math::FLOOR,
        "log" => &math::LOG,
        "logical_left_shift" => &arith::SHLI,
        "logical_right_shift" => &arith::SHRUI,
        "pow" => &math::POWF,
        "rsqrt" => &math::RSQRT,
        "sin" => &math::SIN,
        "tanh" => &math::TANH,
        _ => return None,
    })
}

pub(super) fn lower(e: &mut Emitter, o: &Operator) -> Result<Tensor> {
    let (inputs, x): (Vec<&Tensor>, _) = (o.tensors.iter().collect(), &o.tensors[0]);
    let element = x.element;
    if let Some(def) = same_op(o.name) {
        return e.map(&inputs, element, |b, args| b.apply(def, args));
    }
    let mut compare = |comparison: scalar::Comparison| {
        e.map(&inputs, Element::Bool, |b, args| comparison.apply(b, element, args[0], args[1]))
    };
    match o.name {
        "equal" => compare(EQUAL),
        "greater" => compare(GREATER),
        "greater_equal" => compare(AT_LEAST),
        "add" => e.combine(ADD, x, inputs[1]),
        "sub" => e.combine(SUB, x, inputs[1]),
        "intdiv" => e.combine(DIV, x, inputs[1]),
        "maximum" | "minimum" => e.combine(extreme(o, o.name == "maximum"), x, inputs[1]),
        "abs" => e.map(&inputs, element, |b, args| scalar::magnitude(b, element, args[0])),
        "bitwise_not" | "logical_not" => e.map(&inputs, element, |b, args| {
            let ones = b.int(-1, &element.ty());
            b.binary(&arith::XORI, args[0], ones)
        }),
        "reciprocal" => e.formula(&inputs, element, |x| 1.0 / x[0]),
        "sigmoid" => e.formula(&inputs, element, |x| 1.0 / ((-x[0]).exp() + 1.0)),
        "select" => e.map(&inputs, inputs[1].element, |b, args| b.select(args[0], args[1], args[2])),
        "arithmetic_right_shift" => {
            e.map(&inputs, element, |b, args| shift_right(b, args[0], args[1], o.flag("round")))
        }
        "clamp" => clamp(e, o),
        "cast" => cast(e, o),
        "mul" => multiply(e, o),
        "negate" => negate(e, o),
        name => unreachable!("tosa.{name} has no lowering"),
    }
}

/// Rounding adds the last bit that is shifted out.
fn shift_right(b: &mut Builder, value: Value, amount: Value, rounds: bool) -> Value {
    let shifted = b.binary(&arith::SHRSI, value, amount);
    if !rounds {
        return shifted;
    }
    // Doubling first gives a shift by zero a bit to shift out.
    let one = b.int(1, &b.ty(value).clone());
    let doubled = b.binary(&arith::SHLI, value, one);
    let last = b.binary(&arith::SHRUI, doubled, amount);
    let last = b.binary(&arith::ANDI, last, one);
    b.binary(&arith::ADDI, shifted, last)
}

fn clamp(e: &mut Emitter, o: &Operator) -> Result<Tensor> {
    let element = o.tensors[0].element;
    e.map(&[&o.tensors[0]], element, |b, args| {
        [("min_val", true), ("max_val", false)].into_iter().fold(args[0], |value, (name, raises)| {
            let bits = o.attrs.get(name).and_then(Attr::bits).expect("a bound is a number");
            let bound = b.constant(Attr::from_bits(bits, &element.ty()));
            extreme(o, raises).apply(b, element, value, bound)
        })
    })
}

/// Floats become the nearest integer, ties to even, and saturate.
fn cast(e: &mut Emitter, o: &Operator) -> Result<Tensor> {
    let (x, to) = (read_as(&o.tensors[0], o.flag("input_unsigned")), o.element()?);
    if !x.element.is_float() || to.is_float() || to == Element::Bool {
        return e.cast(&x, to);
    }
    e.formula(&[&x], to, |x| x[0].apply(&math::ROUNDEVEN))
}

fn multiply(e: &mut Emitter, o: &Operator) -> Result<Tensor> {
    let (lhs, rhs, element) = (&o.tensors[0], &o.tensors[1], o.element()?);
    let shift = e.single(&o.tensors[2], "the shift")?;
    if lhs.element.is_float() {
        ensure!(e.single_number(&shift).is_none_or(|shift| shift == 0.0), "a product of floats cannot be shifted");
        return e.combine(MUL, lhs, rhs);
    }
    ensure!(!element.is_float(), "a product of integers cannot be {element}");
    let wide = if e.single_number(&shift) == Some(0.0) { element } else { Element::I64 };
    e.map(&[lhs, rhs, &shift], element, |b, args| {
        let factors = [0, 1].map(|side| scalar::convert(b, args[side], lhs.element, wide));
        let (product, shift) = (b.apply(&arith::MULI, &factors), scalar::convert(b, args[2], shift.element, wide));
        let scaled = shift_rounding(b, product, shift);
        scalar::convert(b, scaled, wide, element)
    })
}

fn negate(e: &mut Emitter, o: &Operator) -> Result<Tensor> {
    let (x, zeros) = (&o.tensors[0], [o.zero_point(e, 1)?, o.zero_point(e, 2)?]);
    if x.element.is_float() {
        return e.formula(&[x], x.element, |x| -x[0]);
    }
    let wide = widen(x.element);
    e.map(&[x, &zeros[0], &zeros[1]], x.element, |b, args| {
        let [value, from, to] = [(0, x), (1, &zeros[0]), (2, &zeros[1])]
            .map(|(index, source)| scalar::convert(b, args[index], source.element, wide));
        let middle = b.binary(&arith::ADDI, from, to);
        let negated = b.binary(&arith::SUBI, middle, value);
        saturate(b, negated, x.element)
    })
}
