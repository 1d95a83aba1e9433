//! Tells the formats apart, and hands a file to the reader or writer of its own.

use crate::entry::check_distinct;
use crate::error::{Error, Result, error, quoted};
use crate::{Index, Item, Metadatum, TensorType, gguf, irpa, safetensors};
use std::fmt;
use std::io::{self, Write};
use std::path::Path;
use tilery_files::Kind;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Safetensors,
    Gguf,
    Irpa,
}

impl Format {
    /// The format that a file starts as.
    pub fn of(bytes: &[u8]) -> Option<Self> {
        match bytes {
            _ if bytes.starts_with(irpa::MAGIC) => Some(Self::Irpa),
            _ if bytes.starts_with(gguf::MAGIC) => Some(Self::Gguf),
            _ => safetensors::is_start(bytes).then_some(Self::Safetensors),
        }
    }

    /// The format that the extension of a file stands for.
    pub fn of_path(path: &Path) -> Option<Self> {
        Self::named(path.extension()?.to_str()?)
    }

    pub fn named(name: &str) -> Option<Self> {
        let mut all = [Self::Safetensors, Self::Gguf, Self::Irpa].into_iter();
        all.find(|format| name.eq_ignore_ascii_case(&format.to_string()))
    }

    /// Whether the format has a way to say this type.
    pub fn holds(self, ty: &TensorType) -> bool {
        match self {
            Self::Safetensors => safetensors::holds(ty),
            Self::Gguf => gguf::holds(ty),
            Self::Irpa => true,
        }
    }

    pub(crate) fn cannot_hold(self, item: &Item) -> Error {
        error!("{self} cannot hold {}, which is {}; an .irpa file can", quoted(&item.name), item.type_or_bytes())
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Safetensors => "safetensors",
            Self::Gguf => "GGUF",
            Self::Irpa => "IRPA",
        })
    }
}

/// Finds the entries of one file, whose content tells its format.
pub fn index(bytes: &[u8]) -> Result<Index> {
    let index = match Format::of(bytes).ok_or_else(|| impostor(bytes))? {
        Format::Safetensors => safetensors::read(bytes),
        Format::Gguf => gguf::read(bytes),
        Format::Irpa => irpa::read(bytes),
    }?;
    check_distinct("entries", index.entries.iter().map(|entry| entry.name.as_str()))?;
    check_distinct("pieces of metadata", index.metadata.iter().map(|(key, _)| key.as_str()))?;
    Ok(index)
}

/// Says what a file is that is in none of the formats.
fn impostor(bytes: &[u8]) -> Error {
    Kind::of(bytes).map_or_else(|| error!("it is not a safetensors, GGUF or IRPA file"), |kind| error!("{kind}"))
}

/// Writes a whole file. If the items do not suit the format, that is said before anything is written.
pub fn write(format: Format, items: &[Item], metadata: &[(String, Metadatum)], out: &mut dyn Write) -> io::Result<()> {
    check_distinct("entries", items.iter().map(|item| item.name.as_str()))?;
    check_distinct("pieces of metadata", metadata.iter().map(|(key, _)| key.as_str()))?;
    items.iter().try_for_each(Item::check)?;
    match format {
        Format::Safetensors => safetensors::write(items, metadata, out),
        Format::Gguf => gguf::write(items, metadata, out),
        Format::Irpa => irpa::write(items, metadata, out),
    }
}
