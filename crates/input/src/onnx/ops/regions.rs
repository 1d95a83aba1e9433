//! Pools over regions of interest. Every bin loops as often as the largest needs, and drops what is not its own.

use super::interpolation::{Border, Filter, blend};
use super::{OnnxOp, op, window};
use crate::onnx::element::Element;
use crate::onnx::emit::point::{Int, Point};
use crate::onnx::emit::scalar::{AT_LEAST, AT_MOST, GREATER, LESS, Real};
use crate::onnx::emit::{Emitter, Reduction, Tensor};
use crate::onnx::node::{Node, ensure, missing};
use std::ops::Add;
use tilery_dialects::math;
use tilery_dialects::symbolic::Size;
use tilery_ir::Result;

pub const OPS: &[OnnxOp] = &[
    op("RoiAlign", 10, align)
        .with("coordinate_transformation_mode mode output_height output_width sampling_ratio spatial_scale")
        .limited("A bin takes at most 4096 samples along an axis."),
    op("MaxRoiPool", 1, max_pool).with("pooled_shape spatial_scale"),
];

const MOST_SAMPLES: i64 = 1 << 12;

/// The images, and the regions with `width` numbers each.
fn operands(e: &mut Emitter, n: &Node, width: i64) -> Result<(Tensor, Tensor)> {
    let (x, regions) = (n.float_input(0)?, n.float_input(1)?);
    ensure!(x.rank() == 4 && regions.rank() == 2, "it needs images of 4 dimensions and regions of 2");
    Ok((x.clone(), e.require_shape(regions, &[regions.dims[0].clone(), width.into()], "the regions")?))
}

fn require_images(
    e: &mut Emitter,
    x: &Tensor,
    regions: &Tensor,
    image: impl for<'f> Fn(&Point<'f>) -> Int<'f>,
) -> Result<()> {
    let message = format!("a region's image is out of range for the batch size {}", e.describe(&x.dims[0]));
    e.require_everywhere(&regions.dims[..1], &message, |p| image(p).is_within(p.size(&x.dims[0])))
}

/// The greatest `count` over `dims`, on the host.
fn greatest(e: &mut Emitter, dims: &[Size], element: Element, count: impl for<'f> Fn(&Point<'f>) -> Real<'f>) -> Size {
    let most = e.fold_points([&[], dims], element, Reduction::MAX, |p| p.real(count(p).index()).to(element));
    let most = e.tabulate(&[], Element::I64, |p| p.read(&most, &[]).index().to(Element::I64));
    let most = e.element_at(&most, &[]);
    let most = e.size_of(most);
    e.at_least(&most, &1.into())
}

struct Alignment {
    regions: Tensor,
    bins: [i64; 2],
    scale: f64,
    is_centred: bool,
    samples: Option<i64>,
}

impl Alignment {
    /// The start of the point's region along an axis, the extent of a bin and the samples in it.
    fn along<'f>(&self, p: &Point<'f>, axis: usize) -> [Real<'f>; 3] {
        let [start, end] = [1, 3].map(|column| {
            let corner = p.read(&self.regions, &[p.at[0], p.int(column - axis as i64)]) * self.scale;
            if self.is_centred { corner - 0.5 } else { corner }
        });
        let bin = if self.is_centred { end - start } else { (end - start).max(1.0) } / self.bins[axis] as f64;
        [start, bin, self.samples.map_or_else(|| bin.ceil(), |samples| p.number(samples as f64))]
    }
}

