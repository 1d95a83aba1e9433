//! What each opcode of scalar arithmetic computes.

/// Takes operands that are extended with zeros, and SCC.
pub(super) type Compute = fn(u64, u64, &mut bool) -> u64;

#[derive(Clone, Copy)]
pub(super) struct Opcode {
    /// The mnemonic after `s_`, and before the type.
    pub name: &'static str,
    pub suffix: &'static str,
    /// Registers in the result and the two operands.
    pub words: [u16; 3],
    pub compute: Compute,
    /// SCC becomes whether the result is not zero.
    pub tests_result: bool,
    /// The second operand is the target's old value.
    pub updates: bool,
}

fn plain(name: &'static str, words: [u16; 3], compute: Compute) -> Opcode {
    Opcode { name, suffix: "", words, compute, tests_result: false, updates: false }
}

fn tested(name: &'static str, words: [u16; 3], compute: Compute) -> Opcode {
    Opcode { tests_result: true, ..plain(name, words, compute) }
}

fn updating(name: &'static str, words: [u16; 3], compute: Compute) -> Opcode {
    Opcode { updates: true, ..plain(name, words, compute) }
}

/// The 32-bit form at an even opcode, and the 64-bit form after it.
fn sized(opcode: u16) -> (&'static str, u16) {
    if opcode.is_multiple_of(2) { ("_b32", 1) } else { ("_b64", 2) }
}

fn signed(value: u64) -> i64 {
    i64::from(value as i32)
}

fn carry(sum: u64, scc: &mut bool) -> u64 {
    *scc = sum >> 32 != 0;
    sum
}

fn overflow(sum: i64, scc: &mut bool) -> u64 {
    *scc = i32::try_from(sum).is_err();
    sum as u64
}

fn choose(is_first: bool, a: u64, b: u64, scc: &mut bool) -> u64 {
    *scc = is_first;
    if is_first { a } else { b }
}

fn set(condition: bool, scc: &mut bool) -> u64 {
    *scc = condition;
    0
}

/// `value` has been shifted down; the field's width is in bits 16-22 of `control`.
fn extract(value: u64, control: u64, is_signed: bool) -> u64 {
    match 64u64.saturating_sub(control >> 16 & 127) {
        64 => 0,
        unused if is_signed => ((value << unused) as i64 >> unused) as u64,
        unused => value << unused >> unused,
    }
}

/// A count of zeros that reaches the operand's width means that no bit was found.
fn position(zeros: u32, width: u32) -> u64 {
    if zeros >= width { u64::MAX } else { zeros.into() }
}

fn quad_mask(value: u64) -> u64 {
    (0..16).map(|quad| u64::from(value >> (4 * quad) & 15 != 0) << quad).sum()
}

/// Repeats each of the low bits of a value `times` times.
fn replicate(value: u64, times: u64) -> u64 {
    (0..64).map(|bit| (value >> (bit / times) & 1) << bit).sum()
}

const BITWISE: [(&str, Compute); 10] = [
    ("and", |a, b, _| a & b),
    ("or", |a, b, _| a | b),
    ("xor", |a, b, _| a ^ b),
    ("andn2", |a, b, _| a & !b),
    ("orn2", |a, b, _| a | !b),
    ("nand", |a, b, _| !(a & b)),
    ("nor", |a, b, _| !(a | b)),
    ("xnor", |a, b, _| !(a ^ b)),
    ("andn1", |a, b, _| !a & b),
    ("orn1", |a, b, _| !a | b),
];

