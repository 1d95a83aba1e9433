//! The loop over the reduction when workgroup memory is a ring of several blocks, which needs one barrier for each.
//!
//! While a block is multiplied, the copy starts that takes the place of the block before it. The barrier says both that
//! the next block has arrived, and that no thread still reads this one.

use super::Place;
use super::plan::Plan;
use super::product::{COLUMNS, ROWS};
use super::staging::{Operand, clamped};
use super::sums::Sums;
use crate::emit::Emitter;
use tilery_dialects::symbolic::Size;
use tilery_dialects::{gpu, nvgpu};
use tilery_ir::Value;

pub struct Ring<'p> {
    plan: &'p Plan,
    sums: Sums<'p>,
    operands: [Operand<'p>; 2],
    /// The number of the last block.
    last: Size,
}

/// A block on its way, with what each factor has loaded of it into registers.
struct Started {
    block: Size,
    fetched: [Vec<Value>; 2],
}

impl<'p> Ring<'p> {
    pub fn new(e: &mut Emitter, plan: &'p Plan, place: &'p Place) -> Self {
        let operands = [ROWS, COLUMNS].map(|side| Operand::new(e, plan, place, side));
        Self { plan, sums: Sums { plan, place }, operands, last: plan.last_block(e) }
    }

    pub fn sum(&self, e: &mut Emitter, zeros: &[Value]) -> Vec<Value> {
        let (ahead, mut group) = (self.plan.stages - 1, None);
        for block in 0..ahead {
            let started = self.start(e, block.into());
            group = self.finish(e, &started);
        }
        self.meet(e, group);
        let first = self.read_ahead(e, &0.into(), 0);
        let carried = e.for_each(&self.last, &[zeros, &first].concat(), &mut |e, block, carried| {
            let started = self.start(e, block.clone() + ahead);
            self.add_block(e, &block, carried.split_at(zeros.len()), &|e| {
                let group = self.finish(e, &started);
                self.meet(e, group);
                self.read_ahead(e, &(block.clone() + 1), 0)
            })
        });
        self.add_block(e, &self.last, carried.split_at(zeros.len()), &|_| Vec::new())
    }

    /// Past the end, a factor that goes through registers takes the last block again, which saves a branch around loads.
    fn start(&self, e: &mut Emitter, block: Size) -> Started {
        let end = self.last.clone() + 1;
        let is_past_end = e.range(&(&end - &block)).1 <= 0;
        let fetched = self.operands.each_ref().map(|operand| {
            if is_past_end || operand.copy_asynchronously(e, &block, &end) {
                return Vec::new();
            }
            let existing = clamped(e, &block, &self.last);
            operand.fetch(e, &existing)
        });
        Started { block, fetched }
    }

    /// Each block is one group of asynchronous copies, if only an empty one, so that waits can count them.
    fn finish(&self, e: &mut Emitter, started: &Started) -> Option<Value> {
        for (operand, pieces) in self.operands.iter().zip(&started.fetched) {
            operand.stage(e, &started.block, pieces);
        }
        self.plan.sides.iter().any(|side| side.is_async).then(|| nvgpu::create_group(&mut e.b))
    }

    /// After this, the oldest block that was on its way can be read.
    fn meet(&self, e: &mut Emitter, group: Option<Value>) {
        if let Some(group) = group {
            nvgpu::wait(&mut e.b, group, self.plan.stages - 2);
        }
        gpu::barrier(&mut e.b);
    }

    /// The rows' registers for a step, and then the columns'. None unless the plan reads a step ahead.
    fn read_ahead(&self, e: &mut Emitter, block: &Size, step: i64) -> Vec<Value> {
        let operands = self.operands.iter().filter(|_| self.plan.instruction.is_nvidia());
        operands.flat_map(|operand| operand.registers(e, block, step..step + 1).concat()).collect()
    }

    /// Gives the sums, and then what `go_on` does. That comes before the last step's instructions, which hide its waits.
    fn add_block(
        &self,
        e: &mut Emitter,
        block: &Size,
        (sums, first): (&[Value], &[Value]),
        go_on: &dyn Fn(&mut Emitter) -> Vec<Value>,
    ) -> Vec<Value> {
        if first.is_empty() {
            return [self.sums.add_block(e, &self.operands, block, sums), go_on(e)].concat();
        }
        let (mut sums, mut held) = (sums.to_vec(), first.to_vec());
        for step in 1..=self.plan.steps {
            let next = if step < self.plan.steps { self.read_ahead(e, block, step) } else { go_on(e) };
            let (rows, columns) = held.split_at(self.sums.shape()[ROWS]);
            self.sums.add_step(e, rows, columns, &mut sums);
            held = next;
        }
        [sums, held].concat()
    }
}
