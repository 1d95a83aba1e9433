//! Protocol Buffers' wire format, read in place.

use tilery_ir::{Error, Result};

pub fn malformed(what: &str) -> Error {
    Error::new(format!("the ONNX file is damaged: {what}"))
}

#[derive(Clone, Copy)]
pub enum Field<'a> {
    Varint(u64),
    Fixed(&'a [u8]),
    Delimited(&'a [u8]),
}

impl<'a> Field<'a> {
    pub fn int(self) -> Result<i64> {
        match self {
            Self::Varint(value) => Ok(value as i64),
            _ => Err(malformed("a field that should be an integer is not")),
        }
    }

    pub fn bytes(self) -> Result<&'a [u8]> {
        match self {
            Self::Delimited(bytes) => Ok(bytes),
            _ => Err(malformed("a field that should be a string or a message is not")),
        }
    }

    pub fn text(self) -> Result<&'a str> {
        str::from_utf8(self.bytes()?).map_err(|_| malformed("a name is not UTF-8"))
    }

    pub fn message(self) -> Result<Fields<'a>> {
        Ok(Fields { rest: self.bytes()?, is_file: false })
    }

    /// Appends one integer, or a packed run of them.
    pub fn append_ints(self, values: &mut Vec<i64>) -> Result<()> {
        let Self::Delimited(rest) = self else { return self.int().map(|value| values.push(value)) };
        let mut run = Fields { rest, is_file: false };
        while !run.rest.is_empty() {
            values.push(run.varint()? as i64);
        }
        Ok(())
    }

    /// The bytes of one float, or of a packed run of them.
    pub fn floats(self, width: usize) -> Result<&'a [u8]> {
        match self {
            Self::Fixed(bytes) if bytes.len() == width => Ok(bytes),
            Self::Delimited(bytes) if bytes.len() % width == 0 => Ok(bytes),
            _ => Err(malformed("a field that should hold floats does not")),
        }
    }
}

/// The fields of one message, each with its number.
pub struct Fields<'a> {
    rest: &'a [u8],
    is_file: bool,
}

impl<'a> Fields<'a> {
    pub fn of_file(bytes: &'a [u8]) -> Self {
        Self { rest: bytes, is_file: true }
    }

    pub fn next(&mut self) -> Result<Option<(u64, Field<'a>)>> {
        if self.rest.is_empty() {
            return Ok(None);
        }
        let key = self.varint()?;
        let field = match key & 7 {
            _ if key >> 3 == 0 => return Err(malformed("a field has the number 0")),
            0 => Field::Varint(self.varint()?),
            1 => Field::Fixed(self.take(8)?),
            5 => Field::Fixed(self.take(4)?),
            2 => {
                let length = self.varint()?;
                Field::Delimited(self.take(length)?)
            }
            _ => return Err(malformed("a field has an unknown encoding")),
        };
        Ok(Some((key >> 3, field)))
    }

    fn take(&mut self, length: u64) -> Result<&'a [u8]> {
        let Some((taken, rest)) = usize::try_from(length).ok().and_then(|length| self.rest.split_at_checked(length))
        else {
            if !self.is_file {
                return Err(malformed("a field runs past the end of its message"));
            }
            let missing = length - self.rest.len() as u64;
            return Err(Error::new(format!("the ONNX file is truncated: at least {missing} more bytes should follow"))
                .help("download or export it again"));
        };
        self.rest = rest;
        Ok(taken)
    }

    fn varint(&mut self) -> Result<u64> {
        let mut value = 0;
        for shift in (0..64).step_by(7) {
            let byte = self.take(1)?[0];
            value |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Ok(value);
            }
        }
        Err(malformed("an integer is longer than 64 bits"))
    }
}
