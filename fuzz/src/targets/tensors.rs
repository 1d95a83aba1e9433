//! A file of tensors is refused, or gives tensors that can be saved and read again unchanged.

use crate::files::test_files;
use crate::{Target, mangle};
use tilery_npy::npz::Archive;
use tilery_runtime::{ElementType, Tensor};

pub const NPY: Target = Target { name: "npy", check: reads_array, seeds: || test_files("", "npy"), mangle: edit_array };
pub const NPZ: Target =
    Target { name: "npz", check: reads_archive, seeds: || test_files(SAVED, "npz"), mangle: mangle::bytes };

/// Files that NumPy and ONNX wrote.
pub(super) const SAVED: &str = "../crates/tilery/tests/run/saved";
/// What a function may ask for that NumPy has no type for, which changes how a file is read.
const ODD_TYPES: [&str; 3] = ["si4", "ui12", "f8E4M3FN"];

fn edit_array(file: &mut Vec<u8>, rng: &mut fastrand::Rng) {
    if rng.bool() { mangle::words(file, rng) } else { mangle::bytes(file, rng) }
}

fn read(mut file: &[u8], wanted: Option<ElementType>) -> Option<Tensor> {
    let size = file.len() as u64;
    tilery_npy::read(&mut file, Some(size), wanted).ok()
}

fn survives_saving(tensor: Tensor) {
    let mut saved = Vec::new();
    tilery_npy::write(&tensor, &mut saved).expect("what was read can be written");
    let again = read(&saved, Some(tensor.element_type())).expect("what was written can be read");
    assert!(again.element_type().matches(tensor.element_type()), "saving changes its type");
    assert!(again.shape() == tensor.shape() && again.bytes() == tensor.bytes(), "saving changes its elements");
}

fn reads_array(file: &[u8]) -> bool {
    let odd = ODD_TYPES.map(|name| Some(name.parse().expect("it is a type")));
    let tensors: Vec<Tensor> = [None].into_iter().chain(odd).filter_map(|wanted| read(file, wanted)).collect();
    let is_accepted = !tensors.is_empty();
    tensors.into_iter().for_each(survives_saving);
    is_accepted
}

fn reads_archive(file: &[u8]) -> bool {
    let Ok(mut archive) = Archive::new(file) else { return false };
    archive.names().iter().all(|name| archive.read(name, None).map(survives_saving).is_ok())
}
