//! Tensors on the command line: literals, files, and their comparison.

mod compare;
pub mod file;
pub mod literal;
mod written;

pub use compare::Tolerance;
pub use written::{TensorFile, Written};

use super::{Failure, Result};
use tilery_npy::Reading;
use tilery_runtime::{ElementType, Number, Parameter, Tensor, Value};

/// Whether the text before a `=` is part of a value, and so not a name.
pub fn starts_a_value(text: &str) -> bool {
    text.starts_with(|first: char| first == '?' || first.is_ascii_digit()) || literal::parse_type(text).is_ok()
}

/// Whether the text is the name of a file that lacks its `@`.
pub fn is_bare_file(text: &str) -> bool {
    [".npy", ".npz", ".pb"].iter().any(|ending| text.ends_with(ending))
}

/// Reads `@FILE`, `TYPE=@FILE`, `TYPE=NUMBERS` or `TYPE`; or `NUMBERS` alone, in the type of `parameter`.
pub fn read(Written { text, file }: &Written, parameter: &Parameter) -> Reading<Tensor> {
    if let Some(file) = file.as_ref().filter(|_| text.is_empty()) {
        return file::read(file, parameter.name(), parameter.element_type());
    }
    let ((shape, element_type), numbers) = match text.split_once('=') {
        Some((type_text, numbers)) => (literal::parse_type(type_text)?, numbers),
        None if is_bare_file(text) => return Err(format!("to read a file, write @{text}")),
        None if text.contains('x') || literal::parse_type(text).is_ok() => (literal::parse_type(text)?, ""),
        None => (declared_type(parameter, text)?, text.as_str()),
    };
    let Some(TensorFile { path, .. }) = file else { return literal::parse(element_type, &shape, numbers) };
    if !numbers.is_empty() {
        return Err(format!("'{text}' is not a type, as in 2x2xf32=@file"));
    }
    let bytes = file::map(path)?;
    let length = shape.iter().fold(element_type.size(), |bytes, &size| bytes.saturating_mul(size));
    file::check_raw(path, &bytes, text.trim_end_matches('='), length)?;
    Tensor::from_bytes(element_type, &shape, &bytes).map_err(|error| format!("{}: {error}", path.display()))
}

fn declared_type(parameter: &Parameter, numbers: &str) -> Reading<(Vec<usize>, ElementType)> {
    let shape = if parameter.is_tensor() { parameter.shape() } else { Some(&[][..]) };
    let shape = shape.and_then(|shape| shape.iter().copied().collect()).filter(|_| !numbers.is_empty());
    shape.zip(parameter.element_type()).ok_or_else(|| format!("'{numbers}' needs a type, as in \"2x2xf32=1 2 3 4\""))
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
