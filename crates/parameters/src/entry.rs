//! What a file holds, as a reader finds it.

use crate::error::{Result, ensure, quoted};
use crate::{Data, Format, Item, Metadatum, TensorType};
use std::ops::Range;

/// The table of contents of one file.
#[derive(Clone, Debug, PartialEq)]
pub struct Index {
    pub format: Format,
    /// No two have one name.
    pub entries: Vec<Entry>,
    pub metadata: Vec<(String, Metadatum)>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub name: String,
    /// It agrees with the length of the content. An entry of IRPA may have none.
    pub ty: Option<TensorType>,
    pub content: Content,
    /// What another tool has attached to an entry of IRPA.
    pub note: Vec<u8>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Content {
    /// Lies within the file. It may have any alignment, and may overlap that of another entry.
    Bytes(Range<usize>),
    Splat(Splat),
}

impl Entry {
    /// In bytes.
    pub fn length(&self) -> usize {
        match &self.content {
            Content::Bytes(range) => range.len(),
            Content::Splat(splat) => splat.length(),
        }
    }

    /// `file` is what the entry was found in.
    pub fn to_item<'a>(&'a self, file: &'a [u8]) -> Item<'a> {
        let data = match &self.content {
            Content::Bytes(range) => Data::Bytes(&file[range.clone()]),
            Content::Splat(splat) => Data::Splat(splat.clone()),
        };
        Item { note: &self.note, ..Item::new(&self.name, self.ty.clone(), data) }
    }
}

/// A short pattern that is repeated. Nothing in a file bounds its length, so memory for it may be refused.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Splat {
    pattern: Vec<u8>,
    length: usize,
}

impl Splat {
    pub(crate) const LONGEST_PATTERN: usize = 16;

    pub fn new(pattern: &[u8], length: usize) -> Result<Self> {
        let period = pattern.len();
        let is_valid = period.is_power_of_two() && period <= Self::LONGEST_PATTERN;
        ensure!(is_valid, "a splat repeats 1, 2, 4, 8 or 16 bytes, not {period}");
        ensure!(length.is_multiple_of(period), "a splat of {length} bytes cannot be made of patterns of {period}");
        ensure!(isize::try_from(length).is_ok(), "a splat of {length} bytes is too large for any memory");
        Ok(Self { pattern: pattern.to_vec(), length })
    }

    pub fn pattern(&self) -> &[u8] {
        &self.pattern
    }

    /// In bytes.
    pub fn length(&self) -> usize {
        self.length
    }

    /// Fills `target` with the bytes from `offset` on.
    pub fn fill(&self, offset: usize, target: &mut [u8]) {
        let period = self.pattern.len();
        let turned: [u8; 64] = std::array::from_fn(|index| self.pattern[(offset % period + index) % period]);
        target.chunks_mut(turned.len()).for_each(|chunk| chunk.copy_from_slice(&turned[..chunk.len()]));
    }
}

pub(crate) fn check_distinct<'a>(what: &str, names: impl Iterator<Item = &'a str>) -> Result<()> {
    let mut seen = std::collections::HashSet::new();
    for name in names {
        ensure!(seen.insert(name), "two {what} are named {}", quoted(name));
    }
    Ok(())
}
