//! IREE's literals, such as `2x2xf32=[1 2][3 4]`.

use super::Reading;
use half::{bf16, f16};
use tilery_npy::integer_range;
use tilery_runtime::{ElementType, Tensor};

/// Reads `2x2xf32`.
pub fn parse_type(text: &str) -> Reading<(Vec<usize>, ElementType)> {
    let (mut rest, mut shape) = (text.trim(), Vec::new());
    while let Some((size, after)) = rest.split_once('x').filter(|_| !rest.starts_with(char::is_alphabetic)) {
        shape.push(size.parse().map_err(|_| format!("'{size}' in {text} is not a size"))?);
        rest = after;
    }
    Ok((shape, rest.parse().map_err(|error: tilery_runtime::Error| error.to_string())?))
}

/// No number gives zeros, and one is repeated. A complex element is two numbers.
pub fn parse(element_type: ElementType, shape: &[usize], text: &str) -> Reading<Tensor> {
    let component = element_type.component();
    let words = text.split(|c: char| c.is_whitespace() || "[](),".contains(c)).filter(|word| !word.is_empty());
    let mut given = Vec::new();
    for word in words {
        let bits = number(component, word).ok_or_else(|| format!("'{word}' is not a value of {component}"))?;
        given.extend(&bits.to_le_bytes()[..component.size()]);
    }
    let mut tensor = Tensor::zeros(element_type, shape).map_err(|error| error.to_string())?;
    if ![0, element_type.size(), tensor.bytes().len()].contains(&given.len()) {
        let [needed, given] = [tensor.bytes(), &given].map(|bytes| bytes.len() / component.size());
        return Err(format!("{tensor} needs {needed} numbers, but {given} are given"));
    }
    // Writing zeros too gives the tensor pages of its own, as real data has.
    let pattern = if given.is_empty() { vec![0; element_type.size()] } else { given };
    let bytes = tensor.bytes_mut().map_err(|error| error.to_string())?;
    bytes.chunks_mut(pattern.len()).for_each(|chunk| chunk.copy_from_slice(&pattern));
    Ok(tensor)
}

fn number(ty: ElementType, word: &str) -> Option<u64> {
    if let Some(format) = ty.small_float() {
        return Some(format.encode(word.parse().ok()?));
    }
    Some(match ty {
        ElementType::F16 => f16::from_f64(word.parse().ok()?).to_bits().into(),
        ElementType::BF16 => bf16::from_f64(word.parse().ok()?).to_bits().into(),
        ElementType::F32 => word.parse::<f32>().ok()?.to_bits().into(),
        ElementType::F64 => word.parse::<f64>().ok()?.to_bits(),
        ElementType::BOOL if matches!(word, "true" | "false") => (word == "true").into(),
        _ => (word.parse().ok().filter(|value| integer_range(ty).contains(value))? & ((1 << ty.bits()) - 1)) as u64,
    })
}
