//! Compiles a model for the commands that run it at once.

use super::observer::{self, Watcher};
use super::{Result, files};
use std::path::Path;
use tilery_compiler::{Options, Source};

pub fn open(path: &Path) -> Result<Source> {
    if files::is_standard_stream(path) {
        return Ok(Source::in_memory(&files::input_name(path), files::read(path)?));
    }
    Ok(Source::open(path)?)
}

/// The `.vmfb` of a model, for this machine.
pub fn compile_to_bytes(source: &Source) -> Result<Vec<u8>> {
    let options = Options { verify_each: cfg!(debug_assertions), ..Options::default() };
    let arguments = observer::Arguments::default();
    Ok(tilery_compiler::compile_to_bytes(source, &options, &mut Watcher::with_progress(&arguments))?)
}
