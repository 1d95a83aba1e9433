//! How the bytes of an access sit in registers.

use super::atomic::Atomic;
use super::{Action, Data, Request};
use crate::wave::{Lanes, Registers, Wave, lanes_of};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Half {
    Low,
    High,
}

#[derive(Clone, Copy)]
pub(super) struct Transfer {
    pub action: Action,
    pub bytes: u32,
    pub is_signed: bool,
    /// The half of the register that a d16 instruction uses.
    pub half: Option<Half>,
}

impl Transfer {
    pub fn load(bytes: u32) -> Transfer {
        Transfer { action: Action::Load, bytes, is_signed: false, half: None }
    }

    pub fn store(bytes: u32) -> Transfer {
        Transfer { action: Action::Store, ..Transfer::load(bytes) }
    }

    pub fn atomic(atomic: Atomic, bytes: u32) -> Transfer {
        Transfer { action: Action::Atomic(atomic), ..Transfer::load(bytes) }
    }

    pub fn signed(self) -> Transfer {
        Transfer { is_signed: true, ..self }
    }

    pub fn with_half(self, half: Half) -> Transfer {
        Transfer { half: Some(half), ..self }
    }

    /// The registers in one value.
    pub fn words(self) -> u16 {
        self.bytes.div_ceil(4) as u16
    }

    /// The values that it takes from registers.
    pub fn operands(self) -> u16 {
        match self.action {
            Action::Load => 0,
            Action::Atomic(atomic) if atomic.has_two_operands() => 2,
            _ => 1,
        }
    }

    pub fn request(self, lanes: u64) -> Request {
        Request { action: self.action, bytes: self.bytes, lanes }
    }

    /// Copies one operand out of registers.
    pub fn collect(self, wave: &Wave, registers: Registers, data: &mut [Lanes]) {
        for (lanes, register) in data.iter_mut().zip(registers) {
            *lanes = *wave.vector(register);
            if self.half == Some(Half::High) {
                lanes.iter_mut().for_each(|value| *value >>= 16);
            }
        }
    }

    pub fn extend_sign(self, data: &mut Data) {
        if self.is_signed {
            let unused = 32 - 8 * self.bytes;
            data[0].iter_mut().for_each(|value| *value = ((*value << unused) as i32 >> unused) as u32);
        }
    }

    /// Puts the result into the active lanes of registers.
    pub fn deliver(self, data: &mut Data, wave: &mut Wave, registers: Registers, has_sram_ecc: bool) {
        self.extend_sign(data);
        if let Some(half) = self.half.filter(|_| !registers.is_empty()) {
            let shift = if half == Half::High { 16 } else { 0 };
            let kept = if has_sram_ecc { 0 } else { !(0xffff << shift) };
            for (value, old) in data[0].iter_mut().zip(wave.vector(registers.start)) {
                *value = (*value & 0xffff) << shift | old & kept;
            }
        }
        data.iter().zip(registers).for_each(|(values, register)| write_active(wave, register, values));
    }
}

pub(super) fn write_active(wave: &mut Wave, register: u16, values: &Lanes) {
    let exec = wave.exec();
    let target = wave.vector_mut(register);
    if exec == u64::MAX {
        *target = *values;
    } else {
        lanes_of(exec).for_each(|lane| target[lane] = values[lane]);
    }
}
