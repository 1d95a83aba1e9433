//! The encodings SOP1, SOP2, SOPK, SOPC and SOPP.

mod alu;
mod control;
mod opcodes;

pub(crate) use alu::Alu;
pub(crate) use control::{Control, check_mode};

use crate::instruction::field;
use crate::wave::{LITERAL, Registers, Wave, is_scalar_operand};

/// A first word's encoding, with its opcode.
#[derive(Clone, Copy)]
enum Encoding {
    Sop1(u16),
    Sop2(u16),
    Sopk(u16),
    Sopc(u16),
    Sopp(u16),
}

impl Encoding {
    fn of(word: u32) -> Encoding {
        match field(word, 23, 7) {
            0x7f => Encoding::Sopp(field(word, 16, 7)),
            0x7e => Encoding::Sopc(field(word, 16, 7)),
            0x7d => Encoding::Sop1(field(word, 8, 8)),
            opcode @ 0x60.. => Encoding::Sopk(opcode - 0x60),
            opcode => Encoding::Sop2(opcode),
        }
    }
}

/// An operand code, and how many registers wide the value is. With none there is no operand.
#[derive(Clone, Copy)]
pub(crate) struct Operand {
    code: u16,
    words: u16,
}

impl Operand {
    pub const NONE: Operand = Operand { code: 128, words: 0 };

    pub fn new(code: u16, words: u16) -> Option<Operand> {
        match code {
            _ if words == 0 => Some(Operand::NONE),
            0..128 if code + words > 128 => None,
            _ => is_scalar_operand(code).then_some(Operand { code, words }),
        }
    }

    pub fn is_literal(self) -> bool {
        self.code == LITERAL
    }

    pub fn registers(self) -> Registers {
        if self.code < 128 { self.code..self.code + self.words } else { 0..0 }
    }

    #[inline]
    pub fn read(self, wave: &Wave, literal: u32) -> u64 {
        if self.words == 2 { wave.scalar64(self.code, literal) } else { wave.scalar32(self.code, literal).into() }
    }

    #[inline]
    fn write(self, wave: &mut Wave, value: u64) {
        match self.words {
            0 => {}
            1 => wave.sgprs[self.code as usize % 128] = value as u32,
            _ => wave.set_pair(self.code, value),
        }
    }
}
