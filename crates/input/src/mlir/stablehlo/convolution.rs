//! `stablehlo.convolution`, as one contraction over the padded input.

use super::movement::{Padding, constants, reversed, spread};
use super::products::contract;
use super::windows::window_count;
use super::{Lowered, host};
use crate::mlir::checked;
use tilery_dialects::arith::ArithBuilder;
use tilery_dialects::stablehlo::Convolution;
use tilery_dialects::symbolic::{self, Size};
use tilery_dialects::tensor::Slice;
use tilery_ir::{AffineExpr, AffineMap, Builder, Op, Value};

/// The input or the kernel: how it is padded, and then the parts that each axis is split into and how they are read.
struct Side {
    tensor: Value,
    sizes: Vec<Size>,
    padding: Padding,
    parts: Vec<Vec<(Size, AffineExpr)>>,
}

impl Side {
    fn of(b: &Builder, tensor: Value) -> Self {
        let sizes = symbolic::dims(b, tensor);
        let padding = Padding::of_pairs(&vec![0.into(); 2 * sizes.len()], vec![1.into(); sizes.len()]);
        Self { tensor, padding, parts: vec![Vec::new(); sizes.len()], sizes }
    }

    fn read_whole(&mut self, axis: usize, position: AffineExpr) {
        self.parts[axis] = vec![(self.sizes[axis].clone(), position)];
    }

    /// Splits the axis into the groups, which the loop `group` runs over, if there are several.
    fn read_grouped(&mut self, b: &mut Builder, axis: usize, groups: i64, group: usize) {
        let (size, position) = self.parts[axis].remove(0);
        self.parts[axis].extend((groups > 1).then(|| (groups.into(), AffineExpr::dim(group))));
        self.parts[axis].push((host::divide(b, &size, &groups.into()), position));
    }

    /// An axis that would be read backwards is reversed instead, so that weights are read in order.
    fn build(self, b: &mut Builder, loops: usize, backwards: &[AffineExpr]) -> (Value, AffineMap) {
        let element = b.ty(self.tensor).element().clone();
        let zero = b.number(0.0, &element);
        let padded = self.padding.apply(b, self.tensor, zero);
        let (sizes, reads): (Vec<Size>, Vec<AffineExpr>) = self.parts.concat().into_iter().unzip();
        let split = checked::reshape(b, padded, &sizes);
        let axes: Vec<usize> = (0..reads.len()).filter(|&axis| backwards.contains(&reads[axis])).collect();
        (reversed(b, split, &axes), AffineMap::new(loops, reads))
    }
}

/// A transposed convolution along one axis, without products by the gaps in its input. The results whose positions
/// have one remainder by the dilation, a phase, meet the input only at every `step`th tap. So the kernel is
/// split into `[taps, step]`, and the result into `[rows, step]`.
struct Phases {
    step: i64,
    taps: i64,
    rows: Size,
    /// How many results come before the first that is wanted, and the input's padding that goes with that.
    surplus: i64,
    low: i64,
}

impl Phases {
    fn of(b: &mut Builder, step: i64, taps: &Size, low: &Size, count: &Size) -> Option<Self> {
        let (taps, low) = (taps.as_constant().filter(|&taps| step > 1 && taps >= step)?, low.as_constant()?);
        let surplus = (step - 1 - low).rem_euclid(step);
        let rows = host::divide(b, &(count.clone() + (surplus + step - 1)), &step.into());
        Some(Self { step, taps: (taps - 1) / step + 1, rows, surplus, low: (low + surplus + 1) / step - 1 })
    }
}

/// One spatial axis.
struct Slide {
    low: Size,
    high: Size,
    padded: Size,
    count: Size,
    phases: Option<Phases>,
}

fn slides(b: &mut Builder, op: Op, conv: &Convolution, input: &Side, kernel: &Side) -> Vec<Slide> {
    let pairs = b.operands(op).get(2).copied().map_or_else(|| constants(&conv.padding), |list| host::sizes_in(b, list));
    let slide = |(at, pair): (usize, &[Size])| {
        let (step, stride, dilation) = (conv.input_dilations[at], conv.strides[at], conv.kernel_dilations[at]);
        let (low, high, taps) = (pair[0].clone(), pair[1].clone(), &kernel.sizes[conv.kernel[at + 2]]);
        let padded = spread(b, &input.sizes[conv.input[at + 2]], &step.into()) + &low + &high;
        let count = window_count(b, &padded, taps, dilation, stride);
        let phases = if (stride, dilation) == (1, 1) { Phases::of(b, step, taps, &low, &count) } else { None };
        Slide { low, high, padded, count, phases }
    };
    pairs.chunks(2).enumerate().map(slide).collect()
}

