//! The loops that a GPU's threads share, and the rules for their sizes, which selection and lowering both go by.

use super::Pipeline;
use crate::constraints::LARGEST_TILE;
use crate::kernel::Kernel;
use crate::lower::sequential::Layout;
use crate::lower::{bad_config, vector, winograd as transforms};
use tilery_dialects::linalg::{self, Generic, IteratorKind};
use tilery_dialects::symbolic::{Shapes, Size};
use tilery_dialects::{iree_gpu, linalg_ext, winograd};
use tilery_ir::{Attr, Attrs, Ir, Op, Result};

/// The entries with a size for each loop, from the outermost.
pub(super) const LEVELS: [&str; 3] = ["workgroup", "subgroup", "thread"];
/// The entry for a transpose: the loop along which threads compute what they then store along the last.
pub(super) const READ_ALONG: &str = "read_along";
/// A thread has few registers for more.
pub(super) const MOST_LANES: i64 = 16;
/// Along either side of a tile that is transposed.
const LONGEST_SIDE: i64 = 256;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Elements,
    Sequential,
    Winograd,
}

/// The parallel loops of a kernel, as the axes of its tiles.
pub(super) struct Nest {
    pub kind: Kind,
    /// The op that has their sizes, and how many loops it has.
    pub op: Op,
    pub loops: usize,
    /// By axis: the op's loop, its size, and whether threads may take different parts of it.
    pub dims: Vec<usize>,
    pub sizes: Vec<Size>,
    pub is_shared: Vec<bool>,
    /// By axis: whether a thread's tile may be a vector along it.
    pub takes_vectors: Vec<bool>,
}

impl Nest {
    /// `None` if no one nest of loops computes the kernel.
    pub fn of(ir: &Ir, shapes: &mut Shapes, kernel: &Kernel) -> Option<Self> {
        kernel.has_one_nest(ir).then_some(())?;
        let (root, has_vectors) = (kernel.root(ir), kernel.can_vectorize(ir));
        let by_axis = |kind: Kind, op: Op, sizes: Vec<Size>, vector_axis: Option<usize>| {
            let (loops, axes) = (sizes.len(), 0..sizes.len());
            let takes_vectors = axes.clone().map(|axis| has_vectors && Some(axis) == vector_axis).collect();
            Self { kind, op, loops, dims: axes.collect(), sizes, is_shared: vec![true; loops], takes_vectors }
        };
        if linalg_ext::is_structured(ir, root) {
            let layout = Layout::of(ir, root, |tensor| shapes.dims(ir, tensor));
            let vector_axis = layout.innermost().filter(|_| layout.takes_vectors);
            return Some(Self {
                is_shared: layout.is_shared,
                ..by_axis(Kind::Sequential, root, layout.sizes, vector_axis)
            });
        }
        let is_transform = |&op: &Op| ir.is(op, &winograd::INPUT) || ir.is(op, &winograd::OUTPUT);
        if let Some(op) = kernel.anchor(ir, shapes).filter(is_transform) {
            let sizes = transforms::axes_of(&shapes.dims(ir, winograd::tiles(ir, op)));
            return Some(by_axis(Kind::Winograd, op, sizes, Some(3)));
        }
        let ((dims, loops), sizes) = (vector::loops_of(ir, root), shapes.dims(ir, kernel.result(ir)));
        Some(Self {
            loops,
            dims,
            takes_vectors: vec![has_vectors; sizes.len()],
            ..by_axis(Kind::Elements, root, sizes, None)
        })
    }

    /// The last axis of more than one element, along which neighbours in memory lie.
    pub fn innermost(&self) -> Option<usize> {
        self.sizes.iter().rposition(|size| !size.is(1))
    }

    pub fn by_axis(&self, by_loop: &[i64]) -> Vec<i64> {
        self.dims.iter().map(|&dim| by_loop[dim]).collect()
    }
}

/// An entry with a size for each of the op's loops.
pub(super) fn level(ir: &Ir, op: Op, entries: &Attrs, name: &str, loops: usize) -> Result<Option<Vec<i64>>> {
    let Some(entry) = entries.get(name) else { return Ok(None) };
    let fits = |sizes: &Vec<i64>| sizes.len() == loops && sizes.iter().all(|size| (0..=LARGEST_TILE).contains(size));
    let refusal =
        || bad_config(ir, op, format!("needs {loops} sizes in '{name}', one for each loop, and none negative"));
    entry.to_ints().filter(fits).map(Some).ok_or_else(refusal)
}

pub(super) fn reduction_loops(ir: &Ir, op: Op) -> Vec<usize> {
    if ir.is(op, &linalg::GENERIC) { Generic::of(ir, op).loops_of(IteratorKind::Reduction) } else { Vec::new() }
}

/// The sizes of a [`Nest`], by axis. A size of 0 is all that the level before has.
pub(super) struct Tiles {
    pub workgroup: Vec<i64>,
    /// `None` if threads share the workgroup's tile directly.
    pub subgroup: Option<Vec<i64>>,
    /// In [`Pipeline::VectorDistribute`], the lanes that each thread has of the loops with a size.
    pub thread: Vec<i64>,
    pub read_along: Option<usize>,
}

