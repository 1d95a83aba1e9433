//! Loads and stores: plain, masked, gathered and scattered.

use super::memory::{Memory, stored_as};
use super::{Translator, bits_of, held_as, lane_count};
use crate::emitter::{Ty, Val};
use rspirv::spirv::Op as Code;
use tilery_dialects::{gpu, vector};
use tilery_ir::{Op, Type, Value};

/// A buffer is moved in vectors of up to so many words.
const MOST_WORDS: u32 = 4;

/// Neighbouring elements of one memory.
#[derive(Clone, Copy)]
struct Run<'a> {
    memory: Memory,
    element: &'a Type,
    /// The index of the first, as a word.
    start: Val,
    /// So many low bits of that index are zero.
    zeros: u32,
    writes: bool,
}

impl Translator<'_> {
    /// Returns what the op loads, if it is an access.
    pub(super) fn access(&mut self, op: Op) -> Option<Vec<Val>> {
        let ir = self.ir;
        let (port, given, is_masked) = match ir.name(op) {
            "memref.load" => ("memref", None, false),
            "vector.load" => ("base", None, false),
            "memref.store" => ("memref", Some("value"), false),
            "vector.store" => ("base", Some("valueToStore"), false),
            "vector.maskedload" | "vector.gather" => ("base", Some("pass_thru"), true),
            "vector.maskedstore" | "vector.scatter" => ("base", Some("valueToStore"), true),
            _ => return None,
        };
        let (memref, index, writes) = (ir.get(op, port), ir.get(op, "indices"), ir.results(op).is_empty());
        let (element, zeros) = (self.element(memref), self.facts(index).zeros);
        // What is stored, or what a load gives where it is skipped.
        let lanes = match given {
            Some(port) => self.port(op, port),
            None => vec![self.out.constant(held_as(element), 0); lane_count(ir.ty(ir.result(op)))],
        };
        let (start, is_sound) = (self.out.low_word(self.values[&index][0]), self.soundness());
        let in_one = |this: &mut Self, memory: Memory| {
            let run = Run { memory, element, start, zeros, writes };
            if is_masked { this.masked(op, run, &lanes) } else { this.transfer(run, &lanes) }
        };
        let skipped = if writes { Vec::new() } else { lanes.clone() };
        let (number, choices) = (self.values[&memref][0], self.choices(memref));
        Some(self.either(is_sound, |this| this.in_chosen(number, &choices, &skipped, &in_one), |_| skipped.clone()))
    }

    /// The memories that a memref may stand for, with their numbers.
    fn choices(&self, memref: Value) -> Vec<(u64, Memory)> {
        let (ty, known) = (self.ir.ty(memref), self.out.known(self.values[&memref][0]));
        let is_like = |other: &Type| {
            other.element() == ty.element() && gpu::is_workgroup_memory(other) == gpu::is_workgroup_memory(ty)
        };
        let numbered = (0..).zip(&self.memories.all);
        let possible = numbered.filter(|(number, (_, other))| known.map_or(is_like(other), |known| known == *number));
        possible.map(|(number, &(memory, _))| (number, memory)).collect()
    }

    /// Vulkan has no pointers to choose between, so the access is repeated for each memory.
    fn in_chosen(
        &mut self,
        number: Val,
        choices: &[(u64, Memory)],
        skipped: &[Val],
        access: &dyn Fn(&mut Self, Memory) -> Vec<Val>,
    ) -> Vec<Val> {
        match *choices {
            [] => skipped.to_vec(),
            [(_, only)] => access(self, only),
            [(first, memory), ref rest @ ..] => {
                let is_first = self.out.compare_int(Code::IEqual, number, first);
                self.either(is_first, |this| access(this, memory), |this| this.in_chosen(number, rest, skipped, access))
            }
        }
    }

    fn masked(&mut self, op: Op, run: Run, lanes: &[Val]) -> Vec<Val> {
        let (ir, mask) = (self.ir, self.port(op, "mask"));
        let mut tests = mask.clone();
        tests.dedup();
        let is_uniform = tests.len() == 1;
        let skipped = |lanes: &[Val]| if run.writes { Vec::new() } else { lanes.to_vec() };
        let offsets: Option<Vec<Val>> = matches!(ir.name(op), "vector.gather" | "vector.scatter").then(|| {
            let bits = bits_of(self.element(ir.get(op, "index_vec")));
            self.port(op, "index_vec").into_iter().map(|offset| self.out.resize(offset, bits, 32, true)).collect()
        });
        let lane_by_lane = |this: &mut Self, is_masked: bool| {
            let mut loaded = Vec::new();
            for (lane, value) in lanes.chunks(1).enumerate() {
                let offset = offsets.as_ref().map_or_else(|| this.out.word(lane as u32), |offsets| offsets[lane]);
                let one = Run { start: this.out.binary(Code::IAdd, run.start, offset), zeros: 0, ..run };
                let is_allowed = if is_masked { mask[lane] } else { this.out.constant(Ty::Bool, 1) };
                loaded.extend(this.either(is_allowed, |this| this.transfer(one, value), |_| skipped(value)));
            }
            loaded
        };
        if ir.produced_by(ir.get(op, "mask"), &vector::CREATE_MASK).is_some() {
            tests.drain(..tests.len() - 1);
        }
        let is_whole = tests[1..].iter().fold(tests[0], |all, &test| self.out.binary(Code::LogicalAnd, all, test));
        self.either(
            is_whole,
            |this| if offsets.is_some() { lane_by_lane(this, false) } else { this.transfer(run, lanes) },
            |this| if is_uniform { skipped(lanes) } else { lane_by_lane(this, true) },
        )
    }

    /// Stores `lanes`, or loads as many. A buffer is moved in the widest units that the run's alignment allows.
    fn transfer(&mut self, run: Run, lanes: &[Val]) -> Vec<Val> {
        let (bits, held) = (bits_of(run.element), held_as(run.element));
        let (mut done, mut loaded) = (0, Vec::new());
        while done < lanes.len() {
            let fitting = 1 << (lanes.len() - done).ilog2().min(run.zeros);
            let (count, unit) = match run.memory {
                Memory::Array { stored, .. } => (1, (stored, 1)),
                Memory::Buffer(_) if bits == 64 || fitting * bits < 32 => (1, (stored_as(run.element), 1)),
                Memory::Buffer(_) => {
                    let words = MOST_WORDS.min(fitting * bits / 32);
                    (words * 32 / bits, (if bits == 32 { held } else { Ty::U32 }, words))
                }
            };
            let first = self.out.with_int(Code::ShiftRightLogical, run.start, count.ilog2().into());
            let index = self.out.with_int(Code::IAdd, first, done as u64 / u64::from(count));
            let (address, out) = (self.address(run.memory, unit, index, run.writes), &mut self.out);
            let (is_narrow, is_packed) = (unit.0.bits() < 32, count > unit.1);
            if run.writes {
                let mut units = lanes[done..done + count as usize].to_vec();
                if is_packed {
                    units = out.repack(&units, bits, 32, Ty::U32);
                } else if is_narrow {
                    units = vec![out.apply(Code::UConvert, unit.0, &units)];
                }
                out.store(address, &units);
            } else {
                let units = out.load(address, unit.0, unit.1);
                loaded.extend(match (is_packed, is_narrow) {
                    (true, _) => out.repack(&units, 32, bits, held),
                    (_, true) => vec![out.low_word(units[0])],
                    _ => units,
                });
            }
            done += count as usize;
        }
        loaded
    }
}
