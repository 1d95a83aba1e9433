//! Tensors in files: `.npy`, `.npz`, ONNX's `.pb` and raw bytes. Those that are read are told apart by their content.

use super::{Reading, TensorFile};
use std::fs::File;
use std::io::{self, BufReader, Read, Write};
use std::path::Path;
use tilery_compiler::{map_file, read_onnx_tensor, write_onnx_tensor};
use tilery_files::Kind;
use tilery_ir::Blob;
use tilery_npy::{self as npy, npz};
use tilery_runtime::{ElementType, Tensor};

fn unreadable(path: &Path, error: &io::Error) -> String {
    format!("cannot read {}: {error}", path.display())
}

pub fn map(path: &Path) -> Reading<Blob> {
    map_file(path).map_err(|error| unreadable(path, &error))
}

/// The names of its arrays, if it is an archive of them. A pipe can be read only once, and so is not looked into.
pub fn arrays(path: &Path) -> Reading<Option<Vec<String>>> {
    let Some(bytes) = path.is_file().then(|| map(path)).transpose()? else { return Ok(None) };
    let archive = (Kind::of(&bytes) == Some(Kind::Npz)).then(|| npz::Archive::new(bytes)).transpose();
    Ok(archive.map_err(|why| format!("{}: {why}", path.display()))?.map(|archive| archive.names()))
}

/// Reads the value of `name`. `wanted` says what raw bytes are.
pub fn read(file: &TensorFile, name: &str, wanted: Option<ElementType>) -> Reading<Tensor> {
    let (cannot, mut bytes) = (|error| unreadable(&file.path, &error), Vec::new());
    let mut opened = File::open(&file.path).map_err(cannot)?;
    let size = opened.metadata().ok().filter(|about| about.is_file()).map(|about| about.len());
    Read::take(&opened, npy::MAGIC.len() as u64).read_to_end(&mut bytes).map_err(cannot)?;
    if bytes == npy::MAGIC && file.array.is_none() {
        let tensor = npy::read(&mut npy::MAGIC.chain(BufReader::new(opened)), size, wanted);
        return tensor.map_err(|why| format!("{}: {why}", file.path.display()));
    }
    if size.is_some() {
        return decode(file, map(&file.path)?, name, wanted);
    }
    opened.read_to_end(&mut bytes).map_err(cannot)?;
    decode(file, Blob::new(bytes), name, wanted)
}

/// As [`read`], for the bytes of a file that is not one NumPy array.
pub fn decode(file: &TensorFile, bytes: Blob, name: &str, wanted: Option<ElementType>) -> Reading<Tensor> {
    // The keys of a tensor's sizes, of those sizes packed, and of its type.
    let is_onnx = file.has_extension("pb") || matches!(bytes[..], [0x08, _, _, ..] | [0x0a, 1..=8, ..] | [0x10, ..]);
    let tensor = match Kind::of(&bytes) {
        Some(Kind::Npz) => read_array(bytes, file.array.as_deref(), name, wanted),
        _ if file.array.is_some() => Err("this is not an archive of arrays".into()),
        // The data of an ONNX tensor can look like a header that starts after the first bytes.
        Some(kind) => is_onnx.then(|| read_onnx(&bytes, &file.path).ok()).flatten().ok_or_else(|| kind.to_string()),
        None if is_onnx => read_onnx(&bytes, &file.path),
        None => Err("this is not a .npy file, a .npz file or an ONNX tensor; \
                     give raw bytes with their type, as in 2x2xf32=@file"
            .into()),
    };
    tensor.map_err(|why| format!("{}: {why}", file.path.display()))
}

fn read_array(bytes: Blob, chosen: Option<&str>, name: &str, wanted: Option<ElementType>) -> Reading<Tensor> {
    let mut archive = npz::Archive::new(bytes)?;
    let names = archive.names();
    let name = match (chosen, &names[..]) {
        (None, [only]) => only,
        _ => chosen.unwrap_or(name),
    };
    if !names.iter().any(|known| known == name) {
        return Err(format!("it has no array '{name}', but {}; choose one as in @file.npz:NAME", names.join(", ")));
    }
    archive.read(name, wanted)
}

fn read_onnx(bytes: &Blob, path: &Path) -> Reading<Tensor> {
    let tensor = read_onnx_tensor(bytes, path).map_err(|error| error.to_string())?;
    let element_type = tensor.element.parse();
    element_type.and_then(|ty| Tensor::from_bytes(ty, &tensor.shape, &tensor.bytes)).map_err(|error| error.to_string())
}

/// Refuses what is not the `length` raw bytes of `ty`. A file of that length may be meant as bytes, whatever it is.
pub fn check_raw(path: &Path, bytes: &[u8], ty: &str, length: usize) -> Reading<()> {
    let (fits, path) = (length == bytes.len(), path.display());
    let misfit = || format!("{path} has {} bytes, but {ty} takes {length}", bytes.len());
    match (Kind::of(bytes).filter(|kind| !kind.may_be_chance()), fits) {
        (Some(Kind::Npy), _) | (Some(Kind::Npz), false) => {
            Err(format!("{path} holds its own type: write just @{path}"))
        }
        (Some(kind @ Kind::LfsPointer), _) => Err(format!("{path}: {kind}")),
        (Some(kind), false) => Err(format!("{}: {kind}", misfit())),
        (None, false) => Err(misfit()),
        (_, true) => Ok(()),
    }
}

/// Writes in the format that the name says, or else as `.npy`. Only an archive takes more than one tensor.
pub fn write(file: &TensorFile, tensors: &[(&str, &Tensor)], out: &mut dyn Write) -> io::Result<()> {
    match tensors {
        [(_, tensor)] if file.has_extension("bin") => out.write_all(tensor.bytes()),
        [(name, tensor)] if file.has_extension("pb") => {
            write_onnx_tensor(name, &tensor.element_type().to_string(), tensor.shape(), tensor.bytes(), out)
        }
        [(_, tensor)] if !file.has_extension("npz") => npy::write(tensor, out),
        _ => npz::write(tensors, out),
    }
}
