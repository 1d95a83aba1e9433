//! Runs workgroups: each wave in turn up to its next barrier.

use crate::access::Scratch;
use crate::error::{Fault, Outcome};
use crate::instruction::{Instruction, Operation};
use crate::lds::Lds;
use crate::memory::Memory;
use crate::program::Program;
use crate::scalar::check_mode;
use crate::start::Start;
use crate::waits::Waits;
use crate::wave::Wave;
use crate::{Counters, Error, ErrorKind};

/// After so many instructions the next wave has a turn, in case this one waits for it in a loop.
const TURN: u64 = 1 << 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Status {
    Running,
    AtBarrier,
    Ended,
}

/// A wave with all that the hardware keeps for it.
pub(crate) struct Resident {
    pub wave: Wave,
    /// Its number in the workgroup.
    pub index: usize,
    /// The addresses of the running instruction and of the one to follow.
    pub current: u64,
    pub next: u64,
    pub status: Status,
    pub waits: Waits,
    pub scratch: Scratch,
}

/// What the waves of a workgroup have in common.
pub(crate) struct Shared<'a> {
    pub program: &'a Program,
    pub memory: &'a Memory,
    pub lds: Lds<'a>,
    /// Summed over the workgroups that ran here.
    pub counters: Counters,
    /// The instructions that this workgroup has run.
    pub clock: u64,
}

/// A place where workgroups run, one after another.
pub(crate) struct ComputeUnit<'a> {
    start: &'a Start<'a>,
    residents: Vec<Resident>,
    shared: Shared<'a>,
}

impl<'a> ComputeUnit<'a> {
    pub fn new(start: &'a Start<'a>, memory: &'a Memory) -> ComputeUnit<'a> {
        let program = &*start.kernel.program;
        let resident = |index| Resident {
            wave: Wave::new(program.arch),
            index,
            current: 0,
            next: 0,
            status: Status::Ended,
            waits: Waits::default(),
            scratch: Scratch::new(start.scratch_bytes),
        };
        let lds = Lds::new(program, start.lds_bytes, start.waves());
        let shared = Shared { program, memory, lds, counters: Counters::default(), clock: 0 };
        ComputeUnit { start, residents: (0..start.waves()).map(resident).collect(), shared }
    }

    pub fn counters(&self) -> Counters {
        self.shared.counters
    }

    pub fn run(&mut self, id: [u32; 3]) -> Result<(), Error> {
        let ComputeUnit { start, residents, shared } = self;
        shared.lds.reset();
        shared.clock = 0;
        for resident in residents.iter_mut() {
            start.initialize(&mut resident.wave, id, resident.index);
            resident.waits.finish_all();
            resident.scratch.reset();
            (resident.current, resident.next, resident.status) = (start.entry, start.entry, Status::Running);
        }
        // Wave 0 often works for the others. With waves before and after it, a barrier that is missing between their
        // uses of device memory spoils the result whichever way the values go.
        let first_to_run = residents.len() / 2 + 1;
        while residents.iter().any(|resident| resident.status != Status::Ended) {
            let (low, high) = residents.split_at_mut(first_to_run % start.waves());
            for resident in high.iter_mut().chain(low).filter(|resident| resident.status == Status::Running) {
                take_turn(resident, shared, start.launch.instruction_limit).map_err(|fault| {
                    let (name, instruction) = (&start.kernel.name, shared.program.describe(resident.current));
                    let ([x, y, z], wave) = (id, resident.index);
                    let lane = fault.lane.map(|lane| format!(", lane {lane}")).unwrap_or_default();
                    let place = format!("kernel '{name}', {instruction}, workgroup ({x}, {y}, {z}), wave {wave}{lane}");
                    Error::new(fault.error.kind, format!("{place}: {}", fault.error))
                })?;
            }
            // A barrier does not wait for waves that have ended.
            if residents.iter().all(|resident| resident.status != Status::Running) {
                shared.lds.pass_barrier(residents);
                for resident in residents.iter_mut().filter(|resident| resident.status == Status::AtBarrier) {
                    resident.status = Status::Running;
                    shared.counters.barriers += 1;
                }
            }
        }
        shared.counters.workgroups += 1;
        shared.counters.waves += residents.len() as u64;
        shared.counters.instructions += shared.clock;
        Ok(())
    }
}

fn take_turn(resident: &mut Resident, shared: &mut Shared, limit: u64) -> Outcome {
    let program = shared.program;
    let end = shared.clock + TURN;
    check_mode(resident.wave.mode)?;
    while resident.status == Status::Running && shared.clock < end {
        let Some(instruction) = program.instruction(resident.next) else {
            return Err(explain_unknown(resident, program));
        };
        resident.current = resident.next;
        resident.next = resident.next.wrapping_add(4 * instruction.words as u64);
        if shared.clock == limit {
            let message = format!("the workgroup has not ended after {limit} instructions");
            return Err(Fault::new(ErrorKind::Endless, message));
        }
        shared.clock += 1;
        execute(instruction, resident, shared)?;
    }
    Ok(())
}

#[inline(always)]
fn execute(instruction: &Instruction, resident: &mut Resident, shared: &mut Shared) -> Outcome {
    let operation = &instruction.operation;
    if resident.waits.awaits_any(&instruction.touched) {
        resident.waits.check(&operation.reads(), &operation.writes(), operation.follows(), shared.program)?;
    }
    let counters = &mut shared.counters;
    match operation {
        Operation::Valu(valu) => {
            *if valu.is_matrix() { &mut counters.matrix_instructions } else { &mut counters.vector_instructions } += 1;
            valu.execute(&mut resident.wave);
            Ok(())
        }
        Operation::Alu(alu) => {
            counters.scalar_instructions += 1;
            alu.execute(&mut resident.wave);
            Ok(())
        }
        Operation::Control(control) => {
            counters.scalar_instructions += 1;
            control.execute(resident, shared.program)
        }
        Operation::Smem(smem) => {
            counters.scalar_memory_instructions += 1;
            smem.execute(resident, shared)
        }
        Operation::Ds(ds) => {
            counters.lds_instructions += 1;
            ds.execute(resident, shared)
        }
        Operation::Vmem(vmem) => {
            counters.vector_memory_instructions += 1;
            vmem.execute(resident, shared)
        }
    }
}

fn explain_unknown(resident: &mut Resident, program: &Program) -> Box<Fault> {
    let Some(word) = program.word(resident.next) else {
        let message = format!("it leads to {:#x}, where there is no code", resident.next);
        return Fault::new(ErrorKind::OutOfBounds, message);
    };
    resident.current = resident.next;
    let arch = program.arch.name();
    let message = format!("unknown instruction {word:#010x} for {arch}; llvm-objdump -d shows what it is");
    Fault::new(ErrorKind::UnknownInstruction, message)
}