fn align(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let (x, regions) = operands(e, n, 4)?;
    let images = e.require_shape(n.input(2)?, &regions.dims[..1], "the batch indices")?;
    require_images(e, &x, &regions, |p| p.read_int(&images, &p.at))?;
    let (bins, wide) = ([n.int("output_height", 1)?, n.int("output_width", 1)?], x.element.widened());
    ensure!(bins.iter().all(|bins| (1..1 << 31).contains(bins)), "its result cannot have the sizes {bins:?}");
    let dims = [regions.dims[0].clone(), x.dims[1].clone(), bins[0].into(), bins[1].into()];
    let modes = if n.opset < 16 { ["output_half_pixel", "half_pixel"] } else { ["half_pixel", "output_half_pixel"] };
    let alignment = Alignment {
        regions,
        bins,
        scale: n.float("spatial_scale", 1.0)?,
        is_centred: n.choice("coordinate_transformation_mode", &modes)? == "half_pixel",
        samples: Some(n.int("sampling_ratio", 0)?).filter(|&samples| samples > 0),
    };
    let samples = [0, 1].map(|axis| match alignment.samples {
        Some(samples) => samples.into(),
        None => greatest(e, &dims[..1], wide, |p| alignment.along(p, axis)[2]),
    });
    for count in &samples {
        e.require_at_most(count, &MOST_SAMPLES.into(), &format!("a bin needs more than {MOST_SAMPLES} samples"))?;
    }
    let averages = n.choice("mode", &["avg", "max"])? == "avg";
    let reduction = if averages { Reduction::SUM } else { Reduction::MAX };
    let pooled = e.fold_points([&dims, &samples], wide, reduction, |p| {
        let (mut taps, mut is_inside, mut is_own) = (Vec::new(), Vec::new(), Vec::new());
        for axis in 0..2 {
            let ([start, bin, count], sample) = (alignment.along(p, axis), p.real(p.at[4 + axis]));
            let (coordinate, size) =
                (start + p.real(p.at[2 + axis]) * bin + (sample + 0.5) * bin / count, &x.dims[2 + axis]);
            is_own.push(sample.is(LESS, count));
            is_inside.push(coordinate.is(AT_LEAST, -1.0) & coordinate.is(AT_MOST, p.length(size)));
            taps.push(Filter::Linear.taps(p, coordinate.max(0.0).min(p.length(size) - 1.0), size, Border::Edge));
        }
        let outer = [p.read_int(&images, &p.at[..1]), p.at[1]];
        let value = blend(p, &x, &outer, &taps, if averages { Add::add } else { Real::max });
        let dropped = if averages { 0.0 } else { f64::NEG_INFINITY };
        p.all(is_own).real(p.all(is_inside).real(value, 0.0), dropped).to(wide)
    });
    let counts = e.tabulate(&[dims[0].clone(), 1.into(), 1.into(), 1.into()], wide, |p| {
        (alignment.along(p, 0)[2].max(0.0) * alignment.along(p, 1)[2].max(0.0)).to(wide)
    });
    e.formula(&[&pooled, &counts], x.element, |x| {
        x[1].when(GREATER, 0.0, if averages { x[0] / x[1] } else { x[0] }, 0.0)
    })
}

struct Binning {
    regions: Tensor,
    bins: Vec<i64>,
    scale: f64,
    sizes: Vec<Size>,
}

impl Binning {
    /// The first position of a bin of the point's region along an axis, and how many it has.
    fn span<'f>(&self, p: &Point<'f>, axis: usize, bin: Int<'f>) -> [Real<'f>; 2] {
        let [first, last] = [2, 4].map(|column| {
            (p.read(&self.regions, &[p.at[0], p.int(column - axis as i64)]) * self.scale).apply(&math::ROUND)
        });
        let (extent, bin) = ((last - first + 1.0).max(1.0) / self.bins[axis] as f64, p.real(bin));
        let [start, end] = [(bin * extent).floor(), ((bin + 1.0) * extent).ceil()]
            .map(|bound| (bound + first).max(0.0).min(p.length(&self.sizes[axis])));
        [start, end - start]
    }
}

fn max_pool(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let (x, regions) = operands(e, n, 5)?;
    n.ints("pooled_shape")?.ok_or_else(|| missing("pooled_shape"))?;
    let (bins, wide) = (window::entries(n, "pooled_shape", 2, 1)?, x.element.widened());
    require_images(e, &x, &regions, |p| p.read(&regions, &[p.at[0], p.int(0)]).index())?;
    let dims = [regions.dims[0].clone(), x.dims[1].clone(), bins[0].into(), bins[1].into()];
    let binning = Binning { regions, bins, scale: n.float("spatial_scale", 1.0)?, sizes: x.dims[2..].to_vec() };
    let windows = [0, 1].map(|axis| {
        greatest(e, &[dims[0].clone(), dims[2 + axis].clone()], wide, |p| binning.span(p, axis, p.at[1])[1])
    });
    let pooled = e.fold_points([&dims, &windows], wide, Reduction::MAX, |p| {
        let spans = [0, 1].map(|axis| binning.span(p, axis, p.at[2 + axis]));
        let [row, column] = [0, 1].map(|axis| spans[axis][0].index() + p.at[4 + axis]);
        let value = p.read(&x, &[p.read(&binning.regions, &[p.at[0], p.int(0)]).index(), p.at[1], row, column]);
        let is_own = p.all([0, 1].map(|axis| p.real(p.at[4 + axis]).is(LESS, spans[axis][1])));
        p.all(spans.map(|span| span[1].is(GREATER, 0.0))).real(is_own.real(value, f64::NEG_INFINITY), 0.0).to(wide)
    });
    e.cast(&pooled, x.element)
}
