//! `Resize` and `Upsample`, one axis at a time. Positions and weights are vectors, and constant if the sizes are.

use super::{OnnxOp, op};
use crate::onnx::element::Element;
use crate::onnx::emit::scalar::{self, AT_MOST, EQUAL, GREATER, Real};
use crate::onnx::emit::{Emitter, Tensor};
use crate::onnx::node::{self, Node, bail, ensure};
use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::symbolic::Size;
use tilery_dialects::{math, tensor};
use tilery_ir::{AffineExpr, AffineMap, Result, Type, Value};

pub const OPS: &[OnnxOp] = &[
    op("Resize", 10, resize).with(
        "antialias axes coordinate_transformation_mode cubic_coeff_a exclude_outside extrapolation_value \
         keep_aspect_ratio_policy mode nearest_mode",
    ),
    op("Upsample", 7, resize).with("mode scales"),
];

struct Method {
    mode: &'static str,
    coordinates: &'static str,
    rounding: &'static str,
    cubic_coefficient: f64,
    excludes_outside: bool,
}

/// The new size of an axis, and its scale as an `f32` on the host.
struct Stretch {
    axis: usize,
    size: Size,
    scale: Value,
}

fn resize(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    const COORDINATES: &[&str] =
        &["half_pixel", "half_pixel_symmetric", "pytorch_half_pixel", "align_corners", "asymmetric"];
    const ROUNDINGS: &[&str] = &["round_prefer_floor", "round_prefer_ceil", "floor", "ceil"];
    ensure!(!n.flag("antialias", false)?, "antialiasing is not supported");
    n.choice("keep_aspect_ratio_policy", &["stretch"])?;
    let (x, is_early) = (n.input(0)?, n.opset < 11 || n.proto.op_type == "Upsample");
    let method = Method {
        mode: n.choice("mode", &["nearest", "linear", "cubic"])?,
        coordinates: if is_early { "asymmetric" } else { n.choice("coordinate_transformation_mode", COORDINATES)? },
        rounding: if is_early { "outwards" } else { n.choice("nearest_mode", ROUNDINGS)? },
        cubic_coefficient: n.float("cubic_coeff_a", -0.75)?,
        excludes_outside: n.flag("exclude_outside", false)?,
    };
    let mut result = x.clone();
    for stretch in stretches(e, n, is_early)? {
        let scale = e.b.constant_of(stretch.scale).and_then(|scale| scale.as_float());
        result = match scale
            .filter(|scale| result.dims[stretch.axis].clone() * *scale as i64 == stretch.size && scale.fract() == 0.0)
        {
            Some(1.0) => result,
            Some(times) if method.repeats() => repeat(e, &result, stretch.axis, times as i64),
            _ => method.resample(e, &result, &stretch)?,
        };
    }
    e.cast(&result, x.element)
}

fn as_float(e: &mut Emitter, size: &Size) -> Value {
    let int = e.scalar_of(size, &Type::I64);
    scalar::convert(&mut e.b, int, Element::I64, Element::F32)
}

fn stretches(e: &mut Emitter, n: &Node, is_early: bool) -> Result<Vec<Stretch>> {
    let x = n.input(0)?;
    let axes = node::axes(&n.ints("axes")?.unwrap_or_else(|| (0..x.rank() as i64).collect()), x.rank())?;
    let (given, count) =
        (|index| n.optional(index).filter(|list| !list.count().is(0)), [Size::from(axes.len() as i64)]);
    let mut stretches = Vec::new();
    if let Some(sizes) = given(3) {
        let sizes = e.require_shape(sizes, &count, "the sizes")?;
        for (&axis, size) in axes.iter().zip(e.sizes(&sizes)?) {
            let (new, old) = (as_float(e, &size), as_float(e, &x.dims[axis]));
            let scale = match size.exact_div(&x.dims[axis]).and_then(|times| times.as_constant()) {
                Some(times) => e.b.number(times as f64, &Type::F32),
                None => e.b.binary(&arith::DIVF, new, old),
            };
            stretches.push(Stretch { axis, size, scale });
        }
    } else {
        let scales = match (n.floats("scales")?, given(if is_early { 1 } else { 2 })) {
            (Some(scales), _) => {
                let scalars: Vec<Value> = scales.iter().map(|&scale| e.b.number(scale, &Type::F32)).collect();
                e.list(&scalars, Element::F32, &[(scales.len() as i64).into()])
            }
            (None, Some(scales)) => e.cast(scales, Element::F32)?,
            (None, None) => bail!("it has neither scales nor sizes"),
        };
        let scales = e.require_shape(&scales, &count, "the scales")?;
        for (entry, &axis) in axes.iter().enumerate() {
            let scale = e.element_at(&scales, &[entry as i64]);
            stretches.push(Stretch { axis, size: scaled_size(e, &x.dims[axis], scale), scale });
        }
    }
    for stretch in &stretches {
        e.require_sizes(std::slice::from_ref(&stretch.size))?;
        let any = e.at_most(&1.into(), &stretch.size);
        e.require_at_most(&any, &x.dims[stretch.axis], "it cannot stretch an empty axis")?;
    }
    Ok(stretches)
}

fn scaled_size(e: &mut Emitter, size: &Size, scale: Value) -> Size {
    if let Some(times) = e.b.constant_of(scale).and_then(|scale| scale.as_float()).filter(|scale| scale.fract() == 0.0)
    {
        return size.clone() * times as i64;
    }
    let size = as_float(e, size);
    let scaled = e.b.binary(&arith::MULF, size, scale);
    let rounded = scalar::convert(&mut e.b, scaled, Element::F32, Element::I64);
    e.size_of(rounded)
}

