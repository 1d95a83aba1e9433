//! Conversions to floats of eight bits and fewer, which saturate and round as the node's attributes say.

use crate::onnx::element::Element;
use crate::onnx::emit::scalar;
use crate::onnx::emit::{Emitter, Tensor};
use crate::onnx::node::Node;
use tilery_dialects::arith::{self, ArithBuilder, IntPredicate};
use tilery_ir::{Builder, FloatKind, Result, Type, Value};

pub fn to_small_float(e: &mut Emitter, n: &Node, x: &Tensor, kind: FloatKind) -> Result<Tensor> {
    let (element, saturates) = (Element::Float(kind), n.flag("saturate", true)?);
    let wide = if x.element == Element::F64 { FloatKind::F64 } else { FloatKind::F32 };
    if x.element == element || !(saturates || kind.is_scale()) {
        return e.cast(x, element);
    }
    let mode = n.choice("round_mode", &["up", "down", "nearest"])?;
    e.map(&[x], element, |b, args| {
        let value = scalar::convert(b, args[0], x.element, Element::Float(wide));
        if kind.is_scale() {
            return power_of_two(b, value, wide, mode, saturates);
        }
        let clamped = scalar::formula(b, &[value], |x| x[0].max(-kind.largest()).min(kind.largest()));
        scalar::convert(b, clamped, Element::Float(wide), element)
    })
}

/// The magnitude as a float8e8m0. It works on bits, since the least of those is denormal in float32.
fn power_of_two(b: &mut Builder, value: Value, wide: FloatKind, mode: &str, saturates: bool) -> Value {
    const SCALE: FloatKind = FloatKind::F8E8M0FNU;
    let (word, one, least) = (Type::int(wide.bits()), 1u64 << wide.mantissa_bits(), SCALE.decode(0));
    let with = |b: &mut Builder, def, value, constant: u64| {
        let constant = b.int(constant as i64, &word);
        b.binary(def, value, constant)
    };
    // What carries into the exponent, and the least number that rounds above the least power.
    let (carry, second) = match mode {
        "up" => (one - 1, wide.encode(least) + 1),
        "nearest" => (one / 2, wide.encode(1.5 * least)),
        _ => (0, wide.encode(2.0 * least)),
    };
    let bits = b.cast(&arith::BITCAST, value, &word);
    let magnitude = with(b, &arith::ANDI, bits, wide.sign_mask() - 1);
    let rounded = with(b, &arith::ADDI, magnitude, carry);
    let exponent = with(b, &arith::SHRUI, rounded, wide.mantissa_bits().into());
    let code = with(b, &arith::SUBI, exponent, (wide.exponent_bias() - SCALE.exponent_bias()) as u64);
    let nan = SCALE.nan_bits();
    let exceptions = [
        (IntPredicate::Ult, second, 0),
        (IntPredicate::Ult, wide.encode(least), if saturates { 0 } else { nan }),
        (IntPredicate::Ugt, wide.encode(SCALE.largest()), nan - u64::from(saturates)),
        (IntPredicate::Ugt, wide.overflow_bits(), nan),
    ];
    let code = exceptions.into_iter().fold(code, |code, (predicate, limit, instead)| {
        let [limit, instead] = [limit, instead].map(|number| b.int(number as i64, &word));
        let applies = b.cmpi(predicate, magnitude, limit);
        b.select(applies, instead, code)
    });
    let byte = b.cast(&arith::TRUNCI, code, &Type::I8);
    b.cast(&arith::BITCAST, byte, &Type::Float(SCALE))
}
