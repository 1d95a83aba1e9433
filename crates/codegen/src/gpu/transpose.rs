//! A tile goes through workgroup memory, so that neighbouring threads both load and store neighbouring elements.

use super::Launch;
use crate::emit::Emitter;
use crate::kernel::Kernel;
use crate::lower::{Extent, Grid, Parts, Scheme, vector};
use tilery_dialects::gpu;
use tilery_dialects::symbolic::Size;
use tilery_ir::Result;

pub(super) struct Plan {
    pub grid: vector::Plan,
    pub launch: Launch,
    /// Those of the result along which its sources lie, and along which it lies itself.
    pub axes: [usize; 2],
}

/// Gets an element's place in the tile, along both axes, and its indices in the result.
type Visit<'f> = &'f mut dyn FnMut(&mut Emitter, &[Size], &[Size]);

impl Plan {
    /// Gives the tile's elements to the threads, with neighbours along the axis number `fastest` of the two.
    fn for_elements(&self, e: &mut Emitter, tile: &[Extent], fastest: usize, visit: Visit) {
        let (threads, sides) = (self.launch.threads(), self.axes.map(|axis| &tile[axis]));
        let id = self.launch.thread_id(&mut e.b);
        let (id, length) = (e.symbol(id, (0, threads - 1)), Size::from(sides[fastest].most.max(1)));
        let rounds = e.ceil_div(&(sides[0].most * sides[1].most).into(), threads);
        e.for_each(&rounds, &[], &mut |e, round, _| {
            let number = round * threads + &id;
            let line = e.div(&number, &length);
            let mut place = [line.clone(), number - line * &length];
            place.rotate_left(1 - fastest);
            let mut indices: Vec<Size> = tile.iter().map(|extent| extent.start.clone()).collect();
            (0..2).for_each(|side| indices[self.axes[side]] = &place[side] + &sides[side].start);
            let needs_check = |&side: &usize| side != fastest || sides[side].length != length;
            let inside = (0..2).filter(needs_check).map(|side| (place[side].clone(), sides[side].length.clone()));
            let others = (0..tile.len()).filter(|axis| !self.axes.contains(axis));
            let inside = Vec::from_iter(inside.chain(others.map(|axis| (0.into(), tile[axis].length.clone()))));
            let mut visit = |e: &mut Emitter| {
                visit(e, &place, &indices);
                Vec::new()
            };
            e.where_less(&inside, &mut visit, &mut |_| Vec::new())
        });
    }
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

    fn compute(&self, e: &mut Emitter, kernel: &Kernel, tile: &[Extent], _: &[i64], _: &Parts) -> Result<()> {
        let (destinations, [rows, columns]) = (e.destinations(kernel), self.axes.map(|axis| tile[axis].most));
        // Rows of an odd length put the elements of a column in different banks.
        let stages =
            destinations.iter().map(|(_, buffer)| e.workgroup_memory(&[rows, columns | 1], buffer.element.clone()));
        let stages = Vec::from_iter(stages);
        self.for_elements(e, tile, 0, &mut |e, place, indices| {
            for ((tensor, _), stage) in destinations.iter().zip(&stages) {
                let value = e.element(*tensor, indices);
                e.store(value, stage, place);
            }
        });
        gpu::barrier(&mut e.b);
        self.for_elements(e, tile, 1, &mut |e, place, indices| {
            for ((_, buffer), stage) in destinations.iter().zip(&stages) {
                let value = e.load(stage, place);
                e.store(value, buffer, indices);
            }
        });
        Ok(())
    }
}
