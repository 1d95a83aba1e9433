//! A `TensorProto` as a file of its own, as in the `.pb` files of ONNX's test data.

use super::wire::Fields;
use super::{Model, Storage, TensorProto};
use crate::onnx::element::Element;
use std::io::{self, Write};
use std::path::Path;
use tilery_ir::{Blob, Error, Result};

/// No `TensorProto.DataType` is higher.
const LAST_TYPE_CODE: i64 = 63;

pub struct LoneTensor {
    /// As MLIR spells it, with its sign.
    pub element: String,
    pub shape: Vec<usize>,
    /// Little-endian, with a byte or more for each element.
    pub bytes: Blob,
}

fn spelled(element: Element) -> String {
    match element {
        Element::Bool => "i1".into(),
        Element::Signed(bits) => format!("si{bits}"),
        Element::Unsigned(bits) => format!("ui{bits}"),
        Element::Float(kind) => kind.name().into(),
    }
}

/// External data is looked for beside `path`.
pub fn read_tensor(file: &Blob, path: &Path) -> Result<LoneTensor> {
    let explain =
        |error| if Model::read(file).is_ok() { Error::new("it is an ONNX model, not a tensor") } else { error };
    let tensor = TensorProto::read(Fields::of_file(file)).map_err(explain)?;
    let (element, dense) = Storage::new(file, path, None).load(&tensor).map_err(explain)?;
    let shape = tensor.dims.iter().map(|&size| size as usize).collect();
    Ok(LoneTensor { element: spelled(element), shape, bytes: dense.data().clone() })
}

/// The arguments are as in a [`LoneTensor`]. An integer without a sign is written as signed.
pub fn write_tensor(name: &str, element: &str, shape: &[usize], bytes: &[u8], out: &mut dyn Write) -> io::Result<()> {
    let mut known = (1..=LAST_TYPE_CODE).filter_map(|code| Some((code, Element::from_code(code).ok()?)));
    let (code, found) = known
        .find(|&(_, known)| spelled(known) == element || spelled(known).strip_prefix('s') == Some(element))
        .ok_or_else(|| io::Error::other(format!("a .pb file cannot take {element}; name a .npy file")))?;
    let packed = found.is_packed().then(|| packed(bytes, found.bits() as usize));
    let (bytes, mut head) = (packed.as_deref().unwrap_or(bytes), Vec::new());
    let field = |head: &mut Vec<u8>, key: u8, mut value: usize| {
        head.push(key);
        while value >= 0x80 {
            head.push(value as u8 | 0x80);
            value >>= 7;
        }
        head.push(value as u8);
    };
    // Each key is a field's number and its encoding: 0 for an integer, 2 for a length and bytes.
    shape.iter().for_each(|&size| field(&mut head, 1 << 3, size));
    field(&mut head, 2 << 3, code as usize);
    field(&mut head, 8 << 3 | 2, name.len());
    head.extend(name.bytes());
    field(&mut head, 9 << 3 | 2, bytes.len());
    out.write_all(&head).and_then(|()| out.write_all(bytes))
}

fn packed(elements: &[u8], bits: usize) -> Vec<u8> {
    let eight = |group: &[u8]| {
        let word = group.iter().rev().fold(0, |word, &element| word << bits | u64::from(element) & ((1 << bits) - 1));
        word.to_le_bytes().into_iter().take((group.len() * bits).div_ceil(8))
    };
    elements.chunks(8).flat_map(eight).collect()
}
