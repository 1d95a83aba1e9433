//! A thread's sums: a register for each of its team's instructions, from zero until they go through the kernel's tail.

use super::plan::Plan;
use super::product::{COLUMNS, ROWS, widest_dividing};
use super::staging::{Operand, from_scalars, on_lanes};
use super::{Place, cuda};
use crate::emit::Emitter;
use crate::kernel::Kernel;
use crate::lower::contraction::finish_sum;
use tilery_dialects::arith::{self, ArithBuilder, IntPredicate};
use tilery_dialects::hal::executable as hal;
use tilery_dialects::symbolic::Size;
use tilery_dialects::{iree_gpu, util, vector};
use tilery_ir::{Builder, Type, Value};

pub struct Sums<'p> {
    pub plan: &'p Plan,
    pub place: &'p Place,
}

impl Sums<'_> {
    /// The registers along the rows and the columns. A biased side's last has what the bias adds to the others.
    pub fn shape(&self) -> [usize; 2] {
        self.plan.sides.each_ref().map(|side| side.count as usize + usize::from(side.is_biased))
    }

    pub fn zeros(&self, e: &mut Emitter) -> Vec<Value> {
        let (instruction, [down, across]) = (&self.plan.instruction, self.plan.instruction.layouts[2]);
        let register = Type::vector([down.held() * across.held()], instruction.sum.clone());
        vec![
            e.zero(if instruction.mma.is_some() { &register } else { &instruction.sum });
            self.shape().iter().product()
        ]
    }

    pub fn add_block(&self, e: &mut Emitter, operands: &[Operand; 2], block: &Size, sums: &[Value]) -> Vec<Value> {
        let (plan, mut sums) = (self.plan, sums.to_vec());
        for first in (0..plan.steps).step_by(plan.joined as usize) {
            let [rows, columns] = operands.each_ref().map(|it| it.registers(e, block, first..first + plan.joined));
            for (rows, columns) in rows.iter().zip(&columns) {
                self.add_step(e, rows, columns, &mut sums);
            }
        }
        sums
    }

    pub fn add_step(&self, e: &mut Emitter, rows: &[Value], columns: &[Value], sums: &mut [Value]) {
        let pairs = rows.iter().flat_map(|&row| columns.iter().map(move |&column| [row, column]));
        for (sum, factors) in sums.iter_mut().zip(pairs) {
            *sum = match &self.plan.instruction.mma {
                Some(mma) => iree_gpu::multiply_in_lanes(&mut e.b, mma, factors, *sum),
                None => e.multiply_add(factors[ROWS], factors[COLUMNS], *sum),
            };
        }
    }

    /// The registers by row and column, less what the biases added.
    fn unbiased(&self, e: &mut Emitter, sums: &[Value]) -> Vec<Vec<Value>> {
        let mut rows: Vec<Vec<Value>> = sums.chunks(self.shape()[COLUMNS]).map(<[Value]>::to_vec).collect();
        let mut subtract = |sum: &mut Value, bias: Value| *sum = e.b.binary(&arith::SUBI, *sum, bias);
        if let Some(biases) = rows.pop_if(|_| self.plan.sides[ROWS].is_biased) {
            rows.iter_mut().flat_map(|row| row.iter_mut().zip(&biases)).for_each(|(sum, &bias)| subtract(sum, bias));
        }
        for row in &mut rows {
            if let Some(bias) = row.pop_if(|_| self.plan.sides[COLUMNS].is_biased) {
                row.iter_mut().for_each(|sum| subtract(sum, bias));
            }
        }
        rows
    }

    /// For NVIDIA, LLVM would move multiply-adds behind the checks of an edge, and keep all their factors until then.
    fn settled(&self, e: &mut Emitter, sums: &[Value]) -> Vec<Value> {
        if !e.target.is_cuda() || self.plan.instruction.mma.is_some() {
            return sums.to_vec();
        }
        hidden(&mut e.b, sums)
    }

    pub fn store(&self, e: &mut Emitter, kernel: &Kernel, sums: &[Value]) {
        let sums = self.settled(e, sums);
        let (plan, registers) = (self.plan, self.unbiased(e, &sums));
        let (tile, edge_width) =
            (plan.sides[COLUMNS].tile(), widest_dividing(&plan.product.size(COLUMNS), plan.store_width));
        let length = &self.place.tile[COLUMNS].length;
        if edge_width == plan.store_width {
            return self.store_columns(e, kernel, &registers, length, edge_width);
        }
        let store = |e: &mut Emitter, length: &Size, width: i64| {
            self.store_columns(e, kernel, &registers, length, width);
            Vec::new()
        };
        let is_whole = [((tile - 1).into(), length.clone())];
        e.where_less(&is_whole, &mut |e| store(e, &tile.into(), plan.store_width), &mut |e| {
            store(e, length, edge_width)
        });
    }

    /// Stores the tile's first `length` columns, `width` at a time.
    fn store_columns(&self, e: &mut Emitter, kernel: &Kernel, registers: &[Vec<Value>], length: &Size, width: i64) {
        let (plan, [down, across]) = (self.plan, self.plan.instruction.layouts[2]);
        // Along one side: each position that this lane holds, its instruction, and its number in that.
        let mut held = |side: usize| {
            let (own, spread) = (&plan.sides[side], plan.instruction.layouts[2][side]);
            let all = (0..own.count).flat_map(|number| (0..spread.held()).map(move |held| (number, held)));
            let mut all =
                Vec::from_iter(all.map(|(n, held)| (own.position(n, spread.position(held)), n as usize, held)));
            if side == COLUMNS {
                all.sort_unstable();
            }
            (plan.offset(e, &self.place.thread, side, spread), all)
        };
        let ((first_row, rows), (first_column, columns)) = (held(ROWS), held(COLUMNS));
        let lengths = [&self.place.tile[ROWS].length, length];
        let is_inside = |side: usize, position: &Size| [(position.clone(), lengths[side].clone())];
        let store = |e: &mut Emitter, groups: &[&[(i64, usize, i64)]]| {
            for neighbours in groups {
                let column = first_column.clone() + neighbours[0].0;
                e.when_less(&is_inside(COLUMNS, &column), &mut |e| {
                    for &(position, number, i) in &rows {
                        let row = first_row.clone() + position;
                        let lane = |j: i64| ((j / across.run * down.held() + i) * across.run + j % across.run) as usize;
                        let sums = Vec::from_iter(neighbours.iter().map(|&(_, n, j)| (registers[number][n], lane(j))));
                        e.when_less(&is_inside(ROWS, &row), &mut |e| self.finish(e, kernel, &sums, [&row, &column]));
                    }
                });
            }
        };
        let groups = Vec::from_iter(columns.chunks(width as usize));
        if !plan.instruction.is_nvidia() || ((rows.len() * columns.len()) as i64) < cuda::MOST_SUMS_IN_THREAD {
            return store(e, &groups);
        }
        // NVIDIA's assembler would start all of the tail's loads at once, and spill sums. Only a branch holds them back.
        let (first, second) = groups.split_at(groups.len() / 2);
        store(e, first);
        let always = hidden_truth(&mut e.b);
        e.when(always, &mut |e| store(e, second));
    }

    /// Finishes neighbouring columns of a row, each of which is a lane of a register.
    fn finish(&self, e: &mut Emitter, kernel: &Kernel, registers: &[(Value, usize)], within: [&Size; 2]) {
        let product = &self.plan.product;
        let element = |&(register, lane): &(Value, usize)| match self.plan.instruction.mma {
            Some(_) => vector::extract(&mut e.b, register, lane),
            None => register,
        };
        let sums = match &Vec::from_iter(registers.iter().map(element))[..] {
            &[sum] => sum,
            several => from_scalars(&mut e.b, several),
        };
        let sums = e.b.cast(&arith::TRUNCI, sums, &product.accumulator);
        let [row, column] = [ROWS, COLUMNS].map(|side| &self.place.tile[side].start + within[side]);
        on_lanes(e, registers.len() as i64, |e, lane| {
            let loops = product.loops(e, &self.place.batch, [&row, &(column + lane), &Size::default()]);
            finish_sum(e, kernel, product.op, &product.generic, &loops, sums);
        });
    }
}

fn hidden(b: &mut Builder, values: &[Value]) -> Vec<Value> {
    let types = b.types(values);
    let barrier = b.op(&util::OPTIMIZATION_BARRIER).operands(values).results(types).build();
    b.results(barrier).to_vec()
}

/// That the grid has workgroups, which neither LLVM nor the assembler can tell.
fn hidden_truth(b: &mut Builder) -> Value {
    let count = hal::workgroup_count(b, 0);
    let count = b.cast(&arith::INDEX_CAST, count, &Type::I32);
    let (count, zero) = (hidden(b, &[count])[0], b.int(0, &Type::I32));
    b.cmpi(IntPredicate::Ne, count, zero)
}
