//! Loads, gathers and scatters.

use super::*;

#[test]
fn only_an_immutable_load_uses_the_bytes_in_place() {
    let tensor = vector(&[7; 200]);
    let mut context = start(&accessors(&[]), &only(&tensor)).unwrap();
    assert_eq!(bytes_of(&load(&mut context, 64, 100).unwrap()).as_ptr(), tensor.bytes()[64..].as_ptr());
    let copy = load_as(&mut context, 0, 200, USAGE_DEFAULT).unwrap();
    assert!(bytes_of(&copy) == tensor.bytes() && bytes_of(&copy).as_ptr() != tensor.bytes().as_ptr());
}

#[test]
fn bytes_are_copied_only_if_the_kernels_need_more_alignment() {
    let keep = code(&[SPAN, LOAD, "global.store.ref 0 !hal.buffer r5  return ()"]);
    let functions = [("load", "0IIIi_v", keep), ("get", "0v_r", code(&["global.load.ref 0 !hal.buffer r5", RETURN]))];
    let tensor = vector(&[1, 2, 3, 4, 5, 6, 7, 8]);
    for (manifest, offset, in_place) in [(&[][..], 4, false), (&["read - - w"], 4, true), (&["read - - w"], 3, false)] {
        let mut context = start(&finish(assemble(&functions), manifest), &only(&tensor)).unwrap();
        load(&mut context, offset, 4).unwrap();
        let wanted = &tensor.bytes()[offset as usize..][..4];
        assert_eq!(context.global_buffers() == [(wanted.as_ptr().addr(), 4)], in_place);
        assert_eq!(bytes_of(&context.call("get", &[]).unwrap()), wanted);
    }
}

#[test]
fn a_splat_is_read_from_any_offset() {
    let (folder, splat) = (TempDir::new().unwrap(), Data::Splat(Splat::new(&[1, 2, 3, 4], 1 << 40).unwrap()));
    let parameters = Parameters::open(write_file(&folder, "a.irpa", &[("w", "", splat)])).unwrap();
    let mut context = start(&accessors(&[]), &parameters).unwrap();
    assert_eq!(shown(load(&mut context, (1 << 39) + 3, 6)), "6xui8=4 1 2 3 4 1");
    assert_eq!(transfer(&mut context, "gather", [1, 2, 1], &[9; 4]), "4xui8=9 2 3 9");
}

#[test]
fn every_range_is_checked() {
    let mut context = start(&accessors(&[]), &only(&vector(&[1, 2, 3, 4]))).unwrap();
    for [offset, length] in [[0, 5], [4, 1], [5, 0], [-1, 2], [2, -1], [i64::MAX, i64::MAX]] {
        let outcomes =
            ["gather", "scatter"].map(|function| transfer(&mut context, function, [offset, length, 0], &[0; 8]));
        for outcome in outcomes.into_iter().chain([shown(load(&mut context, offset, length))]) {
            assert!(outcome.contains("the parameter 'w' has 4 bytes (4xui8) in memory, but the module"), "{outcome}");
        }
    }
    for (function, at) in [("gather", 7), ("gather", -1), ("scatter", 7), ("scatter", -1)] {
        assert!(transfer(&mut context, function, [0, 2, at], &[0; 8]).contains("outside a buffer of 8 bytes"));
    }
    assert_eq!([shown(load(&mut context, 4, 0)), shown(load(&mut context, 0, 4))], ["0xui8=", "4xui8=1 2 3 4"]);
}

#[test]
fn a_write_is_seen_by_later_loads_of_its_context_alone() {
    let folder = TempDir::new().unwrap();
    let path = write_file(&folder, "a.safetensors", &[("w", "2x2xui8", Data::Bytes(&[1, 2, 3, 4]))]);
    let (before, parameters, module) = (fs::read(&path).unwrap(), Parameters::open(&path).unwrap(), accessors(&[]));
    let [mut writer, mut other] = [(); 2].map(|()| start(&module, &parameters).unwrap());
    assert_eq!(transfer(&mut writer, "scatter", [1, 2, 1], &[7, 8, 9]), "");
    let (loaded, snapshot) = (load(&mut writer, 0, 4), writer.parameters());
    assert_eq!(transfer(&mut writer, "scatter", [3, 1, 0], &[5]), "");
    assert_eq!([shown(loaded), shown(load(&mut writer, 0, 4))], ["4xui8=1 8 9 4", "4xui8=1 8 9 5"]);
    assert_eq!(format!("{:#}", snapshot.get(None, "w").unwrap()), "2x2xui8=[1 8][9 4]");
    assert_eq!(shown(load(&mut other, 0, 4)), "4xui8=1 2 3 4");
    assert_eq!(fs::read(path).unwrap(), before);
}

#[test]
fn a_write_needs_a_parameter_to_go_to() {
    let mut context = start(&accessors(&[]), &Parameters::default()).unwrap();
    assert!(transfer(&mut context, "scatter", [0, 2, 0], &[1, 2]).contains("'w' (2 bytes) is missing"));
}

#[test]
fn without_native_code_a_module_that_writes_is_refused() {
    let mut options = Options::default();
    (options.native_code, options.parameters) = (false, only(&vector(&[1])));
    assert!(Context::new(&accessors(&[]), &options).unwrap_err().to_string().contains("writes parameters"));
    let reader = finish(assemble(&[("load", "0IIIi_r", code(&[SPAN, LOAD, RETURN]))]), &[]);
    assert_eq!(shown(load(&mut Context::new(&reader, &options).unwrap(), 0, 1)), "1xui8=1");
}

#[test]
fn one_call_takes_several_spans_and_checks_its_tables() {
    // The first span is empty, and the second has the second byte of the text as its key.
    let tables = "
        const.i64 16 i10  const.i64 1 i12  const.i64 2 i14  const.i64 3 i16  const.i64 4 i24  const.i64 5 i26
        buffer.alloc i10 i20 r1  buffer.store.i32 r1 i12 i12  buffer.store.i32 r1 i14 i12  buffer.store.i32 r1 i16 i0
        const.ref.rodata 'vw' r2  buffer.alloc i2 i20 r3
        buffer.store.i64 r3 i16 i14  buffer.store.i64 r3 i24 i12  buffer.store.i64 r3 i26 i14";
    let module = finish(assemble(&[("gather", "0IIIr_r", code(&[tables, INPUT, GATHER, RETURN]))]), &[]);
    let mut parameters = only(&vector(&[1, 2, 3, 4]));
    parameters.insert(None, "v", &vector(&[])).unwrap();
    let mut context = start(&module, &parameters).unwrap();
    for (key_length, span_bytes, expected) in [
        (1, 48, "4xui8=9 3 4 9"),
        (2, 48, "2 bytes at offset 1 lie outside a buffer of 2 bytes"),
        (1, 50, "50 bytes are not a whole number of spans"),
        (1, 72, "there are 3 spans, but 2 keys"),
    ] {
        let outcome = transfer(&mut context, "gather", [key_length, span_bytes, 0], &[9; 4]);
        assert!(outcome.ends_with(expected), "{outcome}");
    }
}
