//! Tells the kinds of input apart by their content, and reads them as IR.

use crate::{Options, dialects, parameters};
use std::borrow::Cow;
use std::path::{Path, PathBuf};
use tilery_files::{Kind, text};
use tilery_input::onnx;
use tilery_ir::parse::{ParseOptions, parse_module};
use tilery_ir::{Blob, Error, Module, Result};

const WHAT_COMPILES: &str = "Tilery compiles ONNX models and MLIR text";
const DOWNLOAD_AGAIN: &str = "download it again, from the address of the file itself and not of its page";

/// A model or a program, not yet parsed.
pub struct Source {
    name: String,
    bytes: Blob,
    /// An ONNX model's external data is beside this.
    path: PathBuf,
}

impl Source {
    pub fn open(path: &Path) -> Result<Self> {
        let name = path.display().to_string();
        let bytes = tilery_input::map_file(path).map_err(|error| Error::new(format!("cannot read {name}: {error}")))?;
        Ok(Self { name, bytes, path: path.into() })
    }

    /// `name` is what messages and locations call it. It has no folder, and so can have no external data.
    pub fn in_memory(name: &str, bytes: Vec<u8>) -> Self {
        Self { name: name.into(), bytes: Blob::new(bytes), path: PathBuf::new() }
    }

    /// As [`Self::in_memory`], for a model that a command reads from a pipe. Its folder is the current one.
    pub fn piped(name: &str, bytes: Vec<u8>) -> Self {
        Self { path: "-".into(), ..Self::in_memory(name, bytes) }
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    /// All that a compilation can learn from it: where it is, and its bytes.
    pub(crate) fn identity(&self) -> (String, &[u8]) {
        let Self { name, bytes, path } = self;
        (format!("{name:?} {path:?}"), bytes)
    }

    /// Where the file lies, unless that is the current folder.
    pub(crate) fn folder(&self) -> Option<&Path> {
        self.path.parent().filter(|folder| !folder.as_os_str().is_empty())
    }

    pub(crate) fn is_onnx(&self) -> bool {
        onnx::looks_like_onnx(&self.bytes)
    }

    /// The verified program. Of the options, only those for an ONNX model's shapes and weights apply.
    pub(crate) fn read(&self, options: &Options) -> Result<Module> {
        if self.is_onnx() {
            let Options { shapes, dims, state, export, .. } = options.clone();
            let (hides_weights, replaced) = (parameters::are_moved(options), export.map(|export| export.path));
            let options = onnx::ImportOptions { shapes, dims, state, hides_weights, replaced };
            let module = onnx::import(self.bytes.clone(), &self.path, &options)?;
            tilery_ir::verify(&module.ir, module.root).map_err(Error::into_internal)?;
            return Ok(module);
        }
        let parsed = parse_module(dialects(), &self.text()?, &self.name, ParseOptions::default());
        // A failed download often leaves the server's message under the model's name.
        let module = parsed.map_err(|error| match self.name.ends_with(".onnx") {
            true => Error::new(format!("{} holds text, not an ONNX model", self.name)).help(DOWNLOAD_AGAIN),
            false => error,
        })?;
        tilery_ir::verify(&module.ir, module.root)?;
        Ok(module)
    }

    fn text(&self) -> Result<Cow<'_, str>> {
        let refuse = |what: &str, help: &str| Error::new(format!("{} is {what}", self.name)).help(help);
        if let Some(kind) = Kind::of(&self.bytes) {
            return Err(refuse(kind.what(), kind.advice()));
        }
        match text::decode(&self.bytes) {
            Ok(text) if text.trim_ascii().is_empty() => Err(refuse("empty", WHAT_COMPILES)),
            decoded => decoded.map_err(|why| refuse("neither an ONNX model nor MLIR text", &why)),
        }
    }
}
