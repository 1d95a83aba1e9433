//! What every `arith` and `math` op computes, on raw bits. Folding, constant evaluation and kernels all agree with it.
//!
//! A value is its bits, zero-extended to 64. Where MLIR leaves a case undefined, it has one meaning here:
//! `x / 0` and `x % 0` are 0, `MIN / -1` wraps, a shift by the width or more gives 0 (or the sign, for
//! `shrsi`), and a float converts to an integer by saturating, with NaN as 0.

use crate::small_float::SmallFloat;
use half::{bf16, f16};
use std::borrow::Cow;
use std::cmp::Ordering;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScalarType {
    /// From 1 to 64 bits.
    Int(u32),
    F16,
    BF16,
    F32,
    F64,
    Small(&'static SmallFloat),
}

impl ScalarType {
    pub fn bits(self) -> u32 {
        match self {
            Self::Int(bits) => bits,
            Self::F16 | Self::BF16 => 16,
            Self::F32 => 32,
            Self::F64 => 64,
            Self::Small(format) => format.bits.into(),
        }
    }

    fn mask(self) -> u64 {
        u64::MAX >> (64 - self.bits())
    }

    #[inline]
    fn decode(self, bits: u64) -> f64 {
        match self {
            Self::F32 => f32::from_bits(bits as u32).into(),
            Self::F16 => f16::from_bits(bits as u16).to_f32().into(),
            Self::BF16 => f32::from_bits((bits as u32) << 16).into(),
            Self::Small(format) => format.decode(bits),
            Self::F64 | Self::Int(_) => f64::from_bits(bits),
        }
    }

    #[inline]
    fn encode(self, value: f64) -> u64 {
        match self {
            Self::F64 => value.to_bits(),
            Self::Small(format) => format.encode(value),
            _ => self.narrow(value as f32, || value.abs().partial_cmp(&f64::from(value as f32).abs())),
        }
    }

    fn encode_int(self, value: i128) -> u64 {
        match self {
            Self::F64 | Self::Small(_) => self.encode(value as f64),
            _ => self.narrow(value as f32, || Some(value.abs().cmp(&(value as f32 as i128).abs()))),
        }
    }

    /// `excess` compares the exact magnitude with that of `nearest`. Making an inexact `f32` odd keeps a
    /// second rounding, to 16 bits, from taking it for a tie.
    #[inline]
    fn narrow(self, nearest: f32, excess: impl FnOnce() -> Option<Ordering>) -> u64 {
        if self == Self::F32 {
            return nearest.to_bits().into();
        }
        let odd = match excess() {
            Some(Ordering::Greater) => f32::from_bits(nearest.to_bits() | 1),
            Some(Ordering::Less) => f32::from_bits((nearest.to_bits() - 1) | 1),
            _ => nearest,
        };
        if self == Self::F16 { f16::from_f32(odd).to_bits().into() } else { bf16::from_f32(odd).to_bits().into() }
    }
}

/// One op on given types, found once and then applied to any number of values.
#[derive(Clone, Copy)]
pub struct ScalarOp {
    run: Run,
    types: Types,
    arity: usize,
}

#[derive(Clone, Copy)]
struct Types {
    first: ScalarType,
    last: ScalarType,
    result: ScalarType,
}

type Run = fn(Types, &[&[u64]], &mut [u64]);

impl ScalarOp {
    /// `name` is MLIR's, such as `arith.addf`; a comparison's ends in its predicate, as in `arith.cmpi slt`.
    /// The types must be ones that the op takes. `None` for an unknown name or too wide an integer.
    pub fn find(name: &str, operands: &[ScalarType], result: ScalarType) -> Option<Self> {
        let types = Types { first: *operands.first()?, last: *operands.last()?, result };
        let fits = operands.len() <= 3 && operands.iter().chain([&result]).all(|ty| (1..=64).contains(&ty.bits()));
        let run = shortcut(name, types).or_else(|| semantics(&for_type(name, result))).filter(|_| fits)?;
        Some(Self { run, types, arity: operands.len() })
    }

    pub fn apply(&self, operands: &[u64]) -> u64 {
        let slices: [&[u64]; 3] = std::array::from_fn(|index| operands.get(index..=index).unwrap_or_default());
        let mut result = [0];
        self.apply_all(&slices[..operands.len()], &mut result);
        result[0]
    }

    /// Applies the op place by place. Each operand is as long as `results`.
    pub fn apply_all(&self, operands: &[&[u64]], results: &mut [u64]) {
        assert!(operands.len() == self.arity && operands.iter().all(|operand| operand.len() == results.len()));
        (self.run)(self.types, operands, results);
    }
}

/// Not every small float has a sign bit that may be changed freely, so those change their sign by value.
fn for_type(name: &str, result: ScalarType) -> Cow<'_, str> {
    match (name, result) {
        ("arith.negf" | "math.absf" | "math.copysign", ScalarType::Small(_)) => format!("{name} by value").into(),
        _ => name.into(),
    }
}

