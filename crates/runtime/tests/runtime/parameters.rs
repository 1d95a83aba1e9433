//! The `io_parameters` imports, the check against a manifest, and what contexts share.

use crate::assemble::{assemble, bytes, shown};
use std::path::PathBuf;
use std::sync::Barrier;
use std::{fs, thread};
use tempfile::TempDir;
use tilery_abi::hal::{USAGE_DEFAULT, USAGE_IMMUTABLE};
use tilery_abi::module as format;
use tilery_parameters::{Data, Format, Item, Splat};
use tilery_runtime::Value::{I32, I64};
use tilery_runtime::{Context, ElementType, Module, Options, Parameters, Result, Tensor, Value};

/// Describes `i2` bytes at offset `i0` of the parameter 'w', and at offset `i4` of a buffer, in `r1`, `r2` and `r3`.
const SPAN: &str = "
    const.i64 8 i10  const.i64 24 i12  const.i64 1 i14  const.i64 2 i16  const.i64 -1 i18  const.i32 301989896 i22
    buffer.alloc i10 i20 r1  buffer.store.i32 r1 i14 i14  const.ref.rodata 'w' r2  buffer.alloc i12 i20 r3
    buffer.store.i64 r3 i20 i0  buffer.store.i64 r3 i14 i4  buffer.store.i64 r3 i16 i2";
/// Leaves the buffer in `r5`. `i6` is its usage.
const LOAD: &str = "
    call io_parameters.load (r9 i18 r9 r9 r9 i18 i20 i6 r1 r2 r3) (r4)  list.get.ref r4 i20 !hal.buffer r5";
/// Returns the bytes of `r5`.
const RETURN: &str = "
    const.i32 301989896 i22  call hal.buffer.length (r5) (i24)
    call.variadic hal.buffer_view.create (_ _ _ _ _ 1) (r5 i20 i24 i22 i20 i24) (r6)  return (r6)";
const INPUT: &str = "call hal.buffer_view.buffer (r0) (r5)";
const GATHER: &str = "call io_parameters.gather (r9 i18 r9 r9 r9 r5 r1 r2 r3) ()";
const SCATTER: &str = "call io_parameters.scatter (r9 i18 r9 r9 r5 r9 r1 r2 r3) ()  return ()";

fn code(parts: &[&str]) -> &'static str {
    parts.join(" ").leak()
}

/// Each line of the manifest has spaces for its tabs, and `-` for an empty field.
fn finish(mut module: format::Module, manifest: &[&str]) -> Module {
    for (number, line) in manifest.iter().enumerate() {
        module.attributes.push((format!("tilery.parameter.{number}"), line.replace(' ', "\t").replace('-', "")));
    }
    Module::from_bytes(bytes(&module)).unwrap()
}

fn accessors(manifest: &[&str]) -> Module {
    let functions = [
        ("load", "0IIIi_r", code(&[SPAN, LOAD, RETURN])),
        ("gather", "0IIIr_r", code(&[SPAN, INPUT, GATHER, RETURN])),
        ("scatter", "0IIIr_v", code(&[SPAN, INPUT, SCATTER])),
    ];
    finish(assemble(&functions), manifest)
}

fn start(module: &Module, parameters: &Parameters) -> Result<Context> {
    let mut options = Options::default();
    (options.parameters, options.threads) = (parameters.clone(), 1.try_into().ok());
    Context::new(module, &options)
}

fn vector(elements: &[u8]) -> Tensor {
    Tensor::from_slice(&[elements.len()], elements).unwrap()
}

fn only(tensor: &Tensor) -> Parameters {
    let mut parameters = Parameters::default();
    parameters.insert(None, "w", tensor).unwrap();
    parameters
}

fn load_as(context: &mut Context, offset: i64, length: i64, usage: u32) -> Result<Vec<Value>> {
    context.call("load", &[I64(offset), I64(length), I64(0), I32(usage as i32)])
}

fn load(context: &mut Context, offset: i64, length: i64) -> Result<Vec<Value>> {
    load_as(context, offset, length, USAGE_DEFAULT | USAGE_IMMUTABLE)
}

fn transfer(context: &mut Context, function: &str, [offset, length, at]: [i64; 3], buffer: &[u8]) -> String {
    shown(context.call(function, &[I64(offset), I64(length), I64(at), vector(buffer).into()]))
}

fn bytes_of(results: &[Value]) -> &[u8] {
    results[0].as_tensor().unwrap().bytes()
}

fn write_file(folder: &TempDir, name: &str, entries: &[(&str, &str, Data)]) -> PathBuf {
    let (path, mut file) = (folder.path().join(name), Vec::new());
    let items: Vec<Item> =
        entries.iter().map(|(key, ty, data)| Item::new(*key, ty.parse().ok(), data.clone())).collect();
    tilery_parameters::write(Format::of_path(&path).unwrap(), &items, &[], &mut file).unwrap();
    fs::write(&path, file).unwrap();
    path
}

