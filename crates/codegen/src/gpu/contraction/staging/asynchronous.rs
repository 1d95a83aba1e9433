//! Copies from a binding straight to workgroup memory, which take no registers and finish while the thread goes on.

use super::{Operand, Piece, on_lanes};
use crate::emit::{Emitter, Source, Truth};
use crate::gpu::contraction::product::divides;
use tilery_dialects::arith::ArithBuilder;
use tilery_dialects::nvgpu;
use tilery_dialects::symbolic::Size;

impl Operand<'_> {
    /// Starts this thread's copies of a block, if that is before `end`. It starts none, and says so, unless the plan
    /// asks for them and each piece is sure to be neighbours at an aligned address.
    pub fn copy_asynchronously(&self, e: &mut Emitter, block: &Size, end: &Size) -> bool {
        let Some(memory) = self.memory.filter(|_| self.own().is_async) else { return false };
        let ((numbers, all), width, slot) = (self.copies(), self.own().read.width, self.slot(e, block));
        let pieces = Vec::from_iter(numbers.iter().map(|number| self.numbered(e, number)));
        let sources: Option<Vec<Source>> = pieces.iter().map(|piece| self.source(e, block, piece)).collect();
        let Some(sources) = sources else { return false };
        e.when_less(&[(block.clone(), end.clone())], &mut |e| {
            for ((number, piece), source) in numbers.iter().zip(&pieces).zip(&sources) {
                e.when_less(&[(number.clone(), all.into())], &mut |e| {
                    let [none, whole] = [0, width].map(|count| e.b.index(count));
                    let narrowed = |present, (position, limit): &(Size, Size)| match e.less(position, limit) {
                        Truth::Known(true) => present,
                        Truth::Known(false) => none,
                        Truth::AtRunTime(is_inside) => e.b.select(is_inside, present, none),
                    };
                    let present = Some(source.inside.iter().fold(whole, narrowed)).filter(|&count| count != whole);
                    let (from, to) = (e.index(&source.address), e.index(&(self.address(piece) + &slot)));
                    nvgpu::async_copy(&mut e.b, [source.memory, from], [memory, to], width, present);
                });
            }
        });
        true
    }

    /// Past an edge, a piece is zeros.
    fn source(&self, e: &mut Emitter, block: &Size, piece: &Piece) -> Option<Source> {
        let (product, width, along) = (&self.plan.product, self.own().read.width, self.along());
        let (starts, sizes, input) = (self.starts(block), self.sizes(), product.factors[self.side].input);
        let first = [0, 1].map(|axis| &starts[axis] + &piece[axis]);
        let mut source = on_lanes(e, width, |e, lane| {
            let mut position = first.clone();
            position[along] = &first[along] + &lane;
            let loops = self.loops(e, &position);
            let indices = e.apply_map(&product.generic.maps[input], &loops);
            let mut source = e.source_of(product.generic.inputs[input], &indices)?;
            source.address = &source.address - &lane;
            let is_split = |(position, limit): &(Size, Size)| e.varies(position) || e.varies(limit);
            (!e.varies(&source.address) && !source.inside.iter().any(is_split)).then_some(source)
        })?;
        let edges = (0..2).filter(|&axis| !divides(self.block_shape()[axis], &sizes[axis]));
        source.inside.extend(edges.map(|axis| (first[axis].clone(), sizes[axis].clone())));
        (divides(width, &source.address) && divides(width, &sizes[along])).then_some(source)
    }
}
