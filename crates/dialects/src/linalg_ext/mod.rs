//! Structured ops whose elements cannot be computed one at a time. Each is the last op of a dispatch of its own.
//!
//! They have the names and syntax of IREE's `iree_linalg_ext` dialect, and take more: several tensors at once,
//! windows that do not span their axes, and scans from the back. A Fourier transform is built from generics.

mod build;
mod fft;
pub mod imported;
pub mod serial;
mod verify;

pub use build::{exclusive_scan, scan, scatter, sort, suppress, top_k};
pub use fft::fft;
pub use verify::{Axis, agreeing_axes};

use crate::linalg::{INS_OUTS, STRUCTURED_OPERANDS, inputs, outputs};
use tilery_ir::definition::{ANY, AttrKind, Port, TENSOR, attr, many, optional_attr};
use tilery_ir::{Dialect, Ir, Op, OpDef, Traits, Value};

const fn structured(name: &'static str, summary: &'static str) -> OpDef {
    const RESULTS: &[Port] = &[many("results", TENSOR)];
    OpDef::new(name, summary)
        .with(Traits::RECURSIVE_EFFECTS.and(Traits::SINGLE_BLOCK).and(Traits::SELF_CONTAINED))
        .operands(STRUCTURED_OPERANDS)
        .results(RESULTS)
        .regions(&["region"])
        .directives(&[INS_OUTS])
}

crate::define_ops! { OPS:
    /// See [`Scatter`]. The region takes the updates' elements and then the originals'.
    SCATTER = structured("iree_linalg_ext.scatter", "Combines windows into tensors, at places that a tensor holds")
        .attrs(&[attr("dimension_map", AttrKind::I64Array), attr("unique_indices", AttrKind::Bool)])
        .format("attr-dict `dimension_map` `=` $dimension_map `unique_indices` `(` $unique_indices `)` \
                 custom<InsOuts>() $region `->` type($results)")
        .verify(verify::scatter);
    /// The region takes two elements of each output in turn, and says whether the first ones go before the second.
    /// With `has_spares`, the later half of the outputs is only room to work in.
    /// It sorts its outputs; the input pipeline makes those of any inputs.
    SORT = structured("iree_linalg_ext.sort", "Sorts tensors together along an axis, keeping the order of ties")
        .attrs(&[attr("dimension", AttrKind::I64), optional_attr("has_spares", AttrKind::Unit), optional_attr("is_stable", AttrKind::Bool)])
        .format("attr-dict `dimension` `(` $dimension `)` (`is_stable` `(` $is_stable^ `)`)? \
                 custom<InsOuts>() $region `->` type($results)")
        .verify(verify::sort);
    /// The outputs are the values and their positions. They are always sorted, and of ties the earliest wins.
    TOP_K = structured("iree_linalg_ext.topk_v2", "The elements that a sort would put first, and where they were")
        .attrs(&[attr("dimension", AttrKind::I64), optional_attr("is_sorted", AttrKind::Unit)])
        .format("attr-dict `dimension` `(` $dimension `)` (`is_sorted` $is_sorted^)? \
                 custom<InsOuts>() $region `->` type($results)")
        .verify(verify::top_k);
    /// The outputs are one for each input, and then accumulators without the axis. An exclusive scan starts from
    /// those, and any scan leaves its last elements in them. The region takes the totals so far, then the elements.
    SCAN = structured("iree_linalg_ext.scan", "The running totals along an axis")
        .attrs(&[
            attr("dimension", AttrKind::I64),
            attr("inclusive", AttrKind::Bool),
            optional_attr("reverse", AttrKind::Unit),
        ])
        .format("attr-dict `dimension` `(` $dimension `)` `inclusive` `(` $inclusive `)` \
                 custom<InsOuts>() $region `->` type($results)")
        .verify(verify::scan);
    /// The inputs are the candidates' fields, and then how many each row has, without the axis. The region takes
    /// the fields of a kept candidate and then of a later one, and says whether the first rules out the second.
    /// The output gets the positions of those that are kept, until it is full, and then -1.
    SUPPRESS = structured("tilery.suppress", "Keeps each candidate that no earlier kept one rules out")
        .attrs(&[attr("dimension", AttrKind::I64)])
        .format("attr-dict `dimension` `(` $dimension `)` custom<InsOuts>() $region `->` type($results)")
        .verify(verify::suppress);
    /// The results start as the outputs. See [`serial`] for how the region reaches them.
    SERIAL = OpDef::new("tilery.serial", "Runs scalar code once, which updates tensors in place")
        .with(Traits::PURE.and(Traits::SINGLE_BLOCK).and(Traits::SELF_CONTAINED))
        .operands(STRUCTURED_OPERANDS)
        .results(&[many("results", TENSOR)])
        .regions(&["region"])
        .format("attr-dict custom<InsOuts>() $region `->` type($results)")
        .directives(&[INS_OUTS])
        .verify(serial::verify);
    YIELD = OpDef::new("iree_linalg_ext.yield", "Gives a region's values to the op around it")
        .terminator()
        .operands(&[many("operands", ANY)])
        .format("attr-dict ($operands^ `:` type($operands))?");
}

