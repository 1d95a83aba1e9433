//! The dense matrix instructions of each processor.

use crate::Arch::{self, Gfx90a, Gfx942, Gfx950};
use crate::valu::small::Small;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Element {
    F64,
    F32,
    /// An f32 of which ten bits of the mantissa count.
    Xf32,
    F16,
    Bf16,
    I8,
    /// By its number.
    Small(u8),
}

impl Element {
    pub fn bits(self) -> usize {
        match self {
            Element::F64 => 64,
            Element::F32 | Element::Xf32 => 32,
            Element::F16 | Element::Bf16 => 16,
            Element::I8 => 8,
            Element::Small(number) => Small::numbered(number).bits(),
        }
    }
}

/// `blocks` independent products of a `size` by `depth` matrix and a `depth` by `size` one.
#[derive(Clone, Copy)]
pub struct Shape {
    pub size: usize,
    pub depth: usize,
    pub blocks: usize,
    pub elements: [Element; 2],
}

/// The opcodes whose fields `cbsz` and `blgp` hold the formats of the two factors.
pub const ANY_FORMAT: [u16; 2] = [0x2d, 0x2e];

/// The mnemonic and the shape of an opcode of VOP3P.
pub fn find(opcode: u16, arch: Arch, formats: [u8; 2]) -> Option<(String, Shape)> {
    use Element::{Bf16, F16, F32, F64, I8, Xf32};
    let eight_bit = |is_fp8: bool| if is_fp8 { ("fp8", Small::FP8) } else { ("bf8", Small::BF8) };
    let (size, depth, blocks, element) = match (opcode, arch) {
        (0x40, _) => (32, 1, 2, F32),
        (0x41, _) => (16, 1, 4, F32),
        (0x42, _) => (4, 1, 16, F32),
        (0x44, _) => (32, 2, 1, F32),
        (0x45, _) => (16, 4, 1, F32),
        (0x3e, Gfx942) => (16, 8, 1, Xf32),
        (0x3f, Gfx942) => (32, 4, 1, Xf32),
        (0x6e, _) => (16, 4, 1, F64),
        (0x6f, _) => (4, 4, 4, F64),
        (0x48, _) => (32, 4, 2, F16),
        (0x49, _) => (16, 4, 4, F16),
        (0x4a, _) => (4, 4, 16, F16),
        (0x4c, _) => (32, 8, 1, F16),
        (0x4d, _) => (16, 16, 1, F16),
        (0x54, Gfx950) => (16, 32, 1, F16),
        (0x55, Gfx950) => (32, 16, 1, F16),
        (0x68, Gfx90a) => (32, 2, 2, Bf16),
        (0x69, Gfx90a) => (16, 2, 4, Bf16),
        (0x6b, Gfx90a) => (4, 2, 16, Bf16),
        (0x6c, Gfx90a) => (32, 4, 1, Bf16),
        (0x6d, Gfx90a) => (16, 8, 1, Bf16),
        (0x63, Gfx90a) | (0x5d, Gfx942 | Gfx950) => (32, 4, 2, Bf16),
        (0x64, Gfx90a) | (0x5e, Gfx942 | Gfx950) => (16, 4, 4, Bf16),
        (0x65, Gfx90a) | (0x5f, Gfx942 | Gfx950) => (4, 4, 16, Bf16),
        (0x66, Gfx90a) | (0x60, Gfx942 | Gfx950) => (32, 8, 1, Bf16),
        (0x67, Gfx90a) | (0x61, Gfx942 | Gfx950) => (16, 16, 1, Bf16),
        (0x35, Gfx950) => (16, 32, 1, Bf16),
        (0x37, Gfx950) => (32, 16, 1, Bf16),
        (0x50, _) => (32, 4, 2, I8),
        (0x51, _) => (16, 4, 4, I8),
        (0x52, _) => (4, 4, 16, I8),
        (0x54, Gfx90a) => (32, 8, 1, I8),
        (0x55, Gfx90a) => (16, 16, 1, I8),
        (0x56, Gfx942 | Gfx950) => (32, 16, 1, I8),
        (0x57, Gfx942 | Gfx950) => (16, 32, 1, I8),
        (0x36, Gfx950) => (16, 64, 1, I8),
        (0x38, Gfx950) => (32, 32, 1, I8),
        (0x70..0x74, Gfx942 | Gfx950) => (16, 32, 1, Element::Small(0)),
        (0x74..0x78, Gfx942 | Gfx950) => (32, 16, 1, Element::Small(0)),
        (0x2d, Gfx950) => (16, 128, 1, Element::Small(0)),
        (0x2e, Gfx950) => (32, 64, 1, Element::Small(0)),
        _ => return None,
    };
    let mut elements = [element; 2];
    let (result, factors) = match element {
        F64 => ("f64", "f64".to_string()),
        F32 => ("f32", "f32".to_string()),
        Xf32 => ("f32", "xf32".to_string()),
        F16 => ("f32", "f16".to_string()),
        Bf16 => ("f32", if (0x63..=0x67).contains(&opcode) { "bf16_1k" } else { "bf16" }.to_string()),
        I8 => ("i32", "i8".to_string()),
        Element::Small(_) if ANY_FORMAT.contains(&opcode) => {
            elements = formats.iter().all(|format| *format <= Small::FP4).then(|| formats.map(Element::Small))?;
            ("f32", "f8f6f4".to_string())
        }
        Element::Small(_) => {
            let [a, b] = [opcode & 2 != 0, opcode & 1 != 0].map(eight_bit);
            elements = [a, b].map(|(_, format)| Element::Small(Small::on(arch, format)));
            ("f32", format!("{}_{}", a.0, b.0))
        }
    };
    let joint = match (arch, blocks) {
        (Gfx90a, _) => String::new(),
        (_, 1) => "_".to_string(),
        _ => format!("_{blocks}b_"),
    };
    Some((format!("{result}_{size}x{size}x{depth}{joint}{factors}"), Shape { size, depth, blocks, elements }))
}
