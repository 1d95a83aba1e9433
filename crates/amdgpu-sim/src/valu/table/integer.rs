//! Integer arithmetic and operations on bits.

use crate::Arch::{self, Gfx942, Gfx950};
use crate::valu::op::Form::{Merges, TruthTable};
use crate::valu::op::{Op, op};

pub fn find(opcode: u16, arch: Arch) -> Option<Op> {
    let like = |opcode: u16, name: &str| Some(find(opcode, arch)?.named(name));
    Some(match opcode {
        0x141 => super::copy(),
        0x178 if arch >= Gfx942 => op!(mov_b64(a: U64) -> U64 => a),
        0x100 => op!(cndmask_b32(a: RawF32, b: RawF32, picks_b: Mask) -> U32 => if picks_b { b } else { a }),

        0x134 => op!(add_u32(a: U32, b: U32; clamp) -> U32 => fit(wide(a) + wide(b), clamp)),
        0x135 => op!(sub_u32(a: U32, b: U32; clamp) -> U32 => fit(wide(a) - wide(b), clamp)),
        0x136 => op!(subrev_u32(a: U32, b: U32; clamp) -> U32 => fit(wide(b) - wide(a), clamp)),
        0x29c => op!(add_i32(a: I32, b: I32; clamp) -> I32 => fit(wide(a) + wide(b), clamp)),
        0x29d => op!(sub_i32(a: I32, b: I32; clamp) -> I32 => fit(wide(a) - wide(b), clamp)),
        0x119 => op!(add_co_u32(a: U32, b: U32; clamp) -> U32, Mask => carry(wide(a) + wide(b), clamp)),
        0x11a => op!(sub_co_u32(a: U32, b: U32; clamp) -> U32, Mask => carry(wide(a) - wide(b), clamp)),
        0x11b => op!(subrev_co_u32(a: U32, b: U32; clamp) -> U32, Mask => carry(wide(b) - wide(a), clamp)),
        0x11c => op!(addc_co_u32(a: U32, b: U32, c: Mask; clamp) -> U32, Mask =>
            carry(wide(a) + wide(b) + wide(c), clamp)),
        0x11d => op!(subb_co_u32(a: U32, b: U32, c: Mask; clamp) -> U32, Mask =>
            carry(wide(a) - wide(b) - wide(c), clamp)),
        0x11e => op!(subbrev_co_u32(a: U32, b: U32, c: Mask; clamp) -> U32, Mask =>
            carry(wide(b) - wide(a) - wide(c), clamp)),
        0x1ff => op!(add3_u32(a: U32, b: U32, c: U32) -> U32 => a.wrapping_add(b).wrapping_add(c)),
        0x1f3 => op!(xad_u32(a: U32, b: U32, c: U32) -> U32 => (a ^ b).wrapping_add(c)),
        0x1fd => op!(lshl_add_u32(a: U32, n: U32, c: U32) -> U32 => a.wrapping_shl(n).wrapping_add(c)),
        0x1fe => op!(add_lshl_u32(a: U32, b: U32, n: U32) -> U32 => a.wrapping_add(b).wrapping_shl(n)),
        0x208 if arch >= Gfx942 => op!(lshl_add_u64(a: U64, n: U32, c: U64) -> U64 => (a << (n % 8)).wrapping_add(c)),

        0x285 => op!(mul_lo_u32(a: U32, b: U32) -> U32 => a.wrapping_mul(b)),
        0x286 => op!(mul_hi_u32(a: U32, b: U32) -> U32 => ((u64::from(a) * u64::from(b)) >> 32) as u32),
        0x287 => op!(mul_hi_i32(a: I32, b: I32) -> I32 => ((wide(a) * wide(b)) >> 32) as i32),
        0x106 => op!(mul_i32_i24(a: I32, b: I32; clamp) -> I32 => fit(i24(a) * i24(b), clamp)),
        0x107 => op!(mul_hi_i32_i24(a: I32, b: I32) -> I32 => ((i24(a) * i24(b)) >> 32) as i32),
        0x108 => op!(mul_u32_u24(a: U32, b: U32; clamp) -> U32 => fit(u24(a) * u24(b), clamp)),
        0x109 => op!(mul_hi_u32_u24(a: U32, b: U32) -> U32 => ((u24(a) * u24(b)) >> 32) as u32),
        0x1c2 => op!(mad_i32_i24(a: I32, b: I32, c: I32; clamp) -> I32 => fit(i24(a) * i24(b) + wide(c), clamp)),
        0x1c3 => op!(mad_u32_u24(a: U32, b: U32, c: U32; clamp) -> U32 => fit(u24(a) * u24(b) + wide(c), clamp)),
        0x1f1 => op!(mad_u32_u16(a: U16, b: U16, c: U32; clamp) -> U32 => fit(wide(a) * wide(b) + wide(c), clamp)),
        0x1f2 => op!(mad_i32_i16(a: I16, b: I16, c: I32; clamp) -> I32 => fit(wide(a) * wide(b) + wide(c), clamp)),
        0x1e8 => op!(mad_u64_u32(a: U32, b: U32, c: U64; clamp) -> U64, Mask => {
            let (sum, carries) = (u64::from(a) * u64::from(b)).overflowing_add(c);
            (if clamp && carries { u64::MAX } else { sum }, carries)
        }),
        0x1e9 => op!(mad_i64_i32(a: I32, b: I32, c: I64; clamp) -> I64, Mask => {
            let product = wide(a) * wide(b);
            let saturated = product.saturating_add(c);
            (if clamp { saturated } else { product.wrapping_add(c) }, saturated < 0)
        }),

        0x10c => op!(min_i32(a: I32, b: I32) -> I32 => a.min(b)),
        0x10d => op!(max_i32(a: I32, b: I32) -> I32 => a.max(b)),
        0x10e => op!(min_u32(a: U32, b: U32) -> U32 => a.min(b)),
        0x10f => op!(max_u32(a: U32, b: U32) -> U32 => a.max(b)),
        0x1d1 => op!(min3_i32(a: I32, b: I32, c: I32) -> I32 => a.min(b).min(c)),
        0x1d2 => op!(min3_u32(a: U32, b: U32, c: U32) -> U32 => a.min(b).min(c)),
        0x1d4 => op!(max3_i32(a: I32, b: I32, c: I32) -> I32 => a.max(b).max(c)),
        0x1d5 => op!(max3_u32(a: U32, b: U32, c: U32) -> U32 => a.max(b).max(c)),
        0x1d7 => op!(med3_i32(a: I32, b: I32, c: I32) -> I32 => median(a, b, c)),
        0x1d8 => op!(med3_u32(a: U32, b: U32, c: U32) -> U32 => median(a, b, c)),

        0x110 => op!(lshrrev_b32(n: U32, a: U32) -> U32 => a.wrapping_shr(n)),
        0x111 => op!(ashrrev_i32(n: U32, a: I32) -> I32 => a.wrapping_shr(n)),
        0x112 => op!(lshlrev_b32(n: U32, a: U32) -> U32 => a.wrapping_shl(n)),
        0x28f => op!(lshlrev_b64(n: U32, a: U64) -> U64 => a.wrapping_shl(n)),
        0x290 => op!(lshrrev_b64(n: U32, a: U64) -> U64 => a.wrapping_shr(n)),
        0x291 => op!(ashrrev_i64(n: U32, a: I64) -> I64 => a.wrapping_shr(n)),
        0x113 => op!(and_b32(a: U32, b: U32) -> U32 => a & b),
        0x114 => op!(or_b32(a: U32, b: U32) -> U32 => a | b),
        0x115 => op!(xor_b32(a: U32, b: U32) -> U32 => a ^ b),
        0x13d => op!(xnor_b32(a: U32, b: U32) -> U32 => !(a ^ b)),
        0x16b => op!(not_b32(a: U32) -> U32 => !a),
        0x200 => op!(lshl_or_b32(a: U32, n: U32, c: U32) -> U32 => a.wrapping_shl(n) | c),
        0x201 => op!(and_or_b32(a: U32, b: U32, c: U32) -> U32 => a & b | c),
        0x202 => op!(or3_b32(a: U32, b: U32, c: U32) -> U32 => a | b | c),
        0x233 if arch == Gfx950 => op!(bitop3_b16(a: U16, b: U16, c: U16; variant) -> U16 =>
            look_up(variant, a.into(), b.into(), c.into()) as u16)
        .with(TruthTable),
        0x234 if arch == Gfx950 => {
            op!(bitop3_b32(a: U32, b: U32, c: U32; variant) -> U32 => look_up(variant, a, b, c)).with(TruthTable)
        }

        0x16c => op!(bfrev_b32(a: U32) -> U32 => a.reverse_bits()),
        0x16d => op!(ffbh_u32(a: U32) -> U32 => found(a.leading_zeros())),
        0x16e => op!(ffbl_b32(a: U32) -> U32 => found(a.trailing_zeros())),
        0x16f => op!(ffbh_i32(a: I32) -> U32 => found((a ^ a >> 31).leading_zeros())),
        0x28b => op!(bcnt_u32_b32(a: U32, c: U32) -> U32 => a.count_ones().wrapping_add(c)),
        0x28c => op!(mbcnt_lo_u32_b32(a: U32, c: U32; lane) -> U32 => count_below(a.into(), lane).wrapping_add(c)),
        0x28d => op!(mbcnt_hi_u32_b32(a: U32, c: U32; lane) -> U32 => count_below(join(a, 0), lane).wrapping_add(c)),
        0x1c8 => op!(bfe_u32(a: U32, first: U32, count: U32) -> U32 => a.wrapping_shr(first) & ones(count)),
        0x1c9 => op!(bfe_i32(a: I32, first: U32, count: U32) -> I32 => match count % 32 {
            0 => 0,
            count => a.wrapping_shr(first) << (32 - count) >> (32 - count),
        }),
        0x1ca => op!(bfi_b32(mask: U32, a: U32, b: U32) -> U32 => choose(mask, a, b)),
        0x293 => op!(bfm_b32(count: U32, first: U32) -> U32 => ones(count).wrapping_shl(first)),
        0x1ce => op!(alignbit_b32(a: U32, b: U32, n: U32) -> U32 => (join(a, b) >> (n % 32)) as u32),
        0x1cf => op!(alignbyte_b32(a: U32, b: U32, n: U32) -> U32 => (join(a, b) >> (n % 4 * 8)) as u32),
        0x1ed => op!(perm_b32(a: U32, b: U32, selectors: U32) -> U32 =>
            u32::from_le_bytes(selectors.to_le_bytes().map(|selector| select_byte(join(a, b), selector)))),
        0x198 if arch == Gfx950 => op!(prng_b32(a: U32) -> U32 => (a << 1) ^ ((a >> 31) * 197)),

        0x1cd => op!(lerp_u8(a: U32, b: U32, c: U32) -> U32 => (0..32).step_by(8).fold(0, |word, first| {
            word | ((a >> first & 0xff) + (b >> first & 0xff) + (c >> first & 1)) >> 1 << first
        })),
        0x1d9 => op!(sad_u8(a: U32, b: U32, c: U32; clamp) -> U32 => fit(distance(a, b, 8) + wide(c), clamp)),
        0x1da => {
            op!(sad_hi_u8(a: U32, b: U32, c: U32; clamp) -> U32 => fit((distance(a, b, 8) << 16) + wide(c), clamp))
        }
        0x1db => op!(sad_u16(a: U32, b: U32, c: U32; clamp) -> U32 => fit(distance(a, b, 16) + wide(c), clamp)),
        0x1dc => op!(sad_u32(a: U32, b: U32, c: U32; clamp) -> U32 => fit(distance(a, b, 32) + wide(c), clamp)),

        0x126 => op!(add_u16(a: U16, b: U16; clamp) -> U16 => fit(wide(a) + wide(b), clamp)),
        0x127 => op!(sub_u16(a: U16, b: U16; clamp) -> U16 => fit(wide(a) - wide(b), clamp)),
        0x128 => op!(subrev_u16(a: U16, b: U16; clamp) -> U16 => fit(wide(b) - wide(a), clamp)),
        0x29e => op!(add_i16(a: I16, b: I16; clamp) -> I16 => fit(wide(a) + wide(b), clamp)).with(Merges),
        0x29f => op!(sub_i16(a: I16, b: I16; clamp) -> I16 => fit(wide(a) - wide(b), clamp)).with(Merges),
        0x129 => op!(mul_lo_u16(a: U16, b: U16) -> U16 => a.wrapping_mul(b)),
        0x1eb => op!(mad_legacy_u16(a: U16, b: U16, c: U16; clamp) -> U16 => fit(wide(a) * wide(b) + wide(c), clamp)),
        0x1ec => op!(mad_legacy_i16(a: I16, b: I16, c: I16; clamp) -> I16 => fit(wide(a) * wide(b) + wide(c), clamp)),
        0x204 => like(0x1eb, "mad_u16")?.with(Merges),
        0x205 => like(0x1ec, "mad_i16")?.with(Merges),
        0x12a => op!(lshlrev_b16(n: U16, a: U16) -> U16 => a << (n % 16)),
        0x12b => op!(lshrrev_b16(n: U16, a: U16) -> U16 => a >> (n % 16)),
        0x12c => op!(ashrrev_i16(n: U16, a: I16) -> I16 => a >> (n % 16)),
        0x12f => op!(max_u16(a: U16, b: U16) -> U16 => a.max(b)),
        0x130 => op!(max_i16(a: I16, b: I16) -> I16 => a.max(b)),
        0x131 => op!(min_u16(a: U16, b: U16) -> U16 => a.min(b)),
        0x132 => op!(min_i16(a: I16, b: I16) -> I16 => a.min(b)),
        0x1f5 => op!(min3_i16(a: I16, b: I16, c: I16) -> I16 => a.min(b).min(c)).with(Merges),
        0x1f6 => op!(min3_u16(a: U16, b: U16, c: U16) -> U16 => a.min(b).min(c)).with(Merges),
        0x1f8 => op!(max3_i16(a: I16, b: I16, c: I16) -> I16 => a.max(b).max(c)).with(Merges),
        0x1f9 => op!(max3_u16(a: U16, b: U16, c: U16) -> U16 => a.max(b).max(c)).with(Merges),
        0x1fb => op!(med3_i16(a: I16, b: I16, c: I16) -> I16 => median(a, b, c)).with(Merges),
        0x1fc => op!(med3_u16(a: U16, b: U16, c: U16) -> U16 => median(a, b, c)).with(Merges),
        _ => return None,
    })
}

