//! Floating-point arithmetic. The transcendental functions round correctly, where the hardware's are within 1 ULP.

use crate::Arch::{self, Gfx90a, Gfx942, Gfx950};
use crate::valu::numerics::{cos_turns, double, fma, frexp, ldexp, mad, mad_half, sin_turns, single, trig_preop};
use crate::valu::op::Form::{Accumulates, Literal, Merges};
use crate::valu::op::{Op, op};
use single::{flush, max, min};

pub fn find(opcode: u16, arch: Arch) -> Option<Op> {
    let like = |opcode: u16, name: &str| Some(find(opcode, arch)?.named(name));
    let halved = |opcode: u16| find(opcode, arch).map(Op::halved);
    Some(match opcode {
        0x101 => op!(add_f32(a: F32, b: F32) -> F32 => a + b),
        0x102 => op!(sub_f32(a: F32, b: F32) -> F32 => a - b),
        0x103 => op!(subrev_f32(a: F32, b: F32) -> F32 => b - a),
        0x105 => op!(mul_f32(a: F32, b: F32) -> F32 => a * b),
        0x2a1 => op!(mul_legacy_f32(a: F32, b: F32) -> F32 => if a == 0.0 || b == 0.0 { 0.0 } else { a * b }),
        0x1cb => op!(fma_f32(a: F32, b: F32, c: F32) -> F32 => fma(a, b, c)),
        0x13b => like(0x1cb, "fmac_f32")?.with(Accumulates),
        0x117 if arch >= Gfx942 => op!(fmamk_f32(a: F32, c: F32, b: F32) -> F32 => fma(a, b, c)).with(Literal),
        0x118 if arch >= Gfx942 => like(0x1cb, "fmaak_f32")?.with(Literal),
        0x1c1 if arch == Gfx90a => op!(mad_f32(a: F32, b: F32, c: F32) -> F32 => mad(a, b, c)),
        0x116 if arch == Gfx90a => like(0x1c1, "mac_f32")?.with(Accumulates),
        0x117 => op!(madmk_f32(a: F32, c: F32, b: F32) -> F32 => mad(a, b, c)).with(Literal),
        0x118 => like(0x1c1, "madak_f32")?.with(Literal),
        0x1c0 if arch == Gfx90a => op!(mad_legacy_f32(a: F32, b: F32, c: F32) -> F32 =>
            if flush(a) == 0.0 || flush(b) == 0.0 { mad(0.0, 0.0, c) } else { mad(a, b, c) }),
        0x10a => op!(min_f32(a: F32, b: F32; ieee) -> F32 => min(a, b, ieee)),
        0x10b => op!(max_f32(a: F32, b: F32; ieee) -> F32 => max(a, b, ieee)),
        0x1d0 => op!(min3_f32(a: F32, b: F32, c: F32; ieee) -> F32 => min(min(a, b, ieee), c, ieee)),
        0x1d3 => op!(max3_f32(a: F32, b: F32, c: F32; ieee) -> F32 => max(max(a, b, ieee), c, ieee)),
        0x1d6 => op!(med3_f32(a: F32, b: F32, c: F32; ieee) -> F32 => match any_nan(a, b, c) {
            true => min(min(a, b, ieee), c, ieee),
            false => max(min(a, b, false), min(max(a, b, false), c, false), false),
        }),
        0x2a8 if arch == Gfx950 => op!(minimum3_f32(a: F32, b: F32, c: F32) -> F32 =>
            if any_nan(a, b, c) { a + b + c } else { min(min(a, b, false), c, false) }),
        0x2a9 if arch == Gfx950 => op!(maximum3_f32(a: F32, b: F32, c: F32) -> F32 =>
            if any_nan(a, b, c) { a + b + c } else { max(max(a, b, false), c, false) }),
        0x15b => op!(fract_f32(a: F32) -> F32 => single::fract(a, 1f32.next_down())),
        0x15c => op!(trunc_f32(a: F32) -> F32 => a.trunc()),
        0x15d => op!(ceil_f32(a: F32) -> F32 => a.ceil()),
        0x15e => op!(rndne_f32(a: F32) -> F32 => a.round_ties_even()),
        0x15f => op!(floor_f32(a: F32) -> F32 => a.floor()),
        0x288 => op!(ldexp_f32(a: F32, n: I32) -> F32 => ldexp(a, n)),
        0x173 => op!(frexp_exp_i32_f32(a: F32) -> I32 => frexp(a.into()).1),
        0x174 => op!(frexp_mant_f32(a: F32) -> F32 => frexp(a.into()).0 as f32),
        0x160 => op!(exp_f32(a: F32) -> F32 => without_denormals(a, f64::exp2)),
        0x161 => op!(log_f32(a: F32) -> F32 => without_denormals(a, f64::log2)),
        0x162 => op!(rcp_f32(a: F32) -> F32 => flush(1.0 / flush(a))),
        0x163 => like(0x162, "rcp_iflag_f32")?,
        0x164 => op!(rsq_f32(a: F32) -> F32 => without_denormals(a, |a| 1.0 / a.sqrt())),
        0x167 => op!(sqrt_f32(a: F32) -> F32 => flush(a).sqrt()),
        0x169 => op!(sin_f32(a: F32) -> F32 => sin_turns(a.into()) as f32),
        0x16a => op!(cos_f32(a: F32) -> F32 => cos_turns(a.into()) as f32),

        0x11f => halved(0x101)?,
        0x120 => halved(0x102)?,
        0x121 => halved(0x103)?,
        0x122 => halved(0x105)?,
        0x1ee => op!(fma_legacy_f16(a: F16, b: F16, c: F16) -> F16 => single::odd_sum(a * b, c)),
        0x206 => like(0x1ee, "fma_f16")?.with(Merges),
        0x1ea => op!(mad_legacy_f16(a: F16, b: F16, c: F16) -> F16 => mad_half(a, b, c)),
        0x203 => like(0x1ea, "mad_f16")?.with(Merges),
        0x123 => like(0x1ea, "mac_f16")?.with(Accumulates),
        0x124 => op!(madmk_f16(a: F16, c: F16, b: F16) -> F16 => mad_half(a, b, c)).with(Literal),
        0x125 => like(0x1ea, "madak_f16")?.with(Literal),
        0x12d => halved(0x10b)?,
        0x12e => halved(0x10a)?,
        0x1f4 => halved(0x1d0)?.with(Merges),
        0x1f7 => halved(0x1d3)?.with(Merges),
        0x1fa => halved(0x1d6)?.with(Merges),
        0x188 => op!(fract_f16(a: F16) -> F16 => single::fract(a, 2047.0 / 2048.0)),
        0x186 => halved(0x15c)?,
        0x185 => halved(0x15d)?,
        0x187 => halved(0x15e)?,
        0x184 => halved(0x15f)?,
        0x133 => op!(ldexp_f16(a: F16, n: I16) -> F16 => ldexp(a, n.into())),
        0x183 => op!(frexp_exp_i16_f16(a: F16) -> I16 => frexp(a.into()).1 as i16),
        0x182 => halved(0x174)?,
        0x181 => halved(0x160)?,
        0x180 => halved(0x161)?,
        0x17d => halved(0x162)?,
        0x17f => halved(0x164)?,
        0x17e => halved(0x167)?,
        0x189 => halved(0x169)?,
        0x18a => halved(0x16a)?,

        0x280 => op!(add_f64(a: F64, b: F64) -> F64 => a + b),
        0x281 => op!(mul_f64(a: F64, b: F64) -> F64 => a * b),
        0x1cc => op!(fma_f64(a: F64, b: F64, c: F64) -> F64 => a.mul_add(b, c)),
        0x104 => like(0x1cc, "fmac_f64")?.with(Accumulates),
        0x282 => op!(min_f64(a: F64, b: F64; ieee) -> F64 => double::min(a, b, ieee)),
        0x283 => op!(max_f64(a: F64, b: F64; ieee) -> F64 => double::max(a, b, ieee)),
        0x172 => op!(fract_f64(a: F64) -> F64 => double::fract(a, 1f64.next_down())),
        0x157 => op!(trunc_f64(a: F64) -> F64 => a.trunc()),
        0x158 => op!(ceil_f64(a: F64) -> F64 => a.ceil()),
        0x159 => op!(rndne_f64(a: F64) -> F64 => a.round_ties_even()),
        0x15a => op!(floor_f64(a: F64) -> F64 => a.floor()),
        0x284 => op!(ldexp_f64(a: F64, n: I32) -> F64 => libm::scalbn(a, n)),
        0x170 => op!(frexp_exp_i32_f64(a: F64) -> I32 => frexp(a).1),
        0x171 => op!(frexp_mant_f64(a: F64) -> F64 => frexp(a).0),
        0x165 => op!(rcp_f64(a: F64) -> F64 => 1.0 / a),
        0x166 => op!(rsq_f64(a: F64) -> F64 => 1.0 / a.sqrt()),
        0x168 => op!(sqrt_f64(a: F64) -> F64 => a.sqrt()),
        0x292 => op!(trig_preop_f64(a: F64, segment: U32) -> F64 => trig_preop(a, segment)),
        _ => return None,
    })
}

#[inline(always)]
fn any_nan(a: f32, b: f32, c: f32) -> bool {
    a.is_nan() | b.is_nan() | c.is_nan()
}

/// The unit for these functions flushes f32 denormals in every mode.
#[inline(always)]
fn without_denormals(value: f32, function: impl Fn(f64) -> f64) -> f32 {
    flush(function(flush(value).into()) as f32)
}
