//! The parameters as one context sees them: those that were given, under what it has written.

use super::Parameters;
use super::check::check;
use super::entry::{Data, Entry, Name, Scopes};
use super::manifest::Manifest;
use super::problems::{Fault, Problem, report};
use crate::error::Result;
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

#[derive(Default)]
pub struct Store {
    given: Parameters,
    /// For each module, what it needs, and the given parameters that had to be converted for that.
    modules: Vec<(Arc<Manifest>, Scopes)>,
    /// The module that is asking.
    pub asker: usize,
    written: Scopes,
    /// What has been found wrong and not yet reported.
    problems: Vec<Problem>,
}

impl Store {
    pub fn new(given: &Parameters) -> Self {
        Self { given: given.clone(), ..Self::default() }
    }

    /// Fails with all that does not fit the manifest. Without `scan`, the values are known to convert exactly.
    pub fn add_module(&mut self, manifest: &Arc<Manifest>, scan: bool) -> Result<()> {
        let given = &self.given.scopes;
        let converted = check(manifest, given, scan).map_err(|all| report(&all, given, manifest))?;
        self.asker = self.modules.len();
        self.modules.push((manifest.clone(), converted));
        Ok(())
    }

    fn manifest(&self) -> &Manifest {
        &self.modules[self.asker].0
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
        if problems.is_empty() { Ok(()) } else { Err(report(&problems, &self.given.scopes, self.manifest())) }
    }

    pub fn has_problems(&self) -> bool {
        !self.problems.is_empty()
    }

    pub(super) fn entry(&self, name: Name) -> Option<&Entry> {
        [&self.written, &self.modules[self.asker].1, &self.given.scopes].into_iter().find_map(|scopes| scopes.get(name))
    }

    /// Whether the span can be read, or written. If not, the reason is kept.
    pub(super) fn admits(&mut self, span: Span, writes: bool) -> bool {
        let Span { name, offset, length } = span;
        let fault = match self.entry(name) {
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
            _ if self.manifest().0.is_empty() => ALIGNMENT,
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
        if !self.written.get_mut(name).is_some_and(is_ours) {
            let old = self.entry(name).expect("the span was admitted");
            let bytes = if old.length() == source.len() { Buffer::zeroed(source.len()) } else { old.copy() }?;
            self.written.insert(name, Entry { data: Data::Bytes(bytes), ..old.clone() });
        }
        let Some(Entry { data: Data::Bytes(bytes), .. }) = self.written.get(name) else { unreachable!("it is ours") };
        bytes.region(span.offset as i64, source.len() as i64)?.writable()?.copy_from(source);
        Ok(())
    }
}
