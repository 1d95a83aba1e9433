//! A simulator of AMD's gfx90a, gfx942 and gfx950 that executes a code object's machine code, wave by wave.
//!
//! It models what a program computes and whether it is entitled to that result. It does not model time.

mod access;
mod arch;
mod counters;
mod device;
mod grid;
mod instruction;
mod lds;
mod loader;
mod program;
mod scalar;
mod start;
pub mod valu;
mod waits;
pub mod wave;
mod workgroup;

pub use arch::Arch;
pub use counters::Counters;
pub use device::Device;
pub use loader::{Argument, Kernel, Module};
pub use program::{ListedInstruction, identify};
pub use tilery_sim_core::{DeviceMemory, Error, ErrorKind, Launch};
use tilery_sim_core::{error, memory};
