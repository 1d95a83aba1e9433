//! Gives one axis a new size. Positions and weights are vectors, and constant if the sizes are.

use super::interpolation::Filter;
use super::reduction::sum;
use crate::onnx::element::Element;
use crate::onnx::emit::point::Point;
use crate::onnx::emit::scalar::{self, AT_LEAST, AT_MOST, DIV, EQUAL, GREATER, LESS, Real};
use crate::onnx::emit::{Emitter, Reduction, Tensor};
use std::ops::Add;
use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::symbolic::Size;
use tilery_dialects::tensor;
use tilery_ir::{AffineMap, Result, Type, Value};

pub struct Method {
    pub filter: Filter,
    pub coordinates: &'static str,
    pub rounding: &'static str,
    pub excludes_outside: bool,
    pub antialiases: bool,
}

/// The scalars are `f32`, on the host.
pub struct Stretch {
    pub axis: usize,
    pub old: Size,
    pub new: Size,
    pub scale: Value,
    /// The fractions of the axis at which a crop starts and ends.
    pub window: Option<[Value; 2]>,
}

impl Stretch {
    pub fn known_scale(&self, e: &Emitter) -> Option<f64> {
        e.b.constant_of(self.scale)?.as_float()
    }
}

pub fn as_float(e: &mut Emitter, size: &Size) -> Value {
    let int = e.scalar_of(size, &Type::I64);
    scalar::convert(&mut e.b, int, Element::I64, Element::F32)
}

/// Floats hold every value of `element`, or as many as can be.
fn working_type(element: Element) -> Element {
    match element.bits() {
        _ if element.is_float() => element.widened(),
        ..=16 => Element::F32,
        _ => Element::F64,
    }
}

/// `x` with `axis` read at `positions`, which are whole floats. Any second axis of those becomes the last.
fn sample(e: &mut Emitter, x: &Tensor, axis: usize, positions: &Tensor) -> Result<Tensor> {
    let positions = e.cast(positions, Element::I64)?;
    let dims = [&x.dims[..axis], &positions.dims[..1], &x.dims[axis + 1..], &positions.dims[1..]].concat();
    let reads = AffineMap::projection(dims.len(), [axis].into_iter().chain(x.rank()..dims.len()));
    let (first, last) = (e.b.index(0), e.index(&(x.dims[axis].clone() - 1)));
    Ok(e.generate(&[(&positions, reads)], &dims, x.element, |b, at, args| {
        let (mut at, position) = (at[..x.rank()].to_vec(), b.cast(&arith::INDEX_CAST, args[0], &Type::Index));
        let raised = b.binary(&arith::MAXSI, position, first);
        at[axis] = b.binary(&arith::MINSI, raised, last);
        tensor::extract(b, x.value, &at)
    }))
}

/// An element without weight must not spread its NaN, for a scale of 1 at run time may be that of the batch.
fn weighted<'f>(value: Real<'f>, weight: Real<'f>) -> Real<'f> {
    weight.when(EQUAL, 0.0, 0.0, value * weight)
}

impl Method {
    /// Whether a whole scale only repeats each element.
    pub fn repeats(&self) -> bool {
        self.filter == Filter::Nearest
            && match self.coordinates {
                "half_pixel" | "half_pixel_symmetric" | "pytorch_half_pixel" => self.rounding.starts_with("round"),
                "asymmetric" | "tf_half_pixel_for_nn" => matches!(self.rounding, "floor" | "outwards"),
                _ => false,
            }
    }

