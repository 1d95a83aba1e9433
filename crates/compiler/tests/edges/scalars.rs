//! The ops on numbers alone, found in the dialect. Most are held to the op of `arith` or `math` that has their meaning.

use crate::probe::{Case, NUMBERS, Outcome, Probe, argument};
use crate::values::{SELECTORS, as_float, few, float, many, some, width};
use tilery_abi::isa::Kind::{self, F32, F64};
use tilery_abi::scalar::{ScalarOp, ScalarType};
use tilery_ir::definition::{Port, TypeRule};

/// Rounded by a library, and not exactly.
const FUNCTIONS: &str = "atan atan2 cos sin exp exp2 expm1 log log10 log1p log2 pow rsqrt tanh erf";

pub fn probes() -> Vec<Probe> {
    let defs = tilery_compiler::dialects().ops.values().filter(|def| def.dialect() == "vm" && def.attrs.is_empty());
    let mut probes = Vec::new();
    for def in defs {
        let kind = |port: &Port| match port.rule {
            TypeRule::Exactly(ty) => NUMBERS.into_iter().find(|kind| kind.name() == ty().to_string()),
            _ => None,
        };
        let op = &def.name["vm.".len()..];
        let (Some(first), Some(result)) = (def.operands.first().and_then(kind), def.results.first().and_then(kind))
        else {
            continue;
        };
        if !op.starts_with("select") && !op.starts_with("switch") {
            probes.push(computation(op, def.operands.iter().map(|port| kind(port).unwrap_or(first)).collect(), result));
        }
    }
    probes.sort_by_key(|probe| probe.op.clone());
    probes.extend(NUMBERS.into_iter().flat_map(choices_and_constants));
    probes.iter_mut().for_each(|probe| probe.folds = true);
    probes
}

fn computation(op: &'static str, operands: Vec<Kind>, result: Kind) -> Probe {
    let (words, from): (Vec<&str>, Kind) = (op.split('.').collect(), operands[0]);
    let names: Vec<String> = operands.iter().zip('a'..).map(|(&kind, letter)| argument(letter, kind)).collect();
    let converts = matches!(words[0], "cast" | "bitcast" | "ext" | "trunc");
    let types = if converts { format!("{} -> {}", from.name(), result.name()) } else { from.name().into() };
    let values: Vec<Vec<u64>> = operands.iter().map(|&kind| [many, some, few][operands.len() - 1](kind)).collect();
    let mut probe = Probe::sampled(
        op,
        result,
        &format!("%r = vm.{op} {} : {types}", names.join(", ")),
        &values.iter().map(Vec::as_slice).collect::<Vec<_>>(),
        move |case| model(&op.split('.').collect::<Vec<_>>(), from, result, case),
    );
    probe.tolerance = if FUNCTIONS.split(' ').any(|name| name == words[0]) { 2 } else { 0 };
    probe
}

fn choices_and_constants(kind: Kind) -> Vec<Probe> {
    let (ty, values, [b, c, d]) = (kind.name(), few(kind), ['b', 'c', 'd'].map(|letter| argument(letter, kind)));
    let mut probes = vec![
        Probe::new(
            &format!("select.{ty}"),
            kind,
            &format!("%r = vm.select.{ty} %a_i32, {b}, {c} : {ty}"),
            &[SELECTORS, &values, &values[3..5]],
            |&[a, b, c, ..]| Some(if a != 0 { b } else { c }),
        ),
        Probe::new(
            &format!("switch.{ty}"),
            kind,
            &format!("%r = vm.switch.{ty} %a_i32[{b}, {c}] else {d} : {ty}"),
            &[SELECTORS, &values, &values[3..4], &values[4..5]],
            |&[a, b, c, d, _]| Some(*[b, c].get(a as usize).unwrap_or(&d)),
        ),
        Probe::new(&format!("const.{ty}.zero"), kind, &format!("%r = vm.const.{ty}.zero"), &[], |_| Some(0)),
    ];
    let op = format!("const.{ty}");
    let digits = width(kind) as usize / 4;
    let constant =
        |bits: u64| Probe::new(&op, kind, &format!("%r = vm.{op} 0x{bits:0digits$X}"), &[], move |_| Some(bits));
    probes.extend(values.into_iter().map(constant));
    probes
}

fn scalar_type(kind: Kind) -> ScalarType {
    match kind {
        F32 => ScalarType::F32,
        F64 => ScalarType::F64,
        _ => ScalarType::Int(width(kind)),
    }
}

