//! TOSA's fixed-point arithmetic, which its specification gives to the bit.

use super::operator::{Operator, clamp};
use crate::onnx::element::Element;
use crate::onnx::emit::scalar::{self, convert};
use crate::onnx::emit::{Emitter, Tensor};
use crate::onnx::node::{bail, ensure};
use tilery_dialects::arith::{self, ArithBuilder, IntPredicate};
use tilery_dialects::{tensor, tosa};
use tilery_ir::{Builder, Op, Result, Type, Value};

const I32: Element = Element::Signed(32);

/// The same bits, as unsigned integers if the operator says so.
pub(super) fn read_as(tensor: &Tensor, unsigned: bool) -> Tensor {
    Tensor { element: with_sign(tensor.element, unsigned), ..tensor.clone() }
}

fn with_sign(element: Element, unsigned: bool) -> Element {
    match element {
        Element::Signed(bits) if unsigned => Element::Unsigned(bits),
        _ => element,
    }
}

/// A signed type that holds the sum of a few `element`s.
pub(super) fn widen(element: Element) -> Element {
    if element.bits() <= 16 { I32 } else { Element::I64 }
}

/// The nearest `element` to a signed integer that is at least as wide.
pub(super) fn saturate(b: &mut Builder, value: Value, element: Element) -> Value {
    let ty = b.ty(value).clone();
    if ty == element.ty() {
        return value;
    }
    let highest = scalar::highest(element).bits().unwrap_or_default() as i64;
    let (lowest, highest) = (scalar::lowest(element).as_int().unwrap_or_default(), b.int(highest, &ty));
    let within = clamp(b, value, lowest, highest);
    b.cast(&arith::TRUNCI, within, &element.ty())
}

/// `value >> shift`, with halves rounded up.
pub(super) fn shift_rounding(b: &mut Builder, value: Value, shift: Value) -> Value {
    let one = b.int(1, &b.ty(value).clone());
    let unit = b.binary(&arith::SHLI, one, shift);
    let half = b.binary(&arith::SHRUI, unit, one);
    let raised = b.binary(&arith::ADDI, value, half);
    b.binary(&arith::SHRSI, raised, shift)
}

/// `value * multiplier >> shift`, rounded, all in i64. Double rounding first rounds to a multiple of 2^31.
pub(super) fn scale(b: &mut Builder, [value, multiplier, shift]: [Value; 3], rounds_twice: bool) -> Value {
    let mut product = b.binary(&arith::MULI, value, multiplier);
    if rounds_twice {
        let [zero, limit, up, down] = [0, 31, 1 << 30, -1 << 30].map(|number| b.int(number, &Type::I64));
        let (is_negative, is_long) = (b.cmpi(IntPredicate::Slt, value, zero), b.cmpi(IntPredicate::Sgt, shift, limit));
        let nudge = b.select(is_negative, down, up);
        let nudge = b.select(is_long, nudge, zero);
        product = b.binary(&arith::ADDI, product, nudge);
    }
    shift_rounding(b, product, shift)
}

fn scale_signed(b: &mut Builder, args: &[Value], rounds_twice: bool, result: &Type) -> Value {
    let wide = [0, 1, 2].map(|index| b.cast(&arith::EXTSI, args[index], &Type::I64));
    let scaled = scale(b, wide, rounds_twice);
    b.cast(&arith::TRUNCI, scaled, result)
}

pub(super) fn apply_scale(e: &mut Emitter, o: &Operator) -> Result<Tensor> {
    let (element, rounds_twice) = (o.element()?, o.has_case("rounding_mode", "DOUBLE_ROUND"));
    e.map(&o.tensors.iter().collect::<Vec<_>>(), element, |b, args| scale_signed(b, args, rounds_twice, &element.ty()))
}

