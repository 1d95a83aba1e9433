//! safetensors: the length of a JSON header, the header, and the data of the tensors without gaps.

use crate::cursor::Cursor;
use crate::error::{Result, ensure, error, quoted};
use crate::item::end_of;
use crate::{ALIGNMENT, Content, Element, Entry, Format, Index, Item, Metadatum, TensorType, json};
use std::io::{self, Write};

const METADATA_KEY: &str = "__metadata__";
const LENGTH_BYTES: usize = 8;
/// The format's own limit.
const LONGEST_HEADER: usize = 100_000_000;

/// Signed integers come first, so that those without a sign are written as such.
const DTYPES: &[(&str, &str)] = &[
    ("BOOL", "i1"),
    ("I8", "si8"),
    ("I16", "si16"),
    ("I32", "si32"),
    ("I64", "si64"),
    ("U8", "ui8"),
    ("U16", "ui16"),
    ("U32", "ui32"),
    ("U64", "ui64"),
    ("F16", "f16"),
    ("BF16", "bf16"),
    ("F32", "f32"),
    ("F64", "f64"),
    ("C64", "complex<f32>"),
    ("F8_E5M2", "f8E5M2"),
    ("F8_E4M3", "f8E4M3FN"),
    ("F8_E8M0", "f8E8M0FNU"),
    ("F8_E5M2FNUZ", "f8E5M2FNUZ"),
    ("F8_E4M3FNUZ", "f8E4M3FNUZ"),
    ("F6_E2M3", "F6_E2M3"),
    ("F6_E3M2", "F6_E3M2"),
    ("F4", "f4E2M1FN"),
];

/// The format has no magic number, but no text has zeros where the high bytes of the length are.
pub fn is_start(bytes: &[u8]) -> bool {
    matches!(bytes, [_, _, _, _, 0, 0, 0, 0, header @ ..] if header.trim_ascii_start().starts_with(b"{"))
}

pub fn read(bytes: &[u8]) -> Result<Index> {
    let mut cursor = Cursor::new(bytes, 0);
    let length = cursor.size()?;
    ensure!(length <= LONGEST_HEADER, "the file is damaged: its header claims {length} bytes");
    let text = str::from_utf8(cursor.take(length)?).map_err(|_| error!("its header is damaged: it is not UTF-8"))?;
    let header = json::object(text).map_err(|why| why.within("its header is damaged"))?;
    let (mut placed, mut metadata) = (Vec::new(), Vec::new());
    for (name, json::Value(text)) in header.0 {
        if name != METADATA_KEY {
            let (ty, offsets) = read_tensor(text).map_err(|why| why.within(format!("tensor {}", quoted(&name))))?;
            placed.push((offsets, name, ty));
        } else if text != "null" {
            let members = json::object(text).map_err(|why| why.within("its metadata is damaged"))?.0;
            let value = |value: json::Value| Metadatum::Text(value.string().unwrap_or_else(|| value.0.into()));
            metadata.extend(members.into_iter().map(|(key, text)| (key, value(text))));
        }
    }
    placed.sort_unstable_by_key(|tensor| tensor.0);

    let (start, mut covered, mut entries) = (cursor.position, 0, Vec::new());
    let (needed, present) = (placed.iter().map(|tensor| tensor.0.1).max().unwrap_or(0), bytes.len() - start);
    ensure!(needed <= present, "the file is truncated: it has {present} bytes of data, but its tensors take {needed}");
    for ((begin, end), name, ty) in placed {
        let fault = if begin < covered { "overlaps that of another" } else { "follows a gap" };
        ensure!(begin == covered, "the file is damaged: the data of tensor {} {fault}", quoted(&name));
        covered = end;
        entries.push(Entry { name, ty: Some(ty), content: Content::Bytes(start + begin..start + end), note: vec![] });
    }
    ensure!(covered == present, "the file is damaged: {} bytes follow its last tensor", present - covered);
    Ok(Index { format: Format::Safetensors, entries, metadata })
}

fn read_tensor(text: &str) -> Result<(TensorType, (usize, usize))> {
    let fields = json::object(text)?;
    let dtype = fields.get("dtype", json::Value::string)?;
    let row = DTYPES.iter().find(|row| row.0 == dtype);
    let element = row.ok_or_else(|| error!("the dtype {} is unknown", quoted(&dtype)))?.1.parse()?;
    let ty = TensorType { element, shape: fields.get("shape", json::Value::sizes)? };
    let offsets = fields.get("data_offsets", json::Value::sizes)?;
    let [begin, end] = offsets[..] else { return Err(error!("its \"data_offsets\" is malformed")) };
    let length = ty.byte_length()?;
    ensure!(fills_whole_bytes(&ty), "{ty} does not fill whole bytes");
    ensure!(end.checked_sub(begin) == Some(length), "{ty} takes {length} bytes, but its data is at {begin}..{end}");
    Ok((ty, (begin, end)))
}

fn fills_whole_bytes(ty: &TensorType) -> bool {
    ty.count().is_some_and(|count| count.is_multiple_of(ty.element.block().0))
}

pub fn holds(ty: &TensorType) -> bool {
    dtype(ty).is_some()
}

fn dtype(ty: &TensorType) -> Option<&'static str> {
    let row = DTYPES.iter().find(|row| row.1.parse().is_ok_and(|known: Element| known.matches(ty.element)));
    row.filter(|_| fills_whole_bytes(ty)).map(|row| row.0)
}

pub fn write(items: &[Item], metadata: &[(String, Metadatum)], out: &mut dyn Write) -> io::Result<()> {
    let mut members = Vec::new();
    if !metadata.is_empty() {
        let member = |(key, value): &(String, Metadatum)| json::string(key) + ":" + &json::string(&value.to_text());
        members.push(format!("\"{METADATA_KEY}\":{{{}}}", metadata.iter().map(member).collect::<Vec<_>>().join(",")));
    }
    // Gaps are forbidden, so only the order can align data: lengths that spoil the alignment go last.
    let mut ordered = Vec::new();
    for zeros in (0..=ALIGNMENT.trailing_zeros()).rev() {
        ordered.extend(items.iter().filter(|item| (item.data.length() | ALIGNMENT).trailing_zeros() == zeros));
    }
    let mut begin = 0;
    for item in &ordered {
        ensure!(item.name != METADATA_KEY, "safetensors reserves the name '{METADATA_KEY}'");
        let (name, ty, end) = (json::string(&item.name), item.type_or_bytes(), end_of(begin, item.data.length())?);
        let dtype = dtype(&ty).ok_or_else(|| Format::Safetensors.cannot_hold(item))?;
        let shape = ty.shape.iter().map(usize::to_string).collect::<Vec<_>>().join(",");
        members.push(format!(r#"{name}:{{"dtype":"{dtype}","shape":[{shape}],"data_offsets":[{begin},{end}]}}"#));
        begin = end;
    }
    let mut header = format!("{{{}}}", members.join(",")).into_bytes();
    header.resize((LENGTH_BYTES + header.len()).next_multiple_of(ALIGNMENT) - LENGTH_BYTES, b' ');
    ensure!(header.len() <= LONGEST_HEADER, "the names and metadata are too long for a safetensors header");
    out.write_all(&(header.len() as u64).to_le_bytes())?;
    out.write_all(&header)?;
    ordered.iter().try_for_each(|item| item.data.write_to(out))
}
