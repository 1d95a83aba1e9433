//! The types of a tensor's elements.

use crate::error::{Error, Result, error};
use std::str::FromStr;
use std::{fmt, slice};
use tilery_abi::hal::element::{self, BOOLEAN, BRAIN_FLOAT, COMPLEX, IEEE_FLOAT, INTEGER, SIGNED, UNSIGNED};

/// The type of a tensor's elements. It displays and parses as MLIR spells it: `f32`, `i64`, `ui8`, `i1`,
/// `si4`, `f8E4M3FN`. Those without a constant here are made by parsing.
///
/// MLIR's plain integers have no sign: `i8` goes wherever `si8` or `ui8` does, and the reverse.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ElementType(pub(crate) u32);

macro_rules! element_types {
    ($($name:ident $text:literal $kind:ident $bits:literal $($rust:ty)?,)*) => {
        impl ElementType {
            $(#[doc = $text] pub const $name: Self = Self(element::code($kind, $bits));)*
        }
        $($(
            impl sealed::Plain for $rust {}
            impl Element for $rust {
                const TYPE: ElementType = ElementType::$name;
            }
        )?)*
    };
}

element_types! {
    BOOL "`i1`: one byte, 0 or 1." BOOLEAN 8,
    I8 "`si8`" SIGNED 8 i8,
    I16 "`si16`" SIGNED 16 i16,
    I32 "`si32`" SIGNED 32 i32,
    I64 "`si64`" SIGNED 64 i64,
    U8 "`ui8`" UNSIGNED 8 u8,
    U16 "`ui16`" UNSIGNED 16 u16,
    U32 "`ui32`" UNSIGNED 32 u32,
    U64 "`ui64`" UNSIGNED 64 u64,
    F16 "`f16`" IEEE_FLOAT 16,
    BF16 "`bf16`" BRAIN_FLOAT 16,
    F32 "`f32`" IEEE_FLOAT 32 f32,
    F64 "`f64`" IEEE_FLOAT 64 f64,
    COMPLEX_F32 "`complex<f32>`" COMPLEX 64,
    COMPLEX_F64 "`complex<f64>`" COMPLEX 128,
}

mod sealed {
    /// Has no padding, and every pattern of bits is a value.
    pub trait Plain {}
}

/// A Rust number that a tensor can hold.
pub trait Element: sealed::Plain + Copy {
    /// The type of a tensor of such numbers.
    const TYPE: ElementType;
}

#[allow(unsafe_code)]
pub(crate) fn bytes_of<T: Element>(elements: &[T]) -> &[u8] {
    // SAFETY: an `Element` has no padding.
    unsafe { slice::from_raw_parts(elements.as_ptr().cast(), size_of_val(elements)) }
}

impl ElementType {
    /// The bytes that one element takes in a [`Tensor`](crate::Tensor): a power of two, with the value in the low bits.
    pub fn size(self) -> usize {
        usize::from(self.bits()).div_ceil(8).next_power_of_two()
    }

    /// Whether the types are equal, or integers of one width of which one has no sign.
    pub fn matches(self, other: Self) -> bool {
        let signless =
            matches!((self.kind(), other.kind()), (INTEGER, SIGNED | UNSIGNED) | (SIGNED | UNSIGNED, INTEGER));
        self == other || (signless && self.bits() == other.bits())
    }

    /// One of the kinds of `tilery_abi::hal::element`.
    #[doc(hidden)]
    pub fn kind(self) -> u8 {
        (self.0 >> 24) as u8
    }

    #[doc(hidden)]
    pub fn bits(self) -> u8 {
        self.0 as u8
    }
}

impl FromStr for ElementType {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let unknown = || error!("'{name}' is not an element type, such as f32, f16, bf16, f8E4M3FN, i64, ui8 or i1");
        element::from_name(name).map(Self).ok_or_else(unknown)
    }
}

impl fmt::Display for ElementType {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&element::name(self.0).unwrap_or_else(|| format!("*{:08X}", self.0)))
    }
}

impl fmt::Debug for ElementType {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
