//! The geometry that convolutions and pools share.

use crate::onnx::emit::{Emitter, Tensor};
use crate::onnx::node::{Node, ensure};
use tilery_dialects::symbolic::Size;
use tilery_ir::{AffineExpr, Result, Value};

/// How a window slides along one axis.
#[derive(Clone)]
pub struct Slide {
    pub taps: i64,
    pub stride: i64,
    pub dilation: i64,
    pub low: Size,
    pub high: Size,
    /// How far the last window reaches beyond the padding, when the number of steps is rounded up.
    pub overhang: Size,
    pub steps: Size,
}

impl Slide {
    /// The distance that one window covers.
    pub fn span(&self) -> i64 {
        (self.taps - 1) * self.dilation + 1
    }

    /// The position in the padded input, from the loops over steps and over taps.
    pub fn read(&self, step_loop: usize, tap_loop: usize) -> AffineExpr {
        AffineExpr::dim(step_loop) * self.stride + AffineExpr::dim(tap_loop) * self.dilation
    }
}

/// An attribute with `count` entries, each at least `least`, which is also the default.
pub fn entries(n: &Node, name: &str, count: usize, least: i64) -> Result<Vec<i64>> {
    let list = n.ints(name)?.filter(|list| !list.is_empty()).unwrap_or_else(|| vec![least; count]);
    ensure!(list.len() == count, "'{name}' must have {count} entries, not {}", list.len());
    ensure!(list.iter().all(|entry| (least..1 << 31).contains(entry)), "'{name}' cannot be {list:?}");
    Ok(list)
}

pub fn spatial_rank(x: &Tensor) -> Result<usize> {
    ensure!(x.rank() > 2, "its input needs a batch, channels and at least one more axis, but has {} in all", x.rank());
    Ok(x.rank() - 2)
}

pub fn auto_pad(n: &Node) -> Result<&'static str> {
    n.choice("auto_pad", &["NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER"])
}

/// The slides as the attributes state them, with no steps yet.
pub fn stated(n: &Node, taps: &[i64]) -> Result<Vec<Slide>> {
    let rank = taps.len();
    let (strides, dilations) = (entries(n, "strides", rank, 1)?, entries(n, "dilations", rank, 1)?);
    let pads = if auto_pad(n)? == "NOTSET" { entries(n, "pads", 2 * rank, 0)? } else { vec![0; 2 * rank] };
    ensure!(taps.iter().all(|taps| (1..1 << 31).contains(taps)), "the kernel cannot have the shape {taps:?}");
    let slide = |axis: usize| Slide {
        taps: taps[axis],
        stride: strides[axis],
        dilation: dilations[axis],
        low: pads[axis].into(),
        high: pads[rank + axis].into(),
        overhang: 0.into(),
        steps: 0.into(),
    };
    Ok((0..rank).map(slide).collect())
}

/// The slides of a window of `taps` over the axes of `x` that follow its channels.
pub fn slides(e: &mut Emitter, n: &Node, x: &Tensor, taps: &[i64]) -> Result<Vec<Slide>> {
    let (mut slides, mode, zero) = (stated(n, taps)?, auto_pad(n)?, Size::from(0));
    for (slide, size) in slides.iter_mut().zip(&x.dims[2..]) {
        let (stride, span) = (Size::from(slide.stride), slide.span());
        let reach = |steps: &Size| (steps.clone() - 1) * &stride + span;
        if mode.starts_with("SAME") {
            slide.steps = e.ceil_div(size, &stride);
            let total = e.at_least(&(reach(&slide.steps) - size), &zero);
            let half = e.floor_div(&total, 2);
            (slide.low, slide.high) =
                if mode == "SAME_UPPER" { (half.clone(), total - half) } else { (total - &half, half) };
            continue;
        }
        let room = size + &slide.low + &slide.high - span;
        if n.flag("ceil_mode", false)? {
            // No window may start in the padding at the end.
            let (rounded, starts) = (e.ceil_div(&room, &stride) + 1, e.ceil_div(&(size + &slide.low), &stride));
            slide.steps = e.at_most(&rounded, &starts);
            slide.overhang = e.at_least(&(reach(&slide.steps) - span - room), &zero);
        } else {
            slide.steps = e.floor_div(&room, slide.stride) + 1;
        }
        let message = format!("its window, {span} wide, does not fit into the size {}", e.describe(size));
        e.require_at_most(&1.into(), &slide.steps, &message)?;
    }
    Ok(slides)
}

/// Pads the last axes of `x` so that every window lies inside.
pub fn padded(e: &mut Emitter, x: &Tensor, slides: &[Slide], value: Value) -> Tensor {
    let (mut low, mut high) =
        (vec![Size::from(0); x.rank() - slides.len()], vec![Size::from(0); x.rank() - slides.len()]);
    low.extend(slides.iter().map(|slide| slide.low.clone()));
    high.extend(slides.iter().map(|slide| &slide.high + &slide.overhang));
    e.pad(x, &low, &high, value)
}
