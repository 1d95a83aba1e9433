//! Splits PTX into words and signs.

use super::{Parsed, invalid};
use crate::Error;

pub(super) struct Tokens<'a> {
    rest: &'a str,
    /// Empty at the end.
    pub next: &'a str,
    /// Where `next` is.
    pub line: u32,
}

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"_$%.".contains(&byte)
}

fn word_length(text: &[u8]) -> usize {
    let mut length = 0;
    loop {
        match text[length..] {
            [b':', b':', ..] => length += 2,
            [byte, ..] if is_in_word(byte) => length += 1,
            _ => return length,
        }
    }
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Tokens<'a> {
        let mut tokens = Tokens { rest: text, next: "", line: 1 };
        tokens.take();
        tokens
    }

    pub fn take(&mut self) -> &'a str {
        let taken = self.next;
        loop {
            let rest = self.rest;
            let through =
                |start: usize, end: &str| rest[start..].find(end).map_or(rest.len(), |at| start + at + end.len());
            let (length, is_token) = match rest.as_bytes() {
                [b'/', b'/', ..] => (through(2, "\n"), false),
                [b'/', b'*', ..] => (through(2, "*/"), false),
                [b'"', ..] => (through(1, "\""), true),
                [byte, ..] if byte.is_ascii_whitespace() => (1, false),
                bytes @ [byte, ..] if is_in_word(*byte) => (word_length(bytes), true),
                _ => (rest.chars().next().map_or(0, char::len_utf8), true),
            };
            (self.next, self.rest) = rest.split_at(length);
            if is_token {
                return taken;
            }
            self.line += self.next.bytes().filter(|byte| *byte == b'\n').count() as u32;
        }
    }

    pub fn eat(&mut self, token: &str) -> bool {
        let is_next = self.next == token;
        if is_next {
            self.take();
        }
        is_next
    }

    pub fn expected(&self, what: &str) -> Error {
        match self.next {
            "" => invalid(format!("expected {what}, and the text ends")),
            next => invalid(format!("expected {what}, and found {:?}", next.chars().take(60).collect::<String>())),
        }
    }

    pub fn expect(&mut self, token: &str) -> Parsed {
        if self.eat(token) { Ok(()) } else { Err(self.expected(&format!("'{token}'"))) }
    }

    pub fn name(&mut self) -> Parsed<&'a str> {
        let is_name = self.next.starts_with(|c: char| c.is_ascii_alphabetic() || "_$%".contains(c));
        if is_name { Ok(self.take()) } else { Err(self.expected("a name")) }
    }

    /// Takes the next token if `read` makes something of it.
    pub fn read<T>(&mut self, what: &str, read: impl FnOnce(&'a str) -> Option<T>) -> Parsed<T> {
        let value = read(self.next).ok_or_else(|| self.expected(what))?;
        self.take();
        Ok(value)
    }

    pub fn skip_line(&mut self) {
        let line = self.line;
        while self.line == line && !self.take().is_empty() {}
    }
}
