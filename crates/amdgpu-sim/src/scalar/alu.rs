//! Scalar arithmetic.

use super::opcodes::{self, Opcode};
use super::{Encoding, Operand};
use crate::instruction::field;
use crate::wave::{EXEC, LITERAL, Registers, Wave};

pub(crate) struct Alu {
    opcode: Opcode,
    target: Operand,
    operands: [Operand; 2],
    literal: u32,
    has_literal_word: bool,
    /// A signed 64-bit operand extends a literal with its sign.
    has_signed_literal: bool,
    /// If the result goes to EXEC: whether the target gets the old EXEC rather than the result.
    saves_exec: Option<bool>,
}

impl Alu {
    pub fn decode(words: &[u32]) -> Option<Alu> {
        let word = words[0];
        let (target, mut codes) = (field(word, 16, 7), [field(word, 0, 8), field(word, 8, 8)]);
        let (mut constant, mut saves_exec) = (None, None);
        let opcode = match Encoding::of(word) {
            Encoding::Sop2(opcode) => opcodes::sop2(opcode)?,
            Encoding::Sopc(opcode) => opcodes::sopc(opcode)?,
            Encoding::Sop1(opcode) => match opcodes::exec_update(opcode) {
                Some((opcode, saves_old)) => {
                    (codes[1], saves_exec) = (EXEC, Some(saves_old));
                    opcode
                }
                None => opcodes::sop1(opcode)?,
            },
            Encoding::Sopk(opcode) => {
                let (opcode, is_signed) = opcodes::sopk(opcode)?;
                constant = Some(if is_signed { word as i16 as u32 } else { word & 0xffff });
                codes = if opcode.words[0] == 0 { [target, LITERAL] } else { [LITERAL, target] };
                opcode
            }
            Encoding::Sopp(_) => return None,
        };
        if opcode.updates {
            codes[1] = target;
        }
        let operands = [Operand::new(codes[0], opcode.words[1])?, Operand::new(codes[1], opcode.words[2])?];
        let has_literal_word = constant.is_none() && operands.iter().any(|operand| operand.is_literal());
        Some(Alu {
            opcode,
            target: Operand::new(target, opcode.words[0])?,
            operands,
            literal: if has_literal_word { *words.get(1)? } else { constant.unwrap_or(0) },
            has_literal_word,
            has_signed_literal: operands[0].is_literal() && opcode.name.ends_with("_i64"),
            saves_exec,
        })
    }

    pub fn words(&self) -> usize {
        1 + usize::from(self.has_literal_word)
    }

    pub fn mnemonic(&self) -> String {
        format!("s_{}{}", self.opcode.name, self.opcode.suffix)
    }

    pub fn reads(&self) -> Vec<Registers> {
        self.operands.map(Operand::registers).into()
    }

    pub fn writes(&self) -> Registers {
        self.target.registers()
    }

    #[inline]
    pub fn execute(&self, wave: &mut Wave) {
        let (a, b) = (self.operands[0].read(wave, self.literal), self.operands[1].read(wave, self.literal));
        let a = if self.has_signed_literal { a as i32 as u64 } else { a };
        let result = (self.opcode.compute)(a, b, &mut wave.scc);
        if self.opcode.tests_result {
            wave.scc = if self.target.words == 2 { result != 0 } else { result as u32 != 0 };
        }
        self.target.write(wave, if self.saves_exec == Some(true) { b } else { result });
        if self.saves_exec.is_some() {
            wave.set_exec(result);
        }
    }
}
