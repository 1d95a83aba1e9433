//! What an exported function takes and returns, read from its reflection, and the check of a call against that.

use crate::error::{Error, Result, ensure, error};
use crate::packing::Packing;
use crate::tensor::type_text;
use crate::{ElementType, Tensor, Value};
use std::collections::HashMap;
use std::fmt;
use tilery_abi::hal::element::{PACKED_KEY, is_packed};
use tilery_abi::isa::Kind;
use tilery_abi::module::Attributes;

/// An exported function. It displays as `main(image: 1x64xf32) -> (scores: 1x10xf32)`.
#[derive(Clone, Debug)]
pub struct Signature {
    name: String,
    inputs: Vec<Parameter>,
    outputs: Vec<Parameter>,
    /// Its index among the module's functions.
    pub(crate) function: usize,
    /// Whether a fence to wait for and one to signal follow the inputs.
    pub(crate) takes_fences: bool,
    pub(crate) packing: Packing,
}

/// An input or an output of a function. It displays as `input_ids: [batch]x128xi64`.
#[derive(Clone, Debug)]
pub struct Parameter {
    name: String,
    pub(crate) kind: Kind,
    tensor_type: Option<TensorType>,
    pub(crate) dim_names: Vec<String>,
}

/// `None` is a dynamic size.
pub(crate) type TensorType = (Vec<Option<usize>>, ElementType);

type Reflection<'a> = HashMap<&'a str, &'a str>;

/// Reads `?x128xi64`.
pub(crate) fn parse_tensor_type(mut text: &str) -> Option<TensorType> {
    let mut shape = Vec::new();
    while text.starts_with(|first: char| first == '?' || first.is_ascii_digit()) {
        let (size, rest) = text.split_once('x')?;
        shape.push(if size == "?" { None } else { Some(size.parse().ok()?) });
        text = rest;
    }
    Some((shape, text.parse().ok()?))
}

pub(crate) fn tensor_fits((shape, element_type): &TensorType, tensor: &Tensor) -> bool {
    let same = |(wanted, &size): (&Option<usize>, &usize)| wanted.is_none_or(|wanted| wanted == size);
    element_type.matches(tensor.element_type())
        && shape.len() == tensor.shape().len()
        && shape.iter().zip(tensor.shape()).all(same)
}

fn parameters(reflection: &Reflection, side: &str, kinds: &[Kind]) -> Vec<Parameter> {
    let parameter = |(index, &kind)| {
        let get = |key| reflection.get(format!("tilery.{side}.{index}.{key}").as_str()).copied();
        Parameter {
            name: get("name").map_or_else(|| format!("{side}{index}"), str::to_string),
            kind,
            tensor_type: get("type").and_then(parse_tensor_type).filter(|_| kind == Kind::Ref),
            dim_names: get("dims").into_iter().flat_map(|names| names.split(',')).map(str::to_string).collect(),
        }
    };
    kinds.iter().enumerate().map(parameter).collect()
}

fn list(parameters: &[Parameter]) -> String {
    parameters.iter().map(Parameter::to_string).collect::<Vec<_>>().join(", ")
}

impl Signature {
    pub(crate) fn new(name: &str, function: usize, kinds: [&[Kind]; 2], attributes: &Attributes) -> Self {
        let reflection: Reflection = attributes.iter().map(|(key, value)| (key.as_str(), value.as_str())).collect();
        let fenced = reflection.get("iree.abi.model") == Some(&"coarse-fences");
        let before_fences = kinds[0].strip_suffix(&[Kind::Ref; 2]).filter(|_| fenced);
        let is_ours = reflection.keys().any(|key| key.starts_with("tilery."));
        Self {
            packing: if is_ours && !reflection.contains_key(PACKED_KEY) {
                Packing::OwnBytes
            } else {
                Packing::SharedBytes
            },
            name: name.to_string(),
            inputs: parameters(&reflection, "input", before_fences.unwrap_or(kinds[0])),
            outputs: parameters(&reflection, "output", kinds[1]),
            function,
            takes_fences: before_fences.is_some(),
        }
    }

    /// The name by which it is called.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What it takes, in order.
    pub fn inputs(&self) -> &[Parameter] {
        &self.inputs
    }

    /// What it returns, in order.
    pub fn outputs(&self) -> &[Parameter] {
        &self.outputs
    }

    /// The place among the results of the output with this name. The error lists those that there are.
    pub fn output_index(&self, name: &str) -> Result<usize> {
        self.index_among("output", &self.outputs, name)
    }

    pub(crate) fn index_among(&self, side: &str, parameters: &[Parameter], name: &str) -> Result<usize> {
        let index = parameters.iter().position(|parameter| parameter.name == name);
        index.ok_or_else(|| error!("{} has no {side} '{name}'; its {side}s are ({})", self.name, list(parameters)))
    }

