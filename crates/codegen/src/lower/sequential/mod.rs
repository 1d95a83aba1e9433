//! The ops of `linalg_ext`. Each takes steps in order, at every point of the axes that are independent; those points
//! are shared among workgroups. Inputs are read through the emitter, and results are worked on in their memory.

mod scan;
mod scatter;
mod serial;
mod sort;
mod suppress;
mod top_k;

use super::parts::Parts;
use super::scheme::{Grid, Loop, Scheme};
use super::tile::{self, Extent};
use super::{WIDEST_VECTOR, bad_config, tile_sizes};
use crate::constraints::check_levels;
use crate::emit::{Buffer, Emitter};
use crate::kernel::Kernel;
use crate::pipeline::Pipeline;
use tilery_dialects::linalg_ext::{self, Scatter};
use tilery_dialects::symbolic::Size;
use tilery_ir::{Ir, Op, Result, Value};

/// The points at which an op takes its steps, by axis of its results.
pub(crate) struct Layout {
    /// A scatter's window, or the sizes of any other op's rows, with 1 for the axis that it works along.
    pub sizes: Vec<Size>,
    /// Whether the points along each axis touch different elements, so that workgroups can share them.
    pub is_shared: Vec<bool>,
    pub steps: Size,
    /// Whether every point takes the same steps, so that neighbours can be the lanes of a vector.
    pub takes_vectors: bool,
}

impl Layout {
    pub fn of(ir: &Ir, op: Op, mut dims: impl FnMut(Value) -> Vec<Size>) -> Self {
        if ir.is(op, &linalg_ext::SERIAL) {
            return Self { sizes: Vec::new(), is_shared: Vec::new(), steps: 1.into(), takes_vectors: false };
        }
        let mut sizes = dims(ir.operand(op, 0));
        if ir.is(op, &linalg_ext::SCATTER) {
            let scatter = Scatter::of(ir, op);
            let (window, steps) = (scatter.window(ir, &sizes), Size::product(&sizes[..scatter.batch_rank]));
            let is_shared = (0..window.len()).map(|axis| steps.is(1) || !scatter.dimension_map.contains(&axis));
            return Self { is_shared: is_shared.collect(), sizes: window, steps, takes_vectors: true };
        }
        let axis = linalg_ext::axis(ir, op);
        let steps = std::mem::replace(&mut sizes[axis], 1.into());
        let takes_vectors = ir.is(op, &linalg_ext::SCAN) && sizes[axis..].iter().any(|size| !size.is(1));
        Self { is_shared: vec![true; sizes.len()], sizes, steps, takes_vectors }
    }

    pub fn innermost(&self) -> Option<usize> {
        self.sizes.iter().rposition(|size| !size.is(1))
    }
}

/// The points of one tile, and the lanes along each axis.
struct Share<'s>(&'s [Extent], &'s [i64]);

impl Share<'_> {
    fn for_points<'a>(&self, e: &mut Emitter<'a>, body: &mut dyn FnMut(&mut Emitter<'a>, &[Size])) {
        let order = Vec::from_iter(0..self.0.len());
        tile::for_points(e, (self.0, self.1), &order, &mut vec![Size::default(); order.len()], body);
    }
}

/// One line of elements along an op's axis, in each of its tensors.
struct Row<'r> {
    op: Op,
    axis: usize,
    point: &'r [Size],
    /// The length in the first operand.
    length: &'r Size,
    results: &'r [Buffer],
}

impl Row<'_> {
    fn at(&self, position: &Size) -> Vec<Size> {
        [&self.point[..self.axis], std::slice::from_ref(position), &self.point[self.axis + 1..]].concat()
    }

    /// The row's place in a tensor that lacks the axis.
    fn across(&self) -> Vec<Size> {
        [&self.point[..self.axis], &self.point[self.axis + 1..]].concat()
    }

    fn elements(&self, e: &mut Emitter, tensors: &[Value], position: &Size) -> Vec<Value> {
        tensors.iter().map(|&tensor| e.element(tensor, &self.at(position))).collect()
    }

    fn load(&self, e: &mut Emitter, buffers: &[Buffer], position: &Size) -> Vec<Value> {
        buffers.iter().map(|buffer| e.load(buffer, &self.at(position))).collect()
    }

    fn store(&self, e: &mut Emitter, values: &[Value], buffers: &[Buffer], position: &Size) {
        values.iter().zip(buffers).for_each(|(&value, buffer)| e.store(value, buffer, &self.at(position)));
    }
}

