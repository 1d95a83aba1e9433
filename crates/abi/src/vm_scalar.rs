//! What the vm's scalar instructions compute, for the interpreter and for constant folding alike.
//!
//! A value is its bits in a `u64`. Results of 32 bits are zero-extended; the upper half of such an operand is ignored.
//! The meanings are those of IREE's runtime on x86-64: integers wrap, shift counts are masked, `cmp.ne.*.o` holds for
//! a NaN, and casts from floats round and then wrap. Functions of f32 are computed in f64 and then rounded.

use std::cmp::Ordering;

use libm::Libm;

use crate::isa::Op;

trait Bits {
    fn unpack(bits: u64) -> Self;
    fn pack(self) -> u64;
}

macro_rules! bits {
    ($($type:ty: |$bits:ident| $unpack:expr, |$value:ident| $pack:expr;)*) => {$(
        impl Bits for $type {
            #[inline(always)]
            fn unpack($bits: u64) -> Self { $unpack }
            #[inline(always)]
            fn pack(self) -> u64 { let $value = self; $pack }
        }
    )*};
}

bits! {
    bool: |bits| bits as u32 != 0, |value| value.into();
    u32: |bits| bits as u32, |value| value.into();
    i32: |bits| bits as i32, |value| (value as u32).into();
    u64: |bits| bits, |value| value;
    i64: |bits| bits as i64, |value| value as u64;
    f32: |bits| f32::from_bits(bits as u32), |value| value.to_bits().into();
    f64: |bits| f64::from_bits(bits), |value| value.to_bits();
}

const TWO_TO_THE_63: f64 = -(i64::MIN as f64);

/// Rounds half away from zero. A NaN, and a number that does not fit, give the least `i64`.
fn signed(value: f64) -> i64 {
    if value.abs() < TWO_TO_THE_63 { value.round() as i64 } else { i64::MIN }
}

/// The bits of [`signed`], but for the numbers that only a `u64` holds.
fn unsigned(value: f64) -> u64 {
    if (TWO_TO_THE_63..2.0 * TWO_TO_THE_63).contains(&value) { value as u64 } else { signed(value) as u64 }
}

/// Whether [`evaluate`] knows `op`: it computes a primitive from at most three primitive registers.
pub fn is_scalar(op: Op) -> bool {
    evaluate(op, [1; 3]).is_some()
}

