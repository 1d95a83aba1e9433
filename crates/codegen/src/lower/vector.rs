//! Loops over a kernel's result, shared among workgroups, one of them on vectors.

use super::parts::Parts;
use super::scheme::{Grid, Loop, Scheme};
use super::tile::{self, Extent};
use super::{WIDEST_VECTOR, bad_config, tile_sizes};
use crate::emit::Emitter;
use crate::kernel::Kernel;
use tilery_dialects::linalg::{self, Generic};
use tilery_dialects::symbolic::Size;
use tilery_ir::{Ir, Op, Result};

/// By axis of the result.
pub(crate) struct Plan {
    root: Op,
    dims: Vec<usize>,
    sizes: Vec<Size>,
    shares: Vec<i64>,
    widths: Vec<i64>,
}

/// The loop of each axis of the op's result, and how many loops it has.
pub(crate) fn loops_of(ir: &Ir, op: Op) -> (Vec<usize>, usize) {
    if !ir.is(op, &linalg::GENERIC) {
        let rank = ir.ty(ir.results(op)[0]).rank();
        return ((0..rank).collect(), rank);
    }
    let generic = Generic::of(ir, op);
    (generic.output_maps()[0].as_projection().unwrap_or_default(), generic.loops())
}

fn check_widths(ir: &Ir, op: Op) -> Result<()> {
    let (axes, loops) = loops_of(ir, op);
    let widths = tile_sizes(ir, op, 2, loops)?.remove(1);
    if widths.iter().any(|&width| width > WIDEST_VECTOR) || axes.iter().filter(|&&dim| widths[dim] > 1).count() > 1 {
        return Err(bad_config(
            ir,
            op,
            format!("may put one parallel loop on vectors, of at most {WIDEST_VECTOR} elements"),
        ));
    }
    Ok(())
}

impl Plan {
    pub fn of(e: &mut Emitter, kernel: &Kernel) -> Result<Self> {
        let is_configured = |&&op: &&Op| e.b.attr(op, "lowering_config").is_some();
        kernel.ops.iter().filter(is_configured).try_for_each(|&op| check_widths(&e.b, op))?;
        let root = kernel.root(&e.b);
        let (dims, loops) = loops_of(&e.b, root);
        let levels = tile_sizes(&e.b, root, 2, loops)?;
        let [shares, widths] = [0, 1].map(|level| dims.iter().map(|&dim| levels[level][dim]).collect());
        Ok(Self::new(e, kernel, shares, widths))
    }

    pub fn new(e: &mut Emitter, kernel: &Kernel, shares: Vec<i64>, widths: Vec<i64>) -> Self {
        let root = kernel.root(&e.b);
        Self { root, dims: loops_of(&e.b, root).0, sizes: e.dims(kernel.result(&e.b)), shares, widths }
    }
}

impl Scheme for Plan {
    fn axes(&self) -> usize {
        self.sizes.len()
    }

    fn grids(&self, e: &mut Emitter) -> Vec<Grid> {
        vec![Grid::covering(e, &self.sizes, &self.shares).interchanged(&e.b, self.root, &self.dims)]
    }

    fn share(&self, e: &mut Emitter, place: &[Size]) -> Vec<Extent> {
        Extent::all_numbered(e, &self.sizes, &self.shares, place)
    }

    fn loops(&self) -> Vec<Loop> {
        let mut loops: Vec<Loop> = (0..self.axes()).map(|axis| Loop { axis, width: self.widths[axis] }).collect();
        loops.sort_by_key(|each| self.shares[each.axis] == 0);
        loops
    }

    fn compute(&self, e: &mut Emitter, kernel: &Kernel, tile: &[Extent], lanes: &[i64], _: &Parts) -> Result<()> {
        let (destinations, order) = (e.destinations(kernel), Vec::from_iter(self.loops().iter().map(|each| each.axis)));
        tile::for_points(e, (tile, lanes), &order, &mut vec![Size::default(); tile.len()], &mut |e, indices| {
            for (tensor, buffer) in &destinations {
                let value = e.element(*tensor, indices);
                e.store(value, buffer, indices);
            }
        });
        Ok(())
    }
}
