//! The ops on lists of each kind of item, and on a null list.

use crate::buffers::{BUFFERS, P, digest_of};
use crate::probe::{NUMBERS, Probe, argument};
use crate::values::{as_float, few, float, int32};
use tilery_abi::isa::Kind::{self, F32, F64, I32, I64};

/// For a list of two.
const INDICES: &[u64] = &[0, 1, 2, 0x7FFF_FFFF, 0x8000_0000, 0xFFFF_FFFF];

/// Defines `%list`, of two new items, or null if `%e` is not 0.
fn list_of(item: &str) -> String {
    format!(
        "%new = vm.list.alloc %i32_0 : (i32) -> !vm.list<{item}>\nvm.list.resize %new, %i32_2 : (!vm.list<{item}>, i32)\n\
         %null = vm.const.ref.zero : !vm.list<{item}>\n%list = vm.select.ref %e_i32, %null, %new : !vm.list<{item}>\n"
    )
}

/// What a number becomes on its way through a list of `item`. Integers and floats do not mix.
fn stored(item: &str, from: Kind, to: Kind, bits: u64) -> Option<u64> {
    let is_float = matches!(from, F32 | F64);
    if is_float != matches!(to, F32 | F64) || (item != "?" && is_float != item.starts_with('f')) {
        return None;
    }
    if is_float {
        let number = as_float(from, bits);
        return Some(float(to, if item == "f32" { f64::from(number as f32) } else { number }));
    }
    let spare = 64 - item[1..].parse().unwrap_or(64).min(if from == I32 { 32 } else { 64 });
    let number = (bits << spare) as i64 >> spare;
    Some(if to == I32 { int32(number) } else { number as u64 })
}

pub fn probes() -> Vec<Probe> {
    let mut probes = Vec::new();
    for item in ["i8", "i16", "i32", "i64", "f32", "f64", "?"] {
        for (kind, other) in NUMBERS.into_iter().zip([I64, I32, F64, F32]) {
            let (ty, list) = (kind.name(), list_of(item));
            let get = |kind: Kind| {
                format!("%r = vm.list.get.{0} %list, %a_i32 : (!vm.list<{item}>, i32) -> {0}", kind.name())
            };
            let operands = [INDICES, &[0], &[0], &[0], &[0, 1]];
            probes.push(Probe::new(
                &format!("list.get.{ty}"),
                kind,
                &(list.clone() + &get(kind)),
                &operands,
                move |case| stored(item, kind, kind, 0).filter(|_| case[0] < 2 && case[4] == 0 && item != "?"),
            ));
            let set =
                format!("vm.list.set.{ty} %list, %a_i32, {} : (!vm.list<{item}>, i32, {ty})\n", argument('b', kind));
            let crossed = if matches!(kind, F32 | F64) { I32 } else { F32 };
            for to in [kind, other].into_iter().chain((item == "?").then_some(crossed)) {
                let (body, indices) = (list.clone() + &set + &get(to), if to == kind { INDICES } else { &[1] });
                let operands = [indices, &few(kind), &[0], &[0], &[0, 1]];
                probes.push(Probe::new(&format!("list.set.{ty}"), to, &body, &operands, move |&[a, b, .., e]| {
                    stored(item, kind, to, b).filter(|_| a < 2 && e == 0)
                }));
            }
        }
    }
    probes.extend(sizes().into_iter().chain(references()));
    probes
}

fn sizes() -> Vec<Probe> {
    let (list, size) = (list_of("i32"), "%r = vm.list.size %list : (!vm.list<i32>) -> i32");
    let with = |counts| -> [&[u64]; 5] { [counts, &[0], &[0], &[0], &[0, 1]] };
    let change = |verb| format!("{list}vm.list.{verb} %list, %a_i32 : (!vm.list<i32>, i32)\n{size}");
    let regrown = format!(
        "{list}vm.list.set.i32 %list, %i32_1, %i32_7 : (!vm.list<i32>, i32, i32)\n\
         vm.list.resize %list, %a_i32 : (!vm.list<i32>, i32)\nvm.list.resize %list, %i32_9 : (!vm.list<i32>, i32)\n\
         %r = vm.list.get.i32 %list, %i32_1 : (!vm.list<i32>, i32) -> i32"
    );
    let allocate = format!("%list = vm.list.alloc %a_i32 : (i32) -> !vm.list<i32>\n{size}");
    vec![
        // Room is only a hint.
        Probe::new("list.alloc", I32, &allocate, &[INDICES], |_| Some(0)),
        Probe::new("list.reserve", I32, &change("reserve"), &with(INDICES), |&[.., e]| (e == 0).then_some(2)),
        Probe::new("list.size", I32, &format!("{list}{size}"), &with(&[0]), |&[.., e]| (e == 0).then_some(2)),
        Probe::new("list.resize", I32, &change("resize"), &with(INDICES), |&[a, .., e]| (a < 3 && e == 0).then_some(a)),
        Probe::new("list.resize", I32, &regrown, &[&[0, 1, 2, 1000]], |&[a, ..]| Some(if a < 2 { 0 } else { 7 })),
    ]
}

fn references() -> Vec<Probe> {
    let mut probes = Vec::new();
    for item in ["!vm.buffer", "?"] {
        let set = |index| format!("vm.list.set.ref %list, {index}, %p : (!vm.list<{item}>, i32, !vm.buffer)\n");
        // The item is overwritten, and read after the list was cut short or not.
        let body = format!(
            "{}{P}{}{}vm.list.resize %list, %d_i32 : (!vm.list<{item}>, i32)\n\
             %q = vm.list.get.ref %list, %c_i32 : (!vm.list<{item}>, i32) -> !vm.buffer\n\
             %r = vm.call @digest(%q) : (!vm.buffer) -> i64",
            list_of(item),
            set("%i32_1"),
            set("%b_i32"),
        );
        for (op, operands) in [
            ("list.set.ref", [BUFFERS, INDICES, &[0, 1], &[2], &[0, 1]]),
            ("list.get.ref", [BUFFERS, &[1], INDICES, &[0, 1, 3], &[0]]),
        ] {
            probes.push(Probe::new(op, I64, &body, &operands, |&[a, b, c, d, e]| {
                (b < 2 && c < d && e == 0).then(|| if c == 1 || c == b { digest_of(a) } else { 0 })
            }));
        }
    }
    // A list in a list, a number, and an item that was never set, each read as a buffer.
    let mixed = format!(
        "{}%inner = vm.list.alloc %i32_1 : (i32) -> !vm.list<i32>\nvm.list.resize %list, %i32_3 : (!vm.list<?>, i32)\n\
         vm.list.set.ref %list, %i32_0, %inner : (!vm.list<?>, i32, !vm.list<i32>)\n\
         vm.list.set.ref %list, %i32_1, %inner : (!vm.list<?>, i32, !vm.list<i32>)\n\
         vm.list.set.i64 %list, %i32_1, %a : (!vm.list<?>, i32, i64)\n\
         %q = vm.list.get.ref %list, %a_i32 : (!vm.list<?>, i32) -> !vm.buffer\n%r = vm.cmp.nz.ref %q : !vm.buffer",
        list_of("?")
    );
    probes.push(Probe::new("list.get.ref", I32, &mixed, &[&[0, 1, 2]], |&[a, ..]| (a != 1).then_some(0)));
    probes
}
