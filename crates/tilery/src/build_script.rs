//! Compiles a model for a build script, and tells Cargo what the module depends on.

use crate::{CompileOptions, Error, compile_on_these_threads};
use std::collections::BTreeSet;
use std::env;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use tilery_compiler::Source;
use tilery_passes::outside::{self, Witness};

/// In `build.rs`, compiles a model to the file `name` in `OUT_DIR`, and returns its path.
///
/// Cargo runs the script again when the model changes, or its external data, or any other file that was read. Without a
/// [target](CompileOptions::target) the module is for this machine's CPU, unless Cargo builds for another platform:
/// then it is for any CPU of that architecture.
///
/// ```no_run
/// tilery::build("model.onnx", "model.vmfb", &tilery::CompileOptions::default())?;
/// # Ok::<(), tilery::Error>(())
/// ```
///
/// The program loads it with `tilery_runtime::include_module!(concat!(env!("OUT_DIR"), "/model.vmfb"))`.
pub fn build(model: impl AsRef<Path>, name: &str, options: &CompileOptions) -> Result<PathBuf, Error> {
    let fail = |message: String| Error(tilery_ir::Error::new(message));
    let outside_cargo =
        || fail("OUT_DIR is not set; call tilery::build in build.rs, and tilery::compile elsewhere".into());
    let output = PathBuf::from(env::var_os("OUT_DIR").ok_or_else(outside_cargo)?).join(name);
    let target = options.target.clone().or_else(|| cross_target().map(String::from));
    let options = CompileOptions { target, ..options.clone() };

    let (source, files) = (Source::open(model.as_ref()).map_err(Error)?, Arc::new(FilesRead::default()));
    files.depends_on(model.as_ref());
    let compile = || outside::witnessed(files.clone(), || compile_on_these_threads(&source, &options));
    let bytes = tilery_compiler::on_compiler_threads(compile).flatten().map_err(Error)?;

    // Cargo takes a missing file for one that has always changed.
    for file in files.0.lock().unwrap_or_else(PoisonError::into_inner).iter().filter(|file| file.exists()) {
        // A model names its data files, and must not be able to give Cargo a second line.
        let line = file.to_str().filter(|text| !text.contains(['\n', '\r']));
        let unfit = || fail(format!("Cargo cannot watch {file:?}; give it a name in UTF-8 with no line break"));
        println!("cargo::rerun-if-changed={}", line.ok_or_else(unfit)?);
    }
    tilery_files::write(&output, &bytes).map_err(|why| fail(format!("cannot write {}: {why}", output.display())))?;
    Ok(output)
}

/// If Cargo builds for another platform than this one, variants of which every CPU of that can run one.
fn cross_target() -> Option<&'static str> {
    let triple = env::var("TARGET").ok().filter(|triple| env::var("HOST").is_ok_and(|host| host != *triple))?;
    Some(match triple.split('-').next() {
        Some("x86_64") => "x86-64-v3,x86-64",
        Some("aarch64") => "aarch64+dotprod,aarch64",
        Some(name) if name.starts_with("riscv64") => "riscv64,riscv64+nov",
        _ => "vmvx",
    })
}

#[derive(Default)]
struct FilesRead(Mutex<BTreeSet<PathBuf>>);

impl Witness for FilesRead {
    fn depends_on(&self, path: &Path) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).insert(path.into());
    }

    fn has_output(&self) {}
}
