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
        let (steps, _) = plan.contraction.narrow_factors(&e.b, plan.op).filter(|_| !e.target.is_vmvx())?;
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
        let (_, are_signed) = plan.contraction.narrow_factors(&e.b, plan.op).expect("the steps are grouped");
        let are_native = plan.contraction.steps_per_lane(&e.b, plan.op, &e.target).is_some();
        let (groups, mut updated) = (Groups { lanes, steps, are_signed, are_native }, Vec::new());
        for (row, sums) in (0..).zip(sums.chunks(columns.len())) {
            let group = run(e, plan.tiling.lhs, row, 0, steps);
            let (element, word) = (e.b.ty(group).element().clone(), vector::bitcast(&mut e.b, group, Type::I32));
            let word = vector::extract(&mut e.b, word, 0);
            let words = e.spread(word, lanes as usize);
            let spread = vector::bitcast(&mut e.b, words, element);
            for (&column, &sum) in columns.iter().zip(sums) {
                updated.push(groups.add_products(e, sum, [spread, column]));
            }
        }
        updated
    }
}

/// The factors are those of the left-hand side, and then those of the right.
struct Groups {
    lanes: i64,
    steps: i64,
    are_signed: [bool; 2],
    /// Whether the target has instructions for just these. If not, the panels were laid out for another variant.
    are_native: bool,
}

impl Groups {
    fn words(&self) -> Type {
        Type::vector([self.lanes], Type::I32)
    }

    fn add_products(&self, e: &mut Emitter, sum: Value, factors: [Value; 2]) -> Value {
        if !self.are_native {
            return self.add_unpacked(e, sum, factors);
        }
        if e.target.has_arm_dot_product() {
            return self.add_by_arm_dot_product(e, sum, factors);
        }
        let Some(instruction) = e.target.byte_dot_product().filter(|_| self.steps == 4) else {
            let products = self.sum_of_products(e, factors);
            return e.b.binary(&arith::ADDI, sum, products);
        };
        // LLVM 19 wants the bytes as words, and later versions still accept that.
        let [unsigned, signed] = factors.map(|bytes| vector::bitcast(&mut e.b, bytes, Type::I32));
        llvm::call_intrinsic(&mut e.b, instruction, &[sum, unsigned, signed], self.words())
    }

    fn sum_of_products(&self, e: &mut Emitter, mut factors: [Value; 2]) -> Value {
        if *e.b.ty(factors[0]).element() == Type::I8 {
            let halves = Type::vector([2 * self.lanes], Type::I16);
            let instruction = e.target.byte_product().expect("the steps were granted");
            factors = [llvm::call_intrinsic(&mut e.b, instruction, &factors, halves.clone()), e.b.int(1, &halves)];
        }
        let instruction = e.target.pair_product().expect("the steps were granted");
        llvm::call_intrinsic(&mut e.b, instruction, &factors, self.words())
    }

    fn add_by_arm_dot_product(&self, e: &mut Emitter, mut sum: Value, [mut left, right]: [Value; 2]) -> Value {
        let name = format!("llvm.aarch64.neon.{}dot.v4i32.v16i8", if self.are_signed[1] { 's' } else { 'u' });
        if self.are_signed == [false, true] {
            // With its top bit flipped, an unsigned byte is a signed one that is 128 less.
            let (zeros, least) = (e.b.int(0, &self.words()), e.b.int(-128, &Type::vector([16], Type::I8)));
            let excess = llvm::call_intrinsic(&mut e.b, &name, &[zeros, least, right], self.words());
            (sum, left) = (e.b.binary(&arith::SUBI, sum, excess), e.b.binary(&arith::XORI, left, least));
        }
        llvm::call_intrinsic(&mut e.b, &name, &[sum, right, left], self.words())
    }

    /// Takes the groups apart by shifts, into pairs of i16 if the target multiplies those, and else into words.
    fn add_unpacked(&self, e: &mut Emitter, sum: Value, factors: [Value; 2]) -> Value {
        let by_pairs = self.steps == 4 && e.target.pair_product().is_some();
        let (wide, wide_bits, bits) = if by_pairs { (Type::I16, 16, 8) } else { (Type::I32, 32, 32 / self.steps) };
        let packed = factors.map(|factor| vector::bitcast(&mut e.b, factor, wide.clone()));
        (0..wide_bits / bits).fold(sum, |sum, part| {
            let parts = [0, 1].map(|side| {
                let ty = e.b.ty(packed[side]).clone();
                let [up, down] = [wide_bits - bits * (part + 1), wide_bits - bits].map(|shift| e.b.int(shift, &ty));
                let raised = e.b.binary(&arith::SHLI, packed[side], up);
                e.b.binary(if self.are_signed[side] { &arith::SHRSI } else { &arith::SHRUI }, raised, down)
            });
            let products =
                if by_pairs { self.sum_of_products(e, parts) } else { e.b.binary(&arith::MULI, parts[0], parts[1]) };
            e.b.binary(&arith::ADDI, sum, products)
        })
    }
}
