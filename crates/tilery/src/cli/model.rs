//! Compiles a model for the commands that run it at once.

use super::call::ScopedFile;
use super::observer::{self, Watcher};
use super::{Result, files, report};
use std::path::Path;
use tilery_compiler::{Import, Options, Source};
use tilery_see::{Collector, Report};

pub fn open(path: &Path) -> Result<Source> {
    if files::is_standard_stream(path) {
        return Ok(Source::in_memory(&files::input_name(path), files::read(path)?));
    }
    Ok(Source::open(path)?)
}

/// What a page or a trace calls the model: its file, with the folder that tells one `model.onnx` from another.
pub fn title(path: &Path) -> String {
    let parts: Vec<_> = path.components().collect();
    files::input_name(&parts[parts.len().saturating_sub(2)..].iter().collect::<std::path::PathBuf>())
}

/// The `.vmfb` of a model, for this machine. One that holds all its weights takes `parameters` in their place.
/// Given a title, it also makes the report for a page.
pub fn compile_to_bytes(
    source: &Source,
    options: &Options,
    parameters: &[ScopedFile],
    title: Option<&str>,
) -> Result<(Vec<u8>, Option<Report>)> {
    let files = parameters.iter().map(|file| (file.scope.clone(), file.path.clone())).collect();
    let import = Import { files, is_also_supplied: true, ..Import::default() };
    let options = Options { import, verify_each: cfg!(debug_assertions), ..options.clone() };
    tilery_compiler::on_compiler_threads(|| {
        let (arguments, mut bytes) = (observer::Arguments::default(), Vec::new());
        let mut watcher = Watcher::with_progress(&arguments);
        let ((module, moved), page) = match title {
            Some(title) => {
                let mut collector = Collector::new(title, &mut watcher);
                (tilery_compiler::compile_and_move_weights(source, &options, &mut collector)?, Some(collector.finish()))
            }
            None => (tilery_compiler::compile_and_move_weights(source, &options, &mut watcher)?, None),
        };
        watcher.stop_progress();
        moved.warnings.iter().for_each(|warning| report::warning(warning));
        tilery_compiler::write_bytecode(&module, &mut bytes)?;
        Ok((bytes, page))
    })?
}

pub fn parse_state(text: &str) -> Result<String, &'static str> {
    let is_pair = text.split_once('=').is_some_and(|(inputs, outputs)| !inputs.is_empty() && !outputs.is_empty());
    is_pair.then(|| text.into()).ok_or("write the inputs and their outputs, such as 'past_key_values.*=present.*'")
}
