//! Tells the kinds of input apart by their content, and reads them as IR.

use crate::{Options, dialects, parameters};
use std::path::{Path, PathBuf};
use tilery_input::onnx;
use tilery_ir::parse::{ParseOptions, parse_module};
use tilery_ir::{Blob, Error, Module, Result};

const WHAT_COMPILES: &str = "Tilery compiles ONNX models and MLIR text";
const DOWNLOAD_AGAIN: &str = "download it again, from the address of the file itself and not of its page";
const PRINT_AS_TEXT: &str = "save it as text: in JAX, `exported.mlir_module()` or `lowered.as_text()`; \
                             or convert it with `stablehlo-translate --deserialize`, `iree-opt` or `mlir-opt`";

/// Files that users mistake for models: bytes at an offset, what they are, and what to do.
const OTHER_FORMATS: &[(usize, &[u8], &str, &str)] = &[
    (0, b"ML\xefR", "MLIR bytecode", PRINT_AS_TEXT),
    (4, b"IREE", "a compiled module already", "`tilery run` calls it"),
    (8, b"IREE", "a compiled module already", "`tilery run` calls it"),
    (0, b"PK\x03\x04", "a ZIP archive, such as a compiled module or a PyTorch checkpoint", WHAT_COMPILES),
    (0, b"\x93NUMPY", "a NumPy array", WHAT_COMPILES),
    (0, b"GGUF", "a file of weights (GGUF)", WHAT_COMPILES),
    (8, b"{\"", "a file of weights (safetensors)", WHAT_COMPILES),
    (0, b"\x1f\x8b", "compressed with gzip", "unpack it first"),
    (0, b"\x89HDF", "an HDF5 file, such as a Keras model", WHAT_COMPILES),
    (0, b"<!doctype", "a web page", DOWNLOAD_AGAIN),
    (0, b"<!DOCTYPE", "a web page", DOWNLOAD_AGAIN),
    (0, b"<html", "a web page", DOWNLOAD_AGAIN),
    (4, b"TFL3", "a TensorFlow Lite model", WHAT_COMPILES),
    (0, b"version https://git-lfs", "a Git LFS pointer, not the file itself", "`git lfs pull` fetches the file"),
];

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

    /// `name` is what messages and locations call it.
    pub fn in_memory(name: &str, bytes: Vec<u8>) -> Self {
        Self { name: name.into(), bytes: Blob::new(bytes), path: PathBuf::new() }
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
        let parsed = parse_module(dialects(), self.text()?, &self.name, ParseOptions::default());
        // A failed download often leaves the server's message under the model's name.
        let module = parsed.map_err(|error| match self.name.ends_with(".onnx") {
            true => Error::new(format!("{} holds text, not an ONNX model", self.name)).help(DOWNLOAD_AGAIN),
            false => error,
        })?;
        tilery_ir::verify(&module.ir, module.root)?;
        Ok(module)
    }

    fn text(&self) -> Result<&str> {
        let refuse = |what: &str, help: &str| Error::new(format!("{} is {what}", self.name)).help(help);
        if self.bytes.trim_ascii().is_empty() {
            return Err(refuse("empty", WHAT_COMPILES));
        }
        let is_binary = self.bytes.iter().take(64).any(|&byte| byte == 0);
        let has = |offset: usize, magic: &[u8]| {
            (offset == 0 || is_binary) && self.bytes.get(offset..).is_some_and(|rest| rest.starts_with(magic))
        };
        if let Some((.., what, help)) = OTHER_FORMATS.iter().find(|(offset, magic, ..)| has(*offset, magic)) {
            return Err(refuse(what, help));
        }
        let text = std::str::from_utf8(&self.bytes).ok().filter(|_| !is_binary);
        text.ok_or_else(|| refuse("neither an ONNX model nor MLIR text", "MLIR text must be in UTF-8"))
    }
}
