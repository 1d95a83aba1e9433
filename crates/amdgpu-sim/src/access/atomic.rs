//! What atomics compute.

use crate::wave::Lanes;
use half::{bf16, f16};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Atomic {
    Swap,
    /// Stores the first operand if memory holds the second.
    CompareSwap,
    CompareSwapFloat,
    Add,
    Sub,
    ReverseSub,
    Increment,
    Decrement,
    MinSigned,
    MaxSigned,
    MinUnsigned,
    MaxUnsigned,
    And,
    Or,
    Xor,
    /// Clears the bits of the first operand, and sets those of the second.
    MaskOr,
    AddFloat,
    MinFloat,
    MaxFloat,
    AddTwoF16,
    AddTwoBf16,
}

impl Atomic {
    pub fn has_two_operands(self) -> bool {
        matches!(self, Atomic::CompareSwap | Atomic::CompareSwapFloat | Atomic::MaskOr)
    }

    /// Gives a lane the `old` value of memory in exchange for its operands, and returns the new value.
    pub fn exchange(self, old: u64, bytes: u32, data: &mut [Lanes], lane: usize) -> u64 {
        let is_wide = bytes == 8;
        let operand = |first: usize| {
            u64::from(data[first][lane]) | if is_wide { u64::from(data[first + 1][lane]) << 32 } else { 0 }
        };
        let new = self.apply(old, operand(0), operand(2), is_wide);
        (data[0][lane], data[1][lane]) = (old as u32, (old >> 32) as u32);
        new
    }

    fn apply(self, old: u64, a: u64, b: u64, is_wide: bool) -> u64 {
        let signed = |value: u64| if is_wide { value as i64 } else { i64::from(value as i32) };
        let float = |bits: u64| if is_wide { f64::from_bits(bits) } else { f32::from_bits(bits as u32).into() };
        let bits = |value: f64| if is_wide { value.to_bits() } else { (value as f32).to_bits().into() };
        let halves = |add: fn(u16, u16) -> u16| {
            u64::from(add(old as u16, a as u16)) | u64::from(add((old >> 16) as u16, (a >> 16) as u16)) << 16
        };
        let replace_if = |condition: bool| if condition { a } else { old };
        let replace_float_if = |order: std::cmp::Ordering| {
            replace_if(!float(a).is_nan() && (float(old).is_nan() || float(a).total_cmp(&float(old)) == order))
        };
        match self {
            Atomic::Swap => a,
            Atomic::CompareSwap => replace_if(old == b),
            Atomic::CompareSwapFloat => replace_if(float(old) == float(b)),
            Atomic::Add => old.wrapping_add(a),
            Atomic::Sub => old.wrapping_sub(a),
            Atomic::ReverseSub => a.wrapping_sub(old),
            Atomic::Increment if old >= a => 0,
            Atomic::Increment => old + 1,
            Atomic::Decrement if old == 0 || old > a => a,
            Atomic::Decrement => old - 1,
            Atomic::MinSigned => replace_if(signed(a) < signed(old)),
            Atomic::MaxSigned => replace_if(signed(a) > signed(old)),
            Atomic::MinUnsigned => old.min(a),
            Atomic::MaxUnsigned => old.max(a),
            Atomic::And => old & a,
            Atomic::Or => old | a,
            Atomic::Xor => old ^ a,
            Atomic::MaskOr => old & !a | b,
            Atomic::AddFloat => bits(float(old) + float(a)),
            Atomic::MinFloat => replace_float_if(std::cmp::Ordering::Less),
            Atomic::MaxFloat => replace_float_if(std::cmp::Ordering::Greater),
            Atomic::AddTwoF16 => halves(|a, b| (f16::from_bits(a) + f16::from_bits(b)).to_bits()),
            Atomic::AddTwoBf16 => halves(|a, b| (bf16::from_bits(a) + bf16::from_bits(b)).to_bits()),
        }
    }
}
