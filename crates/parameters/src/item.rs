//! What a writer is given.

use crate::error::{Result, ensure, error, quoted};
use crate::{Splat, TensorType};
use std::io::{self, Write};
use std::rc::Rc;

/// Of the data in files that we write, so that kernels can use a mapping as it is.
pub const ALIGNMENT: usize = 64;

/// An entry to write.
#[derive(Clone)]
pub struct Item<'a> {
    pub name: String,
    /// Without one, IRPA records none and the other formats record bytes.
    pub ty: Option<TensorType>,
    pub data: Data<'a>,
    /// What another tool has attached. Only IRPA keeps it, and not if it must record another type.
    pub note: &'a [u8],
}

type Producer<'a> = dyn Fn(&mut dyn Write) -> io::Result<()> + 'a;

#[derive(Clone)]
pub enum Data<'a> {
    Bytes(&'a [u8]),
    /// Spelled out in every format but IRPA.
    Splat(Splat),
    /// Made when its turn comes. The function must write exactly so many bytes.
    Produced(usize, Rc<Producer<'a>>),
}

impl<'a> Item<'a> {
    pub fn new(name: impl Into<String>, ty: impl Into<Option<TensorType>>, data: Data<'a>) -> Self {
        Self { name: name.into(), ty: ty.into(), data, note: &[] }
    }

    /// For the formats that demand a type.
    pub fn type_or_bytes(&self) -> TensorType {
        use tilery_abi::hal::element::{SIGNED, code};
        self.ty.clone().unwrap_or_else(|| TensorType::plain(code(SIGNED, 8), &[self.data.length()]))
    }

    pub(crate) fn check(&self) -> Result<()> {
        let Some(ty) = &self.ty else { return Ok(()) };
        let (needed, given) = (ty.byte_length()?, self.data.length());
        ensure!(needed == given, "{} has {given} bytes, but {ty} takes {needed}", quoted(&self.name));
        Ok(())
    }
}

impl<'a> Data<'a> {
    pub fn produced(length: usize, write: impl Fn(&mut dyn Write) -> io::Result<()> + 'a) -> Self {
        Self::Produced(length, Rc::new(write))
    }

    /// In bytes.
    pub fn length(&self) -> usize {
        match self {
            Self::Bytes(bytes) => bytes.len(),
            Self::Splat(splat) => splat.length(),
            Self::Produced(length, _) => *length,
        }
    }

    pub fn write_to(&self, out: &mut dyn Write) -> io::Result<()> {
        match self {
            Self::Bytes(bytes) => out.write_all(bytes),
            Self::Splat(splat) => {
                let mut chunk = vec![0; splat.length().min(1 << 16)];
                splat.fill(0, &mut chunk);
                let mut starts = (0..splat.length()).step_by(chunk.len().max(1));
                starts.try_for_each(|start| out.write_all(&chunk[..chunk.len().min(splat.length() - start)]))
            }
            Self::Produced(length, write) => {
                let mut counted = Counted { out, count: 0 };
                write(&mut counted)?;
                ensure!(counted.count == *length, "an entry of {length} bytes came with {}", counted.count);
                Ok(())
            }
        }
    }
}

struct Counted<'a> {
    out: &'a mut dyn Write,
    count: usize,
}

impl Write for Counted<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.out.write(bytes).inspect(|count| self.count += count)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

/// Where data of `length` bytes that starts at `offset` ends. It leaves room for padding and a header.
pub(crate) fn end_of(offset: usize, length: usize) -> Result<usize> {
    let end = offset.checked_add(length).filter(|&end| isize::try_from(end).is_ok());
    end.ok_or_else(|| error!("the entries are too large for any file"))
}

/// Writes the zeros between `length` and the next multiple of `alignment`.
pub(crate) fn pad(out: &mut dyn Write, length: usize, alignment: usize) -> io::Result<()> {
    out.write_all(&vec![0; length.next_multiple_of(alignment) - length])
}
