//! Reads little-endian fields without leaving the bytes.

use crate::error::{Result, error};

pub struct Cursor<'a> {
    bytes: &'a [u8],
    pub position: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(bytes: &'a [u8], position: usize) -> Self {
        Self { bytes, position }
    }

    pub fn take(&mut self, length: usize) -> Result<&'a [u8]> {
        let taken = self.bytes.get(self.position..).and_then(|rest| rest.get(..length));
        let taken = taken.ok_or_else(|| error!("the file is truncated or damaged: its header runs past its end"))?;
        self.position += length;
        Ok(taken)
    }

    pub fn taken_since(&self, start: usize) -> &'a [u8] {
        &self.bytes[start..self.position]
    }

    /// An unsigned integer of at most eight bytes.
    pub fn integer(&mut self, length: usize) -> Result<u64> {
        Ok(self.take(length)?.iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte)))
    }

    pub fn u32(&mut self) -> Result<u32> {
        Ok(self.integer(4)? as u32)
    }

    /// A size of eight bytes. One that no memory could have becomes the largest, which later checks refuse.
    pub fn size(&mut self) -> Result<usize> {
        Ok(self.integer(8)?.try_into().unwrap_or(usize::MAX))
    }
}

/// Appends a size of eight bytes.
pub fn push_size(bytes: &mut Vec<u8>, size: usize) {
    bytes.extend((size as u64).to_le_bytes());
}