pub(super) fn sop2(opcode: u16) -> Option<Opcode> {
    let (suffix, words) = sized(opcode);
    let (narrow, shift) = ([1, 1, 1], [2, 2, 1]);
    Some(match opcode {
        0 => plain("add_u32", narrow, |a, b, scc| carry(a + b, scc)),
        1 => plain("sub_u32", narrow, |a, b, scc| carry(a.wrapping_sub(b), scc)),
        2 => plain("add_i32", narrow, |a, b, scc| overflow(signed(a) + signed(b), scc)),
        3 => plain("sub_i32", narrow, |a, b, scc| overflow(signed(a) - signed(b), scc)),
        4 => plain("addc_u32", narrow, |a, b, scc| carry(a + b + u64::from(*scc), scc)),
        5 => plain("subb_u32", narrow, |a, b, scc| carry(a.wrapping_sub(b + u64::from(*scc)), scc)),
        6 => plain("min_i32", narrow, |a, b, scc| choose(signed(a) < signed(b), a, b, scc)),
        7 => plain("min_u32", narrow, |a, b, scc| choose(a < b, a, b, scc)),
        8 => plain("max_i32", narrow, |a, b, scc| choose(signed(a) > signed(b), a, b, scc)),
        9 => plain("max_u32", narrow, |a, b, scc| choose(a > b, a, b, scc)),
        10 | 11 => Opcode { suffix, ..plain("cselect", [words; 3], |a, b, scc| if *scc { a } else { b }) },
        12..28 => {
            let (name, compute) = BITWISE[opcode as usize / 2 - 6];
            Opcode { suffix, ..tested(name, [words; 3], compute) }
        }
        28 => tested("lshl_b32", narrow, |a, b, _| a << (b & 31)),
        29 => tested("lshl_b64", shift, |a, b, _| a << (b & 63)),
        30 => tested("lshr_b32", narrow, |a, b, _| a >> (b & 31)),
        31 => tested("lshr_b64", shift, |a, b, _| a >> (b & 63)),
        32 => tested("ashr_i32", narrow, |a, b, _| (signed(a) >> (b & 31)) as u64),
        33 => tested("ashr_i64", shift, |a, b, _| (a as i64 >> (b & 63)) as u64),
        34 => plain("bfm_b32", narrow, |a, b, _| ((1 << (a & 31)) - 1) << (b & 31)),
        35 => plain("bfm_b64", [2, 1, 1], |a, b, _| ((1 << (a & 63)) - 1) << (b & 63)),
        36 => plain("mul_i32", narrow, |a, b, _| a * b),
        37 => tested("bfe_u32", narrow, |a, b, _| extract(a >> (b & 31), b, false)),
        38 => tested("bfe_i32", narrow, |a, b, _| extract((signed(a) >> (b & 31)) as u64, b, true)),
        39 => tested("bfe_u64", shift, |a, b, _| extract(a >> (b & 63), b, false)),
        40 => tested("bfe_i64", shift, |a, b, _| extract((a as i64 >> (b & 63)) as u64, b, true)),
        42 => tested("absdiff_i32", narrow, |a, b, _| signed(a.wrapping_sub(b)).unsigned_abs()),
        44 => plain("mul_hi_u32", narrow, |a, b, _| (a * b) >> 32),
        45 => plain("mul_hi_i32", narrow, |a, b, _| ((signed(a) * signed(b)) >> 32) as u64),
        46 => plain("lshl1_add_u32", narrow, |a, b, scc| carry((a << 1) + b, scc)),
        47 => plain("lshl2_add_u32", narrow, |a, b, scc| carry((a << 2) + b, scc)),
        48 => plain("lshl3_add_u32", narrow, |a, b, scc| carry((a << 3) + b, scc)),
        49 => plain("lshl4_add_u32", narrow, |a, b, scc| carry((a << 4) + b, scc)),
        50 => plain("pack_ll_b32_b16", narrow, |a, b, _| a & 0xffff | b << 16),
        51 => plain("pack_lh_b32_b16", narrow, |a, b, _| a & 0xffff | b & !0xffff),
        52 => plain("pack_hh_b32_b16", narrow, |a, b, _| a >> 16 | b & !0xffff),
        _ => return None,
    })
}

pub(super) fn sop1(opcode: u16) -> Option<Opcode> {
    let (suffix, words) = sized(opcode);
    let (same, count) = ([words, words, 0], [1, words, 0]);
    Some(match opcode {
        0 | 1 => Opcode { suffix, ..plain("mov", same, |a, _, _| a) },
        2 | 3 => Opcode { suffix, ..updating("cmov", [words; 3], |a, old, scc| if *scc { a } else { old }) },
        4 | 5 => Opcode { suffix, ..tested("not", same, |a, _, _| !a) },
        6 | 7 => Opcode { suffix, ..tested("wqm", same, |a, _, _| replicate(quad_mask(a), 4)) },
        8 => plain("brev_b32", same, |a, _, _| a.reverse_bits() >> 32),
        9 => plain("brev_b64", same, |a, _, _| a.reverse_bits()),
        10 => tested("bcnt0_i32_b32", count, |a, _, _| (a as u32).count_zeros().into()),
        11 => tested("bcnt0_i32_b64", count, |a, _, _| a.count_zeros().into()),
        12 | 13 => Opcode { suffix, ..tested("bcnt1_i32", count, |a, _, _| a.count_ones().into()) },
        14 => plain("ff0_i32_b32", count, |a, _, _| position(a.trailing_ones(), 32)),
        15 => plain("ff0_i32_b64", count, |a, _, _| position(a.trailing_ones(), 64)),
        16 | 17 => Opcode { suffix, ..plain("ff1_i32", count, |a, _, _| position(a.trailing_zeros(), 64)) },
        18 => plain("flbit_i32_b32", count, |a, _, _| position((a as u32).leading_zeros(), 32)),
        19 => plain("flbit_i32_b64", count, |a, _, _| position(a.leading_zeros(), 64)),
        20 => plain("flbit_i32", count, |a, _, _| position((a as i32 ^ a as i32 >> 31).leading_zeros(), 32)),
        21 => plain("flbit_i32_i64", count, |a, _, _| position((a as i64 ^ a as i64 >> 63).leading_zeros(), 64)),
        22 => plain("sext_i32_i8", [1, 1, 0], |a, _, _| a as i8 as u64),
        23 => plain("sext_i32_i16", [1, 1, 0], |a, _, _| a as i16 as u64),
        24 => updating("bitset0_b32", [1, 1, 1], |a, old, _| old & !(1 << (a & 31))),
        25 => updating("bitset0_b64", [2, 1, 2], |a, old, _| old & !(1 << (a & 63))),
        26 => updating("bitset1_b32", [1, 1, 1], |a, old, _| old | 1 << (a & 31)),
        27 => updating("bitset1_b64", [2, 1, 2], |a, old, _| old | 1 << (a & 63)),
        40 | 41 => Opcode { suffix, ..tested("quadmask", same, |a, _, _| quad_mask(a)) },
        48 => tested("abs_i32", same, |a, _, _| signed(a).unsigned_abs()),
        55 => plain("bitreplicate_b64_b32", [2, 1, 0], |a, _, _| replicate(a, 2)),
        _ => return None,
    })
}

