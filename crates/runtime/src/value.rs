//! What functions take and return.

use crate::error::{Result, ensure, error};
use crate::memory::Buffer;
use crate::packing::Packing;
use crate::vm::{Item, List, Ref};
use crate::{Object, Tensor};
use std::fmt;
use std::sync::Arc;
use tilery_abi::isa::Kind;

/// A list may hold itself, or one list many times over, and a copy of that would have no end.
const DEEPEST_LIST: usize = 64;
const MOST_NESTED_BYTES: usize = 1 << 30;

/// An argument or a result. Scalars that are narrower than 32 bits travel as [`Value::I32`] and [`Value::F32`].
///
/// Buffers and lists are copied into and out of a context; tensors and objects are shared.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Value {
    I32(i32),
    I64(i64),
    F32(f32),
    F64(f64),
    Tensor(Tensor),
    /// A `!vm.buffer`, which is also how text travels.
    Buffer(Vec<u8>),
    /// A `!vm.list`. The numbers in one of mixed types come out as [`Value::I64`] and [`Value::F64`].
    List(Vec<Value>),
    Object(Object),
    /// A reference to nothing.
    Null,
}

impl From<Tensor> for Value {
    fn from(tensor: Tensor) -> Self {
        Self::Tensor(tensor)
    }
}

impl From<Object> for Value {
    fn from(object: Object) -> Self {
        Self::Object(object)
    }
}

impl Value {
    /// The tensor, if this is one.
    pub fn as_tensor(&self) -> Option<&Tensor> {
        if let Self::Tensor(tensor) = self { Some(tensor) } else { None }
    }

    pub(crate) fn kind(&self) -> Kind {
        match self {
            Self::I32(_) => Kind::I32,
            Self::I64(_) => Kind::I64,
            Self::F32(_) => Kind::F32,
            Self::F64(_) => Kind::F64,
            _ => Kind::Ref,
        }
    }

    /// What it is, for a message.
    pub(crate) fn description(&self) -> String {
        match self {
            Self::Tensor(tensor) => tensor.to_string(),
            Self::Buffer(_) => "a buffer".into(),
            Self::List(_) => "a list".into(),
            Self::Object(object) => format!("a {}", object.type_name()),
            Self::Null => "null".into(),
            scalar => format!("a scalar {}", scalar.kind().name()),
        }
    }

    pub(crate) fn to_item(&self, packing: Packing) -> Result<Item> {
        Ok(match self {
            Self::I32(value) => Item::Bits(value.cast_unsigned().into()),
            Self::I64(value) => Item::Bits(value.cast_unsigned()),
            Self::F32(value) => Item::Bits(value.to_bits().into()),
            Self::F64(value) => Item::Bits(value.to_bits()),
            _ => Item::Ref(self.to_ref(packing)?),
        })
    }

    /// Null for a scalar.
    pub(crate) fn to_ref(&self, packing: Packing) -> Result<Ref> {
        Ok(match self {
            Self::Tensor(tensor) => Ref::View(Arc::new(packing.view(tensor)?)),
            Self::Buffer(bytes) => {
                let mut buffer = Buffer::zeroed(bytes.len())?;
                buffer.bytes_mut().expect("the buffer is new").copy_from_slice(bytes);
                Ref::Bytes(Arc::new(buffer))
            }
            Self::List(values) => {
                let list = List::of_refs("?", Vec::new());
                list.assign(values, packing)?;
                Ref::List(Arc::new(list))
            }
            Self::Object(object) => Ref::Object(object.0.clone()),
            _ => Ref::Null,
        })
    }

    pub(crate) fn from_bits(bits: u64, kind: Kind) -> Self {
        match kind {
            Kind::I32 => Self::I32(bits as i32),
            Kind::F32 => Self::F32(f32::from_bits(bits as u32)),
            Kind::F64 => Self::F64(f64::from_bits(bits)),
            _ => Self::I64(bits as i64),
        }
    }

    /// Calls `visit` with each tensor, also those in lists.
    pub(crate) fn each_tensor<'a>(values: &'a [Self], visit: &mut dyn FnMut(&'a Tensor)) {
        for value in values {
            match value {
                Self::Tensor(tensor) => visit(tensor),
                Self::List(values) => Self::each_tensor(values, visit),
                _ => {}
            }
        }
    }
}

/// Turns what a machine holds into values, none of which refers to one of its lists or buffers.
pub(crate) struct Exporter {
    packing: Packing,
    /// Whether the module goes on running while the tensors are in use.
    pub lends: bool,
    /// Whether an object of the HAL becomes an empty [`Object`] of its type, and not an error.
    pub describes: bool,
    depth: usize,
    nested_bytes: usize,
}

impl Exporter {
    pub fn new(packing: Packing) -> Self {
        Self { packing, lends: false, describes: false, depth: 0, nested_bytes: 0 }
    }

    pub fn lending() -> Self {
        Self { lends: true, ..Self::new(Packing::SharedBytes) }
    }

    pub fn reference(&mut self, reference: &Ref) -> Result<Value> {
        Ok(match reference {
            Ref::Null => Value::Null,
            Ref::View(view) => {
                let tensor = self.packing.tensor(view)?;
                Value::Tensor(if self.lends { tensor.lent() } else { tensor })
            }
            Ref::Bytes(buffer) => {
                self.count(buffer.len())?;
                Value::Buffer(buffer.bytes().to_vec())
            }
            Ref::List(list) => {
                ensure!(self.depth < DEEPEST_LIST, "a list holds itself, or lists nest more than {DEEPEST_LIST} deep");
                self.depth += 1;
                let values = list.values(&mut |entry| self.reference(entry));
                self.depth -= 1;
                let values = values?;
                self.count(size_of_val(&values[..]))?;
                Value::List(values)
            }
            Ref::Object(object) => Value::Object(Object(object.clone())),
            other if self.describes => Value::Object(Object::new(other.type_name(), ())),
            other => return Err(error!("a {} cannot leave its context", other.type_name())),
        })
    }

    fn count(&mut self, bytes: usize) -> Result<()> {
        self.nested_bytes += if self.depth > 0 { bytes } else { 0 };
        ensure!(self.nested_bytes <= MOST_NESTED_BYTES, "the lists and buffers in a list take over 1 GiB to copy");
        Ok(())
    }
}

/// A number, a tensor with its elements, a buffer as quoted text, `[1, 2]`, `!your.type` or `null`.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::I32(value) => write!(f, "{value}"),
            Self::I64(value) => write!(f, "{value}"),
            Self::F32(value) => write!(f, "{value:?}"),
            Self::F64(value) => write!(f, "{value:?}"),
            Self::Tensor(tensor) => write!(f, "{tensor:#}"),
            Self::Buffer(bytes) => write!(f, "\"{}\"", bytes.escape_ascii()),
            Self::List(values) => write!(f, "[{}]", values.iter().map(Self::to_string).collect::<Vec<_>>().join(", ")),
            Self::Object(object) => f.write_str(object.type_name()),
            Self::Null => f.write_str("null"),
        }
    }
}
