//! Sampling at coordinates that a tensor holds: `GridSample`, `AffineGrid` and `DeformConv`.

use super::convolution::{FIXED_KERNEL, kernel, with_bias};
use super::interpolation::{Border, Filter, blend};
use super::rearrange::share;
use super::{OnnxOp, op, window};
use crate::onnx::element::Element;
use crate::onnx::emit::scalar::EQUAL;
use crate::onnx::emit::{Emitter, Tensor};
use crate::onnx::node::{Node, ensure};
use std::ops::Add;
use tilery_dialects::symbolic::Size;
use tilery_ir::{AffineExpr, Result};

pub const OPS: &[OnnxOp] = &[
    op("GridSample", 16, grid_sample).with("align_corners mode padding_mode"),
    op("AffineGrid", 20, affine_grid).with("align_corners"),
    op("DeformConv", 19, deformable_convolution)
        .with("dilations group kernel_shape offset_group pads strides")
        .limited(FIXED_KERNEL),
];

fn grid_sample(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let (x, grid, at_centres) = (n.input(0)?, n.float_input(1)?, n.flag("align_corners", false)?);
    let rank = window::spatial_rank(x)?;
    ensure!(grid.rank() == x.rank(), "its input has {} dimensions, but its grid has {}", x.rank(), grid.rank());
    let grid =
        e.require_shape(grid, &[&x.dims[..1], &grid.dims[1..=rank], &[(rank as i64).into()]].concat(), "the grid")?;
    let filter = match n.choice("mode", &["linear", "bilinear", "nearest", "cubic", "bicubic"])? {
        "linear" | "bilinear" => Filter::Linear,
        "nearest" => Filter::Nearest,
        _ => Filter::Cubic(-0.75),
    };
    let border = match n.choice("padding_mode", &["zeros", "border", "reflection"])? {
        "zeros" => Border::Zeros,
        "border" => Border::Edge,
        _ => Border::Mirror { at_centres },
    };
    x.dims[2..].iter().try_for_each(|size| e.require_at_most(&1.into(), size, "it cannot sample an empty axis"))?;
    let dims = [&grid.dims[..1], &x.dims[1..2], &grid.dims[1..=rank]].concat();
    let is_exact = filter == Filter::Nearest && grid.element != Element::F64;
    let element = match x.element.is_float() && grid.element != Element::F64 || is_exact {
        true => x.element,
        false => Element::F64,
    };
    let samples = e.tabulate(&dims, element, |p| {
        let taps = |axis: usize| {
            // The grid lists the last axis first.
            let entry = p.int((rank - 1 - axis) as i64);
            let (given, size) = (p.read(&grid, &[&p.at[..1], &p.at[2..], &[entry]].concat()), &x.dims[2 + axis]);
            let coordinate = match at_centres {
                true => (given + 1.0) / 2.0 * (p.length(size) - 1.0),
                false => ((given + 1.0) * p.length(size) - 1.0) / 2.0,
            };
            filter.taps(p, coordinate, size, border)
        };
        let axes: Vec<_> = (0..rank).map(taps).collect();
        if !is_exact {
            return blend(p, x, &p.at[..2], &axes, Add::add).to(element);
        }
        let at: Vec<_> = p.at[..2].iter().copied().chain(axes.iter().map(|taps| taps[0].position)).collect();
        p.all(axes.iter().filter_map(|taps| taps[0].is_inside)).or_zero(p.element(x, &at))
    });
    e.cast(&samples, x.element)
}

