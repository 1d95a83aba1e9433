//! Comparisons. The low bits of an opcode say which of less, equal, greater and unordered make it true.

use crate::Arch;
use crate::valu::op::{Form, Op, op};

const FLOAT_RELATIONS: [&str; 16] =
    ["f", "lt", "eq", "le", "gt", "lg", "ge", "o", "u", "nge", "nlg", "ngt", "nle", "neq", "nlt", "tru"];
const INTEGER_RELATIONS: [&str; 8] = ["f", "lt", "eq", "le", "gt", "ne", "ge", "t"];

pub fn find(opcode: u16, _: Arch) -> Option<Op> {
    let is_unsigned = opcode & 8 != 0;
    let op = match opcode {
        0x10 | 0x11 => op!(f32(a: RawF32, classes: U32) -> Mask => is_in(a.into(), 8, 23, classes)),
        0x12 | 0x13 => op!(f64(a: RawF64, classes: U32) -> Mask => is_in(a, 11, 52, classes)),
        0x14 | 0x15 => op!(f16(a: RawF16, classes: U32) -> Mask => is_in(a.into(), 5, 10, classes)),
        0x20..0x40 => singles().halved(),
        0x40..0x60 => singles(),
        0x60..0x80 => op!(f64(a: F64, b: F64; variant) -> Mask => holds(a, b, variant)),
        0xa0..0xc0 if is_unsigned => op!(u16(a: U16, b: U16; variant) -> Mask => holds(a, b, variant)),
        0xa0..0xc0 => op!(i16(a: I16, b: I16; variant) -> Mask => holds(a, b, variant)),
        0xc0..0xe0 if is_unsigned => op!(u32(a: U32, b: U32; variant) -> Mask => holds(a, b, variant)),
        0xc0..0xe0 => op!(i32(a: I32, b: I32; variant) -> Mask => holds(a, b, variant)),
        0xe0..0x100 if is_unsigned => op!(u64(a: U64, b: U64; variant) -> Mask => holds(a, b, variant)),
        0xe0..0x100 => op!(i64(a: I64, b: I64; variant) -> Mask => holds(a, b, variant)),
        _ => return None,
    };
    let (relation, outcomes, sets_exec) = match usize::from(opcode) {
        code @ ..0x20 => ("class", 0, code & 1 != 0),
        code @ ..0x80 => (FLOAT_RELATIONS[code % 16], code % 16, code & 16 != 0),
        code => (INTEGER_RELATIONS[code % 8], code % 8, code & 16 != 0),
    };
    let (stem, form) = if sets_exec { ("cmpx", Form::SetsExec) } else { ("cmp", Form::Plain) };
    let name = format!("{stem}_{relation}_{}", op.name);
    Some(op.named(&name).with(form).variant(outcomes as u8))
}

fn singles() -> Op {
    op!(f32(a: F32, b: F32; variant) -> Mask => holds(a, b, variant))
}

#[inline(always)]
fn holds<T: PartialOrd>(a: T, b: T, outcomes: u8) -> bool {
    let (less, equal, greater) = (a < b, a == b, a > b);
    let counts = |outcome: u8| outcomes >> outcome & 1 != 0;
    less & counts(0) | equal & counts(1) | greater & counts(2) | !(less | equal | greater) & counts(3)
}

/// The classes are: signalling and quiet NaN, then infinite, normal, denormal and zero, negative and back up.
#[inline(always)]
fn is_in(bits: u64, exponent_bits: u32, mantissa_bits: u32, classes: u32) -> bool {
    let (mantissa, highest) = (bits & ((1 << mantissa_bits) - 1), (1 << exponent_bits) - 1);
    let size = match bits >> mantissa_bits & highest {
        0 => u32::from(mantissa != 0),
        exponent if exponent < highest => 2,
        _ if mantissa == 0 => 3,
        _ => return classes >> (mantissa >> (mantissa_bits - 1)) & 1 != 0,
    };
    let class = if bits >> (exponent_bits + mantissa_bits) == 0 { 6 + size } else { 5 - size };
    classes >> class & 1 != 0
}
