//! A filter that is dilated far beside the size of its image reads mostly padding. Each of its taps is then a
//! convolution of its own, over only the pixels that it reaches.

use super::convolution::slide_filters;
use super::window::Slide;
use crate::onnx::element::Element;
use crate::onnx::emit::{Emitter, Tensor};
use tilery_dialects::arith::ArithBuilder;
use tilery_dialects::symbolic::Size;
use tilery_dialects::tensor;
use tilery_ir::Result;

const TAPS: i64 = 3;
/// With fewer, adding up the taps' results would cost more than is saved.
const FEWEST_CHANNELS: i64 = 128;
const MOST_USEFUL_SHARE: f64 = 0.75;
/// An image's side when it is known only at run time.
const ASSUMED_SIDE: i64 = 48;

/// Whether this is a 3x3 filter of floats that keeps the image's size, and that [`sum_of_taps`] makes faster.
pub fn is_mostly_padding(x: &Tensor, slides: &[Slide]) -> bool {
    let suits = |slide: &Slide| {
        let is_centred = [&slide.low, &slide.high].iter().all(|amount| amount.is(slide.dilation));
        slide.taps == TAPS && slide.stride == 1 && slide.dilation > 1 && is_centred
    };
    let useful_share = |slide: &Slide| {
        let side = slide.steps.as_constant().unwrap_or(ASSUMED_SIDE).max(1);
        1.0 - 2.0 * slide.dilation.min(side) as f64 / (TAPS as f64 * side as f64)
    };
    x.element.is_float()
        && x.dims[1].as_constant().is_some_and(|channels| channels >= FEWEST_CHANNELS)
        && slides.len() == 2
        && slides.iter().all(suits)
        && slides.iter().map(useful_share).product::<f64>() < MOST_USEFUL_SHARE
}

pub fn sum_of_taps(
    e: &mut Emitter,
    x: &Tensor,
    weights: &Tensor,
    slides: &[Slide],
    element: Element,
) -> Result<Tensor> {
    let dims = [&x.dims[..1], &weights.dims[..1], &x.dims[2..]].concat();
    let mut terms = Vec::new();
    for taps in (0..TAPS * TAPS).map(|number| [number / TAPS, number % TAPS]) {
        let (mut pixels, mut filters, mut pointwise) = (x.clone(), weights.clone(), Vec::new());
        let (mut low, mut high) = (vec![Size::from(0); 4], vec![Size::from(0); 4]);
        for ((axis, tap), slide) in (2..).zip(taps).zip(slides) {
            let missed = e.at_most(&x.dims[axis], &slide.dilation.into());
            match tap {
                0 => low[axis] = missed,
                2 => high[axis] = missed,
                _ => {}
            }
            let steps = &x.dims[axis] - &low[axis] - &high[axis];
            pixels = e.narrow(&pixels, axis, high[axis].clone(), steps.clone());
            filters = e.narrow(&filters, axis, tap.into(), 1.into());
            pointwise.push(Slide { taps: 1, dilation: 1, low: 0.into(), high: 0.into(), steps, ..slide.clone() });
        }
        if !pixels.count().is(0) {
            let sums = slide_filters(e, &pixels, &filters, 1, &pointwise, element);
            let zero = e.b.number(0.0, &element.ty());
            let padded = tensor::pad(&mut e.b, sums.value, &low, &high, zero);
            terms.push(e.tensor(padded, element, dims.clone()));
        }
    }
    if terms.is_empty() {
        return Ok(e.zeros(element, &dims));
    }
    e.formula(&terms.iter().collect::<Vec<_>>(), element, |x| x[1..].iter().fold(x[0], |sum, &term| sum + term))
}
