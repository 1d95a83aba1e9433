//! What the tiling passes ask of each pipeline.

use super::parts::Parts;
use super::tile::Extent;
use super::{attention, contraction, pipeline_of, plain, sequential, vector, winograd};
use crate::emit::Emitter;
use crate::kernel::Kernel;
use crate::pipeline::Pipeline;
use tilery_dialects::iree_codegen;
use tilery_dialects::symbolic::Size;
use tilery_ir::{Ir, Op, Result, Value};

/// The workgroups of a kernel.
pub(crate) struct Grid {
    /// Along each axis. Neighbours along the fastest run on the same thread where they can.
    pub counts: Vec<Size>,
    /// Where sizes choose among several grids at run time: whether this one is chosen.
    pub condition: Option<Value>,
    /// The axes, from the one that varies most slowly.
    pub order: Vec<usize>,
}

impl Grid {
    /// Tiles of these `widths` over all of `sizes`. A width of 0 is a whole axis.
    pub fn covering(e: &mut Emitter, sizes: &[Size], widths: &[i64]) -> Self {
        Vec::from_iter(sizes.iter().zip(widths).map(|(size, &width)| e.tile_count(size, width))).into()
    }

    /// In the order of the op's `interchange`, if it has one. `loops` has the op's loop for each axis.
    pub fn interchanged(mut self, ir: &Ir, op: Op, loops: &[usize]) -> Self {
        let first = iree_codegen::tiling_levels(ir, op).and_then(|levels| levels.into_iter().next());
        let stated = first.map_or(Vec::new(), |level| level.interchange);
        self.order.sort_by_key(|&axis| stated.iter().position(|&dim| dim == loops[axis] as i64));
        self
    }
}

impl From<Vec<Size>> for Grid {
    fn from(counts: Vec<Size>) -> Self {
        Self { order: (0..counts.len()).collect(), counts, condition: None }
    }
}

/// One loop within a workgroup.
#[derive(Clone, Copy)]
pub(crate) struct Loop {
    pub axis: usize,
    /// The positions that a trip takes, as the lanes of a vector.
    pub width: i64,
}

/// A kernel's pipeline with its `lowering_config`, checked.
pub(crate) trait Scheme {
    /// How many axes its tiles have.
    fn axes(&self) -> usize;

    fn grids(&self, e: &mut Emitter) -> Vec<Grid>;

    /// The tile of the workgroup at `place` in one of the grids.
    fn share(&self, e: &mut Emitter, place: &[Size]) -> Vec<Extent>;

    /// The loops over a tile whose trips are tiles in turn, from the outermost. At most one is on vectors.
    fn loops(&self) -> Vec<Loop> {
        Vec::new()
    }

    /// Whether its tiles gather sums in steps, which [`Scheme::build_parts`] spells out.
    fn has_parts(&self) -> bool {
        false
    }

    /// Builds the loops over those steps for one trip of [`Scheme::loops`], and returns the outermost tiles in them.
    fn build_parts(&self, _: &mut Emitter, _tile: &[Extent], _stores: &[Op]) -> Vec<Op> {
        Vec::new()
    }

    /// Computes and stores a tile, with so many `lanes` along each axis.
    fn compute(&self, e: &mut Emitter, kernel: &Kernel, tile: &[Extent], lanes: &[i64], parts: &Parts) -> Result<()>;

    /// The lanes along each axis of a whole tile.
    fn lanes(&self) -> Vec<i64> {
        let mut lanes = vec![1; self.axes()];
        self.loops().into_iter().for_each(|each| lanes[each.axis] = each.width.max(1));
        lanes
    }
}

pub(super) fn scheme_of(e: &mut Emitter, kernel: &Kernel) -> Result<Box<dyn Scheme>> {
    if crate::gpu::is_configured(&e.b, kernel.function) {
        return Ok(crate::gpu::Plan::of(e, kernel)?.scheme);
    }
    let pipeline = pipeline_of(&e.b, kernel.function)?;
    if pipeline != Pipeline::Plain && !kernel.has_one_nest(&e.b) {
        let error = e.b.error(kernel.function, "stores tensors that no one nest of loops can compute");
        return Err(error.help(format!("use the pipeline {}", Pipeline::Plain.name())));
    }
    Ok(match pipeline {
        Pipeline::Plain => Box::new(plain::Plan),
        Pipeline::Vector => Box::new(vector::Plan::of(e, kernel)?),
        Pipeline::Contraction => Box::new(contraction::Plan::of(e, kernel)?),
        Pipeline::Attention => Box::new(attention::Plan::of(e, kernel)?),
        Pipeline::Sequential => Box::new(sequential::Plan::of(e, kernel)?),
        Pipeline::Winograd => Box::new(winograd::Plan::of(e, kernel)?),
    })
}