/// The SOP1 opcodes that combine an operand with EXEC, and whether the target gets the old EXEC or the new.
pub(super) fn exec_update(opcode: u16) -> Option<(Opcode, bool)> {
    let (index, saves_old) = match opcode {
        32..40 => (opcode - 32, true),
        51 | 52 => (opcode - 43, true),
        53 => (8, false),
        54 => (3, false),
        _ => return None,
    };
    let (name, compute) = BITWISE[index as usize];
    let suffix = if saves_old { "_saveexec_b64" } else { "_wrexec_b64" };
    Some((Opcode { suffix, ..tested(name, [2; 3], compute) }, saves_old))
}

pub(super) fn sopc(opcode: u16) -> Option<Opcode> {
    let compare = |suffix, words, compute| Opcode { suffix, ..plain("cmp", [0, words, words], compute) };
    let (equal, unequal): (Compute, Compute) = (|a, b, scc| set(a == b, scc), |a, b, scc| set(a != b, scc));
    Some(match opcode {
        0 => compare("_eq_i32", 1, equal),
        1 => compare("_lg_i32", 1, unequal),
        2 => compare("_gt_i32", 1, |a, b, scc| set(signed(a) > signed(b), scc)),
        3 => compare("_ge_i32", 1, |a, b, scc| set(signed(a) >= signed(b), scc)),
        4 => compare("_lt_i32", 1, |a, b, scc| set(signed(a) < signed(b), scc)),
        5 => compare("_le_i32", 1, |a, b, scc| set(signed(a) <= signed(b), scc)),
        6 => compare("_eq_u32", 1, equal),
        7 => compare("_lg_u32", 1, unequal),
        8 => compare("_gt_u32", 1, |a, b, scc| set(a > b, scc)),
        9 => compare("_ge_u32", 1, |a, b, scc| set(a >= b, scc)),
        10 => compare("_lt_u32", 1, |a, b, scc| set(a < b, scc)),
        11 => compare("_le_u32", 1, |a, b, scc| set(a <= b, scc)),
        12 => plain("bitcmp0_b32", [0, 1, 1], |a, b, scc| set(a >> (b & 31) & 1 == 0, scc)),
        13 => plain("bitcmp1_b32", [0, 1, 1], |a, b, scc| set(a >> (b & 31) & 1 == 1, scc)),
        14 => plain("bitcmp0_b64", [0, 2, 1], |a, b, scc| set(a >> (b & 63) & 1 == 0, scc)),
        15 => plain("bitcmp1_b64", [0, 2, 1], |a, b, scc| set(a >> (b & 63) & 1 == 1, scc)),
        18 => compare("_eq_u64", 2, equal),
        19 => compare("_lg_u64", 2, unequal),
        _ => return None,
    })
}

/// Each is another encoding's opcode with a constant of 16 bits. Says too whether that constant has a sign.
pub(super) fn sopk(opcode: u16) -> Option<(Opcode, bool)> {
    let opcode_with_register = match opcode {
        0 => Opcode { name: "movk", suffix: "_i32", ..sop1(0)? },
        1 => Opcode { name: "cmovk", suffix: "_i32", ..sop1(2)? },
        2..14 => Opcode { name: "cmpk", ..sopc(opcode - 2)? },
        14 => Opcode { name: "addk_i32", updates: true, ..sop2(2)? },
        15 => Opcode { name: "mulk_i32", updates: true, ..sop2(36)? },
        _ => return None,
    };
    Some((opcode_with_register, !(8..14).contains(&opcode)))
}
