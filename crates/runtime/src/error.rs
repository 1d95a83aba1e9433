//! What went wrong, in words.

use crate::Frame;
use std::fmt;

/// The result of the runtime's functions.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a module could not be loaded or a call failed. It displays as a sentence for the user.
///
/// With `{:#}`, the [backtrace](Self::backtrace) follows, a frame on each line.
#[derive(Clone, Debug)]
pub struct Error(Box<Contents>);

#[derive(Clone, Debug)]
struct Contents {
    message: String,
    help: Option<Help>,
    backtrace: Vec<Frame>,
}

/// How to mend it, in the terms of the library and in those of the program `tilery`.
#[derive(Clone, Debug)]
pub(crate) struct Help {
    pub library: String,
    pub command_line: String,
}

impl Error {
    #[cold]
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self(Box::new(Contents { message: message.into(), help: None, backtrace: Vec::new() }))
    }

    /// Out of line, so that each place that can fail holds only a call.
    #[cold]
    #[inline(never)]
    pub(crate) fn formatted(message: fmt::Arguments) -> Self {
        Self::new(fmt::format(message))
    }

    /// The module's calls that were running, innermost first. Empty if the error did not come from running code.
    pub fn backtrace(&self) -> &[Frame] {
        &self.0.backtrace
    }

    /// Adds the calls around those that it has.
    pub(crate) fn called_from(mut self, frames: Vec<Frame>) -> Self {
        self.0.backtrace.extend(frames);
        self
    }

    /// Adds facts in parentheses.
    pub(crate) fn noting(mut self, facts: impl fmt::Display) -> Self {
        self.0.message = format!("{} ({facts})", self.0.message);
        self
    }

    pub(crate) fn help(mut self, help: Help) -> Self {
        self.0.help = Some(help);
        self
    }

    pub(crate) fn has_help(&self) -> bool {
        self.0.help.is_some()
    }

    /// The message, and how to mend it with flags if that is not part of the message.
    #[doc(hidden)]
    pub fn for_command_line(&self) -> (&str, Option<&str>) {
        (&self.0.message, self.0.help.as_ref().map(|help| help.command_line.as_str()))
    }

    /// Says where it happened.
    #[cold]
    pub(crate) fn within(self, place: impl fmt::Display) -> Self {
        #[inline(never)]
        fn prefix(mut error: Error, place: &dyn fmt::Display) -> Error {
            error.0.message = format!("{place}: {}", error.0.message);
            error
        }
        prefix(self, &place)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Contents { message, help, backtrace } = &*self.0;
        let separator = if message.contains('\n') { "\n" } else { "; " };
        f.write_str(message)?;
        help.as_ref().map_or(Ok(()), |help| write!(f, "{separator}{}", help.library))?;
        if f.alternate() {
            backtrace.iter().try_for_each(|frame| write!(f, "\n  {frame}"))?;
        }
        Ok(())
    }
}

impl std::error::Error for Error {}

/// An [`Error`] from the arguments of `format!`.
macro_rules! error {
    ($($message:tt)*) => { $crate::Error::formatted(format_args!($($message)*)) };
}

/// Returns an [`Error`] unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($message:tt)*) => {
        if !$condition {
            return Err($crate::error::error!($($message)*));
        }
    };
}

pub(crate) use {ensure, error};