pub(super) fn convolution(b: &mut Builder, op: Op) -> Lowered {
    let conv = Convolution::of(b, op)?;
    let flipped = conv.kernel[2..].iter().zip(&conv.reversed).filter(|(_, flag)| **flag != 0).map(|(&axis, _)| axis);
    let (input, kernel) = (b.operand(op, 0), b.operand(op, 1));
    let kernel = reversed(b, kernel, &flipped.collect::<Vec<_>>());
    let (mut input, mut kernel, rank) = (Side::of(b, input), Side::of(b, kernel), conv.input.len());
    let (slides, groups) = (slides(b, op, &conv, &input, &kernel), conv.groups.max(conv.batch_groups));

    // The first loops are the parts of the result's axes.
    let mut parts = vec![Vec::new(); rank];
    parts[conv.output[0]].push(host::divide(b, &input.sizes[conv.input[0]], &conv.batch_groups.into()));
    parts[conv.output[1]].extend((groups > 1).then(|| Size::from(groups)));
    parts[conv.output[1]].push(host::divide(b, &kernel.sizes[conv.kernel[0]], &groups.into()));
    for (slide, &axis) in slides.iter().zip(&conv.output[2..]) {
        parts[axis] = slide
            .phases
            .as_ref()
            .map_or(vec![slide.count.clone()], |phases| vec![phases.rows.clone(), phases.step.into()]);
    }
    let first_loop = |axis: usize| parts[..axis].iter().map(Vec::len).sum::<usize>();
    // The reductions come in the order of the kernel's axes, without its output features.
    let reduction = |axis: usize| AffineExpr::dim(first_loop(rank) + axis - usize::from(axis > conv.kernel[0]));

    let group = first_loop(conv.output[1]);
    input.read_whole(conv.input[0], AffineExpr::dim(first_loop(conv.output[0])));
    input.read_whole(conv.input[1], reduction(conv.kernel[1]));
    kernel.read_whole(conv.kernel[0], AffineExpr::dim(group + usize::from(groups > 1)));
    kernel.read_whole(conv.kernel[1], reduction(conv.kernel[1]));
    // Each group of the result's features reads its own part of either the input's batch or its features.
    input.read_grouped(b, conv.input[usize::from(conv.batch_groups == 1)], groups, group);
    kernel.read_grouped(b, conv.kernel[0], groups, group);

    let merged: Vec<Size> = parts.iter().map(Size::product).collect();
    let (mut wanted, mut backwards) = (Slice::whole(&merged), Vec::new());
    for (at, slide) in slides.into_iter().enumerate() {
        let [from, tap, to] = [&conv.input, &conv.kernel, &conv.output].map(|axes| axes[at + 2]);
        let position = AffineExpr::dim(first_loop(to)) * conv.strides[at] + reduction(tap) * conv.kernel_dilations[at];
        let Some(Phases { step, taps, rows, surplus, low }) = slide.phases else {
            (input.padding.low[from], input.padding.high[from]) = (slide.low, slide.high);
            input.padding.steps[from] = conv.input_dilations[at].into();
            input.parts[from].push((slide.padded, position));
            kernel.read_whole(tap, reduction(tap));
            continue;
        };
        let (padded, phase) = (rows + (taps - 1), AffineExpr::dim(first_loop(to) + 1));
        (input.padding.low[from], input.padding.high[from]) = (low.into(), &padded - &input.sizes[from] - low);
        input.parts[from].push((padded, position));
        kernel.padding.high[tap] = Size::from(taps * step) - &kernel.sizes[tap];
        kernel.parts[tap] = vec![(taps.into(), reduction(tap)), (step.into(), phase.clone())];
        backwards.push(phase);
        (wanted.offsets[to], wanted.sizes[to]) = (surplus.into(), slide.count);
    }
    let inputs = [input, kernel].map(|side| side.build(b, first_loop(rank) + rank - 1, &backwards));
    let sums = contract(b, op, inputs, &parts.concat())?;
    let sums = checked::reshape(b, sums, &merged);
    Ok(checked::extract_slice(b, sums, &wanted))
}
