//! `ConvTranspose` as ordinary convolutions, with no products by inserted zeros.
//!
//! Along one axis, input `i` and tap `k` add to the position `i * stride + k * dilation`. The positions with one
//! remainder by the stride, a phase, therefore see one evenly spaced subset of the taps, and are an ordinary
//! convolution with those taps in reverse. Neighbouring phases of the same geometry become more filters of one
//! convolution. The phases are then interleaved, and the padding is cut off.

use super::convolution::{FIXED_KERNEL, kernel, slide_filters, with_bias};
use super::rearrange::share;
use super::window::{self, Slide};
use super::{OnnxOp, op};
use crate::onnx::element::Element;
use crate::onnx::emit::{Emitter, Tensor};
use crate::onnx::node::{Node, ensure};
use tilery_dialects::symbolic::Size;
use tilery_dialects::tensor::Slice;
use tilery_ir::{AffineExpr, Result};

pub const OPS: &[OnnxOp] = &[op("ConvTranspose", 1, conv_transpose)
    .with("auto_pad dilations group kernel_shape output_padding output_shape pads strides")
    .limited(FIXED_KERNEL)];

const LARGEST_STRIDE: i64 = 1 << 12;

/// Neighbouring phases along one axis. Each uses the taps that follow those of the one before.
struct Phases {
    count: i64,
    /// The first phase's highest tap, and the distance between its taps.
    last_tap: i64,
    tap_step: i64,
    /// Has no taps if none reaches these phases.
    slide: Slide,
}

/// `stated` has the amount to cut from the front as `low`, and the size of the result as `steps`.
fn phases(e: &mut Emitter, stated: &Slide, size: &Size) -> Vec<Phases> {
    let Slide { taps, stride, dilation, .. } = *stated;
    let tap_step = (1..=stride).find(|step| step * dilation % stride == 0).unwrap_or(stride);
    let skipped = e.floor_div(&stated.low, stride);
    let steps = e.ceil_div(&(&stated.low + &stated.steps), &stride.into()) - &skipped;
    let mut runs: Vec<Phases> = Vec::new();
    for phase in 0..stride {
        let first_tap = (0..tap_step.min(taps)).find(|tap| tap * dilation % stride == phase);
        let used = first_tap.map_or(0, |first| (taps - 1 - first) / tap_step + 1);
        let last_tap = first_tap.map_or(0, |first| first + (used - 1) * tap_step);
        let low = Size::from(last_tap * dilation / stride) - &skipped;
        let continues = |run: &Phases| {
            run.slide.taps == used && run.slide.low == low && (used == 0 || run.last_tap + run.count == last_tap)
        };
        if let Some(run) = runs.last_mut().filter(|run| continues(run)) {
            run.count += 1;
            continue;
        }
        let dilation = tap_step * dilation / stride;
        let high = steps.clone() + (used - 1) * dilation - size - &low;
        let slide = Slide { taps: used, stride: 1, dilation, low, high, overhang: 0.into(), steps: steps.clone() };
        runs.push(Phases { count: 1, last_tap, tap_step, slide });
    }
    runs
}

/// The stated slides, with the result's size as `steps` and the amount to cut from its front as `low`.
fn extents(e: &mut Emitter, n: &Node, x: &Tensor, taps: &[i64]) -> Result<Vec<Slide>> {
    let (mut slides, mode) = (window::stated(n, taps)?, window::auto_pad(n)?);
    let extra = window::entries(n, "output_padding", taps.len(), 0)?;
    let wanted = n.ints("output_shape")?.unwrap_or_default();
    ensure!([0, taps.len(), x.rank()].contains(&wanted.len()), "'output_shape' must have {} entries", taps.len());
    for (axis, (slide, size)) in slides.iter_mut().zip(&x.dims[2..]).enumerate() {
        let full = (size.clone() - 1) * slide.stride + (slide.span() + extra[axis]);
        let fixed = match wanted.len() {
            0 => mode.starts_with("SAME").then(|| size.clone() * slide.stride),
            length => Some(wanted[length - taps.len() + axis].into()),
        };
        slide.steps = fixed.clone().unwrap_or_else(|| &full - &slide.low - &slide.high);
        e.require_sizes(std::slice::from_ref(&slide.steps))?;
        if let Some(fixed) = fixed {
            let excess = e.at_least(&(full - fixed), &0.into());
            slide.low = e.floor_div(&(excess + i64::from(mode != "SAME_UPPER")), 2);
        }
    }
    Ok(slides)
}

struct Operands {
    x: Tensor,
    /// By group, channel, filter and taps.
    weights: Tensor,
    groups: i64,
    /// Of the sums.
    element: Element,
}

