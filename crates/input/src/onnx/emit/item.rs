//! Whatever a name of a graph can stand for. Sequences and optionals exist only while a model is read.

use super::{Stack, Tensor};
use crate::onnx::element::Element;
use crate::onnx::node::bail;
use tilery_ir::{Result, Value};

#[derive(Clone, PartialEq)]
pub enum Item {
    Tensor(Tensor),
    /// A sequence whose length is known.
    List(Element, Vec<Tensor>),
    Stack(Stack),
    /// An empty optional. One that is known to be full is just its content.
    Absent,
    /// An optional, with an `i1` that says whether its content means anything.
    Maybe(Value, Box<Item>),
}

impl Item {
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Tensor(_) => "a tensor",
            Self::List(..) | Self::Stack(_) => "a sequence",
            Self::Absent | Self::Maybe(..) => "an optional",
        }
    }

    pub fn tensor(&self) -> Result<&Tensor> {
        match self {
            Self::Tensor(tensor) => Ok(tensor),
            _ => bail!("it needs a tensor where it is given {}", self.kind()),
        }
    }
}

impl From<Tensor> for Item {
    fn from(tensor: Tensor) -> Self {
        Self::Tensor(tensor)
    }
}

pub fn tensors(items: &[Item]) -> Result<Vec<Tensor>> {
    items.iter().map(|item| item.tensor().cloned()).collect()
}

pub fn items(tensors: impl IntoIterator<Item = Tensor>) -> Vec<Item> {
    tensors.into_iter().map(Item::Tensor).collect()
}
