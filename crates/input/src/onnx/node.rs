//! A node as its lowering sees it: inputs that are tensors, and attributes that are checked as they are read.

use super::element::Element;
use super::emit::{Emitter, Tensor};
use super::proto::{self, Attribute, Graph};
use tilery_dialects::symbolic::Size;
use tilery_ir::{Error, Result, check_rank};

macro_rules! bail {
    ($($message:tt)*) => { return Err(tilery_ir::Error::new(format!($($message)*))) };
}

macro_rules! ensure {
    ($condition:expr, $($message:tt)*) => {
        if !$condition {
            return Err(tilery_ir::Error::new(format!($($message)*)));
        }
    };
}

pub(crate) use {bail, ensure};

pub struct Node<'a> {
    pub proto: &'a proto::Node<'a>,
    pub opset: i64,
    pub inputs: Vec<Option<Tensor>>,
    /// The attributes that are tensors.
    pub tensors: Vec<(&'a str, Tensor)>,
}

impl<'a> Node<'a> {
    pub fn optional(&self, index: usize) -> Option<&Tensor> {
        self.inputs.get(index)?.as_ref()
    }

    pub fn input(&self, index: usize) -> Result<&Tensor> {
        self.optional(index).ok_or_else(|| Error::new(format!("its input {index} is missing")))
    }

    pub fn float_input(&self, index: usize) -> Result<&Tensor> {
        let input = self.input(index)?;
        ensure!(input.element.is_float(), "its input {index} must hold floats, not {}", input.element);
        Ok(input)
    }

    /// Every input from `first` on: at least one, and all of one element type.
    pub fn alike_from(&self, first: usize) -> Result<Vec<&Tensor>> {
        self.alike(first..self.inputs.len().max(first + 1))
    }

    /// The first two inputs, which have one element type.
    pub fn pair(&self) -> Result<[&Tensor; 2]> {
        self.alike(0..2).map(|inputs| [inputs[0], inputs[1]])
    }

    fn alike(&self, indices: std::ops::Range<usize>) -> Result<Vec<&Tensor>> {
        let inputs: Vec<&Tensor> = indices.map(|index| self.input(index)).collect::<Result<_>>()?;
        match inputs.iter().find(|input| input.element != inputs[0].element) {
            Some(other) => bail!("its inputs mix {} and {}", inputs[0].element, other.element),
            None => Ok(inputs),
        }
    }

    pub fn wants_output(&self, index: usize) -> bool {
        self.proto.outputs.get(index).is_some_and(|name| !name.is_empty())
    }

    fn attribute<T>(&self, name: &str, kind: &str, read: impl Fn(&'a Attribute<'a>) -> Option<T>) -> Result<Option<T>> {
        let found = self.proto.attributes.iter().find(|attribute| attribute.0 == name);
        let wrong = || Error::new(format!("its attribute '{name}' must be {kind}"));
        found.map(|(_, attribute)| read(attribute).ok_or_else(wrong)).transpose()
    }

    pub fn optional_int(&self, name: &str) -> Result<Option<i64>> {
        self.attribute(name, "an integer", |found| if let Attribute::Int(value) = found { Some(*value) } else { None })
    }

    pub fn int(&self, name: &str, default: i64) -> Result<i64> {
        Ok(self.optional_int(name)?.unwrap_or(default))
    }

    pub fn required_int(&self, name: &str) -> Result<i64> {
        self.optional_int(name)?.ok_or_else(|| missing(name))
    }

    pub fn flag(&self, name: &str, default: bool) -> Result<bool> {
        Ok(self.int(name, default.into())? != 0)
    }

    /// An attribute that names an element type. Zero stands for none.
    pub fn element(&self, name: &str) -> Result<Option<Element>> {
        self.optional_int(name)?.filter(|&code| code != 0).map(Element::from_code).transpose()
    }

    pub fn optional_float(&self, name: &str) -> Result<Option<f64>> {
        self.attribute(name, "a float", |found| {
            if let Attribute::Float(value) = found { Some(f64::from(*value)) } else { None }
        })
    }

    pub fn float(&self, name: &str, default: f32) -> Result<f64> {
        Ok(self.optional_float(name)?.unwrap_or(default.into()))
    }

