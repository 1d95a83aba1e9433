//! Calls with the caller's own memory.

use super::{compiled, refused, text};
use std::sync::LazyLock;
use tilery::runtime::{Context, ElementType, Input, Module, Options, Output, Tensor, Value};

#[allow(dead_code)]
#[path = "../../../../runtime/examples/soak.rs"]
mod soak;

fn context() -> Context {
    static MODULE: LazyLock<Module> = LazyLock::new(|| {
        Module::from_bytes(tilery::compile_bytes(include_str!("borrowing.mlir"), &Default::default()).unwrap()).unwrap()
    });
    Context::new(&MODULE, &Options::default()).unwrap()
}

fn left() -> Input<'static> {
    Input::new(&[1, 2], &[1.0f32, 2.0]).unwrap()
}

fn right() -> Input<'static> {
    Input::new(&[2], &[3i8, 4]).unwrap()
}

#[test]
fn inputs_go_by_position_or_by_name() {
    let mut context = context();
    let owned = Input::from(Tensor::from_slice(&[2], &[3i8, 4]).unwrap());
    for inputs in [[left(), right()], [right().named("right"), left().named("left")], [owned.named("right"), left()]] {
        assert_eq!(text(context.run("swap", &inputs).unwrap()), "[2xi8=3 4, 1x2xf32=[1 2]]");
    }
    for (inputs, message) in [
        (vec![left()], "swap takes 2 inputs"),
        (vec![left(), right(), right()], "but got 3"),
        (vec![right(), left()], "the input 'left' must be ?x2xf32, but it is 2xsi8"),
        (vec![right().named("right")], "swap needs its input left: ?x2xf32"),
        (vec![left(), left().named("left")], "the input 'left' is given twice"),
        (vec![left().named("lift")], "swap has no input 'lift'; its inputs are (left: ?x2xf32, right: 2xi8)"),
        (vec![left(), right(), right(), left().named("left")], "more inputs than it has: swap(left"),
    ] {
        refused(context.run("swap", &inputs), message);
    }
    refused(Input::new(&[3], &[0u8; 2]), "3xui8 has 3 elements, not 2");
    refused(Input::from_bytes(ElementType::F16, &[usize::MAX, 2], &[]), "too large");
}

#[test]
fn results_go_into_the_callers_buffers_or_nowhere() {
    let (mut context, inputs) = (context(), [left(), right()]);
    let (mut bytes, mut floats) = ([0i8; 2], [9.0f32; 3]);
    let mut fail = |outputs: &mut [Output], message| refused(context.run_into("swap", &inputs, outputs), message);
    fail(
        &mut [Output::new(&mut bytes), Output::new(&mut floats[..1])],
        "'second' has 2 elements, but its buffer has room for 1",
    );
    fail(&mut [Output::new(&mut floats)], "'first' holds i8, but its buffer holds f32");
    fail(&mut [Output::new(&mut floats).named("second").shaped(&[2, 1])], "shape [1, 2], but its buffer has [2, 1]");
    fail(&mut [Output::new(&mut floats).named("third")], "swap has no output 'third'");
    assert_eq!((bytes, floats), ([0; 2], [9.0; 3]));

    let mut outputs = [Output::new(&mut floats).named("second")];
    context.run_into("swap", &inputs, &mut outputs).unwrap();
    assert_eq!(outputs[0].shape(), [1, 2]);
    assert_eq!(floats, [1.0, 2.0, 9.0]);
    refused(context.run_into("update", &[], &mut [Output::new(&mut floats).named("output1")]), "is a scalar");

    // A buffer that cannot fit is found before the state changes.
    let new = [Input::new(&[2], &[1.0f32; 2]).unwrap()];
    refused(context.run_into("exchange", &new, &mut [Output::new(&mut floats[..1])]), "room for 1");
    assert_eq!(text(context.run("exchange", &new).unwrap()), "[2xf32=0 0]");
}

#[test]
fn borrowed_elements_are_neither_written_nor_kept() {
    let (mut context, mut floats) = (context(), [1.0f32, 2.0]);
    let updated = context.run("update", &[Input::new(&[2], &floats).unwrap(), Value::F32(7.0).into()]).unwrap();
    assert_eq!((text(updated), floats), ("[2xf32=1 7, 7.0]".into(), [1.0, 2.0]));
    let returned = context.run("swap", &[Input::new(&[1, 2], &floats).unwrap(), right()]).unwrap();
    context.run("exchange", &[Input::new(&[2], &floats).unwrap()]).unwrap();
    floats.fill(0.0);
    assert_eq!(text(returned), "[2xi8=3 4, 1x2xf32=[1 2]]");
    assert_eq!(text(context.run("exchange", &[Input::new(&[2], &floats).unwrap()]).unwrap()), "[2xf32=1 2]");
}

