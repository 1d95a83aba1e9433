//! Ops on two values at once, on mixed precisions, and dot products.

use super::integer::{fit, wide};
use crate::Arch::{self, Gfx950};
use crate::valu::numerics::{bfloat_value, half_value};
use crate::valu::op::Form::{Accumulates, Mixed, Packed};
use crate::valu::op::{Op, Type, op};

pub fn find(opcode: u16, arch: Arch) -> Option<Op> {
    let pack = |op: Op| Op { name: format!("pk_{}", op.name), ..op }.with(Packed);
    let row = |opcode: u16| super::find(opcode, arch);
    let mix = |name: &str, result: Type, high: bool| {
        Some(Op { results: vec![result], ..row(0x1cb)? }.named(name).with(Mixed { high }))
    };
    Some(match opcode {
        0x380 => pack(row(0x205)?),
        0x381 => pack(row(0x129)?),
        0x382 => pack(row(0x29e)?),
        0x383 => pack(row(0x29f)?),
        0x384 => pack(row(0x12a)?),
        0x385 => pack(row(0x12b)?),
        0x386 => pack(row(0x12c)?),
        0x387 => pack(row(0x130)?),
        0x388 => pack(row(0x132)?),
        0x389 => pack(row(0x204)?),
        0x38a => pack(row(0x126)?),
        0x38b => pack(row(0x127)?),
        0x38c => pack(row(0x12f)?),
        0x38d => pack(row(0x131)?),
        0x38e => pack(row(0x206)?),
        0x13c => pack(row(0x206)?.named("fmac_f16")),
        0x38f => pack(row(0x11f)?),
        0x390 => pack(row(0x122)?),
        0x391 => pack(row(0x12e)?),
        0x392 => pack(row(0x12d)?),
        0x39b => pack(row(0x2a8)?.halved()),
        0x39c => pack(row(0x2a9)?.halved()),
        0x3b0 => pack(row(0x1cb)?),
        0x3b1 => pack(row(0x105)?),
        0x3b2 => pack(row(0x101)?),
        0x3b3 => pack(Op { sources: vec![Type::U32; 2], ..super::copy() }),

        0x3a0 => mix("fma_mix_f32", Type::F32, false)?,
        0x3a1 => mix("fma_mixlo_f16", Type::F16, false)?,
        0x3a2 => mix("fma_mixhi_f16", Type::F16, true)?,

        0x3a3 => op!(dot2_f32_f16(a: PairF16, b: PairF16, c: F32) -> F32 => float_dot(a, b, c, half_value)),
        0x39a if arch == Gfx950 => {
            op!(dot2_f32_bf16(a: PairBf16, b: PairBf16, c: F32) -> F32 => float_dot(a, b, c, bfloat_value))
        }
        0x3a6 => op!(dot2_i32_i16(a: PairI16, b: PairI16, c: I32; clamp) -> I32 => fit(dot(a, b, c, 16, true), clamp)),
        0x3a7 => op!(dot2_u32_u16(a: PairI16, b: PairI16, c: U32; clamp) -> U32 => fit(dot(a, b, c, 16, false), clamp)),
        0x3a8 => op!(dot4_i32_i8(a: U32, b: U32, c: I32; clamp) -> I32 => fit(dot(a, b, c, 8, true), clamp)),
        0x3a9 => op!(dot4_u32_u8(a: U32, b: U32, c: U32; clamp) -> U32 => fit(dot(a, b, c, 8, false), clamp)),
        0x3aa => op!(dot8_i32_i4(a: U32, b: U32, c: I32; clamp) -> I32 => fit(dot(a, b, c, 4, true), clamp)),
        0x3ab => op!(dot8_u32_u4(a: U32, b: U32, c: U32; clamp) -> U32 => fit(dot(a, b, c, 4, false), clamp)),
        0x137 => row(0x3a3)?.named("dot2c_f32_f16").with(Accumulates),
        0x116 => row(0x39a)?.named("dot2c_f32_bf16").with(Accumulates),
        0x138 => row(0x3a6)?.named("dot2c_i32_i16").with(Accumulates),
        0x139 => row(0x3a8)?.named("dot4c_i32_i8").with(Accumulates),
        0x13a => row(0x3aa)?.named("dot8c_i32_i4").with(Accumulates),
        _ => return None,
    })
}

#[inline(always)]
fn float_dot(a: u32, b: u32, sum: f32, value: impl Fn(u32) -> f32) -> f32 {
    let product = |first: u32| f64::from(value(a >> first)) * f64::from(value(b >> first));
    (product(0) + product(16) + f64::from(sum)) as f32
}

#[inline(always)]
fn dot(a: u32, b: u32, sum: impl Into<i64>, bits: u32, is_signed: bool) -> i64 {
    let field = |word: u32, index: u32| match word << (index * bits) {
        top if is_signed => wide(top as i32 >> (32 - bits)),
        top => wide(top >> (32 - bits)),
    };
    (0..32 / bits).fold(sum.into(), |sum, index| sum.wrapping_add(field(a, index) * field(b, index)))
}