fn repeat(e: &mut Emitter, x: &Tensor, axis: usize, times: i64) -> Tensor {
    let spread = [&x.dims[..=axis], &[times.into()], &x.dims[axis + 1..]].concat();
    let repeated = e.view(x, &spread, (0..spread.len()).filter(|&other| other != axis + 1).map(AffineExpr::dim));
    e.regroup(&repeated, axis..axis + 2, &[x.dims[axis].clone() * times])
}

impl Method {
    /// Whether a whole scale only repeats each element.
    fn repeats(&self) -> bool {
        let halves =
            matches!(self.coordinates, "half_pixel" | "pytorch_half_pixel") && self.rounding.starts_with("round");
        self.mode == "nearest"
            && (halves || (self.coordinates == "asymmetric" && matches!(self.rounding, "floor" | "outwards")))
    }

    /// Where in the input the output's position `at` lies.
    fn coordinate<'f>(&self, at: Real<'f>, scale: Real<'f>, old: Real<'f>, new: Real<'f>) -> Real<'f> {
        let centred = (at + 0.5) / scale - 0.5;
        let coordinate = match self.coordinates {
            "half_pixel" => centred,
            "half_pixel_symmetric" => old / 2.0 * (1.0 - new / (scale * old)) + centred,
            "pytorch_half_pixel" => new.when(GREATER, 1.0, centred, 0.0),
            "align_corners" => new.when(EQUAL, 1.0, 0.0, at * (old - 1.0) / (new - 1.0)),
            _ => at / scale,
        };
        match (self.mode, self.rounding) {
            ("nearest", "round_prefer_floor") => (coordinate - 0.5).apply(&math::CEIL),
            ("nearest", "round_prefer_ceil") => coordinate + 0.5,
            ("nearest", "ceil") => coordinate.apply(&math::CEIL),
            ("nearest", "outwards") => scale.when(scalar::LESS, 1.0, coordinate.apply(&math::CEIL), coordinate),
            _ => coordinate,
        }
    }

    /// The weight of the input's element that lies `tap` after the one at or below `coordinate`.
    fn weight<'f>(&self, coordinate: Real<'f>, tap: f64, old: Real<'f>) -> Real<'f> {
        let (position, a) = (coordinate.apply(&math::FLOOR) + tap, self.cubic_coefficient);
        let distance = (coordinate - position).apply(&math::ABSF);
        let weight = match self.mode {
            "linear" => 1.0 - distance,
            _ if tap == 0.0 || tap == 1.0 => (distance * (a + 2.0) - (a + 3.0)) * distance * distance + 1.0,
            _ => (((distance - 5.0) * distance + 8.0) * distance - 4.0) * a,
        };
        if !self.excludes_outside {
            return weight;
        }
        position.when(scalar::LESS, 0.0, 0.0, position.when(AT_MOST, old - 1.0, weight, 0.0))
    }

    fn resample(&self, e: &mut Emitter, x: &Tensor, Stretch { axis, size, scale }: &Stretch) -> Result<Tensor> {
        let (old, new, length) = (as_float(e, &x.dims[*axis]), as_float(e, size), std::slice::from_ref(size));
        let coordinates = e.generate(&[], length, Element::F32, |b, at, _| {
            let at = b.cast(&arith::INDEX_CAST, at[0], &Type::I64);
            let at = scalar::convert(b, at, Element::I64, Element::F32);
            scalar::formula(b, &[at, *scale, old, new], |x| self.coordinate(x[0], x[1], x[2], x[3]))
        });
        let (old, mut dims) = (e.list(&[old], Element::F32, &[]), x.dims.clone());
        let (first, last) = (e.b.index(0), e.index(&(std::mem::replace(&mut dims[*axis], size.clone()) - 1)));
        let sample = |e: &mut Emitter, tap: f64| -> Result<Tensor> {
            let positions = e.formula(&[&coordinates], Element::I64, |x| x[0].apply(&math::FLOOR) + tap)?;
            Ok(e.generate(
                &[(&positions, AffineMap::projection(dims.len(), [*axis]))],
                &dims,
                x.element,
                |b, at, args| {
                    let (mut at, position) = (at.to_vec(), b.cast(&arith::INDEX_CAST, args[0], &Type::Index));
                    let raised = b.binary(&arith::MAXSI, position, first);
                    at[*axis] = b.binary(&arith::MINSI, raised, last);
                    tensor::extract(b, x.value, &at)
                },
            ))
        };
        let taps: &[f64] = match self.mode {
            "nearest" => return sample(e, 0.0),
            _ if !x.element.is_float() => bail!("it cannot interpolate {}", x.element),
            "linear" => &[0.0, 1.0],
            _ => &[-1.0, 0.0, 1.0, 2.0],
        };
        let mut terms = Vec::new();
        for &tap in taps {
            let weights = e.formula(&[&coordinates, &old], Element::F32, |x| {
                let total = taps[1..]
                    .iter()
                    .fold(self.weight(x[0], taps[0], x[1]), |sum, &tap| sum + self.weight(x[0], tap, x[1]));
                if self.excludes_outside { self.weight(x[0], tap, x[1]) / total } else { self.weight(x[0], tap, x[1]) }
            })?;
            terms.extend([sample(e, tap)?, e.with_unit_axes(&weights, &(1..x.rank() - axis).collect::<Vec<_>>())]);
        }
        e.formula(&terms.iter().collect::<Vec<_>>(), x.element.widened(), |x| {
            x[2..].chunks(2).fold(x[0] * x[1], |sum, term| sum + term[0] * term[1])
        })
    }
}
