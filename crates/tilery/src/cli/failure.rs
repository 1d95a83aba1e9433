//! Why a command stopped, and the exit status that says so.

use super::report;
use std::io;
use tilery_ir::Error;
use tilery_runtime::Frame;

const BAD_INPUT: u8 = 1;
const BAD_USAGE: u8 = 2;
/// `EX_SOFTWARE` of sysexits.h.
pub const INTERNAL_ERROR: u8 = 70;

pub type Result<T, E = Failure> = std::result::Result<T, E>;

pub enum Failure {
    /// Bad input, a failed run, or a fault in Tilery if the error says so.
    Error(Error),
    /// A module failed while it ran, in these calls.
    Run(Error, Vec<Frame>),
    /// The command line itself is wrong.
    Usage(Error),
    /// The reader of standard output has had enough, which is no fault.
    ClosedPipe,
}

impl Failure {
    pub fn new(message: impl Into<String>) -> Self {
        Self::Error(Error::new(message))
    }

    pub fn usage(message: impl Into<String>) -> Self {
        Self::Usage(Error::new(message))
    }

    /// Adds how to mend it.
    pub fn help(self, help: impl Into<String>) -> Self {
        match self {
            Self::Error(error) => Self::Error(error.help(help)),
            Self::Run(error, frames) => Self::Run(error.help(help), frames),
            Self::Usage(error) => Self::Usage(error.help(help)),
            Self::ClosedPipe => Self::ClosedPipe,
        }
    }

    /// Tells the user, on standard error.
    pub fn report(self) -> u8 {
        let (status, error) = match self {
            Self::Error(error) => (if error.internal { INTERNAL_ERROR } else { BAD_INPUT }, error),
            Self::Run(error, frames) => {
                report::error(&error);
                report::backtrace(&frames);
                return BAD_INPUT;
            }
            Self::Usage(error) => (BAD_USAGE, error),
            Self::ClosedPipe => return 0,
        };
        report::error(&error);
        status
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}

impl From<tilery_runtime::Error> for Failure {
    fn from(error: tilery_runtime::Error) -> Self {
        let (message, help) = error.for_command_line();
        let plain = help.into_iter().fold(Error::new(message), Error::help);
        if error.backtrace().is_empty() { Self::Error(plain) } else { Self::Run(plain, error.backtrace().to_vec()) }
    }
}

/// For writes to standard output. Errors of other files should name the file.
impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Self::ClosedPipe,
            _ => Self::new(format!("cannot write the output: {error}")),
        }
    }
}
