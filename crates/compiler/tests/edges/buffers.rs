//! The ops on buffers: new, constant, empty and null ones, at and beyond their ends.

use crate::probe::{Case, Probe, argument};
use crate::values::{few, int32};
use std::ops::Range;
use tilery_abi::isa::Kind::{F32, F64, I32, I64};

/// The arguments of `@buffer`.
pub const BUFFERS: &[u64] = &[0, 1, 2, 3];
/// Defines `%p` and `%q` from `%a` and `%b`.
pub const P: &str = "%p = vm.call @buffer(%a_i32) : (i32) -> !vm.buffer\n";
pub const Q: &str = "%q = vm.call @buffer(%b_i32) : (i32) -> !vm.buffer\n";
const DIGEST: &str = "\n%r = vm.call @digest(%p) : (!vm.buffer) -> i64";
const CONSTANT: u64 = 1;
/// The large ones wrap to little when they are added, or multiplied by the size of an element.
const PLACES: &[u64] = &[0, 1, 16, 17, 1 << 32, 1 << 63, u64::MAX];

pub fn contents(which: u64) -> Option<Vec<u8>> {
    let pattern = (0..16).map(|index| 240 - 15 * index);
    (which < 3).then(|| pattern.take(if which == 2 { 0 } else { 16 }).collect())
}

pub fn digest(bytes: &[u8]) -> u64 {
    bytes.iter().fold(1, |sum, &byte| sum.wrapping_mul(257).wrapping_add(byte.into()))
}

/// The digest of a result of `@buffer`.
pub fn digest_of(which: u64) -> u64 {
    contents(which).map_or(0, |bytes| digest(&bytes))
}

fn range(bytes: &[u8], offset: u64, count: u64, size: u64) -> Option<Range<usize>> {
    let end = offset.checked_add(count)?.checked_mul(size).filter(|&end| end <= bytes.len() as u64)?;
    Some((offset * size) as usize..end as usize)
}

fn read(which: u64, offset: u64, count: u64, size: u64) -> Option<Vec<u8>> {
    let bytes = contents(which)?;
    Some(bytes[range(&bytes, offset, count, size)?].to_vec())
}

/// The digest after `count` elements were overwritten with the repeated `new` bytes.
fn write(which: u64, offset: u64, count: u64, size: u64, new: &[u8]) -> Option<u64> {
    let mut bytes = contents(which).filter(|_| which != CONSTANT)?;
    range(&bytes, offset, count, size)?.zip(new.iter().cycle()).for_each(|(place, &byte)| bytes[place] = byte);
    Some(digest(&bytes))
}

pub fn probes() -> Vec<Probe> {
    let mut probes = Vec::new();
    for (element, size, kind) in
        [("i8", 1, I32), ("i16", 2, I32), ("i32", 4, I32), ("i64", 8, I64), ("f32", 4, F32), ("f64", 8, F64)]
    {
        let (ty, value, values) = (kind.name(), argument('c', kind), few(kind));
        let places = [0, 1, 16 / size - 1, 16 / size, 16 / size + 1, 1 << 32, 1 << 63, u64::MAX];
        for sign in if size < 4 { &[".s", ".u"][..] } else { &[""] } {
            let op = format!("buffer.load.{element}{sign}");
            let body = format!("{P}%r = vm.{op} %p[%b] : !vm.buffer -> {ty}");
            probes.push(Probe::new(&op, kind, &body, &[BUFFERS, &places], move |&[a, b, ..]| {
                let bits = read(a, b, 1, size)?.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
                let spare = 64 - 8 * size;
                Some(if *sign == ".s" { int32((bits << spare) as i64 >> spare) } else { bits })
            }));
        }
        let op = format!("buffer.store.{element}");
        let body = format!("{P}vm.{op} {value}, %p[%b] : {ty} -> !vm.buffer{DIGEST}");
        probes.push(Probe::new(&op, I64, &body, &[BUFFERS, &places, &values], move |&[a, b, c, ..]| {
            write(a, b, 1, size, &c.to_le_bytes())
        }));
        let op = format!("buffer.fill.{element}");
        let body = format!("{P}vm.{op} %p, %b, %d, {value} : {ty} -> !vm.buffer{DIGEST}");
        probes.push(Probe::new(
            &op,
            I64,
            &body,
            &[BUFFERS, &places, &values[2..4], &places],
            move |&[a, b, c, d, _]| write(a, b, d, size, &c.to_le_bytes()[..size as usize]),
        ));
    }
    probes.extend(making().into_iter().chain(reading()).chain(copying()));
    probes
}

