//! Tokens. There is no separate lexer, since what a token is depends on where it stands (`4x8xf32`).

use super::Parser;
use crate::{Error, Location, LocationKind, Result};

/// Deeper nesting of regions, types or attributes is refused, to keep the stack bounded.
const MAX_DEPTH: usize = 100;

fn starts_word(byte: u8) -> bool {
    byte.is_ascii_alphabetic() || byte == b'_'
}

fn continues_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"_$.".contains(&byte)
}

/// A number as written, before its type is known.
#[derive(Clone, Copy)]
pub(super) enum Number<'a> {
    Decimal(i128),
    /// For a float type, these are its bits.
    Hex(i128),
    Float(&'a str),
}

impl<'a> Parser<'a> {
    pub(super) fn rest(&self) -> &'a str {
        &self.text[self.offset..]
    }

    pub(super) fn peek(&self) -> u8 {
        self.rest().bytes().next().unwrap_or(0)
    }

    /// Steps over `length` bytes and then over white space and comments.
    pub(super) fn advance(&mut self, length: usize) {
        self.offset += length;
        loop {
            match self.rest().as_bytes() {
                [b' ' | b'\t' | b'\r' | b'\n', ..] => self.offset += 1,
                [b'/', b'/', ..] => self.offset += self.rest().find('\n').unwrap_or(self.rest().len()),
                _ => return,
            }
        }
    }

    fn take(&mut self, length: usize) -> &'a str {
        let taken = &self.rest()[..length];
        self.advance(length);
        taken
    }

    /// Where the next token starts, for [`Parser::error_at`] and [`Parser::rewind`].
    pub fn offset(&self) -> usize {
        self.offset
    }

    pub fn rewind(&mut self, offset: usize) {
        self.offset = offset;
    }

    pub(super) fn location_at(&self, offset: usize) -> Location {
        let line = self.line_starts.partition_point(|&start| start <= offset);
        let column = (offset - self.line_starts[line - 1] + 1) as u32;
        Location::new(LocationKind::File {
            file: self.file.clone(),
            line: line as u32 + self.options.lines_before,
            column,
        })
    }

    pub fn error_at(&self, offset: usize, message: impl Into<String>) -> Error {
        Error::at(&self.location_at(offset), message)
    }

    pub fn error(&self, message: impl Into<String>) -> Error {
        self.error_at(self.offset, message)
    }

    pub fn expected(&self, what: &str) -> Error {
        let Some(next) = self.rest().chars().next() else {
            let end = self.text.trim_end().len();
            return self
                .error_at(end, format!("expected {what}, but the text ends here"))
                .help("the file may be truncated");
        };
        let found: String = match self.peek_word() {
            Some(word) => word.chars().take(40).collect(),
            None => next.escape_debug().collect(),
        };
        self.error(format!("expected {what}, found '{found}'"))
    }

    pub(super) fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == MAX_DEPTH {
            return Err(self.error(format!("this is nested more than {MAX_DEPTH} levels deep")));
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    pub fn peek_word(&self) -> Option<&'a str> {
        let rest = self.rest();
        starts_word(self.peek())
            .then(|| &rest[..rest.bytes().position(|byte| !continues_word(byte)).unwrap_or(rest.len())])
    }

    /// Whether this punctuation or whole keyword comes next.
    pub fn at(&self, token: &str) -> bool {
        match token.bytes().next() {
            Some(first) if starts_word(first) => self.peek_word() == Some(token),
            _ => self.rest().starts_with(token) && !(token == "-" && self.rest().starts_with("->")),
        }
    }

    pub fn eat(&mut self, token: &str) -> bool {
        let found = self.at(token);
        if found {
            self.advance(token.len());
        }
        found
    }

    pub fn expect(&mut self, token: &str) -> Result<()> {
        if self.eat(token) { Ok(()) } else { Err(self.expected(&format!("'{token}'"))) }
    }

    pub fn word(&mut self) -> Result<&'a str> {
        let word = self.peek_word().ok_or_else(|| self.expected("a name"))?;
        Ok(self.take(word.len()))
    }

    /// The position of the next word in `words`.
    pub fn one_of(&mut self, words: &[&str]) -> Result<usize> {
        words
            .iter()
            .position(|word| self.eat(word))
            .ok_or_else(|| self.expected(&format!("one of {}", words.join(", "))))
    }

    /// The name after `%`, `^`, `#`, `!` or `@`.
    pub(super) fn sigil_name(&mut self, sigil: char) -> Result<&'a str> {
        let name = self.rest().strip_prefix(sigil).unwrap_or_default();
        let mut length = name.bytes().position(|byte| !continues_word(byte) && byte != b'-').unwrap_or(name.len());
        if name[..length].ends_with('-') && name[length..].starts_with('>') {
            length -= 1;
        }
        if length == 0 {
            Err(self.expected(&format!("a name that starts with '{sigil}'")))
        } else {
            Ok(&self.take(length + 1)[1..])
        }
    }

    /// `@name` or `@"any text"`.
    pub fn symbol_name(&mut self) -> Result<String> {
        if self.at("@\"") {
            self.offset += 1;
            return self.string();
        }
        self.sigil_name('@').map(str::to_string)
    }

    pub fn at_number(&self) -> bool {
        matches!(self.rest().as_bytes(), [b'0'..=b'9', ..] | [b'-', b'0'..=b'9', ..])
    }

    pub(super) fn digits(&self, from: usize, radix: u32) -> usize {
        from + self.rest()[from..].bytes().take_while(|&byte| char::from(byte).is_digit(radix)).count()
    }

    pub(super) fn number(&mut self) -> Result<Number<'a>> {
        if !self.at_number() {
            return Err(self.expected("a number"));
        }
        let (rest, start) = (self.rest(), usize::from(self.peek() == b'-'));
        let sign = if start == 1 { -1 } else { 1 };
        let too_large = |parser: &Self| parser.error("this number is too large");
        if rest[start..].starts_with("0x") && self.digits(start + 2, 16) > start + 2 {
            let end = self.digits(start + 2, 16);
            let value = i128::from_str_radix(&rest[start + 2..end], 16).map_err(|_| too_large(self))?;
            self.advance(end);
            return Ok(Number::Hex(sign * value));
        }
        let mut end = self.digits(start, 10);
        if !rest[end..].starts_with('.') {
            let value = rest[..end].parse().map_err(|_| too_large(self))?;
            self.advance(end);
            return Ok(Number::Decimal(value));
        }
        end = self.digits(end + 1, 10);
        match rest.as_bytes()[end..] {
            [b'e' | b'E', b'0'..=b'9', ..] => end = self.digits(end + 1, 10),
            [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => end = self.digits(end + 2, 10),
            _ => {}
        }
        Ok(Number::Float(self.take(end)))
    }

    pub fn integer(&mut self) -> Result<i64> {
        let start = self.offset;
        match self.number()? {
            Number::Decimal(value) | Number::Hex(value) => {
                value.try_into().map_err(|_| self.error_at(start, "this integer does not fit in 64 bits"))
            }
            Number::Float(_) => Err(self.error_at(start, "expected an integer")),
        }
    }

    /// The text between the quotes, with its escapes still in it.
    pub(super) fn raw_string(&mut self) -> Result<&'a str> {
        if self.peek() != b'"' {
            return Err(self.expected("a string"));
        }
        let (rest, mut from) = (self.rest(), 1);
        while let Some(end) = rest[from..].find('"').map(|found| from + found) {
            if rest[..end].bytes().rev().take_while(|&byte| byte == b'\\').count() % 2 == 0 {
                if rest[..end].contains('\n') {
                    break;
                }
                return Ok(&self.take(end + 1)[1..end]);
            }
            from = end + 1;
        }
        let error = self.error("this string has no closing quote");
        Err(if rest.trim_end().contains('\n') { error } else { error.help("the file may be truncated") })
    }

    pub(super) fn string_bytes(&mut self) -> Result<Vec<u8>> {
        let start = self.offset;
        let (mut raw, mut bytes) = (self.raw_string()?.as_bytes(), Vec::new());
        let hex = |digit: &u8| char::from(*digit).to_digit(16).map(|value| value as u8);
        while let Some(&first) = raw.first() {
            let (byte, length) = match raw {
                [b'\\', b'n', ..] => (b'\n', 2),
                [b'\\', b't', ..] => (b'\t', 2),
                [b'\\', escaped @ (b'\\' | b'"'), ..] => (*escaped, 2),
                [b'\\', digits @ ..] => match digits.first().and_then(hex).zip(digits.get(1).and_then(hex)) {
                    Some((high, low)) => (high << 4 | low, 3),
                    None => return Err(self.error_at(start, "this string has an unknown escape")),
                },
                _ => (first, 1),
            };
            bytes.push(byte);
            raw = &raw[length..];
        }
        Ok(bytes)
    }

    pub fn string(&mut self) -> Result<String> {
        let start = self.offset;
        String::from_utf8(self.string_bytes()?).map_err(|_| self.error_at(start, "this string is not valid UTF-8"))
    }

    pub fn word_or_string(&mut self) -> Result<String> {
        if self.at("\"") { self.string() } else { self.word().map(str::to_string) }
    }

    /// One or more items between commas.
    pub fn separated<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(",") {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Any number of items between commas, inside the brackets.
    pub fn delimited<T>(
        &mut self,
        open: &str,
        close: &str,
        item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.expect(open)?;
        let items = if self.at(close) { Vec::new() } else { self.separated(item)? };
        if self.eat(close) { Ok(items) } else { Err(self.expected(&format!("',' or '{close}'"))) }
    }

    /// Steps over a bracket, all that it holds and its partner, and returns that text.
    pub fn balanced(&mut self) -> Result<&'a str> {
        let (start, mut open) = (self.offset, 0usize);
        loop {
            let end = self.offset + 1;
            match self.peek() {
                _ if self.rest().is_empty() => return Err(self.expected("a closing bracket")),
                b'"' => {
                    self.raw_string()?;
                    continue;
                }
                b'-' if self.eat("->") => continue,
                b'<' | b'(' | b'[' | b'{' => open += 1,
                b'>' | b')' | b']' | b'}' => open = open.saturating_sub(1),
                _ => {}
            }
            self.advance(self.rest().chars().next().map_or(0, char::len_utf8));
            if open == 0 {
                return Ok(self.text.get(start..end).unwrap_or_default());
            }
        }
    }
}
