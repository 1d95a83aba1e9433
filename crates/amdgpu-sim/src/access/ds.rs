//! The encoding DS: accesses to LDS, and the exchanges between lanes that go through its hardware.

use super::ds_opcodes::{self, Kind};
use super::transfer::{Transfer, write_active};
use super::{Action, Data, vector_registers};
use crate::Arch;
use crate::error::Outcome;
use crate::instruction::{field, flag};
use crate::waits::Queue;
use crate::wave::{LANES, Lanes, Registers, Wave, lanes_of};
use crate::workgroup::{Resident, Shared};

pub(crate) struct Ds {
    name: String,
    kind: Kind,
    offset: u16,
    address: Registers,
    operands: [Registers; 2],
    target: Registers,
}

impl Ds {
    pub fn decode([first, second]: [u32; 2], arch: Arch) -> Option<Ds> {
        // Bit 16 chose the global data share, which these processors lack.
        let (name, kind, returns) = ds_opcodes::opcode(field(first, 17, 8), arch).filter(|_| !flag(first, 16))?;
        let (words, operand_count, results) = match kind {
            Kind::Single(transfer) | Kind::Transposing(transfer, _) => (transfer.words(), transfer.operands(), 1),
            Kind::Double(transfer, _) => (transfer.words(), 2 * transfer.operands(), 2),
            Kind::Swizzle | Kind::Nothing => (1, 0, 1),
            Kind::Permute | Kind::BackwardPermute => (1, 1, 1),
        };
        let data = |bit, count: u16| vector_registers(field(second, bit, 8), count * words, flag(first, 25));
        let mut operands = [data(8, operand_count.min(1))?, data(16, operand_count / 2)?];
        // Here the value to compare with comes first.
        if matches!(kind, Kind::Single(transfer) if transfer.request(0).is_compare_and_swap()) {
            operands.reverse();
        }
        let address = vector_registers(field(second, 0, 8), u16::from(!matches!(kind, Kind::Nothing)), false)?;
        let target = data(24, if returns { results } else { 0 })?;
        Some(Ds { name, kind, offset: first as u16, address, operands, target })
    }

    pub fn mnemonic(&self) -> String {
        format!("ds_{}", self.name)
    }

    pub fn reads(&self) -> Vec<Registers> {
        vec![self.address.clone(), self.operands[0].clone(), self.operands[1].clone()]
    }

    pub fn writes(&self) -> Registers {
        self.target.clone()
    }

    pub fn execute(&self, resident: &mut Resident, shared: &mut Shared) -> Outcome {
        let ticket = resident.waits.issue(Queue::Lds, self.writes(), resident.current);
        let (exec, has_sram_ecc) = (resident.wave.exec(), shared.program.has_sram_ecc);
        let mut data: Data = [[0; LANES]; 4];
        let mut access = |resident: &Resident, transfer: Transfer, offset: u32, data: &mut [Lanes]| {
            let offsets = resident.wave.vector(self.address.start).map(|address| address.wrapping_add(offset));
            shared.lds.access(transfer.request(exec), &offsets, data, resident, ticket, &mut shared.counters)
        };
        match self.kind {
            Kind::Single(transfer) => {
                transfer.collect(&resident.wave, self.operands[0].clone(), &mut data);
                transfer.collect(&resident.wave, self.operands[1].clone(), &mut data[2..]);
                access(resident, transfer, self.offset.into(), &mut data)?;
                transfer.deliver(&mut data, &mut resident.wave, self.writes(), has_sram_ecc);
            }
            Kind::Double(transfer, step) => {
                let (words, mut second): (usize, Data) = (transfer.words().into(), [[0; LANES]; 4]);
                let [first_steps, second_steps] = self.offset.to_le_bytes().map(u32::from);
                transfer.collect(&resident.wave, self.operands[0].clone(), &mut data);
                transfer.collect(&resident.wave, self.operands[1].clone(), &mut second);
                access(resident, transfer, first_steps * step, &mut data)?;
                // With equal offsets, only the first value is written.
                if transfer.action != Action::Store || first_steps != second_steps {
                    access(resident, transfer, second_steps * step, &mut second)?;
                }
                data[words..2 * words].copy_from_slice(&second[..words]);
                transfer.deliver(&mut data, &mut resident.wave, self.writes(), has_sram_ecc);
            }
            Kind::Transposing(transfer, bits) => {
                access(resident, transfer, self.offset.into(), &mut data)?;
                let mut transposed = transpose(&data, 8 * transfer.bytes as usize / bits, bits);
                transfer.deliver(&mut transposed, &mut resident.wave, self.writes(), has_sram_ecc);
            }
            Kind::Swizzle | Kind::Permute | Kind::BackwardPermute => self.exchange(&mut resident.wave),
            Kind::Nothing => {}
        }
        Ok(())
    }

    /// A lane that reads from an inactive lane, or that no lane writes to, gets zero.
    fn exchange(&self, wave: &mut Wave) {
        let (exec, first, second) = (wave.exec(), wave.vector(self.address.start), wave.vector(self.operands[0].start));
        let addressed = |lane: usize| first[lane].wrapping_add(self.offset.into()) as usize / 4 % LANES;
        let active = |values: &Lanes, lane: usize| if exec >> lane & 1 == 1 { values[lane] } else { 0 };
        let values = match self.kind {
            Kind::Swizzle => std::array::from_fn(|lane| active(first, swizzled(lane, self.offset.into()))),
            Kind::BackwardPermute => std::array::from_fn(|lane| active(second, addressed(lane))),
            _ => {
                let mut values = [0; LANES];
                lanes_of(exec).for_each(|lane| values[addressed(lane)] = second[lane]);
                values
            }
        };
        write_active(wave, self.target.start, &values);
    }
}

/// The lane that `lane` reads in `ds_swizzle_b32`.
fn swizzled(lane: usize, pattern: usize) -> usize {
    let (low, middle, high) = (pattern & 31, pattern >> 5 & 31, pattern >> 10 & 31);
    let within_half = match pattern {
        0xe000.. => (usize::from((lane as u8).reverse_bits() >> 3) >> low.count_ones()) | lane & low,
        0xc000.. => lane & low | (lane + if high & 1 == 1 { 32 - middle } else { middle }) & !low,
        0x8000.. => lane & !3 | pattern >> (2 * (lane % 4)) & 3,
        _ => (lane & low | middle) ^ high,
    };
    lane & 32 | within_half & 31
}

/// Each 16 lanes have read, in order, a matrix of `count` rows and 16 columns. Gives each lane a column.
fn transpose(data: &Data, count: usize, bits: usize) -> Data {
    let read: [u128; LANES] =
        std::array::from_fn(|lane| (0..3).map(|word| u128::from(data[word][lane]) << (32 * word)).sum());
    let mut transposed = [[0; LANES]; 4];
    let per_lane = count.trailing_zeros();
    for lane in 0..LANES {
        let element = |row: usize| {
            let position = 16 * row + lane % 16;
            read[lane / 16 * 16 + (position >> per_lane)] >> (bits * (position & (count - 1))) & ((1 << bits) - 1)
        };
        let column: u128 = (0..count).map(|row| element(row) << (bits * row)).sum();
        (0..3).for_each(|word| transposed[word][lane] = (column >> (32 * word)) as u32);
    }
    transposed
}