impl Tiles {
    /// Those that the kernel's ops state, if they can work.
    pub fn of(ir: &Ir, kernel: &Kernel, nest: &Nest, pipeline: Pipeline) -> Result<Self> {
        kernel.ops.iter().try_for_each(|&op| check_entries(ir, op, nest))?;
        let (op, entries) = (nest.op, iree_gpu::config_of(ir, nest.op).cloned().unwrap_or_default());
        let [workgroup, subgroup, thread] = LEVELS.map(|name| {
            level(ir, op, &entries, name, nest.loops).map(|sizes| nest.by_axis(&sizes.unwrap_or(vec![0; nest.loops])))
        });
        let (workgroup, subgroup, thread) = (workgroup?, subgroup?, thread?);
        let splits = |axis: &usize| [&workgroup, &subgroup, &thread].iter().any(|level| level[*axis] != 0);
        if let Some(axis) = (0..nest.dims.len()).filter(splits).find(|&axis| !nest.is_shared[axis]) {
            return Err(bad_config(ir, op, format!("must have 0 for axis {axis}, along which windows may overlap")));
        }
        if pipeline == Pipeline::VectorDistribute {
            if nest.kind != Kind::Elements || !kernel.can_vectorize(ir) {
                let error =
                    ir.error(op, "has steps of its own or branches, so VectorDistribute cannot lower its kernel");
                return Err(error.help("name the pipeline TileAndFuse, or none to have one chosen"));
            }
            check_lanes(ir, op, thread.iter().copied())?;
        }
        let subgroup = Some(subgroup).filter(|sizes| sizes.iter().any(|&size| size != 0));
        let mut tiles = Self { workgroup, subgroup, thread, read_along: None };
        if let Some(entry) = entries.get(READ_ALONG) {
            tiles.read_along = Some(tiles.transposed_axis(ir, nest, entry, pipeline)?);
        }
        Ok(tiles)
    }

    fn transposed_axis(&self, ir: &Ir, nest: &Nest, entry: &Attr, pipeline: Pipeline) -> Result<usize> {
        let axis = nest.dims.iter().position(|&dim| entry.as_int() == Some(dim as i64));
        let is_plain = nest.kind == Kind::Elements && pipeline != Pipeline::VectorDistribute;
        let sides = axis.zip(nest.innermost()).filter(|(axis, last)| axis < last && is_plain);
        let Some((axis, last)) = sides else {
            let reason =
                format!("may have, as '{READ_ALONG}', only a parallel loop before the last of an elementwise op");
            return Err(bad_config(ir, nest.op, reason));
        };
        let most = |each: usize| if each == axis || each == last { LONGEST_SIDE } else { 1 };
        let fits = self.workgroup.iter().enumerate().all(|(each, size)| (1..=most(each)).contains(size));
        if !fits || self.subgroup.is_some() || self.thread.iter().any(|&size| size != 0) {
            let reason = format!(
                "has '{READ_ALONG}', so it needs only a workgroup's tile, of up to {LONGEST_SIDE} along that loop and \
                 the last, and of 1 along the others"
            );
            return Err(bad_config(ir, nest.op, reason));
        }
        Ok(axis)
    }
}

fn check_lanes(ir: &Ir, op: Op, sizes: impl Iterator<Item = i64>) -> Result<()> {
    match sizes.filter(|&size| size != 0).fold(1, i64::saturating_mul) {
        ..=MOST_LANES => Ok(()),
        lanes => Err(bad_config(ir, op, format!("gives a thread {lanes} lanes, but it may have at most {MOST_LANES}"))),
    }
}

/// Any reduction may say how many of its steps a thread takes at once. All else is said by the op that drives the loops.
fn check_entries(ir: &Ir, op: Op, nest: &Nest) -> Result<()> {
    let Some(entries) = iree_gpu::config_of(ir, op) else { return Ok(()) };
    let (reduced, drives) = (reduction_loops(ir, op), op == nest.op);
    let loops = if drives { nest.loops } else { vector::loops_of(ir, op).1 };
    for (name, _) in entries.iter().filter(|&(name, _)| !(drives && name == READ_ALONG)) {
        if !LEVELS.contains(&name) {
            let error = bad_config(ir, op, format!("has the entry '{name}', which nothing obeys for this op"));
            return Err(error.help(format!("its entries: {}", LEVELS.join(", "))));
        }
        let sizes = level(ir, op, entries, name, loops)?.unwrap_or_default();
        let is_obeyed = |dim: &usize| if reduced.contains(dim) { name == "thread" } else { drives };
        if let Some(dim) = (0..loops).find(|dim| sizes[*dim] != 0 && !is_obeyed(dim)) {
            let why = if reduced.contains(&dim) { "it is a reduction" } else { "another op drives that loop" };
            return Err(bad_config(ir, op, format!("needs 0 for loop {dim} in '{name}', since {why}")));
        }
        check_lanes(ir, op, reduced.iter().map(|&dim| sizes[dim]))?;
    }
    Ok(())
}

/// The count along each loop in one of IREE's bases, which are counts and the place among them of each loop's.
pub(super) fn basis(name: &str, entry: &Attr) -> Result<Vec<i64>, String> {
    let counts = || {
        let [counts, places] = entry.as_array()? else { return None };
        let counts = counts.to_ints()?;
        places.to_ints()?.into_iter().map(|place| counts.get(usize::try_from(place).ok()?).copied()).collect()
    };
    counts().ok_or(format!("needs two lists in '{name}': counts, and a place among them for each loop"))
}