    pub fn ints(&self, name: &str) -> Result<Option<Vec<i64>>> {
        self.attribute(name, "a list of integers", |found| {
            if let Attribute::Ints(list) = found { Some(list.clone()) } else { None }
        })
    }

    pub fn floats(&self, name: &str) -> Result<Option<Vec<f64>>> {
        self.attribute(name, "a list of floats", |found| match found {
            Attribute::Floats(list) => Some(list.iter().copied().map(f64::from).collect()),
            _ => None,
        })
    }

    pub fn text(&self, name: &str) -> Result<Option<&'a str>> {
        self.attribute(
            name,
            "text",
            |found| if let Attribute::Text(bytes) = found { str::from_utf8(bytes).ok() } else { None },
        )
    }

    pub fn texts(&self, name: &str) -> Result<Option<Vec<&'a str>>> {
        self.attribute(name, "a list of texts", |found| match found {
            Attribute::Texts(list) => list.iter().map(|bytes| str::from_utf8(bytes).ok()).collect(),
            _ => None,
        })
    }

    /// One of `choices`, of which the first is the default.
    pub fn choice(&self, name: &str, choices: &[&'static str]) -> Result<&'static str> {
        let text = self.text(name)?.filter(|text| !text.is_empty()).unwrap_or(choices[0]);
        choices.iter().copied().find(|&choice| choice == text).ok_or_else(|| {
            Error::new(format!("the {name} '{text}' is not supported"))
                .help(format!("these are: {}", choices.join(", ")))
        })
    }

    pub fn tensor(&self, name: &str) -> Option<&Tensor> {
        self.tensors.iter().find(|tensor| tensor.0 == name).map(|tensor| &tensor.1)
    }

    pub fn graph(&self, name: &str) -> Result<&'a Graph<'a>> {
        self.attribute(
            name,
            "a graph",
            |found| if let Attribute::Graph(graph) = found { Some(&**graph) } else { None },
        )?
        .ok_or_else(|| missing(name))
    }

    /// An input of one integer.
    pub fn size(&self, e: &mut Emitter, index: usize, name: &str) -> Result<Size> {
        let single = e.single(self.input(index)?, name)?;
        Ok(e.sizes(&single)?.remove(0))
    }

    pub fn optional_size(&self, e: &mut Emitter, index: usize, name: &str) -> Result<Option<Size>> {
        self.optional(index).map(|_| self.size(e, index, name)).transpose()
    }

    /// A list that early opsets give as an attribute and later ones as an input.
    pub fn sizes(&self, e: &mut Emitter, name: &str, index: usize) -> Result<Option<Vec<Size>>> {
        match self.ints(name)? {
            Some(list) => Ok(Some(list.into_iter().map(Size::from).collect())),
            None => self.optional(index).map(|input| e.sizes(input)).transpose(),
        }
    }

    pub fn required_sizes(&self, e: &mut Emitter, name: &str, index: usize) -> Result<Vec<Size>> {
        self.sizes(e, name, index)?.ok_or_else(|| Error::new(format!("it is given no '{name}'")))
    }

    /// The attribute `axis`, counted from the front.
    pub fn axis(&self, default: i64, rank: usize) -> Result<usize> {
        axis(self.int("axis", default)?, rank)
    }
}

pub fn missing(name: &str) -> Error {
    Error::new(format!("its attribute '{name}' is missing"))
}

/// Counts a negative axis from the back.
pub fn axis(axis: i64, rank: usize) -> Result<usize> {
    let rank = rank as i64;
    ensure!((-rank..rank).contains(&axis), "the axis {axis} is out of range for {rank} dimensions");
    Ok(axis.rem_euclid(rank) as usize)
}

/// Distinct axes, in the given order.
pub fn axes(list: &[i64], rank: usize) -> Result<Vec<usize>> {
    check_rank(rank).map_err(Error::new)?;
    let mut axes = Vec::new();
    for &given in list {
        let found = axis(given, rank)?;
        ensure!(!axes.contains(&found), "the axis {given} is given twice");
        axes.push(found);
    }
    Ok(axes)
}
