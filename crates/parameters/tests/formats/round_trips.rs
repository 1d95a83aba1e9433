//! What is written is read back.

use super::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tilery_parameters::{ALIGNMENT, Content, Splat};

const ELEMENTS: &[&str] =
    &["f32", "bf16", "f64", "si8", "si64", "ui16", "i1", "si4", "f4E2M1FN", "complex<f64>", "Q4_0"];

pub fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() }
}

fn tensor_type() -> impl Strategy<Value = TensorType> {
    let shape = prop::collection::vec(prop::sample::select(&[0, 1, 2, 3, 5, 32][..]), 0..3);
    (prop::sample::select(ELEMENTS), shape)
        .prop_map(|(name, shape)| TensorType { element: name.parse().unwrap(), shape })
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn names_types_bytes_and_metadata_survive(
        tensors in prop::collection::btree_map("[a-z./\"\\\\\n\0é]{0,6}", (tensor_type(), any::<u8>()), 0..8),
        text in "[a-z\"\\\\\n\0é]{0,6}",
    ) {
        for format in FORMATS {
            let make = |(name, (ty, seed)): (&String, &(TensorType, u8))| {
                let (length, seed) = (ty.byte_length().unwrap(), *seed);
                let bytes: Vec<u8> = (0..length).map(|place| seed.wrapping_add(place as u8)).collect();
                let produced = Data::produced(length, move |out| out.write_all(&bytes));
                Item::new(name, ty.clone(), if seed < 64 { Data::Splat(Splat::new(&[seed], length).unwrap()) } else { produced })
            };
            let items: Vec<Item> = tensors.iter().filter(|(_, (ty, _))| format.holds(ty)).map(make).collect();
            let metadata = [(text.clone(), Metadatum::from(text.as_str()))];
            let file = written(format, &items, &metadata);
            let index = index(&file).unwrap();
            prop_assert_eq!((index.format, index.entries.len(), &index.metadata[0]), (format, items.len(), &metadata[0]));
            for item in &items {
                prop_assert_eq!(find(&file, &item.name), (item.type_or_bytes().to_string(), bytes_of(item)));
            }
            for entry in &index.entries {
                let Content::Bytes(range) = &entry.content else { continue };
                let by_length = 1 << (range.len() | ALIGNMENT).trailing_zeros();
                let alignment = if format == Format::Safetensors { by_length } else { ALIGNMENT };
                prop_assert!(range.start.is_multiple_of(alignment));
            }
        }
    }
}

#[test]
fn a_splat_fills_from_any_offset() {
    let mut bytes = [0; 70];
    Splat::new(&[1, 2, 3, 4], 400).unwrap().fill(7, &mut bytes);
    assert_eq!(bytes[..], [4, 1, 2, 3].repeat(18)[..70]);
}

#[test]
fn what_does_not_suit_a_format_is_refused_before_a_byte_is_written() {
    let huge = |name| Item::new(name, None, Data::Splat(Splat::new(&[0], isize::MAX as usize).unwrap()));
    let cases = [
        (Format::Irpa, vec![item("a", "i8", &[0]), item("a", "i8", &[0])], "two entries are named 'a'"),
        (Format::Irpa, vec![item("a", "2xf32", &[0])], "'a' has 1 bytes, but 2xf32 takes 8"),
        (Format::Gguf, vec![item("a", "ui8", &[0])], "GGUF cannot hold 'a', which is ui8"),
        (Format::Gguf, vec![item("a", "2x16xQ4_0", &[0; 18])], "GGUF cannot hold"),
        (Format::Gguf, vec![huge("a"), huge("b")], "too large for any file"),
        (Format::Safetensors, vec![item("a", "32xQ4_0", &[0; 18])], "safetensors cannot hold"),
        (Format::Safetensors, vec![item("__metadata__", "i8", &[0])], "reserves the name"),
    ];
    for (format, items, message) in cases {
        let mut bytes = Vec::new();
        let error = write(format, &items, &[], &mut bytes).unwrap_err().to_string();
        assert!(error.contains(message) && bytes.is_empty(), "{error}");
    }
    let short = Item::new("a", None, Data::produced(2, |out| out.write_all(&[0])));
    assert!(write(Format::Irpa, &[short], &[], &mut Vec::new()).is_err());
}
