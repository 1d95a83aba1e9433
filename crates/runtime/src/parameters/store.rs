//! The parameters as one context sees them: those that were given, under what it has written.

use super::Parameters;
use super::check::check;
use super::entry::{Data, Entry, Name, Scopes};
use super::manifest::Manifest;
use super::problems::{Fault, Problem, report};
use crate::error::{Error, Result};
use crate::memory::{Buffer, Region};
use std::sync::Arc;
use tilery_abi::kernel::ALIGNMENT;
use tilery_parameters::Element;

/// A range of a parameter, in bytes.
#[derive(Clone, Copy)]
pub struct Span<'a> {
    pub name: Name<'a>,
    pub offset: u64,
    pub length: u64,
}

pub struct Store {
    given: Parameters,
    manifest: Arc<Manifest>,
    converted: Scopes,
    written: Scopes,
    /// What has been found wrong and not yet reported.
    problems: Vec<Problem>,
}

impl Store {
    /// Fails with all that does not fit the manifest. Without `scan`, the values are known to convert exactly.
    pub fn new(given: &Parameters, manifest: &Arc<Manifest>, scan: bool) -> Result<Self> {
        let converted = check(manifest, &given.scopes, scan).map_err(|all| report(&all, &given.scopes, manifest))?;
        let (written, problems) = Default::default();
        Ok(Self { given: given.clone(), manifest: manifest.clone(), converted, written, problems })
    }

    /// The given parameters, with the writes.
    pub fn current(&self) -> Parameters {
        let mut current = self.given.clone();
        for scope in self.written.names() {
            for (key, entry) in self.written.entries(scope) {
                current.changed().insert(Name { scope, key }, entry.clone());
            }
        }
        current
    }

    pub fn written_scopes(&self) -> impl Iterator<Item = &str> {
        self.written.names()
    }

    /// All that [`Self::admits`] has refused since the last report.
    pub fn take_problems(&mut self) -> Result<()> {
        let problems = std::mem::take(&mut self.problems);
        if problems.is_empty() { Ok(()) } else { Err(report(&problems, &self.given.scopes, &self.manifest)) }
    }

    pub fn has_problems(&self) -> bool {
        !self.problems.is_empty()
    }

    pub(super) fn entry(&self, name: Name) -> Option<&Entry> {
        [&self.written, &self.converted, &self.given.scopes].into_iter().find_map(|scopes| scopes.get(name))
    }

    /// Whether a write makes the parameter: none was given, and it covers all that was written before.
    fn is_made_by(&self, span: Span) -> bool {
        let covers = self.written.get(span.name).is_none_or(|entry| entry.length() as u64 <= span.length);
        span.offset == 0 && covers && self.given.scopes.get(span.name).is_none()
    }

    /// Whether the span can be read, or written. If not, the reason is kept.
    pub(super) fn admits(&mut self, span: Span, writes: bool) -> bool {
        let Span { name, offset, length } = span;
        let fault = match self.entry(name) {
            _ if writes && self.is_made_by(span) => return true,
            Some(entry) if offset.checked_add(length).is_some_and(|end| end <= entry.length() as u64) => return true,
            Some(entry) => {
                let (verb, place) = (if writes { "writes" } else { "reads" }, entry.place());
                let ty = entry.ty.as_ref().map_or(String::new(), |ty| format!(" ({ty})"));
                let has = format!("has {} bytes{ty} in {place}", entry.length());
                Fault::Misshapen(format!("{has}, but the module {verb} {length} bytes at offset {}", offset as i64))
            }
            None => Fault::Missing { wanted: format!("{} bytes", offset.saturating_add(length)) },
        };
        if self.problems.iter().all(|known| known.name() != name) {
            self.problems.push(Problem::new(name, fault));
        }
        false
    }

    /// Whether kernels can read an entry's bytes at this address. IREE's need whole cache lines. Ours, which come with
    /// a manifest, need whole elements, and read those of a few bits in words.
    pub(super) fn is_aligned(&self, entry: &Entry, bytes: &Buffer) -> bool {
        let alignment = match entry.ty.as_ref().map(|ty| ty.element) {
            _ if self.manifest.0.is_empty() => ALIGNMENT,
            Some(element @ Element::Plain(_)) => element.block().1.max(4),
            _ => 8,
        };
        bytes.whole().start().addr().is_multiple_of(alignment)
    }

    /// Writes a span that was admitted. What has been loaded before keeps its values.
    pub(super) fn write(&mut self, span: Span, source: Region) -> Result<()> {
        let name = span.name;
        let is_ours = |entry: &mut Entry| match &mut entry.data {
            Data::Bytes(bytes) => bytes.bytes_mut().is_some(),
            _ => false,
        };
        let is_new = self.is_made_by(span);
        if is_new || !self.written.get_mut(name).is_some_and(is_ours) {
            let (ty, bytes) = match self.entry(name).filter(|_| !is_new) {
                Some(old) if old.length() == source.len() => (old.ty.clone(), Buffer::zeroed(source.len())?),
                Some(old) => (old.ty.clone(), old.copy()?),
                None => {
                    let mut needs = self.manifest.0.iter().filter(|need| need.name() == name);
                    (needs.find_map(|need| need.type_for(source.len())), Buffer::zeroed(source.len())?)
                }
            };
            let (origin, note) = self.entry(name).map(|old| (old.origin.clone(), old.note.clone())).unwrap_or_default();
            self.written.insert(name, Entry { ty, data: Data::Bytes(bytes), origin, note });
        }
        let target = self.written.get(name).map(|entry| entry.source(span.offset as usize, source.len()));
        let target = target.transpose()?.flatten().ok_or_else(|| Error::new("it has no bytes"))?;
        target.whole().writable()?.copy_from(source);
        Ok(())
    }
}
