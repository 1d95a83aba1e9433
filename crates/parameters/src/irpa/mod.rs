//! IREE's parameter archive: a chain of headers, each with a table of entries, their names and notes, and their data.

mod note;

use crate::cursor::{Cursor, push_size};
use crate::error::{Result, ensure, error, quoted};
use crate::item::{end_of, pad};
use crate::{ALIGNMENT, Content, Data, Entry, Format, Index, Item, Metadatum, Splat};
use std::io::{self, Write};
use std::ops::Range;

pub const MAGIC: &[u8] = b"IRPA";
const HEADER_BYTES: usize = 88;
/// What every kind of entry starts with.
const COMMON_ENTRY_BYTES: usize = 60;
/// Of headers, and of the entries in a table.
const RECORD_ALIGNMENT: usize = 16;
/// Of the size of a file, as IREE prefers it.
const PAGE: usize = 4096;

const SKIPPED: u32 = 0;
const SPLAT: u32 = 1;
const DATA: u32 = 2;
const EXTERNAL: u32 = 3;

pub fn read(bytes: &[u8]) -> Result<Index> {
    let index = Index { format: Format::Irpa, entries: Vec::new(), metadata: Vec::new() };
    let mut reader = Reader { bytes, index, allowance: bytes.len().saturating_mul(4) };
    let mut base = 0;
    loop {
        match reader.archive(base)? {
            0 => return Ok(reader.index),
            next => base = base.saturating_add(next),
        }
    }
}

struct Reader<'a> {
    bytes: &'a [u8],
    index: Index,
    /// How much more may be copied. Tables and names may overlap, so a small file could ask for any amount.
    allowance: usize,
}

/// Reads an offset and a length, which count from the start of `whole` and must stay in it.
fn part(cursor: &mut Cursor, whole: &Range<usize>, what: &str) -> Result<Range<usize>> {
    let (offset, length) = (cursor.size()?, cursor.size()?);
    if length == 0 {
        return Ok(0..0);
    }
    let fits = offset.checked_add(length).is_some_and(|end| end <= whole.len());
    ensure!(fits, "the file is truncated or damaged: {what} is out of bounds");
    Ok(whole.start + offset..whole.start + offset + length)
}

impl Reader<'_> {
    /// Returns the distance to the next header, or zero.
    fn archive(&mut self, base: usize) -> Result<usize> {
        let mut header = Cursor::new(self.bytes, base);
        ensure!(
            header.take(MAGIC.len())? == MAGIC,
            "the file is damaged: no header is at byte {base}, where one is due"
        );
        let (major, minor) = (header.integer(2)?, header.integer(2)?);
        ensure!((major, minor) == (0, 0), "it is IRPA of version {major}.{minor}, and only 0.0 can be read");
        let (header_bytes, next, _flags, count) = (header.size()?, header.size()?, header.size()?, header.size()?);
        ensure!(header_bytes == HEADER_BYTES, "the file is damaged: its header claims {header_bytes} bytes");
        let rest = base..self.bytes.len();
        let table = part(&mut header, &rest, "the table of entries")?;
        let notes = part(&mut header, &rest, "the segment of names")?;
        let storage = part(&mut header, &rest, "the segment of data")?;
        let mut position = table.start;
        for _ in 0..count {
            let size = Cursor::new(self.bytes, position).size()?;
            let fits = (COMMON_ENTRY_BYTES..=table.end.saturating_sub(position)).contains(&size);
            ensure!(fits, "the file is damaged: its table does not hold {count} entries");
            self.entry(Cursor::new(&self.bytes[position..position + size], 8), &notes, &storage)?;
            position += size.next_multiple_of(RECORD_ALIGNMENT);
        }
        Ok(next)
    }

    fn entry(&mut self, mut fields: Cursor, notes: &Range<usize>, storage: &Range<usize>) -> Result<()> {
        let (kind, _flags) = (fields.u32()?, fields.size()?);
        let name = &self.bytes[part(&mut fields, notes, "the name of an entry")?];
        let note = &self.bytes[part(&mut fields, notes, "the metadata of an entry")?];
        let _alignment = fields.size()?;
        let left = self.allowance.checked_sub(COMMON_ENTRY_BYTES + name.len() + note.len());
        self.allowance = left.ok_or_else(|| error!("the file is damaged: its entries overlap"))?;
        let name = || String::from_utf8(name.to_vec()).map_err(|_| error!("the name of an entry is not UTF-8"));
        if kind == SKIPPED {
            if let Some(value) = note::read_metadatum(note) {
                self.index.metadata.push((name()?, value));
            }
            return Ok(());
        }
        let name = name()?;
        let content = content(kind, fields, storage).map_err(|why| why.within(format!("entry {}", quoted(&name))))?;
        let mut entry = Entry { name, ty: None, content, note: Vec::new() };
        note::apply(note, &mut entry).map_err(|why| why.within(format!("entry {}", quoted(&entry.name))))?;
        self.index.entries.push(entry);
        Ok(())
    }
}

