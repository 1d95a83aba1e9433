//! What is wrong with a file, in words.

use std::{fmt, io};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Displays as a sentence for the user.
#[derive(Clone, Debug)]
pub struct Error(pub(crate) String);

impl Error {
    /// Says where it happened.
    pub(crate) fn within(self, place: impl fmt::Display) -> Self {
        Self(format!("{place}: {self}"))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

impl From<Error> for io::Error {
    fn from(error: Error) -> Self {
        Self::new(io::ErrorKind::InvalidInput, error)
    }
}

/// Text from a file as a message quotes it: short, and without control characters.
pub(crate) fn quoted(text: &str) -> String {
    const LONGEST: usize = 200;
    let kept = &text[..text.floor_char_boundary(LONGEST)];
    format!("'{}{}'", kept.replace(char::is_control, "\u{fffd}"), if kept == text { "" } else { "..." })
}

/// An [`Error`] from the arguments of `format!`.
macro_rules! error {
    ($($message:tt)*) => { $crate::Error(format!($($message)*)) };
}

/// Returns an [`Error`] unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($message:tt)*) => {
        if !$condition {
            return Err($crate::error::error!($($message)*).into());
        }
    };
}

pub(crate) use {ensure, error};
