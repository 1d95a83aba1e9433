//! Conversions. From a float to an integer they saturate and take a NaN to zero, as Rust's casts do.

use super::integer::{fit, join, wide};
use crate::Arch::{self, Gfx942, Gfx950};
use crate::valu::numerics::{bfloat_bits, bfloat_value, half_bits, half_value};
use crate::valu::op::Form::{Accumulates, Merges};
use crate::valu::op::{Op, Type, op};
use crate::valu::small::{Small, scale_value};

pub fn find(opcode: u16, arch: Arch) -> Option<Op> {
    Some(match opcode {
        0x143 => op!(cvt_i32_f64(a: F64) -> I32 => a as i32),
        0x155 => op!(cvt_u32_f64(a: F64) -> U32 => a as u32),
        0x148 => op!(cvt_i32_f32(a: F32) -> I32 => a as i32),
        0x147 => op!(cvt_u32_f32(a: F32) -> U32 => a as u32),
        0x17c => op!(cvt_i16_f16(a: F16) -> I16 => a as i16),
        0x17b => op!(cvt_u16_f16(a: F16) -> U16 => a as u16),
        0x14c => op!(cvt_rpi_i32_f32(a: F32) -> I32 => (a + 0.5).floor() as i32),
        0x14d => op!(cvt_flr_i32_f32(a: F32) -> I32 => a.floor() as i32),
        0x144 => op!(cvt_f64_i32(a: I32) -> F64 => a.into()),
        0x156 => op!(cvt_f64_u32(a: U32) -> F64 => a.into()),
        0x145 => op!(cvt_f32_i32(a: I32) -> F32 => a as f32),
        0x146 => op!(cvt_f32_u32(a: U32) -> F32 => a as f32),
        0x17a => op!(cvt_f16_i16(a: I16) -> F16 => a.into()),
        0x179 => op!(cvt_f16_u16(a: U16) -> F16 => a.into()),
        0x14e => op!(cvt_off_f32_i4(a: I32) -> F32 => (a << 28 >> 28) as f32 / 16.0),
        0x151..=0x154 => op!(byte(a: U32; variant) -> F32 => f32::from((a >> (variant % 4 * 8)) as u8))
            .named(&format!("cvt_f32_ubyte{}", opcode - 0x151))
            .variant((opcode - 0x151) as u8),

        0x14a => op!(cvt_f16_f32(a: F32) -> F16 => a),
        0x14b => op!(cvt_f32_f16(a: F16) -> F32 => a),
        0x14f => op!(cvt_f32_f64(a: F64) -> F32 => a as f32),
        0x150 => op!(cvt_f64_f32(a: F32) -> F64 => a.into()),
        0x19b if arch == Gfx950 => op!(cvt_f32_bf16(a: Bf16) -> F32 => bfloat_value(a.into())),
        0x2a0 => op!(pack_b32_f16(a: RawF16, b: RawF16) -> PairF16 => pair(a.into(), b.into())),
        0x296 => op!(cvt_pkrtz_f16_f32(a: F32, b: F32) -> PairF16 => pair(half_towards_zero(a), half_towards_zero(b))),
        0x267 if arch == Gfx950 => op!(cvt_pk_f16_f32(a: F32, b: F32) -> PairF16 => pair(half_bits(a), half_bits(b))),
        0x268 if arch == Gfx950 => {
            op!(cvt_pk_bf16_f32(a: F32, b: F32) -> PairBf16 => pair(bfloat_bits(a), bfloat_bits(b)))
        }

        0x18d => op!(cvt_norm_i16_f16(a: F16) -> U16 => signed_norm(a) as u16),
        0x18e => op!(cvt_norm_u16_f16(a: F16) -> U16 => unsigned_norm(a) as u16),
        0x294 => op!(cvt_pknorm_i16_f32(a: F32, b: F32) -> U32 => pair(signed_norm(a), signed_norm(b))),
        0x295 => op!(cvt_pknorm_u16_f32(a: F32, b: F32) -> U32 => pair(unsigned_norm(a), unsigned_norm(b))),
        0x299 => find(0x294, arch)?.halved(),
        0x29a => find(0x295, arch)?.halved(),
        0x1dd => op!(cvt_pk_u8_f32(a: F32, byte: U32, old: U32) -> U32 => {
            let mut bytes = old.to_le_bytes();
            bytes[byte as usize % 4] = a.round_ties_even() as u8;
            u32::from_le_bytes(bytes)
        }),
        0x1f0 => find(0x1dd, arch)?.named("cvt_pkaccum_u8_f32").with(Accumulates),
        0x297 => op!(cvt_pk_u16_u32(a: U32, b: U32) -> U32 => pair(a.min(0xffff), b.min(0xffff))),
        0x298 => op!(cvt_pk_i16_i32(a: I32, b: I32) -> U32 =>
            pair(fit::<i16>(wide(a), true) as u32, fit::<i16>(wide(b), true) as u32)),
        0x18f => op!(sat_pk_u8_i16(a: U32) -> U16 =>
            u16::from_le_bytes([a, a >> 16].map(|half| fit(wide(half as i16), true)))),
        0x265 if arch == Gfx950 => op!(ashr_pk_i8_i32(a: I32, b: I32, n: U32) -> U16 =>
            u16::from_le_bytes([a, b].map(|value| fit::<i8>(wide(value.wrapping_shr(n)), true) as u8)))
        .with(Merges),
        0x266 if arch == Gfx950 => op!(ashr_pk_u8_i32(a: I32, b: I32, n: U32) -> U16 =>
            u16::from_le_bytes([a, b].map(|value| fit(wide(value.wrapping_shr(n)), true))))
        .with(Merges),
        _ => return find_small(opcode, arch),
    })
}

