//! A factor's way from the emitter to the registers of an instruction, through workgroup memory if it is promoted.
//!
//! Past an edge, a read takes the last element instead. Such rows and columns are never stored, and such steps of the
//! reduction are replaced by zeros.

mod asynchronous;
mod matrices;

use super::Place;
use super::plan::{Plan, Side, place_in};
use super::product::{DEPTH, ROWS, divides};
use crate::emit::{Emitter, LARGEST, Truth, gcd};
use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::iree_codegen::SWIZZLE_HINT;
use tilery_dialects::symbolic::Size;
use tilery_dialects::vector;
use tilery_ir::{Builder, HashMap, Type, Value};

/// The first of some neighbours: its row or column and its step, counted within a block.
type Piece = [Size; 2];

pub struct Operand<'p> {
    plan: &'p Plan,
    place: &'p Place,
    side: usize,
    /// Holds a block for each stage, with the axis along which it is read innermost.
    memory: Option<Value>,
}

impl<'p> Operand<'p> {
    pub fn new(e: &mut Emitter, plan: &'p Plan, place: &'p Place, side: usize) -> Self {
        let own = &plan.sides[side];
        let memory = own.is_promoted.then(|| {
            let memory =
                e.workgroup_memory(&[plan.stages * own.tile() * plan.depth()], plan.instruction.factor.clone()).memory;
            let ty = e.b.ty(memory).clone();
            let hinted = |swizzle| e.b.op(&SWIZZLE_HINT).operand(memory).attr("swizzle", swizzle).value(ty);
            own.swizzle.clone().map_or(memory, hinted)
        });
        Self { plan, place, side, memory }
    }

    fn own(&self) -> &Side {
        &self.plan.sides[self.side]
    }

    /// Which of a [`Piece`]'s two positions its neighbours differ in.
    fn along(&self) -> usize {
        usize::from(self.own().read.is_along_depth)
    }

    fn block_shape(&self) -> [i64; 2] {
        [self.own().tile(), self.plan.depth()]
    }

    fn address(&self, piece: &Piece) -> Size {
        piece[1 - self.along()].clone() * self.block_shape()[self.along()] + &piece[self.along()]
    }

    /// Where a block starts in workgroup memory.
    fn slot(&self, e: &mut Emitter, block: &Size) -> Size {
        e.rem(block, self.plan.stages) * (self.own().tile() * self.plan.depth())
    }

    /// The factor's sizes along the two axes of a [`Piece`].
    fn sizes(&self) -> [Size; 2] {
        [self.side, DEPTH].map(|axis| self.plan.product.size(axis))
    }

    /// Where a block starts along those.
    fn starts(&self, block: &Size) -> [Size; 2] {
        [self.place.tile[self.side].start.clone(), block.clone() * self.plan.depth()]
    }

    /// The op's loops at a position along those.
    fn loops(&self, e: &mut Emitter, [own, step]: &[Size; 2]) -> Vec<Size> {
        let other = Size::default();
        let positions = if self.side == ROWS { [own, &other, step] } else { [&other, own, step] };
        self.plan.product.loops(e, &self.place.batch, positions)
    }

    /// The numbers of the pieces that this thread copies, and how many there are in all. Its last may be none of them.
    fn copies(&self) -> (Vec<Size>, i64) {
        let (all, threads) = (self.own().tile() * self.plan.depth() / self.own().read.width, self.plan.threads());
        ((0..all).step_by(threads as usize).map(|first| self.place.thread.clone() + first).collect(), all)
    }

    fn numbered(&self, e: &mut Emitter, number: &Size) -> Piece {
        let width = self.own().read.width;
        let in_line = self.block_shape()[self.along()] / width;
        let (line, within) = (e.div(number, &in_line.into()), e.rem(number, in_line) * width);
        if self.own().read.is_along_depth { [line, within] } else { [within, line] }
    }

    /// Issues the loads of this thread's part of a block.
    pub fn fetch(&self, e: &mut Emitter, block: &Size) -> Vec<Value> {
        if self.memory.is_none() {
            return Vec::new();
        }
        let (numbers, all) = self.copies();
        let piece = |number: &Size| {
            let number = e.min(number, &(all - 1).into());
            self.numbered(e, &number)
        };
        let pieces: Vec<Piece> = numbers.iter().map(piece).collect();
        self.read(e, block, &pieces, self.own().read.width)
    }

