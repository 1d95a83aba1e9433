//! `--state`, and saving and restoring a context's state.

mod command_line;
mod models;
mod programs;
mod snapshots;

use std::fs;
use std::path::{Path, PathBuf};
use tilery::CompileOptions;
use tilery_runtime::{Context, Module, Options, Snapshot, Tensor, Value};

fn data(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests").join(path)
}

fn compile(model: &Path, options: &CompileOptions) -> Module {
    Module::from_bytes(tilery::compile(model, options).unwrap_or_else(|error| panic!("{error}"))).unwrap()
}

fn compile_text(program: &str, options: &CompileOptions) -> Module {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, program).unwrap();
    compile(file.path(), options)
}

fn context(module: &Module) -> Context {
    let mut options = Options::default();
    options.threads = 1.try_into().ok();
    Context::new(module, &options).unwrap()
}

fn floats(shape: &[usize], elements: &[f32]) -> Value {
    Tensor::from_slice(shape, elements).unwrap().into()
}

/// The first result, in full.
#[track_caller]
fn shown(context: &mut Context, function: &str, inputs: &[Value]) -> String {
    match context.call(function, inputs).unwrap().first() {
        Some(Value::Tensor(tensor)) => format!("{tensor:#}"),
        Some(scalar) => format!("{scalar:?}"),
        None => String::new(),
    }
}

fn listed(snapshot: &Snapshot) -> Vec<String> {
    snapshot.tensors().map(|(name, tensor)| format!("{name}: {tensor:#}")).collect()
}

/// The call must fail with these words, and leave the state as it was.
#[track_caller]
fn refuse(context: &mut Context, function: &str, inputs: &[Value], words: &str) {
    let before = listed(&context.snapshot().unwrap());
    let error = context.call(function, inputs).unwrap_err().to_string();
    assert!(error.contains(words), "{error}");
    assert_eq!(listed(&context.snapshot().unwrap()), before);
}
