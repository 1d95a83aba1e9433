//! Counter-based random numbers, built from scalar ops: each element is a function of a key and its position.
//!
//! The generators are those of Salmon et al., "Parallel random numbers: as easy as 1, 2, 3" (2011).
//! Words are `i32`; seeds, positions and doublewords are `i64`.

use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::symbolic::Size;
use tilery_dialects::{linalg, math};
use tilery_ir::{Builder, OpDef, Type, Value};

fn with(b: &mut Builder, def: &'static OpDef, value: Value, number: i64) -> Value {
    let ty = b.ty(value).clone();
    let number = b.int(number, &ty);
    b.binary(def, value, number)
}

/// The low and the high word.
pub fn words(b: &mut Builder, doubleword: Value) -> [Value; 2] {
    [doubleword, with(b, &arith::SHRUI, doubleword, 32)].map(|half| b.cast(&arith::TRUNCI, half, &Type::I32))
}

pub fn doubleword(b: &mut Builder, words: [Value; 2]) -> Value {
    let [low, high] = words.map(|word| b.cast(&arith::EXTUI, word, &Type::I64));
    let high = with(b, &arith::SHLI, high, 32);
    b.binary(&arith::ORI, low, high)
}

/// Threefry-2x32 with 20 rounds.
pub fn threefry(b: &mut Builder, key: [Value; 2], counter: [Value; 2]) -> [Value; 2] {
    const ROTATIONS: [[i64; 4]; 2] = [[13, 15, 26, 6], [17, 29, 16, 24]];
    let both = b.binary(&arith::XORI, key[0], key[1]);
    let schedule = [key[0], key[1], with(b, &arith::XORI, both, 0x1BD1_1BDA)];
    let [mut left, mut right] = [0, 1].map(|side| b.binary(&arith::ADDI, counter[side], key[side]));
    for injection in 1..=5 {
        for distance in ROTATIONS[(injection - 1) % 2] {
            left = b.binary(&arith::ADDI, left, right);
            let (up, down) = (with(b, &arith::SHLI, right, distance), with(b, &arith::SHRUI, right, 32 - distance));
            let rotated = b.binary(&arith::ORI, up, down);
            right = b.binary(&arith::XORI, left, rotated);
        }
        let numbered = with(b, &arith::ADDI, schedule[(injection + 1) % 3], injection as i64);
        left = b.binary(&arith::ADDI, left, schedule[injection % 3]);
        right = b.binary(&arith::ADDI, right, numbered);
    }
    [left, right]
}

/// Philox-4x32 with 10 rounds.
pub fn philox(b: &mut Builder, key: [Value; 2], counter: [Value; 4]) -> [Value; 4] {
    const MULTIPLIERS: [i64; 2] = [0xCD9E_8D57, 0xD251_1F53];
    const KEY_STEPS: [i64; 2] = [0x9E37_79B9, 0xBB67_AE85];
    (0..10).fold(counter, |state, round| {
        let [first, second] = [0, 1].map(|side| {
            let wide = b.cast(&arith::EXTUI, state[2 - 2 * side], &Type::I64);
            let product = with(b, &arith::MULI, wide, MULTIPLIERS[side]);
            let [low, high] = words(b, product);
            let key = with(b, &arith::ADDI, key[side], KEY_STEPS[side] * round);
            let mixed = b.binary(&arith::XORI, high, state[2 * side + 1]);
            [b.binary(&arith::XORI, mixed, key), low]
        });
        [first[0], first[1], second[0], second[1]]
    })
}

/// The row-major position of the element that the enclosing generic, of these sizes, is computing.
pub fn position(b: &mut Builder, sizes: &[Size]) -> Value {
    let start = b.index(0);
    let flat = sizes.iter().enumerate().fold(start, |outer, (axis, size)| {
        let (size, within) = (size.materialize(b), linalg::index(b, axis));
        let skipped = b.binary(&arith::MULI, outer, size);
        b.binary(&arith::ADDI, skipped, within)
    });
    b.cast(&arith::INDEX_CAST, flat, &Type::I64)
}

/// Two random doublewords for this position in the sequence of `seed`.
pub fn bits_at(b: &mut Builder, seed: Value, position: Value) -> [Value; 2] {
    let (key, [low, high], zero) = (words(b, seed), words(b, position), b.int(0, &Type::I32));
    let block = philox(b, key, [low, high, zero, zero]);
    [0, 2].map(|at| doubleword(b, [block[at], block[at + 1]]))
}

/// A float from 0 up to but not including 1, from a random doubleword. `ty` is f16, bf16, f32 or f64.
pub fn uniform(b: &mut Builder, bits: Value, ty: &Type) -> Value {
    // No more digits than the type holds, so that nothing rounds up to 1.
    let (digits, int, float) = match *ty {
        Type::F64 => (53, Type::I64, Type::F64),
        Type::F32 => (24, Type::I32, Type::F32),
        Type::F16 => (11, Type::I32, Type::F32),
        _ => (8, Type::I32, Type::F32),
    };
    let top = with(b, &arith::SHRUI, bits, 64 - digits);
    let top = b.cast(&arith::TRUNCI, top, &int);
    let (whole, scale) = (b.cast(&arith::SITOFP, top, &float), b.number(0.5f64.powi(digits as i32), &float));
    let fraction = b.binary(&arith::MULF, whole, scale);
    b.cast(&arith::TRUNCF, fraction, ty)
}

/// A float of mean 0 and variance 1, from two random doublewords, by the Box-Muller transform.
pub fn normal(b: &mut Builder, bits: [Value; 2], ty: &Type) -> Value {
    let float = if *ty == Type::F64 { Type::F64 } else { Type::F32 };
    let [first, second] = bits.map(|bits| uniform(b, bits, &float));
    let [one, minus_two, turn] = [1.0, -2.0, std::f64::consts::TAU].map(|number| b.number(number, &float));
    let positive = b.binary(&arith::SUBF, one, first);
    let logarithm = b.unary(&math::LOG, positive);
    let (square, angle) = (b.binary(&arith::MULF, logarithm, minus_two), b.binary(&arith::MULF, second, turn));
    let (radius, cosine) = (b.unary(&math::SQRT, square), b.unary(&math::COS, angle));
    let value = b.binary(&arith::MULF, radius, cosine);
    b.cast(&arith::TRUNCF, value, ty)
}
