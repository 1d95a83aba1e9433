//! Every `arith` and `math` op, on every type and its edge cases and under each option of the conversion, against
//! `tilery_abi::scalar`.

use crate::{Program, load};
use tilery_abi::scalar::ScalarOp;
use tilery_abi::scalar::ScalarType::{self, BF16, F16, F32, F64, Int};

const INTEGERS: [ScalarType; 7] = [Int(1), Int(5), Int(8), Int(16), Int(32), Int(40), Int(64)];
const FLOATS: [ScalarType; 4] = [F16, BF16, F32, F64];
/// Units in the last place by which a function that is not exactly rounded may differ.
const APPROXIMATE: u64 = 4;

fn spelled(ty: ScalarType) -> String {
    match ty {
        Int(bits) => format!("i{bits}"),
        float => format!("{float:?}").to_lowercase(),
    }
}

fn convert(name: &str, from: ScalarType, to: ScalarType, bits: u64) -> u64 {
    ScalarOp::find(name, &[from], to).unwrap().apply(&[bits])
}

fn edge_cases(ty: ScalarType) -> Vec<u64> {
    let (sign, mask) = (1u64 << (ty.bits() - 1), u64::MAX >> (64 - ty.bits()));
    let sizes: Vec<u64> = match ty {
        // The last two lie just beyond a tie of bf16, which a float in between would hide.
        Int(bits) => {
            vec![0, 1, 2, 3, 7, bits.into(), sign - 1, sign, 0x1234_5678_9ABC_DEF1, 0x4040_0001, 0x4040 << 48 | 1]
        }
        _ => {
            let near_ties = [1.0 + 2f64.powi(-11) + 1e-12, 1.0 + 2f64.powi(-8) + 1e-12, 65519.0, 3e-8];
            let plain = [0.0, 1e-5, 0.3, 0.5, 1.0, 1.5, 2.5, 7.0, 128.0, 2f64.powi(31), 2f64.powi(63), 1e19, 1e300];
            let numbers = plain.into_iter().chain(near_ties).chain([f64::INFINITY, f64::NAN]);
            numbers.map(|number| convert("arith.truncf", F64, ty, number.to_bits())).chain([1]).collect()
        }
    };
    let negated = |size: u64| if FLOATS.contains(&ty) { size ^ sign } else { size.wrapping_neg() };
    let mut cases: Vec<u64> = sizes.into_iter().flat_map(|size| [size & mask, negated(size) & mask]).collect();
    cases.sort();
    cases.dedup();
    cases
}

/// A function that applies the op to the low bits of its arguments, and returns the bits of the result.
fn program(name: &str, operands: &[ScalarType], result: ScalarType) -> String {
    let (types, to): (Vec<String>, _) = (operands.iter().copied().map(spelled).collect(), spelled(result));
    let listed = |stem: &str, suffix: &str| {
        (0..operands.len()).map(|index| format!("%{stem}{index}{suffix}")).collect::<Vec<_>>().join(", ")
    };
    let resize = |op, ty: ScalarType| if ty.bits() == 64 { "bitcast" } else { op };
    let mut text = format!("func.func @f({}) -> i64 {{\n", listed("wide", ": i64"));
    for (index, &ty) in operands.iter().enumerate() {
        let bits = ty.bits();
        text += &format!("%bits{index} = arith.{} %wide{index} : i64 to i{bits}\n", resize("trunci", ty));
        text += &format!("%x{index} = arith.bitcast %bits{index} : i{bits} to {}\n", types[index]);
    }
    let (comma, signature) = match name {
        _ if name.contains("cmp") => (",", types[0].clone()),
        "math.fpowi" => ("", types.join(", ")),
        _ if name.starts_with("math.") || types[0] == to => ("", types[0].clone()),
        _ => ("", format!("{} to {to}", types[0])),
    };
    let bits = result.bits();
    text += &format!("%y = {name}{comma} {} : {signature}\n", listed("x", ""));
    text += &format!("%bits = arith.bitcast %y : {to} to i{bits}\n");
    text + &format!("%wide = arith.{} %bits : i{bits} to i64\nreturn %wide : i64\n}}", resize("extui", result))
}

fn check(name: &str, operands: &[ScalarType], result: ScalarType, tolerance: u64) {
    let uses = |types: &[ScalarType]| operands.iter().chain([&result]).any(|ty| types.contains(ty));
    let mut choices = vec!["", "optimize-for-stack-size index-bits=32"];
    if !uses(&[F16, BF16, F32]) {
        choices.push("f32-extension=false");
    }
    if !uses(&[F64]) {
        choices.push("f64-extension=false");
    }
    let (text, mut seen) = (program(name, operands, result), Vec::new());
    for options in choices {
        let bytes = Program::compile(&text, options);
        if !seen.contains(&bytes) {
            // Below 2 it is 1 - erf, which cancels unless a wider float is at hand.
            let cancels = name == "math.erfc" && (result == F64 || (result == F32 && options.contains("f64")));
            let tolerance = if cancels { 256 } else { tolerance };
            compare(Program(load(bytes.clone())), name, operands, result, tolerance, options);
            seen.push(bytes);
        }
    }
}

