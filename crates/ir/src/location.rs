//! Where an op came from.

use crate::HashSet;
use std::sync::Arc;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Location(Option<Arc<LocationKind>>);

#[derive(Debug, PartialEq, Eq, Hash)]
pub enum LocationKind {
    File {
        file: Arc<str>,
        line: u32,
        column: u32,
    },
    /// Such as an ONNX node's name.
    Name(String, Location),
    CallSite {
        callee: Location,
        caller: Location,
    },
    Fused(Vec<Location>),
}

impl Location {
    pub const UNKNOWN: Self = Self(None);

    pub fn new(kind: LocationKind) -> Self {
        Self(Some(Arc::new(kind)))
    }

    pub fn named(name: impl Into<String>) -> Self {
        Self::new(LocationKind::Name(name.into(), Self::UNKNOWN))
    }

    /// Flattens, and drops repeats and unknowns.
    pub fn fused<'a>(locations: impl IntoIterator<Item = &'a Location>) -> Self {
        // Few parts are compared faster than they are hashed.
        const MOST_COMPARED: usize = 16;
        let (mut parts, mut later): (Vec<Location>, HashSet<&Location>) = Default::default();
        for part in locations.into_iter().flat_map(Self::parts) {
            let first = &parts[..parts.len().min(MOST_COMPARED)];
            if !first.contains(part) && (parts.len() < MOST_COMPARED || later.insert(part)) {
                parts.push(part.clone());
            }
        }
        if parts.len() > 1 { Self::new(LocationKind::Fused(parts)) } else { parts.pop().unwrap_or_default() }
    }

    pub fn kind(&self) -> Option<&LocationKind> {
        self.0.as_deref()
    }

    /// What a fused location is made of; any other known location is its own only part.
    pub fn parts(&self) -> &[Location] {
        match self.kind() {
            None => &[],
            Some(LocationKind::Fused(parts)) => parts,
            Some(_) => std::slice::from_ref(self),
        }
    }

    /// The first file, line and column.
    pub fn position(&self) -> Option<(&str, u32, u32)> {
        match self.kind()? {
            LocationKind::File { file, line, column } => Some((file, *line, *column)),
            LocationKind::Name(_, inner) | LocationKind::CallSite { callee: inner, .. } => inner.position(),
            LocationKind::Fused(parts) => parts.iter().find_map(Self::position),
        }
    }

    /// A short text for people: the first name or position.
    pub fn label(&self) -> Option<String> {
        match self.kind()? {
            LocationKind::File { file, line, column } => Some(format!("{file}:{line}:{column}")),
            LocationKind::Name(name, _) => Some(name.clone()),
            LocationKind::CallSite { callee, .. } => callee.label(),
            LocationKind::Fused(parts) => parts.iter().find_map(Self::label),
        }
    }
}
