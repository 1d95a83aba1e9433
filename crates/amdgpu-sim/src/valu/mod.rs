//! Vector arithmetic: the instructions whose first word has bit 31 clear, or starts with the bits 110100.

use crate::Arch;
use crate::wave::{Registers, Wave};

/// A decoded instruction. Each is decoded once, when its code object is loaded, and shared between threads.
pub enum Instruction {}

/// Decodes the instruction that `words` starts with, if it is known and whole.
pub fn decode(_words: &[u32], _arch: Arch) -> Option<Instruction> {
    None
}

impl Instruction {
    /// The length in 32-bit words.
    pub fn words(&self) -> usize {
        match *self {}
    }

    pub fn mnemonic(&self) -> String {
        match *self {}
    }

    pub fn is_matrix(&self) -> bool {
        match *self {}
    }

    /// The registers whose values matter, with an implicit VCC; EXEC may be left out. Asked once.
    pub fn reads(&self) -> Vec<Registers> {
        match *self {}
    }

    pub fn writes(&self) -> Vec<Registers> {
        match *self {}
    }

    pub fn execute(&self, _wave: &mut Wave) {
        match *self {}
    }
}
