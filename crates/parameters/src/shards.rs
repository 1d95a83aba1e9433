//! Weights that are spread over files: the JSON index of safetensors, and names that end in `-00001-of-00003`.

use crate::entry::check_distinct;
use crate::error::{Result, ensure, error, quoted};
use crate::{Format, GgufValue, Item, Metadatum, gguf, json};
use std::path::{Component, Path, PathBuf};

pub const INDEX_SUFFIX: &str = ".safetensors.index.json";

/// Each tensor of an index, with the name of its file.
pub(crate) fn read_index(bytes: &[u8]) -> Result<Vec<(String, String)>> {
    let text = str::from_utf8(bytes).map_err(|_| error!("it is not UTF-8"))?;
    let map = json::object(text)?.get("weight_map", json::Value::object)?;
    let member = |(tensor, file): (String, json::Value)| {
        let file = file.string().ok_or_else(|| error!("{} has no file", quoted(&tensor)))?;
        // Only the name is judged: in Hugging Face's cache every file is a link that leads out of the folder.
        let stays = Path::new(&file).components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
        ensure!(stays, "it names the file {}, which is outside its folder", quoted(&file));
        Ok((tensor, file))
    };
    map.0.into_iter().map(member).collect()
}

/// A name such as `model-00002-of-00003.gguf`.
pub(crate) struct Numbered<'a> {
    path: &'a Path,
    stem: &'a str,
    extension: &'a str,
    pub count: usize,
}

impl<'a> Numbered<'a> {
    pub fn parse(path: &'a Path) -> Option<Self> {
        let (rest, extension) = path.file_name()?.to_str()?.rsplit_once('.')?;
        let (rest, count) = rest.rsplit_once("-of-")?;
        let (stem, number) = rest.rsplit_once('-')?;
        let parse = |digits: &str| digits.parse::<usize>().ok().filter(|_| digits.len() == 5);
        let (number, count) = (parse(number)?, parse(count)?);
        (1..=count).contains(&number).then_some(Self { path, stem, extension, count })
    }

    /// All files of the set, in order.
    pub fn parts(&self) -> impl Iterator<Item = PathBuf> {
        let Self { path, stem, extension, count } = *self;
        (1..=count).map(move |number| path.with_file_name(numbered_name(stem, number, count, extension)))
    }
}

fn numbered_name(stem: &str, number: usize, count: usize, extension: &str) -> String {
    format!("{stem}-{number:05}-of-{count:05}.{extension}")
}

/// One of the files of a set that is to be written.
pub struct Shard<'i, 'a> {
    pub name: String,
    pub items: &'i [Item<'a>],
    pub metadata: Vec<(String, Metadatum)>,
}

/// Spreads items over safetensors or GGUF files with at most `limit` bytes of data each, or else with one item.
pub fn divide<'i, 'a>(
    format: Format,
    stem: &str,
    items: &'i [Item<'a>],
    metadata: &[(String, Metadatum)],
    limit: usize,
) -> Result<Vec<Shard<'i, 'a>>> {
    check_distinct("entries", items.iter().map(|item| item.name.as_str()))?;
    let (mut starts, mut filled) = (vec![0], 0usize);
    for (index, item) in items.iter().enumerate() {
        filled = filled.saturating_add(item.data.length());
        if filled > limit && index > 0 {
            starts.push(index);
            filled = item.data.length();
        }
    }
    let count = u16::try_from(starts.len()).map_err(|_| error!("{} shards are too many", starts.len()))?;
    let shard = |number: u16| {
        let index = usize::from(number);
        let mut metadata = if format == Format::Gguf && number > 0 { Vec::new() } else { metadata.to_vec() };
        if format == Format::Gguf {
            metadata.push((gguf::PART_KEY.into(), GgufValue::u16(number)));
            metadata.push((gguf::PARTS_KEY.into(), GgufValue::u16(count)));
            metadata.push((gguf::TENSORS_KEY.into(), GgufValue::i32(items.len() as i32)));
        }
        let name = numbered_name(stem, index + 1, count.into(), &format.to_string().to_ascii_lowercase());
        Shard { name, items: &items[starts[index]..*starts.get(index + 1).unwrap_or(&items.len())], metadata }
    };
    Ok((0..count).map(shard).collect())
}

/// The text of a `*.safetensors.index.json`.
pub fn index_text(shards: &[Shard]) -> String {
    let homes = || shards.iter().flat_map(|shard| shard.items.iter().map(move |item| (item, &shard.name)));
    let total: u128 = homes().map(|(item, _)| item.data.length() as u128).sum();
    let line = |(item, file): (&Item, &String)| format!("\n    {}: {}", json::string(&item.name), json::string(file));
    let map = homes().map(line).collect::<Vec<_>>().join(",");
    format!("{{\n  \"metadata\": {{\"total_size\": {total}}},\n  \"weight_map\": {{{map}\n  }}\n}}\n")
}
