use super::{compiled, refused, text};
use tilery::runtime::{Context, NativeModule, Options, Tensor, Value};

const CALLER: &str = r#"
flow.func private @host.scale(%x: tensor<?xf32>, %by: f32) -> (%x, i32)
func.func @main(%x: tensor<?xf32>, %by: f32) -> (tensor<?xf32>, tensor<?xf32>, i32) {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %x, %c0 : tensor<?xf32>
  %twice = arith.addf %x, %x : tensor<?xf32>
  %scaled, %count = flow.call @host.scale(%twice, %by) : (tensor<?xf32>{%n}, f32) -> (%twice{%n}, i32)
  %sum = arith.addf %scaled, %twice : tensor<?xf32>
  return %sum, %twice, %count : tensor<?xf32>, tensor<?xf32>, i32
}"#;

const CALLEE: &str = r#"
module @host {
  func.func @scale(%x: tensor<?xf32>, %by: f32) -> (tensor<?xf32>, i32) {
    %c0 = arith.constant 0 : index
    %one = arith.constant 1 : i32
    %changed = tensor.insert %by into %x[%c0] : tensor<?xf32>
    return %changed, %one : tensor<?xf32>, i32
  }
}"#;

#[test]
fn a_flow_call_reaches_the_host_or_a_module_and_leaves_its_tied_argument() {
    let caller = compiled(CALLER);
    let inputs = |by| [Tensor::from_slice(&[2], &[1f32, 2.0]).unwrap().into(), Value::F32(by)];

    let host = NativeModule::builder("host", 0, || ()).function(
        "scale",
        "(tensor<?xf32>, f32) -> (tensor<?xf32>, i32)",
        |_, call| {
            let by = call.f32(1)?;
            let scaled = call.tensor(0)?.as_slice::<f32>()?.iter().map(|value| value * by);
            let kept: Vec<f32> = scaled.filter(|&value| value > -3.0).collect();
            Ok(vec![Tensor::from_slice(&[kept.len()], &kept)?.into(), Value::I32(kept.len() as i32)])
        },
    );
    let mut options = Options::default();
    options.native_modules.push(host.build().unwrap());
    let mut context = Context::new(&caller, &options).unwrap();
    assert_eq!(text(context.call("main", &inputs(10.0)).unwrap()), "[2xf32=22 44, 2xf32=2 4, 2]");
    refused(context.call("main", &inputs(-1.0)), "result 0 of host.scale has another size along axis 0");

    let mut options = Options::default();
    options.modules.push(compiled(CALLEE));
    let results = Context::new(&caller, &options).unwrap().call("main", &inputs(10.0));
    assert_eq!(text(results.unwrap()), "[2xf32=12 8, 2xf32=2 4, 1]");
}