    /// Puts what [`Operand::fetch`] gave in workgroup memory. Nothing before this waits for those loads.
    pub fn stage(&self, e: &mut Emitter, block: &Size, fetched: &[Value]) {
        let (Some(memory), (numbers, all)) = (self.memory, self.copies()) else { return };
        let slot = self.slot(e, block);
        for (number, &elements) in numbers.iter().zip(fetched) {
            let piece = self.numbered(e, number);
            let factors = self.to_factors(e, block, &piece, elements);
            e.when_less(&[(number.clone(), all.into())], &mut |e| {
                let address = e.index(&(self.address(&piece) + &slot));
                vector::store(&mut e.b, factors, memory, address);
            });
        }
    }

    /// The input's elements, as a vector for each piece.
    fn read(&self, e: &mut Emitter, block: &Size, pieces: &[Piece], width: i64) -> Vec<Value> {
        let (product, along, shape) = (&self.plan.product, self.along(), self.block_shape());
        let (starts, sizes) = (self.starts(block), self.sizes());
        let splits_vectors = !divides(width, &sizes[along]);
        let position = |e: &mut Emitter, axis: usize, piece: &Piece, lane: Size, is_inside: bool| {
            let (first, size) = (&starts[axis] + &piece[axis], &sizes[axis]);
            match (axis == along, splits_vectors) {
                _ if divides(shape[axis], size) => first + lane,
                (true, true) if is_inside => first + lane,
                (true, false) => clamped(e, &first, &(size.clone() - width)) + lane,
                _ => clamped(e, &(first + lane), &(size.clone() - 1)),
            }
        };
        let elements = |e: &mut Emitter, piece: &Piece, is_inside: bool| {
            let elements = on_lanes(e, width, |e, lane| {
                let lane = |axis: usize| if axis == along { lane.clone() } else { Size::default() };
                let position = [0, 1].map(|axis| position(e, axis, piece, lane(axis), is_inside));
                let (loops, input) = (self.loops(e, &position), product.factors[self.side].input);
                e.mapped_element(product.generic.inputs[input], &product.generic.maps[input], &loops)
            });
            e.spread(elements, width as usize)
        };
        let all = |e: &mut Emitter, is_inside| pieces.iter().map(|piece| elements(e, piece, is_inside)).collect();
        // Only a block at the edge takes its vectors apart.
        let is_inside = splits_vectors.then(|| (starts[along].clone() + (shape[along] - 1), sizes[along].clone()));
        e.where_less(is_inside.as_slice(), &mut |e| all(e, true), &mut |e| all(e, false))
    }

    /// A piece's elements as the instruction takes them.
    fn to_factors(&self, e: &mut Emitter, block: &Size, piece: &Piece, elements: Value) -> Value {
        let (Plan { product, instruction, .. }, depth) = (self.plan, self.plan.product.size(DEPTH));
        let mut factors = product.factors[self.side].convert(&mut e.b, elements, &instruction.factor);
        let ty = e.b.ty(factors).clone();
        if !divides(self.plan.depth(), &depth) {
            let (step, width) = (block.clone() * self.plan.depth() + &piece[1], ty.shape()[0]);
            let lanes = if self.own().read.is_along_depth && !divides(width, &depth) { width } else { 1 };
            let (is_step, zeros) = (on_lanes(e, lanes, |e, lane| e.less(&(step + lane), &depth)), e.zero(&ty));
            factors = match is_step {
                Truth::Known(true) => factors,
                Truth::Known(false) => zeros,
                Truth::AtRunTime(is_step) => {
                    let is_step = e.spread(is_step, width as usize);
                    e.b.select(is_step, factors, zeros)
                }
            };
        }
        if self.own().is_biased {
            let zero = biased_zero(&mut e.b, &ty);
            factors = e.b.binary(&arith::XORI, factors, zero);
        }
        factors
    }

