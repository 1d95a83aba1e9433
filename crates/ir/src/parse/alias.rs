//! Aliases of attributes and types. They share their values, so a few lines can stand for more than any walk could
//! visit; each is therefore measured as if it were written out.

use super::Parser;
use crate::{Attr, Location, LocationKind, Result, Type};

const DEEPEST_EXPANSION: usize = 1000;
/// An alias may take this much from other aliases, and [`MOST_COPIES_OF_TEXT`] times the text on top.
const MOST_BORROWED_BYTES: usize = 16 << 20;
const MOST_COPIES_OF_TEXT: usize = 16;
/// Less, since every op has a location.
const MOST_BORROWED_BY_LOCATION: usize = 1 << 20;

/// The levels and bytes of something with all its aliases written out.
#[derive(Clone, Copy, Default)]
pub(super) struct Expansion {
    depth: usize,
    bytes: usize,
}

/// Only the position or name that messages show.
fn shortened(location: &Location) -> Location {
    match location.position() {
        Some((file, line, column)) => Location::new(LocationKind::File { file: file.into(), line, column }),
        None => location.label().map(Location::named).unwrap_or_default(),
    }
}

impl Parser<'_> {
    /// Reads `#name = attribute` or `!name = type`, if one comes next.
    pub(super) fn alias_definition(&mut self) -> Result<bool> {
        let start = self.offset;
        self.borrowed = Expansion::default();
        if self.at("#") {
            let name = self.sigil_name('#')?;
            self.expect("=")?;
            let mut attr = self.attribute()?;
            // A long traceback is no reason to refuse a program.
            if let Attr::Location(location) = &mut attr
                && (self.borrowed.depth > DEEPEST_EXPANSION || self.borrowed.bytes > MOST_BORROWED_BY_LOCATION)
            {
                (*location, self.borrowed) = (shortened(location), Expansion::default());
            }
            let expansion = self.expansion_since(start)?;
            self.attr_aliases.insert(name, (attr, expansion));
        } else if self.at("!") {
            let name = self.sigil_name('!')?;
            self.expect("=")?;
            let alias = (self.ty()?, self.expansion_since(start)?);
            self.type_aliases.insert(name, alias);
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    pub(super) fn attr_alias(&mut self, name: &str) -> Option<Attr> {
        let (attr, expansion) = self.attr_aliases.get(name)?.clone();
        self.count_use(expansion);
        Some(attr)
    }

    pub(super) fn type_alias(&mut self, name: &str) -> Option<Type> {
        let (ty, expansion) = self.type_aliases.get(name)?.clone();
        self.count_use(expansion);
        Some(ty)
    }

    fn count_use(&mut self, used: Expansion) {
        self.borrowed.depth = self.borrowed.depth.max(self.depth.saturating_sub(1) + used.depth);
        self.borrowed.bytes = self.borrowed.bytes.saturating_add(used.bytes);
    }

    fn expansion_since(&self, start: usize) -> Result<Expansion> {
        let Expansion { depth, bytes } = self.borrowed;
        let most_bytes = self.text.len().saturating_mul(MOST_COPIES_OF_TEXT).saturating_add(MOST_BORROWED_BYTES);
        let excess = if depth > DEEPEST_EXPANSION {
            format!("is nested more than {DEEPEST_EXPANSION} levels deep")
        } else if bytes > most_bytes {
            format!("takes more than {most_bytes} bytes")
        } else {
            return Ok(Expansion { depth, bytes: bytes + (self.offset - start) });
        };
        let error = self.error_at(start, format!("with its aliases written out, this {excess}"));
        Err(error.help("build it from fewer aliases"))
    }
}
