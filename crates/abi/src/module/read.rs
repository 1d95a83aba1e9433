//! Reads a `.vmfb` file, borrowing its bytecode and rodata.

use std::fmt;

use super::table::{Buffer, Table};
use super::*;

/// Why bytes are not a module that we can read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ReadError {
    NotAModule,
    Truncated { size: usize, needed: usize },
    Version { major: u16, minor: u16 },
    Damaged(&'static str),
}

impl fmt::Display for ReadError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            ReadError::NotAModule => write!(f, "this is not a .vmfb module; `tilery compile` makes one from a model"),
            ReadError::Truncated { size, needed } => write!(
                f,
                "the module is truncated: it has {size} bytes and needs at least {needed}; copy or compile it again"
            ),
            ReadError::Version { major, minor } => write!(
                f,
                "the module has bytecode version {major}.{minor}, and this runtime reads version {}.{}; \
                 compile the model again with this release",
                BYTECODE_VERSION.0, BYTECODE_VERSION.1
            ),
            ReadError::Damaged(why) => write!(f, "the module is damaged: {why}; copy or compile it again"),
        }
    }
}

impl std::error::Error for ReadError {}

type Result<T> = std::result::Result<T, ReadError>;

const ZIP_MAGIC: &[u8] = b"PK\x03\x04";
const ZIP_HEADER_SIZE: usize = 30;

/// Whether a file that starts with these bytes (12 are enough) is meant to be a module, whole or not.
pub fn looks_like_module(start: &[u8]) -> bool {
    start.starts_with(ZIP_MAGIC) || start.get(8..12) == Some(IDENTIFIER.as_bytes())
}

fn part(file: &[u8], start: usize, length: usize) -> Result<&[u8]> {
    let needed = start.saturating_add(length);
    file.get(start..needed).ok_or(ReadError::Truncated { size: file.len(), needed })
}

fn little_endian(bytes: &[u8]) -> usize {
    bytes.iter().rev().fold(0, |value, &byte| value << 8 | usize::from(byte))
}

/// The FlatBuffer, and the offset at which external rodata starts.
pub(super) fn locate(file: &[u8]) -> Result<(&[u8], usize)> {
    let mut start = 0;
    if file.starts_with(ZIP_MAGIC) {
        let header = part(file, 0, ZIP_HEADER_SIZE)?;
        start = ZIP_HEADER_SIZE + little_endian(&header[26..28]) + little_endian(&header[28..30]);
    }
    let prefix = part(file, start, 12)?;
    if &prefix[8..] != IDENTIFIER.as_bytes() {
        return Err(ReadError::NotAModule);
    }
    let size = little_endian(&prefix[..4]);
    Ok((part(file, start + 4, size)?, (start + 4 + size).next_multiple_of(RODATA_BASE_ALIGNMENT)))
}

/// The major and the minor version that the file states.
pub fn bytecode_version(file: &[u8]) -> Result<(u16, u16)> {
    let version = Buffer::new(locate(file)?.0).root()?.u32(slot::BYTECODE_VERSION)?;
    Ok(((version >> 16) as u16, version as u16))
}

fn attributes(table: Table, slot: u16) -> Result<Attributes> {
    table.each(slot, |pair| Ok((pair.text(0)?, pair.text(1)?)))
}

fn functions<'a>(buffer: &Buffer<'a>, root: Table<'_, 'a>) -> Result<Vec<Function<'a>>> {
    let bytecode = root.vector(slot::BYTECODE, 1)?.unwrap_or_default();
    let descriptors = root.vector(slot::DESCRIPTORS, 4 * DESCRIPTOR_WORDS)?.unwrap_or_default();
    let signatures = root.each(slot::SIGNATURES, |table| Ok((table.text(0)?, attributes(table, 1)?)))?;
    if signatures.len() * 4 * DESCRIPTOR_WORDS != descriptors.len() {
        return Err(ReadError::Damaged("its functions and signatures differ in number"));
    }
    let function = |(descriptor, (signature, attributes)): (&[u8], _)| {
        let field = |start: usize, size: usize| little_endian(&descriptor[start..start + size]);
        let body = part(bytecode, field(0, 4), field(4, 4));
        let body = body.map_err(|_| ReadError::Damaged("a function lies outside the bytecode"))?;
        buffer.spend(body.len())?;
        Ok(Function {
            signature,
            attributes,
            bytecode: Cow::Borrowed(body),
            requirements: field(8, 4) as u32,
            block_count: field(14, 2) as u16,
            slot_count: field(16, 2) as u16,
            ref_count: field(18, 2) as u16,
        })
    };
    descriptors.chunks(4 * DESCRIPTOR_WORDS).zip(signatures).map(function).collect()
}

fn rodata<'a>(file: &'a [u8], base: usize, segment: Table<'_, 'a>) -> Result<Rodata<'a>> {
    if !matches!(segment.scalar(slot::RODATA_COMPRESSION)?, [0 | 1]) {
        return Err(ReadError::Damaged("a constant has an unknown compression"));
    }
    let number = |slot| segment.scalar::<8>(slot).map(|bytes| little_endian(&bytes));
    let bytes = match segment.vector(slot::RODATA_EMBEDDED, 1)? {
        Some(bytes) => bytes,
        None => part(file, base.saturating_add(number(slot::RODATA_OFFSET)?), number(slot::RODATA_LENGTH)?)?,
    };
    Ok(Rodata { parts: vec![bytes] })
}

impl<'a> Module<'a> {
    /// Checks the container. What the bytecode says is the runtime's to verify.
    pub fn read(file: &'a [u8]) -> Result<Module<'a>> {
        let (description, rodata_base) = locate(file)?;
        let buffer = Buffer::new(description);
        let root = buffer.root()?;

        let (major, minor) = bytecode_version(file)?;
        if major != BYTECODE_VERSION.0 || (major, minor) > BYTECODE_VERSION {
            return Err(ReadError::Version { major, minor });
        }

        let state = root.child(slot::STATE)?;
        let module = Module {
            name: root.text(slot::NAME)?,
            version: root.u32(slot::VERSION)?,
            attributes: attributes(root, slot::ATTRIBUTES)?,
            types: root.each(slot::TYPES, |table| table.text(0))?,
            dependencies: root.each(slot::DEPENDENCIES, |table| {
                let optional = table.u32(2)? & OPTIONAL != 0;
                Ok(Dependency { name: table.text(0)?, minimum_version: table.u32(1)?, optional })
            })?,
            imports: root.each(slot::IMPORTS, |table| {
                let signature = table.child(1)?.map(|signature| signature.text(0)).transpose()?.unwrap_or_default();
                Ok(Import { name: table.text(0)?, signature, optional: table.u32(2)? & OPTIONAL != 0 })
            })?,
            exports: root.each(slot::EXPORTS, |table| Ok(Export { name: table.text(0)?, function: table.u32(1)? }))?,
            functions: functions(&buffer, root)?,
            rodata: root.each(slot::RODATA, |segment| rodata(file, rodata_base, segment))?,
            global_bytes: state.map_or(Ok(0), |state| state.u32(0))?,
            global_refs: state.map_or(Ok(0), |state| state.u32(1))?,
            debug: None,
        };
        if module.exports.iter().any(|export| export.function as usize >= module.functions.len()) {
            return Err(ReadError::Damaged("an export names a function that does not exist"));
        }
        Ok(module)
    }
}
