//! Compiles a model for the commands that run it at once.

use super::{Failure, Result};
use std::path::Path;

/// The `.vmfb` of the model in `path`, for this machine.
#[allow(dead_code)]
pub fn compile_to_bytes(path: &Path) -> Result<Vec<u8>> {
    Err(Failure::usage(format!("{} is not a compiled module", path.display())).help("give a .vmfb file"))
}
