//! Parses constant tensors and the resource section that holds large ones.

use super::Parser;
use super::attribute::scalar_bits;
use super::cursor::Number;
use crate::{Blob, Dense, Result, Type};

fn decode_hex(text: &str) -> Option<Vec<u8>> {
    let digits = text.strip_prefix("0x").filter(|digits| digits.len() % 2 == 0)?.as_bytes();
    let value = |digit: u8| char::from(digit).to_digit(16).map(|value| value as u8);
    digits.chunks_exact(2).map(|pair| Some(value(pair[0])? << 4 | value(pair[1])?)).collect()
}

/// Gives elements of an odd width the bytes that [`Dense`] has for them, with zeros above their bits. MLIR writes as
/// few bytes as hold each; in a resource, those narrower than a byte may also lie side by side.
fn to_storage(bytes: &[u8], ty: &Type, may_share_bytes: bool) -> Option<Vec<u8>> {
    let (bits, width) = (ty.element().bits()? as usize, ty.element().storage_bytes()?);
    let count = ty.element_count().filter(|_| (1..64).contains(&bits) && bits != 8 * width)? as usize;
    let layouts = [(count, 8 * width), (count, bits.next_multiple_of(8))].into_iter();
    let layouts = layouts.chain(may_share_bytes.then_some((count, bits))).chain([(1, bits.next_multiple_of(8))]);
    let (count, step) =
        layouts.into_iter().find(|&(count, step)| count.saturating_mul(step).div_ceil(8) == bytes.len())?;
    let element = |index: usize| {
        let window = bytes[index * step / 8..].iter().take(9).rev().fold(0, |all, &byte| all << 8 | u128::from(byte));
        (window >> (index * step % 8) & ((1 << bits) - 1)).to_le_bytes().into_iter().take(width)
    };
    Some((0..count).flat_map(element).collect())
}