pub(crate) fn dialect() -> Dialect {
    Dialect {
        ops: [OPS, imported::OPS, serial::ACCESS_OPS].concat(),
        attrs: vec![&imported::SPLIT_MAPPING],
        ..Dialect::default()
    }
}

/// Whether the op is one of this module's, other than the terminator.
pub fn is_structured(ir: &Ir, op: Op) -> bool {
    OPS.contains(&ir.def(op)) && !ir.is(op, &YIELD)
}

/// The axis that an op works along, unless it is a scatter or serial code.
pub fn axis(ir: &Ir, op: Op) -> usize {
    ir.int_attr(op, "dimension").expect("the op works along an axis") as usize
}

/// The tensors that a sort puts in order, without its spares.
pub fn sorted_operands(ir: &Ir, sort: Op) -> &[Value] {
    let all = outputs(ir, sort);
    if ir.attr(sort, "has_spares").is_some() { &all[..all.len() / 2] } else { all }
}

/// The operands whose memory the op's results take over.
pub fn updated_in_place(ir: &Ir, op: Op) -> &[Value] {
    if ir.is(op, &SCATTER) || ir.is(op, &SERIAL) { outputs(ir, op) } else { &[] }
}

/// The parts of a scatter. Windows are combined in the order of the batch, and one that does not fit is dropped.
pub struct Scatter {
    /// Each is `[batch..., window...]`. The window has the last axes of the originals, and size 1 along the others.
    pub updates: Vec<Value>,
    /// `[batch..., depth]` of signed integers. A depth of 1 may be left out.
    pub indices: Value,
    pub originals: Vec<Value>,
    /// The axis of the originals that each coordinate is for. Windows start at 0 along the others.
    pub dimension_map: Vec<usize>,
    pub batch_rank: usize,
    pub has_depth_axis: bool,
}

impl Scatter {
    pub fn of(ir: &Ir, op: Op) -> Self {
        let (&indices, updates) = inputs(ir, op).split_last().expect("a scatter has indices");
        let dimension_map: Vec<usize> = ir.array_attr(op, "dimension_map").iter().map(|&axis| axis as usize).collect();
        let shape = ir.ty(indices).shape();
        let has_depth_axis = shape.last().is_some_and(|&last| last == 1 || dimension_map.len() != 1);
        let (updates, originals) = (updates.to_vec(), outputs(ir, op).to_vec());
        let batch_rank = shape.len() - usize::from(has_depth_axis);
        Self { updates, indices, originals, dimension_map, batch_rank, has_depth_axis }
    }

    /// The window's size along each axis of the originals, given the updates' sizes.
    pub fn window<S: Clone + From<i64>>(&self, ir: &Ir, update_sizes: &[S]) -> Vec<S> {
        let given = &update_sizes[self.batch_rank..];
        [&vec![1.into(); ir.ty(self.originals[0]).rank() - given.len()], given].concat()
    }
}