fn compare(
    mut program: Program,
    name: &str,
    operands: &[ScalarType],
    result: ScalarType,
    tolerance: u64,
    options: &str,
) {
    let reference = ScalarOp::find(name, operands, result).unwrap_or_else(|| panic!("{name} has no reference"));
    let is_nan = |bits| FLOATS.contains(&result) && convert("math.isnan", result, Int(1), bits) == 1;
    let step = if operands.len() == 3 { 3 } else { 1 };
    let cases = operands.iter().fold(vec![Vec::new()], |heads, &ty| {
        let tails: Vec<u64> = edge_cases(ty).into_iter().step_by(step).collect();
        heads.iter().flat_map(|head| tails.iter().map(move |&tail| [&head[..], &[tail]].concat())).collect()
    });
    for case in cases {
        let (found, wanted) = (program.call("f", &case), reference.apply(&case));
        let underflows = name == "math.fma" && (found | wanted) << (65 - result.bits()) == 0;
        let agrees = found.abs_diff(wanted) <= tolerance || underflows || (is_nan(found) && is_nan(wanted));
        assert!(agrees, "{name} of {operands:?} {case:x?} gives {result:?} {found:x}, not {wanted:x} {options}");
    }
}

fn names<'a>(prefix: &'a str, words: &'a str) -> impl Iterator<Item = String> + 'a {
    words.split_whitespace().map(move |word| format!("{prefix}{word}"))
}

#[test]
fn integer_arithmetic() {
    let binary = "addi subi muli shli shrsi shrui divsi divui ceildivsi ceildivui floordivsi remsi remui \
                  andi ori xori maxsi maxui minsi minui";
    for ty in INTEGERS {
        names("arith.", binary).for_each(|name| check(&name, &[ty, ty], ty, 0));
        names("math.", "absi ctlz cttz ctpop").for_each(|name| check(&name, &[ty], ty, 0));
        check("math.ipowi", &[ty, ty], ty, 0);
    }
}

#[test]
fn float_arithmetic() {
    let binary = "addf subf mulf divf remf maximumf minimumf maxnumf minnumf";
    for ty in FLOATS {
        names("arith.", binary).for_each(|name| check(&name, &[ty, ty], ty, 0));
        names("math.", "absf ceil floor round roundeven trunc sqrt").for_each(|name| check(&name, &[ty], ty, 0));
        check("arith.negf", &[ty], ty, 0);
        check("math.copysign", &[ty, ty], ty, 0);
        check("math.fma", &[ty; 3], ty, 1);
    }
}

#[test]
fn float_functions() {
    let unary = "rsqrt cbrt exp exp2 expm1 log log2 log10 log1p sin cos tan asin acos atan \
                 sinh cosh tanh asinh acosh atanh erf erfc";
    for ty in FLOATS {
        names("math.", unary).for_each(|name| check(&name, &[ty], ty, APPROXIMATE));
        names("math.", "powf atan2").for_each(|name| check(&name, &[ty, ty], ty, APPROXIMATE));
        [Int(8), Int(64)].into_iter().for_each(|power| check("math.fpowi", &[ty, power], ty, APPROXIMATE));
    }
}

#[test]
fn comparisons() {
    for ty in INTEGERS {
        names("arith.cmpi ", "eq ne slt sle sgt sge ult ule ugt uge")
            .for_each(|name| check(&name, &[ty, ty], Int(1), 0));
    }
    for ty in FLOATS {
        let predicates = "false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true";
        names("arith.cmpf ", predicates).for_each(|name| check(&name, &[ty, ty], Int(1), 0));
        names("math.", "isnan isinf isfinite").for_each(|name| check(&name, &[ty], Int(1), 0));
    }
}

#[test]
fn conversions() {
    let types = || INTEGERS.into_iter().chain(FLOATS);
    for (from, to) in types().flat_map(|from| types().map(move |to| (from, to))) {
        let casts = match (from, to) {
            _ if from == to => "",
            (Int(_), Int(_)) if from.bits() < to.bits() => "extsi extui",
            (Int(_), Int(_)) => "trunci",
            (Int(_), _) => "sitofp uitofp",
            (_, Int(_)) => "fptosi fptoui",
            _ if from.bits() < to.bits() => "extf",
            _ if from.bits() > to.bits() => "truncf",
            _ => "",
        };
        names("arith.", casts).for_each(|name| check(&name, &[from], to, 0));
    }
}
