//! Branches, calls and failures. Each holds a buffer meanwhile, which must be neither lost nor leaked.

use crate::buffers::{BUFFERS, P, Q, digest_of};
use crate::probe::{Case, NUMBERS, Probe, argument};
use crate::values::{SELECTORS, as_float, few, float};
use tilery_abi::isa::Kind::{F32, F64, I64};

/// The block in which most probes end, with a buffer and a number.
const END: &str = "\n^end(%s: !vm.buffer, %x: i64):\n\
                   %digest = vm.call @digest(%s) : (!vm.buffer) -> i64\n%r = vm.xor.i64 %digest, %x : i64";
const FIRST: &str = "^end(%p, %c : !vm.buffer, i64)";
const SECOND: &str = "^end(%q, %d : !vm.buffer, i64)";
const WIDE: &[u64] = &[0, 0x8000_0001_0000_0002];

fn first(&[a, _, c, ..]: &Case) -> Option<u64> {
    Some(digest_of(a) ^ c)
}

fn second(&[_, b, _, d, _]: &Case) -> Option<u64> {
    Some(digest_of(b) ^ d)
}

/// `body` has two buffers and two numbers to choose from, and `%e` as it likes.
fn probe(op: &str, body: &str, last: &[u64], model: impl Fn(&Case) -> Option<u64> + 'static) -> Probe {
    Probe::new(op, I64, &format!("{P}{Q}{body}{END}"), &[BUFFERS, &[0, 2], WIDE, &[u64::MAX], last], model)
}

pub fn probes() -> Vec<Probe> {
    branches().into_iter().chain(calls()).chain(failures()).chain(checks()).collect()
}

fn branches() -> Vec<Probe> {
    let swapping = "vm.br ^loop(%e_i32, %p, %c, %q, %d : i32, !vm.buffer, i64, !vm.buffer, i64)\n\
        ^loop(%left: i32, %p1: !vm.buffer, %c1: i64, %q1: !vm.buffer, %d1: i64):\n%fewer = vm.sub.i32 %left, %i32_1 : i32\n\
        vm.cond_br %left, ^loop(%fewer, %q1, %d1, %p1, %c1 : i32, !vm.buffer, i64, !vm.buffer, i64), ^end(%p1, %c1 : !vm.buffer, i64)";
    let table = format!("vm.br_table %e_i32 {{ default: {SECOND}, 0: {FIRST}, 1: {SECOND}, 2: {FIRST} }}");
    let report = |op: &str| {
        format!("vm.{op} \"%s \\\"\\n\"(%p, %q, %c, %e_f32) : !vm.buffer, !vm.buffer, i64, f32\nvm.br {FIRST}")
    };
    vec![
        probe("br", swapping, &[0, 1, 2, 3], |case| if case[4] % 2 == 0 { first(case) } else { second(case) }),
        probe("cond_br", &format!("vm.cond_br %e_i32, {FIRST}, {SECOND}"), SELECTORS, |case| {
            if case[4] != 0 { first(case) } else { second(case) }
        }),
        probe("br_table", &table, SELECTORS, |case| if matches!(case[4], 0 | 2) { first(case) } else { second(case) }),
        probe("br_table", &format!("vm.br_table %e_i32 {{ default: {FIRST} }}"), SELECTORS, first),
        probe("return", &format!("vm.cond_br %e_i32, ^early, {FIRST}\n^early:\nvm.return %d : i64"), &[0, 1], |case| {
            if case[4] == 0 { first(case) } else { Some(case[3]) }
        }),
        probe("yield", &format!("vm.yield {FIRST}"), &[0], first),
        probe("break", &format!("vm.break {FIRST}"), &[0], first),
        probe("cond_break", &format!("vm.cond_break %e_i32, {FIRST}"), SELECTORS, first),
        probe("trace", &report("trace"), &[0], first),
        probe("print", &report("print"), &[0], first),
    ]
}

/// What `@host.weigh` and `@host.await` compute. They fail if `start` is 0.
pub fn weigh(start: u64, pairs: &[(i32, u64)]) -> Option<u64> {
    let add = |sum: u64, &(factor, value): &(i32, u64)| sum.wrapping_mul(factor as u64).wrapping_add(value);
    (start != 0).then(|| pairs.iter().fold(start, add))
}

