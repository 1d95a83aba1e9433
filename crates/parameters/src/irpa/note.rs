//! The notes of IRPA entries, which the format leaves to each tool. Ours record types and a file's metadata.

use crate::error::{Result, ensure};
use crate::{Entry, Item, Metadatum, TensorType};

const TYPE: &[u8] = b"tilery.type.1:";
const TEXT: &[u8] = b"tilery.text.1:";

pub fn of_item(item: &Item) -> Vec<u8> {
    match &item.ty {
        Some(ty) if item.note.is_empty() => [TYPE, ty.to_string().as_bytes()].concat(),
        _ => item.note.to_vec(),
    }
}

pub fn apply(note: &[u8], entry: &mut Entry) -> Result<()> {
    let Some(text) = note.strip_prefix(TYPE) else {
        entry.note = note.to_vec();
        return Ok(());
    };
    let ty: TensorType = String::from_utf8_lossy(text).parse()?;
    let (needed, present) = (ty.byte_length()?, entry.length());
    ensure!(needed == present, "it has {present} bytes, but {ty} takes {needed}");
    entry.ty = Some(ty);
    Ok(())
}

pub fn of_metadatum(value: &Metadatum) -> Vec<u8> {
    [TEXT, value.to_text().as_bytes()].concat()
}

pub fn read_metadatum(note: &[u8]) -> Option<Metadatum> {
    Some(str::from_utf8(note.strip_prefix(TEXT)?).ok()?.into())
}
