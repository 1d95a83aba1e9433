//! LLVM and its linker: finding them, and running them.

mod api;
mod compiler;
mod find;
mod guard;
mod linker;
mod mode;
mod program;

pub use compiler::{Compiler, Machine, Output};
pub use find::{linker, set_bundle};
pub use linker::{link, link_code_object, merge, try_link, try_merge};
pub use program::{Library, Pipeline, Program};

use std::path::PathBuf;
use tilery_ir::Result;

/// A library or program that was found.
#[derive(Clone, Debug)]
pub struct Tool {
    pub path: PathBuf,
    /// Such as `22.1.2`. Empty if it does not say.
    pub version: String,
    /// Why this one, such as "the Rust toolchain" or "TILERY_LLVM".
    pub origin: &'static str,
}

/// What a compilation would use. An error says how to get what is missing.
#[derive(Clone, Debug)]
pub struct Toolchain {
    pub llvm: Result<Tool>,
    pub linker: Result<Tool>,
}

pub fn llvm() -> Result<&'static Tool> {
    find::llvm().map(|(_, tool)| tool)
}

/// Loads LLVM, and asks the linker for its version.
pub fn describe() -> Toolchain {
    Toolchain { llvm: llvm().cloned(), linker: find::linker().and_then(linker::with_version) }
}
