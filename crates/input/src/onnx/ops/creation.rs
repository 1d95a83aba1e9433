//! Ops that make a tensor out of attributes or sizes.

use super::{OnnxOp, op};
use crate::onnx::element::Element;
use crate::onnx::emit::scalar::{self, ADD, MUL, UNEQUAL};
use crate::onnx::emit::{Emitter, Tensor};
use crate::onnx::node::{Node, bail, ensure};
use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::math;
use tilery_dialects::symbolic::Size;
use tilery_ir::{Dense, Result, Type, Value};

pub const OPS: &[OnnxOp] = &[
    op("Constant", 1, constant).with("value value_float value_floats value_int value_ints"),
    op("ConstantOfShape", 9, constant_of_shape).with("value"),
    op("Shape", 1, shape).with("start end"),
    op("Size", 1, |e, n| Ok(e.list_of_sizes(&[n.input(0)?.count()], Element::I64, &[]))),
    op("Range", 11, range),
];

fn constant(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let float_bits = |number: f64| u64::from((number as f32).to_bits());
    let (element, is_list, bits): (_, _, Vec<u64>) = if let Some(tensor) = n.tensor("value") {
        return Ok(tensor.clone());
    } else if let Some(number) = n.optional_float("value_float")? {
        (Element::F32, false, vec![float_bits(number)])
    } else if let Some(numbers) = n.floats("value_floats")? {
        (Element::F32, true, numbers.into_iter().map(float_bits).collect())
    } else if let Some(int) = n.optional_int("value_int")? {
        (Element::I64, false, vec![int as u64])
    } else if let Some(ints) = n.ints("value_ints")? {
        (Element::I64, true, ints.into_iter().map(i64::cast_unsigned).collect())
    } else {
        bail!("it has no value");
    };
    let shape = Vec::from_iter(is_list.then_some(bits.len() as i64));
    Ok(e.constant(element, Dense::from_bits(Type::tensor(shape, element.ty()), bits)))
}

fn constant_of_shape(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let dims = e.sizes(n.input(0)?)?;
    e.require_sizes(&dims)?;
    let value = match n.tensor("value") {
        Some(value) => e.single(value, "the value")?,
        None => e.number(0.0, Element::F32),
    };
    Ok(e.picked(&value, &dims, |_| Some(Vec::new())).unwrap_or_else(|| {
        let scalar = e.element_at(&value, &[]);
        e.filled(scalar, value.element, &dims)
    }))
}

fn shape(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let dims = &n.input(0)?.dims;
    let rank = dims.len() as i64;
    let bound = |axis: i64| if axis < 0 { (axis + rank).max(0) as usize } else { axis.min(rank) as usize };
    let sizes = dims.get(bound(n.int("start", 0)?)..bound(n.int("end", rank)?)).unwrap_or_default();
    Ok(e.list_of_sizes(sizes, Element::I64, &[(sizes.len() as i64).into()]))
}

fn range(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let element = n.alike_from(0)?[0].element;
    ensure!(matches!(element, Element::Signed(_) | Element::Float(_)), "it cannot count in {element}");
    let working = element.widened();
    let mut bound = |index| -> Result<Value> {
        let scalar = e.scalar(n.input(index)?, "a bound")?;
        Ok(scalar::convert(&mut e.b, scalar, element, working))
    };
    let (start, limit, step) = (bound(0)?, bound(1)?, bound(2)?);
    let moves = UNEQUAL.with_zero(&mut e.b, working, step);
    e.require(moves, "the step must not be zero")?;
    let count = if element.is_float() {
        let count = scalar::formula(&mut e.b, &[start, limit, step], |x| ((x[1] - x[0]) / x[2]).apply(&math::CEIL));
        let count = scalar::convert(&mut e.b, count, working, Element::I64);
        e.size_of(count)
    } else {
        let [start, limit, step] = [start, limit, step].map(|scalar| e.size_of(scalar));
        e.ceil_div(&(limit - start), &step)
    };
    let dims = [e.at_least(&count, &Size::from(0))];
    // Short ranges of integers are lists of axes or parts of shapes.
    if let Some(count @ ..=8) = dims[0].as_constant().filter(|_| !element.is_float()) {
        let (start, step) = (e.size_of(start), e.size_of(step));
        return Ok(e.list_of_sizes(
            &(0..count).map(|index| step.clone() * index + &start).collect::<Vec<_>>(),
            element,
            &dims,
        ));
    }
    Ok(e.generate(&[], &dims, element, |b, indices, _| {
        let index = b.cast(&arith::INDEX_CAST, indices[0], &Type::I64);
        let index = scalar::convert(b, index, Element::I64, working);
        let distance = MUL.apply(b, working, index, step);
        let value = ADD.apply(b, working, distance, start);
        scalar::convert(b, value, working, element)
    }))
}
