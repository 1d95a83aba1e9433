//! `Resize` and `Upsample`: the new sizes, and the axes one at a time.

use super::interpolation::Filter;
use super::resample::{Method, Stretch, as_float};
use super::{OnnxOp, op};
use crate::onnx::element::Element;
use crate::onnx::emit::scalar::{self, EQUAL, GREATER};
use crate::onnx::emit::{Emitter, Tensor};
use crate::onnx::node::{self, Node, bail};
use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::math;
use tilery_dialects::symbolic::Size;
use tilery_ir::{AffineExpr, Result, Type, Value};

pub const OPS: &[OnnxOp] = &[
    op("Resize", 10, resize).with(
        "antialias axes coordinate_transformation_mode cubic_coeff_a exclude_outside extrapolation_value \
         keep_aspect_ratio_policy mode nearest_mode",
    ),
    op("Upsample", 7, resize).with("mode scales"),
];

fn method(n: &Node, is_early: bool) -> Result<Method> {
    const COORDINATES: &[&str] = &[
        "half_pixel",
        "half_pixel_symmetric",
        "pytorch_half_pixel",
        "align_corners",
        "asymmetric",
        "tf_half_pixel_for_nn",
        "tf_crop_and_resize",
    ];
    const ROUNDINGS: &[&str] = &["round_prefer_floor", "round_prefer_ceil", "floor", "ceil"];
    Ok(Method {
        filter: match n.choice("mode", &["nearest", "linear", "bilinear", "cubic"])? {
            "nearest" => Filter::Nearest,
            "cubic" => Filter::Cubic(n.float("cubic_coeff_a", -0.75)?),
            _ => Filter::Linear,
        },
        coordinates: if is_early { "asymmetric" } else { n.choice("coordinate_transformation_mode", COORDINATES)? },
        rounding: if is_early { "outwards" } else { n.choice("nearest_mode", ROUNDINGS)? },
        excludes_outside: n.flag("exclude_outside", false)?,
        antialiases: n.flag("antialias", false)?,
    })
}

fn resize(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let (x, is_early) = (n.input(0)?, n.opset < 11 || n.proto.op_type == "Upsample");
    let (method, mut stretches) = (method(n, is_early)?, stretches(e, n, is_early)?);
    if method.coordinates == "tf_crop_and_resize" {
        crop(e, n, &mut stretches)?;
    }
    let mut result = x.clone();
    for stretch in &stretches {
        let is_whole = |scale: &f64| stretch.old.clone() * *scale as i64 == stretch.new && scale.fract() == 0.0;
        result = match stretch.known_scale(e).filter(is_whole).filter(|_| stretch.window.is_none()) {
            Some(1.0) => result,
            Some(times) if method.repeats() => repeat(e, &result, stretch.axis, times as i64),
            _ => method.resample(e, &result, stretch)?,
        };
    }
    if result.element.is_float() && !x.element.is_float() {
        result = rounded(e, &result, x.element)?;
    }
    result = e.cast(&result, x.element)?;
    for stretch in stretches.iter().filter(|stretch| stretch.window.is_some()) {
        let (is_inside, filler) =
            (method.lies_inside(e, stretch), e.number(n.float("extrapolation_value", 0.0)?, x.element));
        let is_inside = e.with_unit_axes(&is_inside, &(1..x.rank() - stretch.axis).collect::<Vec<_>>());
        result = e.map(&[&is_inside, &result, &filler], x.element, |b, args| b.select(args[0], args[1], args[2]))?;
    }
    Ok(result)
}

/// The nearest integers that `element` can hold.
fn rounded(e: &mut Emitter, x: &Tensor, element: Element) -> Result<Tensor> {
    let is_signed = matches!(element, Element::Signed(_));
    let end = f64::from(element.bits() - u32::from(is_signed)).exp2();
    let (lowest, highest) = (if is_signed { -end } else { 0.0 }, (end - 1.0).min(end.next_down()));
    e.formula(&[x], element, |x| x[0].apply(&math::ROUNDEVEN).max(lowest).min(highest))
}

/// Gives each stretch its window, unless that is known to be the whole axis.
fn crop(e: &mut Emitter, n: &Node, stretches: &mut [Stretch]) -> Result<()> {
    let count = stretches.len() as i64;
    let region = e.require_shape(n.float_input(1)?, &[(2 * count).into()], "the region")?;
    let region = e.cast(&region, Element::F32)?;
    for (entry, stretch) in (0..).zip(stretches) {
        let window = [entry, count + entry].map(|index| e.element_at(&region, &[index]));
        let is_whole =
            window.map(|bound| e.b.constant_of(bound).and_then(|bound| bound.as_float())) == [Some(0.0), Some(1.0)];
        stretch.window = Some(window).filter(|_| !is_whole || stretch.old != stretch.new);
    }
    Ok(())
}

