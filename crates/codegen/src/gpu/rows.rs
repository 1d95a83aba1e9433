//! The code of a subgroup or a workgroup as a whole: scalars for each row, and wide vectors along it.

use crate::emit::Emitter;
use crate::kernel::Kernel;
use crate::lower::{Extent, Grid, Parts, Scheme, tile, vector};
use tilery_dialects::symbolic::Size;
use tilery_ir::Result;

pub(super) struct Plan {
    pub grid: vector::Plan,
    /// The threads that share each vector.
    pub team: i64,
    /// A thread's lanes along each axis of the result. Those that have any count as one.
    pub lanes: Vec<i64>,
}

impl Scheme for Plan {
    fn axes(&self) -> usize {
        self.grid.axes()
    }

    fn grids(&self, e: &mut Emitter) -> Vec<Grid> {
        self.grid.grids(e)
    }

    fn share(&self, e: &mut Emitter, place: &[Size]) -> Vec<Extent> {
        self.grid.share(e, place)
    }

    fn compute(&self, e: &mut Emitter, kernel: &Kernel, tile: &[Extent], lanes: &[i64], _: &Parts) -> Result<()> {
        let (destinations, order) = (e.destinations(kernel), self.grid.loops().into_iter().map(|each| each.axis));
        let (mut joined, rows): (Vec<usize>, Vec<usize>) = order.partition(|&axis| self.lanes[axis] > 0);
        joined.sort_unstable();
        let lengths: Vec<Size> = joined.iter().map(|&axis| tile[axis].length.clone()).collect();
        let width = joined.iter().fold(self.team, |width, &axis| width * self.lanes[axis]);
        tile::for_points(e, (tile, lanes), &rows, &mut vec![Size::default(); tile.len()], &mut |e, row| {
            e.for_vectors(&Size::product(&lengths), width, &[], &mut |e, place, _| {
                let mut indices = row.to_vec();
                for (&axis, index) in joined.iter().zip(e.delinearize(&place, &lengths)) {
                    indices[axis] = index + &tile[axis].start;
                }
                for (tensor, buffer) in &destinations {
                    let value = e.element(*tensor, &indices);
                    e.store(value, buffer, &indices);
                }
                Vec::new()
            });
        });
        Ok(())
    }
}