/// Conversions of the 8-bit floats, whose two formats have consecutive opcodes, and of the 4-bit one.
fn find_small(opcode: u16, arch: Arch) -> Option<Op> {
    let as_fp4 = |opcode: u16| {
        let op = find_small(opcode, arch)?.retyped(Type::U16, Type::U8);
        Some(Op { name: op.name.replace("fp8", "fp4"), variant: Small::FP4, ..op })
    };
    let (fp8_opcode, op) = match opcode {
        _ if arch < Gfx942 => return None,
        0x194 | 0x195 => (0x194, op!(cvt_f32_fp8(a: U8; variant) -> F32 => Small::numbered(variant).value(a.into()))),
        0x196 | 0x197 => (0x196, op!(cvt_pk_f32_fp8(a: U16; variant) -> U64 => singles(unpack(a, UNIT, variant)))),
        0x2a2 | 0x2a3 => (0x2a2, op!(cvt_pk_fp8_f32(a: F32, b: F32; variant) -> U16 => pack([a, b], UNIT, variant))),
        _ if arch < Gfx950 => return None,
        0x235 | 0x236 => (
            0x235,
            op!(cvt_scalef32_pk_fp8_f32(a: F32, b: F32, scale: RawF32; variant) -> U16 =>
            pack([a, b], scale, variant)),
        ),
        0x240 | 0x241 => (
            0x240,
            op!(cvt_scalef32_pk_fp8_f16(a: PairF16, scale: RawF32; variant) -> U16 =>
            pack([a, a >> 16].map(half_value), scale, variant)),
        ),
        0x244 | 0x245 => (
            0x244,
            op!(cvt_scalef32_pk_fp8_bf16(a: PairBf16, scale: RawF32; variant) -> U16 =>
            pack([a, a >> 16].map(bfloat_value), scale, variant)),
        ),
        0x23b | 0x23c => (
            0x23b,
            op!(cvt_scalef32_f32_fp8(a: U8, scale: RawF32; variant) -> F32 =>
            unpack(a.into(), scale, variant)[0]),
        ),
        0x24a | 0x24b => (
            0x24a,
            op!(cvt_scalef32_f16_fp8(a: U8, scale: RawF32; variant) -> F16 =>
            unpack(a.into(), scale, variant)[0]),
        ),
        0x239 | 0x23a => (
            0x239,
            op!(cvt_scalef32_pk_f32_fp8(a: U16, scale: RawF32; variant) -> U64 =>
            singles(unpack(a, scale, variant))),
        ),
        0x248 | 0x249 => (
            0x248,
            op!(cvt_scalef32_pk_f16_fp8(a: U16, scale: RawF32; variant) -> U32 => {
                let [low, high] = unpack(a, scale, variant).map(half_bits);
                pair(low, high)
            }),
        ),
        0x269 | 0x26a => (
            0x269,
            op!(cvt_scalef32_pk_bf16_fp8(a: U16, scale: RawF32; variant) -> U32 => {
                let [low, high] = unpack(a, scale, variant).map(bfloat_bits);
                pair(low, high)
            }),
        ),
        0x23d => return as_fp4(0x235),
        0x24c => return as_fp4(0x240),
        0x24d => return as_fp4(0x244),
        0x23f => return as_fp4(0x239),
        0x250 => return as_fp4(0x248),
        0x251 => return as_fp4(0x269),
        _ => return None,
    };
    let (name, format) = if opcode == fp8_opcode { ("fp8", Small::FP8) } else { ("bf8", Small::BF8) };
    let name = op.name.replace("fp8", name);
    Some(op.named(&name).with(Merges).variant(Small::on(arch, format)))
}

/// The bits of the scale that changes nothing.
const UNIT: u32 = 1f32.to_bits();

/// Two small floats, times the power of two in `scale`.
fn unpack(codes: u16, scale: u32, format: u8) -> [f32; 2] {
    let (format, scale) = (Small::numbered(format), scale_value((scale >> 23) as u8));
    [codes, codes >> format.bits()].map(|code| (f64::from(format.value(code.into())) * scale) as f32)
}

fn pack(values: [f32; 2], scale: u32, format: u8) -> u16 {
    let (format, scale) = (Small::numbered(format), scale_value((scale >> 23) as u8));
    let [low, high] = values.map(|value| format.code(f64::from(value) / scale));
    (low | high << format.bits()) as u16
}

fn singles([low, high]: [f32; 2]) -> u64 {
    join(high.to_bits(), low.to_bits())
}

#[inline(always)]
fn pair(low: u32, high: u32) -> u32 {
    low & 0xffff | high << 16
}

fn half_towards_zero(value: f32) -> u32 {
    let nearest = half_bits(value);
    nearest - u32::from(half_value(nearest).abs() > value.abs())
}

fn signed_norm(value: f32) -> u32 {
    (f64::from(value).clamp(-1.0, 1.0) * 32767.0).round_ties_even() as i32 as u32
}

fn unsigned_norm(value: f32) -> u32 {
    (f64::from(value).clamp(0.0, 1.0) * 65535.0).round_ties_even() as u32
}
