//! The matrix instructions: D = A * B + C, over the registers of all lanes, whatever EXEC says.

mod product;
mod shapes;

use super::op::Type;
use super::operand::Source;
use super::{Body, Instruction, bit, bits};
use crate::Arch;
use crate::wave::{AGPR0, LANES, Registers, VGPR0};
use shapes::{ANY_FORMAT, Element, Shape};

/// The first half of a scaled instruction, as the upper half of its first word.
const SCALE_PREFIX: u32 = 0xd3ac;

pub struct Matrix {
    shape: Shape,
    /// A and B.
    factors: [Factor; 2],
    /// C: the first of its registers, or a constant.
    addend: Source,
    result: u16,
    /// gfx90a flushes denormal 16-bit factors in every mode.
    flushes: bool,
}

struct Factor {
    register: u16,
    /// The lane whose values each lane uses, if some use another's.
    origins: Option<[u8; LANES]>,
    is_negated: bool,
    /// The register and the byte of it that hold an exponent for each 32 values.
    scale: Option<(u16, u16)>,
}

impl Matrix {
    pub fn decode(words: &[u32], arch: Arch) -> Option<Instruction> {
        let prefix = words.first_chunk::<2>().filter(|prefix| prefix[0] >> 16 == SCALE_PREFIX);
        let length = if prefix.is_some() { 4 } else { 2 };
        let &[low, high] = words.get(..length)?.last_chunk().filter(|[low, _]| low >> 23 == 0x1a7)?;
        let (opcode, cbsz, abid, blgp) = (bits(low, 16, 7), bits(low, 8, 3), bits(low, 11, 4), bits(high, 29, 3));
        let (name, shape) = shapes::find(opcode, arch, [cbsz as u8, blgp as u8])?;
        let vector = |code: u16, is_agpr: bool| Some(code.checked_sub(VGPR0)? + if is_agpr { AGPR0 } else { VGPR0 });
        let factor = |index: u32| {
            let register = vector(bits(high, 9 * index, 9), bit(high, 27 + index))?;
            let scale = match prefix {
                Some(_) if !ANY_FORMAT.contains(&opcode) => return None,
                Some(&[low, high]) => {
                    let byte = bits(low, 11 + index, 1) | bits(high, 27 + index, 1) << 1;
                    Some((vector(bits(high, 9 * index, 9), false)?, byte))
                }
                None => None,
            };
            Some(Factor { register, origins: None, is_negated: false, scale })
        };
        let mut factors = [factor(0)?, factor(1)?];
        let is_double = shape.elements[0] == Element::F64;
        let addend = match bits(high, 18, 9) {
            constant @ (128..=208 | 240..=248) => constant,
            code => vector(code, bit(low, 15))?,
        };
        let mut addend = Source::new(addend, if is_double { Type::F64 } else { Type::F32 }, 0);
        if is_double && arch >= Arch::Gfx942 {
            (factors[0].is_negated, factors[1].is_negated) = (blgp & 1 != 0, blgp & 2 != 0);
            addend = addend.signed(false, blgp & 4 != 0);
        } else if !is_double && !ANY_FORMAT.contains(&opcode) {
            if 1 << cbsz > shape.blocks {
                return None;
            }
            factors[0].origins = (cbsz != 0).then(|| broadcast_block(shape.size, cbsz, abid));
            factors[1].origins = (blgp != 0).then(|| permute_groups(blgp));
        }
        let result = vector(VGPR0 + bits(low, 0, 8), bit(low, 15))?;
        let matrix = Matrix { shape, factors, addend, result, flushes: arch == Arch::Gfx90a };
        let name = format!("mfma_{}{name}", if prefix.is_some() { "scale_" } else { "" });
        Some(Instruction { name, words: length, body: Body::Matrix(Box::new(matrix)) })
    }

    /// The values of A, and of B, in each lane.
    fn items(&self) -> usize {
        self.shape.size * self.shape.depth * self.shape.blocks / LANES
    }

    fn result_registers(&self) -> u16 {
        (self.shape.size * self.shape.size * self.shape.blocks / LANES) as u16 * self.addend.ty.registers()
    }

    pub fn reads(&self) -> Vec<Registers> {
        let mut reads = Vec::new();
        for (factor, element) in self.factors.iter().zip(self.shape.elements) {
            reads.push(factor.register..factor.register + (self.items() * element.bits() / 32) as u16);
            reads.extend(factor.scale.map(|(register, _)| register..register + 1));
        }
        reads.extend(self.addend.is_vector().then(|| self.addend.code..self.addend.code + self.result_registers()));
        reads
    }

    pub fn writes(&self) -> Registers {
        self.result..self.result + self.result_registers()
    }
}

/// Each group of `1 << cbsz` blocks uses the A of its block `abid`.
fn broadcast_block(size: usize, cbsz: u16, abid: u16) -> [u8; LANES] {
    let group = size << cbsz;
    std::array::from_fn(|lane| (lane / group * group + usize::from(abid) * size % group + lane % size) as u8)
}

fn permute_groups(blgp: u16) -> [u8; LANES] {
    std::array::from_fn(|lane| match (blgp as u8, lane as u8) {
        (pattern @ (1 | 2), lane) => (pattern - 1) * 32 + lane % 32,
        (3, lane) => (lane + 16) % 64,
        (pattern, lane) => (pattern - 4) * 16 + lane % 16,
    })
}