    /// Whether it gives a byte each to elements that other modules pack.
    pub(crate) fn has_unpacked_elements(&self) -> bool {
        let mut types = self.inputs.iter().chain(&self.outputs).filter_map(|one| one.tensor_type.as_ref());
        self.packing == Packing::OwnBytes && types.any(|(_, element)| is_packed(element.bits().into()))
    }

    pub(crate) fn check(&self, values: &[Value]) -> Result<()> {
        let (wanted, given) = (self.inputs.len(), values.len());
        let plural = if wanted == 1 { "" } else { "s" };
        ensure!(
            wanted == given,
            "{} takes {wanted} input{plural} ({}), but got {given}",
            self.name,
            list(&self.inputs)
        );
        self.inputs.iter().zip(values).try_for_each(|(input, value)| input.check(value))
    }

    /// Adds the sizes that the dimensions which `error` names have in `values`.
    pub(crate) fn explain(&self, error: Error, values: &[Value]) -> Error {
        let (message, _) = error.for_command_line();
        let is_word = |letter: char| letter.is_ascii_alphanumeric() || !letter.is_ascii() || letter == '_';
        let is_mentioned = |name: &str| {
            let mut around = message.match_indices(name).map(|(at, _)| (&message[..at], &message[at + name.len()..]));
            !name.is_empty() && around.any(|(before, after)| !before.ends_with(is_word) && !after.starts_with(is_word))
        };
        let mut sizes: Vec<(&String, usize, &str)> = Vec::new();
        for (input, value) in self.inputs.iter().zip(values) {
            for (name, &size) in input.dim_names.iter().zip(value.as_tensor().map_or(&[][..], Tensor::shape)) {
                if is_mentioned(name) && !sizes.iter().any(|known| (known.0, known.1) == (name, size)) {
                    sizes.push((name, size, &input.name));
                }
            }
        }
        if sizes.is_empty() {
            return error;
        }
        let sizes: Vec<_> = sizes.iter().map(|(name, size, input)| format!("{name} is {size} in '{input}'")).collect();
        error.noting(sizes.join(", "))
    }
}

impl Parameter {
    /// The model's name for it, or else one such as `input0`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether it is not a scalar. Without a [shape](Self::shape) it may also be a buffer, a list or an object.
    pub fn is_tensor(&self) -> bool {
        self.kind == Kind::Ref
    }

    /// The type of a scalar, or of a tensor's elements if the module records it.
    pub fn element_type(&self) -> Option<ElementType> {
        match self.kind {
            Kind::Ref => self.tensor_type.as_ref().map(|(_, element_type)| *element_type),
            scalar => scalar.name().parse().ok(),
        }
    }

    /// A tensor's sizes, with `None` for a dynamic one, if the module records them.
    pub fn shape(&self) -> Option<&[Option<usize>]> {
        self.tensor_type.as_ref().map(|(shape, _)| shape.as_slice())
    }

    /// The model's names for the dimensions. The list, or a name in it, is empty where the model has none.
    pub fn dim_names(&self) -> &[String] {
        &self.dim_names
    }

    pub(crate) fn type_text(&self) -> String {
        let Some((shape, element_type)) = &self.tensor_type else {
            return if self.is_tensor() { "tensor" } else { self.kind.name() }.to_string();
        };
        let size = |(axis, size): (usize, &Option<usize>)| match (size, self.dim_names.get(axis)) {
            (Some(size), _) => size.to_string(),
            (None, Some(name)) if !name.is_empty() => format!("[{name}]"),
            (None, _) => "?".to_string(),
        };
        type_text(&shape.iter().enumerate().map(size).collect::<Vec<_>>(), *element_type)
    }

    pub(crate) fn check(&self, value: &Value) -> Result<()> {
        let fits = match &self.tensor_type {
            Some(ty) => value.as_tensor().is_some_and(|tensor| tensor_fits(ty, tensor)),
            None => value.kind() == self.kind,
        };
        if fits {
            return Ok(());
        }
        let given = value.description();
        let article = match &self.tensor_type {
            Some((shape, _)) if shape.is_empty() => "a tensor of rank 0 and type ",
            Some(_) => "",
            None if self.is_tensor() => "a ",
            None => "a scalar ",
        };
        Err(error!("the input '{}' must be {article}{}, but it is {given}", self.name, self.type_text()))
    }
}

impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}({}) -> ({})", self.name, list(&self.inputs), list(&self.outputs))
    }
}

impl fmt::Display for Parameter {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}: {}", self.name, self.type_text())
    }
}
