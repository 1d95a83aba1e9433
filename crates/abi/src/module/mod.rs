//! A `.vmfb` module as plain data, which [`Module::write`] streams out and [`Module::read`] borrows from a file.
//!
//! The file is a size-prefixed FlatBuffer, then the rodata from the next multiple of 64.

mod debug;
mod read;
pub mod table;
mod write;

use std::borrow::Cow;

pub use debug::{DebugDatabase, DebugReader, Location, SourceMap};
pub use read::{ReadError, bytecode_version, looks_like_module};

/// The bytecode version that is written, as major and minor.
pub const BYTECODE_VERSION: (u16, u16) = (17, 0);

/// Bits of [`Function::requirements`].
pub const REQUIRES_F32: u32 = 1;
pub const REQUIRES_F64: u32 = 2;
pub const REQUIRES_YIELD: u32 = 4;
pub const REQUIRES_UNWIND: u32 = 8;

const IDENTIFIER: &str = "IREE";
const RODATA_BASE_ALIGNMENT: usize = 64;

/// Reflection: pairs of key and value.
pub type Attributes = Vec<(String, String)>;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Module<'a> {
    pub name: String,
    pub version: u32,
    pub attributes: Attributes,
    /// Such as `i32`, `!vm.buffer` or `!hal.buffer_view`.
    pub types: Vec<String>,
    pub dependencies: Vec<Dependency>,
    pub imports: Vec<Import>,
    pub exports: Vec<Export>,
    pub functions: Vec<Function<'a>>,
    pub rodata: Vec<Rodata<'a>>,
    /// Bytes of primitive globals.
    pub global_bytes: u32,
    pub global_refs: u32,
    /// Only written. [`DebugReader`] reads it from a file.
    pub debug: Option<DebugDatabase>,
}

/// A module that the imports come from.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Dependency {
    pub name: String,
    pub minimum_version: u32,
    pub optional: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Import {
    /// With its module: `hal.fence.create`.
    pub name: String,
    /// Such as `0rI_r`.
    pub signature: String,
    pub optional: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Export {
    pub name: String,
    /// An index into [`Module::functions`].
    pub function: u32,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Function<'a> {
    pub signature: String,
    pub attributes: Attributes,
    /// Offsets in it count from its start. The writer aligns it; as read, it may end in zero padding.
    pub bytecode: Cow<'a, [u8]>,
    pub requirements: u32,
    pub block_count: u16,
    /// The number of 32-bit slots.
    pub slot_count: u16,
    pub ref_count: u16,
}

/// A constant segment: its parts, one after another. A segment that was read has exactly one part.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Rodata<'a> {
    pub parts: Vec<&'a [u8]>,
}

impl Rodata<'_> {
    pub fn size(&self) -> usize {
        self.parts.iter().map(|part| part.len()).sum()
    }
}

/// The FlatBuffer's field numbers, by table.
mod slot {
    pub const NAME: u16 = 0;
    pub const VERSION: u16 = 1;
    pub const REQUIREMENTS: u16 = 2;
    pub const ATTRIBUTES: u16 = 3;
    pub const TYPES: u16 = 4;
    pub const DEPENDENCIES: u16 = 5;
    pub const IMPORTS: u16 = 6;
    pub const EXPORTS: u16 = 7;
    pub const SIGNATURES: u16 = 8;
    pub const RODATA: u16 = 9;
    pub const STATE: u16 = 11;
    pub const DESCRIPTORS: u16 = 12;
    pub const BYTECODE_VERSION: u16 = 13;
    pub const BYTECODE: u16 = 14;
    pub const DEBUG_DATABASE: u16 = 15;

    pub const DEBUG_TAGS: u16 = 0;
    pub const DEBUG_LOCATIONS: u16 = 1;
    pub const DEBUG_FUNCTIONS: u16 = 2;

    pub const RODATA_COMPRESSION: u16 = 0;
    pub const RODATA_EMBEDDED: u16 = 2;
    pub const RODATA_OFFSET: u16 = 3;
    pub const RODATA_LENGTH: u16 = 4;
}

/// The flags of a dependency or an import.
const REQUIRED: u32 = 1;
const OPTIONAL: u32 = 2;
/// A function descriptor is five u32: offset, length, requirements, blocks << 16, and refs << 16 | slots.
const DESCRIPTOR_WORDS: usize = 5;
