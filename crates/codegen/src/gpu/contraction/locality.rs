//! Which way a factor's elements lie in memory, and how its blocks must lie in workgroup memory to use all banks.

use super::config::Read;
use super::plan::{ACCESS_BYTES, Plan};
use super::product::{COLUMNS, DEPTH, Product, ROWS};
use tilery_dialects::access::reshape_groups;
use tilery_dialects::iree_codegen::XOR_SHUFFLE;
use tilery_dialects::iree_gpu::Gpu;
use tilery_dialects::linalg::{self, Generic};
use tilery_dialects::{flow, symbolic, tensor};
use tilery_ir::{AffineMap, Attr, Attrs, Ir, Value};

const BANK_BYTES: i64 = 4;

/// Axes or loops that go through memory without gaps, from the innermost. A wrong guess costs only time.
struct Run {
    axes: Vec<usize>,
    /// Whether steps along the first are steps to the next element, rather than only to one nearby.
    is_dense: bool,
}

impl Run {
    fn of(ir: &Ir, value: Value) -> Self {
        let shape = ir.ty(value).shape();
        let plain = Self { axes: (0..shape.len()).rev().filter(|&axis| shape[axis] != 1).collect(), is_dense: true };
        let Some(op) = ir.producer(value) else { return plain };
        let Some(&source) = ir.operands(op).first().filter(|&&source| ir.ty(source).is_tensor()) else { return plain };
        let keeps_axes = [&tensor::PAD, &tensor::EXTRACT_SLICE, &tensor::CONCAT, &flow::TENSOR_TIE_SHAPE];
        if ir.is(op, &linalg::GENERIC) {
            Self::of_generic(ir, &Generic::of(ir, op), ir.position(value)).unwrap_or(plain)
        } else if ir.is(op, &flow::TENSOR_RESHAPE) {
            let (run, groups) =
                (Self::of(ir, source), reshape_groups(&symbolic::dims(ir, source), &symbolic::dims(ir, value)));
            let group_of = |axis: &usize| groups.iter().find(|(from, _)| from.contains(axis));
            let mut reached: Vec<_> = run.axes.iter().filter_map(group_of).collect();
            reached.dedup();
            let axes = reached.into_iter().flat_map(|(_, to)| to.clone().rev()).filter(|&axis| shape[axis] != 1);
            Self { axes: axes.collect(), ..run }
        } else if keeps_axes.iter().any(|def| ir.is(op, def)) && ir.ty(source).rank() == shape.len() {
            let (mut run, sizes) = (Self::of(ir, source), [source, value].map(|tensor| symbolic::dims(ir, tensor)));
            let kept = run.axes.iter().take_while(|&&axis| sizes[0][axis] == sizes[1][axis]).count();
            // A vector across a border would be masked, and so be read an element at a time.
            run.is_dense &= kept > 0 || ir.is(op, &tensor::EXTRACT_SLICE);
            run.axes.truncate(kept.max(1));
            run
        } else {
            plain
        }
    }

    /// As the input with the most long axes has it.
    fn of_generic(ir: &Ir, generic: &Generic, result: usize) -> Option<Self> {
        let inputs = generic.inputs.iter().zip(&generic.maps).filter(|(input, _)| ir.ty(**input).is_tensor());
        let long_axes = |input: Value| ir.ty(input).shape().iter().filter(|&&size| size != 1).count();
        let (&input, map) = inputs.min_by_key(|(input, _)| std::cmp::Reverse(long_axes(**input)))?;
        let run = Self::of(ir, input).through(map);
        let axes = Vec::from_iter(run.axes.iter().map_while(|&dim| generic.output_maps()[result].position_of(dim)));
        (!axes.is_empty()).then_some(Self { axes, ..run })
    }

    /// The loops of an op that reads these axes by `map`.
    fn through(self, map: &AffineMap) -> Self {
        let loops = Vec::from_iter(self.axes.iter().map_while(|&axis| map.results[axis].as_dim()));
        let Some(&innermost) = self.axes.first().filter(|_| loops.is_empty()) else {
            return Self { axes: loops, ..self };
        };
        let expr = &map.results[innermost];
        let used = Vec::from_iter((0..map.dims).filter(|&dim| expr.uses_dim(dim)));
        // Panels and packed words keep neighbours together, while windows and strides do not.
        Self {
            is_dense: self.is_dense && !expr.is_linear() && used.len() == 1,
            axes: used.into_iter().take(1).collect(),
        }
    }
}

/// How threads read a side's factor so that their accesses coalesce, in vectors of at most `widest`.
pub fn natural_read(ir: &Ir, product: &Product, side: usize, widest: i64) -> Read {
    let input = product.factors[side].input;
    let run = Run::of(ir, product.generic.inputs[input]).through(&product.generic.maps[input]);
    let is_along_depth = run.axes.first().is_none_or(|dim| !product.axes[side].contains(dim));
    let axis = if is_along_depth { DEPTH } else { side };
    Read { is_along_depth, width: if run.is_dense { product.vector_along(axis, &run.axes, widest) } else { 1 } }
}

/// The swizzle with which lanes that read a side's block in the same cycle hit different banks, if they need one.
/// It permutes whole accesses within a line of all banks, so the copy into the block is not disturbed.
pub fn swizzle(plan: &Plan, side: usize, gpu: &Gpu) -> Option<Attr> {
    let (own, instruction) = (&plan.sides[side], &plan.instruction);
    let (line, widest) =
        (gpu.banks() * BANK_BYTES / instruction.factor_bytes(), ACCESS_BYTES / instruction.factor_bytes());
    let [across, deep] = instruction.layouts[side];
    // The elements that may stay together, and how far apart those are that would meet in a bank.
    let (access, distance) = if gpu.is_cuda() && instruction.mma.is_none() && side == ROWS {
        // The threads that are served together have one row, unless a row has too few of them.
        (
            widest,
            (plan.sides[COLUMNS].teams * widest < line && own.read.is_along_depth)
                .then_some(plan.depth() * own.count)?,
        )
    } else if own.read.is_along_depth {
        (widest, plan.depth() * if across.lanes > 1 { own.interleave } else { own.count })
    } else if own.reads_matrices {
        (widest, own.tile())
    } else if instruction.is_nvidia() {
        (line / deep.lanes, plan.depth_run() * own.tile())
    } else if gpu.is_cuda() {
        (widest, own.count)
    } else {
        (widest.max(across.lanes * own.interleave), (deep.lanes > 1).then_some(plan.depth_run() * own.tile())?)
    };
    let stride = distance.max(line);
    let fits = line % access == 0 && stride % line == 0 && own.tile() * plan.depth() % line == 0;
    let params = Attrs::default().with("row_width", line).with("access_width", access).with("row_stride", stride);
    (fits && access < line.min(distance)).then(|| XOR_SHUFFLE.attr(params))
}
