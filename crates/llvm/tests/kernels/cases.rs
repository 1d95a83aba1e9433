//! Every `arith` and `math` op on every element type, and what `tilery_abi::scalar` expects of each.

use crate::samples::{columns, decode, encode, mask};
use tilery_abi::scalar::ScalarOp;
use tilery_abi::scalar::ScalarType::{self, BF16, F16, F32, F64, Int};
use tilery_codegen::math::error_bound;
use tilery_dialects::arith::{FloatPredicate, IntPredicate};
use tilery_dialects::target::Target;
use tilery_ir::{OpDef, Type};

const INTS: [&str; 6] = ["i1", "i8", "i16", "i32", "i64", "index"];
const FLOATS: [&str; 4] = ["f16", "bf16", "f32", "f64"];

pub fn scalar(ty: &str) -> ScalarType {
    match ty {
        "f16" => F16,
        "bf16" => BF16,
        "f32" => F32,
        "f64" => F64,
        _ => Int(ty[1..].parse().unwrap_or(64)),
    }
}

pub fn width(ty: &str) -> usize {
    scalar(ty).bits().div_ceil(8) as usize
}

#[derive(Clone, Debug)]
pub struct Case {
    pub name: &'static str,
    /// Its word and number.
    pub predicate: Option<(&'static str, usize)>,
    pub operands: Vec<&'static str>,
    pub result: &'static str,
    /// Stands in for the last operand.
    pub constant: Option<u64>,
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
        // Input conversion spells these out, so no kernel has them.
        "clampf" | "convertf" | "flush_denormals" | "isnormal" | "maximumnumf" | "minimumnumf" | "sincos" => Vec::new(),
        name if name.ends_with("_extended") || name.starts_with("scaling_") => Vec::new(),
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

pub fn cases() -> Vec<Case> {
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

    fn types(&self) -> Vec<ScalarType> {
        self.operands.iter().map(|ty| scalar(ty)).collect()
    }

    /// A column for each operand.
    pub fn samples(&self, lanes: usize) -> Vec<Vec<u64>> {
        let mut columns = columns(&self.types(), lanes);
        self.constant.inspect(|&bits| columns.last_mut().unwrap().fill(bits));
        columns
    }

    /// Makes `%y` of `%x0`, `%x1` and so on.
    pub fn text(&self, shaped: impl Fn(&str) -> String) -> String {
        let values = (0..self.operands.len()).map(|n| format!("%x{n}")).collect::<Vec<_>>().join(", ");
        let types = self.operands.iter().map(|ty| shaped(ty)).collect::<Vec<_>>().join(", ");
        let attrs = self.predicate.map(|(_, number)| format!("{{predicate = {number} : i64}}")).unwrap_or_default();
        format!("%y = \"{}\"({values}) {attrs} : ({types}) -> {}", self.name, shaped(self.result))
    }

    /// Describes the worst result, if that is beyond the bound. With `flushes`, denormal numbers may be zero.
    pub fn complaint(&self, columns: &[Vec<u64>], actual: &[u64], target: &Target, flushes: bool) -> Option<String> {
        let (types, result, count) = (self.types(), scalar(self.result), columns[0].len());
        assert_eq!(actual.len(), count);
        let name = self.predicate.map_or(self.name.to_string(), |(word, _)| format!("{} {word}", self.name));
        let (reference, mut expected) = (ScalarOp::find(&name, &types, result).unwrap(), vec![0; count]);
        reference.apply_all(&columns.iter().map(Vec::as_slice).collect::<Vec<_>>(), &mut expected);
        let row = |place: usize| columns.iter().map(|column| column[place]).collect::<Vec<_>>();
        if self.name == "math.fma" {
            let fuses = target.has("fma") || target.has("neon") || target.is_gpu();
            let wanted = |place: usize| match multiply_add(result, &row(place), false) {
                // Vulkan allows either.
                unfused if target.is_vulkan() && self.distance(actual[place], unfused) == 0 => unfused,
                _ => multiply_add(result, &row(place), fuses),
            };
            expected = (0..count).map(wanted).collect();
        }
        let is_flushed = |place: usize| {
            is_tiny(result, expected[place]) || types.iter().zip(columns).any(|(&ty, xs)| is_tiny(ty, xs[place]))
        };
        let distances = (0..count).map(|place| (self.distance(actual[place], expected[place]), place));
        let bound = self.bound();
        let (distance, place) = distances.filter(|&(by, place)| by > bound && !(flushes && is_flushed(place))).max()?;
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

/// Denormal in the precision that it is computed in, or so nearly that a step on the way may be.
fn is_tiny(ty: ScalarType, bits: u64) -> bool {
    let least_normal = match ty {
        Int(_) | F16 | ScalarType::Small(_) => return false,
        BF16 | F32 => f32::MIN_POSITIVE.into(),
        F64 => f64::MIN_POSITIVE,
    };
    decode(ty, bits) != 0.0 && decode(ty, bits).abs() < 16.0 * least_normal
}