/// As the bodies of linalg ops have it.
pub(super) fn apply_scale_to_scalars(b: &mut Builder, op: Op) -> Result<()> {
    let (args, result) = (b.operands(op).to_vec(), b.ty(b.result(op)).clone());
    let is_plain = |ty: &Type| ty.bits().is_some_and(|bits| bits <= 64 && *ty == Type::int(bits));
    ensure!(b.types(&args).iter().chain([&result]).all(is_plain), "it needs signless integers of at most 64 bits");
    let rounds_twice = tosa::case(b.attrs(op), "rounding_mode") == Some("DOUBLE_ROUND");
    let scaled = scale_signed(b, &args, rounds_twice, &result);
    b.replace_op(op, &[scaled]);
    Ok(())
}

/// Inexact rounding is allowed to be exact, and is single rounding here.
pub(super) fn rescale(e: &mut Emitter, o: &Operator) -> Result<Tensor> {
    let x = read_as(&o.tensors[0], o.flag("input_unsigned"));
    let from = Tensor { element: x.element, ..o.zero_point(e, 3)? };
    let to = read_as(&o.zero_point(e, 4)?, o.flag("output_unsigned"));
    let to = Tensor { element: with_sign(o.element()?, matches!(to.element, Element::Unsigned(_))), ..to };
    let mut factor = |index: usize, name| match x.dims.last().filter(|_| o.flag("per_channel")) {
        Some(channels) => e.require_shape(&o.tensors[index], std::slice::from_ref(channels), name),
        None => e.single(&o.tensors[index], name),
    };
    let (multiplier, shift) = (factor(1, "the multiplier")?, factor(2, "the shift")?);
    let rounds_twice = o.flag("scale32") && o.has_case("rounding_mode", "DOUBLE_ROUND");
    let wide = widen(x.element);
    e.map(&[&x, &from, &multiplier, &shift, &to], to.element, |b, args| {
        let [value, zero] = [0, 1].map(|index| convert(b, args[index], x.element, wide));
        let centred = b.binary(&arith::SUBI, value, zero);
        let [centred, multiplier, shift, zero] =
            [(centred, wide), (args[2], multiplier.element), (args[3], shift.element), (args[4], to.element)]
                .map(|(value, element)| convert(b, value, element, Element::I64));
        let scaled = scale(b, [centred, multiplier, shift], rounds_twice);
        let moved = b.binary(&arith::ADDI, scaled, zero);
        saturate(b, moved, to.element)
    })
}

/// Bytes index 256 entries. Of 16-bit values, the high 9 bits index 513 entries and the others interpolate.
pub(super) fn table(e: &mut Emitter, o: &Operator) -> Result<Tensor> {
    const FRACTION_BITS: i64 = 7;
    let (x, entries) = (&o.tensors[0], o.tensors[1].element);
    let (count, element) = match x.element {
        Element::Signed(8) => (256, entries),
        Element::Signed(16) => (513, I32),
        other => bail!("it looks up int8 or int16, not {other}"),
    };
    let table = e.require_shape(&o.tensors[1], &[count.into()], "the table")?;
    let entry = |b: &mut Builder, position: Value, first: i64| {
        let (position, first) = (b.cast(&arith::INDEX_CAST, position, &Type::Index), b.index(first));
        let index = b.binary(&arith::ADDI, position, first);
        tensor::extract(b, table.value, &[index])
    };
    e.map(&[x], element, |b, args| {
        if count == 256 {
            return entry(b, args[0], 128);
        }
        let value = convert(b, args[0], x.element, I32);
        let [bits, mask] = [FRACTION_BITS, (1 << FRACTION_BITS) - 1].map(|number| b.int(number, &Type::I32));
        let (position, fraction) = (b.binary(&arith::SHRSI, value, bits), b.binary(&arith::ANDI, value, mask));
        let [base, next] = [256, 257].map(|first| {
            let found = entry(b, position, first);
            convert(b, found, entries, I32)
        });
        let (start, slope) = (b.binary(&arith::SHLI, base, bits), b.binary(&arith::SUBI, next, base));
        let rise = b.binary(&arith::MULI, slope, fraction);
        b.binary(&arith::ADDI, start, rise)
    })
}
