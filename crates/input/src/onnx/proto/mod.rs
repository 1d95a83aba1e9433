//! The messages of an ONNX file, as views of its bytes. Field numbers are those of `onnx.proto`.

mod function;
mod lone_tensor;
mod metadata;
mod sparse;
mod tensor;
mod wire;

pub use lone_tensor::{LoneTensor, read_tensor, write_tensor};
pub use metadata::Metadata;
pub use tensor::{Storage, TensorProto};

use super::ops::NEWEST_OPSET;
use tilery_ir::{Error, Result};
use wire::{Fields, malformed};

/// How deep graphs may lie inside the attributes of other graphs' nodes.
const MAX_NESTING: usize = 32;

pub struct Model<'a> {
    pub graph: Graph<'a>,
}

#[derive(Clone, Default)]
pub struct Graph<'a> {
    pub nodes: Vec<Node<'a>>,
    pub initializers: Vec<TensorProto<'a>>,
    pub inputs: Vec<ValueInfo<'a>>,
    pub outputs: Vec<ValueInfo<'a>>,
}

#[derive(Clone, Default)]
pub struct Node<'a> {
    pub name: &'a str,
    pub domain: &'a str,
    pub op_type: &'a str,
    pub overload: &'a str,
    /// Of the default domain, in the model or the function that holds the node.
    pub opset: i64,
    /// Present if the node calls a function of the model.
    pub body: Option<Box<Graph<'a>>>,
    /// An empty name stands for an optional value that is left out.
    pub inputs: Vec<&'a str>,
    pub outputs: Vec<&'a str>,
    pub attributes: Vec<(&'a str, Attribute<'a>)>,
}

