//! Moves, selections, and conversions of addresses.

use super::{of_bits, typed};
use crate::access::window_of;
use crate::decode::{Decoder, Modifiers, unknown};
use crate::program::Step;
use crate::registers::Register;
use crate::syntax::{Operand, Parsed, Space, Type};

pub(super) fn copy(target: Register, source: Register) -> Step {
    match target.bits {
        64 => typed(target, [source; 3], |a: u64, (), ()| a),
        _ => typed(target, [source; 3], |a: u32, (), ()| a),
    }
}

pub(super) fn decode(d: &mut Decoder, name: &str, ty: Type, modifiers: &mut Modifiers) -> Parsed {
    match (name, ty.register_bits()) {
        ("mov", bits) => mov(d, bits),
        ("selp", 16) => d.ternary(|a: u16, b: u16, c: bool| if c { a } else { b }),
        ("selp", 32) => d.ternary(|a: u32, b: u32, c: bool| if c { a } else { b }),
        ("selp", 64) => d.ternary(|a: u64, b: u64, c: bool| if c { a } else { b }),
        ("cvta", 64) => {
            let window = modifiers.read(Space::named).and_then(window_of).ok_or_else(unknown)?;
            let change = if modifiers.take("to") { window.wrapping_neg() } else { window };
            let (target, source) = (d.target(64)?, source_and_offset(d, 64)?);
            d.emit(moved(target, source, change));
            Ok(())
        }
        _ => Err(unknown()),
    }
}

/// A value, or the address of a variable with an offset.
fn source_and_offset(d: &mut Decoder, bits: u32) -> Parsed<(Register, u64)> {
    match d.operand()? {
        Operand::Offset(name, offset) => Ok((d.as_source(&Operand::Name(name), bits, false)?, *offset)),
        operand => Ok((d.as_source(operand, bits, false)?, 0)),
    }
}

fn moved(target: Register, (source, offset): (Register, u64), change: u64) -> Step {
    match offset.wrapping_add(change) {
        0 => copy(target, source),
        change => of_bits(target, &[source], Box::new(move |[a, ..]| a.wrapping_add(change))),
    }
}

fn mov(d: &mut Decoder, bits: u32) -> Parsed {
    let count = |index| d.peek(index).map_or(1, |operand| operand.elements().len());
    match (count(0), count(1)) {
        (1, 1) => {
            let (target, source) = (d.target(bits)?, source_and_offset(d, bits)?);
            d.emit(moved(target, source, 0));
        }
        (1, count @ (2 | 4)) if bits >= 16 => {
            let part = bits / count as u32;
            let (target, sources) = (d.target(bits)?, d.sources(count, part, false)?);
            d.emit(match sources[..] {
                [low, high] if part == 16 => {
                    typed(target, [low, high, high], |low: u16, high: u16, ()| u32::from(low) | u32::from(high) << 16)
                }
                _ => {
                    let join = move |parts: [u64; 4]| parts.iter().rev().fold(0, |whole, next| whole << part | next);
                    of_bits(target, &sources, Box::new(join))
                }
            });
        }
        (count @ (2 | 4), 1) if bits >= 16 => {
            let part = bits / count as u32;
            let (targets, source) = (d.targets(count, part, false)?, d.source(bits)?);
            for (target, start) in targets.into_iter().zip((0..).step_by(part as usize)) {
                let word = Register { row: source.row + start / 32, bits: 32 };
                d.emit(typed(target, [word; 3], move |word: u32, (), ()| word >> (start % 32)));
            }
        }
        _ => return Err(unknown()),
    }
    Ok(())
}