/// What is done to whole weights, without the table's detour through `f64`. The results are the same.
fn shortcut(name: &str, types: Types) -> Option<Run> {
    fn each(operands: &[&[u64]], results: &mut [u64], op: impl Fn(f32, f32) -> u32) {
        let pairs = operands[0].iter().zip(operands[operands.len() - 1]);
        for (result, (&a, &b)) in results.iter_mut().zip(pairs) {
            *result = op(f32::from_bits(a as u32), f32::from_bits(b as u32)).into();
        }
    }
    use ScalarType::{BF16, F16, F32};
    Some(match (name, types.first, types.result) {
        ("arith.addf", F32, F32) => |_, from, to| each(from, to, |a, b| (a + b).to_bits()),
        ("arith.mulf", F32, F32) => |_, from, to| each(from, to, |a, b| (a * b).to_bits()),
        ("arith.truncf", F32, BF16) => |_, from, to| each(from, to, |a, _| bf16::from_f32(a).to_bits().into()),
        ("arith.truncf", F32, F16) => |_, from, to| each(from, to, |a, _| f16::from_f32(a).to_bits().into()),
        _ => return None,
    })
}

/// Reads a value's bits as the number that an op means by them.
trait FromBits {
    fn from_bits(ty: ScalarType, bits: u64) -> Self;
}

trait IntoBits {
    fn into_bits(self, ty: ScalarType) -> u64;
}

macro_rules! conversions {
    ($($number:ty: |$ty:ident, $value:ident| $read:expr, $write:expr;)*) => {$(
        impl FromBits for $number {
            #[inline]
            fn from_bits($ty: ScalarType, $value: u64) -> Self {
                $read
            }
        }

        impl IntoBits for $number {
            #[inline]
            fn into_bits(self, $ty: ScalarType) -> u64 {
                let $value = self;
                $write
            }
        }
    )*};
}

conversions! {
    u64: |ty, value| value & ty.mask(), value & ty.mask();
    i64: |ty, value| (value << (64 - ty.bits())) as i64 >> (64 - ty.bits()), value as u64 & ty.mask();
    // Rounding the f64 result of + - * / or sqrt to a narrower format gives that format's own result.
    f64: |ty, value| ty.decode(value), ty.encode(value);
    bool: |_ty, value| value & 1 != 0, value.into();
}

/// Declares the table. A row names its operands with the numbers that they are read as; `$types` is in scope.
macro_rules! semantics {
    ($types:ident; $($($name:literal)|+ ($($operand:ident: $number:ty),+) => $result:expr;)*) => {
        fn semantics(name: &str) -> Option<Run> {
            Some(match name {
                $($($name)|+ => |$types, operands, results| {
                    let &[$($operand),+] = operands else { panic!("wrong number of operands") };
                    $(let $operand = &$operand[..results.len()];)+
                    for (place, result) in results.iter_mut().enumerate() {
                        // Only the first operand's type ever differs from the others'.
                        let mut ty = $types.first;
                        $(let $operand = <$number as FromBits>::from_bits(
                            std::mem::replace(&mut ty, $types.last),
                            $operand[place],
                        );)+
                        *result = IntoBits::into_bits($result, $types.result);
                    }
                },)*
                _ => return None,
            })
        }
    };
}

