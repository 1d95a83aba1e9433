//! Errors in a user's program: where, what, and how to mend it.

use crate::Location;
use std::fmt;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug)]
pub struct Diagnostic {
    pub location: Location,
    pub message: String,
    pub help: Option<String>,
}

/// One or more diagnostics.
#[derive(Clone, Debug)]
pub struct Error {
    pub diagnostics: Vec<Diagnostic>,
    /// A fault in Tilery, not in its input.
    pub internal: bool,
}

impl Error {
    pub fn new(message: impl Into<String>) -> Self {
        Self::at(&Location::UNKNOWN, message)
    }

    pub fn at(location: &Location, message: impl Into<String>) -> Self {
        let diagnostic = Diagnostic { location: location.clone(), message: message.into(), help: None };
        Self { diagnostics: vec![diagnostic], internal: false }
    }

    pub fn help(mut self, help: impl Into<String>) -> Self {
        if let Some(last) = self.diagnostics.last_mut() {
            last.help = Some(help.into());
        }
        self
    }

    pub fn into_internal(self) -> Self {
        Self { internal: true, ..self }
    }

    /// `Ok` if there are no errors, or else all of them as one.
    pub fn all(errors: impl IntoIterator<Item = Error>) -> Result<()> {
        let merged = errors.into_iter().reduce(|mut all, next| {
            all.internal |= next.internal;
            all.diagnostics.extend(next.diagnostics);
            all
        });
        merged.map_or(Ok(()), Err)
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Some(label) = self.location.label() {
            write!(f, "{label}: ")?;
        }
        f.write_str(&self.message)?;
        self.help.iter().try_for_each(|help| write!(f, "\n  help: {help}"))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.diagnostics.iter().map(Diagnostic::to_string).collect::<Vec<_>>().join("\n"))
    }
}

impl std::error::Error for Error {}
