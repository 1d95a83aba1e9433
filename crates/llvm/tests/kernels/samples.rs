//! Seeded operands, as bits: every pair of edge cases, and then numbers of many sizes.

use tilery_abi::scalar::{ScalarOp, ScalarType};

/// How many rows of operands follow the edge cases. `TILERY_SAMPLES` asks for a longer search.
fn random_count() -> usize {
    std::env::var("TILERY_SAMPLES").map_or(1500, |count| count.parse().expect("TILERY_SAMPLES is a number"))
}

pub fn mask(ty: ScalarType) -> u64 {
    u64::MAX >> (64 - ty.bits())
}

pub fn encode(ty: ScalarType, value: f64) -> u64 {
    ScalarOp::find("arith.truncf", &[ScalarType::F64], ty).unwrap().apply(&[value.to_bits()])
}

pub fn decode(ty: ScalarType, bits: u64) -> f64 {
    f64::from_bits(ScalarOp::find("arith.extf", &[ty], ScalarType::F64).unwrap().apply(&[bits]))
}

fn edges(ty: ScalarType) -> Vec<u64> {
    let sign = 1 << (ty.bits() - 1);
    if let ScalarType::Int(bits) = ty {
        // The last three are just past a tie when they are rounded to bf16 or f32.
        let sizes = [
            0,
            1,
            2,
            3,
            7,
            u64::from(bits) - 1,
            bits.into(),
            sign - 1,
            sign,
            0x101_0001,
            257 << 52 | 1,
            0x100_0001 << 36 | 1,
        ];
        return sizes.into_iter().flat_map(|size| [size, size.wrapping_neg()]).map(|value| value & mask(ty)).collect();
    }
    let (infinity, one) = (encode(ty, f64::INFINITY), encode(ty, 1.0));
    let least_normal = 1 << infinity.trailing_zeros();
    let numbers = [0.5, 1.5, 2.0, 2.5, 3.0, 1000.0, 65520.0, 2f64.powi(31), 2f64.powi(63), f64::NAN];
    let sizes = [0, 1, least_normal, encode(ty, 0.5) - 1, one - 1, one, one + 1, infinity - 1, infinity];
    sizes.into_iter().chain(numbers.map(|number| encode(ty, number))).flat_map(|size| [size, size | sign]).collect()
}

/// Where functions overflow, change their method or nearly vanish, with the floats around each.
fn hard_cases(ty: ScalarType) -> Vec<u64> {
    use std::f64::consts::{FRAC_PI_2, LN_2};
    if matches!(ty, ScalarType::Int(_)) {
        return Vec::new();
    }
    let limits = [126.0, 128.0, 129.0, 1022.0, 1024.0, 1025.0].into_iter().flat_map(|power| [power, power * LN_2]);
    let turns = [1.0, 2.0, 29.0, 322.0, 1e6].map(|count| count * FRAC_PI_2);
    let nearly_whole_turns = [16367173.0 * 2f64.powi(72), 6381956970095103.0 * 2f64.powi(797)];
    let ties = [1.0 + 0.5f64.powi(8), 1.0 + 0.5f64.powi(11), 0.5f64.powi(25)];
    let sizes = limits.chain(turns).chain(nearly_whole_turns).chain(ties).chain([3.8, 8.4, 20.0, 2097152.0]);
    let around = |value: f64| (0..5).map(move |step| (encode(ty, value) + step).saturating_sub(2));
    sizes.flat_map(|size| around(size).chain(around(-size))).collect()
}

struct Random(u64);

impl Random {
    fn bits(&mut self) -> u64 {
        let mut step = || {
            self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
            self.0 >> 32
        };
        step() << 32 | step()
    }

    fn sample(&mut self, ty: ScalarType) -> u64 {
        let (bits, kind) = (self.bits(), self.bits() % 10);
        let within_one = bits as i64 as f64 / i64::MAX as f64;
        match (ty, kind) {
            (_, 0 | 1) => bits & mask(ty),
            (ScalarType::Int(_), _) => (bits as i64 >> (self.bits() % 64)) as u64 & mask(ty),
            (_, 2) => encode(ty, 1.0 + within_one * 0.5f64.powi((self.bits() % 20) as i32)),
            (_, 3) => encode(ty, (within_one * 40.0).round() / 2.0),
            _ => encode(ty, within_one * [0.01, 1.0, 4.0, 10.0, 100.0, 1100.0][kind as usize - 4]),
        }
    }
}

/// A column for each type, whose length is a multiple of `lanes`.
pub fn columns(types: &[ScalarType], lanes: usize) -> Vec<Vec<u64>> {
    let mut random = Random(1);
    let (first, last) = (edges(types[0]), edges(types[types.len() - 1]));
    let mut columns: Vec<Vec<u64>> = vec![Vec::new(); types.len()];
    if let [left, .., right] = &mut columns[..] {
        (*left, *right) = first.iter().flat_map(|&a| last.iter().map(move |&b| (a, b))).unzip();
    } else {
        columns[0] = [first, hard_cases(types[0])].concat();
    }
    let count = (columns[0].len() + random_count()).next_multiple_of(lanes);
    for (column, &ty) in columns.iter_mut().zip(types) {
        column.resize_with(count, || random.sample(ty));
    }
    columns
}
