//! Weights that are spread over files.

use super::*;
use std::fs;
use tempfile::TempDir;
use tilery_parameters::{open, shards};

const INDEX: &str = "model.safetensors.index.json";

/// Three tensors in two shards.
fn sharded(format: Format) -> TempDir {
    let folder = TempDir::new().unwrap();
    let items = [item("a", "2xi8", &[1, 2]), item("b", "i8", &[3]), item("c", "4xi8", &[4; 4])];
    let shards = shards::divide(format, "model", &items, &[], 3).unwrap();
    for shard in &shards {
        fs::write(folder.path().join(&shard.name), written(format, shard.items, &shard.metadata)).unwrap();
    }
    if format == Format::Safetensors {
        fs::write(folder.path().join(INDEX), shards::index_text(&shards)).unwrap();
    }
    folder
}

/// The names in each file, or the error.
fn opened(path: &Path) -> String {
    let files = match open(path, |path| fs::read(path)) {
        Ok(files) => files,
        Err(error) => return error.to_string(),
    };
    let names = files.iter().map(|file| file.index.entries.iter().map(|entry| entry.name.as_str()).collect());
    names.collect::<Vec<String>>().join(" ")
}

#[track_caller]
fn refuse(path: &Path, message: &str) {
    assert!(opened(path).contains(message), "{}", opened(path));
}

#[test]
fn shards_open_through_their_index_or_their_folder() {
    let folder = sharded(Format::Safetensors);
    let path = |name| folder.path().join(name);
    fs::copy(path("model-00002-of-00002.safetensors"), path("other.safetensors")).unwrap();
    assert_eq!([opened(&path(INDEX)), opened(folder.path())], ["ab c", "ab c"]);
    assert_eq!(opened(&path("model-00002-of-00002.safetensors")), "c");

    fs::rename(path(INDEX), path("any name")).unwrap();
    assert_eq!(opened(&path("any name")), "ab c");
    refuse(folder.path(), "'c' is in both");
    fs::remove_file(path("other.safetensors")).unwrap();
    assert_eq!(opened(folder.path()), "ab c");

    fs::remove_file(path("model-00002-of-00002.safetensors")).unwrap();
    refuse(folder.path(), "model-00002-of-00002.safetensors is missing");
    refuse(&path("any name"), "names it as a shard");
    refuse(TempDir::new().unwrap().path(), "has no .safetensors, .gguf or .irpa file");
}

#[test]
#[cfg(unix)]
fn files_may_be_links_into_a_cache() {
    let (blobs, snapshot) = (sharded(Format::Safetensors), TempDir::new().unwrap());
    for (number, entry) in blobs.path().read_dir().unwrap().collect::<Vec<_>>().into_iter().enumerate() {
        let (entry, blob) = (entry.unwrap(), blobs.path().join(number.to_string()));
        fs::rename(entry.path(), &blob).unwrap();
        std::os::unix::fs::symlink(blob, snapshot.path().join(entry.file_name())).unwrap();
    }
    assert_eq!([opened(&snapshot.path().join(INDEX)), opened(snapshot.path())], ["ab c", "ab c"]);
}

#[test]
fn an_index_must_be_true_and_stay_in_its_folder() {
    let folder = sharded(Format::Safetensors);
    let (shard, inner) = ("model-00001-of-00002.safetensors", folder.path().join("inner"));
    fs::create_dir(&inner).unwrap();
    let refuse_map = |folder: &Path, tensor: &str, file: &str, message| {
        fs::write(folder.join(INDEX), serde_json::json!({"weight_map": {tensor: file}}).to_string()).unwrap();
        refuse(&folder.join(INDEX), message);
    };
    refuse_map(&inner, "a", &format!("../{shard}"), "outside its folder");
    refuse_map(&inner, "a", folder.path().join(shard).to_str().unwrap(), "outside its folder");
    refuse_map(folder.path(), "c", shard, "does not hold 'c'");
    refuse_map(folder.path(), "a", INDEX, "it is JSON");
    refuse_map(folder.path(), "a", "inner", "no regular file");
    fs::write(inner.join("config.json"), "{\"layers\": 2}").unwrap();
    refuse(&inner.join("config.json"), "it has no \"weight_map\"");
}

#[test]
fn any_part_of_a_split_gguf_file_stands_for_all() {
    let folder = sharded(Format::Gguf);
    let [first, second] = [1, 2].map(|number| folder.path().join(format!("model-0000{number}-of-00002.gguf")));
    assert_eq!([opened(&first), opened(&second), opened(folder.path())], ["ab c", "ab c", "ab c"]);

    let bytes = fs::read(&first).unwrap();
    fs::write(&first, patched(&bytes, place_of(&bytes, b"tensors.count") + 17, &[4])).unwrap();
    refuse(&first, "they have 3 tensors, not 4");
    fs::copy(&first, &second).unwrap();
    refuse(&first, "is not the part that its name says");
    fs::rename(&second, folder.path().join("alone.gguf")).unwrap();
    refuse(&first, "it is one of 2 parts");
    refuse(&folder.path().join("alone.gguf"), "whose names must end as in -00001-of-00002.gguf");
}
