//! The values of GGUF's metadata: numbers, text, and arrays of any of these or of arrays.

use crate::cursor::{Cursor, push_size};
use crate::error::{Result, ensure, error};
use crate::{Metadatum, json};

const U8: u32 = 0;
const I8: u32 = 1;
const U16: u32 = 2;
const I16: u32 = 3;
const U32: u32 = 4;
const I32: u32 = 5;
const F32: u32 = 6;
const BOOL: u32 = 7;
const TEXT: u32 = 8;
const ARRAY: u32 = 9;
const U64: u32 = 10;
const I64: u32 = 11;
const F64: u32 = 12;

const DEEPEST_NESTING: usize = 16;

/// A well-formed value as the file has it, with its kind first, so that it is written back exactly.
#[derive(Clone, Debug, PartialEq)]
pub struct GgufValue(Vec<u8>);

enum Token<'a> {
    /// A kind and its bits.
    Number(u32, u64),
    Text(&'a [u8]),
    Open,
    Close,
}

fn width(kind: u32) -> Result<usize> {
    match kind {
        U8 | I8 | BOOL => Ok(1),
        U16 | I16 => Ok(2),
        U32 | I32 | F32 => Ok(4),
        U64 | I64 | F64 => Ok(8),
        _ => Err(error!("its value is of the unknown kind {kind}")),
    }
}

pub fn read_text<'a>(cursor: &mut Cursor<'a>) -> Result<&'a [u8]> {
    cursor.size().and_then(|length| cursor.take(length))
}

pub fn push_text(bytes: &mut Vec<u8>, text: &str) {
    push_size(bytes, text.len());
    bytes.extend(text.as_bytes());
}

fn walk(cursor: &mut Cursor, kind: u32, depth: usize, visit: &mut dyn FnMut(Token)) -> Result<()> {
    match kind {
        TEXT => visit(Token::Text(read_text(cursor)?)),
        ARRAY => {
            ensure!(depth < DEEPEST_NESTING, "its arrays are nested more than {DEEPEST_NESTING} deep");
            let (kind, count) = (cursor.u32()?, cursor.size()?);
            visit(Token::Open);
            // Every element takes a byte or more, so a false count soon meets the end of the file.
            (0..count).try_for_each(|_| walk(cursor, kind, depth + 1, visit))?;
            visit(Token::Close);
        }
        _ => visit(Token::Number(kind, cursor.integer(width(kind)?)?)),
    }
    Ok(())
}

pub fn read(cursor: &mut Cursor) -> Result<Metadatum> {
    let start = cursor.position;
    let kind = cursor.u32()?;
    walk(cursor, kind, 0, &mut |_| {})?;
    let bytes = cursor.taken_since(start);
    let text = (kind == TEXT).then(|| str::from_utf8(&bytes[size_of::<u32>() + size_of::<u64>()..]).ok()).flatten();
    Ok(text.map_or_else(|| Metadatum::Gguf(GgufValue(bytes.to_vec())), Metadatum::from))
}

pub fn push(bytes: &mut Vec<u8>, value: &Metadatum) {
    match value {
        Metadatum::Text(text) => {
            bytes.extend(TEXT.to_le_bytes());
            push_text(bytes, text);
        }
        Metadatum::Gguf(value) => bytes.extend(&value.0),
    }
}

fn number_as_json(kind: u32, bits: u64) -> String {
    let float = |text: String, is_finite: bool| if is_finite { text } else { json::string(&text) };
    let (single, double) = (f32::from_bits(bits as u32), f64::from_bits(bits));
    match kind {
        I8 => (bits as i8).to_string(),
        I16 => (bits as i16).to_string(),
        I32 => (bits as i32).to_string(),
        I64 => (bits as i64).to_string(),
        F32 => float(format!("{single:?}"), single.is_finite()),
        F64 => float(format!("{double:?}"), double.is_finite()),
        BOOL => (bits != 0).to_string(),
        _ => bits.to_string(),
    }
}

impl GgufValue {
    fn number(kind: u32, bytes: &[u8]) -> Metadatum {
        Metadatum::Gguf(Self([&kind.to_le_bytes(), bytes].concat()))
    }

    pub(crate) fn u16(value: u16) -> Metadatum {
        Self::number(U16, &value.to_le_bytes())
    }

    pub(crate) fn u32(value: u32) -> Metadatum {
        Self::number(U32, &value.to_le_bytes())
    }

    pub(crate) fn i32(value: i32) -> Metadatum {
        Self::number(I32, &value.to_le_bytes())
    }

    /// The value of an integer, if it could be a count.
    pub(crate) fn as_count(&self) -> Option<usize> {
        let mut cursor = Cursor::new(&self.0, 0);
        let kind = cursor.u32().ok().filter(|kind| ![F32, F64, BOOL].contains(kind))?;
        let width = width(kind).ok()?;
        let bits = cursor.integer(width).ok()?;
        let is_negative = [I8, I16, I32, I64].contains(&kind) && bits >> (8 * width - 1) == 1;
        bits.try_into().ok().filter(|_| !is_negative)
    }

    pub(crate) fn to_json(&self) -> String {
        let (mut cursor, mut text) = (Cursor::new(&self.0, 0), String::new());
        let mut visit = |token: Token| {
            if !(text.is_empty() || text.ends_with('[') || matches!(token, Token::Close)) {
                text.push(',');
            }
            text += &match token {
                Token::Number(kind, bits) => number_as_json(kind, bits),
                Token::Text(bytes) => json::string(&String::from_utf8_lossy(bytes)),
                Token::Open => "[".into(),
                Token::Close => "]".into(),
            };
        };
        cursor.u32().and_then(|kind| walk(&mut cursor, kind, 0, &mut visit)).expect("it was checked when it was read");
        text
    }
}