fn making() -> Vec<Probe> {
    let (alignments, lengths) = ([0, 1, 64, 4096, 3, int32(-1)], [0, 1, 100, 1 << 62, i64::MAX as u64, u64::MAX]);
    let aligns = |alignment: u64| alignment.count_ones() <= 1;
    let allocate = format!("%p = vm.buffer.alloc %a, %b_i32 : !vm.buffer{DIGEST}");
    let clone = format!(
        "{}%p = vm.buffer.clone %source, %b, %c, %d_i32 : !vm.buffer -> !vm.buffer{DIGEST}",
        P.replace("%p", "%source")
    );
    let inline = |data: &str| format!("%p = vm.rodata.inline : !vm.buffer = {data}{DIGEST}");
    let table = format!(
        "%table, %data = vm.rodata.table.inline i8 : !vm.buffer, !vm.buffer = [\"ab\", \"\", \"c\"]\n\
         %p = vm.select.ref %a_i32, %table, %data : !vm.buffer{DIGEST}"
    );
    vec![
        Probe::new("buffer.alloc", I64, &allocate, &[&lengths, &alignments], move |&[a, b, ..]| {
            (a <= 100 && aligns(b)).then(|| digest(&vec![0; a as usize]))
        }),
        Probe::new("buffer.clone", I64, &clone, &[BUFFERS, PLACES, PLACES, &[0, 64, 3]], move |&[a, b, c, d, _]| {
            read(a, b, c, 1).filter(|_| aligns(d)).map(|bytes| digest(&bytes))
        }),
        Probe::new(
            "const.ref.rodata",
            I64,
            &format!("%p = vm.const.ref.rodata @pattern : !vm.buffer{DIGEST}"),
            &[],
            |_| Some(digest_of(CONSTANT)),
        ),
        Probe::new("rodata.inline", I64, &inline("\"\""), &[], |_| Some(digest(b""))),
        Probe::new("rodata.inline", I64, &inline(r#""\00\FF??/\"\\""#), &[], |_| Some(digest(b"\0\xFF??/\"\\"))),
        Probe::new("rodata.inline", I64, &inline("dense<-2> : vector<2xi16>"), &[], |_| {
            Some(digest(&[254, 255, 254, 255]))
        }),
        Probe::new("rodata.table.inline", I64, &table, &[&[0, 1]], |&[a, ..]| {
            Some(digest(if a == 0 { b"abc" } else { &[0, 2, 2, 0, 2, 1] }))
        }),
    ]
}

fn reading() -> Vec<Probe> {
    let length = format!("{P}%r = vm.buffer.length %p : !vm.buffer -> i64");
    let unused = format!("{P}%unused = vm.buffer.length %p : !vm.buffer -> i64\n%r = vm.const.i64 1");
    let hash = "%r = vm.buffer.hash %p, %b, %c : !vm.buffer -> i64";
    let counting =
        format!("%p = vm.rodata.inline : !vm.buffer = dense<{:?}> : vector<16xi8>\n{hash}", Vec::from_iter(-1..15));
    // From the test vectors of SipHash's authors, for the bytes that count up from 0.
    let published = |&[_, _, length, ..]: &Case| match length {
        0 => Some(0x726f_db47_dd0e_0e31),
        1 => Some(0x74f8_39c5_93dc_67fd),
        8 => Some(0x93f5_f579_9a93_2462),
        _ => Some(0xa129_ca61_49be_45e5),
    };
    let compare = format!("{P}{Q}%r = vm.buffer.compare %p, %c, %q, %d, %e : !vm.buffer, !vm.buffer");
    vec![
        Probe::new("buffer.length", I64, &length, &[BUFFERS], |&[a, ..]| Some(contents(a)?.len() as u64)),
        Probe::new("buffer.length", I64, &unused, &[BUFFERS], |&[a, ..]| contents(a).map(|_| 1)),
        Probe::new("buffer.hash", I64, &counting, &[&[0], &[1], &[0, 1, 8, 15]], published),
        Probe::sampled("buffer.hash", I64, &format!("{P}{hash}"), &[BUFFERS, PLACES, PLACES], |&[a, b, c, ..]| {
            read(a, b, c, 1).is_none().then_some(None)
        }),
        Probe::new(
            "buffer.compare",
            I32,
            &compare,
            &[&[0, 2, 3], &[1, 2, 3], PLACES, PLACES, PLACES],
            |&[a, b, c, d, e]| Some((read(a, c, e, 1)? == read(b, d, e, 1)?).into()),
        ),
    ]
}

fn copying() -> Vec<Probe> {
    let between = format!("{P}{Q}vm.buffer.copy %q, %c, %p, %d, %e : !vm.buffer -> !vm.buffer{DIGEST}");
    let within = format!("{P}vm.buffer.copy %p, %b, %p, %c, %d : !vm.buffer -> !vm.buffer{DIGEST}");
    vec![
        Probe::new("buffer.copy", I64, &between, &[BUFFERS, &[1, 2, 3], PLACES, PLACES, PLACES], |&[a, b, c, d, e]| {
            write(a, d, e, 1, &read(b, c, e, 1)?)
        }),
        Probe::new("buffer.copy", I64, &within, &[&[0], &[0, 1, 5], &[0, 1, 5], &[11, 15, 16]], |&[a, b, c, d, _]| {
            write(a, c, d, 1, &read(a, b, d, 1)?)
        }),
    ]
}
