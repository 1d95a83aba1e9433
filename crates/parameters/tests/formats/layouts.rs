//! Files that other tools and earlier releases wrote, and the less common layouts.

use super::*;

fn matrix() -> (String, Vec<u8>) {
    ("2x3xf32".into(), (0..6u8).flat_map(|value| f32::from(value).to_le_bytes()).collect())
}

const EVERY_KIND: &str = r#"general.architecture="sample" u8=255 i8=-128 u16=65535 i16=-32768 u32=4294967295 i32=-2147483648 u64=18446744073709551615 i64=-9223372036854775808 f32=0.1 f64="-inf" bool=true words=["[","café \""] rows=[[1,2],[3]] "#;

#[test]
fn files_of_release_0_1_0_open() {
    for extension in ["safetensors", "gguf", "irpa"] {
        let file = sample(&format!("release-0.1.0.{extension}"));
        assert_eq!(find(&file, "matrix"), matrix());
        assert_eq!(find(&file, "s"), ("4x4xbf16".into(), [0xc0, 0x3f].repeat(16)));
        assert!(metadata_as_json(&index(&file).unwrap()).contains(r#"origin="sample""#));
    }
    let archive = sample("release-0.1.0.irpa");
    assert_eq!(find(&archive, "b"), ("3xi4".into(), vec![0xe1, 0x03]));
    assert_eq!(find(&archive, "Q8_0"), find(&sample("blocks.gguf"), "Q8_0"));
    assert!(metadata_as_json(&index(&archive).unwrap()).starts_with(EVERY_KIND));
}

#[test]
fn files_of_other_writers_open() {
    for name in ["floats.safetensors", "blocks.gguf", "iree.irpa"] {
        assert_eq!(find(&sample(name), "matrix"), matrix(), "{name}");
    }
    let archive = sample("iree.irpa");
    assert_eq!(find(&archive, "untyped"), (String::new(), matrix().1));
    assert_eq!(find(&archive, "ones"), (String::new(), 1f32.to_le_bytes().repeat(6)));
    assert_eq!(find(&sample("blocks.gguf"), "Q6_K").0, "2x256xQ6_K");
    assert_eq!(metadata_as_json(&index(&sample("blocks.gguf")).unwrap()), EVERY_KIND);
}

#[test]
fn gguf_of_version_2_opens() {
    assert_eq!(find(&patched(&sample("blocks.gguf"), 4, &[2]), "matrix"), matrix());
}

#[test]
fn gguf_and_irpa_keep_the_kinds_of_metadata() {
    let original = index(&sample("blocks.gguf")).unwrap().metadata;
    for format in [Format::Gguf, Format::Irpa] {
        assert!(index(&written(format, &[], &original)).unwrap().metadata.starts_with(&original));
    }
    let as_text = index(&written(Format::Safetensors, &[], &original)).unwrap().metadata;
    assert!(as_text.contains(&("rows".into(), "[[1,2],[3]]".into())));
}

#[test]
fn the_notes_of_other_tools_are_kept_while_they_are_true() {
    let file = sample("iree.irpa");
    let before = index(&file).unwrap().entries;
    let mut items: Vec<Item> = before.iter().map(|entry| entry.to_item(&file)).collect();
    let after = index(&written(Format::Irpa, &items, &[])).unwrap().entries;
    assert!(before[0].note.starts_with(b"TENSORv0:") && before[1].note == b"a note");
    assert!(before.iter().zip(&after).all(|(before, after)| (&before.note, &before.ty) == (&after.note, &after.ty)));
    items[0].ty = "6xsi32".parse().ok();
    assert_eq!(find(&written(Format::Irpa, &items, &[]), "matrix").0, "6xsi32");
}

#[test]
fn archives_are_chained_and_entries_erased() {
    const NEXT_HEADER: usize = 16;
    const KIND_OF_FIRST_ENTRY: usize = 96 + 8;
    let first = written(Format::Irpa, &[item("a", "1xi8", &[1]), item("b", "1xi8", &[2])], &[]);
    let second = written(Format::Irpa, &[item("a", "3xi8", &[3, 4, 5])], &[]);
    let chain = [patched(&first, NEXT_HEADER, &first.len().to_le_bytes()), second].concat();
    assert_eq!(index(&chain).unwrap_err().to_string(), "two entries are named 'a'");
    let chain = patched(&chain, KIND_OF_FIRST_ENTRY, &[0]);
    assert_eq!((find(&chain, "a").1, find(&chain, "b").1), (vec![3, 4, 5], vec![2]));
}

#[test]
fn every_dtype_of_safetensors_has_its_width() {
    let widths = "BOOL:8 U8:8 I8:8 I16:16 U16:16 F16:16 BF16:16 I32:32 U32:32 F32:32 I64:64 U64:64 F64:64 C64:64 F4:4 \
                  F6_E2M3:6 F6_E3M2:6 F8_E5M2:8 F8_E4M3:8 F8_E8M0:8 F8_E4M3FNUZ:8 F8_E5M2FNUZ:8";
    for (dtype, bits) in widths.split(' ').filter_map(|row| row.split_once(':')) {
        let header = format!(r#"{{"t":{{"dtype":"{dtype}","shape":[2,4],"data_offsets":[0,{bits}]}}}}"#);
        let file = safetensors(&header, &vec![7; bits.parse().unwrap()]);
        let again = written(Format::Safetensors, &[index(&file).unwrap().entries[0].to_item(&file)], &[]);
        assert!(again[8..].starts_with(header.as_bytes()), "{dtype}");
    }
}

#[test]
fn a_safetensors_header_may_start_like_json() {
    let header = r#"{"__metadata__":null, "\u00e9":{"shape":[],"more":1,"data_offsets":[0,1],"dtype":"U8"}}"#;
    let file = safetensors(&format!("{header:0$}", usize::from(b'{')), &[9]);
    assert_eq!((file[0], find(&file, "é")), (b'{', ("ui8".into(), vec![9])));
}
