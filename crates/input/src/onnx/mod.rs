//! Reads an ONNX model as linalg on tensors.
#![allow(dead_code)]

mod element;
mod proto;

use std::path::Path;
use tilery_ir::{Blob, Error, Module, Result};

/// Fixes dimensions that the model leaves dynamic.
#[derive(Clone, Debug, Default)]
pub struct ImportOptions {
    /// Whole shapes, by the name of an input. A negative size leaves its dimension as the model declares it.
    pub shapes: Vec<(String, Vec<i64>)>,
    /// Sizes, by the name of a dimension.
    pub dims: Vec<(String, i64)>,
}

/// Whether these are the first bytes of a model: its format's version as field 1, which no text starts with.
pub fn looks_like_onnx(bytes: &[u8]) -> bool {
    matches!(bytes, [0x08] | [0x08, 1..0x80, ..])
}

/// A module with the model as its function `@main`. External data is looked for in `folder`.
pub fn import(file: Blob, folder: &Path, _options: &ImportOptions) -> Result<Module> {
    let model = proto::Model::read(&file)?;
    let _storage = proto::Storage::new(&file, folder);
    let unsupported = |node: &proto::Node| Error::new(format!("{}: {} is not supported", node.label(), node.op_type));
    Error::all(model.graph.nodes.iter().map(unsupported))?;
    Err(Error::new("the model has no nodes"))
}
