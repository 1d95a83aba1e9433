//! The steps that prepare features.

use super::{examples, ints, numbers, op, optional_numbers, vector};
use crate::onnx::element::Element;
use crate::onnx::emit::point::{Flag, Point};
use crate::onnx::emit::scalar::{AT_LEAST, EQUAL, GREATER, UNEQUAL};
use crate::onnx::emit::{Emitter, Reduction, Tensor};
use crate::onnx::node::{Node, bail, ensure};
use crate::onnx::ops::OnnxOp;
use crate::onnx::ops::gather::gather;
use crate::onnx::ops::reduction::{fold, length, sum_of_magnitudes};
use tilery_dialects::arith::{self, ArithBuilder};
use tilery_ir::{Builder, Result, Value};

pub const OPS: &[OnnxOp] = &[
    op("ArrayFeatureExtractor", extract),
    op("Binarizer", |e, n| {
        let (x, threshold) = (n.input(0)?, n.float("threshold", 0.0)?);
        e.formula(&[x], x.element, |x| x[0].when(GREATER, threshold, 1.0, 0.0))
    })
    .with("threshold"),
    op("FeatureVectorizer", join).with("inputdimensions"),
    op("Imputer", impute).with("imputed_value_floats imputed_value_int64s replaced_value_float replaced_value_int64"),
    op("LabelEncoder", encode)
        .with("default_float default_int64 default_string default_tensor keys_floats keys_int64s keys_tensor values_floats values_int64s values_tensor")
        .limited("No strings."),
    op("Normalizer", normalize).with("norm"),
    op("OneHotEncoder", one_hot).with("cats_int64s zeros").limited("No strings."),
    op("Scaler", scale).with("offset scale"),
];

fn extract(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let (x, indices) = (n.input(0)?, n.input(1)?);
    ensure!(x.rank() > 0, "its input needs an axis");
    let (x, indices) =
        (if x.rank() == 1 { e.with_unit_axes(x, &[0]) } else { x.clone() }, e.reshape(indices, &[indices.count()]));
    gather(e, &x, &indices, x.rank() - 1)
}

/// Each input is cut or padded to its stated width.
fn join(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let (widths, zero) = (ints(n, "inputdimensions")?, e.b.number(0.0, &Element::F32.ty()));
    ensure!(!widths.is_empty() && widths.len() == n.inputs.len(), "it needs one width for each input");
    let part = |(index, width): (usize, i64)| {
        ensure!((0..1 << 31).contains(&width), "an input cannot have the width {width}");
        let x = examples(e, n.input(index)?)?;
        let x = e.cast(&x, Element::F32)?;
        Ok(e.pad(&x, &[0.into(), 0.into()], &[0.into(), -x.dims[1].clone() + width], zero))
    };
    let parts: Vec<Tensor> = widths.into_iter().enumerate().map(part).collect::<Result<_>>()?;
    e.concat(&parts.iter().collect::<Vec<_>>(), 1)
}

/// The list in whichever of the two attributes the node has.
fn listed(e: &mut Emitter, n: &Node, floats: &str, ints: &str) -> Result<Option<Tensor>> {
    Ok(match (n.floats(floats)?, n.ints(ints)?) {
        (Some(floats), _) if !floats.is_empty() => Some(vector(e, &floats, Element::F32)),
        (_, ints) => ints.map(|ints| e.int_table(&ints, &[ints.len() as i64])),
    })
}

/// The number in the one of two attributes that suits `element`.
fn stated(e: &mut Emitter, n: &Node, element: Element, float: (&str, f32), int: (&str, i64)) -> Result<Tensor> {
    let number = match element.is_float() {
        true => e.number(n.float(float.0, float.1)?, element),
        false => e.int_table(&[n.int(int.0, int.1)?], &[]),
    };
    e.cast(&number, element)
}

/// Whether two values are equal, or both NaN.
fn same(b: &mut Builder, element: Element, lhs: Value, rhs: Value) -> Value {
    let nans = [lhs, rhs].map(|value| UNEQUAL.apply(b, element, value, value));
    let (both, equal) = (b.apply(&arith::ANDI, &nans), EQUAL.apply(b, element, lhs, rhs));
    b.binary(&arith::ORI, both, equal)
}

