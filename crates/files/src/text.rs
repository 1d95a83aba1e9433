//! Text as editors and shells save it.

use crate::Kind;
use std::borrow::Cow;
use std::path::Path;
use std::{fs, io};

pub(crate) const UTF8_MARK: &[u8] = b"\xef\xbb\xbf";

/// Reads UTF-8, or UTF-16 that has a byte-order mark, and drops the mark. The error is a sentence about "it".
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, String> {
    const MEND: &str = "save it as UTF-8";
    let utf16 = |rest: &[u8], unit: fn([u8; 2]) -> u16| {
        let (pairs, odd) = rest.as_chunks();
        let text: Result<String, _> = char::decode_utf16(pairs.iter().map(|&pair| unit(pair))).collect();
        text.ok().filter(|_| odd.is_empty()).ok_or_else(|| format!("its UTF-16 is damaged; {MEND}"))
    };
    let text: Cow<str> = match bytes {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes)?.into(),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes)?.into(),
        _ if is_binary(bytes) => return Err(format!("it is binary; if it is meant as text, {MEND}")),
        _ => {
            let bytes = bytes.strip_prefix(UTF8_MARK).unwrap_or(bytes);
            let line = |offset: usize| 1 + bytes[..offset].iter().filter(|&&byte| byte == b'\n').count();
            let refuse =
                |error: std::str::Utf8Error| format!("its line {} is not UTF-8; {MEND}", line(error.valid_up_to()));
            str::from_utf8(bytes).map_err(refuse)?.into()
        }
    };
    if is_binary(text.as_bytes()) {
        return Err(format!("it is neither UTF-8 nor UTF-16; {MEND}"));
    }
    // Where lines end in a carriage return alone, the first comment would swallow the rest.
    let has_bare_returns = text.trim_end().split('\n').next().is_some_and(|line| line.trim_end().contains('\r'));
    Ok(if has_bare_returns { text.replace("\r\n", "\n").replace('\r', "\n").into() } else { text })
}

fn is_binary(bytes: &[u8]) -> bool {
    bytes.iter().take(64).any(|&byte| byte == 0)
}

/// As [`decode`], but names a file of another [`Kind`]. An empty file is text.
pub fn decode_program(bytes: &[u8]) -> Result<Cow<'_, str>, String> {
    Kind::of(bytes).filter(|&kind| kind != Kind::Empty).map_or_else(|| decode(bytes), |kind| Err(kind.to_string()))
}

/// [`decode_program`] of a file.
pub fn read_program(path: impl AsRef<Path>) -> io::Result<String> {
    decode_program(&fs::read(path)?).map(Cow::into_owned).map_err(io::Error::other)
}
