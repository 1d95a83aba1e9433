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
pub fn compile_to_bytes(source: &Source, state: &[String]) -> Result<Vec<u8>> {
    let options = Options { state: state.to_vec(), verify_each: cfg!(debug_assertions), ..Options::default() };
    let arguments = observer::Arguments::default();
    Ok(tilery_compiler::compile_to_bytes(source, &options, &mut Watcher::with_progress(&arguments))?)
}

pub fn parse_state(text: &str) -> Result<String, &'static str> {
    let is_pair = text.split_once('=').is_some_and(|(inputs, outputs)| !inputs.is_empty() && !outputs.is_empty());
    is_pair.then(|| text.into()).ok_or("write the inputs and their outputs, such as 'past_key_values.*=present.*'")
}