pub(crate) struct Plan {
    op: Op,
    layout: Layout,
    shares: Vec<i64>,
    widths: Vec<i64>,
    /// A scatter's loops over its window run inside those over its batch.
    is_scatter: bool,
}

impl Plan {
    pub fn of(e: &mut Emitter, kernel: &Kernel) -> Result<Self> {
        let op = kernel.root(&e.b);
        if !linalg_ext::is_structured(&e.b, op) {
            return Err(e.b.error(op, "is no scatter, sort, top-k or scan, which the kernel's pipeline is for"));
        }
        let Self { layout, .. } = Self::new(e, op, Vec::new(), Vec::new());
        let rank = layout.sizes.len();
        let mut levels = tile_sizes(&e.b, op, 2, rank)?;
        check_levels(&e.b, kernel, Pipeline::Sequential, &levels)?;
        let (widths, shares) = (levels.remove(1), levels.remove(0));
        let widest = |axis| if layout.takes_vectors && layout.innermost() == Some(axis) { WIDEST_VECTOR } else { 1 };
        if let Some(axis) = (0..rank).find(|&axis| widths[axis] > widest(axis)) {
            return Err(bad_config(
                &e.b,
                op,
                format!("needs a vector size of at most {} along axis {axis}", widest(axis)),
            ));
        }
        Ok(Self::new(e, op, shares, widths))
    }

    pub fn new(e: &mut Emitter, op: Op, shares: Vec<i64>, widths: Vec<i64>) -> Self {
        let sizes = e.dims(e.b.operand(op, 0));
        let layout = Layout::of(&e.b, op, |_| sizes.clone());
        Self { op, layout, shares, widths, is_scatter: e.b.is(op, &linalg_ext::SCATTER) }
    }
}

impl Scheme for Plan {
    fn axes(&self) -> usize {
        self.layout.sizes.len()
    }

    fn grids(&self, e: &mut Emitter) -> Vec<Grid> {
        vec![Grid::covering(e, &self.layout.sizes, &self.shares).interchanged(
            &e.b,
            self.op,
            &Vec::from_iter(0..self.axes()),
        )]
    }

    fn share(&self, e: &mut Emitter, place: &[Size]) -> Vec<Extent> {
        Extent::all_numbered(e, &self.layout.sizes, &self.shares, place)
    }

    fn loops(&self) -> Vec<Loop> {
        (0..self.axes()).filter(|_| !self.is_scatter).map(|axis| Loop { axis, width: self.widths[axis] }).collect()
    }

    fn lanes(&self) -> Vec<i64> {
        self.widths.iter().map(|&width| width.max(1)).collect()
    }

    fn compute(&self, e: &mut Emitter, kernel: &Kernel, tile: &[Extent], lanes: &[i64], _: &Parts) -> Result<()> {
        take_steps(e, kernel, self, &Share(tile, lanes))
    }
}

fn take_steps(e: &mut Emitter, kernel: &Kernel, &Plan { op, ref layout, .. }: &Plan, share: &Share) -> Result<()> {
    let store_of = |result: &Value| {
        let stores: Vec<Op> =
            kernel.stores.iter().copied().filter(|&store| e.b.get(store, "value") == *result).collect();
        let once = <[Op; 1]>::try_from(stores).map(|[store]| store);
        once.map_err(|_| e.b.error(op, "works in its results' memory, so each must be stored exactly once"))
    };
    let stores: Vec<Op> = e.b.results(op).iter().map(store_of).collect::<Result<_>>()?;
    let results: Vec<Buffer> = stores.iter().map(|&store| e.binding(store)).collect();
    let lower_row = match e.b.def(op) {
        def if def == &linalg_ext::SCATTER => return scatter::lower(e, op, share, &results),
        def if def == &linalg_ext::SERIAL => return serial::lower(e, op, kernel.function, &results),
        def if def == &linalg_ext::SORT && e.b.attr(op, "has_spares").is_none() => {
            return Err(e
                .b
                .error(op, "has no room to work in")
                .help("run tilery-give-sorts-spares before dispatches form"));
        }
        def if def == &linalg_ext::SORT => sort::lower,
        def if def == &linalg_ext::TOP_K => top_k::lower,
        def if def == &linalg_ext::SCAN => scan::lower,
        _ => suppress::lower,
    };
    let axis = linalg_ext::axis(&e.b, op);
    share.for_points(e, &mut |e, point| {
        lower_row(e, &Row { op, axis, point, length: &layout.steps, results: &results })
    });
    Ok(())
}