fn apply(name: &str, from: ScalarType, to: ScalarType, operands: &[u64]) -> u64 {
    let op = ScalarOp::find(name, &vec![from; operands.len()], to);
    op.unwrap_or_else(|| panic!("a new op needs a model: there is no {name}")).apply(operands)
}

fn model(words: &[&str], from: Kind, to: Kind, &[a, b, c, ..]: &Case) -> Option<Outcome> {
    let like = |name: &str, operands: &[u64]| apply(name, scalar_type(from), scalar_type(to), operands);
    let narrow = |name: &str| ScalarType::Int(name[1..].parse().unwrap());
    let (is_float, x, y) = (matches!(from, F32 | F64), as_float(from, a), as_float(from, b));
    let letter = if is_float { 'f' } else { 'i' };
    let mask = u64::MAX >> (64 - width(to));
    Some(Some(match *words {
        ["div" | "rem", _, _] if b == 0 => return Some(None),
        [name @ ("div" | "rem" | "min" | "max"), _, sign] => like(&format!("arith.{name}{sign}i"), &[a, b]),
        [name @ ("add" | "sub" | "mul" | "div" | "and" | "or" | "xor"), _] => {
            like(&format!("arith.{name}{letter}"), &[a, b])
        }
        ["fma", _] => like(&format!("arith.add{letter}"), &[like(&format!("arith.mul{letter}"), &[a, b]), c]),
        ["not", _] => a ^ mask,
        ["shl", _] => like("arith.shli", &[a, b % u64::from(width(from))]),
        ["shr", _, sign] => like(&format!("arith.shr{sign}i"), &[a, b % u64::from(width(from))]),
        ["min" | "max", _] if x.is_nan() || y.is_nan() || x == y => a,
        [name @ ("min" | "max"), _] => like(&format!("arith.{name}imumf"), &[a, b]),
        ["rem", _] => float(from, remainder(x, y)?),
        ["round", _, "even"] if x == -0.5 => 0,
        ["round", _, "even"] => like("math.roundeven", &[a]),
        ["abs", _] => like(&format!("math.abs{letter}"), &[a]),
        ["neg", _] => like("arith.negf", &[a]),
        ["pow", _] => like("math.powf", &[a, b]),
        ["atan2", _] => like("math.atan2", &[a, b]),
        ["cmp", "nan", _] => x.is_nan().into(),
        ["cmp", "eq", _, "near"] => {
            let steps = if from == F32 { 100 } else { 50_000_000_000 };
            (x == y || (x.is_sign_negative() == y.is_sign_negative() && a.abs_diff(b) < steps)).into()
        }
        ["cmp", "ne" | "nz", ..] => if is_float { x != y } else { a != b }.into(),
        ["cmp", relation, _, ref flavor @ ..] => {
            like(&format!("arith.cmp{letter} {}{}", flavor.concat(), relation.replace("te", "e")), &[a, b])
        }
        ["bitcast", ..] => a,
        ["ext" | "trunc", "f32" | "f64", _] => float(to, x),
        ["ext", source, _, sign] => apply(&format!("arith.ext{sign}i"), narrow(source), scalar_type(to), &[a]),
        ["trunc", _, target] => apply("arith.trunci", scalar_type(from), narrow(target), &[a]),
        ["cast", source, _] if !is_float => like(&format!("arith.{}tofp", &source[..2]), &[a]),
        ["cast", _, target] => {
            let end = if target == "ui64" { 1 << 64 } else { 1 << 63 };
            let whole = Some(as_float(from, apply("math.round", scalar_type(from), scalar_type(from), &[a])) as i128);
            whole.filter(|whole| !x.is_nan() && (-1 << 63..end).contains(whole)).unwrap_or(1 << 63) as u64 & mask
        }
        [name, ..] => like(&format!("math.{name}"), &[a]),
        [] => unreachable!(),
    }))
}

/// What is left by the nearest quotient, where plain arithmetic finds that exactly.
fn remainder(x: f64, y: f64) -> Option<f64> {
    let is_plain = |number: f64| number.abs() < 4.0 && (number * 2.0).fract() == 0.0;
    match x - (x / y).round_ties_even() * y {
        _ if !x.is_finite() || y == 0.0 || y.is_nan() => Some(f64::NAN),
        _ if y.is_infinite() => Some(x),
        rest => (is_plain(x) && is_plain(y)).then_some(if rest == 0.0 { rest.copysign(x) } else { rest }),
    }
}
