//! Checks the code that emulates small floats against `abi::scalar`, which knows only their values.

use crate::check::{compile_module, expect_same};
use crate::program::{Program, fixed};
use tilery_abi::scalar::ScalarOp;
use tilery_compiler::Target;
use tilery_dialects::arith::scalar_type;
use tilery_ir::{FloatKind, Type};
use tilery_runtime::{Context, Module, Options, Tensor};

fn kinds() -> impl Iterator<Item = FloatKind> {
    FloatKind::ALL.into_iter().filter(|kind| kind.is_small())
}

/// Every value of the format, each tie between two and its neighbours in `wide`, and numbers beyond the range.
fn samples(small: FloatKind, wide: FloatKind) -> Vec<u64> {
    let mut values: Vec<f64> = (0..1 << small.bits()).map(|bits| small.decode(bits).abs()).collect();
    let steps = (1..=32).map(|step| small.largest() * (1.0 + f64::from(step) / 32.0));
    values.extend(steps.chain([0.0, 1e-300, 1e-30, 1e30, 1e300, f64::INFINITY, f64::NAN]));
    values.sort_by(f64::total_cmp);
    let exact = values.windows(2).flat_map(|pair| [pair[0], pair[0].midpoint(pair[1])]).map(|value| wide.encode(value));
    let near = exact.flat_map(|bits| [bits.saturating_sub(1), bits, bits + 1]);
    near.flat_map(|bits| [bits, bits | wide.sign_mask()]).collect()
}

/// An op, the types of its operands and result, and the operands' bits.
struct Case(&'static str, FloatKind, FloatKind, Vec<Vec<u64>>);

fn cases(small: FloatKind) -> Vec<Case> {
    let all: Vec<u64> = (0..1 << small.bits()).collect();
    let pairs = vec![all.repeat(all.len()), all.iter().flat_map(|&bits| vec![bits; all.len()]).collect()];
    let mut cases = vec![Case("arith.negf", small, small, vec![all.clone()]), Case("arith.divf", small, small, pairs)];
    for wide in [FloatKind::F32, FloatKind::F64] {
        cases.push(Case("arith.extf", small, wide, vec![all.clone()]));
        cases.push(Case("arith.truncf", wide, small, vec![samples(small, wide)]));
    }
    cases
}

fn function(number: usize, Case(op, from, to, operands): &Case) -> String {
    let [from, to] = [from, to].map(|kind| format!("tensor<?x{}>", kind.name()));
    let (parameters, names) = match operands.len() {
        1 => (format!("%a: {from}"), "%a"),
        _ => (format!("%a: {from}, %b: {from}"), "%a, %b"),
    };
    let types = if from == to { from } else { format!("{from} to {to}") };
    format!("func.func @f{number}({parameters}) -> {to} {{\n%r = {op} {names} : {types}\nreturn %r : {to}\n}}\n")
}

fn check(context: &mut Context, number: usize, Case(op, from, to, operands): &Case) {
    let width = |kind: &FloatKind| kind.bits().div_ceil(8) as usize;
    let tensor = |all: &Vec<u64>| {
        let bytes: Vec<u8> = all.iter().flat_map(|bits| bits.to_le_bytes().into_iter().take(width(from))).collect();
        Tensor::from_bytes(from.name().parse().unwrap(), &[all.len()], &bytes).unwrap().into()
    };
    let results = context.call(&format!("f{number}"), &operands.iter().map(tensor).collect::<Vec<_>>()).unwrap();
    let [operand, result] = [from, to].map(|&kind| scalar_type(&Type::Float(kind)).unwrap());
    let reference = ScalarOp::find(op, &vec![operand; operands.len()], result).unwrap();
    for (place, bytes) in results[0].as_tensor().unwrap().bytes().chunks(width(to)).enumerate() {
        let given: Vec<u64> = operands.iter().map(|all| all[place]).collect();
        let (found, expected) =
            (bytes.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte)), reference.apply(&given));
        // The sign of a NaN is open, and so is that of the zero that stands for it.
        let is_nan = |bits: u64| {
            to.decode(bits).is_nan()
                || (*op == "arith.divf" && to.decode(bits) == 0.0 && bits | to.sign_mask() == to.nan_bits())
        };
        assert!(
            found == expected || (is_nan(found) && is_nan(expected)),
            "{op} {given:x?} of {from:?} is {found:x}, not {expected:x}"
        );
    }
}

#[test]
fn kernels_convert_and_round_every_value() {
    let cases: Vec<Case> = kinds().flat_map(cases).collect();
    let text: String = cases.iter().enumerate().map(|(number, case)| function(number, case)).collect();
    let module = Module::from_bytes(compile_module(&text, &Target::host()).unwrap()).unwrap();
    let mut context = Context::new(&module, &Options::default()).unwrap();
    cases.iter().enumerate().for_each(|(number, case)| check(&mut context, number, case));
}

#[test]
fn literals_round_as_folding_does() {
    for small in kinds() {
        let truncate = ScalarOp::find(
            "arith.truncf",
            &[Type::F64].map(|ty| scalar_type(&ty).unwrap()),
            scalar_type(&Type::Float(small)).unwrap(),
        );
        for bits in samples(small, FloatKind::F64) {
            assert_eq!(small.encode(f64::from_bits(bits)), truncate.unwrap().apply(&[bits]), "{bits:x} as {small:?}");
        }
    }
}

#[test]
fn narrow_weights_stay_narrow_in_the_module() {
    let kinds = [FloatKind::F4E2M1FN, FloatKind::F6E2M3FN, FloatKind::F8E4M3FN].map(Type::Float);
    for element in kinds.into_iter().chain([Type::int(3), Type::int(4)]) {
        let (mut p, [depth, columns]) = (Program::new(0), [fixed(257), fixed(513)]);
        let (x, weights) = (p.argument(&[depth], &Type::F32, 1.0), p.constant(&[depth, columns], &element, 1.0));
        let y = p.contract_from_zero(&[columns, depth], [x.at([1]), weights.at([1, 0])], &[0]);
        p.results.push(y);
        let module = compile_module(&p.text(), &Target::host()).unwrap();
        let packed = weights.count() as usize * element.bits().unwrap() as usize / 8;
        assert!((packed..packed + 40_000).contains(&module.len()), "{element} takes {} bytes", module.len());
        expect_same(&p, module);
    }
}
