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
