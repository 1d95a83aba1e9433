//! Snapshots of any module's globals, and their files.

use super::{compile, compile_text, context, data, floats, listed, shown};
use std::fs;
use std::path::Path;
use tilery::CompileOptions;
use tilery_runtime::{Context, Module, Options, Snapshot, Value};

/// A file whose tensors are all zeros of four bytes each.
fn write_file(path: &Path, version: Option<&str>, tensors: &[(&str, &str, &[usize])]) {
    let (mut header, mut end) = (serde_json::json!({}), 0);
    for (name, dtype, shape) in tensors {
        let start = end;
        end += 4 * shape.iter().product::<usize>();
        header[name] = serde_json::json!({"dtype": dtype, "shape": shape, "data_offsets": [start, end]});
    }
    if let Some(version) = version {
        header["__metadata__"] = serde_json::json!({"tilery.state.version": version});
    }
    let header = header.to_string();
    fs::write(path, [&(header.len() as u64).to_le_bytes(), header.as_bytes(), &vec![0; end]].concat()).unwrap();
}

#[test]
fn globals_of_every_type_survive_a_file() {
    let globals = [
        ("a", "i1", "true", "i1=1"),
        ("b", "i8", "-3", "si8=-3"),
        ("c", "i5", "-3", "si8=29"),
        ("d", "index", "-7", "si64=-7"),
        ("e", "f16", "1.5", "f16=1.5"),
        ("f", "bf16", "-2.0", "bf16=-2"),
        ("g", "f32", "0.25", "f32=0.25"),
        ("h", "f64", "-0.1", "f64=-0.1"),
        ("i", "f8E5M2", "3.0", "f8E5M2=3"),
        ("j", "tensor<2xi1>", "dense<[true, false]>", "2xi1=1 0"),
        ("k", "tensor<3xi4>", "dense<[1, 2, 7]>", "3xsi8=1 2 7"),
        ("l", "tensor<2xf8E4M3FN>", "dense<[1.0, -2.0]>", "2xf8E4M3FN=1 -2"),
        ("m", "tensor<2xindex>", "dense<[5, -6]>", "2xsi64=5 -6"),
        ("n", "tensor<f64>", "dense<2.5>", "f64=2.5"),
        ("o", "tensor<1xcomplex<f32>>", "dense<(1.0, 2.0)>", "1x2xf32=[1 2]"),
        ("p", "tensor<2xui16>", "dense<[1, 65535]>", "2xui16=1 65535"),
    ];
    let (mut program, mut stores) = (String::new(), String::new());
    for (name, ty, value, _) in globals {
        program += &format!("util.global private mutable @{name} : {ty}\n");
        let typed = if ty == "i1" { value.into() } else { format!("{value} : {ty}") };
        stores += &format!("%{name} = util.unfoldable_constant {typed}\nutil.global.store %{name}, @{name} : {ty}\n");
    }
    program += &format!("func.func @set() {{\n{stores}return\n}}");
    let module = compile_text(&program, &CompileOptions::default());
    let (first, second, folder) = (&mut context(&module), &mut context(&module), tempfile::tempdir().unwrap());
    let path = folder.path().join("state");
    first.snapshot().unwrap().save(&path).unwrap();
    first.call("set", &[]).unwrap();
    first.snapshot().unwrap().save(&path).unwrap();
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);

    let wanted: Vec<String> = globals.iter().map(|(name, .., text)| format!("{name}: {text}")).collect();
    let snapshot = Snapshot::open(&path).unwrap();
    assert_eq!(listed(&snapshot), wanted);
    second.restore(&snapshot).unwrap();
    assert_eq!(listed(&second.snapshot().unwrap()), listed(&first.snapshot().unwrap()));
}

#[test]
fn a_snapshot_is_apart_from_updates_in_place() {
    fn can_cross_threads<T: Send + Sync>(_: &T) {}
    let program = "
    ml_program.global private mutable @slots(dense<0.0> : tensor<300xf32>) : tensor<300xf32>
    func.func @put(%at: index, %x: tensor<1xf32>) -> tensor<3xf32> {
      %old = ml_program.global_load @slots : tensor<300xf32>
      %new = tensor.insert_slice %x into %old[%at] [1] [1] : tensor<1xf32> into tensor<300xf32>
      ml_program.global_store @slots = %new : tensor<300xf32>
      %start = tensor.extract_slice %new[0] [3] [1] : tensor<300xf32> to tensor<3xf32>
      return %start : tensor<3xf32>
    }";
    let context = &mut context(&compile_text(program, &CompileOptions::default()));
    let put = |context: &mut Context, at, x| shown(context, "put", &[Value::I64(at), floats(&[1], &[x])]);
    put(context, 0, 1.0);
    let snapshot = context.snapshot().unwrap();
    can_cross_threads(&snapshot);
    assert_eq!(put(context, 1, 2.0), "3xf32=1 2 0");
    for (at, start) in [(2, "3xf32=1 0 5"), (1, "3xf32=1 5 0")] {
        context.restore(&snapshot).unwrap();
        assert_eq!(put(context, at, 5.0), start);
    }
    // The element goes in and the result comes out: the accessors have not cost a copy of the global.
    let (_, steps) = context.profile("put", &[Value::I64(0), floats(&[1], &[1.0])]).unwrap();
    assert_eq!(steps.len(), 2, "{steps:?}");
}

