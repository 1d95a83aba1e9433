//! What functions take and return.

use crate::Tensor;
use crate::error::{Result, error};
use crate::packing::Packing;
use crate::vm::{Item, Ref};
use std::sync::Arc;
use tilery_abi::isa::Kind;

/// An argument or a result. Scalars that are narrower than 32 bits travel as [`Value::I32`] and [`Value::F32`].
#[derive(Clone, Debug)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Value {
    I32(i32),
    I64(i64),
    F32(f32),
    F64(f64),
    Tensor(Tensor),
}

impl From<Tensor> for Value {
    fn from(tensor: Tensor) -> Self {
        Self::Tensor(tensor)
    }
}

impl Value {
    /// The tensor, unless this is a scalar.
    pub fn as_tensor(&self) -> Option<&Tensor> {
        if let Self::Tensor(tensor) = self { Some(tensor) } else { None }
    }

    pub(crate) fn kind(&self) -> Kind {
        match self {
            Self::I32(_) => Kind::I32,
            Self::I64(_) => Kind::I64,
            Self::F32(_) => Kind::F32,
            Self::F64(_) => Kind::F64,
            Self::Tensor(_) => Kind::Ref,
        }
    }

    pub(crate) fn to_item(&self, packing: Packing) -> Result<Item> {
        Ok(match self {
            Self::I32(value) => Item::Bits(value.cast_unsigned().into()),
            Self::I64(value) => Item::Bits(value.cast_unsigned()),
            Self::F32(value) => Item::Bits(value.to_bits().into()),
            Self::F64(value) => Item::Bits(value.to_bits()),
            Self::Tensor(tensor) => Item::Ref(Ref::View(Arc::new(packing.view(tensor)?))),
        })
    }

    pub(crate) fn from_item(item: Item, kind: Kind, packing: Packing) -> Result<Self> {
        Ok(match (item, kind) {
            (Item::Bits(bits), Kind::I32) => Self::I32(bits as i32),
            (Item::Bits(bits), Kind::F32) => Self::F32(f32::from_bits(bits as u32)),
            (Item::Bits(bits), Kind::F64) => Self::F64(f64::from_bits(bits)),
            (Item::Bits(bits), _) => Self::I64(bits as i64),
            (Item::Ref(Ref::View(view)), _) => Self::Tensor(packing.tensor(&view)?),
            (Item::Ref(other), _) => {
                return Err(error!("a result is {}; only tensors and scalars can be returned", other.type_name()));
            }
        })
    }
}
