//! The ops on references and globals.

use crate::buffers::{BUFFERS, P, Q, digest_of};
use crate::probe::{Case, NUMBERS, Probe, argument};
use crate::values::{SELECTORS, few};
use tilery_abi::isa::Kind::{F32, I32, I64};

const DIGEST: &str = "\n%r = vm.call @digest(%s) : (!vm.buffer) -> i64";
const NULL: u64 = 3;

pub fn probes() -> Vec<Probe> {
    let mut probes = references();
    for kind in NUMBERS {
        let (values, [a, b]) = (few(kind), ['a', 'b'].map(|letter| argument(letter, kind)));
        for (op, body) in accesses(kind.name(), kind.name(), &a, &b, "%r") {
            probes.push(Probe::new(&op, kind, &body, &[&values, &values[3..4], &[0, 1], &[0, 1]], loaded));
        }
    }
    for (op, body) in accesses("ref", "!vm.buffer", "%p", "%q", "%s") {
        let (body, operands) = (format!("{P}{Q}{body}{DIGEST}"), [BUFFERS, BUFFERS, &[0, 1], &[0, 1]]);
        probes.push(Probe::new(&op, I64, &body, &operands, |case| loaded(case).map(digest_of)));
    }
    let address = "%known = vm.global.address @least : !util.ptr<i64>\n\
                   %r = vm.global.load.indirect.i64 %known : !util.ptr<i64> -> i64";
    let made = format!("%s = vm.global.load.ref @made : !vm.buffer{DIGEST}");
    probes.extend([
        Probe::new("global.address", I64, address, &[], |_| Some(1 << 63)),
        Probe::new("global.load.f32", F32, "%r = vm.global.load.f32 @minus_zero : f32", &[], |_| Some(1 << 31)),
        Probe::new("global.load.ref", I64, &made, &[], |_| Some(digest_of(0))),
    ]);
    probes
}

/// Two globals hold `old`. One, as `%c` chooses, is given `new`, and one, as `%d` chooses, is read.
fn accesses(suffix: &str, ty: &str, new: &str, old: &str, result: &str) -> Vec<(String, String)> {
    let (first, second, pointer) =
        (format!("@first_{suffix}"), format!("@second_{suffix}"), format!("!util.ptr<{ty}>"));
    let store = |value: &str, global: &str| format!("vm.global.store.{suffix} {value}, {global} : {ty}\n");
    let start = store(old, &first) + &store(old, &second);
    let by_name = format!(
        "{start}vm.cond_br %c_i32, ^first, ^second\n^first:\n{}vm.br ^read\n^second:\n{}vm.br ^read\n^read:\n\
         %x = vm.global.load.{suffix} {first} : {ty}\n%y = vm.global.load.{suffix} {second} : {ty}\n\
         {result} = vm.select.{suffix} %d_i32, %x, %y : {ty}",
        store(new, &first),
        store(new, &second),
    );
    let by_address = format!(
        "{start}%x = vm.global.address {first} : {pointer}\n%y = vm.global.address {second} : {pointer}\n\
         vm.cond_br %c_i32, ^write(%x : {pointer}), ^write(%y : {pointer})\n^write(%to: {pointer}):\n\
         vm.global.store.indirect.{suffix} {new}, %to : {ty} -> {pointer}\n\
         vm.cond_br %d_i32, ^read(%x : {pointer}), ^read(%y : {pointer})\n^read(%from: {pointer}):\n\
         {result} = vm.global.load.indirect.{suffix} %from : {pointer} -> {ty}"
    );
    let ops =
        [("load", &by_name), ("store", &by_name), ("load.indirect", &by_address), ("store.indirect", &by_address)];
    ops.map(|(verb, body)| (format!("global.{verb}.{suffix}"), body.clone())).into()
}

fn loaded(&[new, old, written, read, _]: &Case) -> Option<u64> {
    Some(if written == read { new } else { old })
}

fn references() -> Vec<Probe> {
    let passes = |op: &str, body: &str| {
        Probe::new(op, I64, &format!("{P}{body}{DIGEST}"), &[BUFFERS], |&[a, ..]| Some(digest_of(a)))
    };
    let compare = |op: &str, holds: bool| {
        let body = format!("{P}{Q}%s = vm.select.ref %c_i32, %p, %q : !vm.buffer\n%r = vm.{op} %p, %s : !vm.buffer");
        // Only the constant and null are the same when they are asked for twice.
        Probe::new(op, I32, &body, &[BUFFERS, BUFFERS, &[0, 1]], move |&[a, b, c, ..]| {
            Some(((c == 1 || (a == b && a % 2 == 1)) == holds).into())
        })
    };
    let choose = |op: &str, choices: &str, takes_first: fn(u64) -> bool| {
        let body = format!("{P}{Q}%s = vm.{op} %c_i32{choices} : !vm.buffer{DIGEST}");
        Probe::new(op, I64, &body, &[BUFFERS, BUFFERS, SELECTORS], move |&[a, b, c, ..]| {
            Some(digest_of(if takes_first(c) { a } else { b }))
        })
    };
    let forget = "%any = vm.cast.ref.any %p : !vm.buffer -> !vm.ref<?>\n";
    let and_back = format!("{forget}%s = vm.cast.any.ref %any : !vm.ref<?> -> !vm.buffer");
    let as_list =
        format!("{P}{forget}%unused = vm.cast.any.ref %any : !vm.ref<?> -> !vm.list<i32>\n%r = vm.const.i64 1");
    let copy = "%s = vm.assign.ref %p : !vm.buffer -> !vm.buffer";
    vec![
        passes("assign.ref", copy),
        passes("discard.refs", &format!("{copy}\nvm.discard.refs %p : !vm.buffer")),
        passes("optimization_barrier", "%s = vm.optimization_barrier %p : !vm.buffer"),
        passes("cast.ref.any", &and_back),
        passes("cast.any.ref", &and_back),
        Probe::new("cast.any.ref", I64, &as_list, &[BUFFERS], |&[a, ..]| (a == NULL).then_some(1)),
        Probe::new("const.ref.zero", I64, &format!("%s = vm.const.ref.zero : !vm.buffer{DIGEST}"), &[], |_| Some(0)),
        Probe::new("cmp.nz.ref", I32, &format!("{P}%r = vm.cmp.nz.ref %p : !vm.buffer"), &[BUFFERS], |&[a, ..]| {
            Some((a != NULL).into())
        }),
        compare("cmp.eq.ref", true),
        compare("cmp.ne.ref", false),
        choose("select.ref", ", %p, %q", |condition| condition != 0),
        choose("switch.ref", "[%p, %q, %p] else %q", |index| index == 0 || index == 2),
    ]
}