fn affine_grid(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let (sizes, at_centres) = (e.sizes(n.input(1)?)?, n.flag("align_corners", false)?);
    ensure!(matches!(sizes.len(), 4 | 5), "it needs 4 or 5 sizes, not {}", sizes.len());
    e.require_sizes(&sizes)?;
    let rank = sizes.len() as i64 - 2;
    let theta = e.require_shape(n.float_input(0)?, &[sizes[0].clone(), rank.into(), (rank + 1).into()], "theta")?;
    Ok(e.tabulate(&[&theta.dims[..1], &sizes[2..], &[rank.into()]].concat(), theta.element, |p| {
        let entry = |column: i64| p.read(&theta, &[p.at[0], p.at[1 + rank as usize], p.int(column)]);
        let term = |column: i64| {
            let axis = (rank - column) as usize;
            let (at, size) = (p.real(p.at[axis]), p.length(&sizes[1 + axis]));
            let fraction = if at_centres { size.when(EQUAL, 1.0, 0.0, at / (size - 1.0)) } else { (at + 0.5) / size };
            entry(column) * (fraction * 2.0 - 1.0)
        };
        (0..rank).map(term).fold(entry(rank), Add::add).to(theta.element)
    }))
}

/// Samples what each tap sees, and multiplies that by the weights as matrices.
fn deformable_convolution(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let [x, weights] = n.pair()?;
    let (groups, weights, taps) = kernel(e, n, n.float_input(0)?, weights)?;
    let (rank, offset_groups) = (taps.len(), n.int("offset_group", 1)?);
    ensure!((1..1 << 31).contains(&offset_groups), "it cannot have {offset_groups} groups of offsets");
    let channels =
        e.require_equal(&x.dims[1], &(weights.dims[1].clone() * groups), "the input's and the weights' channels")?;
    let filters = share(e, &weights.dims[0], groups, "the number of filters")?;
    let members = share(e, &channels, offset_groups, "the number of channels")?;
    let slides = window::slides(e, n, x, &taps)?;
    let (taps, steps) = (&weights.dims[2..], slides.iter().map(|slide| slide.steps.clone()).collect::<Vec<_>>());
    let per_tap = |entries: i64| [&x.dims[..1], &[Size::product(taps) * offset_groups * entries], &steps].concat();
    let offsets = e.require_shape(n.float_input(2)?, &per_tap(rank as i64), "the offsets")?;
    let mask = n.optional(4).map(|mask| e.require_shape(mask, &per_tap(1), "the mask")).transpose()?;

    let (dims, wide) =
        ([&x.dims[..1], &[offset_groups.into(), members.clone()], taps, &steps].concat(), x.element.widened());
    let seen = e.tabulate(&dims, wide, |p| {
        let (tap, step) = p.at[3..].split_at(rank);
        let number = p.at[1] * p.size(&Size::product(taps)) + p.flat(tap, taps);
        let around = |axis: usize| {
            let slide = &slides[axis];
            let regular = step[axis] * slide.stride + tap[axis] * slide.dilation - p.size(&slide.low);
            let offset = p.read(&offsets, &[&[p.at[0], number * rank as i64 + axis as i64], step].concat());
            Filter::Linear.taps(p, p.real(regular) + offset, &x.dims[2 + axis], Border::Zeros)
        };
        let outer = [p.at[0], p.at[1] * p.size(&members) + p.at[2]];
        let sample = blend(p, x, &outer, &(0..rank).map(around).collect::<Vec<_>>(), Add::add);
        mask.as_ref().map_or(sample, |mask| sample * p.read(mask, &[&[p.at[0], number], step].concat())).to(wide)
    });
    let (depth, places) = (Size::product(&weights.dims[1..]), Size::product(&steps));
    let seen = e.reshape(&seen, &[x.dims[0].clone(), groups.into(), depth.clone(), places.clone()]);
    let matrices = e.reshape(&weights, &[groups.into(), filters.clone(), depth]);
    let factors =
        [(&matrices, [1, 2, 4].map(AffineExpr::dim).into()), (&seen, [0, 1, 4, 3].map(AffineExpr::dim).into())];
    let sums = e.contract(factors, &[x.dims[0].clone(), groups.into(), filters, places], 1, wide);
    let sums = e.reshape(&sums, &[&x.dims[..1], &weights.dims[..1], &steps].concat());
    let biased = with_bias(e, sums, n.optional(3))?;
    e.cast(&biased, x.element)
}
