//! Runs workgroups: each warp in turn up to the next barrier.

use crate::access::{Footprint, SharedMemory};
use crate::program::{Operation, Position, Program};
use crate::registers::LANES;
use crate::warp::Warp;
use crate::{Counters, Error, ErrorKind, Kernel, Launch};
use tilery_sim_core::error::{Fault, Outcome};
use tilery_sim_core::memory::Memory;

/// What the warps of a workgroup have in common.
pub(crate) struct Workgroup<'a> {
    pub program: &'a Program,
    pub memory: &'a Memory,
    pub shared: SharedMemory,
    pub footprint: Footprint,
    pub arguments: Vec<u32>,
    pub argument_bytes: u32,
    pub local_bytes: u32,
    /// Summed over the workgroups that ran here.
    pub counters: Counters,
    /// The instructions that this workgroup has run, and may run.
    clock: u64,
    limit: u64,
}

impl Workgroup<'_> {
    #[inline(always)]
    pub fn count_instruction(&mut self) -> Outcome {
        if self.clock == self.limit {
            let message = format!("the workgroup has not ended after {} instructions", self.limit);
            return Err(Fault::new(ErrorKind::Endless, message));
        }
        self.clock += 1;
        Ok(())
    }
}

/// A place where workgroups run, one after another.
pub(crate) struct Multiprocessor<'a> {
    kernel: &'a Kernel,
    launch: &'a Launch<'a>,
    warps: Vec<Warp>,
    workgroup: Workgroup<'a>,
}

impl<'a> Multiprocessor<'a> {
    pub fn new(kernel: &'a Kernel, launch: &'a Launch<'a>, memory: &'a Memory) -> Multiprocessor<'a> {
        let (program, warps) = (&kernel.program, (launch.block.iter().product::<u32>() as usize).div_ceil(LANES));
        let mut arguments = launch.arguments.to_vec();
        arguments.resize(arguments.len().next_multiple_of(16), 0);
        let workgroup = Workgroup {
            program,
            memory,
            shared: SharedMemory::new(kernel.shared_bytes + launch.dynamic_lds_bytes, program),
            footprint: Footprint::default(),
            arguments: arguments.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word)).collect(),
            argument_bytes: kernel.arguments.last().map_or(0, |argument| argument.offset + argument.size),
            local_bytes: kernel.local_bytes,
            counters: Counters::default(),
            clock: 0,
            limit: launch.instruction_limit,
        };
        let warps = (0..warps).map(|index| Warp { index, ..Warp::default() }).collect();
        Multiprocessor { kernel, launch, warps, workgroup }
    }

    pub fn counters(&self) -> Counters {
        self.workgroup.counters
    }

    pub fn footprint(&mut self) -> &mut Footprint {
        &mut self.workgroup.footprint
    }

    pub fn run(&mut self, id: [u32; 3]) -> Result<(), Error> {
        let Multiprocessor { kernel, launch, warps, workgroup } = self;
        let report = |warp: &Warp, fault: Box<Fault>| {
            let ([x, y, z], instruction) = (id, kernel.program.describe(warp.current));
            let lane = fault.lane.map(|lane| format!(", lane {lane}")).unwrap_or_default();
            let place = format!("kernel '{}', {instruction}, workgroup ({x}, {y}, {z})", kernel.name);
            Error::new(fault.error.kind, format!("{place}, warp {}{lane}: {}", warp.index, fault.error))
        };
        workgroup.shared.reset();
        workgroup.clock = 0;
        for warp in warps.iter_mut() {
            let position = Position { thread: 0, block: launch.block, workgroup: id, grid: launch.grid };
            warp.start(&kernel.program, kernel.local_bytes, position);
        }
        // Warp 0 often works for the others. With warps before and after it, a barrier that is missing between their
        // uses of device memory spoils the result whichever way the values go.
        let first_to_run = (warps.len() / 2 + 1) % warps.len();
        loop {
            let (low, high) = warps.split_at_mut(first_to_run);
            for warp in high.iter_mut().chain(low) {
                warp.run(workgroup).map_err(|fault| report(warp, fault))?;
            }
            if warps.iter().all(|warp| warp.alive == 0) {
                break;
            }
            if let Some((index, at, message)) = divergence_at_barrier(warps, &kernel.program) {
                warps[index].current = at;
                return Err(report(&warps[index], Fault::new(ErrorKind::Divergence, message)));
            }
            workgroup.shared.races.pass_barrier();
            for warp in warps.iter_mut().filter(|warp| warp.alive != 0) {
                warp.pass_barrier();
                workgroup.counters.barriers += 1;
            }
        }
        workgroup.counters.workgroups += 1;
        workgroup.counters.warps += warps.len() as u64;
        workgroup.counters.instructions += workgroup.clock;
        Ok(())
    }
}

/// A warp at an aligned barrier that some thread is not at, that barrier, and where the thread is.
fn divergence_at_barrier(warps: &[Warp], program: &Program) -> Option<(usize, usize, String)> {
    let paths = || warps.iter().flat_map(|warp| warp.paths.iter().map(move |path| (warp, path)));
    let is_aligned = |at: usize| matches!(program.instructions[at].operation, Operation::Barrier { is_aligned: true });
    let (waiting, barrier) = paths().find(|(_, path)| is_aligned(path.at))?;
    let (other, lanes, what) = match paths().find(|(_, path)| path.at != barrier.at) {
        Some((warp, path)) => (warp, path.lanes, format!("waits at {}", program.describe(path.at))),
        None => {
            let warp = warps.iter().find(|warp| warp.alive != warp.present)?;
            (warp, warp.present & !warp.alive, "has returned".to_string())
        }
    };
    let thread = other.thread(lanes.trailing_zeros() as usize);
    Some((
        waiting.index,
        barrier.at,
        format!("divergence: all threads must reach this barrier, and thread {thread} {what}"),
    ))
}
