//! Weights that are spread over files: the JSON index of safetensors, and names that end in `-00001-of-00003`.

use crate::error::{Result, ensure, error, quoted};
use crate::json;
use std::path::{Component, Path, PathBuf};

pub const INDEX_SUFFIX: &str = ".safetensors.index.json";

/// Each tensor of an index, with the name of its file.
pub fn read_index(bytes: &[u8]) -> Result<Vec<(String, String)>> {
    let text = str::from_utf8(bytes).map_err(|_| error!("it is not UTF-8"))?;
    let map: json::Object = json::object(text)?.get("weight_map")?;
    let member = |(tensor, file): (String, &str)| {
        let file: String = serde_json::from_str(file).map_err(|_| error!("{} has no file", quoted(&tensor)))?;
        // Only the name is judged: in Hugging Face's cache every file is a link that leads out of the folder.
        let stays = Path::new(&file).components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
        ensure!(stays, "it names the file {}, which is outside its folder", quoted(&file));
        Ok((tensor, file))
    };
    map.0.into_iter().map(member).collect()
}

/// A name such as `model-00002-of-00003.gguf`.
pub struct Numbered<'a> {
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
        (1..=count).map(move |number| path.with_file_name(format!("{stem}-{number:05}-of-{count:05}.{extension}")))
    }
}
