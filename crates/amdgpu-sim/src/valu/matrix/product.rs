//! Computes a matrix instruction.
//!
//! A lane holds consecutive values along the depth, its items, of one row of A and one column of B. Lanes go through
//! the rows or columns, then the blocks, then the rest of the depth. A row of a result lies in consecutive lanes.

use super::shapes::{Element, Shape};
use super::{Factor, Matrix};
use crate::valu::numerics::{bfloat_value, flush_half, single, widen};
use crate::valu::small::{Small, scale_value};
use crate::wave::{LANES, VGPR0, Wave};

/// One item of every lane.
type Item = [f32; LANES];

impl Matrix {
    pub fn execute(&self, wave: &mut Wave) {
        match (self.shape.elements[0], self.items()) {
            (Element::F64, _) => self.multiply_doubles(wave),
            (_, 1) => self.multiply(wave, &mut [[0.0; LANES]; 2]),
            (_, ..=4) => self.multiply(wave, &mut [[0.0; LANES]; 8]),
            (_, ..=8) => self.multiply(wave, &mut [[0.0; LANES]; 16]),
            _ => self.multiply(wave, &mut [[0.0; LANES]; 64]),
        }
    }

    fn multiply(&self, wave: &mut Wave, room: &mut [Item]) {
        let (a, b) = room[..2 * self.items()].split_at_mut(self.items());
        self.unpack(wave, 0, a);
        self.unpack(wave, 1, b);
        self.copy_addend(wave);
        let result = &mut wave.vgprs[usize::from(self.result - VGPR0)..];
        match self.shape.size {
            4 => accumulate::<4>(&self.shape, a, b, result),
            16 => accumulate::<16>(&self.shape, a, b, result),
            _ => accumulate::<32>(&self.shape, a, b, result),
        }
    }

    /// Puts C where D goes.
    fn copy_addend(&self, wave: &mut Wave) {
        let (first, count) = (usize::from(self.result - VGPR0), usize::from(self.result_registers()));
        if !self.addend.is_vector() {
            let (value, words) = (self.addend.scalar(wave), usize::from(self.addend.ty.registers()));
            for (index, register) in wave.vgprs[first..first + count].iter_mut().enumerate() {
                register.fill((value >> (index % words * 32)) as u32);
            }
        } else if self.addend.code != self.result {
            let from = usize::from(self.addend.code - VGPR0);
            wave.vgprs.copy_within(from..from + count, first);
        }
    }

    /// An f32 holds each of the narrower elements exactly.
    fn unpack(&self, wave: &Wave, side: usize, items: &mut [Item]) {
        let (factor, element) = (&self.factors[side], self.shape.elements[side]);
        let bits = element.bits();
        for (index, item) in items.iter_mut().enumerate() {
            let (register, first) = (factor.register + (index * bits / 32) as u16, (index * bits % 32) as u32);
            let words = wave.vector(register);
            match element {
                Element::F32 | Element::F64 => fill(item, words, f32::from_bits),
                Element::Xf32 => fill(item, words, |word| f32::from_bits(word & !0x1fff)),
                Element::F16 if self.flushes => *item = widen(&words.map(|word| flush_half(word >> first)), 0),
                Element::F16 => *item = widen(words, first),
                Element::Bf16 if self.flushes => fill(item, words, |word| single::flush(bfloat_value(word >> first))),
                Element::Bf16 => fill(item, words, |word| bfloat_value(word >> first)),
                Element::I8 => fill(item, words, |word| f32::from((word >> first) as i8)),
                Element::Small(number) => {
                    let format = Small::numbered(number);
                    // A 6-bit value may go on in the next register.
                    for ((value, low), high) in item.iter_mut().zip(words).zip(wave.vector(register + 1)) {
                        *value = format.value(((u64::from(*high) << 32 | u64::from(*low)) >> first) as u32);
                    }
                }
            }
            if let Some(origins) = &factor.origins {
                *item = origins.map(|origin| item[usize::from(origin)]);
            }
        }
        if items.len() == 32 && bits == 8 {
            join_halves(items, self.shape.size);
        }
        factor.apply_scale(wave, items);
    }

