//! Floating-point arithmetic. Approximate instructions give the nearest value, within their limits of range.

use super::OfBits;
use crate::decode::{Decoder, Modifiers, unknown};
use crate::format::{F32, F64, Format, Rounding, relu, saturate};
use crate::syntax::{Parsed, Type};
use tilery_sim_core::floats::{fma, power_of_two};

pub(super) fn decode(d: &mut Decoder, name: &str, ty: Type, format: Format, modifiers: &mut Modifiers) -> Parsed {
    let rounds = matches!(name, "add" | "sub" | "mul" | "fma" | "mad" | "div" | "rcp" | "sqrt");
    let rounding = if rounds { modifiers.read(Rounding::named) } else { None };
    if format == F32
        && rounding.is_none_or(|rounding| rounding == Rounding::Nearest)
        && modifiers.is_empty()
        && let Some(decoded) = frequent(d, name)
    {
        return decoded;
    }
    if name == "testp" {
        return d.bitwise(1, &[ty.bits], test(format, modifiers)?);
    }
    let ftz = modifiers.take("ftz");
    let (operands, function) = function(name, format, rounding, ftz, modifiers)?;
    let limit = match name {
        "add" | "sub" | "mul" | "fma" | "mad" if modifiers.take("sat") => Some(saturate as fn(f64) -> f64),
        "fma" if modifiers.take("relu") => Some(relu as fn(f64) -> f64),
        _ => None,
    };
    let whole = move |values: [u64; 4]| {
        let result = format.flush(function(values.map(|bits| format.flush(bits, ftz))), ftz);
        limit.map_or(result, |limit| format.round(limit(format.value(result)), Rounding::Nearest))
    };
    d.elementwise(ty, operands, Box::new(whole))
}

#[inline(always)]
fn canonical(value: f32) -> f32 {
    if value.is_nan() { f32::from_bits(0x7fff_ffff) } else { value }
}

fn frequent(d: &mut Decoder, name: &str) -> Option<Parsed> {
    Some(match name {
        "add" => d.binary(|a: f32, b: f32| canonical(a + b)),
        "sub" => d.binary(|a: f32, b: f32| canonical(a - b)),
        "mul" => d.binary(|a: f32, b: f32| canonical(a * b)),
        "div" => d.binary(|a: f32, b: f32| canonical(a / b)),
        "fma" => d.ternary(|a, b, c| canonical(fma(a, b, c))),
        _ => return None,
    })
}

/// The count of an instruction's operands, and its result for one element.
fn function(
    name: &str,
    format: Format,
    rounding: Option<Rounding>,
    ftz: bool,
    modifiers: &mut Modifiers,
) -> Parsed<(usize, OfBits)> {
    let is_approximate = rounding.is_none() && modifiers.take("approx");
    let mode = rounding.unwrap_or(Rounding::Nearest);
    // The operands are numbers, and the result is bits.
    macro_rules! exact {
        (|$($operand:ident),*| $result:expr) => {
            ([$(stringify!($operand)),*].len(), Box::new(move |[$($operand),*, ..]: [u64; 4]| {
                $(let $operand = format.value($operand);)*
                $result
            }) as OfBits)
        };
    }
    // An f64 has enough digits that rounding a product, quotient or root of smaller formats twice does no harm.
    macro_rules! rounded {
        (|$($operand:ident),*| $result:expr) => { exact!(|$($operand),*| format.round($result, mode)) };
    }
    // These approximations in f64 read and write only the high word.
    let coarse = |value: f64| f64::from_bits(value.to_bits() >> 32 << 32);
    Ok(match (name, is_approximate) {
        ("add", false) => exact!(|a, b| format.sum(a, b, mode)),
        ("sub", false) => exact!(|a, b| format.sum(a, -b, mode)),
        _ if format == F64 && mode != Rounding::Nearest => return Err(unknown()),
        ("mul", false) => rounded!(|a, b| a * b),
        ("fma" | "mad", false) if format == F64 => rounded!(|a, b, c| a.mul_add(b, c)),
        ("fma" | "mad", false) => exact!(|a, b, c| format.sum(a * b, c, mode)),
        ("div", false) if rounding.is_some() || modifiers.take("full") => rounded!(|a, b| a / b),
        ("div", true) => rounded!(|a, b| if b.abs() > power_of_two(126) { a * 0f64.copysign(b) } else { a / b }),
        ("rcp", true) if format == F64 => rounded!(|a| coarse(1.0 / coarse(a))),
        ("rsqrt", true) if format == F64 && ftz => rounded!(|a| coarse(1.0 / coarse(a).sqrt())),
        ("rcp", _) => rounded!(|a| 1.0 / a),
        ("sqrt", _) => rounded!(|a| a.sqrt()),
        ("rsqrt", true) => rounded!(|a| 1.0 / a.sqrt()),
        ("ex2", true) => rounded!(|a| a.exp2()),
        ("lg2", true) => rounded!(|a| a.log2()),
        ("sin", true) => rounded!(|a| a.sin()),
        ("cos", true) => rounded!(|a| a.cos()),
        ("tanh", true) => rounded!(|a| a.tanh()),
        ("min" | "max", false) => {
            let (is_max, keeps_nan) = (name == "max", modifiers.take("NaN"));
            rounded!(|a, b| extreme(a, b, is_max, keeps_nan))
        }
        ("neg", false) => (1, Box::new(move |[a, ..]| a ^ format.sign())),
        ("abs", false) => (1, Box::new(move |[a, ..]| a & !format.sign())),
        ("copysign", false) => (2, Box::new(move |[a, b, ..]| a & format.sign() | b & !format.sign())),
        _ => return Err(unknown()),
    })
}

/// Negative zero is below zero.
fn extreme(a: f64, b: f64, is_max: bool, keeps_nan: bool) -> f64 {
    let takes_first = match (a.is_nan(), b.is_nan()) {
        (false, false) => a.total_cmp(&b).is_gt() == is_max,
        (is_first_nan, _) => is_first_nan == keeps_nan,
    };
    if takes_first { a } else { b }
}

fn test(format: Format, modifiers: &mut Modifiers) -> Parsed<OfBits> {
    let holds = modifiers.read(|class| -> Option<fn(f64, bool) -> bool> {
        Some(match class {
            "finite" => |value, _| value.is_finite(),
            "infinite" => |value, _| value.is_infinite(),
            "number" => |value, _| !value.is_nan(),
            "notanumber" => |value, _| value.is_nan(),
            // The manual counts zeros as normal.
            "normal" => |value, is_subnormal| value.is_finite() && !is_subnormal,
            "subnormal" => |_, is_subnormal| is_subnormal,
            _ => return None,
        })
    });
    let holds = holds.ok_or_else(unknown)?;
    Ok(Box::new(move |[a, ..]| holds(format.value(a), format.is_subnormal(a)).into()))
}
