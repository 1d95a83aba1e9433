//! A file of parameters is refused, or all that is read from it lies in it.

use crate::files::test_files;
use crate::{Target, mangle};
use tilery_parameters::{Content, index};

pub const GGUF: Target = target("gguf", || test_files("", "gguf"));
pub const IRPA: Target = target("irpa", || test_files("", "irpa"));
pub const SAFETENSORS: Target = target("safetensors", || test_files("", "safetensors"));

/// A file's content tells its format, so only the seeds differ.
const fn target(name: &'static str, seeds: fn() -> Vec<Vec<u8>>) -> Target {
    Target { name, check: indexes, seeds, mangle: mangle::bytes }
}

fn indexes(file: &[u8]) -> bool {
    let Ok(index) = index(file) else { return false };
    for entry in &index.entries {
        assert!(!matches!(&entry.content, Content::Bytes(range) if file.get(range.clone()).is_none()));
        assert!(entry.ty.as_ref().is_none_or(|ty| ty.byte_length().expect("it has a size") == entry.length()));
    }
    for (_, value) in &index.metadata {
        serde_json::from_str::<serde_json::Value>(&value.to_json()).expect("metadata prints as JSON");
    }
    true
}
