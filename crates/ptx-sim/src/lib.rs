//! An interpreter of NVIDIA's PTX for sm_80 to sm_90, written from the PTX ISA manual. Internal to Tilery.
//!
//! It models what a program computes and whether it is entitled to that result. It does not model time.

mod access;
mod collective;
mod counters;
mod decode;
mod device;
mod format;
mod lanewise;
mod matrix;
mod module;
mod program;
mod registers;
mod syntax;
mod warp;
mod workgroup;

pub use counters::Counters;
pub use device::{Device, most_shared_bytes};
pub use module::{Argument, Kernel, Module};
pub use tilery_sim_core::{DeviceMemory, Error, ErrorKind, Launch};
