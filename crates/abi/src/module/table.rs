//! Bounds-checked access to FlatBuffer tables. The `flatbuffers` crate reads only through `unsafe` accessors.

use std::cell::Cell;

use super::ReadError;

type Result<T> = std::result::Result<T, ReadError>;

pub struct Buffer<'a> {
    bytes: &'a [u8],
    /// Tables may share children, so a small file could describe a huge module. This bounds what is read.
    budget: Cell<usize>,
}

impl<'a> Buffer<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Buffer { bytes, budget: Cell::new(bytes.len().saturating_mul(16)) }
    }

    pub fn root(&self) -> Result<Table<'_, 'a>> {
        Ok(Table { buffer: self, position: self.follow(0)? })
    }

    pub fn spend(&self, bytes: usize) -> Result<()> {
        let left = self.budget.get().checked_sub(bytes).ok_or(ReadError::Damaged("its tables overlap"))?;
        self.budget.set(left);
        Ok(())
    }

    fn slice(&self, start: usize, length: usize) -> Result<&'a [u8]> {
        let bytes = self.bytes.get(start..).and_then(|rest| rest.get(..length));
        bytes.ok_or(ReadError::Damaged("a table points outside the file"))
    }

    fn array<const N: usize>(&self, start: usize) -> Result<[u8; N]> {
        Ok(self.slice(start, N)?.try_into().expect("the slice has N bytes"))
    }

    fn follow(&self, position: usize) -> Result<usize> {
        Ok(position + u32::from_le_bytes(self.array(position)?) as usize)
    }
}

#[derive(Clone, Copy)]
pub struct Table<'b, 'a> {
    buffer: &'b Buffer<'a>,
    position: usize,
}

impl<'a> Table<'_, 'a> {
    fn field(self, slot: u16) -> Result<Option<usize>> {
        let to_layout = i32::from_le_bytes(self.buffer.array(self.position)?);
        let layout = self.position.wrapping_sub(to_layout as usize);
        let entry = 4 + 2 * slot;
        if entry + 2 > u16::from_le_bytes(self.buffer.array(layout)?) {
            return Ok(None);
        }
        let offset = u16::from_le_bytes(self.buffer.array(layout + usize::from(entry))?);
        Ok((offset != 0).then(|| self.position + usize::from(offset)))
    }

    pub fn has(self, slot: u16) -> Result<bool> {
        self.field(slot).map(|position| position.is_some())
    }

    /// The bytes of a scalar field; zeros if it is absent.
    pub fn scalar<const N: usize>(self, slot: u16) -> Result<[u8; N]> {
        self.field(slot)?.map_or(Ok([0; N]), |position| self.buffer.array(position))
    }

    pub fn u32(self, slot: u16) -> Result<u32> {
        self.scalar(slot).map(u32::from_le_bytes)
    }

    pub fn child(self, slot: u16) -> Result<Option<Self>> {
        let position = self.field(slot)?.map(|position| self.buffer.follow(position)).transpose()?;
        Ok(position.map(|position| Table { position, ..self }))
    }

    /// The bytes of a vector whose elements have `element_size` bytes.
    pub fn vector(self, slot: u16, element_size: usize) -> Result<Option<&'a [u8]>> {
        let Some(Table { position, .. }) = self.child(slot)? else { return Ok(None) };
        let count = u32::from_le_bytes(self.buffer.array(position)?) as usize;
        let bytes = self.buffer.slice(position + 4, count.saturating_mul(element_size))?;
        self.buffer.spend(bytes.len())?;
        Ok(Some(bytes))
    }

    pub fn text(self, slot: u16) -> Result<String> {
        Ok(String::from_utf8_lossy(self.vector(slot, 1)?.unwrap_or_default()).into_owned())
    }

    /// The length of a vector.
    pub fn count(self, slot: u16) -> Result<usize> {
        self.child(slot)?.map_or(Ok(0), |list| Ok(u32::from_le_bytes(self.buffer.array(list.position)?) as usize))
    }

    /// One table of a vector of tables.
    pub fn nth(self, slot: u16, index: usize) -> Result<Option<Self>> {
        let Some(Table { position, .. }) = self.child(slot)? else { return Ok(None) };
        if index >= self.count(slot)? {
            return Ok(None);
        }
        Ok(Some(Table { position: self.buffer.follow(position + 4 + 4 * index)?, ..self }))
    }

    /// Reads each table of a vector of tables.
    pub fn each<T>(self, slot: u16, mut read: impl FnMut(Self) -> Result<T>) -> Result<Vec<T>> {
        let (Some(list), Some(entries)) = (self.child(slot)?, self.vector(slot, 4)?) else { return Ok(Vec::new()) };
        let entries = (list.position + 4..).step_by(4).take(entries.len() / 4);
        entries.map(|entry| read(Table { position: self.buffer.follow(entry)?, ..self })).collect()
    }
}