fn calls() -> Vec<Probe> {
    let swap = "%s1, %x1 = vm.call @swap(%e_i32, %p, %c, %q, %d) : (i32, !vm.buffer, i64, !vm.buffer, i64) -> (!vm.buffer, i64)\n\
                vm.br ^end(%s1, %x1 : !vm.buffer, i64)";
    let later = "vm.call.yieldable @later(%c, %p) : (i64, !vm.buffer) -> ^end(!vm.buffer, i64)";
    let variadic = |pairs: &str| {
        format!(
            "%x1 = vm.call.variadic @host.weigh(%c, [{pairs}]) : (i64, tuple<i32, i64> ...) -> i64\n\
             vm.br ^end(%p, %x1 : !vm.buffer, i64)"
        )
    };
    let awaited = "vm.call.variadic.yieldable @host.await(%c, %e_i32, %d, %i32_3, %c)\n\
                   <segment_sizes = dense<[-1, 2]> : vector<2xi16>, segment_types = [i64, tuple<i32, i64>]>\n\
                   : (i64, i32, i64, i32, i64) -> ^done(i64)\n^done(%x1: i64):\nvm.br ^end(%p, %x1 : !vm.buffer, i64)";
    let two_pairs = |&[a, _, c, d, e]: &Case| Some(digest_of(a) ^ weigh(c, &[(e as i32, d), (3, c)])?);
    let resolved =
        |name: &str| format!("%there = vm.import.resolved @host.{name} : i32\nvm.cond_br %there, {FIRST}, {SECOND}");
    vec![
        probe("call", swap, &[0, 1, 2, 101], |case| {
            if case[4] % 2 == 0 { first(case) } else { second(case).filter(|_| case[2] != 0) }
        }),
        Probe::new("call", F64, "%r = vm.call @host.halve(%a_f64) : (f64) -> f64", &[&few(F64)], |&[a, ..]| {
            Some(float(F64, as_float(F64, a) / 2.0))
        }),
        probe("call", &format!("%x1 = vm.call @host.absent(%c) : (i64) -> i64\nvm.br {FIRST}"), &[0], |_| None),
        probe("call.yieldable", later, &[0], first),
        probe("call.variadic", &variadic(""), &[0], |case| first(case).filter(|_| case[2] != 0)),
        probe("call.variadic", &variadic("(%e_i32, %d), (%i32_3, %c)"), SELECTORS, two_pairs),
        probe("call.variadic.yieldable", awaited, SELECTORS, two_pairs),
        probe("import.resolved", &resolved("halve"), &[0], first),
        probe("import.resolved", &resolved("absent"), &[0], second),
    ]
}

fn failures() -> Vec<Probe> {
    let passes_on_zero = |case: &Case| first(case).filter(|_| case[4] == 0);
    let fail = format!("vm.cond_br %c_i32, ^bad, {FIRST}\n^bad:\nvm.fail %e_i32, \"%n \\\"*/\\n\"");
    let mut probes = vec![
        probe("fail", &fail, SELECTORS, |case| first(case).filter(|_| case[2] == 0)),
        probe("cond_fail", &format!("vm.cond_fail %e_i32, %c_i32, \"no\"\nvm.br {FIRST}"), SELECTORS, passes_on_zero),
    ];
    for op in ["div.i32.s", "div.i32.u", "rem.i32.s", "rem.i32.u", "div.i64.s", "div.i64.u", "rem.i64.s", "rem.i64.u"] {
        let operands = if op.contains("i32") { "%c_i32, %e_i32 : i32" } else { "%c, %e : i64" };
        let body = format!("%unused = vm.{op} {operands}\nvm.br {FIRST}");
        probes.push(probe(op, &body, &[0, 2], |case| first(case).filter(|_| case[4] != 0)));
    }
    probes
}

fn checks() -> Vec<Probe> {
    let mut probes = Vec::new();
    for relation in ["eq", "ne", "nz", "nearly_eq"] {
        let op = format!("check.{relation}");
        let body = |x: &str, y: &str, ty: &str| {
            let operands = if relation == "nz" { x.to_string() } else { format!("{x}, {y}") };
            format!("vm.{op} {operands}, \"no\" : {ty}\n%r = vm.const.i64 1")
        };
        for kind in NUMBERS {
            let (is_float, mut values) = (matches!(kind, F32 | F64), few(kind));
            values.extend(is_float.then(|| float(kind, 1.0) + 1));
            let body = body(&argument('a', kind), &argument('b', kind), kind.name());
            let operands: [&[u64]; 2] = [&values, if relation == "nz" { &[0] } else { &values }];
            probes.push(Probe::new(&op, I64, &body, &operands, move |&[a, b, ..]| {
                let equal = if is_float { as_float(kind, a) == as_float(kind, b) } else { a == b };
                let holds = match relation {
                    "eq" => equal,
                    "nearly_eq" => equal || (is_float && a.abs_diff(b) <= 1),
                    _ => !equal,
                };
                holds.then_some(1)
            }));
        }
        let (body, others) =
            (format!("{P}{Q}{}", body("%p", "%q", "!vm.buffer")), if relation == "nz" { &[3] } else { BUFFERS });
        probes.push(Probe::new(&op, I64, &body, &[BUFFERS, others], move |&[a, b, ..]| {
            ((a == b && a % 2 == 1) == relation.ends_with("eq")).then_some(1)
        }));
    }
    probes
}