#[test]
fn bytecode_that_claims_to_take_a_tensor_cannot_keep_or_write_it() {
    let module = compiled(include_str!("keeping.mlir"));
    let (mut context, mut words) = (Context::new(&module, &Options::default()).unwrap(), [1, 2]);
    refused(context.run("write", &[Input::new(&[2], &words).unwrap()]), "cannot be written");
    assert_eq!(text(context.run("write_untyped", &[Input::new(&[2], &words).unwrap()]).unwrap()), "[2xsi32=0 2]");
    context.run("exchange", &[Input::new(&[2], &words).unwrap()]).unwrap();
    words.fill(0);
    assert_eq!(text(context.run("exchange", &[Input::new(&[2], &words).unwrap()]).unwrap()), "[2xsi32=1 2]");
}

#[test]
fn elements_may_lie_at_any_address() {
    let (mut context, mut bytes) = (context(), [0; 16]);
    for start in 0..4 {
        bytes[start..][..12].copy_from_slice([1.0, 2.0, 3.0].map(f32::to_le_bytes).as_flattened());
        let input = Input::from_bytes(ElementType::F32, &[3], &bytes[start..][..12]).unwrap();
        assert_eq!(text(context.run("sample", &[input]).unwrap()), "[2xf32=1 3]");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn elements_that_no_kernel_reads_are_never_touched() {
    let page_faults = || -> usize {
        let fields = std::fs::read_to_string("/proc/thread-self/stat").unwrap();
        fields.rsplit_once(')').unwrap().1.split_whitespace().nth(7).unwrap().parse().unwrap()
    };
    // The system gives zeros a page only when they are used: 512 huge ones for these.
    let (mut context, mut floats) = (context(), vec![0.0f32; 1 << 28]);
    floats[3] = 5.0;
    let mut sample = |part: &[f32]| text(context.run("sample", &[Input::new(&[part.len()], part).unwrap()]).unwrap());
    sample(&floats[..4]);
    let before = page_faults();
    assert_eq!(sample(&floats[1..]), "[2xf32=0 5]");
    assert!(page_faults() - before < 200);
}

#[test]
fn an_included_module_is_used_where_it_lies() {
    let include = || tilery::runtime::include_module!("../../../../../tests/modules/vmvx-0.1.0.vmfb").unwrap();
    let [first, second] = [include(), include()];
    assert!(std::ptr::eq(first.as_bytes(), second.as_bytes()));
    let shifted: &[u8] = [&[0], first.as_bytes()].concat().leak();
    let copied = Module::from_static(&shifted[1..]).unwrap();
    assert!(copied.as_bytes() == first.as_bytes() && copied.as_bytes().as_ptr().addr().is_multiple_of(64));
}

#[test]
fn four_threads_call_one_module_with_changing_shapes() {
    let module = compiled(include_str!("../../../../../bench/soak.mlir"));
    soak::call_side_by_side(&mut soak::Caller::all(&module, 40).unwrap(), 200);
}

#[test]
#[cfg(feature = "ndarray")]
fn arrays_are_inputs_outputs_and_results() {
    use tilery::runtime::ndarray::{Array2, array};
    let (mut context, matrix) = (context(), array![[1.0f32, 2.0], [3.0, 4.0]]);
    for view in [matrix.view(), matrix.t()] {
        let (inputs, mut copy) = ([Input::from_array(view).unwrap(), right()], Array2::<f32>::zeros((2, 2)));
        let results = context.run("swap", &inputs).unwrap();
        assert_eq!(results[1].as_tensor().unwrap().as_array::<f32>().unwrap(), view.into_dyn());
        context.run_into("swap", &inputs, &mut [Output::from_array(copy.view_mut()).unwrap().named("second")]).unwrap();
        assert_eq!(copy, view);
        refused(Output::from_array(copy.view_mut().reversed_axes()), "must be dense and row-major");
    }
}

#[test]
fn a_kernel_from_an_object_file_gets_aligned_bindings() {
    let folder = tempfile::TempDir::new().unwrap();
    let kernel = "int running_max(void *environment, const tilery_dispatch *dispatch, void *workgroup) {
        ((float *)dispatch->bindings[1])[0] = (uintptr_t)dispatch->bindings[0] % 64;
        return 0;
    }";
    let header = include_str!("../../../../../examples/kernel/tilery_kernel.h");
    std::fs::write(folder.path().join("running_max.c"), [header, kernel].concat()).unwrap();
    std::fs::write(folder.path().join("m.mlir"), include_str!("../../../../../examples/kernel/drawdown.mlir")).unwrap();
    let flags = ["-c", "-fPIC", "-ffreestanding", "-fno-stack-protector", "running_max.c"];
    assert!(std::process::Command::new("cc").args(flags).current_dir(&folder).status().unwrap().success());
    let module = Module::from_bytes(tilery::compile(folder.path().join("m.mlir"), &Default::default()).unwrap());
    let mut context = Context::new(&module.unwrap(), &Options::default()).unwrap();
    for zero in [0.0f32; 2].chunks(1) {
        assert_eq!(text(context.run("main", &[Input::new(&[1, 1], zero).unwrap()]).unwrap()), "[1x1xf32=[0]]");
    }
}