    /// This lane's register for each of the team's instructions, at each of some `steps` that are joined. A biased
    /// side has one more, of zeros.
    pub fn registers(&self, e: &mut Emitter, block: &Size, steps: std::ops::Range<i64>) -> Vec<Vec<Value>> {
        let (plan, own, along) = (self.plan, self.own(), self.along());
        let [across, deep] = plan.instruction.layouts[self.side];
        let (thread, slot) = (&self.place.thread, self.slot(e, block));
        let origin = [plan.offset(e, thread, self.side, across), place_in(e, thread, deep) * plan.depth_run()];
        let together = if own.read.is_along_depth { plan.depth_run() } else { own.interleave };
        let width = if self.memory.is_some() { together } else { gcd(together, own.read.width) };

        let mut held = Vec::from_iter((0..across.held()).flat_map(|row| (0..deep.held()).map(move |k| (row, k))));
        held.sort_by_key(|&(row, k)| (k / deep.run, row));
        let mut vectors: HashMap<[i64; 2], Value> = HashMap::default();
        let mut register = |e: &mut Emitter, step: i64, number: i64| {
            let element = |&(row, k): &(i64, i64)| {
                let mut first =
                    [own.position(number, across.position(row)), plan.depth_position(step, deep.position(k))];
                let lane = first[along] % width;
                first[along] -= lane;
                let piece = [0, 1].map(|axis| origin[axis].clone() + first[axis]);
                (*vectors.entry(first).or_insert_with(|| self.load(e, block, &slot, piece, width)), lane)
            };
            let elements: Vec<(Value, i64)> = held.iter().map(element).collect();
            match plan.instruction.mma {
                Some(_) => assemble(&mut e.b, &elements),
                None => vector::extract(&mut e.b, elements[0].0, elements[0].1 as usize),
            }
        };
        let at_step = |step: i64| {
            let mut registers: Vec<Value> = match self.memory.filter(|_| own.reads_matrices) {
                Some(memory) => self.matrices(e, memory, &slot, step),
                None => (0..own.count).map(|number| register(e, step, number)).collect(),
            };
            let ty = e.b.ty(registers[0]).clone();
            registers.extend(own.is_biased.then(|| biased_zero(&mut e.b, &ty)));
            registers
        };
        steps.map(at_step).collect()
    }

    fn load(&self, e: &mut Emitter, block: &Size, slot: &Size, piece: Piece, width: i64) -> Value {
        let Some(memory) = self.memory else {
            let elements = self.read(e, block, std::slice::from_ref(&piece), width)[0];
            return self.to_factors(e, block, &piece, elements);
        };
        let address = e.index(&(self.address(&piece) + slot));
        vector::load(&mut e.b, memory, address, width as usize)
    }
}

/// Runs `build` on a vector of `width`, or on a scalar if that is one.
pub fn on_lanes<'a, T>(e: &mut Emitter<'a>, width: i64, build: impl FnOnce(&mut Emitter<'a>, Size) -> T) -> T {
    if width == 1 { build(e, Size::default()) } else { e.with_lanes(width as usize, None, build) }
}

/// For a `last` that is not negative.
pub fn clamped(e: &mut Emitter, position: &Size, last: &Size) -> Size {
    let least = e.min(position, last);
    e.assume(least, 0, LARGEST)
}

fn biased_zero(b: &mut Builder, ty: &Type) -> Value {
    b.int(-1 << (ty.element().bits().unwrap_or(1) - 1), ty)
}

/// A vector of these lanes of those vectors.
fn assemble(b: &mut Builder, elements: &[(Value, i64)]) -> Value {
    let (source, lanes) = (elements[0].0, Vec::from_iter(elements.iter().map(|&(_, lane)| lane)));
    if elements.iter().all(|&(vector, _)| vector == source) {
        let is_whole = lanes.iter().copied().eq(0..b.ty(source).shape()[0]);
        return if is_whole { source } else { vector::shuffle(b, source, source, &lanes) };
    }
    let scalars = Vec::from_iter(elements.iter().map(|&(vector, lane)| vector::extract(b, vector, lane as usize)));
    from_scalars(b, &scalars)
}

pub fn from_scalars(b: &mut Builder, scalars: &[Value]) -> Value {
    let first = vector::broadcast(b, scalars[0], scalars.len());
    scalars.iter().enumerate().skip(1).fold(first, |vector, (lane, &scalar)| vector::insert(b, scalar, vector, lane))
}
