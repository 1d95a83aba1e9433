//! An ONNX model is refused, or imports as valid IR.

use super::tensors::SAVED;
use crate::files::test_files;
use crate::{Target, mangle};
use std::path::Path;
use tilery_input::onnx::{ImportOptions, import};
use tilery_ir::{Blob, verify};

pub const ONNX: Target =
    Target { name: "onnx", check: imports, seeds: models_and_tensors, mangle: mangle::protobuf_numbers };

/// What is no model is read as a tensor, for the sake of the error.
fn models_and_tensors() -> Vec<Vec<u8>> {
    [test_files("", "onnx"), test_files(SAVED, "pb")].concat()
}

fn imports(input: &[u8]) -> bool {
    // In a folder that does not exist, so that no external data is read.
    let path = Path::new("no-such-folder/model.onnx");
    let Ok(module) = import(Blob::new(input.to_vec()), path, &ImportOptions::default()) else { return false };
    verify(&module.ir, module.root).unwrap_or_else(|error| panic!("{error}: the imported IR is invalid"));
    true
}
