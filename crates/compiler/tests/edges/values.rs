//! Edge values, as their bits with zeros above them.

use tilery_abi::isa::Kind::{self, F32, F64, I32};

pub fn float(kind: Kind, number: f64) -> u64 {
    if kind == F32 { (number as f32).to_bits().into() } else { number.to_bits() }
}

pub fn as_float(kind: Kind, bits: u64) -> f64 {
    if kind == F32 { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits) }
}

pub fn int32(number: i64) -> u64 {
    (number as u32).into()
}

pub fn width(kind: Kind) -> u32 {
    32 * u32::from(kind.slots())
}

fn integers(kind: Kind, numbers: &[i64]) -> Vec<u64> {
    let sign = 1 << (width(kind) - 1);
    let numbers = numbers.iter().map(|&number| if kind == I32 { int32(number) } else { number as u64 });
    numbers.chain([sign, sign - 1]).collect()
}

/// With the least denormal and the greatest number.
fn floats(kind: Kind, numbers: &[f64]) -> Vec<u64> {
    let numbers = numbers.iter().map(|&number| float(kind, number));
    numbers.chain([1, float(kind, f64::INFINITY) - 1]).collect()
}

/// For ops of three operands, and those that only move values.
pub fn few(kind: Kind) -> Vec<u64> {
    match kind {
        F32 | F64 => floats(kind, &[-0.0, 0.1, -10.0, 1.0, f64::INFINITY, f64::NAN]),
        _ => integers(kind, &[0, 1, -1, 0x1234_5678_9ABC_DEF1]),
    }
}

/// For ops of two operands.
pub fn some(kind: Kind) -> Vec<u64> {
    let special = [f64::INFINITY, f64::NEG_INFINITY, f64::NAN];
    match kind {
        F32 | F64 => {
            let mut all = floats(kind, &[&[0.0, -0.0, 1.0, -1.0, 1.5, 2.5, -3.0, 2.0][..], &special].concat());
            // On either side of what counts as near.
            let steps = if kind == F32 { 100 } else { 50_000_000_000 };
            all.extend([steps - 1, steps].map(|steps| float(kind, 1.0) + steps));
            all
        }
        _ => integers(kind, &[0, 1, -1, 2, -7, 31, 32, 33, 63, 64, 65, 0x1234_5678_9ABC_DEF1]),
    }
}

/// For ops of one operand.
pub fn many(kind: Kind) -> Vec<u64> {
    let mut all = some(kind);
    if let F32 | F64 = kind {
        let limits = [23, 24, 31, 32, 52, 63, 64].map(|power| float(kind, 2f64.powi(power)));
        let limits = limits.into_iter().flat_map(|limit| [limit - 1, limit, limit + 1]);
        let others = [0.5, 1.5, 3.5, 1e-20, 89.0, 104.0, 710.0, 1e-40, 1e39].map(|number| float(kind, number));
        let sizes = limits.chain(others).chain([float(kind, 0.5) - 1, 1]);
        all.extend(sizes.flat_map(|size| [size, size | 1 << (width(kind) - 1)]));
    } else {
        // Ties of a cast to a float, and one that lies just beyond a tie only before it is rounded to an f64.
        let ties = [(1 << 24) + 1, (1 << 24) + 3, (1 << 53) + 1, (1 << 62) + (1 << 38) + 1];
        all.extend(integers(kind, &[&[127, 128, 255, 256, 32767, 32768, 65535, 1 << 31, 1 << 32][..], &ties].concat()));
    }
    all
}

/// Conditions and choices, as `i32`s.
pub const SELECTORS: &[u64] = &[0, 1, 2, 3, 256, 0x7FFF_FFFF, 0x8000_0000, 0xFFFF_FFFF];