/// The file's name stands for its path.
fn refusal(manifest: &[&str], entries: &[(&str, &str, Data)]) -> String {
    let folder = TempDir::new().unwrap();
    let parameters = Parameters::open(write_file(&folder, "a.irpa", entries)).unwrap();
    let message = start(&accessors(manifest), &parameters).map_or_else(|error| error.to_string(), |_| "fits".into());
    message.replace(&format!("{}/", folder.path().display()), "")
}

fn zeros(length: usize) -> Data<'static> {
    Data::Splat(Splat::new(&[0], length).unwrap())
}

#[test]
fn options_and_parameters_cross_threads_and_panics() {
    fn is_portable<T: Send + Sync + Clone + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe>() {}
    is_portable::<(Options, Parameters, Module, tilery_runtime::Error)>();
    assert_eq!(format!("{:?}", only(&vector(&[1]))), "Parameters {\"\": 1}");
}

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

#[test]
fn files_add_up_in_a_scope_but_cannot_repeat_a_key() {
    let folder = TempDir::new().unwrap();
    let first = write_file(&folder, "a.irpa", &[("a", "", zeros(1))]);
    let second = write_file(&folder, "b.safetensors", &[("b", "i8", zeros(1))]);
    let both = write_file(&folder, "c.gguf", &[("c", "1xf32", zeros(4)), ("b", "1xf32", zeros(4))]);
    let mut parameters = Parameters::open(first).unwrap();
    parameters.add_file(None, second).unwrap();
    let message = parameters.add_file(None, &both).unwrap_err().to_string();
    assert!(message.starts_with("the parameter 'b' is both in"), "{message}");
    parameters.add_file(Some("other"), both).unwrap();
    assert_eq!([parameters.keys(None), parameters.keys(Some("other"))], [["a", "b"], ["b", "c"]]);
}

/// Its shared function loads four bytes of 'w' with this usage and keeps them, with a number. `__init` then makes
/// eight bytes of its own.
fn sharing(usage: u32) -> Module {
    let first = format!("const.i64 4 i2  const.i32 {usage} i6");
    let keep = "global.store.ref 0 !hal.buffer r5  global.store.i64 8 i12  return ()";
    let own = "call 0 () ()  const.i64 8 i2  call hal.allocator.allocate (r0 i0 i0 i0 i2) (r1)
        global.store.ref 1 !hal.buffer r1  return ()";
    let mut module = assemble(&[
        ("pack", "0v_v", code(&[&first, SPAN, LOAD, keep])),
        ("__init", "0v_v", own),
        ("get", "0v_r", code(&["global.load.ref 1 !hal.buffer r5  global.load.ref 0 !hal.buffer r5", RETURN])),
        ("number", "0v_I", "global.load.i64 8 i0  return (i0)"),
    ]);
    module.exports.remove(0);
    module.functions[0].attributes.push(("tilery.shared".into(), "1".into()));
    finish(module, &[])
}

#[test]
fn contexts_that_start_together_share_one_result() {
    let (module, parameters) = (sharing(USAGE_DEFAULT), only(&vector(&[1, 2, 3, 4])));
    let barrier = Barrier::new(8);
    let start_with_others = || {
        barrier.wait();
        start(&module, &parameters).unwrap()
    };
    let mut contexts =
        thread::scope(|scope| [(); 8].map(|()| scope.spawn(start_with_others)).map(|one| one.join().unwrap()));
    let first = contexts[0].global_buffers();
    for context in &mut contexts[1..] {
        assert!(context.global_buffers()[0] == first[0] && context.global_buffers()[1] != first[1]);
        assert_eq!([shown(context.call("get", &[])), shown(context.call("number", &[]))], ["4xui8=1 2 3 4", "I64(24)"]);
    }
}

#[test]
fn other_parameters_and_other_modules_share_nothing() {
    let (module, mut parameters) = (sharing(USAGE_DEFAULT), only(&vector(&[1, 2, 3, 4])));
    let first = start(&module, &parameters).unwrap();
    assert_ne!(start(&sharing(USAGE_DEFAULT), &parameters).unwrap().global_buffers()[0], first.global_buffers()[0]);
    let before = parameters.clone();
    parameters.insert(None, "w", &vector(&[5, 6, 7, 8])).unwrap();
    assert_eq!(shown(start(&module, &parameters).unwrap().call("get", &[])), "4xui8=5 6 7 8");
    assert_eq!(start(&module, &before).unwrap().global_buffers()[0], first.global_buffers()[0]);
    for _ in 0..2 {
        assert!(start(&module, &only(&vector(&[1]))).is_err() && start(&module, &Parameters::default()).is_err());
    }
}

#[test]
fn a_module_keeps_nothing_of_parameters_that_are_gone() {
    let (module, mut tensor) = (sharing(USAGE_IMMUTABLE), vector(&[1, 2, 3, 4]));
    let address = tensor.bytes().as_ptr();
    assert_eq!(start(&module, &only(&tensor)).unwrap().global_buffers()[0].0, address.addr());
    assert_eq!(tensor.bytes_mut().unwrap().as_ptr(), address, "a tensor that is still shared is copied");
}
