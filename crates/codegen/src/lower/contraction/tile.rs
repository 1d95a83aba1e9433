//! One register tile: a few rows by one panel, summed over one block of the reduction.

use super::operands::{conversions, factor};
use super::plan::Plan;
use super::prefetch::Prefetch;
use super::{Block, Depth};
use crate::emit::{Emitter, Truth};
use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::symbolic::Size;
use tilery_dialects::{llvm, vector};
use tilery_ir::{AffineExpr, Type, Value};

/// A multiply-add takes four cycles and two start in each, so this many sums must be under way.
const SUMS_IN_FLIGHT: i64 = 8;

pub(super) struct Tile<'t> {
    pub plan: &'t Plan,
    pub block: &'t Block,
    pub depth: &'t Depth,
    /// Counted within the block.
    pub row: Size,
    pub height: i64,
    pub panel: Size,
}

impl Tile<'_> {
    fn vectors(&self) -> i64 {
        self.plan.tile_columns / self.plan.lanes
    }

    pub fn multiply(&self, e: &mut Emitter) {
        let (plan, sums) = (self.plan, &self.block.sums);
        let address = |place: i64| {
            let column = self.panel.clone() * plan.tile_columns + place % self.vectors() * plan.lanes;
            sums.address(&[self.row.clone() + place / self.vectors(), column])
        };
        let addresses: Vec<Size> = (0..self.height * self.vectors()).map(address).collect();
        let zeros = vec![e.zero(&Type::vector([plan.lanes], plan.accumulator.clone())); addresses.len()];
        let mut earlier =
            |e: &mut Emitter| addresses.iter().map(|at| e.load_run(sums, at, plan.lanes as usize)).collect();
        let mut carried = match e.less(&0.into(), &self.depth.number) {
            Truth::AtRunTime(is_later) => e.branch(is_later, true, &mut earlier, &mut |_| zeros.clone()),
            Truth::Known(_) => zeros.clone(),
        };
        // A low tile sums alternate steps apart, in sets that take turns at the front.
        let sets =
            (1..=plan.unroll).rev().find(|sets| plan.unroll % sets == 0 && sets * zeros.len() as i64 <= SUMS_IN_FLIGHT);
        (1..sets.unwrap_or(1)).for_each(|_| carried.extend(&zeros));

        let pairs = self.pair_instruction(e);
        let mut counts: Vec<Size> = self.depth.spans.iter().map(|span| span.length.clone()).collect();
        let (inner, stride) = (counts.pop().expect("a contraction reduces"), if pairs.is_some() { 2 } else { 1 });
        let inner = e.div(&inner, &stride.into());
        let (prefetch, rounds) = (Prefetch::plan(e, self, plan.unroll * stride), e.ceil_div(&inner, plan.unroll));
        let carried = e.for_nest(&counts, &carried, &mut |e, outer, carried| {
            e.for_each_unrolled(&inner, plan.unroll, carried, &mut |e, step, carried| {
                if let Some((prefetch, round)) = prefetch.as_ref().zip(step.exact_div(&plan.unroll.into())) {
                    prefetch.fetch(e, &(Emitter::linearize(outer, &counts) * &rounds + round));
                }
                let (within, (front, waiting)) = ([outer, &[step * stride]].concat(), carried.split_at(zeros.len()));
                let updated = match pairs {
                    Some(instruction) => self.add_pairs(e, &within, front, instruction),
                    None => self.add_products(e, &within, front),
                };
                [waiting, &updated].concat()
            })
        });
        for (place, address) in addresses.iter().enumerate() {
            let partial = carried.iter().skip(place).step_by(zeros.len()).copied();
            let total = partial.reduce(|sum, part| e.b.binary(plan.addition(), sum, part)).expect("there is a set");
            e.store_run(total, sums, address);
        }
    }

    /// The op's loops at a row and a column of the tile, and a step of the block.
    fn loops(&self, e: &mut Emitter, row: i64, column: Size, within: &[Size]) -> Vec<Size> {
        let steps: Vec<Size> = self.depth.spans.iter().zip(within).map(|(span, step)| &span.start + step).collect();
        let column = column + self.panel.clone() * self.plan.tile_columns + &self.block.columns.start;
        self.plan.loops(e, &self.block.batch, &(self.row.clone() + row + &self.block.rows.start), &column, &steps)
    }

    fn add_products(&self, e: &mut Emitter, within: &[Size], sums: &[Value]) -> Vec<Value> {
        let (plan, lanes) = (self.plan, self.plan.lanes as usize);
        let packed = self.depth.packed.as_ref().filter(|_| !plan.reads_panels || self.height == plan.tile_rows);
        let column_vector = |number: i64| match packed {
            Some(packed) => {
                let place = [std::slice::from_ref(&self.panel), within, &[(number * plan.lanes).into()]].concat();
                e.load_run(packed, &packed.address(&place), lanes)
            }
            None => e.with_lanes(lanes, None, |e, lane| {
                let loops = self.loops(e, 0, lane + number * plan.lanes, within);
                let values = factor(e, plan, plan.tiling.rhs, &loops);
                e.spread(values, lanes)
            }),
        };
        let columns: Vec<Value> = (0..self.vectors()).map(column_vector).collect();
        let mut updated = Vec::new();
        for (row, sums) in sums.chunks(columns.len()).enumerate() {
            let loops = self.loops(e, row as i64, 0.into(), within);
            let scalar = factor(e, plan, plan.tiling.lhs, &loops);
            let spread = e.spread(scalar, lanes);
            updated.extend(columns.iter().zip(sums).map(|(&column, &sum)| e.multiply_add(spread, column, sum)));
        }
        updated
    }

    /// The instruction that adds two products of i16 in each lane, if both operands keep such pairs together.
    fn pair_instruction(&self, e: &mut Emitter) -> Option<&'static str> {
        let (plan, generic) = (self.plan, &self.plan.contraction.generic);
        let instruction = e.target.pair_product().filter(|_| plan.lanes as usize * 4 == e.target.vector_bytes)?;
        let is_i16 = |e: &Emitter, side: usize| {
            *e.b.ty(generic.inputs[side]).element() == Type::I16
                && matches!(conversions(e, plan, side)[..], [cast] if e.b.is(cast, &arith::EXTSI))
        };
        let last = AffineExpr::dim(*plan.contraction.k.last()?);
        let is_even = |size: &Size| size.exact_div(&2.into()).is_some();
        let span = self.depth.spans.last()?;
        let pairs_up = plan.reads_panels
            && plan.accumulator == Type::I32
            && is_i16(e, 0)
            && is_i16(e, 1)
            && generic.maps[plan.tiling.rhs].results.last() == Some(&last.modulo(2))
            && is_even(&span.start)
            && is_even(&span.length);
        let pair = e.any_position();
        let mut distance = |side: usize, column: i64, step: i64| {
            let mut place = |column: i64, step: i64| {
                let mut within = vec![Size::default(); self.depth.spans.len()];
                *within.last_mut()? = pair.clone() * 2 + step;
                self.locate(e, side, 0, column, &within).map(|(_, address)| address)
            };
            (place(column, step)? - place(0, 0)?).as_constant()
        };
        let is_dense = pairs_up
            && distance(plan.tiling.lhs, 0, 1)? == 1
            && distance(plan.tiling.rhs, 0, 1)? == 1
            && distance(plan.tiling.rhs, plan.lanes - 1, 0)? == 2 * (plan.lanes - 1);
        is_dense.then_some(instruction)
    }

    pub fn locate(
        &self,
        e: &mut Emitter,
        side: usize,
        row: i64,
        column: i64,
        within: &[Size],
    ) -> Option<(crate::emit::Buffer, Size)> {
        let (generic, loops) = (&self.plan.contraction.generic, self.loops(e, row, column.into(), within));
        let indices = e.apply_map(&generic.maps[side], &loops);
        e.locate(generic.inputs[side], &indices)
    }

    fn add_pairs(&self, e: &mut Emitter, within: &[Size], sums: &[Value], instruction: &str) -> Vec<Value> {
        let (plan, lanes) = (self.plan, self.plan.lanes as usize);
        let run = |e: &mut Emitter, side: usize, row: i64, column: i64, count: usize| {
            let (buffer, address) = self.locate(e, side, row, column, within).expect("the operand is in memory");
            e.load_run(&buffer, &address, count)
        };
        let columns: Vec<Value> =
            (0..self.vectors()).map(|number| run(e, plan.tiling.rhs, 0, number * plan.lanes, 2 * lanes)).collect();
        let mut updated = Vec::new();
        for (row, sums) in sums.chunks(columns.len()).enumerate() {
            let pair = run(e, plan.tiling.lhs, row as i64, 0, 2);
            let word = vector::bitcast(&mut e.b, pair, Type::I32);
            let word = vector::extract(&mut e.b, word, 0);
            let words = e.spread(word, lanes);
            let spread = vector::bitcast(&mut e.b, words, Type::I16);
            for (&column, &sum) in columns.iter().zip(sums) {
                let products = llvm::call_intrinsic(
                    &mut e.b,
                    instruction,
                    &[spread, column],
                    Type::vector([plan.lanes], Type::I32),
                );
                updated.push(e.b.binary(&arith::ADDI, sum, products));
            }
        }
        updated
    }
}
