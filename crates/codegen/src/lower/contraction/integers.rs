//! Integer products by the instructions that take several steps of the reduction in each 32-bit lane: two of
//! i16, or four of bytes.

use super::tile::Tile;
use crate::emit::Emitter;
use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::symbolic::Size;
use tilery_dialects::{llvm, vector};
use tilery_ir::{AffineExpr, Type, Value};

impl Tile<'_> {
    /// How many steps one instruction can take here, if both operands keep so many together.
    pub fn grouped_steps(&self, e: &mut Emitter) -> Option<i64> {
        let (plan, span) = (self.plan, self.depth.spans.last()?);
        let steps = plan.contraction.steps_per_lane(&e.b, plan.op, &e.target)?;
        let last = AffineExpr::dim(*plan.contraction.k.last()?);
        let is_grouped = plan.reads_panels
            && plan.lanes as usize * 4 == e.target.vector_bytes
            && plan.contraction.generic.maps[plan.tiling.rhs].results.last() == Some(&last.modulo(steps))
            && [&span.start, &span.length].iter().all(|size| size.exact_div(&steps.into()).is_some());
        let group = is_grouped.then(|| e.any_position())?;
        let mut distance = |side: usize, column: i64, step: i64| {
            let mut place = |column: i64, step: i64| {
                let mut within = vec![Size::default(); self.depth.spans.len()];
                *within.last_mut()? = group.clone() * steps + step;
                self.locate(e, side, 0, column, &within).map(|(_, address)| address)
            };
            (place(column, step)? - place(0, 0)?).as_constant()
        };
        let are_neighbours = (1..steps).all(|step| (0..2).all(|side| distance(side, 0, step) == Some(step)));
        (are_neighbours && distance(plan.tiling.rhs, plan.lanes - 1, 0)? == steps * (plan.lanes - 1)).then_some(steps)
    }

    pub fn add_groups(&self, e: &mut Emitter, within: &[Size], sums: &[Value], steps: i64) -> Vec<Value> {
        let (plan, lanes) = (self.plan, self.plan.lanes);
        let run = |e: &mut Emitter, side: usize, row: i64, column: i64, count: i64| {
            let (buffer, address) = self.locate(e, side, row, column, within).expect("the operand is in memory");
            e.load_run(&buffer, &address, count as usize)
        };
        let columns: Vec<Value> =
            (0..self.vectors()).map(|number| run(e, plan.tiling.rhs, 0, number * lanes, steps * lanes)).collect();
        let mut updated = Vec::new();
        for (row, sums) in (0..).zip(sums.chunks(columns.len())) {
            let group = run(e, plan.tiling.lhs, row, 0, steps);
            let (element, word) = (e.b.ty(group).element().clone(), vector::bitcast(&mut e.b, group, Type::I32));
            let word = vector::extract(&mut e.b, word, 0);
            let words = e.spread(word, lanes as usize);
            let spread = vector::bitcast(&mut e.b, words, element);
            for (&column, &sum) in columns.iter().zip(sums) {
                updated.push(add_products(e, sum, [spread, column], lanes));
            }
        }
        updated
    }
}

fn add_products(e: &mut Emitter, sum: Value, factors: [Value; 2], lanes: i64) -> Value {
    let Some(instruction) = e.target.byte_dot_product().filter(|_| *e.b.ty(factors[0]).element() == Type::I8) else {
        let products = sum_of_products(e, factors, lanes);
        return e.b.binary(&arith::ADDI, sum, products);
    };
    // LLVM 19 wants the bytes as words, and later versions still accept that.
    let [unsigned, signed] = factors.map(|bytes| vector::bitcast(&mut e.b, bytes, Type::I32));
    llvm::call_intrinsic(&mut e.b, instruction, &[sum, unsigned, signed], Type::vector([lanes], Type::I32))
}

fn sum_of_products(e: &mut Emitter, mut factors: [Value; 2], lanes: i64) -> Value {
    if *e.b.ty(factors[0]).element() == Type::I8 {
        let (instruction, halves) =
            (e.target.byte_product().expect("the steps were granted"), Type::vector([2 * lanes], Type::I16));
        factors = [llvm::call_intrinsic(&mut e.b, instruction, &factors, halves.clone()), e.b.int(1, &halves)];
    }
    let instruction = e.target.pair_product().expect("the steps were granted");
    llvm::call_intrinsic(&mut e.b, instruction, &factors, Type::vector([lanes], Type::I32))
}
