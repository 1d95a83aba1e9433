//! `setp` and `set`.

use super::{Value, of_bits, typed};
use crate::decode::{Decoder, Modifiers, unknown};
use crate::format::{F32, Format, Rounding};
use crate::program::Step;
use crate::registers::Register;
use crate::syntax::{Kind, Parsed, Type};

/// Whether a comparison holds if the first operand is less, equal, greater, or either is a NaN.
#[derive(Clone, Copy)]
struct Comparison([bool; 4]);

impl Comparison {
    fn named(name: &str) -> Option<Comparison> {
        let (ordered, is_unordered) = name.strip_suffix('u').map_or((name, name == "nan"), |ordered| (ordered, true));
        let (less, equal, greater) = match ordered {
            "eq" => (false, true, false),
            "ne" => (true, false, true),
            "lt" | "lo" => (true, false, false),
            "le" | "ls" => (true, true, false),
            "gt" | "hi" => (false, false, true),
            "ge" | "hs" => (false, true, true),
            "num" => (true, true, true),
            "nan" => (false, false, false),
            _ => return None,
        };
        Some(Comparison([less, equal, greater, is_unordered]))
    }

    #[inline(always)]
    fn holds<T: PartialOrd>(self, a: T, b: T) -> bool {
        let (Comparison([less, equal, greater, unordered]), found) = (self, [a < b, a == b, a > b]);
        found[0] & less | found[1] & equal | found[2] & greater | !(found[0] | found[1] | found[2]) & unordered
    }

    /// Compares the elements that start at bit `shift`.
    fn step(self, target: Register, [a, b]: [Register; 2], ty: Type, ftz: bool, shift: u32) -> Step {
        fn of<T: Value + PartialOrd>(comparison: Comparison, target: Register, [a, b]: [Register; 2]) -> Step {
            typed(target, [a, b, b], move |a: T, b: T, ()| comparison.holds(a, b))
        }
        let step = match (Format::of(ty), ty.kind == Kind::Signed, ty.bits) {
            (Some(F32), ..) if !ftz => of::<f32>,
            (Some(format), ..) => {
                let value = move |bits: u64| format.value(format.flush(bits >> shift, ftz));
                return of_bits(target, &[a, b], Box::new(move |[a, b, ..]| self.holds(value(a), value(b)).into()));
            }
            (_, false, 16) => of::<u16>,
            (_, false, 32) => of::<u32>,
            (_, false, _) => of::<u64>,
            (_, true, 16) => of::<i16>,
            (_, true, 32) => of::<i32>,
            (_, true, _) => of::<i64>,
        };
        step(self, target, [a, b])
    }
}

pub(super) fn decode(d: &mut Decoder, name: &str, first_type: Type, modifiers: &mut Modifiers) -> Parsed {
    let is_set = name == "set";
    let ty = if is_set { modifiers.ty()? } else { first_type };
    let comparison = modifiers.read(Comparison::named).ok_or_else(unknown)?;
    let ftz = Format::of(ty).is_some() && modifiers.take("ftz");
    if ty.bits < 16 || ty.is_pair && Format::of(ty).is_none() {
        return Err(unknown());
    }
    let (target, second_target) = d.target_and_predicate(if is_set { first_type.register_bits() } else { 1 })?;
    let sources = [d.source(ty.register_bits())?, d.source(ty.register_bits())?];
    // The result for each value of the comparison (bit 0) and of the predicate (bit 1).
    let (table, (condition, is_negated)) = match modifiers.one_of(&["and", "or", "xor"]) {
        None if !is_set && second_target.is_none() => {
            d.emit(comparison.step(target, sources, ty, ftz, 0));
            return Ok(());
        }
        None => (0b1010, (d.constant(0, 1), false)),
        Some("and") => (0b1000, d.condition()?),
        Some("or") => (0b1110, d.condition()?),
        Some(_) => (0b0110, d.condition()?),
    };
    let combine = move |holds: bool, condition: bool| {
        table >> (u32::from(holds) | u32::from(condition != is_negated) << 1) & 1u32 == 1
    };
    let (low, high) = (d.temporary(1), d.temporary(1));
    d.emit(comparison.step(low, sources, ty, ftz, 0));
    if ty.is_pair {
        d.emit(comparison.step(high, sources, ty, ftz, 16));
    } else if second_target.is_some() {
        d.emit(typed(high, [low; 3], |holds: bool, (), ()| !holds));
    }
    if is_set {
        let truth = Format::of(first_type).map_or(u64::MAX, |format| format.round(1.0, Rounding::Nearest));
        let value = move |holds: u64, condition: u64| if combine(holds == 1, condition == 1) { truth } else { 0 };
        let result = move |[low, high, condition, _]: [u64; 4]| match ty.is_pair {
            true => value(low, condition) & 0xffff | value(high, condition) << 16,
            false => value(low, condition),
        };
        d.emit(of_bits(target, &[low, high, condition], Box::new(result)));
        return Ok(());
    }
    let combined = |target, holds| typed(target, [holds, condition, condition], move |a, b, ()| combine(a, b));
    // Either result may be the predicate that both read.
    d.emit(combined(if second_target.is_some() { low } else { target }, low));
    if let Some(second_target) = second_target {
        d.emit(combined(second_target, high));
        d.emit(super::moves::copy(target, low));
    }
    Ok(())
}
