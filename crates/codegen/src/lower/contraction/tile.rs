//! One register tile: a few rows by one panel, summed over one block of the reduction.

use super::operands::factor;
use super::plan::Plan;
use super::prefetch::Prefetch;
use super::{Block, Depth};
use crate::emit::{Buffer, Emitter, Truth};
use tilery_dialects::arith::ArithBuilder;
use tilery_dialects::symbolic::Size;
use tilery_ir::{Type, Value};

/// A multiply-add takes four cycles and two start in each, so this many sums must be under way.
pub(super) const SUMS_IN_FLIGHT: i64 = 8;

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
    pub fn vectors(&self) -> i64 {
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
        let earlier = match e.less(&0.into(), &self.depth.number) {
            Truth::AtRunTime(is_later) => e.branch(is_later, true, &mut earlier, &mut |_| zeros.clone()),
            Truth::Known(_) => zeros.clone(),
        };
        let totals = match plan.runs.as_ref().filter(|_| self.local_panels().is_none()) {
            Some(runs) => runs.multiply(e, self, &earlier),
            None => self.add_steps(e, earlier, &zeros),
        };
        totals.into_iter().zip(&addresses).for_each(|(total, address)| e.store_run(total, sums, address));
    }

    /// The block's panels in local memory, if this tile reads those.
    fn local_panels(&self) -> Option<&Buffer> {
        self.depth.packed.as_ref().filter(|_| !self.plan.reads_panels || self.height == self.plan.tile_rows)
    }

    fn add_steps(&self, e: &mut Emitter, mut carried: Vec<Value>, zeros: &[Value]) -> Vec<Value> {
        let plan = self.plan;
        // A low tile sums alternate steps apart, in sets that take turns at the front.
        let sets =
            (1..=plan.unroll).rev().find(|sets| plan.unroll % sets == 0 && sets * zeros.len() as i64 <= SUMS_IN_FLIGHT);
        (1..sets.unwrap_or(1)).for_each(|_| carried.extend(zeros));

        let grouped = self.grouped_steps(e);
        let mut counts: Vec<Size> = self.depth.spans.iter().map(|span| span.length.clone()).collect();
        let (inner, stride) = (counts.pop().expect("a contraction reduces"), grouped.unwrap_or(1));
        let inner = e.div(&inner, &stride.into());
        let (prefetch, rounds) = (Prefetch::plan(e, self, plan.unroll * stride), e.ceil_div(&inner, plan.unroll));
        let carried = e.for_nest(&counts, &carried, &mut |e, outer, carried| {
            e.for_each_unrolled(&inner, plan.unroll, carried, &mut |e, step, carried| {
                if let Some((prefetch, round)) = prefetch.as_ref().zip(step.exact_div(&plan.unroll.into())) {
                    prefetch.fetch(e, &(Emitter::linearize(outer, &counts) * &rounds + round));
                }
                let (within, (front, waiting)) = ([outer, &[step * stride]].concat(), carried.split_at(zeros.len()));
                let updated = match grouped {
                    Some(steps) => self.add_groups(e, &within, front, steps),
                    None => self.add_products(e, &within, front),
                };
                [waiting, &updated].concat()
            })
        });
        let total = |place| {
            let partial = carried.iter().skip(place).step_by(zeros.len()).copied();
            partial.reduce(|sum, part| e.b.binary(plan.addition(), sum, part)).expect("there is a set")
        };
        (0..zeros.len()).map(total).collect()
    }

    /// The op's loops at a row and a column of the tile, and a step of the block.
    fn loops(&self, e: &mut Emitter, row: i64, column: Size, within: &[Size]) -> Vec<Size> {
        let steps: Vec<Size> = self.depth.spans.iter().zip(within).map(|(span, step)| &span.start + step).collect();
        let column = column + self.panel.clone() * self.plan.tile_columns + &self.block.columns.start;
        self.plan.loops(e, &self.block.batch, &(self.row.clone() + row + &self.block.rows.start), &column, &steps)
    }

    fn add_products(&self, e: &mut Emitter, within: &[Size], sums: &[Value]) -> Vec<Value> {
        let (plan, lanes) = (self.plan, self.plan.lanes as usize);
        let column_vector = |number: i64| match self.local_panels() {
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
        self.add_multiples(e, within, &columns, sums)
    }

    /// Adds to each row's sums the `columns`, times that row's factor at one step.
    pub fn add_multiples(&self, e: &mut Emitter, within: &[Size], columns: &[Value], sums: &[Value]) -> Vec<Value> {
        let (plan, lanes) = (self.plan, self.plan.lanes as usize);
        let mut updated = Vec::new();
        for (row, sums) in sums.chunks(columns.len()).enumerate() {
            let loops = self.loops(e, row as i64, 0.into(), within);
            let scalar = factor(e, plan, plan.tiling.lhs, &loops);
            let spread = e.spread(scalar, lanes);
            updated.extend(columns.iter().zip(sums).map(|(&column, &sum)| e.multiply_add(spread, column, sum)));
        }
        updated
    }

    pub fn locate(
        &self,
        e: &mut Emitter,
        side: usize,
        row: i64,
        column: i64,
        within: &[Size],
    ) -> Option<(Buffer, Size)> {
        let (generic, loops) = (&self.plan.contraction.generic, self.loops(e, row, column.into(), within));
        let indices = e.apply_map(&generic.maps[side], &loops);
        e.locate(generic.inputs[side], &indices)
    }
}
