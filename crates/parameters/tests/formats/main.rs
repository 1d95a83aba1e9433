//! The readers and writers, on whole files.

mod damage;
mod folders;
mod layouts;
mod round_trips;

use std::path::{Path, PathBuf};
use tilery_parameters::{Data, Format, Index, Item, Metadatum, TensorType, index, write};

const FORMATS: [Format; 3] = [Format::Safetensors, Format::Gguf, Format::Irpa];

fn sample_path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/parameters").join(name)
}

fn sample(name: &str) -> Vec<u8> {
    std::fs::read(sample_path(name)).unwrap()
}

fn item<'a>(name: &str, ty: &str, bytes: &'a [u8]) -> Item<'a> {
    Item::new(name, ty.parse::<TensorType>().unwrap(), Data::Bytes(bytes))
}

fn written(format: Format, items: &[Item], metadata: &[(String, Metadatum)]) -> Vec<u8> {
    let mut bytes = Vec::new();
    write(format, items, metadata, &mut bytes).unwrap();
    bytes
}

fn bytes_of(item: &Item) -> Vec<u8> {
    let mut bytes = Vec::new();
    item.data.write_to(&mut bytes).unwrap();
    bytes
}

/// The type and the bytes of an entry.
fn find(file: &[u8], name: &str) -> (String, Vec<u8>) {
    let index = index(file).unwrap();
    let item = index.entries.iter().find(|entry| entry.name == name).unwrap().to_item(file);
    (item.ty.as_ref().map(TensorType::to_string).unwrap_or_default(), bytes_of(&item))
}

fn metadata_as_json(index: &Index) -> String {
    index.metadata.iter().map(|(key, value)| format!("{key}={} ", value.to_json())).collect()
}

fn patched(file: &[u8], place: usize, bytes: &[u8]) -> Vec<u8> {
    [&file[..place], bytes, &file[place + bytes.len()..]].concat()
}

fn place_of(file: &[u8], bytes: &[u8]) -> usize {
    file.windows(bytes.len()).position(|window| window == bytes).unwrap()
}

fn safetensors(header: &str, data: &[u8]) -> Vec<u8> {
    [&(header.len() as u64).to_le_bytes(), header.as_bytes(), data].concat()
}
