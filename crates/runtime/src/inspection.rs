//! Internal to Tilery, with no stable API: loads executables and runs none of their code.

use crate::{Result, cpu, vmvx};
use tilery_abi::kernel::QUERY_SYMBOL;

/// Maps, relocates and protects a library for this CPU.
pub fn load_library(file: &[u8]) -> Result<()> {
    cpu::Image::load(file, QUERY_SYMBOL).map(drop)
}

/// Verifies and links a module of VMVX kernels.
pub fn load_kernels(file: &[u8]) -> Result<()> {
    vmvx::Executable::load(file, &[]).map(drop)
}
