//! GGUF: typed metadata, a table of tensors whose dimensions are innermost first, and aligned data.

pub mod value;

use crate::cursor::{Cursor, push_size};
use crate::error::{Result, ensure, error, quoted};
use crate::item::{end_of, pad};
use crate::types::BLOCK_FORMATS;
use crate::{ALIGNMENT, Content, Element, Entry, Format, GgufValue, Index, Item, Metadatum, TensorType};
use std::io::{self, Write};

pub const MAGIC: &[u8] = b"GGUF";
const VERSION: u32 = 3;
const DEFAULT_ALIGNMENT: usize = 32;

pub const ALIGNMENT_KEY: &str = "general.alignment";
/// Counts from 0.
pub const PART_KEY: &str = "split.no";
pub const PARTS_KEY: &str = "split.count";
/// Of all parts together.
pub const TENSORS_KEY: &str = "split.tensors.count";

const PLAIN_TYPES: &[(u32, &str)] =
    &[(0, "f32"), (1, "f16"), (24, "si8"), (25, "si16"), (26, "si32"), (27, "si64"), (28, "f64"), (30, "bf16")];

/// Each element type with its number.
fn elements() -> impl Iterator<Item = (u32, Element)> {
    let plain = PLAIN_TYPES.iter().filter_map(|&(number, name)| Some((number, name.parse().ok()?)));
    plain.chain(BLOCK_FORMATS.iter().filter_map(|format| Some((format.ggml?, Element::Blocks(format)))))
}

fn has_whole_blocks(ty: &TensorType) -> bool {
    ty.shape.last().unwrap_or(&1).is_multiple_of(ty.element.block().0)
}

/// `None` if the key is absent.
pub fn count(metadata: &[(String, Metadatum)], key: &str) -> Result<Option<usize>> {
    let Some((_, value)) = metadata.iter().find(|pair| pair.0 == key) else { return Ok(None) };
    let count = if let Metadatum::Gguf(value) = value { value.as_count() } else { None };
    count.map(Some).ok_or_else(|| error!("the file is damaged: its {key} is not a whole number"))
}

fn read_name(cursor: &mut Cursor) -> Result<String> {
    let name = str::from_utf8(value::read_text(cursor)?);
    Ok(name.map_err(|_| error!("the file is damaged: a name in it is not UTF-8"))?.into())
}

pub fn read(bytes: &[u8]) -> Result<Index> {
    let mut cursor = Cursor::new(bytes, MAGIC.len());
    let version = cursor.u32()?;
    let is_swapped = (1..=VERSION).contains(&version.swap_bytes());
    ensure!(!is_swapped, "it is big-endian GGUF; `gguf-convert-endian FILE little` converts it");
    ensure!((2..=VERSION).contains(&version), "it is GGUF of version {version}, and only 2 and 3 can be read");
    let (tensor_count, metadata_count) = (cursor.size()?, cursor.size()?);
    let (mut metadata, mut tensors) = (Vec::new(), Vec::new());
    for _ in 0..metadata_count {
        let key = read_name(&mut cursor)?;
        let value = value::read(&mut cursor).map_err(|why| why.within(format!("metadata {}", quoted(&key))))?;
        metadata.push((key, value));
    }
    for _ in 0..tensor_count {
        let name = read_name(&mut cursor)?;
        let tensor = read_tensor(&mut cursor).map_err(|why| why.within(format!("tensor {}", quoted(&name))))?;
        tensors.push((name, tensor));
    }

    let alignment = count(&metadata, ALIGNMENT_KEY)?.unwrap_or(DEFAULT_ALIGNMENT);
    let start = cursor.position.checked_next_multiple_of(alignment);
    let start = start.ok_or_else(|| error!("the file is damaged: its alignment is {alignment}"))?;
    let entry = |(name, (ty, offset)): (String, (TensorType, usize))| {
        let (begin, length, shown) = (start.saturating_add(offset), ty.byte_length()?, quoted(&name));
        ensure!(offset.is_multiple_of(alignment), "the file is damaged: the data of tensor {shown} is not aligned");
        // A file need not be padded up to where an empty tensor starts.
        let range = if length == 0 { 0..0 } else { begin..begin.saturating_add(length) };
        ensure!(range.end <= bytes.len(), "the file is truncated: the data of tensor {shown} runs past its end");
        Ok(Entry { name, ty: Some(ty), content: Content::Bytes(range), note: Vec::new() })
    };
    Ok(Index { format: Format::Gguf, entries: tensors.into_iter().map(entry).collect::<Result<_>>()?, metadata })
}

/// A type, and an offset from the start of the data.
fn read_tensor(cursor: &mut Cursor) -> Result<(TensorType, usize)> {
    let mut shape = (0..cursor.u32()?).map(|_| cursor.size()).collect::<Result<Vec<_>>>()?;
    shape.reverse();
    let number = cursor.u32()?;
    let row = elements().find(|row| row.0 == number);
    let ty = TensorType { element: row.ok_or_else(|| error!("the ggml type {number} is unknown"))?.1, shape };
    ty.byte_length()?;
    ensure!(has_whole_blocks(&ty), "the rows of {ty} are not whole blocks of {}", ty.element.block().0);
    Ok((ty, cursor.size()?))
}

pub fn holds(ty: &TensorType) -> bool {
    type_number(ty).is_some()
}

fn type_number(ty: &TensorType) -> Option<u32> {
    elements().find(|row| row.1.matches(ty.element) && has_whole_blocks(ty)).map(|row| row.0)
}

pub fn write(items: &[Item], metadata: &[(String, Metadatum)], out: &mut dyn Write) -> io::Result<()> {
    let alignment = (ALIGNMENT_KEY.to_string(), GgufValue::u32(ALIGNMENT as u32));
    let metadata: Vec<_> = metadata.iter().filter(|pair| pair.0 != ALIGNMENT_KEY).chain([&alignment]).collect();
    let mut head = [MAGIC, &VERSION.to_le_bytes()].concat();
    push_size(&mut head, items.len());
    push_size(&mut head, metadata.len());
    for (key, value) in metadata {
        value::push_text(&mut head, key);
        value::push(&mut head, value);
    }
    let mut offset = 0;
    for item in items {
        let ty = item.type_or_bytes();
        value::push_text(&mut head, &item.name);
        head.extend((ty.shape.len() as u32).to_le_bytes());
        ty.shape.iter().rev().for_each(|&size| push_size(&mut head, size));
        head.extend(type_number(&ty).ok_or_else(|| Format::Gguf.cannot_hold(item))?.to_le_bytes());
        push_size(&mut head, offset);
        offset = end_of(offset, item.data.length())?.next_multiple_of(ALIGNMENT);
    }
    head.resize(head.len().next_multiple_of(ALIGNMENT), 0);
    out.write_all(&head)?;
    items.iter().try_for_each(|item| item.data.write_to(out).and_then(|()| pad(out, item.data.length(), ALIGNMENT)))
}
