//! A module that an earlier release wrote still loads and gives the right result.
//!
//! `commands-0.1.0.vmfb` is `tests/execute/vm/commands.mlir`, compiled with `--target=x86-64-v2`. Add newer ones
//! beside it, and never replace it.

use tilery_runtime::{Context, Module, Options, Tensor, Value};

#[test]
fn a_module_of_release_0_1_0_runs() {
    let module = Module::open(concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/modules/commands-0.1.0.vmfb")).unwrap();
    assert_eq!(module.attribute("tilery.version"), Some("0.1.0"));
    let context = Context::new(&module, &Options::default());
    if !cfg!(target_arch = "x86_64") {
        return assert!(context.unwrap_err().to_string().contains("x86"));
    }
    let input = Tensor::from_slice(&[2, 3], &[1.0f32, 2.0, 3.0, 4.0, 5.0, 6.0]).unwrap();
    let results = context.unwrap().call("main", &[input.into(), Value::F32(2.0)]).unwrap();
    let result = results[0].as_tensor().unwrap();
    assert_eq!(result.shape(), [2, 3]);
    assert_eq!(result.as_slice::<f32>().unwrap(), [8.0, 16.0, 24.0, 17.0, 34.0, 51.0]);
}

/// It doubles a `tensor<3xi4>`, with a byte for each element.
#[test]
#[cfg(target_arch = "x86_64")]
fn a_module_of_release_0_1_0_gets_its_nibbles_unpacked() {
    let module = Module::open(concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/modules/nibbles-0.1.0.vmfb")).unwrap();
    let input = Tensor::from_bytes("i4".parse().unwrap(), &[3], &[1, 2, 3]).unwrap();
    let results = Context::new(&module, &Options::default()).unwrap().call("main", &[input.into()]).unwrap();
    assert_eq!(results[0].as_tensor().unwrap().bytes(), [2, 4, 6]);
}

/// It is `tests/execute/parameters/supplied.mlir`, with a manifest and shared initializers.
#[test]
#[cfg(target_arch = "x86_64")]
fn a_module_of_release_0_1_0_gets_its_parameters() {
    let module =
        Module::open(concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/modules/parameters-0.1.0.vmfb")).unwrap();
    let mut options = Options::default();
    assert!(Context::new(&module, &options).unwrap_err().to_string().contains("'net'::'w' (3x2xf32) is missing"));
    for (scope, key, shape, values) in [
        (Some("net"), "w", &[3, 2][..], &[1.0f32, 2.0, 3.0, 4.0, 5.0, 6.0][..]),
        (Some("net"), "b", &[1, 2], &[0.5, 0.5]),
        (None, "start", &[1, 2], &[100.0, 200.0]),
        (None, "log", &[3], &[1.0, 2.0, 3.0]),
    ] {
        options.parameters.insert(scope, key, &Tensor::from_slice(shape, values).unwrap()).unwrap();
    }
    let input = [Tensor::from_slice(&[1, 3], &[1.0f32, 0.0, 2.0]).unwrap().into()];
    let shown = |results: Vec<Value>| format!("{:#}", results[0].as_tensor().unwrap());
    for mut context in [(); 2].map(|()| Context::new(&module, &options).unwrap()) {
        assert_eq!(shown(context.call("main", &input).unwrap()), "1x2xf32=[111.5 214.5]");
        assert_eq!(shown(context.call("shift", &[]).unwrap()), "3xf32=1 1 2");
    }
}

/// It negates a `tensor<3xf32>`, with variants for `x86-64-v3,x86-64,aarch64,riscv64+nov`.
#[test]
fn a_module_of_release_0_1_0_picks_a_variant() {
    let module = Module::open(concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/modules/variants-0.1.0.vmfb")).unwrap();
    let input = Tensor::from_slice(&[3], &[1.0f32, -2.0, 3.0]).unwrap();
    let results = Context::new(&module, &Options::default()).unwrap().call("main", &[input.into()]).unwrap();
    assert_eq!(results[0].as_tensor().unwrap().as_slice::<f32>().unwrap(), [-1.0, 2.0, -3.0]);
}
