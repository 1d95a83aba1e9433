//! What a simulator reports.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// The file is no code object or PTX, or is damaged.
    InvalidCodeObject,
    /// The code object is for a processor that is not simulated.
    UnsupportedArch,
    InvalidLaunch,
    OutOfMemory,
    /// An access outside every allocation, the workgroup's LDS or the thread's scratch.
    OutOfBounds,
    /// An address is no multiple of the size of its access.
    Misaligned,
    /// Not all threads that must reach a barrier or a warp-wide instruction do.
    Divergence,
    /// Two waves or threads use one byte of LDS (NVIDIA's shared memory), one of them writing, and no barrier orders them.
    LdsRace,
    /// A kernel writes device memory that another of its workgroups reads, or that it reads as constant.
    DeviceRace,
    /// A register or LDS is used while a load into it may be in flight.
    MissingWait,
    UnknownInstruction,
    /// A workgroup used up its instructions.
    Endless,
    /// The kernel ran `s_trap` or `trap`.
    Trap,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    pub kind: ErrorKind,
    pub message: String,
}

impl Error {
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Error {
        Error { kind, message: message.into() }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// An instruction's mistake, before it is said where it happened.
pub struct Fault {
    pub error: Error,
    pub lane: Option<usize>,
}

/// Boxed, since every instruction returns one.
pub type Outcome<T = ()> = Result<T, Box<Fault>>;

impl Fault {
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Box<Fault> {
        Box::new(Fault { error: Error::new(kind, message), lane: None })
    }

    pub fn in_lane(lane: usize, kind: ErrorKind, message: impl Into<String>) -> Box<Fault> {
        Box::new(Fault { error: Error::new(kind, message), lane: Some(lane) })
    }
}