#[inline(always)]
pub fn wide(value: impl Into<i64>) -> i64 {
    value.into()
}

pub trait Fit {
    fn fit(exact: i64, saturates: bool) -> Self;
}

macro_rules! fits {
    ($($ty:ty),*) => {$(
        impl Fit for $ty {
            #[inline(always)]
            fn fit(exact: i64, saturates: bool) -> $ty {
                if saturates { exact.clamp(<$ty>::MIN.into(), <$ty>::MAX.into()) as $ty } else { exact as $ty }
            }
        }
    )*};
}

fits!(u8, i8, u16, i16, u32, i32);

/// An exact result, saturated or wrapped.
#[inline(always)]
pub fn fit<T: Fit>(exact: i64, saturates: bool) -> T {
    T::fit(exact, saturates)
}

#[inline(always)]
fn carry(exact: i64, saturates: bool) -> (u32, bool) {
    (fit(exact, saturates), exact >> 32 != 0)
}

#[inline(always)]
fn i24(value: i32) -> i64 {
    wide(value << 8 >> 8)
}

#[inline(always)]
fn u24(value: u32) -> i64 {
    wide(value & 0xff_ffff)
}

#[inline(always)]
fn median<T: Ord + Copy>(a: T, b: T, c: T) -> T {
    a.min(b).max(a.max(b).min(c))
}