impl Operands {
    /// The phases `chosen` along the first axes and all along the others, by batch, filter, phases and steps.
    fn all_phases(&self, e: &mut Emitter, chosen: &[&Phases], rest: &[Vec<Phases>]) -> Result<Tensor> {
        let Some((runs, rest)) = rest.split_first() else { return Ok(self.convolve(e, chosen)) };
        let parts = runs.iter().map(|run| self.all_phases(e, &[chosen, &[run]].concat(), rest));
        let parts: Vec<Tensor> = parts.collect::<Result<_>>()?;
        e.concat(&parts.iter().collect::<Vec<_>>(), 2 + chosen.len())
    }

    fn convolve(&self, e: &mut Emitter, runs: &[&Phases]) -> Tensor {
        let (rank, element) = (runs.len(), self.element);
        let (groups, channels, filters) = (&self.weights.dims[..1], &self.weights.dims[1..2], &self.weights.dims[2..3]);
        let each = |size: fn(&Phases) -> Size| runs.iter().map(|run| size(run)).collect::<Vec<_>>();
        let (counts, taps) = (each(|run| run.count.into()), each(|run| run.slide.taps.into()));
        let dims =
            [&self.x.dims[..1], &[&groups[0] * &filters[0]], &counts, &each(|run| run.slide.steps.clone())].concat();
        if taps.iter().any(|taps| taps.is(0)) {
            return e.zeros(element, &dims);
        }
        let tap = |(axis, run): (usize, &&Phases)| {
            AffineExpr::dim(1 + axis) + AffineExpr::dim(3 + rank + axis) * -run.tap_step + run.last_tap
        };
        let reads = [0, 2 + rank, 1 + rank].map(AffineExpr::dim).into_iter().chain(runs.iter().enumerate().map(tap));
        // Filters come after phases, so that interleaving the phases moves whole rows of channels.
        let weights = e.view(&self.weights, &[groups, &counts, filters, channels, &taps].concat(), reads);
        let weights = e.regroup(&weights, 0..2 + rank, &[Size::product(&weights.dims[..2 + rank])]);
        let slides: Vec<Slide> = runs.iter().map(|run| run.slide.clone()).collect();
        let sums = slide_filters(e, &self.x, &weights, self.groups, &slides, element);
        let by_phase = e.regroup(&sums, 1..2, &[groups, &counts, filters].concat());
        let order: Vec<usize> = [0, 1, 2 + rank].into_iter().chain(2..2 + rank).chain(3 + rank..3 + 2 * rank).collect();
        let by_filter = e.transpose(&by_phase, &order);
        e.reshape(&by_filter, &dims)
    }
}

fn conv_transpose(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let [x, weights] = n.pair()?;
    let (groups, weights, taps) = kernel(e, n, x, weights)?;
    let mut dims = x.dims.clone();
    dims[1] = e.require_equal(&dims[1], &weights.dims[0], "the input's and the weights' channels")?;
    let x = e.tensor(x.value, x.element, dims);
    let slides = extents(e, n, &x, &taps)?;
    let sums = spread_filters(e, &x, &weights, groups, &slides, x.element.widened())?;
    let biased = with_bias(e, sums, n.optional(2))?;
    e.cast(&biased, x.element)
}

/// The sums, for weights by channel, filter and taps, and for slides as [`extents`] gives them.
pub fn spread_filters(
    e: &mut Emitter,
    x: &Tensor,
    weights: &Tensor,
    groups: i64,
    slides: &[Slide],
    element: Element,
) -> Result<Tensor> {
    ensure!(
        slides.iter().all(|slide| slide.stride <= LARGEST_STRIDE),
        "a stride beyond {LARGEST_STRIDE} is not supported"
    );
    let (rank, channels) = (slides.len(), share(e, &x.dims[1], groups, "the number of channels")?);
    let weights = e.regroup(weights, 0..1, &[groups.into(), channels]);
    let runs: Vec<Vec<Phases>> = slides.iter().zip(&x.dims[2..]).map(|(slide, size)| phases(e, slide, size)).collect();
    let operands = Operands { x: x.clone(), weights, groups, element };
    let separate = operands.all_phases(e, &[], &runs)?;

    let order: Vec<usize> = (0..2).chain((2..2 + rank).flat_map(|phase| [phase + rank, phase])).collect();
    let paired = e.transpose(&separate, &order);
    let merged: Vec<Size> = paired.dims[2..].chunks(2).map(Size::product).collect();
    let interleaved = e.regroup(&paired, 2..paired.rank(), &merged);
    let mut window = Slice::whole(&interleaved.dims);
    for (axis, slide) in slides.iter().enumerate() {
        window.offsets[2 + axis] = &slide.low - &(e.floor_div(&slide.low, slide.stride) * slide.stride);
        window.sizes[2 + axis] = slide.steps.clone();
    }
    Ok(e.slice(&interleaved, &window))
}