#[test]
fn tosa_variables_are_saved_and_scalars_need_no_machine_code() {
    let variable = "
    tosa.variable @total = dense<1.0> : tensor<2xf32>
    func.func @main() -> tensor<2xf32> {
      %old = tosa.variable_read @total : tensor<2xf32>
      %new = tosa.add %old, %old : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
      tosa.variable_write @total, %new : tensor<2xf32>
      return %new : tensor<2xf32>
    }";
    let doubling = &mut context(&compile_text(variable, &CompileOptions::default()));
    doubling.call("main", &[]).unwrap();
    assert_eq!(listed(&doubling.snapshot().unwrap()), ["total: 2xf32=2 2"]);

    let counter = "util.global private mutable @count = 4 : i32
    func.func @main() -> i32 { %count = util.global.load @count : i32  return %count : i32 }";
    let mut options = Options::default();
    options.native_code = false;
    let mut counting = Context::new(&compile_text(counter, &CompileOptions::default()), &options).unwrap();
    assert_eq!(listed(&counting.snapshot().unwrap()), ["count: i32=4"]);
}

#[test]
fn a_module_without_state_has_no_accessors() {
    let model = data("../examples/digits/model.onnx");
    let bytes = tilery::compile(&model, &CompileOptions::default()).unwrap();
    assert!(!bytes.windows(7).any(|window| window == b"__state"));
    let error = context(&Module::from_bytes(bytes).unwrap()).snapshot().unwrap_err();
    assert!(error.to_string().starts_with("the module has no state to save or restore"));
}

fn sample(options: CompileOptions) -> Module {
    compile(&data("modules/state-1.txt"), &options.state("past_*", "present_*"))
}

#[test]
fn what_does_not_fit_is_refused_and_changes_nothing() {
    let (context, folder) = (&mut context(&sample(CompileOptions::default())), tempfile::tempdir().unwrap());
    context.call("main", &[floats(&[2, 1], &[1.0, 2.0])]).unwrap();
    let (path, before) = (folder.path().join("state"), listed(&context.snapshot().unwrap()));
    let (keys, values) = (("past_keys", "F32", &[2, 5][..]), ("past_values", "F32", &[2, 5][..]));
    let calls = ("calls", "I32", &[][..]);
    let mut refuse = |words: &str| {
        let error = Snapshot::open(&path).and_then(|snapshot| context.restore(&snapshot)).unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
        assert_eq!(listed(&context.snapshot().unwrap()), before);
    };
    refuse("cannot read");
    for (tensors, words) in [
        (&[keys, calls][..], "the state does not fit the module: 'past_values' is missing"),
        (&[keys, values, calls, ("more", "F32", &[1])], "the module has no 'more'"),
        (&[keys, ("past_values", "I32", &[2, 5]), calls], "must be 2x[past]xf32, but it is 2x5xsi32"),
        (&[keys, ("past_values", "F32", &[3, 5]), calls], "must be 2x[past]xf32, but it is 3x5xf32"),
        (&[keys, ("past_values", "F32", &[10]), calls], "must be 2x[past]xf32, but it is 10xf32"),
        (&[keys, ("past_values", "F32", &[2, 4]), calls], "past is 4 in 'past_values', but 5 in 'past_keys'"),
        (&[keys, values, ("calls", "F32", &[])], "'calls' must be i32, but it is f32"),
        (&[keys, values, ("calls", "I32", &[1])], "'calls' must be i32, but it is 1xsi32"),
    ] {
        write_file(&path, Some("1"), tensors);
        refuse(words);
    }
    write_file(&path, None, &[keys, values, calls]);
    refuse("its metadata has no tilery.state.version");
    write_file(&path, Some("2"), &[keys, values, calls]);
    refuse("its format has version \"2\"");
    write_file(&path, Some("1"), &[keys, values, calls]);
    let whole = fs::read(&path).unwrap();
    for length in 0..whole.len() {
        fs::write(&path, &whole[..length]).unwrap();
        refuse("state: ");
    }
    fs::write(&path, whole).unwrap();
    context.restore(&Snapshot::open(&path).unwrap()).unwrap();
    assert_eq!(shown(context, "length", &[]), "I64(5)");
    assert!(context.snapshot().unwrap().save(folder.path().join("absent/state")).is_err());
}

/// The file and the module are never replaced: see `tests/modules/state-1.txt`.
#[test]
fn a_state_of_format_1_fits_its_old_module_and_a_new_one() {
    let snapshot = Snapshot::open(data("modules/state-1.safetensors")).unwrap();
    let old = cfg!(target_arch = "x86_64").then(|| Module::open(data("modules/state-1.vmfb")).unwrap());
    for module in old.into_iter().chain([sample(CompileOptions::default())]) {
        let context = &mut context(&module);
        context.restore(&snapshot).unwrap();
        assert_eq!(shown(context, "main", &[floats(&[2, 1], &[3.0, 4.0])]), "2x3xf32=[2 2 12][6 6 20]");
        assert_eq!(listed(&context.snapshot().unwrap())[0], "calls: i32=3");
    }
}
