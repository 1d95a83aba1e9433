//! The scalar instructions that steer a wave: branches, calls, waits, barriers, modes and indexed registers.

use super::{Encoding, Operand};
use crate::ErrorKind;
use crate::error::{Fault, Outcome};
use crate::instruction::field;
use crate::program::Program;
use crate::wave::{LITERAL, M0, PRIVATE_BASE, Registers, SHARED_BASE, VCC, Wave};
use crate::workgroup::{Resident, Status};

const MODE_REGISTER: u16 = 1;
const APERTURES_REGISTER: u16 = 15;
/// In MODE: M0 is added to the numbers of vector registers.
const INDEXING_BIT: u32 = 27;
/// In MODE: rounding other than to the nearest, and FP16_OVFL.
const UNSIMULATED_MODES: u32 = 0x80_000f;

pub(crate) fn check_mode(mode: u32) -> Outcome {
    if mode & UNSIMULATED_MODES == 0 {
        return Ok(());
    }
    let message = format!("MODE is {mode:#x}; only rounding to the nearest, without FP16_OVFL, is simulated");
    Err(Fault::new(ErrorKind::UnknownInstruction, message))
}

#[derive(Clone, Copy)]
enum Effect {
    /// It concerns time, caches or debuggers.
    Nothing,
    End,
    Barrier,
    Wait,
    Trap,
    /// To the constant's distance, if the condition holds. The target gets the address of the next instruction.
    Branch(fn(&Wave) -> bool),
    /// To the operand, likewise.
    Jump,
    GetRegister,
    SetRegister,
    MoveFromIndexed,
    MoveToIndexed,
    /// Sets M0's index from the operand, if there is one, and M0's choice of operands, if it is given.
    SetIndexing {
        is_on: Option<bool>,
        operands: Option<u16>,
    },
}

pub(crate) struct Control {
    mnemonic: &'static str,
    effect: Effect,
    target: Operand,
    operand: Operand,
    constant: u16,
    literal: u32,
}

impl Control {
    pub fn decode(words: &[u32]) -> Option<Control> {
        use Effect::*;
        use Encoding::*;
        let word = words[0];
        let (target, mut operand) = (field(word, 16, 7), field(word, 0, 8));
        let indexing = |is_on, operands| SetIndexing { is_on, operands };
        let (mnemonic, effect, target_words, operand_words) = match Encoding::of(word) {
            Sopp(0) => ("s_nop", Nothing, 0, 0),
            Sopp(1) => ("s_endpgm", End, 0, 0),
            Sopp(2) => ("s_branch", Branch(|_| true), 0, 0),
            Sopp(3) => ("s_wakeup", Nothing, 0, 0),
            Sopp(4) => ("s_cbranch_scc0", Branch(|wave| !wave.scc), 0, 0),
            Sopp(5) => ("s_cbranch_scc1", Branch(|wave| wave.scc), 0, 0),
            Sopp(6) => {
                operand = VCC;
                ("s_cbranch_vccz", Branch(|wave| wave.vcc() == 0), 0, 2)
            }
            Sopp(7) => {
                operand = VCC;
                ("s_cbranch_vccnz", Branch(|wave| wave.vcc() != 0), 0, 2)
            }
            Sopp(8) => ("s_cbranch_execz", Branch(|wave| wave.exec() == 0), 0, 0),
            Sopp(9) => ("s_cbranch_execnz", Branch(|wave| wave.exec() != 0), 0, 0),
            Sopp(10) => ("s_barrier", Barrier, 0, 0),
            Sopp(12) => ("s_waitcnt", Wait, 0, 0),
            Sopp(13) => ("s_sethalt", if word & 1 == 1 { Trap } else { Nothing }, 0, 0),
            Sopp(14) => ("s_sleep", Nothing, 0, 0),
            Sopp(15) => ("s_setprio", Nothing, 0, 0),
            Sopp(18) => ("s_trap", Trap, 0, 0),
            Sopp(19) => ("s_icache_inv", Nothing, 0, 0),
            Sopp(20) => ("s_incperflevel", Nothing, 0, 0),
            Sopp(21) => ("s_decperflevel", Nothing, 0, 0),
            Sopp(22) => ("s_ttracedata", Nothing, 0, 0),
            Sopp(28) => ("s_set_gpr_idx_off", indexing(Some(false), None), 0, 0),
            Sopp(29) => ("s_set_gpr_idx_mode", indexing(None, Some(field(word, 0, 4))), 0, 0),
            Sopc(17) => ("s_set_gpr_idx_on", indexing(Some(true), Some(field(word, 8, 4))), 0, 1),
            Sop1(28) => ("s_getpc_b64", Branch(|_| false), 2, 0),
            Sop1(29) => ("s_setpc_b64", Jump, 0, 2),
            Sop1(30) => ("s_swappc_b64", Jump, 2, 2),
            Sop1(42) if operand < 128 => ("s_movrels_b32", MoveFromIndexed, 1, 1),
            Sop1(43) if operand < 128 => ("s_movrels_b64", MoveFromIndexed, 2, 2),
            Sop1(44) => ("s_movreld_b32", MoveToIndexed, 1, 1),
            Sop1(45) => ("s_movreld_b64", MoveToIndexed, 2, 2),
            Sop1(50) => ("s_set_gpr_idx_idx", indexing(None, None), 0, 1),
            Sopk(17) => ("s_getreg_b32", GetRegister, 1, 0),
            Sopk(18) => {
                operand = target;
                ("s_setreg_b32", SetRegister, 0, 1)
            }
            Sopk(20) => {
                operand = LITERAL;
                ("s_setreg_imm32_b32", SetRegister, 0, 1)
            }
            Sopk(21) => ("s_call_b64", Branch(|_| true), 2, 0),
            _ => return None,
        };
        let (target, operand) = (Operand::new(target, target_words)?, Operand::new(operand, operand_words)?);
        let literal = if operand.is_literal() { *words.get(1)? } else { 0 };
        Some(Control { mnemonic, effect, target, operand, constant: word as u16, literal })
    }

