//! Compiles a model for the commands that run it at once.

use super::call::ScopedFile;
use super::observer::{self, Watcher};
use super::{Result, files, report};
use std::path::Path;
use tilery_compiler::cache::{Cache, Product, Status};
use tilery_compiler::{Import, Options, Source};
use tilery_runtime::Module;
use tilery_see::{Collector, Report};

pub fn open(path: &Path) -> Result<Source> {
    if files::is_standard_stream(path) {
        return Ok(Source::piped(&files::input_name(path), files::read(path)?));
    }
    Ok(Source::open(path)?)
}

/// What a page or a trace calls the model: its file, with the folder that tells one `model.onnx` from another.
pub fn title(path: &Path) -> String {
    let parts: Vec<_> = path.components().collect();
    files::input_name(&parts[parts.len().saturating_sub(2)..].iter().collect::<std::path::PathBuf>())
}

pub struct Compiled {
    pub module: Module,
    pub page: Option<Report>,
    pub cache_status: Option<Status>,
}

/// The module of a model. One that holds all its weights takes `parameters` in their place.
/// Given a title, it also makes the report for a page, which no cache can give.
pub fn compile(
    source: &Source,
    options: &Options,
    parameters: &[ScopedFile],
    cache: &Cache,
    title: Option<&str>,
) -> Result<Compiled> {
    let files = parameters.iter().map(|file| (file.scope.clone(), file.path.clone())).collect();
    let import = Import { files, is_also_supplied: true, ..Import::default() };
    let options = Options { import, verify_each: cfg!(debug_assertions), ..options.clone() };
    tilery_compiler::on_compiler_threads(|| {
        let (arguments, load) = (observer::Arguments::default(), |path: &Path| Module::open(path).ok());
        let mut watcher = Watcher::with_progress(&arguments);
        let (outcome, page) = match title {
            Some(title) => {
                let mut collector = Collector::new(title, &mut watcher);
                (Cache::off().compile(source, &options, &mut collector, load)?, Some(collector.finish()))
            }
            None => (cache.compile(source, &options, &mut watcher, load)?, None),
        };
        watcher.stop_progress();
        outcome.moved.warnings.iter().for_each(|warning| report::warning(warning));
        let module = match outcome.product {
            Product::Found(module) => module,
            Product::Compiled(bytes) => Module::from_bytes(bytes)?,
        };
        Ok(Compiled { module, page, cache_status: outcome.status })
    })?
}

pub fn parse_state(text: &str) -> Result<String, &'static str> {
    let is_pair = text.split_once('=').is_some_and(|(inputs, outputs)| !inputs.is_empty() && !outputs.is_empty());
    is_pair.then(|| text.into()).ok_or("write the inputs and their outputs, such as 'past_key_values.*=present.*'")
}
