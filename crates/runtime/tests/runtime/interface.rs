use crate::assemble::{assemble, bytes, run, shown, start};
use crate::device::vector;
use tilery_abi::cpu::{AARCH64_FEATURES, HOST_ARCHITECTURE, X86_64_FEATURES, host_features};
use tilery_runtime::Value::{self, F32, I32};
use tilery_runtime::{Context, ElementType, Module, Tensor};

fn pairs(pairs: &[(&str, &str)]) -> Vec<(String, String)> {
    pairs.iter().map(|&(key, value)| (key.into(), value.into())).collect()
}

fn described() -> tilery_abi::module::Module<'static> {
    let mut module = assemble(&[("embed", "0ri_i", "return (i0)"), ("reset", "0v_v", "return ()")]);
    module.functions[0].attributes = pairs(&[
        ("tilery.input.0.name", "ids"),
        ("tilery.input.0.type", "?x3xi64"),
        ("tilery.input.0.dims", "batch,"),
        ("tilery.output.0.name", "count"),
    ]);
    module
}

fn zeros(element_type: ElementType, shape: &[usize]) -> Value {
    Tensor::zeros(element_type, shape).unwrap().into()
}

#[test]
fn signatures_come_from_reflection() {
    let module = Module::from_bytes(bytes(&described())).unwrap();
    let embed = module.function("embed").unwrap();
    assert_eq!(embed.to_string(), "embed(ids: [batch]x3xi64, input1: i32) -> (count: i32)");
    assert_eq!(embed.inputs()[0].shape(), Some(&[None, Some(3)][..]));
}

#[test]
fn a_wrong_call_says_what_was_expected() {
    let (mut context, ids) = (start(&described()).unwrap(), zeros(ElementType::I64, &[0, 3]));
    let mut call = |name, inputs: &[Value]| shown(context.call(name, inputs));
    assert_eq!(call("embed", &[ids.clone(), I32(4)]), "I32(4)");
    assert_eq!(call("main", &[]), "the module has no function 'main'; it exports embed, reset");
    assert_eq!(call("embed", &[I32(4)]), "embed takes 2 inputs (ids: [batch]x3xi64, input1: i32), but got 1");
    assert_eq!(call("embed", &[ids, F32(4.0)]), "the input 'input1' must be a scalar i32, but it is a scalar f32");
    for (input, text) in [
        (zeros(ElementType::F64, &[1, 3]), "1x3xf64"),
        (zeros(ElementType::U32, &[1, 3]), "1x3xui32"),
        (zeros(ElementType::I64, &[1, 4]), "1x4xsi64"),
        (zeros(ElementType::I64, &[3]), "3xsi64"),
        (I32(1), "a scalar i32"),
    ] {
        assert_eq!(call("embed", &[input, I32(4)]), format!("the input 'ids' must be [batch]x3xi64, but it is {text}"));
    }
}

#[test]
fn a_module_without_reflection_checks_its_own_inputs() {
    let text = "
        const.ref.rodata 'pixels' r1  const.i32 268435464 i0  const.i32 1 i1  const.i64 2 i2
        call.variadic hal.buffer_view.assert (_ _ _ _ 1) (r0 r1 i0 i1 i2) ()  return ()";
    assert_eq!(run("0r_v", text, &[vector(&[1, 2])]), "");
    assert_eq!(run("0r_v", text, &[vector(&[1])]), "main failed: the input 'pixels' must be 2xi8, but it is 1xui8");
}

#[test]
fn an_asynchronous_function_is_given_its_fences() {
    let mut module = assemble(&[("main", "0irr_i", "call hal.device.queue.barrier (r9 i2 r0 r1 i2) ()  return (i0)")]);
    module.functions[0].attributes = pairs(&[("iree.abi.model", "coarse-fences")]);
    assert_eq!(shown(start(&module).unwrap().call("main", &[I32(3)])), "I32(3)");
}

#[test]
fn a_module_for_another_cpu_is_refused() {
    let refusal = |architecture: &str, features: &str| {
        let mut module = described();
        module.attributes = pairs(&[("tilery.cpu.architecture", architecture), ("tilery.cpu.features", features)]);
        start(&module).err().map(|error| error.to_string())
    };
    assert_eq!(refusal(HOST_ARCHITECTURE, &host_features().join(",")), None);
    assert!(refusal("vax", "").unwrap().starts_with("the module is for vax, and this CPU is"));
    let known = [("x86_64", X86_64_FEATURES), ("aarch64", AARCH64_FEATURES)].into_iter();
    let known = known.filter(|row| row.0 == HOST_ARCHITECTURE).flat_map(|row| row.1);
    for lacked in known.filter(|feature| !host_features().contains(feature)) {
        assert!(refusal(HOST_ARCHITECTURE, lacked).unwrap().contains(&format!("this CPU lacks: {lacked};")));
    }
}

#[test]
fn tensors_check_sizes_and_types_and_copy_on_write() {
    let original = Tensor::from_slice(&[2, 1, 2], &[1.5f32, -2.0, 1e-9, f32::INFINITY]).unwrap();
    let mut changed = original.clone();
    changed.bytes_mut().unwrap()[..4].fill(0);
    assert_eq!(format!("{original:#}"), "2x1x2xf32=[[1.5 -2]][[1e-9 inf]]");
    assert_eq!(changed.as_slice::<f32>().unwrap()[..2], [0.0, -2.0]);
    assert_eq!(original.as_slice::<i32>().unwrap_err().to_string(), "the tensor holds f32, not si32");
    assert_eq!(Tensor::from_slice(&[3], &[1u8]).unwrap_err().to_string(), "3xui8 has 3 elements, not 1");
    assert!(Tensor::zeros(ElementType::F32, &[usize::MAX, 2]).unwrap_err().to_string().ends_with("is too large"));
}

#[test]
fn modules_are_shared_between_threads_and_contexts_move_between_them() {
    let module = Module::from_bytes(bytes(&described())).unwrap();
    let results = std::thread::scope(|scope| {
        let threads = [1, 2].map(|number| {
            let mut context = Context::new(&module, &Default::default()).unwrap();
            scope.spawn(move || context.call("embed", &[zeros(ElementType::I64, &[1, 3]), I32(number)]))
        });
        threads.map(|thread| shown(thread.join().unwrap()))
    });
    assert_eq!(results, ["I32(1)", "I32(2)"]);
}
