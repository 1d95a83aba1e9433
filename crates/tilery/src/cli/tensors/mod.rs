//! Tensors on the command line: literals, files, and their comparison.

mod compare;
pub mod literal;
pub mod npy;

pub use compare::Tolerance;

use super::{Failure, Result};
use std::fs::{self, File};
use std::io::{self, BufReader, Write};
use std::path::Path;
use tilery_runtime::{ElementType, Number, Parameter, Tensor, Value};

/// The error is a phrase; the caller says which value it is about.
type Reading<T> = std::result::Result<T, String>;

/// Whether the text before a `=` is part of a value, and so not a name.
pub fn starts_a_value(text: &str) -> bool {
    text.starts_with(|first: char| matches!(first, '@' | '?') || first.is_ascii_digit())
        || literal::parse_type(text).is_ok()
}

/// Reads `@file.npy`, `TYPE=@file`, `TYPE=NUMBERS` or `TYPE`; or `NUMBERS` alone, in the type of `parameter`.
pub fn read(text: &str, parameter: &Parameter) -> Reading<Tensor> {
    if let Some(path) = text.strip_prefix('@') {
        let file = File::open(path).map_err(|error| format!("cannot read {path}: {error}"))?;
        let size = file.metadata().ok().filter(|about| about.is_file()).map(|about| about.len());
        return npy::read(&mut BufReader::new(file), size, parameter.element_type())
            .map_err(|why| format!("{path}: {why}"));
    }
    let ((shape, element_type), numbers) = match text.split_once('=') {
        Some((type_text, numbers)) => (literal::parse_type(type_text)?, numbers),
        None if text.ends_with(".npy") => return Err(format!("to read a file, write @{text}")),
        None if text.contains('x') || literal::parse_type(text).is_ok() => (literal::parse_type(text)?, ""),
        None => (declared_type(parameter, text)?, text),
    };
    let Some(path) = numbers.strip_prefix('@') else { return literal::parse(element_type, &shape, numbers) };
    let bytes = fs::read(path).map_err(|error| format!("cannot read {path}: {error}"))?;
    if bytes.starts_with(npy::MAGIC) {
        return Err(format!("{path} holds its own type: write just @{path}"));
    }
    Tensor::from_bytes(element_type, &shape, &bytes).map_err(|error| format!("{path}: {error}"))
}

fn declared_type(parameter: &Parameter, numbers: &str) -> Reading<(Vec<usize>, ElementType)> {
    let shape = if parameter.is_tensor() { parameter.shape() } else { Some(&[][..]) };
    let shape = shape.and_then(|shape| shape.iter().copied().collect()).filter(|_| !numbers.is_empty());
    shape.zip(parameter.element_type()).ok_or_else(|| format!("'{numbers}' needs a type, as in \"2x2xf32=1 2 3 4\""))
}

/// Writes a `.bin` file as raw bytes, and any other in NumPy's format.
pub fn write(path: &Path, tensor: &Tensor, out: &mut dyn Write) -> io::Result<()> {
    if path.extension().is_some_and(|extension| extension == "bin") {
        return out.write_all(tensor.bytes());
    }
    npy::write(tensor, out)
}

/// A tensor of rank 0 stands for a scalar where one is wanted. What does not fit is left for the call to refuse.
pub fn to_value(tensor: Tensor, parameter: &Parameter) -> Value {
    let wanted = parameter.element_type().filter(|_| !parameter.is_tensor() && tensor.shape().is_empty());
    let (narrow, number) = (tensor.element_type().size() <= 4, tensor.numbers().next());
    match (wanted, number) {
        (Some(ElementType::F32), Some(Number::F32(value))) if narrow => Value::F32(value),
        (Some(ElementType::F64), Some(Number::F64(value))) if tensor.numbers().len() == 1 => Value::F64(value),
        (Some(ty), Some(Number::Integer(value))) if ty.matches(ElementType::I32) && narrow => Value::I32(value as i32),
        (Some(ty), Some(Number::Integer(value))) if ty.matches(ElementType::I64) => Value::I64(value as i64),
        _ => Value::Tensor(tensor),
    }
}

/// A scalar becomes a tensor of rank 0, and a buffer one of bytes.
pub fn from_value(value: &Value) -> Result<Tensor> {
    Ok(match value {
        Value::I32(value) => Tensor::from_bytes("i32".parse()?, &[], &value.to_le_bytes())?,
        Value::I64(value) => Tensor::from_bytes("i64".parse()?, &[], &value.to_le_bytes())?,
        Value::F32(value) => Tensor::from_slice(&[], &[*value])?,
        Value::F64(value) => Tensor::from_slice(&[], &[*value])?,
        Value::Buffer(bytes) => Tensor::from_bytes("i8".parse()?, &[bytes.len()], bytes)?,
        other => other.as_tensor().ok_or_else(|| Failure::new("a result is neither a tensor nor a scalar"))?.clone(),
    })
}