#[derive(Clone)]
pub enum Attribute<'a> {
    Float(f32),
    Int(i64),
    Text(&'a [u8]),
    Tensor(Box<TensorProto<'a>>),
    Graph(Box<Graph<'a>>),
    Floats(Vec<f32>),
    Ints(Vec<i64>),
    Texts(Vec<&'a [u8]>),
    /// To an attribute of the function's caller. None is left once the model is read.
    Reference(&'a str),
    /// Of a kind that no supported op has.
    Other,
}

#[derive(Clone, Default)]
pub struct ValueInfo<'a> {
    pub name: &'a str,
    /// Of a tensor, which may be optional. Absent for anything else, and where no type is stated.
    pub data_type: Option<i64>,
    pub dims: Option<Vec<Dim<'a>>>,
}

#[derive(Clone, Copy)]
pub enum Dim<'a> {
    Fixed(i64),
    Named(&'a str),
    Unknown,
}

impl<'a> Model<'a> {
    pub fn read(file: &'a [u8]) -> Result<Self> {
        let (mut opsets, mut graph, mut functions) = (Vec::new(), None, Vec::new());
        let mut fields = Fields::of_file(file);
        while let Some((number, field)) = fields.next()? {
            match number {
                7 => graph = Some(Graph::read(field.message()?, 0)?),
                8 => opsets.push(read_opset(field.message()?)?),
                25 => functions.push(function::Function::read(field.message()?)?),
                _ => {}
            }
        }
        let lacks = |what| Error::new(format!("the ONNX file has no {what}; it may be truncated"));
        let mut graph = graph.ok_or_else(|| lacks("graph"))?;
        if opsets.is_empty() {
            return Err(lacks("opset version"));
        }
        function::expand(&mut graph, &functions, default_opset(&opsets).unwrap_or(NEWEST_OPSET))?;
        Ok(Self { graph })
    }
}

fn default_opset(opsets: &[(&str, i64)]) -> Option<i64> {
    opsets.iter().find(|(domain, _)| domain.is_empty()).map(|opset| opset.1)
}

fn read_opset(mut fields: Fields<'_>) -> Result<(&str, i64)> {
    let (mut domain, mut version) = ("", 0);
    while let Some((number, field)) = fields.next()? {
        match number {
            1 => domain = canonical_domain(field.text()?),
            2 => version = field.int()?,
            _ => {}
        }
    }
    Ok((domain, version))
}

fn canonical_domain(domain: &str) -> &str {
    if domain == "ai.onnx" { "" } else { domain }
}

impl<'a> Graph<'a> {
    fn read(mut fields: Fields<'a>, depth: usize) -> Result<Self> {
        if depth > MAX_NESTING {
            return Err(Error::new(format!("the ONNX file nests graphs more than {MAX_NESTING} deep")));
        }
        let mut graph = Self::default();
        while let Some((number, field)) = fields.next()? {
            match number {
                1 => graph.nodes.push(Node::read(field.message()?, depth)?),
                5 => graph.initializers.push(TensorProto::read(field.message()?)?),
                11 => graph.inputs.push(ValueInfo::read(field.message()?)?),
                12 => graph.outputs.push(ValueInfo::read(field.message()?)?),
                15 => graph.initializers.push(sparse::read(field.message()?)?),
                _ => {}
            }
        }
        Ok(graph)
    }
}

impl<'a> Node<'a> {
    fn read(mut fields: Fields<'a>, depth: usize) -> Result<Self> {
        let mut node = Self::default();
        while let Some((number, field)) = fields.next()? {
            match number {
                1 => node.inputs.push(field.text()?),
                2 => node.outputs.push(field.text()?),
                3 => node.name = field.text()?,
                4 => node.op_type = field.text()?,
                5 => node.attributes.push(Attribute::read(field.message()?, depth)?),
                7 => node.domain = canonical_domain(field.text()?),
                8 => node.overload = field.text()?,
                _ => {}
            }
        }
        Ok(node)
    }

    /// What the node is called in locations and errors.
    pub fn label(&self) -> String {
        match (self.name, self.outputs.first()) {
            ("", Some(output)) => format!("{} {output}", self.op_type),
            ("", None) => self.op_type.into(),
            (name, _) => name.into(),
        }
    }

    pub fn subgraphs(&self) -> impl Iterator<Item = &Graph<'a>> {
        let graphs = self.attributes.iter().filter_map(|(_, attribute)| match attribute {
            Attribute::Graph(graph) => Some(&**graph),
            _ => None,
        });
        graphs.chain(self.body.as_deref())
    }
}

impl<'a> Attribute<'a> {
    fn read(mut fields: Fields<'a>, depth: usize) -> Result<(&'a str, Self)> {
        let (mut name, mut kind, mut single) = ("", 0, None);
        let (mut floats, mut ints, mut texts, mut reference) = (Vec::new(), Vec::new(), Vec::new(), "");
        let decode = |bytes: &'a [u8]| bytes.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes));
        while let Some((number, field)) = fields.next()? {
            match number {
                1 => name = field.text()?,
                2 => single = decode(field.floats(4)?).next().map(Self::Float),
                3 => single = Some(Self::Int(field.int()?)),
                4 => single = Some(Self::Text(field.bytes()?)),
                5 => single = Some(Self::Tensor(Box::new(TensorProto::read(field.message()?)?))),
                6 => single = Some(Self::Graph(Box::new(Graph::read(field.message()?, depth + 1)?))),
                7 => floats.extend(decode(field.floats(4)?)),
                8 => field.append_ints(&mut ints)?,
                9 => texts.push(field.bytes()?),
                20 => kind = field.int()?,
                21 => reference = field.text()?,
                22 => single = Some(Self::Tensor(Box::new(sparse::read(field.message()?)?))),
                _ => {}
            }
        }
        // Some writers leave out a zero or an empty list, and old ones leave out the kind.
        let attribute = match (kind, single) {
            _ if !reference.is_empty() => Self::Reference(reference),
            (6, _) => Self::Floats(floats),
            (7, _) => Self::Ints(ints),
            (8, _) => Self::Texts(texts),
            (0..=5 | 11, Some(single)) => single,
            (0, None) if !floats.is_empty() => Self::Floats(floats),
            (0, None) if !ints.is_empty() => Self::Ints(ints),
            (1, None) => Self::Float(0.0),
            (2, None) => Self::Int(0),
            (3, None) => Self::Text(&[]),
            _ => Self::Other,
        };
        Ok((name, attribute))
    }
}

impl<'a> ValueInfo<'a> {
    fn read(mut fields: Fields<'a>) -> Result<Self> {
        let mut info = Self::default();
        while let Some((number, field)) = fields.next()? {
            match number {
                1 => info.name = field.text()?,
                2 => {
                    let mut types = vec![field.message()?];
                    for optional in messages(field.message()?, 9)? {
                        types.extend(messages(optional, 1)?);
                    }
                    for ty in types {
                        messages(ty, 1)?.into_iter().try_for_each(|tensor_type| info.read_tensor_type(tensor_type))?;
                    }
                }
                _ => {}
            }
        }
        if info.name.is_empty() { Err(malformed("an input or output has no name")) } else { Ok(info) }
    }

    fn read_tensor_type(&mut self, mut fields: Fields<'a>) -> Result<()> {
        while let Some((number, field)) = fields.next()? {
            match number {
                1 => self.data_type = Some(field.int()?),
                2 => {
                    self.dims = Some(messages(field.message()?, 1)?.into_iter().map(Dim::read).collect::<Result<_>>()?)
                }
                _ => {}
            }
        }
        Ok(())
    }
}

impl<'a> Dim<'a> {
    fn read(mut fields: Fields<'a>) -> Result<Self> {
        let mut dim = Self::Unknown;
        while let Some((number, field)) = fields.next()? {
            match number {
                // Exporters also mark an unknown size as -1 or as "?", which must not make two sizes equal.
                1 if field.int()? >= 0 => dim = Self::Fixed(field.int()?),
                2 if !matches!(field.text()?, "" | "?" | "-1" | "None") => dim = Self::Named(field.text()?),
                _ => {}
            }
        }
        Ok(dim)
    }
}

/// The messages in the fields numbered `wanted`.
fn messages(mut fields: Fields<'_>, wanted: u64) -> Result<Vec<Fields<'_>>> {
    let mut found = Vec::new();
    while let Some((number, field)) = fields.next()? {
        if number == wanted {
            found.push(field.message()?);
        }
    }
    Ok(found)
}
