//! PTX as it is written.

mod parser;
mod tokens;

use crate::{Error, ErrorKind};
pub(crate) use parser::parse;

pub(crate) type Parsed<T = ()> = Result<T, Error>;

pub(crate) fn invalid(why: impl Into<String>) -> Error {
    Error::new(ErrorKind::InvalidCodeObject, why)
}

pub(crate) fn at_line(line: u32, error: Error) -> Error {
    Error::new(error.kind, format!("PTX line {line}: {error}"))
}

#[derive(Default)]
pub(crate) struct Text<'a> {
    pub version: (u32, u32),
    pub sm: u32,
    pub variables: Vec<Variable<'a>>,
    /// Those that have a body.
    pub functions: Vec<Function<'a>>,
}

#[derive(Default)]
pub(crate) struct Function<'a> {
    pub name: &'a str,
    pub is_kernel: bool,
    pub results: Vec<Variable<'a>>,
    pub parameters: Vec<Variable<'a>>,
    pub largest_block: Option<[u32; 3]>,
    pub required_block: Option<[u32; 3]>,
    pub body: Vec<Statement<'a>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Space {
    Register,
    Global,
    Const,
    Shared,
    Local,
    Param,
}

impl Space {
    pub fn named(name: &str) -> Option<Space> {
        Some(match name {
            "global" => Space::Global,
            "const" => Space::Const,
            "shared" | "shared::cta" => Space::Shared,
            "local" => Space::Local,
            "param" => Space::Param,
            _ => return None,
        })
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Bits,
    Unsigned,
    Signed,
    Float,
    BrainFloat,
    Predicate,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Type {
    pub kind: Kind,
    /// Of one element.
    pub bits: u32,
    /// Two elements share a register.
    pub is_pair: bool,
}

impl Type {
    pub fn named(name: &str) -> Option<Type> {
        let (element, is_pair) = name.strip_suffix("x2").map_or((name, false), |element| (element, true));
        let (kind, bits) = match element.split_at(element.find(|c: char| c.is_ascii_digit()).unwrap_or(0)) {
            ("", "pred") => (Kind::Predicate, "1"),
            ("b", bits @ ("8" | "16" | "32" | "64")) if !is_pair => (Kind::Bits, bits),
            ("u", bits @ ("8" | "16" | "32" | "64")) => (Kind::Unsigned, bits),
            ("s", bits @ ("8" | "16" | "32" | "64")) => (Kind::Signed, bits),
            ("f", bits @ ("16" | "32" | "64")) => (Kind::Float, bits),
            ("bf", "16") => (Kind::BrainFloat, "16"),
            _ => return None,
        };
        (!is_pair || bits == "16").then_some(Type { kind, bits: bits.parse().ok()?, is_pair })
    }

    pub fn register_bits(self) -> u32 {
        self.bits << u32::from(self.is_pair)
    }

    /// The number that the low bits hold, for a type of integers.
    #[inline]
    pub fn integer(self, value: u64) -> i128 {
        let (unused, value) = (64 - self.bits, value << (64 - self.bits));
        if self.kind == Kind::Signed { (value as i64 >> unused).into() } else { (value >> unused).into() }
    }

    pub fn saturate(self, value: i128) -> i128 {
        let lowest = if self.kind == Kind::Signed { -1 << (self.bits - 1) } else { 0 };
        value.clamp(lowest, lowest + (1 << self.bits) - 1)
    }
}

pub(crate) struct Variable<'a> {
    pub line: u32,
    pub space: Space,
    pub name: &'a str,
    /// Of one element.
    pub bits: u32,
    pub bytes: u32,
    pub alignment: u32,
    /// `%r<8>` declares `%r0` to `%r7`.
    pub numbered: Option<u32>,
    pub is_extern: bool,
    pub values: Vec<Operand<'a>>,
}

pub(crate) enum Statement<'a> {
    Instruction(Written<'a>),
    Label(&'a str),
    /// A named list of labels, for `brx.idx`.
    Targets(&'a str, Vec<&'a str>),
    Variable(Variable<'a>),
    Open,
    Close,
}

pub(crate) struct Written<'a> {
    pub line: u32,
    /// A predicate, and the value at which the instruction runs.
    pub guard: Option<(&'a str, bool)>,
    /// With its modifiers and types.
    pub opcode: &'a str,
    pub operands: Vec<Operand<'a>>,
}

pub(crate) enum Operand<'a> {
    Name(&'a str),
    Not(&'a str),
    /// `d|p`
    Both(&'a str, &'a str),
    /// `name+4`
    Offset(&'a str, u64),
    Integer(u64),
    Single(u32),
    Double(f64),
    /// In braces or parentheses.
    List(Vec<Operand<'a>>),
    /// In brackets.
    Address(Box<Operand<'a>>),
}

impl Operand<'_> {
    /// A constant, as an operand of this size holds it.
    pub fn number(&self, bits: u32) -> Parsed<u64> {
        Ok(match (self, bits) {
            (Operand::Integer(value), 1) => (*value != 0).into(),
            (Operand::Integer(value), _) => *value,
            (Operand::Single(value), 32) => (*value).into(),
            (Operand::Single(value), 64) => f64::from(f32::from_bits(*value)).to_bits(),
            (Operand::Double(value), 32) => (*value as f32).to_bits().into(),
            (Operand::Double(value), 64) => value.to_bits(),
            _ => return Err(invalid(format!("expected a value of {bits} bits"))),
        })
    }

    /// The elements of a list, or else the operand itself.
    pub fn elements(&self) -> &[Self] {
        match self {
            Operand::List(elements) => elements,
            _ => std::slice::from_ref(self),
        }
    }
}
