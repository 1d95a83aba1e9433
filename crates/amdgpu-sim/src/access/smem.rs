//! The encoding SMEM: loads into scalar registers.

use super::resource::Resource;
use super::{Action, Request, global};
use crate::error::Outcome;
use crate::instruction::{field, flag};
use crate::scalar::Operand;
use crate::waits::Queue;
use crate::wave::Registers;
use crate::workgroup::{Resident, Shared};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Source {
    Pointer,
    Buffer,
    /// Counts the workgroup's instructions, since time is not modelled.
    Clock,
    /// It only concerns the cache.
    Nothing,
}

pub(crate) struct Smem {
    name: &'static str,
    source: Source,
    target: Registers,
    base: Registers,
    register_offset: Operand,
    offset: i64,
}

impl Smem {
    pub fn decode([first, second]: [u32; 2]) -> Option<Smem> {
        let opcode = field(first, 18, 8);
        let (name, source, words, base_words) = match opcode {
            0..5 => ("load_dword", Source::Pointer, 1 << opcode, 2),
            8..13 => ("buffer_load_dword", Source::Buffer, 1 << (opcode - 8), 4),
            32 => ("dcache_inv", Source::Nothing, 0, 0),
            33 => ("dcache_wb", Source::Nothing, 0, 0),
            34 => ("dcache_inv_vol", Source::Nothing, 0, 0),
            35 => ("dcache_wb_vol", Source::Nothing, 0, 0),
            36 => ("memtime", Source::Clock, 2, 0),
            37 => ("memrealtime", Source::Clock, 2, 0),
            _ => return None,
        };
        let has_constant = flag(first, 17);
        let register_offset = match (flag(first, 14), has_constant) {
            _ if base_words == 0 => Operand::NONE,
            (true, _) => Operand::new(field(second, 25, 7), 1)?,
            (false, false) => Operand::new(field(second, 0, 7), 1)?,
            (false, true) => Operand::NONE,
        };
        Some(Smem {
            name,
            source,
            target: Operand::new(field(first, 6, 7), words)?.registers(),
            base: Operand::new(2 * field(first, 0, 6), base_words)?.registers(),
            register_offset,
            offset: if has_constant { i64::from((second << 11) as i32 >> 11) } else { 0 },
        })
    }

    pub fn mnemonic(&self) -> String {
        match self.target.len() {
            words @ 2.. if self.source != Source::Clock => format!("s_{}x{words}", self.name),
            _ => format!("s_{}", self.name),
        }
    }

    pub fn reads(&self) -> Vec<Registers> {
        vec![self.base.clone(), self.register_offset.registers()]
    }

    pub fn writes(&self) -> Registers {
        self.target.clone()
    }

    pub fn execute(&self, resident: &mut Resident, shared: &mut Shared) -> Outcome {
        let wave = &mut resident.wave;
        let offset = self.register_offset.read(wave, 0).wrapping_add_signed(self.offset);
        let mut values = [0; 16];
        let (base, words) = match self.source {
            Source::Pointer => (wave.pair(self.base.start), self.target.len()),
            Source::Buffer => {
                let resource = Resource::read(wave, self.base.start);
                let words_within = (resource.size * resource.stride.max(1)).saturating_sub(offset) / 4;
                (resource.base, words_within.min(self.target.len() as u64) as usize)
            }
            Source::Clock | Source::Nothing => {
                (values[0], values[1]) = (shared.clock as u32, (shared.clock >> 32) as u32);
                (0, 0)
            }
        };
        if words > 0 {
            let address = base.wrapping_add(offset) & !3;
            let request = Request { action: Action::Load, bytes: 4 * words as u32, lanes: 1 };
            let allocation = global::find(shared.memory, request, address)?;
            values[..words].iter_mut().zip(allocation.words_from(address)).for_each(|(value, word)| *value = word);
        }
        self.target.clone().zip(values).for_each(|(register, value)| wave.sgprs[register as usize] = value);
        resident.waits.issue(Queue::ScalarMemory, self.writes(), resident.current);
        Ok(())
    }
}
