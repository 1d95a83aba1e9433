//! The types that files give their entries.

use crate::error::{Error, Result, error, quoted};
use std::fmt;
use std::str::FromStr;
use tilery_abi::hal::element;

/// A storage type that puts several values into a block of bytes, as ggml's quantised types do.
#[derive(Debug, PartialEq, Eq)]
pub struct BlockFormat {
    pub name: &'static str,
    pub values: usize,
    pub bytes: usize,
    /// Its number in GGUF.
    pub(crate) ggml: Option<u32>,
}

const fn ggml(number: u32, name: &'static str, values: usize, bytes: usize) -> BlockFormat {
    BlockFormat { name, values, bytes, ggml: Some(number) }
}

pub(crate) static BLOCK_FORMATS: &[BlockFormat] = &[
    ggml(2, "Q4_0", 32, 18),
    ggml(3, "Q4_1", 32, 20),
    ggml(6, "Q5_0", 32, 22),
    ggml(7, "Q5_1", 32, 24),
    ggml(8, "Q8_0", 32, 34),
    ggml(9, "Q8_1", 32, 36),
    ggml(10, "Q2_K", 256, 84),
    ggml(11, "Q3_K", 256, 110),
    ggml(12, "Q4_K", 256, 144),
    ggml(13, "Q5_K", 256, 176),
    ggml(14, "Q6_K", 256, 210),
    ggml(15, "Q8_K", 256, 292),
    ggml(16, "IQ2_XXS", 256, 66),
    ggml(17, "IQ2_XS", 256, 74),
    ggml(18, "IQ3_XXS", 256, 98),
    ggml(19, "IQ1_S", 256, 50),
    ggml(20, "IQ4_NL", 32, 18),
    ggml(21, "IQ3_S", 256, 110),
    ggml(22, "IQ2_S", 256, 82),
    ggml(23, "IQ4_XS", 256, 136),
    ggml(29, "IQ1_M", 256, 56),
    ggml(34, "TQ1_0", 256, 54),
    ggml(35, "TQ2_0", 256, 66),
    ggml(39, "MXFP4", 32, 17),
    ggml(40, "NVFP4", 64, 36),
    ggml(41, "Q1_0", 128, 18),
    // safetensors packs these, whereas a tensor of them gives each a byte.
    BlockFormat { name: "F6_E2M3", values: 4, bytes: 3, ggml: None },
    BlockFormat { name: "F6_E3M2", values: 4, bytes: 3, ggml: None },
];

/// Displays and parses as MLIR spells it, or by the name of the block format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Element {
    /// A code of `tilery_abi::hal::element`, laid out as in a buffer view.
    Plain(u32),
    /// A program sees these as bytes.
    Blocks(&'static BlockFormat),
}

impl Element {
    /// Whether the types are equal, or integers of one width of which one has no sign.
    pub fn matches(self, other: Self) -> bool {
        let (Self::Plain(first), Self::Plain(second)) = (self, other) else { return self == other };
        let signless = |plain: u32, signed: u32| {
            [element::SIGNED, element::UNSIGNED].contains(&((signed >> 24) as u8))
                && plain == element::code(element::INTEGER, signed as u8)
        };
        first == second || signless(first, second) || signless(second, first)
    }

    /// The fewest values that fill whole bytes, and those bytes.
    pub fn block(self) -> (usize, usize) {
        match self {
            Self::Plain(code) if element::is_packed(code & 0xff) => (8 / usize::from(code as u8), 1),
            Self::Plain(code) => (1, usize::from(code as u8).div_ceil(8).next_power_of_two()),
            Self::Blocks(format) => (format.values, format.bytes),
        }
    }
}

impl FromStr for Element {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let blocks = || BLOCK_FORMATS.iter().find(|format| format.name == name).map(Self::Blocks);
        let known = element::from_name(name).map(Self::Plain).or_else(blocks);
        known.ok_or_else(|| error!("{} is not an element type, such as f32, bf16, i64 or ui8", quoted(name)))
    }
}

impl fmt::Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Plain(code) => f.write_str(&element::name(code).unwrap_or_else(|| format!("*{code:08X}"))),
            Self::Blocks(format) => f.write_str(format.name),
        }
    }
}

/// Displays and parses as `576x1536xf32`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TensorType {
    pub element: Element,
    /// Outermost first, in every format.
    pub shape: Vec<usize>,
}

impl TensorType {
    /// `code` is one of `tilery_abi::hal::element`.
    pub fn plain(code: u32, shape: &[usize]) -> Self {
        Self { element: Element::Plain(code), shape: shape.to_vec() }
    }

    /// The number of values, unless it overflows.
    pub fn count(&self) -> Option<usize> {
        let product = self.shape.iter().try_fold(1usize, |count, &size| count.checked_mul(size));
        product.or(self.shape.contains(&0).then_some(0))
    }

    pub fn byte_length(&self) -> Result<usize> {
        let (values, bytes) = self.element.block();
        let length = self.count().and_then(|count| count.div_ceil(values).checked_mul(bytes));
        let length = length.filter(|&length| isize::try_from(length).is_ok());
        length.ok_or_else(|| error!("the type {} is too large for any memory", quoted(&self.to_string())))
    }
}

impl FromStr for TensorType {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (mut rest, mut shape) = (text, Vec::new());
        while let Some((size, after)) = rest.split_once('x').filter(|_| !rest.starts_with(char::is_alphabetic)) {
            shape.push(size.parse().map_err(|_| error!("{} in {} is not a size", quoted(size), quoted(text)))?);
            rest = after;
        }
        Ok(Self { element: rest.parse()?, shape })
    }
}

impl fmt::Display for TensorType {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.shape.iter().try_for_each(|size| write!(f, "{size}x"))?;
        self.element.fmt(f)
    }
}
