//! Arithmetic on integers, bits and predicates.

use super::{OfBits, of_bits};
use crate::decode::{Decoder, Modifiers, unknown};
use crate::registers::low_bits;
use crate::syntax::{Kind, Parsed, Type};
use tilery_sim_core::memory::POISON;

/// The manual leaves the result of a division by zero to the machine.
const UNSPECIFIED: i128 = POISON as i128 * 0x1_0000_0001;

pub(super) fn decode(decoder: &mut Decoder, name: &str, ty: Type, modifiers: &mut Modifiers) -> Parsed {
    let part = if matches!(name, "mul" | "mad" | "madc") { modifiers.one_of(&["lo", "hi", "wide"]) } else { None };
    let sets_carry = modifiers.take("cc");
    if sets_carry || matches!(name, "addc" | "subc" | "madc") {
        return with_carry(decoder, name, part, ty, sets_carry);
    }
    let is_typed = !ty.is_pair && modifiers.is_empty();
    let typed = if is_typed { frequent(decoder, name, part.unwrap_or_default(), ty) } else { None };
    typed.unwrap_or_else(|| other(decoder, name, part, ty, modifiers))
}

fn frequent(d: &mut Decoder, name: &str, part: &str, ty: Type) -> Option<Parsed> {
    macro_rules! signless {
        ($t:ty) => {
            match (name, part) {
                ("add", _) => return Some(d.binary(<$t>::wrapping_add)),
                ("sub", _) => return Some(d.binary(<$t>::wrapping_sub)),
                ("neg", _) => return Some(d.unary(<$t>::wrapping_neg)),
                ("mul", "lo") => return Some(d.binary(<$t>::wrapping_mul)),
                ("mad", "lo") => return Some(d.ternary(|a: $t, b: $t, c: $t| a.wrapping_mul(b).wrapping_add(c))),
                ("shl", _) => return Some(d.binary(<$t>::unbounded_shl)),
                _ => logical!($t),
            }
        };
    }
    macro_rules! logical {
        ($t:ty) => {
            match name {
                "and" => return Some(d.binary(|a: $t, b: $t| a & b)),
                "or" => return Some(d.binary(|a: $t, b: $t| a | b)),
                "xor" => return Some(d.binary(|a: $t, b: $t| a ^ b)),
                "not" => return Some(d.unary(|a: $t| !a)),
                _ => {}
            }
        };
    }
    macro_rules! ordered {
        ($t:ty $(, $wide:ty)?) => {
            Some(match (name, part) {
                ("shr", _) => d.binary(<$t>::unbounded_shr),
                ("min", _) => d.binary(<$t>::min),
                ("max", _) => d.binary(<$t>::max),
                $(
                    ("mul", "wide") => d.binary(|a: $t, b: $t| <$wide>::from(a).wrapping_mul(b.into())),
                    ("mul", "hi") => d.binary(|a: $t, b: $t| (<$wide>::from(a).wrapping_mul(b.into()) >> <$t>::BITS) as $t),
                    ("mad", "wide") => {
                        d.ternary(|a: $t, b: $t, c: $wide| <$wide>::from(a).wrapping_mul(b.into()).wrapping_add(c))
                    }
                )?
                _ => return None,
            })
        };
    }
    match ty.bits {
        1 => logical!(bool),
        16 => signless!(u16),
        32 => signless!(u32),
        64 => signless!(u64),
        _ => {}
    }
    match (ty.kind == Kind::Signed, ty.bits) {
        (false, 16) => ordered!(u16, u32),
        (false, 32) => ordered!(u32, u64),
        (false, 64) => ordered!(u64),
        (true, 16) => ordered!(i16, i32),
        (true, 32) => ordered!(i32, i64),
        (true, 64) => ordered!(i64),
        _ => None,
    }
}

