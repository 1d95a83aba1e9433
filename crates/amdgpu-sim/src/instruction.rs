//! Tells the encodings apart, and gives every instruction one face.

use crate::access::{Ds, Smem, Vmem};
use crate::scalar::{Alu, Control};
use crate::waits::{Queue, RegisterSet};
use crate::wave::Registers;
use crate::{Arch, valu};

pub(crate) enum Operation {
    Alu(Alu),
    Control(Control),
    Smem(Smem),
    Ds(Ds),
    Vmem(Vmem),
    Valu(valu::Instruction),
}

pub(crate) struct Instruction {
    pub operation: Operation,
    /// The length in 32-bit words.
    pub words: usize,
    /// All that it reads or writes, for the quick test against loads in flight.
    pub touched: RegisterSet,
}

/// The `count` bits of a word from bit `first` on.
pub(crate) fn field(word: u32, first: u32, count: u32) -> u16 {
    (word >> first & ((1 << count) - 1)) as u16
}

pub(crate) fn flag(word: u32, bit: u32) -> bool {
    word >> bit & 1 != 0
}

impl Instruction {
    /// Decodes the instruction that `words` starts with, if it is known and whole.
    pub fn decode(words: &[u32], arch: Arch) -> Option<Instruction> {
        let pair = || words.first_chunk::<2>().copied();
        let (length, operation) = match words.first()? >> 26 {
            0..0b100000 | 0b110100 => valu::decode(words, arch).map(|valu| (valu.words(), Operation::Valu(valu))),
            0b100000..0b110000 => Alu::decode(words)
                .map(|alu| (alu.words(), Operation::Alu(alu)))
                .or_else(|| Control::decode(words).map(|control| (control.words(), Operation::Control(control)))),
            0b110000 => Smem::decode(pair()?).map(|smem| (2, Operation::Smem(smem))),
            0b110110 => Ds::decode(pair()?, arch).map(|ds| (2, Operation::Ds(ds))),
            _ => Vmem::decode(pair()?, arch).map(|vmem| (2, Operation::Vmem(vmem))),
        }?;
        let touched = operation.reads().into_iter().chain(operation.writes()).flatten().collect();
        Some(Instruction { operation, words: length, touched })
    }
}

impl Operation {
    pub fn mnemonic(&self) -> String {
        match self {
            Operation::Alu(alu) => alu.mnemonic(),
            Operation::Control(control) => control.mnemonic().to_string(),
            Operation::Smem(smem) => smem.mnemonic(),
            Operation::Ds(ds) => ds.mnemonic(),
            Operation::Vmem(vmem) => vmem.mnemonic(),
            Operation::Valu(valu) => valu.mnemonic(),
        }
    }

    pub fn reads(&self) -> Vec<Registers> {
        match self {
            Operation::Alu(alu) => alu.reads(),
            Operation::Control(control) => control.reads(),
            Operation::Smem(smem) => smem.reads(),
            Operation::Ds(ds) => ds.reads(),
            Operation::Vmem(vmem) => vmem.reads(),
            Operation::Valu(valu) => valu.reads(),
        }
    }

    pub fn writes(&self) -> Vec<Registers> {
        match self {
            Operation::Alu(alu) => vec![alu.writes()],
            Operation::Control(control) => vec![control.writes()],
            Operation::Smem(smem) => vec![smem.writes()],
            Operation::Ds(ds) => vec![ds.writes()],
            Operation::Vmem(vmem) => vec![vmem.writes()],
            Operation::Valu(valu) => valu.writes(),
        }
    }

    /// The queue whose earlier results arrive before this instruction's.
    pub fn follows(&self) -> Option<Queue> {
        match self {
            Operation::Ds(_) => Some(Queue::Lds),
            Operation::Vmem(_) => Some(Queue::VectorMemory),
            _ => None,
        }
    }
}