fn stretches(e: &mut Emitter, n: &Node, is_early: bool) -> Result<Vec<Stretch>> {
    let x = n.input(0)?;
    let axes = node::axes(&n.ints("axes")?.unwrap_or_else(|| (0..x.rank() as i64).collect()), x.rank())?;
    let olds: Vec<Size> = axes.iter().map(|&axis| x.dims[axis].clone()).collect();
    let given = |index| n.optional(index).filter(|list| !list.count().is(0));
    let targets = match (n.floats("scales")?, given(if is_early { 1 } else { 2 }), given(3)) {
        (_, _, Some(sizes)) => by_sizes(e, n, &olds, sizes)?,
        (Some(scales), ..) => {
            let scalars: Vec<Value> = scales.iter().map(|&scale| e.b.number(scale, &Type::F32)).collect();
            let scales = e.list(&scalars, Element::F32, &[(scales.len() as i64).into()]);
            by_scales(e, &olds, &scales)?
        }
        (None, Some(scales), None) => by_scales(e, &olds, scales)?,
        (None, None, None) => bail!("it has neither scales nor sizes"),
    };
    let mut stretches = Vec::new();
    for ((axis, old), (new, scale)) in axes.into_iter().zip(olds).zip(targets) {
        e.require_sizes(std::slice::from_ref(&new))?;
        let any = e.at_most(&1.into(), &new);
        e.require_at_most(&any, &old, "it cannot stretch an empty axis")?;
        stretches.push(Stretch { axis, old, new, scale, window: None });
    }
    Ok(stretches)
}

/// Each axis's new size and scale.
fn by_sizes(e: &mut Emitter, n: &Node, olds: &[Size], sizes: &Tensor) -> Result<Vec<(Size, Value)>> {
    let sizes = e.require_shape(sizes, &[(olds.len() as i64).into()], "the sizes")?;
    let sizes = e.sizes(&sizes)?;
    e.require_sizes(&sizes)?;
    let scale = |(new, old): (&Size, &Size)| match new.exact_div(old).and_then(|times| times.as_constant()) {
        Some(times) => e.b.number(times as f64, &Type::F32),
        None => {
            let lengths = [as_float(e, new), as_float(e, old)];
            scalar::formula(&mut e.b, &lengths, |x| x[1].when(EQUAL, 0.0, 1.0, x[0] / x[1]))
        }
    };
    let scales: Vec<Value> = sizes.iter().zip(olds).map(scale).collect();
    let choose = match n.choice("keep_aspect_ratio_policy", &["stretch", "not_larger", "not_smaller"])? {
        "stretch" => return Ok(sizes.into_iter().zip(scales).collect()),
        "not_larger" => &arith::MINIMUMF,
        _ => &arith::MAXIMUMF,
    };
    let scale = scales.into_iter().reduce(|chosen, scale| e.b.binary(choose, chosen, scale));
    Ok(olds.iter().filter_map(|old| scale.map(|scale| (scaled_size(e, old, scale, 0.5), scale))).collect())
}

fn by_scales(e: &mut Emitter, olds: &[Size], scales: &Tensor) -> Result<Vec<(Size, Value)>> {
    let scales = e.cast(scales, Element::F32)?;
    let scales = e.require_shape(&scales, &[(olds.len() as i64).into()], "the scales")?;
    let target = |(entry, old)| {
        let scale = e.element_at(&scales, &[entry]);
        let is_positive = GREATER.with_zero(&mut e.b, Element::F32, scale);
        e.require(is_positive, "its scales must be positive")?;
        Ok((scaled_size(e, old, scale, 0.0), scale))
    };
    (0..).zip(olds).map(target).collect()
}

/// `size * scale + bias`, rounded down.
fn scaled_size(e: &mut Emitter, size: &Size, scale: Value, bias: f64) -> Size {
    if let Some(times) = e.b.constant_of(scale).and_then(|scale| scale.as_float()).filter(|scale| scale.fract() == 0.0)
    {
        return size.clone() * times as i64;
    }
    let size = as_float(e, size);
    let scaled = scalar::formula(&mut e.b, &[size, scale], |x| x[0] * x[1] + bias);
    let rounded = scalar::convert(&mut e.b, scaled, Element::F32, Element::I64);
    e.size_of(rounded)
}

fn repeat(e: &mut Emitter, x: &Tensor, axis: usize, times: i64) -> Tensor {
    let spread = [&x.dims[..=axis], &[times.into()], &x.dims[axis + 1..]].concat();
    let repeated = e.view(x, &spread, (0..spread.len()).filter(|&other| other != axis + 1).map(AffineExpr::dim));
    e.regroup(&repeated, axis..axis + 2, &[x.dims[axis].clone() * times])
}