#[inline(always)]
pub fn join(high: u32, low: u32) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}

#[inline(always)]
fn ones(count: u32) -> u32 {
    !u32::MAX.wrapping_shl(count)
}

#[inline(always)]
fn choose(mask: u32, set: u32, clear: u32) -> u32 {
    mask & set | !mask & clear
}

/// The position of a bit, or all ones if the search met none.
#[inline(always)]
fn found(position: u32) -> u32 {
    if position == 32 { u32::MAX } else { position }
}

#[inline(always)]
fn count_below(mask: u64, lane: usize) -> u32 {
    (mask & !(u64::MAX << lane)).count_ones()
}

#[inline(always)]
fn look_up(table: u8, a: u32, b: u32, c: u32) -> u32 {
    let entry = |index: u8| u32::from(table >> index & 1).wrapping_neg();
    let by_c = |index: u8| choose(c, entry(index + 1), entry(index));
    choose(a, choose(b, by_c(6), by_c(4)), choose(b, by_c(2), by_c(0)))
}

#[inline(always)]
fn select_byte(bytes: u64, selector: u8) -> u8 {
    match selector {
        0..8 => (bytes >> (8 * selector)) as u8,
        8..12 => ((bytes >> (16 * (selector - 8))) as i16 >> 15) as u8,
        12 => 0,
        _ => 0xff,
    }
}

/// The sum of the absolute differences of the fields of two words.
fn distance(a: u32, b: u32, bits: usize) -> i64 {
    let field = |word: u32, first: usize| wide(word) >> first & ((1 << bits) - 1);
    (0..32).step_by(bits).map(|first| (field(a, first) - field(b, first)).abs()).sum()
}
