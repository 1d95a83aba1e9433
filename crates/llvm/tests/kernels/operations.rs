//! Every `arith` and `math` op, on every element type, against `tilery_abi::scalar`.

use crate::harness::{Loaded, packed, runs_here, target, unpacked};
use crate::samples::{columns, decode, encode, mask};
use std::collections::BTreeSet;
use tilery_abi::scalar::ScalarOp;
use tilery_abi::scalar::ScalarType::{self, BF16, F16, F32, F64, Int};
use tilery_codegen::math::error_bound;
use tilery_dialects::arith::{FloatPredicate, IntPredicate};
use tilery_ir::{OpDef, Type};

const INTS: [&str; 6] = ["i1", "i8", "i16", "i32", "i64", "index"];
const FLOATS: [&str; 4] = ["f16", "bf16", "f32", "f64"];

fn scalar(ty: &str) -> ScalarType {
    match ty {
        "f16" => F16,
        "bf16" => BF16,
        "f32" => F32,
        "f64" => F64,
        _ => Int(ty[1..].parse().unwrap_or(64)),
    }
}

fn width(ty: &str) -> usize {
    scalar(ty).bits().div_ceil(8) as usize
}

#[derive(Clone, Debug)]
struct Case {
    name: &'static str,
    /// Its word and number.
    predicate: Option<(&'static str, usize)>,
    operands: Vec<&'static str>,
    result: &'static str,
    /// Stands in for the last operand.
    constant: Option<u64>,
}

/// The types that an op is tried on, as operands and a result.
fn signatures(def: &OpDef) -> Vec<(Vec<&'static str>, &'static str)> {
    let pairs = |from: &[&'static str], to: &[&'static str], keep: fn(u32, u32) -> bool| -> Vec<_> {
        let all = from.iter().flat_map(|&from| to.iter().map(move |&to| (vec![from], to)));
        all.filter(|(from, to)| keep(scalar(from[0]).bits(), scalar(to).bits())).collect()
    };
    let (sized, index, any) = (&INTS[..5], &INTS[5..], |_, _| true);
    let each = |types: &[&'static str], result: Option<&'static str>| -> Vec<_> {
        types.iter().map(|&ty| (vec![ty; def.operands.len()], result.unwrap_or(ty))).collect()
    };
    match def.name.split_once('.').unwrap().1 {
        "constant" => Vec::new(),
        "extsi" | "extui" => pairs(sized, sized, |from, to| from < to),
        "trunci" => pairs(sized, sized, |from, to| from > to),
        "index_cast" | "index_castui" => [pairs(sized, index, any), pairs(index, sized, any)].concat(),
        "extf" => pairs(&FLOATS, &FLOATS, |from, to| from < to),
        "truncf" => pairs(&FLOATS, &FLOATS, |from, to| from > to),
        "sitofp" | "uitofp" => pairs(sized, &FLOATS, any),
        "fptosi" | "fptoui" => pairs(&FLOATS, sized, any),
        "bitcast" => [pairs(&FLOATS, sized, |a, b| a == b), pairs(sized, &FLOATS, |a, b| a == b)].concat(),
        "select" => INTS.into_iter().chain(FLOATS).map(|ty| (vec!["i1", ty, ty], ty)).collect(),
        "fpowi" => FLOATS.into_iter().zip(["i8", "i16", "i32", "i64"]).map(|(x, n)| (vec![x, n], x)).collect(),
        "cmpi" => each(&INTS, Some("i1")),
        "cmpf" | "isnan" | "isinf" | "isfinite" => each(&FLOATS, Some("i1")),
        _ if def.attrs.iter().any(|attr| attr.name == "fastmath") => each(&FLOATS, None),
        _ => each(&INTS, None),
    }
}

/// The constant right operands for which an op is translated in another way.
fn telling_constants(name: &str, ty: ScalarType) -> Vec<u64> {
    match (name, ty) {
        ("math.powf", F32 | F64) => [-2.0, -1.0, -0.5, 0.0, 0.5, 1.0, 2.0, 3.0, 4.0].map(|x| encode(ty, x)).into(),
        ("arith.maximumf" | "arith.minimumf" | "arith.maxnumf" | "arith.minnumf", F32) => {
            [0.0, 1.5, f64::NAN].map(|x| encode(ty, x)).into()
        }
        ("math.fpowi", Int(32)) => vec![3, mask(ty), 5],
        (_, Int(32)) if ["div", "rem", "arith.sh"].iter().any(|part| name.contains(part)) => vec![0, 7, 32, mask(ty)],
        _ => Vec::new(),
    }
}

fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    let mut defs: Vec<_> =
        tilery_dialects::registry().ops.values().filter(|def| ["arith", "math"].contains(&def.dialect())).collect();
    defs.sort_by_key(|def| def.name);
    for def in defs {
        let numbered = |words: &[&'static str]| words.iter().copied().zip(0..).map(Some).collect();
        let predicates = match def.name {
            "arith.cmpi" => numbered(IntPredicate::WORDS),
            "arith.cmpf" => numbered(FloatPredicate::WORDS),
            _ => vec![None],
        };
        for (operands, result) in signatures(def) {
            let case = Case { name: def.name, predicate: None, operands, result, constant: None };
            let constants = telling_constants(def.name, scalar(case.operands.last().unwrap()));
            cases.extend(predicates.iter().map(|&predicate| Case { predicate, ..case.clone() }));
            cases.extend(constants.into_iter().map(|bits| Case { constant: Some(bits), ..case.clone() }));
        }
    }
    cases
}

impl Case {
    /// Applies the op to `%n` elements. One lane means scalars.
    fn kernel(&self, lanes: usize) -> String {
        let shaped = |ty: &str| if lanes == 1 { ty.to_string() } else { format!("vector<{lanes}x{ty}>") };
        let stored = |ty: &'static str| if ty == "i1" { "i8" } else { ty };
        let access = |binding: usize, ty: &'static str| match lanes {
            1 => format!("%b{binding}[%i] : memref<?x{}>", stored(ty)),
            _ => format!("%b{binding}[%i] : memref<?x{}>, {}", stored(ty), shaped(stored(ty))),
        };
        let (dialect, count) = (if lanes == 1 { "memref" } else { "vector" }, self.operands.len());
        let mut lines = Vec::new();
        for (n, &ty) in self.operands.iter().chain([&self.result]).enumerate() {
            lines.push(format!("%b{n} = hal.interface.binding.subspan binding({n}) : memref<?x{}>{{%n}}", stored(ty)));
        }
        lines.push(format!("%lanes = arith.constant {lanes} : index\nscf.for %i = %c0 to %n step %lanes {{"));
        for (n, &ty) in self.operands.iter().enumerate() {
            lines.push(match self.constant.filter(|_| n + 1 == count) {
                Some(bits) if lanes == 1 => format!("%x{n} = arith.constant {bits:#X} : {ty}"),
                Some(bits) => format!("%x{n} = arith.constant dense<{bits:#X}> : {}", shaped(ty)),
                None if ty == "i1" => format!(
                    "%byte{n} = {dialect}.load {}\n%x{n} = arith.trunci %byte{n} : {} to {}",
                    access(n, ty),
                    shaped("i8"),
                    shaped(ty)
                ),
                None => format!("%x{n} = {dialect}.load {}", access(n, ty)),
            });
        }
        let values = (0..count).map(|n| format!("%x{n}")).collect::<Vec<_>>().join(", ");
        let types = self.operands.iter().map(|ty| shaped(ty)).collect::<Vec<_>>().join(", ");
        let attrs = self.predicate.map(|(_, number)| format!("{{predicate = {number} : i64}}")).unwrap_or_default();
        lines.push(format!("%y = \"{}\"({values}) {attrs} : ({types}) -> {}", self.name, shaped(self.result)));
        if self.result == "i1" {
            lines.push(format!("%byte = arith.extui %y : {} to {}", shaped("i1"), shaped("i8")));
        }
        let result = if self.result == "i1" { "%byte" } else { "%y" };
        lines.push(format!("{dialect}.store {result}, {}\n}}", access(count, self.result)));
        lines.join("\n")
    }

    /// In units of the last place.
    fn bound(&self) -> u64 {
        let element = match self.result {
            "f32" => Type::F32,
            "f64" => Type::F64,
            _ => Type::F16,
        };
        error_bound(self.name, &element).unwrap_or(0)
    }

    /// How many values lie between two results. Zeros, infinities and NaN must be just right.
    fn distance(&self, actual: u64, expected: u64) -> u64 {
        let ty = scalar(self.result);
        if actual == expected || matches!(ty, Int(_)) {
            return if actual == expected { 0 } else { u64::MAX };
        }
        let (got, wanted) = (decode(ty, actual), decode(ty, expected));
        let may_flush = self.name == "math.exp" && ty != F64 && wanted < f32::MIN_POSITIVE.into();
        let may_pick_either_zero =
            self.name.ends_with("numf") || (self.name.ends_with("mumf") && self.constant.is_some());
        if (got.is_nan() && wanted.is_nan()) || (may_flush && actual == 0) || (may_pick_either_zero && got == wanted) {
            0
        } else if got.is_finite() && wanted.is_finite() {
            actual.abs_diff(expected)
        } else {
            u64::MAX
        }
    }

    /// A complaint about the worst result, if that is beyond the bound.
    fn check(&self, library: &Loaded, ordinal: usize, lanes: usize, fuses: bool) -> Option<String> {
        let (types, result) = (self.operands.iter().map(|ty| scalar(ty)).collect::<Vec<_>>(), scalar(self.result));
        let mut columns = columns(&types, lanes);
        self.constant.inspect(|&bits| columns.last_mut().unwrap().fill(bits));
        let count = columns[0].len();
        let mut bindings: Vec<_> = columns.iter().zip(&self.operands).map(|(xs, ty)| packed(xs, width(ty))).collect();
        bindings.push(vec![0; count * width(self.result)]);
        assert_eq!(library.call(ordinal, count as i32, &mut bindings), 0);
        let actual = unpacked(bindings.last().unwrap(), width(self.result));

        let name = self.predicate.map_or(self.name.to_string(), |(word, _)| format!("{} {word}", self.name));
        let (reference, mut expected) = (ScalarOp::find(&name, &types, result).unwrap(), vec![0; count]);
        reference.apply_all(&columns.iter().map(Vec::as_slice).collect::<Vec<_>>(), &mut expected);
        let row = |place: usize| columns.iter().map(|column| column[place]).collect::<Vec<_>>();
        if self.name == "math.fma" {
            expected = (0..count).map(|place| multiply_add(result, &row(place), fuses)).collect();
        }
        let distances = actual.iter().zip(&expected).map(|(&actual, &expected)| self.distance(actual, expected));
        let (distance, place) = distances.zip(0..).max().filter(|&(distance, _)| distance > self.bound())?;
        let (operands, actual, expected) = (row(place), actual[place], expected[place]);
        Some(format!("{name} {types:?} -> {result:?} of {operands:x?} is {actual:x}, {distance} from {expected:x}"))
    }
}

/// A kernel's `math.fma` works in at least f32, and rounds the product too if the target has no such instruction.
fn multiply_add(ty: ScalarType, operands: &[u64], fuses: bool) -> u64 {
    let [a, b, c] = [0, 1, 2].map(|index| decode(ty, operands[index]));
    let value = match (ty, fuses) {
        (F64, true) => a.mul_add(b, c),
        (F64, false) => a * b + c,
        (_, true) => (a as f32).mul_add(b as f32, c as f32).into(),
        (_, false) => (a as f32 * b as f32 + c as f32).into(),
    };
    encode(ty, value)
}

/// Where this CPU cannot run the target's code, linking shows at least that no op became a library call.
fn check_all(name: &str, lanes: usize) {
    let (target, cases) = (target(name), cases());
    let kernels: Vec<String> = cases.iter().map(|case| case.kernel(lanes)).collect();
    let Some(library) = Loaded::new(&target, &kernels) else { return assert!(!runs_here(&target)) };
    let fuses = target.has("fma") || target.has("neon");
    let check = |(ordinal, case): (usize, &Case)| case.check(&library, ordinal, lanes, fuses);
    let complaints: BTreeSet<String> = cases.iter().enumerate().filter_map(check).collect();
    assert!(complaints.is_empty(), "{}", Vec::from_iter(complaints).join("\n"));
}

#[test]
fn host_scalars() {
    check_all("host", 1);
}

#[test]
fn host_vectors() {
    check_all("host", 8);
}

#[test]
fn x86_64_odd_vectors() {
    check_all("x86-64", 3);
}

#[test]
fn x86_64_v2_vectors() {
    check_all("x86-64-v2", 4);
}

#[test]
fn x86_64_v4_vectors() {
    check_all("x86-64-v4", 16);
}

#[test]
fn aarch64_vectors() {
    check_all("aarch64", 4);
}