fn content(kind: u32, mut fields: Cursor, storage: &Range<usize>) -> Result<Content> {
    match kind {
        DATA => Ok(Content::Bytes(part(&mut fields, storage, "its data")?)),
        SPLAT => {
            let (length, pattern, period) = (fields.size()?, fields.take(Splat::LONGEST_PATTERN)?, fields.integer(1)?);
            let pattern = pattern.get(..period as usize).ok_or_else(|| error!("its pattern claims {period} bytes"))?;
            Ok(Content::Splat(Splat::new(pattern, length)?))
        }
        EXTERNAL => Err(error!("its data is in another file, which neither Tilery nor IREE can follow")),
        _ => Err(error!("it is of the unknown kind {kind}")),
    }
}

#[derive(Default)]
struct Table {
    records: Vec<u8>,
    notes: Vec<u8>,
}

impl Table {
    fn push(&mut self, kind: u32, name: &str, note: &[u8], fields: &[u8]) {
        let records = &mut self.records;
        push_size(records, COMMON_ENTRY_BYTES + fields.len());
        records.extend(kind.to_le_bytes());
        push_size(records, 0);
        for text in [name.as_bytes(), note] {
            push_size(records, self.notes.len());
            push_size(records, text.len());
            self.notes.extend(text);
        }
        push_size(records, if kind == DATA { ALIGNMENT } else { 0 });
        records.extend(fields);
        records.resize(records.len().next_multiple_of(RECORD_ALIGNMENT), 0);
    }
}

pub fn write(items: &[Item], metadata: &[(String, Metadatum)], out: &mut dyn Write) -> io::Result<()> {
    let (mut table, mut stored) = (Table::default(), 0);
    for item in items {
        let (mut fields, length) = (Vec::new(), item.data.length());
        let kind = if let Data::Splat(splat) = &item.data {
            push_size(&mut fields, length);
            fields.extend(splat.pattern());
            fields.resize(8 + Splat::LONGEST_PATTERN, 0);
            fields.push(splat.pattern().len() as u8);
            SPLAT
        } else {
            push_size(&mut fields, stored);
            push_size(&mut fields, length);
            stored = end_of(stored, length)?.next_multiple_of(ALIGNMENT);
            DATA
        };
        table.push(kind, &item.name, &note::of_item(item), &fields);
    }
    for (key, value) in metadata {
        table.push(SKIPPED, key, &note::of_metadatum(value), &[]);
    }

    let table_start = HEADER_BYTES.next_multiple_of(RECORD_ALIGNMENT);
    let notes_start = table_start + table.records.len();
    let storage_start = (notes_start + table.notes.len()).next_multiple_of(ALIGNMENT);
    let (version, next_header, flags) = ([0; 4], 0, 0);
    let mut head = [MAGIC, &version].concat();
    let segments = [table_start, table.records.len(), notes_start, table.notes.len(), storage_start, stored];
    for field in [HEADER_BYTES, next_header, flags, items.len() + metadata.len()].into_iter().chain(segments) {
        push_size(&mut head, field);
    }
    head.resize(table_start, 0);
    head.extend(table.records);
    head.extend(table.notes);
    head.resize(storage_start, 0);
    out.write_all(&head)?;
    for item in items.iter().filter(|item| !matches!(item.data, Data::Splat(_))) {
        item.data.write_to(out)?;
        pad(out, item.data.length(), ALIGNMENT)?;
    }
    pad(out, storage_start + stored, PAGE)
}
