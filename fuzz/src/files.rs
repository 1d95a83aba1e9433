//! The project's files that seeds are made from.

use std::fs;
use std::path::{Path, PathBuf};

fn in_crate(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// Sorted, so that a seeded test sees the same inputs everywhere.
fn paths_under(path: PathBuf) -> Vec<PathBuf> {
    let Ok(entries) = path.read_dir() else { return Vec::from_iter(path.exists().then_some(path)) };
    let mut entries: Vec<PathBuf> = entries.map(|entry| entry.expect("the folder can be listed").path()).collect();
    entries.sort();
    entries.into_iter().flat_map(paths_under).collect()
}

fn read(path: &Path) -> Vec<u8> {
    fs::read(path).unwrap_or_else(|error| panic!("cannot read {}: {error}", path.display()))
}

/// The contents of the files with this extension, in a folder or file of `tests/`.
pub fn test_files(place: &str, extension: &str) -> Vec<Vec<u8>> {
    let paths = paths_under(in_crate("../tests").join(place));
    let wanted = paths.iter().filter(|path| path.extension().is_some_and(|own| own == extension));
    let files: Vec<_> = wanted.map(|path| read(path)).collect();
    assert!(!files.is_empty(), "tests/{place} has no .{extension} file");
    files
}

/// The inputs that once showed a fault in a target, with their paths.
pub fn findings(target: &str) -> Vec<(PathBuf, Vec<u8>)> {
    let paths = paths_under(in_crate("findings").join(target));
    paths.into_iter().map(|path| (path.clone(), read(&path))).collect()
}