impl<'a> Parser<'a> {
    pub(super) fn number_or_bool(&mut self) -> Result<Number<'a>> {
        match ["false", "true"].iter().position(|word| self.eat(word)) {
            Some(value) => Ok(Number::Decimal(value as i128)),
            None => self.number(),
        }
    }

    fn hex_string(&mut self) -> Result<Vec<u8>> {
        let start = self.offset;
        decode_hex(self.raw_string()?)
            .ok_or_else(|| self.error_at(start, "expected \"0x\" and pairs of hexadecimal digits"))
    }

    /// `dense<..>` or `dense_resource<..>` without its type, which is `ty`.
    pub fn elements_of(&mut self, ty: &Type) -> Result<Dense> {
        match self.one_of(&["dense", "dense_resource"])? {
            0 => self.dense(Some(ty)),
            _ => self.dense_resource(Some(ty)),
        }
    }

    fn type_unless_known(&mut self, known: Option<&Type>) -> Result<(usize, Type)> {
        if let Some(ty) = known {
            return Ok((self.offset, ty.clone()));
        }
        self.expect(":")?;
        Ok((self.offset, self.ty()?))
    }

    /// The part after `dense`. The type comes last, so the elements are read on a second visit.
    pub(super) fn dense(&mut self, known: Option<&Type>) -> Result<Dense> {
        let start = self.offset;
        if !self.at("<") {
            return Err(self.expected("'<'"));
        }
        self.balanced()?;
        let (type_start, ty) = self.type_unless_known(known)?;
        if ty.shaped().and(ty.element_count()).is_none() {
            return Err(self.error_at(type_start, format!("a constant needs a static shape, not {ty}")));
        }
        let end = std::mem::replace(&mut self.offset, start);
        self.expect("<")?;
        let mut bytes = Vec::new();
        if self.at("\"") {
            bytes = self.hex_string()?;
            let count = ty.element_count().unwrap_or(0) as usize;
            if *ty.element() == Type::I1 && bytes.len() != count && bytes.len() == count.div_ceil(8) {
                bytes = (0..count).map(|index| bytes[index / 8] >> (index % 8) & 1).collect();
            } else if let Some(stored) = to_storage(&bytes, &ty, false) {
                bytes = stored;
            }
        } else if self.at("[") {
            self.dense_rows(ty.shape(), ty.element(), &mut bytes)?;
        } else if !self.at(">") {
            self.dense_element(ty.element(), &mut bytes)?;
        }
        self.expect(">")?;
        self.offset = end;
        Dense::new(ty, Blob::new(bytes)).map_err(|why| self.error_at(start, why))
    }

    fn dense_rows(&mut self, shape: &[i64], element: &Type, bytes: &mut Vec<u8>) -> Result<()> {
        let Some((&wanted, inner)) = shape.split_first() else { return self.dense_element(element, bytes) };
        let start = self.offset;
        let found =
            self.delimited("[", "]", |parser| parser.nested(|parser| parser.dense_rows(inner, element, bytes)))?.len();
        if found as i64 == wanted {
            Ok(())
        } else {
            Err(self.error_at(start, format!("this list has {found} entries, but the type needs {wanted}")))
        }
    }

    fn dense_element(&mut self, ty: &Type, bytes: &mut Vec<u8>) -> Result<()> {
        if let Type::Complex(part) = ty {
            self.expect("(")?;
            self.dense_element(part, bytes)?;
            self.expect(",")?;
            self.dense_element(part, bytes)?;
            return self.expect(")");
        }
        let (start, number) = (self.offset, self.number_or_bool()?);
        let bits = scalar_bits(number, ty).map_err(|why| self.error_at(start, why))?;
        bytes.extend(bits.to_le_bytes().iter().take(ty.storage_bytes().unwrap_or(0)));
        Ok(())
    }

    /// The part after `dense_resource`.
    pub(super) fn dense_resource(&mut self, known: Option<&Type>) -> Result<Dense> {
        self.expect("<")?;
        let (start, name) = (self.offset, self.word_or_string()?);
        self.expect(">")?;
        let (_, ty) = self.type_unless_known(known)?;
        let Some(blob) = self.resources.get(&name) else {
            let help = "the file may be truncated, or was printed with its constants elided";
            return Err(self
                .error_at(start, format!("the data of the resource '{name}' is not in this file"))
                .help(help));
        };
        let blob = to_storage(blob, &ty, true).map_or_else(|| blob.clone(), Blob::new);
        Dense::new(ty, blob).map(|dense| dense.named(&name)).map_err(|why| self.error_at(start, why))
    }

    /// Reads the `{-# .. #-}` section at the end of the text, and cuts it off.
    pub(super) fn read_resources(&mut self) -> Result<()> {
        let Some(&section) = self.line_starts.iter().find(|&&start| self.text[start..].starts_with("{-#")) else {
            return Ok(());
        };
        let start = std::mem::replace(&mut self.offset, section);
        self.expect("{-#")?;
        if !self.at("#-}") {
            self.separated(Self::resource_entry)?;
        }
        self.expect("#-}")?;
        if !self.rest().is_empty() {
            return Err(self.expected("the end of the text after the resources"));
        }
        self.text = &self.text[..section];
        self.offset = start.min(section);
        Ok(())
    }

    fn resource_entry(&mut self) -> Result<()> {
        let name = self.word_or_string()?;
        self.expect(":")?;
        if self.at("{") {
            self.delimited("{", "}", |parser| parser.nested(Self::resource_entry))?;
        } else if self.at("\"0x") {
            let (start, blob) = (self.offset, Blob::new(self.hex_string()?));
            // The first four bytes give the alignment, which we do not need.
            let data = blob.slice(4..blob.len()).ok_or_else(|| self.error_at(start, "this resource is too short"))?;
            self.resources.insert(name, data);
        } else {
            self.attribute()?;
        }
        Ok(())
    }
}