fn impute(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let x = n.input(0)?;
    let Some(values) = listed(e, n, "imputed_value_floats", "imputed_value_int64s")? else { bail!("it has no values") };
    let replaced = stated(e, n, x.element, ("replaced_value_float", 0.0), ("replaced_value_int64", 0))?;
    let values = e.cast(&values, x.element)?;
    e.map(&[x, &replaced, &values], x.element, |b, args| {
        let is_missing = same(b, x.element, args[0], args[1]);
        b.select(is_missing, args[2], args[0])
    })
}

/// For each element, the last place of the list `keys` that has it, or a negative number.
fn places(e: &mut Emitter, x: &Tensor, keys: &Tensor) -> Tensor {
    e.fold_points([&x.dims, &keys.dims], Element::I64, Reduction::MAX, |p| {
        let (at, place) = p.at.split_at(x.rank());
        let (value, key) = (p.element(x, at), p.element(keys, place));
        p.flag(|b| same(b, x.element, value, key)).int(place[0], -1).to(Element::I64)
    })
}

fn is_found<'f>(p: &Point<'f>, places: &Tensor) -> Flag<'f> {
    p.read_int(places, &p.at).is(AT_LEAST, 0)
}

fn encode(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let mut list = |kind: &str| {
        let list = listed(e, n, &format!("{kind}_floats"), &format!("{kind}_int64s"))?;
        let Some(list) = list.or(n.tensor(&format!("{kind}_tensor")).cloned()) else { bail!("it has no {kind}") };
        Ok(list)
    };
    let (x, keys, values) = (n.input(0)?, list("keys")?, list("values")?);
    ensure!(keys.rank() == 1 && keys.dims == values.dims, "its keys and values must be lists of one length");
    let default = match n.tensor("default_tensor") {
        Some(default) => e.single(default, "the default")?,
        None => stated(e, n, values.element, ("default_float", -0.0), ("default_int64", -1))?,
    };
    let (keys, default) = (e.cast(&keys, x.element)?, e.cast(&default, values.element)?);
    let (places, default) = (places(e, x, &keys), e.with_unit_axes(&default, &[0]));
    let table = e.concat(&[&default, &values], 0)?;
    Ok(e.tabulate(&x.dims, table.element, |p| {
        p.element(&table, &[is_found(p, &places).int(p.read_int(&places, &p.at) + 1, 0)])
    }))
}

fn one_hot(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let (x, categories) = (e.cast(n.input(0)?, Element::I64)?, ints(n, "cats_int64s")?);
    let categories = e.int_table(&categories, &[categories.len() as i64]);
    let places = places(e, &x, &categories);
    if !n.flag("zeros", true)? {
        e.require_everywhere(&x.dims, "a category is not known", |p| is_found(p, &places))?;
    }
    Ok(e.tabulate(&[&x.dims[..], &categories.dims].concat(), Element::F32, |p| {
        p.read_int(&places, &p.at[..x.rank()]).is(EQUAL, p.at[x.rank()]).real(p.number(1.0), 0.0).to(Element::F32)
    }))
}

fn normalize(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let x = examples(e, n.input(0)?)?;
    let norms = match n.choice("norm", &["MAX", "L1", "L2"])? {
        "MAX" => fold(e, &x, &[1], Reduction::MAX),
        "L1" => sum_of_magnitudes(e, &x, &[1])?,
        _ => length(e, &x, &[1])?,
    };
    let result = e.formula(&[&x, &norms], Element::F32, |x| x[1].when(EQUAL, 0.0, x[0], x[0] / x[1]))?;
    Ok(e.reshape(&result, &n.input(0)?.dims))
}

fn scale(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let lists = [optional_numbers(e, n, "offset")?.unwrap_or(vec![0.0]), numbers(e, n, "scale")?];
    let [offsets, scales] = lists.map(|list| vector(e, &list, Element::F32));
    e.formula(&[n.input(0)?, &offsets, &scales], Element::F32, |x| (x[0] - x[1]) * x[2])
}