    pub fn words(&self) -> usize {
        1 + usize::from(self.operand.is_literal())
    }

    pub fn mnemonic(&self) -> &'static str {
        self.mnemonic
    }

    pub fn reads(&self) -> Vec<Registers> {
        let is_indexed = matches!(self.effect, Effect::MoveFromIndexed | Effect::MoveToIndexed);
        vec![self.operand.registers(), M0..M0 + u16::from(is_indexed)]
    }

    pub fn writes(&self) -> Registers {
        self.target.registers()
    }

    /// `resident.next` is already the address after this instruction.
    #[inline]
    pub fn execute(&self, resident: &mut Resident, program: &Program) -> Outcome {
        let wave = &mut resident.wave;
        match self.effect {
            Effect::Nothing => {}
            Effect::End => resident.status = Status::Ended,
            Effect::Barrier => resident.status = Status::AtBarrier,
            Effect::Wait => resident.waits.wait(self.constant),
            Effect::Trap => return Err(Fault::new(ErrorKind::Trap, "the kernel trapped")),
            Effect::Branch(condition) => {
                self.target.write(wave, program.base.wrapping_add(resident.next));
                if condition(wave) {
                    resident.next = resident.next.wrapping_add_signed(4 * i64::from(self.constant as i16));
                }
            }
            Effect::Jump => {
                let destination = self.operand.read(wave, self.literal);
                self.target.write(wave, program.base.wrapping_add(resident.next));
                resident.next = destination.wrapping_sub(program.base);
            }
            Effect::GetRegister => {
                let (register, shift, mask) = self.hardware_field();
                let value = match register {
                    MODE_REGISTER => wave.mode,
                    APERTURES_REGISTER => (SHARED_BASE >> 32 | PRIVATE_BASE >> 48) as u32,
                    // The others tell where and how the wave runs.
                    _ => 0,
                };
                self.target.write(wave, ((value & mask) >> shift).into());
            }
            Effect::SetRegister => {
                let (register, shift, mask) = self.hardware_field();
                if register != MODE_REGISTER {
                    let message = format!("hardware register {register} is not simulated; only MODE can be set");
                    return Err(Fault::new(ErrorKind::UnknownInstruction, message));
                }
                wave.mode = wave.mode & !mask | (self.operand.read(wave, self.literal) as u32) << shift & mask;
                check_mode(wave.mode)?;
            }
            Effect::MoveFromIndexed | Effect::MoveToIndexed => self.move_indexed(wave),
            Effect::SetIndexing { is_on, operands } => {
                let index =
                    if self.operand.words == 0 { wave.m0() } else { self.operand.read(wave, self.literal) as u32 };
                let operands = operands.map_or(wave.m0() & 0xf000, |operands| u32::from(operands) << 12);
                wave.sgprs[M0 as usize] = wave.m0() & !0xf0ff | operands | index & 0xff;
                if let Some(is_on) = is_on {
                    wave.mode = wave.mode & !(1 << INDEXING_BIT) | u32::from(is_on) << INDEXING_BIT;
                }
            }
        }
        Ok(())
    }

    /// The hardware register that the constant names, and the first bit and the mask of its field.
    fn hardware_field(&self) -> (u16, u32, u32) {
        let (shift, width) = (u32::from(self.constant >> 6 & 31), u32::from(self.constant >> 11) + 1);
        (self.constant & 63, shift, u32::MAX >> (32 - width) << shift)
    }

    fn move_indexed(&self, wave: &mut Wave) {
        let (mut target, mut operand) = (self.target, self.operand);
        let indexed = if matches!(self.effect, Effect::MoveToIndexed) { &mut target } else { &mut operand };
        // An index beyond the registers is no fault: LLVM may compute a value that it then does not select.
        let code = u32::from(indexed.code).saturating_add(wave.m0());
        if code.saturating_add(indexed.words.into()) <= VCC.into() {
            indexed.code = code as u16;
            let value = operand.read(wave, self.literal);
            target.write(wave, value);
        }
    }
}
