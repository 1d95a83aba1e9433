//! A kernel as it runs: decoded once, with the functions that it calls inlined.

use crate::registers::{Register, Row};
use crate::warp::Warp;
use crate::workgroup::Workgroup;
use tilery_sim_core::error::Outcome;

/// Computes in the given lanes, from registers alone.
pub(crate) type Step = Box<dyn Fn(&mut [Row], u32) + Send + Sync>;

/// Anything else that the given lanes of a warp do.
pub(crate) type Effect = Box<dyn Fn(&mut Warp, &mut Workgroup, u32) -> Outcome + Send + Sync>;

/// The lanes that must run an instruction together.
#[derive(Clone, Copy)]
pub(crate) enum Members {
    Any,
    All,
    /// Those of a mask that have not exited.
    Of(Register),
}

pub(crate) enum Operation {
    Step(Step),
    Effect(Members, Effect),
    /// To a label, by its number.
    Branch(usize),
    Switch(Register, Vec<usize>),
    /// An aligned barrier is the same instruction for every thread.
    Barrier {
        is_aligned: bool,
    },
    /// Ends threads. After `exit` barriers do without them, and after `ret` they miss them.
    Exit {
        is_excused: bool,
    },
}

pub(crate) struct Instruction {
    /// A predicate, and the value at which the instruction runs.
    pub guard: Option<(Register, bool)>,
    pub operation: Operation,
}

/// Where a thread is in its launch.
pub(crate) struct Position {
    /// Its number in the workgroup.
    pub thread: u32,
    pub block: [u32; 3],
    pub workgroup: [u32; 3],
    pub grid: [u32; 3],
}

/// The value of a special register, along an axis if it has them.
pub(crate) type Special = fn(&Position, usize) -> u32;

#[derive(Default)]
pub(crate) struct Program {
    /// The last is `Exit`.
    pub instructions: Vec<Instruction>,
    /// The line and the opcode of each instruction.
    pub sources: Vec<(u32, Box<str>)>,
    /// The instruction of each label.
    pub labels: Vec<usize>,
    /// What each row holds at first: a constant, or poison.
    pub rows: Vec<u32>,
    pub specials: Vec<(Register, Special, usize)>,
    pub has_global_atomics: bool,
    /// The bytes of the smallest access that can reach shared memory.
    pub smallest_shared_access: Option<u32>,
}

impl Program {
    pub fn describe(&self, instruction: usize) -> String {
        let (line, opcode) = &self.sources[instruction];
        format!("{opcode} at line {line}")
    }
}
