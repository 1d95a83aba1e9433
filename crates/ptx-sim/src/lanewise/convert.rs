//! `cvt`.

use super::{OfBits, Value, of_bits, typed};
use crate::decode::{Decoder, Modifiers, unknown};
use crate::format::{F32, F64, Format, Rounding, TF32, TF32_UNUSED_BITS, relu, saturate};
use crate::program::Step;
use crate::registers::{Register, low_bits};
use crate::syntax::{Kind, Parsed, Type};

pub(super) fn decode(d: &mut Decoder, modifiers: &mut Modifiers) -> Parsed {
    if modifiers.take("tf32") {
        modifiers.require(&["f32"])?;
        let rounding =
            if modifiers.take("rna") { Some(Rounding::NearestAway) } else { modifiers.read(Rounding::named) };
        let convert = between_floats(TF32, F32, Some(rounding.ok_or_else(unknown)?), modifiers);
        return d.bitwise(32, &[32], Box::new(move |values| convert(values) << TF32_UNUSED_BITS));
    }
    let (to, from) = (modifiers.ty()?, modifiers.ty()?);
    if from.is_pair || to.is_pair && Format::of(from) != Some(F32) || to.bits.min(from.bits) < 8 {
        return Err(unknown());
    }
    let (target, source) = (d.operand()?, d.operand()?);
    let (target, source) = (d.as_target(target, to.register_bits(), true)?, d.as_source(source, from.bits, true)?);
    let convert: OfBits = match (Format::of(to), Format::of(from)) {
        (None, None) if modifiers.take("sat") => Box::new(move |[a, ..]| to.saturate(from.integer(a)) as u64),
        (None, None) => {
            d.emit(resize(target, to, source, from));
            return Ok(());
        }
        (None, Some(format)) => to_integer(to, format, modifiers)?,
        (Some(format), None) => from_integer(format, from, modifiers)?,
        (Some(to), Some(from)) => between_floats(to, from, modifiers.read(Rounding::named), modifiers),
    };
    let step = if to.is_pair {
        let both = move |[a, b, ..]: [u64; 4]| convert([a; 4]) << 16 | convert([b; 4]) & 0xffff;
        of_bits(target, &[source, d.source(32)?], Box::new(both))
    } else {
        of_bits(target, &[source], convert)
    };
    d.emit(step);
    Ok(())
}

/// Extends by the source's type, cuts to the result's, and extends by that to fill the register.
fn resize(target: Register, to: Type, source: Register, from: Type) -> Step {
    fn sized<A: Value, D: Value>(target: Register, source: Register, masks: [(u64, u64); 2]) -> Step {
        let extend = |value: u64, (all, sign): (u64, u64)| (value & all ^ sign).wrapping_sub(sign);
        typed(target, [source; 3], move |a: A, (), ()| D::of(extend(extend(a.bits(), masks[0]), masks[1])))
    }
    let masks = [from, to].map(|ty| (low_bits(ty.bits), u64::from(ty.kind == Kind::Signed) << (ty.bits - 1)));
    match (source.bits, target.bits) {
        (64, 64) => sized::<u64, u64>(target, source, masks),
        (_, 64) => sized::<u32, u64>(target, source, masks),
        _ => sized::<u32, u32>(target, source, masks),
    }
}

fn integer_rounding(modifiers: &mut Modifiers) -> Option<Rounding> {
    modifiers.read(|word| Rounding::named(word.strip_suffix('i')?))
}

fn to_integer(to: Type, from: Format, modifiers: &mut Modifiers) -> Parsed<OfBits> {
    let (rounding, ftz) = (integer_rounding(modifiers).ok_or_else(unknown)?, from == F32 && modifiers.take("ftz"));
    // It saturates anyway.
    modifiers.take("sat");
    let of_nan = if from == F64 || to.bits == 64 { to.integer(1 << (to.bits - 1)) } else { 0 };
    Ok(Box::new(move |[a, ..]| {
        let value = from.value(from.flush(a, ftz));
        (if value.is_nan() { of_nan } else { to.saturate(rounding.to_integer(value) as i128) }) as u64
    }))
}

fn from_integer(to: Format, from: Type, modifiers: &mut Modifiers) -> Parsed<OfBits> {
    let (rounding, saturates) = (modifiers.read(Rounding::named).ok_or_else(unknown)?, modifiers.take("sat"));
    // No integer is subnormal.
    modifiers.take("ftz");
    Ok(Box::new(move |[a, ..]| {
        let value = if saturates { from.integer(a).clamp(0, 1) } else { from.integer(a) };
        to.sum((value >> 32) as i64 as f64 * 4294967296.0, f64::from(value as u32), rounding)
    }))
}

fn between_floats(to: Format, from: Format, rounding: Option<Rounding>, modifiers: &mut Modifiers) -> OfBits {
    let (whole, rounding) = (integer_rounding(modifiers), rounding.unwrap_or(Rounding::Nearest));
    let [ftz, saturates, clips, stays_finite] = ["ftz", "sat", "relu", "satfinite"].map(|word| modifiers.take(word));
    Box::new(move |[a, ..]| {
        let value = from.value(from.flush(a, ftz && from == F32));
        let value = whole.map_or(value, |rounding| rounding.to_integer(value));
        let value = if saturates { saturate(value) } else { value };
        let bits = to.flush(to.round(if clips { relu(value) } else { value }, rounding), ftz && to == F32);
        if stays_finite { to.make_finite(bits) } else { bits }
    })
}