    /// Where in the input the output's position, the point's first, lies.
    fn coordinate<'f>(&self, p: &Point<'f>, stretch: &Stretch) -> Real<'f> {
        let (at, scale) = (p.real(p.at[0]), p.converted(stretch.scale, Element::F32));
        let (old, new) = (p.length(&stretch.old), p.length(&stretch.new));
        if let Some(window) = stretch.window {
            let [start, end] = window.map(|bound| p.converted(bound, Element::F32));
            let spread = start * (old - 1.0) + at * (end - start) * (old - 1.0) / (new - 1.0);
            return new.when(GREATER, 1.0, spread, (start + end) * 0.5 * (old - 1.0));
        }
        let centred = (at + 0.5) / scale - 0.5;
        match self.coordinates {
            "half_pixel" => centred,
            "half_pixel_symmetric" => old / 2.0 * (1.0 - new / (scale * old)) + centred,
            "pytorch_half_pixel" => new.when(GREATER, 1.0, centred, 0.0),
            "align_corners" => new.when(EQUAL, 1.0, 0.0, at * (old - 1.0) / (new - 1.0)),
            "tf_half_pixel_for_nn" => scale.when(EQUAL, 1.0, at, (at + 0.5) / scale),
            _ => at / scale,
        }
    }

    /// For each new position, whether a crop takes it from the input.
    pub fn lies_inside(&self, e: &mut Emitter, stretch: &Stretch) -> Tensor {
        e.tabulate(std::slice::from_ref(&stretch.new), Element::Bool, |p| {
            let coordinate = self.coordinate(p, stretch);
            (coordinate.is(AT_LEAST, 0.0) & coordinate.is(AT_MOST, p.length(&stretch.old) - 1.0)).value
        })
    }

    fn nearest<'f>(&self, p: &Point<'f>, stretch: &Stretch) -> Real<'f> {
        let coordinate = self.coordinate(p, stretch);
        match self.rounding {
            "round_prefer_floor" => (coordinate - 0.5).ceil(),
            "round_prefer_ceil" => (coordinate + 0.5).floor(),
            "ceil" => coordinate.ceil(),
            "floor" => coordinate.floor(),
            _ => p.converted(stretch.scale, Element::F32).when(LESS, 1.0, coordinate.ceil(), coordinate.floor()),
        }
    }

    /// The weight of the element at `position`, before the weights are made to sum to 1.
    fn weight<'f>(&self, p: &Point<'f>, stretch: &Stretch, position: Real<'f>, distance: Real<'f>) -> Real<'f> {
        let weight = self.filter.weight(distance);
        match self.excludes_outside {
            true => (position.is(AT_LEAST, 0.0) & position.is(LESS, p.length(&stretch.old))).real(weight, 0.0),
            false => weight,
        }
    }

    /// An interpolated result is of a float type.
    pub fn resample(&self, e: &mut Emitter, x: &Tensor, stretch: &Stretch) -> Result<Tensor> {
        let (length, scale) = (std::slice::from_ref(&stretch.new), stretch.known_scale(e));
        if self.filter == Filter::Nearest {
            let positions = e.tabulate(length, Element::F32, |p| self.nearest(p, stretch).to(Element::F32));
            return sample(e, x, stretch.axis, &positions);
        } else if self.antialiases && scale.is_none_or(|scale| scale < 1.0) {
            return self.smooth(e, x, stretch);
        }
        let (element, offsets, mut terms) = (working_type(x.element), self.filter.offsets(), Vec::new());
        for &offset in &offsets {
            let positions = e.tabulate(length, element, |p| (self.coordinate(p, stretch).floor() + offset).to(element));
            let weights = e.tabulate(length, element, |p| {
                let coordinate = self.coordinate(p, stretch);
                let below = coordinate.floor();
                let weight = |offset: f64| self.weight(p, stretch, below + offset, coordinate - below - offset);
                let total = offsets.iter().copied().map(weight).filter(|_| self.excludes_outside).reduce(Add::add);
                total.map_or(weight(offset), |total| weight(offset) / total).to(element)
            });
            let weights = e.with_unit_axes(&weights, &(1..x.rank() - stretch.axis).collect::<Vec<_>>());
            terms.extend([sample(e, x, stretch.axis, &positions)?, weights]);
        }
        e.formula(&terms.iter().collect::<Vec<_>>(), element, |x| {
            let products = x.chunks(2).map(|x| if scale.is_some() { x[0] * x[1] } else { weighted(x[0], x[1]) });
            products.reduce(Add::add).expect("a filter has taps")
        })
    }

    /// Antialiasing widens the filter by as much as the axis shrinks, so the taps are a loop.
    fn smooth(&self, e: &mut Emitter, x: &Tensor, stretch: &Stretch) -> Result<Tensor> {
        let (element, old) = (working_type(x.element), as_float(e, &stretch.old));
        // A smaller scale than this leaves no element.
        let squeeze = scalar::formula(&mut e.b, &[stretch.scale, old], |x| x[0].max(0.5 / (x[1] + 1.0)).min(1.0));
        let reach = scalar::formula(&mut e.b, &[squeeze], |x| (self.filter.reach() as f64 / x[0]).ceil());
        let reach = scalar::convert(&mut e.b, reach, Element::F32, Element::I64);
        let reach = e.size_of(reach);
        let dims = [stretch.new.clone(), e.at_least(&reach, &1.into()) * 2];
        let positions = e.tabulate(&dims, element, |p| {
            (self.coordinate(p, stretch).floor() + p.real(p.at[1] + 1 - p.size(&reach))).to(element)
        });
        let weights = e.tabulate(&dims, element, |p| {
            let position = p.read(&positions, &p.at);
            let distance = (self.coordinate(p, stretch) - position) * p.converted(squeeze, Element::F32);
            self.weight(p, stretch, position, distance).to(element)
        });
        let totals = sum(e, &weights, &[1]);
        let weights = e.combine(DIV, &weights, &totals)?;
        let weights = e.with_unit_axes(&weights, &(1..x.rank() - stretch.axis).collect::<Vec<_>>());
        let samples = sample(e, x, stretch.axis, &positions)?;
        let terms = e.formula(&[&weights, &samples], element, |x| weighted(x[1], x[0]))?;
        Ok(e.reduce(&terms, &[x.rank()], Reduction::SUM))
    }
}
