//! The memory instructions that a wave has in flight, and the registers that they will write.
//!
//! The simulator does every access at once. This says when hardware would be sure to have done it.

use crate::ErrorKind;
use crate::error::{Fault, Outcome};
use crate::program::Program;
use crate::wave::{AGPR0, EXEC, M0, REGISTERS, Registers, VCC, VGPR0};
use std::collections::VecDeque;

/// More than any of the hardware's counters can count, so it bounds the queues and hides nothing.
const MOST_IN_FLIGHT: u64 = 256;
const NO_VMCNT: u16 = 63;
const NO_LGKMCNT: u16 = 15;

#[derive(Clone, Copy, Default)]
pub(crate) struct RegisterSet([u64; REGISTERS / 64]);

impl RegisterSet {
    fn set(&mut self, register: usize, is_member: bool) {
        let (word, bit) = (&mut self.0[register / 64], register % 64);
        *word = *word & !(1 << bit) | u64::from(is_member) << bit;
    }

    fn intersects(&self, other: &RegisterSet) -> bool {
        self.0.iter().zip(&other.0).fold(0, |common, (a, b)| common | a & b) != 0
    }
}

impl FromIterator<u16> for RegisterSet {
    fn from_iter<I: IntoIterator<Item = u16>>(registers: I) -> RegisterSet {
        let mut set = RegisterSet::default();
        registers.into_iter().for_each(|register| set.set(register as usize % REGISTERS, true));
        set
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Queue {
    /// Counted by vmcnt, and done in order.
    VectorMemory,
    /// Counted by lgkmcnt, and done in order.
    Lds,
    /// Counted by lgkmcnt too, and done in any order.
    ScalarMemory,
}

/// An instruction's place in its queue.
#[derive(Clone, Copy)]
pub(crate) struct Ticket {
    pub queue: Queue,
    number: u64,
}

struct Load {
    number: u64,
    registers: Registers,
    instruction: u64,
}

#[derive(Default)]
struct Progress {
    issued: u64,
    done: u64,
    loads: VecDeque<Load>,
}

pub(crate) struct Waits {
    queues: [Progress; 3],
    /// How many loads are under way to each register.
    loads_into: [u16; REGISTERS],
    awaited: RegisterSet,
}

impl Default for Waits {
    fn default() -> Waits {
        Waits { queues: Default::default(), loads_into: [0; REGISTERS], awaited: RegisterSet::default() }
    }
}

impl Waits {
    /// Notes a memory instruction. A store has no registers.
    pub fn issue(&mut self, queue: Queue, registers: Registers, instruction: u64) -> Ticket {
        let progress = &mut self.queues[queue as usize];
        progress.issued += 1;
        let number = progress.issued;
        for register in registers.clone().map(usize::from) {
            self.loads_into[register] += 1;
            self.awaited.set(register, true);
        }
        if !registers.is_empty() {
            progress.loads.push_back(Load { number, registers, instruction });
        }
        self.finish(queue, MOST_IN_FLIGHT);
        Ticket { queue, number }
    }

    pub fn is_done(&self, ticket: Ticket) -> bool {
        ticket.number <= self.queues[ticket.queue as usize].done
    }

    /// Runs `s_waitcnt` with this operand.
    pub fn wait(&mut self, counts: u16) {
        let (vmcnt, lgkmcnt) = (counts & 15 | counts >> 14 << 4, counts >> 8 & 15);
        if vmcnt != NO_VMCNT {
            self.finish(Queue::VectorMemory, vmcnt.into());
        }
        if lgkmcnt != NO_LGKMCNT {
            self.finish(Queue::Lds, lgkmcnt.into());
        }
        if lgkmcnt == 0 {
            self.finish(Queue::ScalarMemory, 0);
        }
    }

    pub fn finish_all(&mut self) {
        self.wait(0);
    }

    fn finish(&mut self, queue: Queue, left: u64) {
        let progress = &mut self.queues[queue as usize];
        progress.done = progress.done.max(progress.issued.saturating_sub(left));
        let done = progress.done;
        while let Some(load) = progress.loads.pop_front_if(|load| load.number <= done) {
            for register in load.registers.map(usize::from) {
                self.loads_into[register] -= 1;
                self.awaited.set(register, self.loads_into[register] != 0);
            }
        }
    }

    #[inline]
    pub fn awaits_any(&self, registers: &RegisterSet) -> bool {
        self.awaited.intersects(registers)
    }

    /// An instruction may overwrite what a load in the queue that it `follows` has yet to write.
    pub fn check(
        &self,
        reads: &[Registers],
        writes: &[Registers],
        follows: Option<Queue>,
        program: &Program,
    ) -> Outcome {
        for queue in [Queue::VectorMemory, Queue::Lds, Queue::ScalarMemory] {
            let progress = &self.queues[queue as usize];
            let writes = if follows == Some(queue) { &[] } else { writes };
            for load in progress.loads.iter().rev() {
                let among = |used: &[Registers]| {
                    load.registers.clone().find(|register| used.iter().any(|used| used.contains(register)))
                };
                let (verb, register) = match (among(reads), among(writes)) {
                    (Some(register), _) => ("reads", register),
                    (_, Some(register)) => ("overwrites", register),
                    _ => continue,
                };
                let younger = (progress.issued - load.number) as u16;
                let wait = match queue {
                    Queue::VectorMemory => format!("vmcnt({})", younger.min(NO_VMCNT - 1)),
                    Queue::Lds => format!("lgkmcnt({})", younger.min(NO_LGKMCNT - 1)),
                    Queue::ScalarMemory => "lgkmcnt(0)".to_string(),
                };
                let (register, load) = (name_of(register), program.describe(load.instruction));
                let message =
                    format!("missing wait: it {verb} {register} while {load} may be in flight; add s_waitcnt {wait}");
                return Err(Fault::new(ErrorKind::MissingWait, message));
            }
        }
        Ok(())
    }
}

fn name_of(register: u16) -> String {
    match register {
        AGPR0.. => format!("a{}", register - AGPR0),
        VGPR0.. => format!("v{}", register - VGPR0),
        M0 => "m0".to_string(),
        _ if register & !1 == VCC => "vcc".to_string(),
        _ if register & !1 == EXEC => "exec".to_string(),
        _ => format!("s{register}"),
    }
}
