//! Reads an ONNX model as linalg on tensors.
//!
//! [`proto`] reads the file, [`graph`] walks its nodes, and each row of [`ops`] lowers one kind of node with the
//! tensor-level vocabulary of [`emit`]. Only plain forms are built: fusion and layouts are left to later passes.

mod branch;
pub(crate) mod element;
pub(crate) mod emit;
mod graph;
pub(crate) mod node;
pub(crate) mod ops;
mod proto;
mod signature;
mod weights;

pub(crate) use ops::{NEWEST_OPSET, all as supported_ops};
pub use proto::Metadata;
pub use proto::{LoneTensor, read_tensor, write_tensor};
use std::path::{Path, PathBuf};
use tilery_dialects::func;
use tilery_ir::{Blob, Builder, Error, InsertPoint, Location, Module, Result};

/// What the user says about the model's inputs and weights.
#[derive(Clone, Debug, Default)]
pub struct ImportOptions {
    /// Whole shapes, by the name of an input. A negative size leaves its dimension as the model declares it.
    pub shapes: Vec<(String, Vec<i64>)>,
    /// Sizes, by the name of a dimension.
    pub dims: Vec<(String, i64)>,
    /// The inputs that a later pass will keep as state, each entry as `INPUTS=OUTPUTS`.
    pub state: Vec<String>,
    /// Make each weight a `flow.tensor.constant` that has its name, and let nothing depend on its values.
    pub hides_weights: bool,
    /// A file that will be replaced, and so must hold none of the model's data.
    pub replaced: Option<PathBuf>,
}

/// Whether these are the first bytes of a model: its format's version as field 1, which no text starts with.
pub fn looks_like_onnx(bytes: &[u8]) -> bool {
    matches!(bytes, [0x08] | [0x08, 1..0x80] | [0x08, 1..0x80, 0x08..=0xff, ..])
}

/// A module with the model as its function `@main`. External data is looked for beside `path`.
pub fn import(file: Blob, path: &Path, options: &ImportOptions) -> Result<Module> {
    let model = proto::Model::read(&file).map_err(|error| match read_tensor(&file, path) {
        Ok(_) => Error::new("the file is an ONNX tensor, not a model").help("--input=@FILE takes it"),
        Err(_) => error,
    })?;
    ops::check_support(&model)?;
    let inputs = signature::inputs(&model.graph, options)?;

    let mut module = Module::new(Location::UNKNOWN);
    let types: Vec<_> = inputs.iter().map(signature::Input::ty).collect();
    let function = func::build(&mut module.builder(), "main", &types, &[]);
    let end = InsertPoint::End(module.ir.body(function));
    let mut e = emit::Emitter::new(Builder::new(&mut module.ir, end, Location::UNKNOWN));
    let arguments = signature::bind_inputs(&mut e, function, &inputs);
    let results: Vec<&str> = model.graph.outputs.iter().map(|output| output.name).collect();
    let kept = arguments.iter().zip(e.b.args(e.b.body(function)));
    let kept = kept.filter(|((name, _), _)| crate::state::is_paired(&options.state, name, &results));
    e.kept = kept.map(|(_, &argument)| argument).collect();
    let roles = options.hides_weights.then(|| weights::Roles::of(&model.graph));
    let storage = proto::Storage::new(&file, path, options.replaced.as_deref());
    let outputs = graph::Walk::new(storage, roles).graph(&mut e, &model.graph, arguments)?;
    // A dimension that is declared dynamic but can have one size only would keep a cache from growing in place.
    let fixed = signature::fixed_by_use(&e, function, &inputs);
    if !fixed.is_empty() {
        let shapes = [&options.shapes[..], &fixed].concat();
        return import(file.clone(), path, &ImportOptions { shapes, ..options.clone() });
    }
    signature::return_outputs(&mut e, function, &model.graph.outputs, &outputs)?;
    e.finish();
    Ok(module)
}
