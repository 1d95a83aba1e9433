//! Runs a warp, whose lanes may be at different instructions.
//!
//! The lanes that are earliest in the text go first, and lanes that meet go on together. At an instruction that needs
//! others they wait, as threads do since sm_70.

use crate::ErrorKind;
use crate::access::Copies;
use crate::program::{Members, Operation, Position, Program};
use crate::registers::{ALL_LANES, LANES, Register, Row, lanes_of, low_bits};
use crate::workgroup::Workgroup;
use tilery_sim_core::error::{Fault, Outcome};
use tilery_sim_core::memory::POISON;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum State {
    Ready,
    /// For these other lanes.
    Waiting(u32),
    AtBarrier,
}

/// Lanes that are at the same instruction.
#[derive(Clone, Copy)]
pub(crate) struct Path {
    pub at: usize,
    pub lanes: u32,
    pub state: State,
}

#[derive(Default)]
pub(crate) struct Warp {
    /// Its number in the workgroup.
    pub index: usize,
    pub rows: Vec<Row>,
    /// The local memory of each lane in turn.
    pub local: Vec<u32>,
    pub copies: Copies,
    /// The lanes that barriers expect, and those whose thread has not ended.
    pub present: u32,
    pub alive: u32,
    pub paths: Vec<Path>,
    /// The running instruction.
    pub current: usize,
}

impl Warp {
    pub fn start(&mut self, program: &Program, local_bytes: u32, mut position: Position) {
        self.rows.clear();
        self.rows.extend(program.rows.iter().map(|value| [*value; LANES]));
        for lane in 0..LANES {
            position.thread = self.thread(lane).into();
            for (register, value, axis) in &program.specials {
                self.rows[register.row][lane] = value(&position, *axis);
            }
        }
        self.local.clear();
        self.local.resize(LANES * local_bytes.next_multiple_of(16) as usize / 4, POISON);
        self.copies = Copies::default();
        self.present = low_bits(position.block.iter().product::<u32>() - u32::from(self.thread(0))) as u32;
        self.alive = self.present;
        self.paths.clear();
        self.fork(0, self.alive, State::Ready);
    }

    /// The number in the workgroup of a lane's thread.
    pub fn thread(&self, lane: usize) -> u16 {
        (self.index * LANES + lane) as u16
    }

    fn fork(&mut self, at: usize, lanes: u32, state: State) {
        if lanes == 0 {
            return;
        }
        let joins = |path: &&mut Path| path.at == at && (path.state == State::AtBarrier) == (state == State::AtBarrier);
        match self.paths.iter_mut().find(joins) {
            Some(path) => *path = Path { at, lanes: path.lanes | lanes, state },
            None => self.paths.push(Path { at, lanes, state }),
        }
    }

    /// Runs until every lane has exited or waits.
    pub fn run(&mut self, workgroup: &mut Workgroup) -> Outcome {
        loop {
            let ready = self.paths.iter().enumerate().filter(|(_, path)| path.state == State::Ready);
            let Some((index, _)) = ready.min_by_key(|(_, path)| path.at) else { break };
            let path = self.paths.swap_remove(index);
            self.follow(path, workgroup)?;
        }
        for path in &self.paths {
            if let State::Waiting(missing) = path.state {
                self.current = path.at;
                let message = format!("divergence: lanes {missing:#010x} must run it with the others, and never do");
                return Err(Fault::new(ErrorKind::Divergence, message));
            }
        }
        Ok(())
    }

    /// Runs lanes until they part, wait, exit or catch up with others.
    fn follow(&mut self, Path { mut at, lanes, .. }: Path, workgroup: &mut Workgroup) -> Outcome {
        let program = workgroup.program;
        let meeting = self.paths.iter().map(|path| path.at).filter(|other| *other > at).min().unwrap_or(usize::MAX);
        while at != meeting {
            let instruction = &program.instructions[at];
            self.current = at;
            workgroup.count_instruction()?;
            let active = match instruction.guard {
                None => lanes,
                Some((predicate, true)) => lanes & predicate.lanes(&self.rows),
                Some((predicate, false)) => lanes & !predicate.lanes(&self.rows),
            };
            match &instruction.operation {
                _ if active == 0 => {}
                Operation::Step(step) => step(&mut self.rows, active),
                Operation::Effect(members, effect) => match self.missing(*members, active)? {
                    0 => effect(self, workgroup, active)?,
                    missing => {
                        self.fork(at, active, State::Waiting(missing));
                        self.fork(at + 1, lanes & !active, State::Ready);
                        return Ok(());
                    }
                },
                operation => {
                    self.fork(at + 1, lanes & !active, State::Ready);
                    return self.leave(operation, active, program);
                }
            }
            at += 1;
        }
        self.fork(at, lanes, State::Ready);
        Ok(())
    }

    fn leave(&mut self, operation: &Operation, lanes: u32, program: &Program) -> Outcome {
        match operation {
            Operation::Branch(label) => self.fork(program.labels[*label], lanes, State::Ready),
            Operation::Switch(index, labels) => {
                for lane in lanes_of(lanes) {
                    let index = index.read(&self.rows, lane);
                    let beyond = || format!("out of bounds: it takes target {index} of {}", labels.len());
                    let label = labels.get(index as usize);
                    let label = label.ok_or_else(|| Fault::in_lane(lane, ErrorKind::OutOfBounds, beyond()))?;
                    self.fork(program.labels[*label], 1 << lane, State::Ready);
                }
            }
            Operation::Barrier { .. } => self.fork(self.current, lanes, State::AtBarrier),
            _ => {
                if let Operation::Exit { is_excused: true } = operation {
                    self.present &= !lanes;
                }
                self.alive &= !lanes;
                let waiting = self.paths.iter_mut().filter(|path| path.state != State::AtBarrier);
                waiting.for_each(|path| path.state = State::Ready);
            }
        }
        Ok(())
    }

    #[inline]
    fn missing(&self, members: Members, active: u32) -> Outcome<u32> {
        match members {
            Members::Any => Ok(0),
            Members::All => Ok(ALL_LANES & !active),
            Members::Of(mask) => Ok(self.members(mask, active)? & self.alive & !active),
        }
    }

    fn members(&self, mask: Register, active: u32) -> Outcome<u32> {
        lanes_of(active).try_fold(0, |members, lane| match self.rows[mask.row][lane] {
            mask if mask >> lane & 1 == 1 => Ok(members | mask),
            mask => {
                let message = format!("divergence: the lane is not in its own member mask, {mask:#010x}");
                Err(Fault::in_lane(lane, ErrorKind::Divergence, message))
            }
        })
    }

    pub fn pass_barrier(&mut self) {
        self.paths.iter_mut().for_each(|path| *path = Path { at: path.at + 1, state: State::Ready, ..*path });
    }
}
