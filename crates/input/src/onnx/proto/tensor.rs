//! Constant tensors, whose bytes stay in the model's file or in files beside it.

use super::sparse::Pattern;
use super::wire::{Field, Fields};
use crate::map_file;
use crate::onnx::element::Element;
use std::path::{Component, Path};
use tilery_files::Kind;
use tilery_ir::{Blob, Dense, Error, HashMap, Result, Type};

#[derive(Clone, Default)]
pub struct TensorProto<'a> {
    pub name: &'a str,
    pub(super) dims: Vec<i64>,
    data_type: i64,
    raw: Option<&'a [u8]>,
    /// Runs of `float_data` or `double_data`.
    floats: Vec<&'a [u8]>,
    /// Runs of the fields that hold each element as a variable-length integer.
    varints: Vec<Field<'a>>,
    is_external: bool,
    external: Vec<(&'a str, &'a str)>,
    /// Present if these are the values of a sparse tensor.
    pub(super) pattern: Option<Box<Pattern<'a>>>,
}

impl<'a> TensorProto<'a> {
    pub(super) fn read(mut fields: Fields<'a>) -> Result<Self> {
        let mut tensor = Self::default();
        while let Some((number, field)) = fields.next()? {
            match number {
                1 => field.append_ints(&mut tensor.dims)?,
                2 => tensor.data_type = field.int()?,
                4 => tensor.floats.push(field.floats(4)?),
                10 => tensor.floats.push(field.floats(8)?),
                5 | 7 | 11 => tensor.varints.push(field),
                8 => tensor.name = field.text()?,
                9 => tensor.raw = Some(field.bytes()?),
                13 => tensor.external.push(read_entry(field.message()?)?),
                14 => tensor.is_external = field.int()? == 1,
                _ => {}
            }
        }
        Ok(tensor)
    }

    fn external_entry(&self, key: &str) -> Option<&'a str> {
        self.external.iter().find(|entry| entry.0 == key).map(|entry| entry.1)
    }
}

fn read_entry(mut fields: Fields<'_>) -> Result<(&str, &str)> {
    let mut entry = ("", "");
    while let Some((number, field)) = fields.next()? {
        match number {
            1 => entry.0 = field.text()?,
            2 => entry.1 = field.text()?,
            _ => {}
        }
    }
    Ok(entry)
}

fn packed_size(count: usize, bits: u32) -> usize {
    count / 8 * bits as usize + (count % 8 * bits as usize).div_ceil(8)
}

/// A byte for each of `count` elements of `bits` bits, which lie `stride` bits apart from the lowest bit on.
fn unpacked(bytes: &[u8], count: usize, bits: u32, stride: u32) -> Blob {
    let eight = |group: &[u8]| {
        let word = group.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte));
        (0..8).map(move |place| (word >> (place * stride)) as u8 & ((1 << bits) - 1))
    };
    Blob::new(bytes.chunks(stride as usize).flat_map(eight).take(count).collect::<Vec<u8>>())
}

/// The files that hold a model's tensors.
pub struct Storage<'a> {
    model: &'a Blob,
    path: &'a Path,
    replaced: Option<&'a Path>,
    mapped: HashMap<String, Blob>,
}

impl<'a> Storage<'a> {
    pub fn new(model: &'a Blob, path: &'a Path, replaced: Option<&'a Path>) -> Self {
        Self { model, path, replaced, mapped: HashMap::default() }
    }

    /// `tensor` must have been read from this model.
    pub fn load(&mut self, tensor: &TensorProto) -> Result<(Element, Dense)> {
        self.decode_whole(tensor).map_err(|mut error| {
            for diagnostic in error.diagnostics.iter_mut().filter(|_| !tensor.name.is_empty()) {
                diagnostic.message = format!("the tensor `{}`: {}", tensor.name, diagnostic.message);
            }
            error
        })
    }

    fn decode_whole(&mut self, tensor: &TensorProto) -> Result<(Element, Dense)> {
        let (element, values) = self.decode(tensor)?;
        let Some(pattern) = &tensor.pattern else { return Ok((element, values)) };
        let indices = self.decode(&pattern.indices)?.1.ints();
        let indices = indices.ok_or_else(|| Error::new("its indices are not integers"))?;
        Ok((element, pattern.spread(element, &values, &indices)?))
    }

