//! Ops that make a tensor out of attributes or sizes.

use super::{OnnxOp, op};
use crate::onnx::element::Element;
use crate::onnx::emit::scalar::{self, ADD, EQUAL, MUL, UNEQUAL};
use crate::onnx::emit::{Emitter, Tensor};
use crate::onnx::node::{Node, bail, ensure};
use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::math;
use tilery_dialects::symbolic::Size;
use tilery_ir::{AffineMap, Dense, Result, Type, Value};

pub const OPS: &[OnnxOp] = &[
    op("Constant", 1, constant).with("value sparse_value value_float value_floats value_int value_ints"),
    op("ConstantOfShape", 9, constant_of_shape).with("value"),
    op("Shape", 1, shape).with("start end"),
    op("Size", 1, |e, n| Ok(e.list_of_sizes(&[n.input(0)?.count()], Element::I64, &[]))),
    op("Range", 11, range).with("stash_type"),
    op("EyeLike", 9, eye).with("dtype k"),
    op("OneHot", 9, one_hot).with("axis"),
];

fn constant(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let float_bits = |number: f64| u64::from((number as f32).to_bits());
    let (element, is_list, bits): (_, _, Vec<u64>) =
        if let Some(tensor) = n.tensor("value").or(n.tensor("sparse_value")) {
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
    let is_double = element.is_float() && n.element("stash_type")? == Some(Element::F64);
    let working = if is_double { Element::F64 } else { element.widened() };
    let mut bound = |index| -> Result<Value> {
        let scalar = e.scalar(n.input(index)?, "a bound")?;
        Ok(scalar::convert(&mut e.b, scalar, element, working))
    };
    let (start, limit, step) = (bound(0)?, bound(1)?, bound(2)?);
    let moves = UNEQUAL.with_zero(&mut e.b, working, step);
    e.require(moves, "the step must not be zero")?;
    let count = if element.is_float() {
        // A quotient just above a whole number must not be rounded down to it.
        let wide = [start, limit, step].map(|scalar| scalar::convert(&mut e.b, scalar, working, Element::F64));
        let count = scalar::formula(&mut e.b, &wide, |x| ((x[1] - x[0]) / x[2]).apply(&math::CEIL));
        let count = scalar::convert(&mut e.b, count, Element::F64, Element::I64);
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

fn eye(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let (x, diagonal) = (n.input(0)?, n.int("k", 0)?);
    ensure!(x.rank() == 2, "its input has {} dimensions, not 2", x.rank());
    let element = n.element("dtype")?.unwrap_or(x.element);
    Ok(e.generate(&[], &x.dims, element, |b, at, _| {
        let (distance, diagonal) = (b.binary(&arith::SUBI, at[1], at[0]), b.index(diagonal));
        let is_on = EQUAL.apply(b, Element::I64, distance, diagonal);
        scalar::convert(b, is_on, Element::Bool, element)
    }))
}

fn one_hot(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let (indices, depth) = (n.input(0)?, e.single(n.input(1)?, "the depth")?);
    let (axis, depth) = (n.axis(-1, indices.rank() + 1)?, e.cast(&depth, Element::I64)?);
    let (depth, values) = (e.sizes(&depth)?, e.require_shape(n.input(2)?, &[2.into()], "the values")?);
    e.require_sizes(&depth)?;
    let (off, on, count) = (e.element_at(&values, &[0]), e.element_at(&values, &[1]), e.index(&depth[0]));
    let dims = [&indices.dims[..axis], &depth, &indices.dims[axis..]].concat();
    let others = AffineMap::projection(dims.len(), (0..dims.len()).filter(|&other| other != axis));
    Ok(e.generate(&[(indices, others)], &dims, values.element, |b, at, args| {
        let index = scalar::convert(b, args[0], indices.element, Element::I64);
        let (index, from_end) =
            (b.cast(&arith::INDEX_CAST, index, &Type::Index), b.binary(&arith::SUBI, at[axis], count));
        let names = [at[axis], from_end].map(|name| EQUAL.apply(b, Element::I64, index, name));
        let is_hot = b.apply(&arith::ORI, &names);
        b.select(is_hot, on, off)
    }))
}
