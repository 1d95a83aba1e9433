//! The words after an instruction's name. Each must be taken, so that none is ignored.

use crate::syntax::{Parsed, Type};
use crate::{Error, ErrorKind};

pub(crate) fn unknown() -> Error {
    Error::new(ErrorKind::UnknownInstruction, "the simulator does not know this instruction")
}

pub(crate) struct Modifiers<'a>(Vec<&'a str>);

impl<'a> Modifiers<'a> {
    pub fn split(opcode: &'a str) -> (&'a str, Modifiers<'a>) {
        let mut words = opcode.split('.');
        (words.next().unwrap_or_default(), Modifiers(words.collect()))
    }

    /// Takes the first word that `read` makes something of.
    pub fn read<T>(&mut self, read: impl Fn(&'a str) -> Option<T>) -> Option<T> {
        let (index, value) = self.0.iter().enumerate().find_map(|(index, word)| Some((index, read(word)?)))?;
        self.0.remove(index);
        Some(value)
    }

    pub fn one_of(&mut self, words: &[&str]) -> Option<&'a str> {
        self.read(|word| words.contains(&word).then_some(word))
    }

    pub fn take(&mut self, word: &str) -> bool {
        self.one_of(&[word]).is_some()
    }

    pub fn require(&mut self, words: &[&str]) -> Parsed {
        if words.iter().all(|word| self.take(word)) { Ok(()) } else { Err(unknown()) }
    }

    /// Takes the first type.
    pub fn ty(&mut self) -> Parsed<Type> {
        self.read(Type::named).ok_or_else(unknown)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn finish(self) -> Parsed {
        let unused = |word| format!("the simulator does not know '.{word}' on this instruction");
        self.0.first().map_or(Ok(()), |word| Err(Error::new(ErrorKind::UnknownInstruction, unused(word))))
    }
}