    fn decode(&mut self, tensor: &TensorProto) -> Result<(Element, Dense)> {
        let element = Element::from_code(tensor.data_type)?;
        tilery_ir::check_rank(tensor.dims.len()).map_err(Error::new)?;
        let width = element.bytes();
        let size = tensor.dims.iter().try_fold(width, |size, &dim| size.checked_mul(usize::try_from(dim).ok()?));
        let size = size.ok_or_else(|| Error::new(format!("{:?} is not a possible shape", tensor.dims)))?;
        // Six-bit elements are packed only as raw data.
        let is_packed = element.is_packed() && (element.bits() != 6 || tensor.varints.is_empty());
        let (count, size) = (size, if is_packed { packed_size(size, element.bits()) } else { size });
        let mut data = match (tensor.raw, &tensor.floats[..]) {
            _ if tensor.is_external => self.external(tensor, size)?,
            (Some(bytes), _) | (None, &[bytes]) => self.share(bytes),
            (None, []) => {
                let mut values = Vec::new();
                tensor.varints.iter().try_for_each(|run| run.append_ints(&mut values))?;
                let bytes = values.iter().flat_map(|value| value.to_le_bytes().into_iter().take(width));
                Blob::new(bytes.collect::<Vec<u8>>())
            }
            (None, runs) => Blob::new(runs.concat()),
        };
        if data.len() != size {
            return Err(Error::new(format!("its shape needs {size} bytes of {element}, but it has {}", data.len())));
        }
        if element.is_packed() {
            data = unpacked(&data, count, element.bits(), if is_packed { element.bits() } else { 8 });
        }
        if element == Element::Bool && data.iter().any(|&byte| byte > 1) {
            data = Blob::new(data.iter().map(|&byte| byte.min(1)).collect::<Vec<u8>>());
        }
        Ok((element, Dense::new(Type::tensor(&tensor.dims[..], element.ty()), data).map_err(Error::new)?))
    }

    fn share(&self, bytes: &[u8]) -> Blob {
        let start = bytes.as_ptr().addr() - self.model.as_ptr().addr();
        self.model.slice(start..start + bytes.len()).expect("the bytes lie in the model")
    }

    fn external(&mut self, tensor: &TensorProto, size: usize) -> Result<Blob> {
        let location = tensor.external_entry("location").ok_or_else(|| Error::new("its data file is not named"))?;
        let number = |key: &str, default: usize| match tensor.external_entry(key) {
            Some(text) => text.parse().map_err(|_| Error::new(format!("its {key} `{text}` is not a number of bytes"))),
            None => Ok(default),
        };
        let start = number("offset", 0)?;
        let end = start.saturating_add(number("length", size)?);
        if !self.mapped.contains_key(location) {
            self.mapped.insert(location.into(), self.map_beside(location)?);
        }
        let file = &self.mapped[location];
        // Data may lie inside an archive or a file of weights, but not in its header.
        let is_mistake = |kind: &Kind| {
            start < end && (kind.is_failed_download() || !kind.may_be_chance() && (start == 0 || end > file.len()))
        };
        if let Some(kind) = Kind::of(file).filter(is_mistake) {
            return Err(Error::new(format!("its data file `{location}` is {}", kind.what())).help(kind.advice()));
        }
        file.slice(start..end).ok_or_else(|| {
            Error::new(format!("`{location}` is truncated: it has {} bytes, but {end} are needed", file.len()))
                .help("download or export it again")
        })
    }

    /// A model must not be able to pull other files of its user's into the compiled module.
    fn map_beside(&self, location: &str) -> Result<Blob> {
        if self.path.as_os_str().is_empty() {
            let error = Error::new(format!("it is in the data file `{location}`, but a model in memory has no folder"));
            return Err(error.help("give the model's path instead of its bytes"));
        }
        let outside = || {
            Error::new(format!("its data file `{location}` lies outside the model's folder"))
                .help("copy the model and its data files into one folder; links out of it are not followed")
        };
        if !Path::new(location).components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir)) {
            return Err(outside());
        }
        let folder = self.path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let path = folder.join(location);
        let unreadable = |error: std::io::Error| {
            Error::new(format!("cannot read its data file {}: {error}", path.display()))
                .help("a model with external data needs its data files beside it")
        };
        let resolved = path.canonicalize().map_err(unreadable)?;
        // Download caches link both the model and its data into one store.
        let is_stored_together = self.path.canonicalize().is_ok_and(|model| model.parent() == resolved.parent());
        if !is_stored_together && !resolved.starts_with(folder.canonicalize().map_err(unreadable)?) {
            return Err(outside());
        }
        if !resolved.is_file() {
            return Err(Error::new(format!("its data file `{location}` is not a plain file")));
        }
        if self.replaced.is_some_and(|replaced| replaced.canonicalize().is_ok_and(|file| file == resolved)) {
            let error = Error::new(format!("its data file `{location}` would be replaced by the exported weights"));
            return Err(error.help("export them to another file"));
        }
        tilery_passes::outside::depends_on(&path);
        map_file(&resolved).map_err(unreadable)
    }
}
