//! The notes of IRPA entries, which the format leaves to each tool. Ours record types and a file's metadata.

use crate::cursor::Cursor;
use crate::error::{Result, ensure};
use crate::{Entry, Item, Metadatum, TensorType, gguf, json};

const TYPE: &[u8] = b"tilery.type.1:";
const TEXT: &[u8] = b"tilery.text.1:";
const GGUF_VALUE: &[u8] = b"tilery.gguf.1:";

/// What IREE's Python package and iree-turbine write before a JSON object with a dtype and a shape.
const PYTHON_PREFIXES: [&[u8]; 2] = [b"TENSORv0:", b"PYTORCH:"];
const PYTHON_DTYPES: &[(&str, &str)] = &[
    ("bool", "i1"),
    ("int8", "si8"),
    ("int16", "si16"),
    ("int32", "si32"),
    ("int64", "si64"),
    ("uint8", "ui8"),
    ("uint16", "ui16"),
    ("uint32", "ui32"),
    ("uint64", "ui64"),
    ("float16", "f16"),
    ("bfloat16", "bf16"),
    ("float32", "f32"),
    ("float64", "f64"),
    ("complex64", "complex<f32>"),
    ("complex128", "complex<f64>"),
    ("float8_e4m3fn", "f8E4M3FN"),
    ("float8_e4m3fnuz", "f8E4M3FNUZ"),
    ("float8_e5m2", "f8E5M2"),
    ("float8_e5m2fnuz", "f8E5M2FNUZ"),
    ("float8_e8m0fnu", "f8E8M0FNU"),
];

fn python_type(note: &[u8]) -> Option<TensorType> {
    let text = PYTHON_PREFIXES.iter().find_map(|prefix| note.strip_prefix(*prefix))?;
    let fields = json::object(str::from_utf8(text).ok()?).ok()?;
    let dtype = fields.get("dtype", json::Value::string).ok()?;
    let element = PYTHON_DTYPES.iter().find(|row| row.0 == dtype)?.1.parse().ok()?;
    Some(TensorType { element, shape: fields.get("shape", json::Value::sizes).ok()? })
}

/// Another tool's note is kept as long as it says what the item's type does.
pub fn of_item(item: &Item) -> Vec<u8> {
    match &item.ty {
        Some(ty) if python_type(item.note) != item.ty => [TYPE, ty.to_string().as_bytes()].concat(),
        _ => item.note.to_vec(),
    }
}

pub fn apply(note: &[u8], entry: &mut Entry) -> Result<()> {
    let present = entry.length();
    let Some(text) = note.strip_prefix(TYPE) else {
        entry.ty = python_type(note).filter(|ty| ty.byte_length().is_ok_and(|needed| needed == present));
        entry.note = note.to_vec();
        return Ok(());
    };
    let ty: TensorType = String::from_utf8_lossy(text).parse()?;
    let needed = ty.byte_length()?;
    ensure!(needed == present, "it has {present} bytes, but {ty} takes {needed}");
    entry.ty = Some(ty);
    Ok(())
}

pub fn of_metadatum(value: &Metadatum) -> Vec<u8> {
    if let Some(text) = value.as_text() {
        return [TEXT, text.as_bytes()].concat();
    }
    let mut note = GGUF_VALUE.to_vec();
    gguf::value::push(&mut note, value);
    note
}

pub fn read_metadatum(note: &[u8]) -> Option<Metadatum> {
    match note.strip_prefix(TEXT) {
        Some(text) => Some(str::from_utf8(text).ok()?.into()),
        None => gguf::value::read(&mut Cursor::new(note.strip_prefix(GGUF_VALUE)?, 0)).ok(),
    }
}
