//! What each opcode of the encoding DS does.

use super::atomic::Atomic;
use super::transfer::{Half, Transfer};
use crate::Arch;

#[derive(Clone, Copy)]
pub(super) enum Kind {
    /// One access, at an offset of 16 bits.
    Single(Transfer),
    /// Two accesses, whose offsets of 8 bits count steps of so many bytes.
    Double(Transfer, u32),
    /// A read after which each 16 lanes transpose their elements of so many bits.
    Transposing(Transfer, usize),
    Swizzle,
    Permute,
    BackwardPermute,
    Nothing,
}

/// The mnemonic after `ds_`, the kind, and whether there is a result.
pub(super) fn opcode(opcode: u16, arch: Arch) -> Option<(String, Kind, bool)> {
    use Half::{High, Low};
    let (load, store) = (Transfer::load, Transfer::store);
    let read = |name, transfer| (name, Kind::Single(transfer), true);
    let write = |name, transfer| (name, Kind::Single(transfer), false);
    let swap = |bytes| Transfer::atomic(Atomic::Swap, bytes);
    let add = |name, atomic, returns| (name, Kind::Single(Transfer::atomic(atomic, 4)), returns);
    let (name, kind, returns) = match opcode {
        13 => write("write_b32", store(4)),
        14 => ("write2_b32", Kind::Double(store(4), 4), false),
        15 => ("write2st64_b32", Kind::Double(store(4), 256), false),
        20 => ("nop", Kind::Nothing, false),
        21 => add("add_f32", Atomic::AddFloat, false),
        23 if arch >= Arch::Gfx942 => add("pk_add_f16", Atomic::AddTwoF16, false),
        24 if arch >= Arch::Gfx942 => add("pk_add_bf16", Atomic::AddTwoBf16, false),
        30 => write("write_b8", store(1)),
        31 => write("write_b16", store(2)),
        45 => read("wrxchg_rtn_b32", swap(4)),
        46 => ("wrxchg2_rtn_b32", Kind::Double(swap(4), 4), true),
        47 => ("wrxchg2st64_rtn_b32", Kind::Double(swap(4), 256), true),
        53 => add("add_rtn_f32", Atomic::AddFloat, true),
        54 => read("read_b32", load(4)),
        55 => ("read2_b32", Kind::Double(load(4), 4), true),
        56 => ("read2st64_b32", Kind::Double(load(4), 256), true),
        57 => read("read_i8", load(1).signed()),
        58 => read("read_u8", load(1)),
        59 => read("read_i16", load(2).signed()),
        60 => read("read_u16", load(2)),
        61 => ("swizzle_b32", Kind::Swizzle, true),
        62 => ("permute_b32", Kind::Permute, true),
        63 => ("bpermute_b32", Kind::BackwardPermute, true),
        77 => write("write_b64", store(8)),
        78 => ("write2_b64", Kind::Double(store(8), 8), false),
        79 => ("write2st64_b64", Kind::Double(store(8), 512), false),
        84 => write("write_b8_d16_hi", store(1).with_half(High)),
        85 => write("write_b16_d16_hi", store(2).with_half(High)),
        86 => read("read_u8_d16", load(1).with_half(Low)),
        87 => read("read_u8_d16_hi", load(1).with_half(High)),
        88 => read("read_i8_d16", load(1).signed().with_half(Low)),
        89 => read("read_i8_d16_hi", load(1).signed().with_half(High)),
        90 => read("read_u16_d16", load(2).with_half(Low)),
        91 => read("read_u16_d16_hi", load(2).with_half(High)),
        92 => write("add_f64", Transfer::atomic(Atomic::AddFloat, 8)),
        109 => read("wrxchg_rtn_b64", swap(8)),
        110 => ("wrxchg2_rtn_b64", Kind::Double(swap(8), 8), true),
        111 => ("wrxchg2st64_rtn_b64", Kind::Double(swap(8), 512), true),
        118 => read("read_b64", load(8)),
        119 => ("read2_b64", Kind::Double(load(8), 8), true),
        120 => ("read2st64_b64", Kind::Double(load(8), 512), true),
        124 => read("add_rtn_f64", Transfer::atomic(Atomic::AddFloat, 8)),
        183 if arch >= Arch::Gfx942 => add("pk_add_rtn_f16", Atomic::AddTwoF16, true),
        184 if arch >= Arch::Gfx942 => add("pk_add_rtn_bf16", Atomic::AddTwoBf16, true),
        222 => write("write_b96", store(12)),
        223 => write("write_b128", store(16)),
        224 if arch == Arch::Gfx950 => ("read_b64_tr_b4", Kind::Transposing(load(8), 4), true),
        225 if arch == Arch::Gfx950 => ("read_b96_tr_b6", Kind::Transposing(load(12), 6), true),
        226 if arch == Arch::Gfx950 => ("read_b64_tr_b8", Kind::Transposing(load(8), 8), true),
        227 if arch == Arch::Gfx950 => ("read_b64_tr_b16", Kind::Transposing(load(8), 16), true),
        254 => read("read_b96", load(12)),
        255 => read("read_b128", load(16)),
        0..128 => return regular_atomic(opcode),
        _ => return None,
    };
    Some((name.to_string(), kind, returns))
}

/// Bit 5 of these opcodes asks for the old value, and bit 6 for 64 bits.
fn regular_atomic(opcode: u16) -> Option<(String, Kind, bool)> {
    let (name, letter, atomic) = match opcode % 32 {
        0 => ("add", 'u', Atomic::Add),
        1 => ("sub", 'u', Atomic::Sub),
        2 => ("rsub", 'u', Atomic::ReverseSub),
        3 => ("inc", 'u', Atomic::Increment),
        4 => ("dec", 'u', Atomic::Decrement),
        5 => ("min", 'i', Atomic::MinSigned),
        6 => ("max", 'i', Atomic::MaxSigned),
        7 => ("min", 'u', Atomic::MinUnsigned),
        8 => ("max", 'u', Atomic::MaxUnsigned),
        9 => ("and", 'b', Atomic::And),
        10 => ("or", 'b', Atomic::Or),
        11 => ("xor", 'b', Atomic::Xor),
        12 => ("mskor", 'b', Atomic::MaskOr),
        16 => ("cmpst", 'b', Atomic::CompareSwap),
        17 => ("cmpst", 'f', Atomic::CompareSwapFloat),
        18 => ("min", 'f', Atomic::MinFloat),
        19 => ("max", 'f', Atomic::MaxFloat),
        _ => return None,
    };
    let (returns, bits) = (opcode & 32 != 0, if opcode & 64 != 0 { 64 } else { 32 });
    let name = format!("{name}{}_{letter}{bits}", if returns { "_rtn" } else { "" });
    Some((name, Kind::Single(Transfer::atomic(atomic, bits / 8)), returns))
}
