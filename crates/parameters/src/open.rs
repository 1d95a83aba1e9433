//! Finds the files that a path stands for.

use crate::error::{Result, ensure, error, quoted};
use crate::shards::{self, INDEX_SUFFIX, Numbered};
use crate::{Format, Index, gguf, index};
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

/// One file, with its bytes as the caller has loaded them.
pub struct File<B> {
    pub path: PathBuf,
    pub bytes: B,
    pub index: Index,
}

impl<B> File<B> {
    fn names(&self) -> impl Iterator<Item = &str> {
        self.index.entries.iter().map(|entry| entry.name.as_str())
    }
}

/// Opens a file, all parts of a split GGUF file, the shards of a `*.safetensors.index.json`, or a folder of such.
/// No name occurs twice in the result. `load` maps or reads a regular file. Errors name the file.
pub fn open<B: AsRef<[u8]>>(path: &Path, mut load: impl FnMut(&Path) -> io::Result<B>) -> Result<Vec<File<B>>> {
    let mut opener = Opener { load: &mut load, files: Vec::new() };
    if path.is_dir() {
        for path in choose_in_folder(path)? {
            opener.add(&path)?;
        }
    } else {
        opener.add(path)?;
    }
    let mut seen = HashSet::new();
    for file in &opener.files {
        if let Some(name) = file.names().find(|&name| !seen.insert(name)) {
            let first = opener.files.iter().find(|other| other.names().any(|known| known == name)).unwrap_or(file);
            let (name, first, second) = (quoted(name), first.path.display(), file.path.display());
            return Err(error!("{name} is in both {first} and {second}; name the file that you mean"));
        }
    }
    Ok(opener.files)
}

/// The lists are short, and a tree or a sort would add much code to the runtime.
fn insert_in_order(paths: &mut Vec<PathBuf>, path: PathBuf) {
    if let Err(place) = paths.binary_search(&path) {
        paths.insert(place, path);
    }
}

/// The index if there is one, and otherwise every parameter file.
fn choose_in_folder(folder: &Path) -> Result<Vec<PathBuf>> {
    let place = folder.display();
    let (cannot, mut paths) = (|why| error!("cannot read {place}: {why}"), Vec::new());
    for entry in fs::read_dir(folder).map_err(cannot)? {
        let name = entry.map_err(cannot)?.file_name();
        if !name.as_encoded_bytes().starts_with(b".") {
            insert_in_order(&mut paths, folder.join(name));
        }
    }
    let is_index = |path: &PathBuf| path.as_os_str().as_encoded_bytes().ends_with(INDEX_SUFFIX.as_bytes());
    let indexes = paths.iter().filter(|path| is_index(path)).count();
    ensure!(indexes <= 1, "{place} has {indexes} files named *{INDEX_SUFFIX}; name the one that you mean");
    paths.retain(|path| if indexes == 1 { is_index(path) } else { Format::of_path(path).is_some() });
    ensure!(!paths.is_empty(), "{place} has no .safetensors, .gguf or .irpa file");
    for numbered in paths.iter().filter_map(|path| Numbered::parse(path)) {
        if let Some(missing) = numbered.parts().find(|part| paths.binary_search(part).is_err()) {
            return Err(error!("{} is missing: it is one of {} parts", missing.display(), numbered.count));
        }
    }
    Ok(paths)
}

fn split_count<B>(file: &File<B>, key: &str) -> Result<Option<usize>> {
    let metadata = if file.index.format == Format::Gguf { &file.index.metadata[..] } else { &[] };
    gguf::count(metadata, key).map_err(|why| why.within(file.path.display()))
}

struct Opener<'a, B> {
    load: &'a mut dyn FnMut(&Path) -> io::Result<B>,
    files: Vec<File<B>>,
}

impl<B: AsRef<[u8]>> Opener<'_, B> {
    fn bytes(&mut self, path: &Path) -> Result<B> {
        let cannot = |why: io::Error| error!("cannot read {}: {why}", path.display());
        ensure!(fs::metadata(path).map_err(cannot)?.is_file(), "cannot read {}: it is no regular file", path.display());
        (self.load)(path).map_err(cannot)
    }

    fn file(path: &Path, bytes: B) -> Result<File<B>> {
        let index = index(bytes.as_ref()).map_err(|why| why.within(path.display()))?;
        Ok(File { path: path.into(), bytes, index })
    }

    fn add(&mut self, path: &Path) -> Result<()> {
        if self.files.iter().any(|file| file.path == path) {
            return Ok(());
        }
        let bytes = self.bytes(path)?;
        if Format::of(bytes.as_ref()).is_none()
            && let Ok(text) = tilery_files::text::decode(bytes.as_ref())
            && text.trim_ascii_start().starts_with('{')
        {
            return self.add_shards(path, text.as_bytes());
        }
        let file = Self::file(path, bytes)?;
        match split_count(&file, gguf::PARTS_KEY)? {
            Some(count @ 2..) => return self.add_parts(&file, count),
            _ => self.files.push(file),
        }
        Ok(())
    }

    /// Adds all parts of a split GGUF file, given any one.
    fn add_parts(&mut self, given: &File<B>, count: usize) -> Result<()> {
        let place = given.path.display();
        let Some(numbered) = Numbered::parse(&given.path).filter(|numbered| numbered.count == count) else {
            return Err(error!(
                "{place} is one of {count} parts, whose names must end as in -00001-of-{count:05}.gguf"
            ));
        };
        let mut found = 0;
        for (number, path) in numbered.parts().enumerate() {
            let bytes = self.bytes(&path).map_err(|why| error!("{why}; it is one of {count} parts"))?;
            let part = Self::file(&path, bytes)?;
            let stated = (split_count(&part, gguf::PART_KEY)?, split_count(&part, gguf::PARTS_KEY)?);
            ensure!(stated == (Some(number), Some(count)), "{} is not the part that its name says", path.display());
            found += part.index.entries.len();
            self.files.push(part);
        }
        let due = split_count(given, gguf::TENSORS_KEY)?.unwrap_or(found);
        ensure!(found == due, "the parts of {place} do not belong together: they have {found} tensors, not {due}");
        Ok(())
    }

    fn add_shards(&mut self, path: &Path, text: &[u8]) -> Result<()> {
        let place = path.display();
        let homes = shards::read_index(text).map_err(|why| error!("{place} is not a usable index of shards: {why}"))?;
        let (folder, mut shards) = (path.parent().unwrap_or(path), Vec::new());
        let homes: Vec<_> = homes.iter().map(|(tensor, name)| (tensor.as_str(), folder.join(name))).collect();
        homes.iter().for_each(|home| insert_in_order(&mut shards, home.1.clone()));
        for shard in shards {
            let bytes = self.bytes(&shard).map_err(|why| error!("{why}; {place} names it as a shard"))?;
            let file = Self::file(&shard, bytes)?;
            let present: HashSet<&str> = file.names().collect();
            if let Some((tensor, _)) = homes.iter().find(|home| home.1 == shard && !present.contains(home.0)) {
                return Err(error!("{} does not hold {}, though {place} says so", shard.display(), quoted(tensor)));
            }
            self.files.push(file);
        }
        Ok(())
    }
}
