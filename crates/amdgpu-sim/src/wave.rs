//! The registers of one wave.

pub use tilery_sim_core::lanes_of;

use crate::Arch;

pub const LANES: usize = 64;
/// One vector register.
pub type Lanes = [u32; LANES];

// Registers have one numbering: a scalar register is its operand code, below 128, and vector registers follow.
pub const VCC: u16 = 106;
pub const M0: u16 = 124;
pub const EXEC: u16 = 126;
/// The operand code of a constant that follows the instruction.
pub const LITERAL: u16 = 255;
pub const VGPR0: u16 = 256;
pub const AGPR0: u16 = 512;
pub const REGISTERS: usize = 768;

/// Consecutive registers, in that numbering.
pub type Registers = std::ops::Range<u16>;

/// Flat addresses in the 4 GiB from here mean LDS.
pub(crate) const SHARED_BASE: u64 = 1 << 48;
/// Flat addresses in the 4 GiB from here mean the thread's scratch.
pub(crate) const PRIVATE_BASE: u64 = 2 << 48;

/// The floats of the operand codes 240 to 247. Code 248 is 1/(2 pi).
const INLINE_FLOATS: [f32; 8] = [0.5, -0.5, 1.0, -1.0, 2.0, -2.0, 4.0, -4.0];

pub struct Wave {
    pub arch: Arch,
    /// By operand code, so with VCC, M0 and EXEC.
    pub sgprs: [u32; 128],
    /// 256 VGPRs, then 256 AGPRs: register `r` is `vgprs[r - VGPR0]`.
    pub vgprs: Box<[Lanes; 512]>,
    pub scc: bool,
    /// Bits 0-3 rounding, 4-5 f32 denormals, 6-7 f16 and f64 denormals, 8 DX10_CLAMP, 9 IEEE, 23 FP16_OVFL.
    pub mode: u32,
}

impl Wave {
    /// A wave of zeros with every lane on, in the mode that LLVM gives kernels by default.
    pub fn new(arch: Arch) -> Wave {
        let vgprs = vec![[0; LANES]; 512].try_into().expect("the length is the array's");
        let mut wave = Wave { arch, sgprs: [0; 128], vgprs, scc: false, mode: 0x3f0 };
        wave.set_exec(u64::MAX);
        wave
    }

    pub fn exec(&self) -> u64 {
        self.pair(EXEC)
    }

    pub fn set_exec(&mut self, mask: u64) {
        self.set_pair(EXEC, mask);
    }

    pub fn vcc(&self) -> u64 {
        self.pair(VCC)
    }

    pub fn m0(&self) -> u32 {
        self.sgprs[M0 as usize]
    }

    /// The scalar registers `first` and `first + 1`.
    pub fn pair(&self, first: u16) -> u64 {
        let first = first as usize;
        u64::from(self.sgprs[first % 128]) | u64::from(self.sgprs[(first + 1) % 128]) << 32
    }

    pub fn set_pair(&mut self, first: u16, value: u64) {
        let first = first as usize;
        self.sgprs[first % 128] = value as u32;
        self.sgprs[(first + 1) % 128] = (value >> 32) as u32;
    }

    /// A VGPR or an AGPR, by its number from `VGPR0` on.
    pub fn vector(&self, register: u16) -> &Lanes {
        &self.vgprs[register.wrapping_sub(VGPR0) as usize % 512]
    }

    pub fn vector_mut(&mut self, register: u16) -> &mut Lanes {
        &mut self.vgprs[register.wrapping_sub(VGPR0) as usize % 512]
    }

    /// A 32-bit operand whose code passes `is_scalar_operand`.
    pub fn scalar32(&self, code: u16, literal: u32) -> u32 {
        match code {
            0..128 => self.sgprs[code as usize],
            240..248 => INLINE_FLOATS[code as usize - 240].to_bits(),
            248 => 0x3e22_f983,
            _ => self.scalar64(code, literal) as u32,
        }
    }

    /// A 64-bit operand. A literal is extended with zeros; an f64 instruction must move it to the high half.
    pub fn scalar64(&self, code: u16, literal: u32) -> u64 {
        match code {
            0..128 => self.pair(code),
            128..=192 => u64::from(code - 128),
            193..=208 => (192 - i64::from(code)) as u64,
            235 => SHARED_BASE,
            236 => SHARED_BASE | 0xffff_ffff,
            237 => PRIVATE_BASE,
            238 => PRIVATE_BASE | 0xffff_ffff,
            240..248 => f64::from(INLINE_FLOATS[code as usize - 240]).to_bits(),
            248 => 0x3fc4_5f30_6dc9_c882,
            251 => u64::from(self.vcc() == 0),
            252 => u64::from(self.exec() == 0),
            253 => u64::from(self.scc),
            _ => u64::from(literal),
        }
    }

    /// As `scalar32`, but an inline float is an f16 in the low half.
    pub fn scalar16(&self, code: u16, literal: u32) -> u32 {
        match code {
            240..248 => u32::from(half::f16::from_f32(INLINE_FLOATS[code as usize - 240]).to_bits()),
            248 => 0x3118,
            _ => self.scalar32(code, literal),
        }
    }
}

/// Whether an operand code means a scalar register, a constant or a flag.
pub fn is_scalar_operand(code: u16) -> bool {
    matches!(code, 0..=124 | 126..=208 | 235..=238 | 240..=248 | 251..=253 | LITERAL)
}
