//! Bad files get an error that says what is wrong.

use super::*;
use tilery_parameters::Content;

const SAMPLES: [&str; 6] = [
    "blocks.gguf",
    "floats.safetensors",
    "iree.irpa",
    "release-0.1.0.gguf",
    "release-0.1.0.irpa",
    "release-0.1.0.safetensors",
];

#[track_caller]
fn refuse(file: &[u8], message: &str) {
    let error = index(file).unwrap_err().to_string();
    assert!(error.contains(message), "{error}");
}

#[test]
fn other_kinds_of_file_are_named() {
    refuse(b"", "empty");
    refuse(b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n", "git lfs pull");
    refuse(b"\n<!DOCTYPE html><html>", "a web page");
    refuse(&[&b"PK\x03\x04"[..], &[0; 22], b"\x10\0\0\0archive/data.pkl"].concat(), "PyTorch");
    refuse(b"\x80\x02\x8a\x0al\xfc\x9cF\xf9 j\xa8P\x19.", "PyTorch");
    refuse(b"\x93NUMPY\x01\0", "tilery params create");
    refuse(b"tjgg\x03\0\0\0", "older than GGUF");
    refuse(b"Entry not found", "not a safetensors, GGUF or IRPA file");
}

#[test]
fn faults_of_safetensors() {
    let tensor = |name: &str, shape: &str, offsets: &str| {
        format!(r#""{name}":{{"dtype":"I16","shape":[{shape}],"data_offsets":[{offsets}]}}"#)
    };
    let file = |tensors: &[String], bytes| safetensors(&format!("{{{}}}", tensors.join(",")), &vec![0; bytes]);
    refuse(&file(&[tensor("a", "1", "0,2"), tensor("a", "1", "2,4")], 4), "two entries are named 'a'");
    refuse(&file(&[tensor("a", "2", "0,4"), tensor("b", "1", "2,4")], 4), "'b' overlaps");
    refuse(&file(&[tensor("a", "1", "2,4")], 4), "'a' follows a gap");
    refuse(&file(&[tensor("a", "2", "0,4")], 3), "truncated: it has 3 bytes of data, but its tensors take 4");
    refuse(&file(&[tensor("a", "2", "0,4")], 5), "1 bytes follow");
    refuse(&file(&[tensor("a", "3", "0,4")], 4), "tensor 'a': 3xsi16 takes 6 bytes");
    refuse(&file(&[tensor("a", "1", "2,0")], 2), "its data is at 2..0");
    refuse(&file(&[tensor("a", "-1", "0,2")], 2), "\"shape\" is malformed");
    refuse(&file(&[tensor("a", "4294967296,4294967296", "0,0")], 0), "too large");
    refuse(&file(&[tensor("a", "1", "0,2").replace("I16", "I17")], 2), "the dtype 'I17' is unknown");
    refuse(&file(&[tensor("a", "3", "0,2").replace("I16", "F4")], 2), "does not fill whole bytes");
    refuse(&safetensors(&format!("{{\"a\":{}", "[".repeat(100_000)), &[]), "its header is damaged");
    refuse(b"\xff\xff\xff\xff\0\0\0\0{}", "its header claims");
}

#[test]
fn faults_of_gguf() {
    let file = written(Format::Gguf, &[item("tensor", "32xQ8_0", &[0; 34])], &[]);
    let (alignment, rank) = (place_of(&file, b"alignment") + 9, place_of(&file, b"tensor") + 6);
    let (size, element, offset) = (rank + 4, rank + 12, rank + 16);
    refuse(&patched(&file, 4, &[1]), "version 1");
    refuse(&patched(&file, 4, &[0, 0, 0, 3]), "big-endian");
    refuse(&patched(&file, 8, &[0xff; 8]), "runs past its end");
    refuse(&patched(&file, alignment, &[13]), "metadata 'general.alignment': its value is of the unknown kind 13");
    refuse(&patched(&file, alignment, &[6]), "is not a whole number");
    refuse(&patched(&file, alignment + 4, &[0]), "its alignment is 0");
    refuse(&patched(&file, rank, &[0xff; 4]), "runs past its end");
    refuse(&patched(&file, size, &[33]), "not whole blocks of 32");
    refuse(&patched(&file, size, &[0xff; 8]), "too large");
    refuse(&patched(&file, element, &[4]), "tensor 'tensor': the ggml type 4 is unknown");
    refuse(&patched(&file, offset, &[1]), "not aligned");
    refuse(&patched(&file, offset + 1, &[0xff; 7]), "truncated");
    let array_of_one_array = [9, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0];
    refuse(&[&file[..alignment], &[9, 0, 0, 0], &array_of_one_array.repeat(100_000)].concat(), "nested");
}

#[test]
fn faults_of_irpa() {
    let file = written(Format::Irpa, &[item("a", "2xi8", &[1, 2])], &[]);
    let (next, count, entry) = (16, 32, 96);
    refuse(&patched(&file, 4, &[1]), "version 1.0");
    refuse(&patched(&file, next, &[0xff; 8]), "runs past its end");
    refuse(&patched(&file, next, &[16]), "no header is at byte 16");
    refuse(&patched(&file, count, &[0xff; 8]), "its table does not hold");
    refuse(&patched(&file, entry + 8, &[3]), "entry 'a': its data is in another file");
    refuse(&patched(&file, entry + 20, &[0xff; 8]), "the name of an entry is out of bounds");
    refuse(&patched(&file, entry + 68, &[0xff; 8]), "its data is out of bounds");
    refuse(&patched(&file, place_of(&file, b"2xi8"), b"3"), "it has 2 bytes, but 3xi8 takes 3");
    let splats = sample("iree.irpa");
    let period = place_of(&splats, &[&24u64.to_le_bytes()[..], &1f32.to_le_bytes()].concat()) + 24;
    refuse(&patched(&splats, period, &[0]), "a splat repeats 1, 2, 4, 8 or 16 bytes, not 0");
    refuse(&patched(&splats, period, &[16]), "cannot be made of patterns of 16");
    refuse(&patched(&splats, period, &[17]), "claims 17 bytes");
}

#[test]
fn entries_that_share_one_long_note_do_not_multiply_it() {
    let note = vec![b'x'; 100_000];
    let noted = Item { note: &note, ..Item::new("first", None, Data::Bytes(&[])) };
    let items: Vec<Item> =
        [noted].into_iter().chain((0..50).map(|name| item(&name.to_string(), "0xi8", &[]))).collect();
    let mut file = written(Format::Irpa, &items, &[]);
    let note_of = |entry: usize| 96 + 80 * entry + 36;
    (1..items.len()).for_each(|entry| file.copy_within(note_of(0)..note_of(0) + 16, note_of(entry)));
    refuse(&file, "its entries overlap");
}

#[test]
fn a_file_that_has_lost_data_is_refused() {
    for file in SAMPLES.map(sample) {
        let end = |content: Content| if let Content::Bytes(range) = content { range.end } else { 0 };
        let end = index(&file).unwrap().entries.into_iter().map(|entry| end(entry.content)).max().unwrap();
        for length in (0..end).rev().step_by(13) {
            assert!(index(&file[..length]).is_err(), "{length} of {end}");
        }
    }
}