fn other(d: &mut Decoder, name: &str, part: Option<&str>, ty: Type, modifiers: &mut Modifiers) -> Parsed {
    let bits = ty.bits;
    // The operands are numbers of the instruction's type.
    macro_rules! numbers {
        (|$($operand:ident),*| $result:expr) => {
            d.elementwise(ty, [$(stringify!($operand)),*].len(), Box::new(move |[$($operand),*, ..]| {
                $(let $operand = ty.integer($operand);)*
                $result as u64
            }))
        };
    }
    match (name, part) {
        _ if bits < 16 => Err(unknown()),
        ("add", _) if modifiers.take("sat") => numbers!(|a, b| ty.saturate(a + b)),
        ("sub", _) if modifiers.take("sat") => numbers!(|a, b| ty.saturate(a - b)),
        ("min", _) if modifiers.take("relu") => numbers!(|a, b| a.min(b).max(0)),
        ("max", _) if modifiers.take("relu") => numbers!(|a, b| a.max(b).max(0)),
        ("add", _) => numbers!(|a, b| a + b),
        ("min", _) => numbers!(|a, b| a.min(b)),
        ("max", _) => numbers!(|a, b| a.max(b)),
        _ if ty.is_pair => Err(unknown()),
        ("mul", Some("hi")) => numbers!(|a, b| a.wrapping_mul(b) >> bits),
        ("mad", Some("hi")) => numbers!(|a, b, c| (a.wrapping_mul(b) >> bits) + c),
        ("div", _) => numbers!(|a, b| a.checked_div(b).unwrap_or(UNSPECIFIED)),
        ("rem", _) => numbers!(|a, b| a.checked_rem(b).unwrap_or(UNSPECIFIED)),
        ("abs", _) => numbers!(|a| a.unsigned_abs()),
        ("sad", _) => numbers!(|a, b, c| (a - b).abs() + c),
        ("cnot", _) => numbers!(|a| a == 0),
        ("brev", _) => numbers!(|a| (a as u64).reverse_bits() >> (64 - bits)),
        ("popc", _) => d.bitwise(32, &[bits], Box::new(|[a, ..]| a.count_ones().into())),
        ("clz", _) => d.bitwise(32, &[bits], Box::new(move |[a, ..]| (a.leading_zeros() - (64 - bits)).into())),
        ("bfind", _) => d.bitwise(32, &[bits], find_bit(ty, modifiers.take("shiftamt"))),
        ("bfe", _) => d.bitwise(bits, &[bits, 32, 32], Box::new(move |[a, b, c, _]| extract_field(ty, a, b, c))),
        ("bfi", _) => d.bitwise(bits, &[bits, bits, 32, 32], Box::new(insert_field)),
        _ if bits != 32 => Err(unknown()),
        ("prmt", _) => d.ternary(permute),
        ("lop3", _) => d.bitwise(32, &[32; 4], Box::new(look_up)),
        ("dp4a", _) => d.bitwise(32, &[32; 3], dot_product([ty, modifiers.ty()?])),
        ("shf" | "szext" | "bmsk", _) => {
            let clamps = modifiers.one_of(&["clamp", "wrap"]).ok_or_else(unknown)? == "clamp";
            let count = move |value: u64| if clamps { value.min(32) } else { value % 32 } as u32;
            match name {
                "shf" if modifiers.take("l") => {
                    d.bitwise(32, &[32; 3], Box::new(move |[a, b, c, _]| (b << 32 | a) << count(c) >> 32))
                }
                "shf" if modifiers.take("r") => {
                    d.bitwise(32, &[32; 3], Box::new(move |[a, b, c, _]| (b << 32 | a) >> count(c)))
                }
                "szext" => {
                    d.bitwise(32, &[32; 2], Box::new(move |[a, b, ..]| extract_field(ty, a, 0, count(b).into())))
                }
                "bmsk" => d.bitwise(32, &[32; 2], Box::new(move |[a, b, ..]| low_bits(count(b)) << count(a))),
                _ => Err(unknown()),
            }
        }
        _ => Err(unknown()),
    }
}

fn find_bit(ty: Type, is_shift_amount: bool) -> OfBits {
    Box::new(move |[a, ..]| match ty.integer(a).max(!ty.integer(a)).checked_ilog2() {
        Some(position) if is_shift_amount => (ty.bits - 1 - position).into(),
        position => position.unwrap_or(u32::MAX).into(),
    })
}

fn extract_field(ty: Type, value: u64, start: u64, length: u64) -> u64 {
    let shifted = ty.integer(value).unbounded_shr(start as u32 & 0xff) as u64;
    match length as u32 & 0xff {
        0 => 0,
        length => Type { bits: length.min(64), ..ty }.integer(shifted) as u64,
    }
}

fn insert_field([field, base, start, length]: [u64; 4]) -> u64 {
    let (start, length) = (start as u32 & 0xff, length as u32 & 0xff);
    let mask = low_bits(length).unbounded_shl(start);
    base & !mask | field.unbounded_shl(start) & mask
}

fn permute(low: u32, high: u32, selectors: u32) -> u32 {
    let bytes = (u64::from(high) << 32 | u64::from(low)).to_le_bytes();
    u32::from_le_bytes([0, 4, 8, 12].map(|shift| {
        let byte = bytes[selectors as usize >> shift & 7];
        if selectors >> shift & 8 == 0 { byte } else { (byte as i8 >> 7) as u8 }
    }))
}

fn look_up([a, b, c, table]: [u64; 4]) -> u64 {
    let matching = |value: u64, bit: u64| if bit == 0 { !value } else { value };
    let entries = (0..8).filter(|entry| table >> entry & 1 == 1);
    entries.fold(0, |bits, entry| bits | matching(a, entry & 4) & matching(b, entry & 2) & matching(c, entry & 1))
}

fn dot_product(types: [Type; 2]) -> OfBits {
    let [left, right] = types.map(|ty| Type { bits: 8, ..ty });
    Box::new(move |[a, b, c, _]| {
        let products = [0, 8, 16, 24].map(|shift| left.integer(a >> shift) * right.integer(b >> shift));
        c.wrapping_add(products.iter().sum::<i128>() as u64)
    })
}

/// Sums that read the carry flag, set it, or both.
fn with_carry(d: &mut Decoder, name: &str, part: Option<&str>, ty: Type, sets_carry: bool) -> Parsed {
    let (bits, subtracts) = (ty.bits, name.starts_with("sub"));
    let product_shift = match (name.strip_suffix('c').unwrap_or(name), part) {
        ("add" | "sub", None) => None,
        ("mad", Some("lo")) => Some(0),
        ("mad", Some("hi")) => Some(bits),
        _ => return Err(unknown()),
    };
    let (target, a, b) = (d.target(bits)?, d.source(bits)?, d.source(bits)?);
    let c = if product_shift.is_some() { d.source(bits)? } else { b };
    let (carry, result) = (d.carry(), d.temporary(bits));
    let sources = [a, b, c, if name.ends_with('c') { carry } else { d.constant(0, 1) }];
    let exact = move |[a, b, c, carry]: [u64; 4]| {
        let product = |shift: u32| (ty.integer(a).wrapping_mul(ty.integer(b)) >> shift) as u64 & low_bits(bits);
        let (first, rest) = (i128::from(product_shift.map_or(a, product)), i128::from(c) + i128::from(carry));
        if subtracts { first - rest } else { first + rest }
    };
    d.emit(of_bits(result, &sources, Box::new(move |values| exact(values) as u64)));
    if sets_carry {
        d.emit(of_bits(carry, &sources, Box::new(move |values| (exact(values) >> bits != 0).into())));
    }
    d.emit(super::moves::copy(target, result));
    Ok(())
}
