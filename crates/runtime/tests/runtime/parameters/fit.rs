//! What fits a module, and what is said of the rest.

use super::*;

/// The file's name stands for its path.
fn refusal(manifest: &[&str], entries: &[(&str, &str, Data)]) -> String {
    let folder = TempDir::new().unwrap();
    let parameters = Parameters::open(write_file(&folder, "a.irpa", entries)).unwrap();
    let message = start(&accessors(manifest), &parameters).map_or_else(|error| error.to_string(), |_| "fits".into());
    message.replace(&format!("{}/", folder.path().display()), "")
}

#[test]
fn all_that_is_missing_or_misshapen_is_named_at_once() {
    let manifest = [
        "read 2x3xf32 - turned",
        "read 4xf32 - layer.bias",
        "read ?x2xi32 - integers",
        "read 4xf32 - raw",
        "read 32xf32 - blocks",
        "read 1xbf16 - rough",
        "read - net moved",
        "write *xf32 - patched",
    ];
    let rough = 0.1f32.to_le_bytes();
    let entries = [
        ("turned", "3x2xf32", zeros(24)),
        ("model.layer.bias", "4xf32", zeros(16)),
        ("integers", "5x2xi64", zeros(80)),
        ("raw", "", zeros(8)),
        ("blocks", "32xQ4_0", zeros(18)),
        ("rough", "1xf32", Data::Bytes(&rough)),
        ("moved", "", zeros(1)),
    ];
    let expected = "of the module's parameters, 3 are missing and 5 do not fit:
  'layer.bias' (4xf32) is missing; a.irpa has 'model.layer.bias'
  'net'::'moved' is missing; it is in a.irpa, which was given with no scope
  'patched' (f32) is missing
  'turned' must be 2x3xf32, but in a.irpa it is 3x2xf32, which looks transposed
  'integers' must be ?x2xi32, but in a.irpa it is 5x2xi64
  'raw' must be 4xf32 (16 bytes), but in a.irpa it has 8 bytes and no type
  'blocks' must be 32xf32 (128 bytes), but in a.irpa it is 32xQ4_0: 18 bytes of quantised blocks
  'rough' is 1xf32 in a.irpa, and bf16 cannot hold its value 0.1
supply them with add_file(None, path) and add_file(Some(\"net\"), \"a.irpa\") on Options::parameters; round";
    let message = refusal(&manifest, &entries);
    assert!(message.starts_with(expected), "{message}");
}

#[test]
fn without_a_manifest_all_loads_of_the_initializer_are_named() {
    let scoped =
        "const.ref.rodata 'net' r8  call io_parameters.load (r9 i18 r9 r9 r8 i18 i20 i6 r1 r2 r3) (r4) return ()";
    let module = finish(assemble(&[("__init", "0v_v", code(&["const.i64 4 i2", SPAN, LOAD, scoped]))]), &[]);
    let message = start(&module, &only(&vector(&[1]))).unwrap_err().to_string();
    assert!(message.contains("'net'::'w' (4 bytes) is missing") && message.contains("'w' has 1 byte"), "{message}");
}

#[test]
fn a_long_list_is_shortened() {
    let manifest: Vec<&str> = (0..300).map(|layer| &*format!("read f32 - w{layer}").leak()).collect();
    let message = refusal(&manifest, &[]);
    assert!(message.contains("'w7' (f32) is missing\n  and 292 more are missing\nsupply"), "{message}");
}

#[test]
fn what_has_the_same_bytes_fits() {
    for (need, ty, length) in [
        ("read 1x4xf32 - w", "4xf32", 16),
        ("read f32 - w", "1xf32", 4),
        ("read ?x4xi8 - w", "1x4xui8", 4),
        ("read 4xi1 - w", "4xsi8", 4),
        ("read 4xf32 - w", "", 16),
        ("read 2x18xi8 - w", "2x32xQ4_0", 36),
        ("read *xf32 - w", "9xf32", 36),
        ("read *xi8 - w", "9xf32", 36),
        ("read 3x3xf32 - w", "36xsi8", 36),
    ] {
        assert_eq!(refusal(&[need], &[("w", ty, zeros(length))]), "fits", "{need}");
    }
    assert_eq!(refusal(&["read 4xf32 - w", "read 16xi8 - w"], &[("w", "4xf32", zeros(16))]), "fits");
    assert!(refusal(&["read 4xf32 - w", "read 4xf16 - w"], &[("w", "4xbf16", zeros(8))]).contains("must be 4xf16"));
    assert!(refusal(&["read 4xf32 - w"], &[("w", "4xi32", zeros(16))]).contains("must be 4xf32"));
    assert!(refusal(&["read 4xf32 - w"], &[("w", "4xsi8", zeros(4))]).contains("must be 4xf32"));
    assert!(refusal(&["read *xf32 - w"], &[("w", "32xQ4_0", zeros(18))]).contains("quantised blocks"));
}

#[test]
fn floats_are_converted_where_no_value_changes() {
    let singles: Vec<u8> = [1.5f32, -2.0, 0.25].into_iter().flat_map(f32::to_le_bytes).collect();
    let halves = [0xc0, 0x3f, 0x00, 0xc0, 0x80, 0x3e];
    let narrow = only(&Tensor::from_bytes(ElementType::BF16, &[3], &halves).unwrap());
    let mut context = start(&accessors(&["read 3xf32 - w"]), &narrow).unwrap();
    assert_eq!(bytes_of(&load(&mut context, 4, 8).unwrap()), &singles[4..]);
    assert!(shown(load(&mut context, 2, 4)).contains("split an element of f32"));
    assert_eq!(context.parameters().get(None, "w").unwrap().bytes(), halves);
    assert_eq!(transfer(&mut context, "scatter", [0, 4, 0], &0.1f32.to_le_bytes()), "");
    assert_eq!(format!("{:#}", context.parameters().get(None, "w").unwrap()), "3xf32=0.1 -2 0.25");

    let wide = only(&Tensor::from_bytes(ElementType::F32, &[3], &singles).unwrap());
    assert_eq!(bytes_of(&load(&mut start(&accessors(&["read 3xbf16 - w"]), &wide).unwrap(), 0, 6).unwrap()), halves);

    let (folder, splat) = (TempDir::new().unwrap(), Data::Splat(Splat::new(&halves[..2], 6).unwrap()));
    let splat = Parameters::open(write_file(&folder, "a.irpa", &[("w", "3xbf16", splat)])).unwrap();
    let mut context = start(&accessors(&["read 3xf32 - w"]), &splat).unwrap();
    assert_eq!(bytes_of(&load(&mut context, 0, 12).unwrap()), singles[..4].repeat(3));
}
