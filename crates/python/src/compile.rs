//! Compiles a model, through the cache.

use crate::errors::{CompileError, cannot_write, detached, internal, raise};
use crate::module::Module;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::{IntoPyDict, PyDict};
use std::path::{Path, PathBuf};
use tilery::cli::bindings;
use tilery_compiler::cache::{Cache, Outcome, Product};
use tilery_compiler::{Export, Import, Options, PassChoice, Source};
use tilery_input::onnx::{Metadata, looks_like_onnx};

#[derive(FromPyObject)]
pub enum Model {
    Content(PyBackedBytes),
    File(PathBuf),
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Settings {
    targets: Vec<String>,
    /// Where it is to run, which gives the target if none is named.
    devices: Vec<String>,
    shapes: Vec<(String, Vec<i64>)>,
    dims: Vec<(String, i64)>,
    state: Vec<String>,
    enable_passes: Vec<String>,
    disable_passes: Vec<String>,
    tuning_spec: Option<PathBuf>,
    object_paths: Vec<PathBuf>,
    import_parameters: Vec<(String, PathBuf)>,
    export_parameters: Option<(String, PathBuf)>,
    parameter_storage: String,
    strip_debug_info: bool,
    cache: bool,
}

impl Settings {
    fn into_options(self) -> tilery_ir::Result<Options> {
        let enabled = self.enable_passes.iter().map(|text| PassChoice::enable(text));
        let disabled = self.disable_passes.iter().map(|name| PassChoice::disable(name));
        let storage = self.parameter_storage.parse()?;
        let options = Options {
            shapes: self.shapes,
            dims: self.dims,
            state: self.state,
            passes: enabled.chain(disabled).collect::<Result<_, _>>()?,
            tuning_spec: self.tuning_spec,
            object_paths: self.object_paths,
            import: Import { files: self.import_parameters, ..Import::default() },
            export: self.export_parameters.map(|(scope, path)| Export { scope, path, storage, ..Export::default() }),
            strip_debug_info: self.strip_debug_info,
            ..Options::default()
        };
        Ok(options.for_targets(bindings::targets(&self.targets, &self.devices)?))
    }
}

fn failure(error: tilery_ir::Error) -> PyErr {
    if error.internal { internal(error) } else { raise::<CompileError>(error) }
}

/// Returns the module, and any warnings.
#[pyfunction]
pub fn compile(py: Python<'_>, model: Model, settings: Settings) -> PyResult<(Module, Vec<String>)> {
    detached(py, || {
        let source = match &model {
            Model::Content(bytes) => Source::in_memory("the model", bytes.to_vec()),
            Model::File(path) => Source::open(path).map_err(failure)?,
        };
        let cache = if settings.cache { Cache::from_environment() } else { Cache::off() };
        let options = settings.into_options().map_err(failure)?;
        tilery_compiler::on_compiler_threads(|| compile_source(&source, &options, &cache)).map_err(failure)?
    })
}

fn compile_source(source: &Source, options: &Options, cache: &Cache) -> PyResult<(Module, Vec<String>)> {
    let open = |path: &Path| tilery_runtime::Module::open(path).ok();
    let Outcome { product, moved, .. } = cache.compile(source, options, &mut (), open).map_err(failure)?;
    let module = match product {
        Product::Found(module) => module,
        Product::Compiled(bytes) => tilery_runtime::Module::from_bytes(bytes).map_err(internal)?,
    };
    if let Some((Export { path, .. }, exported)) = options.export.as_ref().zip(moved.exported) {
        tilery::write_parameters(path, &exported).map_err(|error| cannot_write(path, &error))?;
    }
    Ok((Module(module), moved.warnings))
}

/// What an ONNX model says about itself, by the names that ONNX Runtime uses, and the names of its inputs' dimensions.
#[pyfunction]
pub fn onnx_metadata(py: Python<'_>, model: Model) -> PyResult<Bound<'_, PyDict>> {
    let metadata = detached(py, || {
        // Of any other file, the compiler says what it is.
        let read = |bytes: &[u8]| if looks_like_onnx(bytes) { Metadata::read(bytes) } else { Ok(Metadata::default()) };
        match &model {
            Model::Content(bytes) => read(bytes).map_err(failure),
            Model::File(path) => read(&tilery_compiler::map_file(path)?).map_err(failure),
        }
    })?;
    let texts = [
        ("producer_name", metadata.producer),
        ("domain", metadata.domain),
        ("description", metadata.description),
        ("graph_name", metadata.graph_name),
        ("graph_description", metadata.graph_description),
    ];
    let facts = texts.into_py_dict(py)?;
    facts.set_item("version", metadata.version)?;
    facts.set_item("custom_metadata_map", metadata.properties.into_py_dict(py)?)?;
    facts.set_item("dim_names", metadata.dim_names).map(|()| facts)
}
