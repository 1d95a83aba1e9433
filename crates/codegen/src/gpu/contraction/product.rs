//! Any contraction as one matrix product: its loops over rows count as one, and so do those over columns and its sums.

use super::factor::Factor;
use crate::emit::Emitter;
use crate::lower::contraction::accumulator_type;
use tilery_dialects::iree_gpu::Mma;
use tilery_dialects::linalg::{Contraction, Generic};
use tilery_dialects::symbolic::{Shapes, Size};
use tilery_ir::{Ir, Op, Type};

/// The axes of the product. The first two are also its sides, each with a factor.
pub const ROWS: usize = 0;
pub const COLUMNS: usize = 1;
pub const DEPTH: usize = 2;

/// What [`Product::of`] asks of an op, as the reason of a refusal.
pub const NEEDED: &str = "is for a product with rows and columns, each of which index only one factor";

#[derive(Clone)]
pub struct Product {
    pub op: Op,
    pub generic: Generic,
    /// Of each loop.
    pub sizes: Vec<Size>,
    /// The parallel loops that index both factors.
    pub batch: Vec<usize>,
    /// The loops of each axis, from the outermost. The columns have the result's innermost.
    pub axes: [Vec<usize>; 3],
    pub factors: [Factor; 2],
    pub accumulator: Type,
}

impl Product {
    pub fn of(ir: &Ir, op: Op) -> Option<Self> {
        let contraction = Contraction::of(ir, op)?;
        let (tiling, accumulator) = (contraction.tiling()?, accumulator_type(ir.ty(ir.result(op)).element()));
        let Contraction { generic, k } = contraction;
        let indexes_rows = |dim: &usize| generic.maps[tiling.lhs].uses_dim(*dim);
        let (batch, columns) = tiling.batch.iter().copied().chain([tiling.n]).partition(indexes_rows);
        (!tiling.m.is_empty() && accumulator.bits().is_some()).then(|| Self {
            op,
            sizes: generic.loop_sizes(ir, &mut Shapes::default()),
            generic,
            batch,
            axes: [tiling.m, columns, k],
            factors: [tiling.lhs, tiling.rhs].map(|input| Factor::of(ir, op, input)),
            accumulator,
        })
    }

    pub fn size(&self, axis: usize) -> Size {
        Size::product(self.axes[axis].iter().map(|&dim| &self.sizes[dim]))
    }

    /// The widest vector along the axis, up to `most`, whose lanes are neighbours in a tensor that has these `loops`
    /// innermost. It may still be split by the axis's end.
    pub fn vector_along(&self, axis: usize, loops: &[usize], most: i64) -> i64 {
        let is_long = |&&dim: &&usize| !self.sizes[dim].is(1);
        let pairs = self.axes[axis].iter().rev().filter(is_long).zip(loops.iter().filter(is_long));
        let run = Size::product(pairs.take_while(|(own, given)| own == given).map(|(&dim, _)| &self.sizes[dim]));
        let is_all = run == self.size(axis) && run.as_constant().is_none_or(|length| length >= most);
        if is_all { most } else { widest_dividing(&run, most) }
    }

    /// Whether the instruction gives the op's products exactly, and sums of at least its precision.
    pub fn suits(&self, mma: &Mma) -> bool {
        let sums_fit = match self.accumulator.is_float() {
            true => mma.sum == self.accumulator,
            false => mma.sum.is_int() && mma.sum.bits() >= self.accumulator.bits(),
        };
        sums_fit && self.factors.iter().all(|factor| factor.fits(&mma.factor))
    }

    /// The position in each of the op's loops.
    pub fn loops(&self, e: &mut Emitter, batch: &[Size], positions: [&Size; 3]) -> Vec<Size> {
        let mut loops = vec![Size::default(); self.sizes.len()];
        self.batch.iter().zip(batch).for_each(|(&dim, position)| loops[dim] = position.clone());
        for (dims, position) in self.axes.iter().zip(positions) {
            // Each quotient is taken of the whole position, so a vector's lanes drop out wherever they cannot carry.
            let mut outer = Size::default();
            let long: Vec<usize> = dims.iter().copied().filter(|&dim| !self.sizes[dim].is(1)).collect();
            for (number, &dim) in long.iter().enumerate() {
                let stride = Size::product(long[number + 1..].iter().map(|&inner| &self.sizes[inner]));
                let quotient = e.div(position, &stride);
                loops[dim] = &quotient - &(outer * &self.sizes[dim]);
                outer = quotient;
            }
        }
        loops
    }
}

pub fn divides(divisor: i64, size: &Size) -> bool {
    size.exact_div(&divisor.into()).is_some()
}

/// The largest power of two, up to `most`, that is known to divide `size`.
pub fn widest_dividing(size: &Size, most: i64) -> i64 {
    (0..=most.max(1).ilog2()).rev().map(|power| 1 << power).find(|&width| divides(width, size)).unwrap_or(1)
}
