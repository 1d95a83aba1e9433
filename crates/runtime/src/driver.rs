//! Internal to Tilery, with no stable API: what the runtime needs from a device that has memory of its own.
//!
//! The runtime pools memory, checks every range and count, and copies what lies on another device. So a driver sees only
//! its own objects, with ranges inside them. Each function finishes its work before it returns.

use crate::error::Help;
use crate::{Error, Result};
use std::any::Any;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::time::Duration;

/// The auto traits of contexts and tensors, which all that they hold must have.
pub trait Portable: Any + Send + Sync + UnwindSafe + RefUnwindSafe {}

impl<T: Any + Send + Sync + UnwindSafe + RefUnwindSafe> Portable for T {}

/// One device, which several contexts may use at once. What it makes must be able to outlive it.
pub trait Driver: Portable {
    /// What never changes.
    fn description(&self) -> &Description;
    /// Answers `hal.device.query`. The runtime itself answers for [`Description::ids`].
    fn query(&self, category: &str, key: &str) -> Option<i64>;
    /// Memory with any contents, aligned for every kernel. `bytes` is a multiple of four, and not zero.
    fn allocate(&self, bytes: u64) -> Result<Box<dyn Memory>>;
    /// Loads an executable, whose bytes are not to be trusted.
    fn load(&self, format: &str, code: &[u8], constants: &[u8]) -> Result<Box<dyn Program>>;
    /// A queue for one context.
    fn queue(&self) -> Result<Box<dyn Queue>>;
    /// Refuses, without loading it, an executable of its own kind that needs more than the device has.
    fn admit(&self, _code: &[u8]) -> Result<()> {
        Ok(())
    }
    /// Whether it runs its kernels on the CPU, as lavapipe does.
    fn is_software(&self) -> bool {
        false
    }
}

/// A device's names and limits.
#[derive(Clone, Debug)]
pub struct Description {
    /// The names by which modules ask for it, such as `hip`.
    pub ids: &'static [&'static str],
    /// Its product name.
    pub name: String,
    /// What `--target` calls its processor.
    pub architecture: String,
    /// The most that a buffer can have.
    pub most_bytes: u64,
    /// The most that a dispatch can have in x, y and z.
    pub most_workgroups: [u32; 3],
    /// A simulator gets no larger allocations than were asked for, so that it sees accesses beyond their ends.
    pub is_simulated: bool,
}

/// One allocation, which is freed when this is dropped.
pub trait Memory: Portable {
    /// Copies to the host.
    fn read(&self, offset: u64, bytes: &mut [u8]) -> Result<()>;
    /// Copies from the host.
    fn write(&self, offset: u64, bytes: &[u8]) -> Result<()>;
}

/// A loaded executable.
pub trait Program: Portable {
    /// In the order of their ordinals.
    fn kernels(&self) -> &[Kernel];
}

/// What a dispatch must give to a kernel.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Kernel {
    /// By which a module looks it up.
    pub name: String,
    /// The polynomial that counts its operations, or nothing.
    pub flops: String,
    /// For each binding, whether the kernel may write it.
    pub writes: Vec<bool>,
    /// How many 32-bit constants it takes.
    pub constants: usize,
}

/// A range of an allocation.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub struct Span<'a> {
    pub memory: &'a dyn Memory,
    pub offset: u64,
    pub length: u64,
}

/// Each must see all that the earlier ones wrote.
#[allow(missing_docs)]
pub enum Command<'a> {
    /// A count of workgroups may be zero.
    Dispatch {
        program: &'a dyn Program,
        kernel: usize,
        workgroups: [u32; 3],
        constants: &'a [u32],
        bindings: Vec<Span<'a>>,
    },
    /// The pattern has 1, 2, 4 or 8 bytes. The range may start and end anywhere, and cuts the last pattern short.
    Fill { target: Span<'a>, pattern: Vec<u8> },
    /// The ranges have one length, and do not overlap.
    Copy { source: Span<'a>, target: Span<'a> },
}

/// What a driver has made of some commands, such as a graph or a command buffer of its own.
pub type Prepared = Option<Box<dyn Any + Send>>;

/// A recorded command buffer. It comes in several parts only where the host has to step in.
pub struct Submission<'a> {
    /// In order.
    pub commands: &'a [Command<'a>],
    /// What the driver left here when it last ran the very same commands on the same memory, if that is still kept.
    /// It may be dropped after that memory.
    pub prepared: &'a mut Prepared,
    /// If present, gets the time that each command took.
    pub times: Option<&'a mut Vec<Duration>>,
}

/// Why a submission stopped.
#[derive(Debug)]
pub struct Fault {
    /// The place of the command, if that is known.
    pub command: Option<usize>,
    /// What went wrong.
    pub error: Error,
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self { command: None, error }
    }
}

/// Runs one context's commands.
pub trait Queue: Portable {
    /// When it returns, also with a fault, the device no longer uses the commands' memory.
    fn submit(&mut self, submission: Submission) -> Result<(), Fault>;
}

/// An error with this message.
pub fn error(message: impl Into<String>) -> Error {
    Error::new(message)
}

/// Adds how to mend it, in the terms of the library and in those of the program.
pub fn with_help(error: Error, library: &str, command_line: &str) -> Error {
    error.help(Help { library: library.into(), command_line: command_line.into() })
}