    fn multiply_doubles(&self, wave: &mut Wave) {
        let Shape { size, blocks, .. } = self.shape;
        let read = |wave: &Wave, register: u16, is_negated: bool| -> [f64; LANES] {
            let (low, high, sign) = (wave.vector(register), wave.vector(register + 1), u32::from(is_negated) << 31);
            std::array::from_fn(|lane| f64::from_bits(u64::from(high[lane] ^ sign) << 32 | u64::from(low[lane])))
        };
        let [a, b] = self.factors.each_ref().map(|factor| read(wave, factor.register, factor.is_negated));
        self.copy_addend(wave);
        for (item, register) in self.writes().step_by(2).enumerate() {
            for (lane, addend) in read(wave, register, self.addend.flipped != 0).into_iter().enumerate() {
                // Here rows go through the groups of 16 lanes first, and then through the items.
                let (row, block, column) = (4 * item + lane / 16, lane / size % blocks, lane % size);
                let starts = (size * block..LANES).step_by(16);
                let sum = starts.fold(addend, |sum, start| a[start + row].mul_add(b[start + column], sum)).to_bits();
                wave.vector_mut(register)[lane] = sum as u32;
                wave.vector_mut(register + 1)[lane] = (sum >> 32) as u32;
            }
        }
    }
}

impl Factor {
    fn apply_scale(&self, wave: &Wave, items: &mut [Item]) {
        let Some((register, byte)) = self.scale else { return };
        let scales = wave.vector(register).map(|word| scale_value((word >> (8 * byte)) as u8) as f32);
        for item in items {
            item.iter_mut().zip(scales).for_each(|(value, scale)| *value *= scale);
        }
    }
}

#[inline(always)]
fn fill(item: &mut Item, words: &[u32; LANES], value: impl Fn(u32) -> f32) {
    item.iter_mut().zip(words).for_each(|(item, word)| *item = value(*word));
}

/// A lane with 32 values of eight bits has 16 from each half of the depth. This makes them consecutive.
fn join_halves(items: &mut [Item], size: usize) {
    let groups = LANES / size;
    for index in 0..16 {
        let old = [items[index], items[16 + index]];
        for run in 0..2 * groups {
            let values = &old[run / groups][run % groups * size..][..size];
            items[run % 2 * 16 + index][run / 2 * size..][..size].copy_from_slice(values);
        }
    }
}

fn accumulate<const SIZE: usize>(shape: &Shape, a: &[Item], b: &[Item], result: &mut [[u32; LANES]]) {
    let groups = LANES / SIZE;
    for block in 0..shape.blocks {
        for row in 0..SIZE {
            // Runs of four rows go through the groups of lanes, and then through the registers.
            let run = (block * SIZE + row) / 4;
            let words = &mut result[run / groups * 4 + row % 4].as_chunks_mut::<SIZE>().0[run % groups];
            match shape.elements[0] {
                Element::F32 => {
                    let sums = words.map(f32::from_bits);
                    let fused = |sum: f32, a: f32, b: f32| (f64::from(a) * f64::from(b) + f64::from(sum)) as f32;
                    *words = fold_row(shape, a, b, block, row, sums, fused).map(f32::to_bits);
                }
                element => {
                    // The products are exact, and for integers so is their sum.
                    let sums = fold_row(shape, a, b, block, row, [-0.0; SIZE], |sum, a, b| sum + a * b);
                    if element == Element::I8 {
                        words.iter_mut().zip(sums).for_each(|(word, sum)| *word = word.wrapping_add(integer(sum)));
                    } else {
                        words
                            .iter_mut()
                            .zip(sums)
                            .for_each(|(word, sum)| *word = (f32::from_bits(*word) + sum).to_bits());
                    }
                }
            }
        }
    }
}

/// A whole number below 2^22 in size, without the checks that keep a cast from being vectorised.
#[inline(always)]
fn integer(value: f32) -> u32 {
    const UNITS: f32 = (3 << 22) as f32;
    (value + UNITS).to_bits().wrapping_sub(UNITS.to_bits())
}

#[inline(always)]
fn fold_row<const SIZE: usize>(
    shape: &Shape,
    a: &[Item],
    b: &[Item],
    block: usize,
    row: usize,
    mut sums: [f32; SIZE],
    step: impl Fn(f32, f32, f32) -> f32,
) -> [f32; SIZE] {
    let mut group = block;
    while group < LANES / SIZE {
        for (a, b) in a.iter().zip(b) {
            let (a, b) = (a.as_chunks::<SIZE>().0[group][row], &b.as_chunks::<SIZE>().0[group]);
            for column in 0..SIZE {
                sums[column] = step(sums[column], a, b[column]);
            }
        }
        group += shape.blocks;
    }
    sums
}
