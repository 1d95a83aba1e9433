//! A simulator of AMD's gfx90a, gfx942 and gfx950 that executes a code object's machine code, wave by wave.
//!
//! It models what a program computes and whether it is entitled to that result. It does not model time.

mod access;
mod arch;
mod counters;
mod device;
mod error;
mod grid;
mod instruction;
mod lds;
mod loader;
mod memory;
mod program;
mod scalar;
mod start;
pub mod valu;
mod waits;
pub mod wave;
mod workgroup;

pub use arch::Arch;
pub use counters::Counters;
pub use device::{Device, Launch};
pub use error::{Error, ErrorKind};
pub use loader::{Argument, Kernel, Module};
pub use program::{ListedInstruction, identify};