semantics! { types;
    "arith.addi"(a: u64, b: u64) => a.wrapping_add(b);
    "arith.subi"(a: u64, b: u64) => a.wrapping_sub(b);
    "arith.muli"(a: u64, b: u64) => a.wrapping_mul(b);
    "arith.shli"(a: u64, b: u64) => if b < 64 { a << b } else { 0 };
    "arith.shrui"(a: u64, b: u64) => if b < 64 { a >> b } else { 0 };
    "arith.shrsi"(a: i64, b: u64) => a >> b.min(63);
    "arith.divsi"(a: i64, b: i64) => signed_division(a, b, Ordering::Equal);
    "arith.ceildivsi"(a: i64, b: i64) => signed_division(a, b, Ordering::Greater);
    "arith.floordivsi"(a: i64, b: i64) => signed_division(a, b, Ordering::Less);
    "arith.divui"(a: u64, b: u64) => a.checked_div(b).unwrap_or(0);
    "arith.ceildivui"(a: u64, b: u64) => if b == 0 { 0 } else { a.div_ceil(b) };
    "arith.remsi"(a: i64, b: i64) => a.checked_rem(b).unwrap_or(0);
    "arith.remui"(a: u64, b: u64) => a.checked_rem(b).unwrap_or(0);
    "arith.andi"(a: u64, b: u64) => a & b;
    "arith.ori"(a: u64, b: u64) => a | b;
    "arith.xori"(a: u64, b: u64) => a ^ b;
    "arith.maxsi"(a: i64, b: i64) => a.max(b);
    "arith.maxui"(a: u64, b: u64) => a.max(b);
    "arith.minsi"(a: i64, b: i64) => a.min(b);
    "arith.minui"(a: u64, b: u64) => a.min(b);
    "arith.addf"(a: f64, b: f64) => a + b;
    "arith.subf"(a: f64, b: f64) => a - b;
    "arith.mulf"(a: f64, b: f64) => a * b;
    "arith.divf"(a: f64, b: f64) => a / b;
    "arith.remf"(a: f64, b: f64) => libm::fmod(a, b);
    "arith.maximumf"(a: f64, b: f64) => if a.is_nan() || b.is_nan() { f64::NAN } else { larger(a, b) };
    "arith.minimumf"(a: f64, b: f64) => if a.is_nan() || b.is_nan() { f64::NAN } else { -larger(-a, -b) };
    "arith.maxnumf"(a: f64, b: f64) => larger(a, b);
    "arith.minnumf"(a: f64, b: f64) => -larger(-a, -b);
    "arith.negf"(a: u64) => a ^ sign_bit(types);
    "arith.extsi" | "arith.index_cast"(a: i64) => a;
    "arith.extui" | "arith.index_castui" | "arith.trunci" | "arith.bitcast"(a: u64) => a;
    "arith.extf" | "arith.truncf"(a: f64) => a;
    "arith.sitofp"(a: i64) => types.result.encode_int(a.into());
    "arith.uitofp"(a: u64) => types.result.encode_int(a.into());
    "arith.fptosi"(a: f64) => {
        let most = (types.result.mask() >> 1) as i64;
        (a as i64).clamp(-most - 1, most)
    };
    "arith.fptoui"(a: f64) => (a as u64).min(types.result.mask());
    "arith.select"(condition: bool, a: u64, b: u64) => if condition { a } else { b };
    "arith.cmpi eq"(a: u64, b: u64) => a == b;
    "arith.cmpi ne"(a: u64, b: u64) => a != b;
    "arith.cmpi slt"(a: i64, b: i64) => a < b;
    "arith.cmpi sle"(a: i64, b: i64) => a <= b;
    "arith.cmpi sgt"(a: i64, b: i64) => a > b;
    "arith.cmpi sge"(a: i64, b: i64) => a >= b;
    "arith.cmpi ult"(a: u64, b: u64) => a < b;
    "arith.cmpi ule"(a: u64, b: u64) => a <= b;
    "arith.cmpi ugt"(a: u64, b: u64) => a > b;
    "arith.cmpi uge"(a: u64, b: u64) => a >= b;
    "arith.cmpf false"(_a: u64, _b: u64) => false;
    "arith.cmpf oeq"(a: f64, b: f64) => a == b;
    "arith.cmpf ogt"(a: f64, b: f64) => a > b;
    "arith.cmpf oge"(a: f64, b: f64) => a >= b;
    "arith.cmpf olt"(a: f64, b: f64) => a < b;
    "arith.cmpf ole"(a: f64, b: f64) => a <= b;
    "arith.cmpf one"(a: f64, b: f64) => a.partial_cmp(&b).is_some_and(Ordering::is_ne);
    "arith.cmpf ord"(a: f64, b: f64) => a.partial_cmp(&b).is_some();
    "arith.cmpf ueq"(a: f64, b: f64) => a.partial_cmp(&b).is_none_or(Ordering::is_eq);
    "arith.cmpf ugt"(a: f64, b: f64) => a.partial_cmp(&b).is_none_or(Ordering::is_gt);
    "arith.cmpf uge"(a: f64, b: f64) => a.partial_cmp(&b).is_none_or(Ordering::is_ge);
    "arith.cmpf ult"(a: f64, b: f64) => a.partial_cmp(&b).is_none_or(Ordering::is_lt);
    "arith.cmpf ule"(a: f64, b: f64) => a.partial_cmp(&b).is_none_or(Ordering::is_le);
    "arith.cmpf une"(a: f64, b: f64) => a != b;
    "arith.cmpf uno"(a: f64, b: f64) => a.partial_cmp(&b).is_none();
    "arith.cmpf true"(_a: u64, _b: u64) => true;
    "math.absf"(a: u64) => a & !sign_bit(types);
    "math.absi"(a: i64) => a.wrapping_abs();
    "math.ceil"(a: f64) => a.ceil();
    "math.floor"(a: f64) => a.floor();
    "math.round"(a: f64) => a.round();
    "math.roundeven"(a: f64) => a.round_ties_even();
    "math.trunc"(a: f64) => a.trunc();
    "math.copysign"(a: u64, b: u64) => a & !sign_bit(types) | b & sign_bit(types);
    "arith.negf by value"(a: f64) => -a;
    "math.absf by value"(a: f64) => a.abs();
    "math.copysign by value"(a: f64, b: f64) => a.copysign(b);
    "math.sqrt"(a: f64) => a.sqrt();
    "math.rsqrt"(a: f64) => 1.0 / a.sqrt();
    "math.cbrt"(a: f64) => libm::cbrt(a);
    "math.fma"(a: f64, b: f64, c: f64) => match types.result {
        ScalarType::F32 => libm::fmaf(a as f32, b as f32, c as f32).into(),
        _ => libm::fma(a, b, c),
    };
    "math.exp"(a: f64) => libm::exp(a);
    "math.exp2"(a: f64) => libm::exp2(a);
    "math.expm1"(a: f64) => libm::expm1(a);
    "math.log"(a: f64) => libm::log(a);
    "math.log2"(a: f64) => libm::log2(a);
    "math.log10"(a: f64) => libm::log10(a);
    "math.log1p"(a: f64) => libm::log1p(a);
    "math.powf"(a: f64, b: f64) => libm::pow(a, b);
    // A large power loses its lowest bit as a float, and that bit decides the sign.
    "math.fpowi"(a: f64, b: i64) => libm::pow(a.abs(), b as f64).copysign(if b % 2 == 0 { 1.0 } else { a });
    "math.ipowi"(a: i64, b: i64) => integer_power(a, b);
    "math.sin"(a: f64) => libm::sin(a);
    "math.cos"(a: f64) => libm::cos(a);
    "math.tan"(a: f64) => libm::tan(a);
    "math.asin"(a: f64) => libm::asin(a);
    "math.acos"(a: f64) => libm::acos(a);
    "math.atan"(a: f64) => libm::atan(a);
    "math.atan2"(a: f64, b: f64) => libm::atan2(a, b);
    "math.sinh"(a: f64) => libm::sinh(a);
    "math.cosh"(a: f64) => libm::cosh(a);
    "math.tanh"(a: f64) => libm::tanh(a);
    "math.asinh"(a: f64) => libm::asinh(a);
    "math.acosh"(a: f64) => if a < 1.0 { f64::NAN } else { libm::acosh(a) };
    "math.atanh"(a: f64) => libm::atanh(a);
    "math.erf"(a: f64) => libm::erf(a);
    "math.erfc"(a: f64) => libm::erfc(a);
    "math.isnan"(a: f64) => a.is_nan();
    "math.isinf"(a: f64) => a.is_infinite();
    "math.isfinite"(a: f64) => a.is_finite();
    "math.ctlz"(a: u64) => u64::from(a.leading_zeros() - (64 - types.first.bits()));
    "math.cttz"(a: u64) => u64::from(a.trailing_zeros().min(types.first.bits()));
    "math.ctpop"(a: u64) => u64::from(a.count_ones());
}

fn sign_bit(types: Types) -> u64 {
    1 << (types.result.bits() - 1)
}

/// Rounds up for `Greater`, down for `Less` and towards zero for `Equal`.
fn signed_division(dividend: i64, divisor: i64, rounding: Ordering) -> i64 {
    if divisor == 0 {
        return 0;
    }
    let fraction = (dividend.wrapping_rem(divisor).signum() * divisor.signum()).cmp(&0);
    dividend.wrapping_div(divisor) + if fraction == rounding { rounding as i64 } else { 0 }
}

/// Ignores a NaN, and puts +0 above -0.
fn larger(a: f64, b: f64) -> f64 {
    if b.is_nan() || a > b || (a == b && a.is_sign_positive()) { a } else { b }
}

/// A negative power is one over the positive power, rounded towards zero.
fn integer_power(base: i64, power: i64) -> i64 {
    if power < 0 && base.unsigned_abs() != 1 {
        return 0;
    }
    let multiply = |product: i64, bit: u32| {
        product.wrapping_mul(product).wrapping_mul(if power >> bit & 1 == 1 { base } else { 1 })
    };
    (0..64 - power.leading_zeros()).rev().fold(1, multiply)
}
