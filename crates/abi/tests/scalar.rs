//! The corners of the scalar semantics.

use tilery_abi::scalar::ScalarOp;
use tilery_abi::scalar::ScalarType::{self, BF16, F16, F32, F64, Int};

fn run(name: &str, from: ScalarType, to: ScalarType, operands: &[u64]) -> u64 {
    ScalarOp::find(name, &vec![from; operands.len()], to).unwrap().apply(operands)
}

fn on_i8(name: &str, a: i8, b: i8) -> i8 {
    run(name, Int(8), Int(8), &[a as u8 as u64, b as u8 as u64]) as i8
}

fn on_f32(name: &str, operands: &[f32]) -> u32 {
    run(name, F32, F32, &operands.iter().map(|value| value.to_bits().into()).collect::<Vec<_>>()) as u32
}

#[test]
fn signed_divisions_round_as_named_for_every_i8_pair() {
    for (a, b) in (i8::MIN..=i8::MAX).flat_map(|a| (i8::MIN..=i8::MAX).map(move |b| (a, b))) {
        let exact = if b == 0 { 0.0 } else { f64::from(a) / f64::from(b) };
        assert_eq!(on_i8("arith.divsi", a, b), exact.trunc() as i64 as i8);
        assert_eq!(on_i8("arith.ceildivsi", a, b), exact.ceil() as i64 as i8);
        assert_eq!(on_i8("arith.floordivsi", a, b), exact.floor() as i64 as i8);
    }
}

#[test]
fn undefined_integer_cases_have_one_meaning() {
    let (min, minus_one) = (1 << 63, u64::MAX);
    assert_eq!(run("arith.divsi", Int(64), Int(64), &[min, minus_one]), min);
    assert_eq!(run("arith.remsi", Int(64), Int(64), &[min, minus_one]), 0);
    assert_eq!(on_i8("arith.remui", 5, 0), 0);
    assert_eq!(on_i8("arith.shli", 1, 8), 0);
    assert_eq!(on_i8("arith.shrui", -1, -1), 0);
    assert_eq!(on_i8("arith.shrsi", -5, 100), -1);
    let powers = [(3, 4), (0, 0), (2, -1), (-1, -3), (-1, -2), (0, -1)].map(|(a, b)| on_i8("math.ipowi", a, b));
    assert_eq!(powers, [81, 1, 0, -1, 1, 0]);
    assert_eq!(run("math.ctlz", Int(5), Int(5), &[0]), 5);
    assert_eq!(run("math.cttz", Int(5), Int(5), &[0]), 5);
}

#[test]
fn floats_saturate_to_integers() {
    let convert = |name, value: f64| run(name, F64, Int(8), &[value.to_bits()]);
    assert_eq!([300.0, -300.0, f64::NAN, -1.9].map(|value| convert("arith.fptosi", value)), [127, 128, 0, 255]);
    assert_eq!([300.0, -300.0, f64::NAN].map(|value| convert("arith.fptoui", value)), [255, 0, 0]);
}

#[test]
fn conversions_round_once() {
    assert_eq!(run("arith.truncf", F64, F16, &[(2049.0f64 + 1e-9).to_bits()]), 0x6801);
    assert_eq!(run("arith.truncf", F64, F16, &[(2051.0f64 - 1e-9).to_bits()]), 0x6801);
    assert_eq!(run("arith.truncf", F64, BF16, &[1e300f64.to_bits()]), 0x7f80);
    assert_eq!(run("arith.sitofp", Int(64), BF16, &[(1 << 40) + (1 << 32) + 1]), 0x5381);
    assert_eq!(run("arith.uitofp", Int(64), F32, &[(1 << 60) + (1 << 36) + 1]), 0x5d80_0001);
}

#[test]
fn extremes_respect_nan_and_the_sign_of_zero() {
    assert_eq!(on_f32("arith.maximumf", &[-0.0, 0.0]), 0);
    assert_eq!(on_f32("arith.minimumf", &[0.0, -0.0]), 1 << 31);
    assert!(f32::from_bits(on_f32("arith.maximumf", &[1.0, f32::NAN])).is_nan());
    assert_eq!(on_f32("arith.minnumf", &[f32::NAN, 1.0]), 1f32.to_bits());
    assert_eq!(on_f32("arith.maxnumf", &[1.0, f32::NAN]), 1f32.to_bits());
}

#[test]
fn slices_are_computed_place_by_place() {
    let select = ScalarOp::find("arith.select", &[Int(1), Int(32), Int(32)], Int(32)).unwrap();
    let mut results = [0; 3];
    select.apply_all(&[&[1, 0, 1], &[10, 20, 30], &[40, 50, 60]], &mut results);
    assert_eq!(results, [10, 50, 30]);
}
