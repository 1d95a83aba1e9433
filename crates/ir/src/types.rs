//! Types. They are immutable, compared by structure and free to cross threads.

use crate::{Attr, FloatKind, Parametric, ParametricDef};
use std::sync::Arc;

/// Stands for a size, offset or stride that is known only at run time. The same number as in MLIR.
pub const DYNAMIC: i64 = i64::MIN;

/// As at run time. Much of the work on a shape is quadratic in its rank.
const MAX_RANK: usize = 128;

pub fn check_rank(rank: usize) -> Result<(), String> {
    if rank <= MAX_RANK { Ok(()) } else { Err(format!("a shape cannot have {rank} dimensions, only {MAX_RANK}")) }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Signedness {
    Signless,
    Signed,
    Unsigned,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Type {
    None,
    Index,
    Int(u32, Signedness),
    Float(FloatKind),
    Complex(Arc<Type>),
    Tensor(Arc<Shaped>),
    UnrankedTensor(Arc<Type>),
    Vector(Arc<Shaped>),
    MemRef(Arc<Shaped>),
    Tuple(Arc<Vec<Type>>),
    Function(Arc<FunctionType>),
    Dialect(Arc<Parametric>),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Shaped {
    pub shape: Vec<i64>,
    pub element: Type,
    /// A tensor's encoding, or a memref's layout and memory space, as written after the element type.
    pub extras: Vec<Attr>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FunctionType {
    pub inputs: Vec<Type>,
    pub results: Vec<Type>,
}

impl Type {
    pub const I1: Self = Self::int(1);
    pub const I8: Self = Self::int(8);
    pub const I16: Self = Self::int(16);
    pub const I32: Self = Self::int(32);
    pub const I64: Self = Self::int(64);
    pub const F16: Self = Self::Float(FloatKind::F16);
    pub const BF16: Self = Self::Float(FloatKind::BF16);
    pub const F32: Self = Self::Float(FloatKind::F32);
    pub const F64: Self = Self::Float(FloatKind::F64);

    pub const fn int(bits: u32) -> Self {
        Self::Int(bits, Signedness::Signless)
    }

    pub fn tensor(shape: impl Into<Vec<i64>>, element: Type) -> Self {
        Self::Tensor(Arc::new(Shaped { shape: shape.into(), element, extras: Vec::new() }))
    }

    pub fn vector(shape: impl Into<Vec<i64>>, element: Type) -> Self {
        Self::Vector(Arc::new(Shaped { shape: shape.into(), element, extras: Vec::new() }))
    }

    pub fn memref(shape: impl Into<Vec<i64>>, element: Type) -> Self {
        Self::MemRef(Arc::new(Shaped { shape: shape.into(), element, extras: Vec::new() }))
    }

    pub fn function(inputs: Vec<Type>, results: Vec<Type>) -> Self {
        Self::Function(Arc::new(FunctionType { inputs, results }))
    }

    pub fn shaped(&self) -> Option<&Shaped> {
        match self {
            Self::Tensor(shaped) | Self::Vector(shaped) | Self::MemRef(shaped) => Some(shaped),
            _ => None,
        }
    }

    /// Empty for a scalar.
    pub fn shape(&self) -> &[i64] {
        self.shaped().map_or(&[], |shaped| &shaped.shape)
    }

    pub fn rank(&self) -> usize {
        self.shape().len()
    }

    /// A scalar is its own element.
    pub fn element(&self) -> &Type {
        match self {
            Self::UnrankedTensor(element) => element,
            _ => self.shaped().map_or(self, |shaped| &shaped.element),
        }
    }

    pub fn with_element(&self, element: Type) -> Self {
        match self {
            Self::UnrankedTensor(_) => Self::UnrankedTensor(Arc::new(element)),
            _ => self.reshaped(|shaped| shaped.element = element.clone()).unwrap_or(element),
        }
    }

    /// A scalar stays as it is.
    pub fn with_shape(&self, shape: impl Into<Vec<i64>>) -> Self {
        self.reshaped(|shaped| shaped.shape = shape.into()).unwrap_or_else(|| self.clone())
    }

    fn reshaped(&self, change: impl FnOnce(&mut Shaped)) -> Option<Self> {
        let mut shaped = self.shaped()?.clone();
        change(&mut shaped);
        Some(match self {
            Self::Tensor(_) => Self::Tensor(Arc::new(shaped)),
            Self::Vector(_) => Self::Vector(Arc::new(shaped)),
            _ => Self::MemRef(Arc::new(shaped)),
        })
    }

    pub fn dynamic_dim_count(&self) -> usize {
        self.shape().iter().filter(|&&size| size == DYNAMIC).count()
    }

    pub fn has_static_shape(&self) -> bool {
        !matches!(self, Self::UnrankedTensor(_)) && self.dynamic_dim_count() == 0
    }

    /// `None` if a size is dynamic or the product overflows.
    pub fn element_count(&self) -> Option<i64> {
        self.has_static_shape().then(|| self.shape().iter().try_fold(1i64, |count, &size| count.checked_mul(size)))?
    }

    /// The width of a scalar; `index` has 64 bits.
    pub fn bits(&self) -> Option<u32> {
        match self {
            Self::Index => Some(64),
            Self::Int(bits, _) => Some(*bits),
            Self::Float(kind) => Some(kind.bits()),
            Self::Complex(part) => part.bits().map(|bits| 2 * bits),
            _ => None,
        }
    }

    /// The bytes that a scalar takes in memory: a power of two, so `i1` takes one.
    pub fn storage_bytes(&self) -> Option<usize> {
        self.bits().map(|bits| (bits.div_ceil(8) as usize).next_power_of_two())
    }

    pub fn is_tensor(&self) -> bool {
        matches!(self, Self::Tensor(_))
    }

    pub fn is_vector(&self) -> bool {
        matches!(self, Self::Vector(_))
    }

    pub fn is_memref(&self) -> bool {
        matches!(self, Self::MemRef(_))
    }

    pub fn is_float(&self) -> bool {
        matches!(self, Self::Float(_))
    }

    pub fn is_int(&self) -> bool {
        matches!(self, Self::Int(..))
    }

    pub fn is_index(&self) -> bool {
        matches!(self, Self::Index)
    }

    pub fn is_int_or_index(&self) -> bool {
        self.is_int() || self.is_index()
    }

    pub fn is_scalar(&self) -> bool {
        self.is_int_or_index() || self.is_float()
    }

    pub fn as_function(&self) -> Option<&FunctionType> {
        match self {
            Self::Function(function) => Some(function),
            _ => None,
        }
    }

    /// The parameters, if this is an instance of `def`.
    pub fn as_instance(&self, def: &ParametricDef) -> Option<&Parametric> {
        match self {
            Self::Dialect(instance) if instance.is(def) => Some(instance),
            _ => None,
        }
    }
}
