//! The signatures of native functions, such as `(tensor<?xf32>, (i32, buffer)...) -> f32`.

use crate::Value;
use crate::signature::{TensorType, parse_tensor_type, tensor_fits};
use tilery_abi::isa::Kind;

pub const SYNTAX: &str = "write it as in \"(i32, tensor<?x4xf32>, (i64, buffer)...) -> (f32, list)\", \
                          of i32, i64, f32, f64, tensor, buffer, list, ref and !your.type";

#[derive(Clone)]
pub struct Type {
    pub text: String,
    pub kind: Kind,
    tensor: Option<TensorType>,
}

#[derive(Clone)]
pub enum Input {
    One(Type),
    /// Any number of values.
    Many(Type),
    /// Any number of tuples.
    Tuples(Vec<Type>),
}

#[derive(Clone)]
pub struct Declaration {
    pub inputs: Vec<Input>,
    pub results: Vec<Type>,
}

impl Type {
    fn parse(text: &str) -> Option<Self> {
        let (text, mut tensor) = (text.trim(), None);
        let is_name = |name: &str| !name.is_empty() && !name.contains([' ', '(', ')']) && !name.ends_with('.');
        let kind = match text {
            "i32" => Kind::I32,
            "i64" => Kind::I64,
            "f32" => Kind::F32,
            "f64" => Kind::F64,
            "tensor" | "buffer" | "list" | "ref" => Kind::Ref,
            _ if text.strip_prefix('!').is_some_and(is_name) => Kind::Ref,
            _ => {
                tensor = Some(parse_tensor_type(text.strip_prefix("tensor<")?.strip_suffix('>')?)?);
                Kind::Ref
            }
        };
        Some(Self { text: text.into(), kind, tensor })
    }

    pub fn admits(&self, value: &Value) -> bool {
        match (self.text.as_str(), value) {
            (_, Value::Tensor(tensor)) if self.tensor.as_ref().is_some_and(|ty| tensor_fits(ty, tensor)) => true,
            ("tensor", Value::Tensor(_)) | ("buffer", Value::Buffer(_)) | ("list", Value::List(_)) => true,
            ("ref" | "i32" | "i64" | "f32" | "f64", _) => value.kind() == self.kind,
            (name, Value::Object(object)) => name == object.type_name(),
            _ => false,
        }
    }
}

/// The parts of `(a, (b, c), d)`.
fn parts(text: &str) -> Option<Vec<&str>> {
    let (inner, mut depth) = (text.trim().strip_prefix('(')?.strip_suffix(')')?.trim(), 0);
    let separates = |letter| {
        depth += i32::from(letter == '(') - i32::from(letter == ')');
        letter == ',' && depth == 0
    };
    Some(inner.split_terminator(separates).collect())
}

fn types(text: &str) -> Option<Vec<Type>> {
    parts(text)?.into_iter().map(Type::parse).collect()
}

fn letters(types: &[Type]) -> String {
    types.iter().map(|ty| ty.kind.letter()).collect()
}

impl Declaration {
    pub fn parse(text: &str) -> Option<Self> {
        let (inputs, results) = text.split_once("->").unwrap_or((text, "()"));
        let input = |text: &str| match text.trim().strip_suffix("...") {
            None => Type::parse(text).map(Input::One),
            Some(tuple) if tuple.starts_with('(') => types(tuple).filter(|all| !all.is_empty()).map(Input::Tuples),
            Some(one) => Type::parse(one).map(Input::Many),
        };
        Some(Self {
            inputs: parts(inputs)?.into_iter().map(input).collect::<Option<_>>()?,
            results: types(results).or_else(|| Some(vec![Type::parse(results)?]))?,
        })
    }

    /// As a module's table of imports has it, such as `0iCrID_r`.
    pub fn convention(&self) -> String {
        let input = |input: &Input| match input {
            Input::One(ty) => ty.kind.letter().into(),
            Input::Many(ty) => format!("C{}D", ty.kind.letter()),
            Input::Tuples(types) => format!("C{}D", letters(types)),
        };
        format!("0{}_{}", self.inputs.iter().map(input).collect::<String>(), letters(&self.results))
    }
}
