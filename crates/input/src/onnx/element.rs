//! ONNX's element types. Unlike the IR's, its integers have a sign.

use std::fmt;
use tilery_ir::{Error, FloatKind, Result, Signedness, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Element {
    Bool,
    Signed(u32),
    Unsigned(u32),
    Float(FloatKind),
}

impl Element {
    pub const I64: Self = Self::Signed(64);
    pub const F32: Self = Self::Float(FloatKind::F32);
    pub const F64: Self = Self::Float(FloatKind::F64);

    /// From a `TensorProto.DataType`.
    pub fn from_code(code: i64) -> Result<Self> {
        let unsupported = |name: &str| Err(Error::new(format!("{name} elements are not supported")));
        Ok(match code {
            1 => Self::F32,
            2 => Self::Unsigned(8),
            3 => Self::Signed(8),
            4 => Self::Unsigned(16),
            5 => Self::Signed(16),
            6 => Self::Signed(32),
            7 => Self::I64,
            9 => Self::Bool,
            10 => Self::Float(FloatKind::F16),
            11 => Self::Float(FloatKind::F64),
            12 => Self::Unsigned(32),
            13 => Self::Unsigned(64),
            16 => Self::Float(FloatKind::BF16),
            17 => Self::Float(FloatKind::F8E4M3FN),
            18 => Self::Float(FloatKind::F8E4M3FNUZ),
            19 => Self::Float(FloatKind::F8E5M2),
            20 => Self::Float(FloatKind::F8E5M2FNUZ),
            21 => Self::Unsigned(4),
            22 => Self::Signed(4),
            23 => Self::Float(FloatKind::F4E2M1FN),
            24 => Self::Float(FloatKind::F8E8M0FNU),
            25 => Self::Unsigned(2),
            26 => Self::Signed(2),
            27 => Self::Float(FloatKind::F6E2M3FN),
            28 => Self::Float(FloatKind::F6E3M2FN),
            8 => return unsupported("string"),
            14 | 15 => return unsupported("complex"),
            _ => return Err(Error::new(format!("the element type {code} is not known"))),
        })
    }

    pub fn bits(self) -> u32 {
        match self {
            Self::Bool => 1,
            Self::Signed(bits) | Self::Unsigned(bits) => bits,
            Self::Float(kind) => kind.bits(),
        }
    }

    pub fn bytes(self) -> usize {
        self.bits().div_ceil(8) as usize
    }

    /// Whether several share a byte in a model's file.
    pub fn is_packed(self) -> bool {
        (2..8).contains(&self.bits())
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::Float(_))
    }

    pub fn ty(self) -> Type {
        match self {
            Self::Float(kind) => Type::Float(kind),
            _ => Type::int(self.bits()),
        }
    }

    /// The type that callers see, where [`Element::ty`] would be read with the wrong sign.
    pub fn outside_type(self) -> Option<Type> {
        matches!(self, Self::Unsigned(_)).then(|| Type::Int(self.bits(), Signedness::Unsigned))
    }

    /// What sums and formulas of several steps are computed in.
    pub fn widened(self) -> Self {
        if self.is_float() && self.bits() < 32 { Self::F32 } else { self }
    }
}

impl fmt::Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Bool => f.write_str("bool"),
            Self::Signed(bits) => write!(f, "int{bits}"),
            Self::Unsigned(bits) => write!(f, "uint{bits}"),
            Self::Float(FloatKind::BF16) => f.write_str("bfloat16"),
            Self::Float(kind) if kind.is_small() => write!(f, "float{}", kind.name()[1..].to_lowercase()),
            Self::Float(kind) => write!(f, "float{}", kind.bits()),
        }
    }
}
