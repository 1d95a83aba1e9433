//! The debug database: the names of functions, and where in the source each instruction came from.

use super::table::{Buffer, Table};
use super::{ReadError, read, slot};

type Result<T> = std::result::Result<T, ReadError>;

/// A location is told in at most this many parts, which also ends one that contains itself.
const MOST_PARTS: u32 = 12;
const MOST_FUSED: usize = 3;
const LONGEST_TEXT: usize = 400;

/// The database as it is written.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct DebugDatabase {
    pub locations: Vec<Location>,
    /// One for each function of the module.
    pub functions: Vec<SourceMap>,
}

/// Other locations are named by their index in [`DebugDatabase::locations`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Location {
    CallSite {
        callee: u32,
        caller: u32,
    },
    File {
        file: String,
        line: u32,
        column: u32,
    },
    /// With no parts, the location is unknown.
    Fused(Vec<u32>),
    Name(String, Option<u32>),
}

/// The tags of the schema's union.
pub(super) const CALL_SITE: u8 = 1;
pub(super) const FILE: u8 = 2;
pub(super) const FUSED: u8 = 3;
pub(super) const NAME: u8 = 4;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct SourceMap {
    pub name: String,
    /// Rising byte offsets, each with the location that holds from there on.
    pub locations: Vec<[u32; 2]>,
}

/// Answers questions from the database of a file, reading only what each needs. A damaged one has no answers.
#[derive(Clone, Copy)]
pub struct DebugReader<'a>(&'a [u8]);

impl<'a> DebugReader<'a> {
    /// `None` if the module has no database.
    pub fn new(file: &'a [u8]) -> Option<Self> {
        let reader = Self(read::locate(file).ok()?.0);
        reader.with(|_| Ok(Some(reader)))
    }

    fn with<T>(self, read: impl FnOnce(Table) -> Result<Option<T>>) -> Option<T> {
        let buffer = Buffer::new(self.0);
        read(buffer.root().ok()?.child(slot::DEBUG_DATABASE).ok()??).ok()?
    }

    fn source_map<'b, 'c>(self, database: Table<'b, 'c>, function: usize) -> Result<Option<Table<'b, 'c>>> {
        let buffer = Buffer::new(self.0);
        let functions = buffer.root()?.count(slot::SIGNATURES)?;
        // IREE 3.14 writes one map only, which is that of its last function.
        let first = if database.count(slot::DEBUG_FUNCTIONS)? == 1 { functions.saturating_sub(1) } else { 0 };
        function.checked_sub(first).map_or(Ok(None), |index| database.nth(slot::DEBUG_FUNCTIONS, index))
    }

    pub fn function_name(self, function: usize) -> Option<String> {
        let name = self.with(|database| self.source_map(database, function)?.map(text).transpose());
        name.filter(|name| !name.is_empty())
    }

    /// Where the instruction at a byte offset came from, as one line.
    pub fn location(self, function: usize, offset: u32) -> Option<String> {
        self.with(|database| {
            let Some(map) = self.source_map(database, function)? else { return Ok(None) };
            let entries = words(map.vector(1, 8)?).as_chunks::<2>().0;
            let after = entries.partition_point(|entry| u32::from_le_bytes(entry[0]) <= offset);
            let Some(entry) = entries[..after].last() else { return Ok(None) };
            let line = describe(database, u32::from_le_bytes(entry[1]), &mut { MOST_PARTS })?;
            Ok(Some(line).filter(|line| !line.is_empty()))
        })
    }
}

fn words(bytes: Option<&[u8]>) -> &[[u8; 4]] {
    bytes.unwrap_or_default().as_chunks().0
}

/// The table's first field, fit for one line of a terminal.
fn text(table: Table) -> Result<String> {
    let bytes = table.vector(0, 1)?.unwrap_or_default();
    let text = String::from_utf8_lossy(&bytes[..bytes.len().min(LONGEST_TEXT)]);
    Ok(text.chars().map(|letter| if letter.is_control() { '\u{fffd}' } else { letter }).collect())
}

/// Empty if the location is unknown.
fn describe(database: Table, index: u32, parts_left: &mut u32) -> Result<String> {
    let Some(left) = parts_left.checked_sub(1) else { return Ok("...".into()) };
    *parts_left = left;
    let tag = database.vector(slot::DEBUG_TAGS, 1)?.and_then(|tags| tags.get(index as usize));
    let (Some(&tag), Some(table)) = (tag, database.nth(slot::DEBUG_LOCATIONS, index as usize)?) else {
        return Ok(String::new());
    };
    let mut joined = |indices: &[u32], separator: &str| {
        let mut line = String::new();
        for &index in indices {
            let part = describe(database, index, parts_left)?;
            line.extend([if line.is_empty() || part.is_empty() { "" } else { separator }, &part]);
        }
        Ok(line)
    };
    match tag {
        CALL_SITE => joined(&[table.u32(0)?, table.u32(1)?], ", called at "),
        FILE => Ok(format!("{}:{}:{}", text(table)?, table.u32(1)?, table.u32(2)?)),
        FUSED => {
            let parts = words(table.vector(1, 4)?);
            let first: Vec<u32> = parts.iter().take(MOST_FUSED).map(|&word| u32::from_le_bytes(word)).collect();
            Ok(joined(&first, ", ")? + if parts.len() > MOST_FUSED { ", ..." } else { "" })
        }
        NAME => {
            let inner = if table.has(1)? { joined(&[table.u32(1)?], "")? } else { String::new() };
            Ok(if inner.is_empty() { text(table)? } else { format!("{} ({inner})", text(table)?) })
        }
        _ => Ok(String::new()),
    }
}