/// The result of `op` on its operands in encoding order; unused ones are ignored.
/// `None` for an integer division by zero, and for an op that is not scalar.
#[inline(always)]
pub fn evaluate(op: Op, operands: [u64; 3]) -> Option<u64> {
    use Op::*;
    macro_rules! apply {
        (|$a:ident: $type:ty $(, $b:ident $(, $c:ident)?)?| $result:expr) => {{
            let $a = <$type>::unpack(operands[0]);
            $(let $b = <$type>::unpack(operands[1]); $(let $c = <$type>::unpack(operands[2]);)?)?
            $result.pack()
        }};
    }
    Some(match op {
        ConstI32Zero | ConstI64Zero | ConstF32Zero | ConstF64Zero => 0,
        SelectI32 | SelectF32 => apply!(|a: u32, b, c| if a != 0 { b } else { c }),
        SelectI64 | SelectF64 => apply!(|a: u64, b, c| if bool::unpack(a) { b } else { c }),

        TruncI32I8 | ExtI8I32U => apply!(|a: u32| a & 0xFF),
        TruncI32I16 | ExtI16I32U => apply!(|a: u32| a & 0xFFFF),
        TruncI64I32 | ExtI32I64U | BitcastI32F32 | BitcastF32I32 => apply!(|a: u32| a),
        BitcastI64F64 | BitcastF64I64 => operands[0],
        ExtI8I32S => apply!(|a: i32| i32::from(a as i8)),
        ExtI16I32S => apply!(|a: i32| i32::from(a as i16)),
        ExtI32I64S => apply!(|a: i32| i64::from(a)),
        TruncF64F32 => apply!(|a: f64| a as f32),
        ExtF32F64 => apply!(|a: f32| f64::from(a)),

        AddI32 => apply!(|a: u32, b| a.wrapping_add(b)),
        SubI32 => apply!(|a: u32, b| a.wrapping_sub(b)),
        MulI32 => apply!(|a: u32, b| a.wrapping_mul(b)),
        DivI32S => apply!(|a: i32, b| a.wrapping_div((b != 0).then_some(b)?)),
        DivI32U => apply!(|a: u32, b| a.checked_div(b)?),
        RemI32S => apply!(|a: i32, b| a.wrapping_rem((b != 0).then_some(b)?)),
        RemI32U => apply!(|a: u32, b| a.checked_rem(b)?),
        MinI32S => apply!(|a: i32, b| a.min(b)),
        MinI32U => apply!(|a: u32, b| a.min(b)),
        MaxI32S => apply!(|a: i32, b| a.max(b)),
        MaxI32U => apply!(|a: u32, b| a.max(b)),
        AndI32 => apply!(|a: u32, b| a & b),
        OrI32 => apply!(|a: u32, b| a | b),
        XorI32 => apply!(|a: u32, b| a ^ b),
        ShlI32 => apply!(|a: u32, b| a.wrapping_shl(b)),
        ShrI32S => apply!(|a: i32, b| a.wrapping_shr(b as u32)),
        ShrI32U => apply!(|a: u32, b| a.wrapping_shr(b)),
        CmpEqI32 => apply!(|a: u32, b| a == b),
        CmpNeI32 => apply!(|a: u32, b| a != b),
        CmpLtI32S => apply!(|a: i32, b| a < b),
        CmpLtI32U => apply!(|a: u32, b| a < b),
        FmaI32 => apply!(|a: u32, b, c| a.wrapping_mul(b).wrapping_add(c)),
        AbsI32 => apply!(|a: i32| a.wrapping_abs()),
        NotI32 => apply!(|a: u32| !a),
        CtlzI32 => apply!(|a: u32| a.leading_zeros()),
        CmpNzI32 => apply!(|a: u32| a != 0),

        AddI64 => apply!(|a: u64, b| a.wrapping_add(b)),
        SubI64 => apply!(|a: u64, b| a.wrapping_sub(b)),
        MulI64 => apply!(|a: u64, b| a.wrapping_mul(b)),
        DivI64S => apply!(|a: i64, b| a.wrapping_div((b != 0).then_some(b)?)),
        DivI64U => apply!(|a: u64, b| a.checked_div(b)?),
        RemI64S => apply!(|a: i64, b| a.wrapping_rem((b != 0).then_some(b)?)),
        RemI64U => apply!(|a: u64, b| a.checked_rem(b)?),
        MinI64S => apply!(|a: i64, b| a.min(b)),
        MinI64U => apply!(|a: u64, b| a.min(b)),
        MaxI64S => apply!(|a: i64, b| a.max(b)),
        MaxI64U => apply!(|a: u64, b| a.max(b)),
        AndI64 => apply!(|a: u64, b| a & b),
        OrI64 => apply!(|a: u64, b| a | b),
        XorI64 => apply!(|a: u64, b| a ^ b),
        ShlI64 => apply!(|a: u64, b| a.wrapping_shl(b as u32)),
        ShrI64S => apply!(|a: i64, b| a.wrapping_shr(b as u32)),
        ShrI64U => apply!(|a: u64, b| a.wrapping_shr(b as u32)),
        CmpEqI64 => apply!(|a: u64, b| a == b),
        CmpNeI64 => apply!(|a: u64, b| a != b),
        CmpLtI64S => apply!(|a: i64, b| a < b),
        CmpLtI64U => apply!(|a: u64, b| a < b),
        FmaI64 => apply!(|a: u64, b, c| a.wrapping_mul(b).wrapping_add(c)),
        AbsI64 => apply!(|a: i64| a.wrapping_abs()),
        NotI64 => apply!(|a: u64| !a),
        CtlzI64 => apply!(|a: u64| a.leading_zeros()),
        CmpNzI64 => apply!(|a: u64| a != 0),

        AddF32 => apply!(|a: f32, b| a + b),
        SubF32 => apply!(|a: f32, b| a - b),
        MulF32 => apply!(|a: f32, b| a * b),
        DivF32 => apply!(|a: f32, b| a / b),
        RemF32 => apply!(|a: f32, b| Libm::<f32>::remainder(a, b)),
        MinF32 => apply!(|a: f32, b| if b < a { b } else { a }),
        MaxF32 => apply!(|a: f32, b| if a < b { b } else { a }),
        Atan2F32 => apply!(|a: f32, b| libm::atan2(a.into(), b.into()) as f32),
        PowF32 => apply!(|a: f32, b| libm::pow(a.into(), b.into()) as f32),
        FmaF32 => apply!(|a: f32, b, c| a * b + c),
        AbsF32 => apply!(|a: f32| a.abs()),
        NegF32 => apply!(|a: f32| -a),
        CeilF32 => apply!(|a: f32| a.ceil()),
        FloorF32 => apply!(|a: f32| a.floor()),
        RoundF32 => apply!(|a: f32| a.round()),
        SqrtF32 => apply!(|a: f32| a.sqrt()),
        RsqrtF32 => apply!(|a: f32| 1.0 / a.sqrt()),
        AtanF32 => apply!(|a: f32| libm::atan(a.into()) as f32),
        CosF32 => apply!(|a: f32| libm::cos(a.into()) as f32),
        SinF32 => apply!(|a: f32| libm::sin(a.into()) as f32),
        ExpF32 => apply!(|a: f32| libm::exp(a.into()) as f32),
        Exp2F32 => apply!(|a: f32| libm::exp2(a.into()) as f32),
        Expm1F32 => apply!(|a: f32| libm::expm1(a.into()) as f32),
        LogF32 => apply!(|a: f32| libm::log(a.into()) as f32),
        Log10F32 => apply!(|a: f32| libm::log10(a.into()) as f32),
        Log1pF32 => apply!(|a: f32| libm::log1p(a.into()) as f32),
        Log2F32 => apply!(|a: f32| libm::log2(a.into()) as f32),
        TanhF32 => apply!(|a: f32| libm::tanh(a.into()) as f32),
        ErfF32 => apply!(|a: f32| libm::erf(a.into()) as f32),
        RoundF32Even => apply!(|a: f32| if a == -0.5 { 0.0 } else { a.round_ties_even() }),
        CmpNanF32 => apply!(|a: f32| a.is_nan()),
        CmpEqF32O => apply!(|a: f32, b| a == b),
        CmpEqF32U => apply!(|a: f32, b| a.partial_cmp(&b).is_none_or(Ordering::is_eq)),
        CmpNeF32O | CmpNeF32U => apply!(|a: f32, b| a != b),
        CmpLtF32O => apply!(|a: f32, b| a < b),
        CmpLtF32U => apply!(|a: f32, b| a.partial_cmp(&b).is_none_or(Ordering::is_lt)),
        CmpLteF32O => apply!(|a: f32, b| a <= b),
        CmpLteF32U => apply!(|a: f32, b| a.partial_cmp(&b).is_none_or(Ordering::is_le)),
        CastSi32F32 => apply!(|a: i32| a as f32),
        CastF32Si32 => apply!(|a: f32| signed(a.into()) as i32),
        CastUi32F32 => apply!(|a: u32| a as f32),
        CastF32Ui32 => apply!(|a: f32| signed(a.into()) as u32),
        CastSi64F32 => apply!(|a: i64| a as f32),
        CastF32Si64 => apply!(|a: f32| signed(a.into())),
        CastUi64F32 => apply!(|a: u64| a as f32),
        CastF32Ui64 => apply!(|a: f32| unsigned(a.into())),

        AddF64 => apply!(|a: f64, b| a + b),
        SubF64 => apply!(|a: f64, b| a - b),
        MulF64 => apply!(|a: f64, b| a * b),
        DivF64 => apply!(|a: f64, b| a / b),
        RemF64 => apply!(|a: f64, b| Libm::<f64>::remainder(a, b)),
        MinF64 => apply!(|a: f64, b| if b < a { b } else { a }),
        MaxF64 => apply!(|a: f64, b| if a < b { b } else { a }),
        Atan2F64 => apply!(|a: f64, b| Libm::<f64>::atan2(a, b)),
        PowF64 => apply!(|a: f64, b| Libm::<f64>::pow(a, b)),
        FmaF64 => apply!(|a: f64, b, c| a * b + c),
        AbsF64 => apply!(|a: f64| a.abs()),
        NegF64 => apply!(|a: f64| -a),
        CeilF64 => apply!(|a: f64| a.ceil()),
        FloorF64 => apply!(|a: f64| a.floor()),
        RoundF64 => apply!(|a: f64| a.round()),
        SqrtF64 => apply!(|a: f64| a.sqrt()),
        RsqrtF64 => apply!(|a: f64| 1.0 / a.sqrt()),
        AtanF64 => apply!(|a: f64| Libm::<f64>::atan(a)),
        CosF64 => apply!(|a: f64| Libm::<f64>::cos(a)),
        SinF64 => apply!(|a: f64| Libm::<f64>::sin(a)),
        // The `libm` crate's exp(1) is not the nearest number to e.
        ExpF64 => apply!(|a: f64| a.exp()),
        Exp2F64 => apply!(|a: f64| Libm::<f64>::exp2(a)),
        Expm1F64 => apply!(|a: f64| Libm::<f64>::expm1(a)),
        LogF64 => apply!(|a: f64| Libm::<f64>::log(a)),
        Log10F64 => apply!(|a: f64| Libm::<f64>::log10(a)),
        Log1pF64 => apply!(|a: f64| Libm::<f64>::log1p(a)),
        Log2F64 => apply!(|a: f64| Libm::<f64>::log2(a)),
        TanhF64 => apply!(|a: f64| Libm::<f64>::tanh(a)),
        ErfF64 => apply!(|a: f64| Libm::<f64>::erf(a)),
        RoundF64Even => apply!(|a: f64| if a == -0.5 { 0.0 } else { a.round_ties_even() }),
        CmpNanF64 => apply!(|a: f64| a.is_nan()),
        CmpEqF64O => apply!(|a: f64, b| a == b),
        CmpEqF64U => apply!(|a: f64, b| a.partial_cmp(&b).is_none_or(Ordering::is_eq)),
        CmpNeF64O | CmpNeF64U => apply!(|a: f64, b| a != b),
        CmpLtF64O => apply!(|a: f64, b| a < b),
        CmpLtF64U => apply!(|a: f64, b| a.partial_cmp(&b).is_none_or(Ordering::is_lt)),
        CmpLteF64O => apply!(|a: f64, b| a <= b),
        CmpLteF64U => apply!(|a: f64, b| a.partial_cmp(&b).is_none_or(Ordering::is_le)),
        CastSi32F64 => apply!(|a: i32| a as f64),
        CastF64Si32 => apply!(|a: f64| signed(a) as i32),
        CastUi32F64 => apply!(|a: u32| a as f64),
        CastF64Ui32 => apply!(|a: f64| signed(a) as u32),
        CastSi64F64 => apply!(|a: i64| a as f64),
        CastF64Si64 => apply!(|a: f64| signed(a)),
        CastUi64F64 => apply!(|a: u64| a as f64),
        CastF64Ui64 => apply!(|a: f64| unsigned(a)),

        _ => return None,
    })
}
