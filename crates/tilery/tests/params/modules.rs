//! Parameters for a module.

use super::*;

const PROGRAM: &str = r#"
util.global private @scale = #flow.parameter.named<"model"::"scale"> : tensor<2x3xf32>
util.global private @shift = #flow.parameter.named<"model"::"untyped"> : tensor<2x3xf32>
func.func @main(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %scale = util.global.load @scale : tensor<2x3xf32>
  %shift = util.global.load @shift : tensor<2x3xf32>
  %scaled = arith.mulf %x, %scale : tensor<2x3xf32>
  %shifted = arith.addf %scaled, %shift : tensor<2x3xf32>
  return %shifted : tensor<2x3xf32>
}"#;

const RUN: &str = "run m.vmfb --input=2x3xf32=2 --parameters=model=w.irpa";

fn compiled(program: &str) -> Workspace {
    let workspace = Workspace::new();
    fs::write(workspace.path("m.mlir"), program).unwrap();
    workspace.succeed("compile m.mlir -o m.vmfb");
    workspace
}

#[test]
fn a_module_lists_its_needs_and_gets_zeros_for_them() {
    let workspace = compiled(PROGRAM);
    let expected = "scale    2x3xf32  24 B  read, scope model\nuntyped  2x3xf32  24 B  read, scope model\n";
    assert_eq!(workspace.succeed("params list m.vmfb"), format!("{expected}2 parameters, 12 values, 48 B\n"));
    workspace.succeed("params create --for=m.vmfb scale=1.5 -o w.irpa");
    assert_eq!(workspace.types("w.irpa"), "scale:2x3xf32 untyped:2x3xf32~");
    assert_eq!(workspace.succeed(RUN), "output0: 2x3xf32=[3 3 3][3 3 3]\n");
    workspace.refuse("params create --for=m.vmfb scales=1 -o w.irpa", 1, "the module needs none of that name");
    workspace.refuse("params create --for=m.vmfb scale=3x2xf32 -o w.irpa", 1, "the module needs 2x3xf32");
    workspace.refuse("params convert m.vmfb -o w.irpa", 1, "is a module, not a parameter file");
}

#[test]
fn files_are_fitted_to_a_module() {
    let workspace = compiled(PROGRAM);
    workspace.succeed("params create s=2x3xbf16=4 t=3x2xf32 -o s.safetensors");
    workspace.succeed("params convert iree.irpa s.safetensors --rename=s=scale --for=m.vmfb -o w.irpa");
    assert_eq!(workspace.types("w.irpa"), "scale:2x3xf32 untyped:2x3xf32");
    assert_eq!(workspace.succeed(RUN), "output0: 2x3xf32=[8 9 10][11 12 13]\n");
    let faults = "'scale' is 3x2xf32, not 2x3xf32, 'untyped' is missing";
    workspace.refuse("params convert s.safetensors --rename=t=scale --for=m.vmfb -o w.irpa", 1, faults);
}

#[test]
fn a_file_is_for_one_scope() {
    let workspace = compiled(&PROGRAM.replace(r#""model"::"scale""#, r#""scale""#));
    workspace.refuse("params create --for=m.vmfb -o w.irpa", 1, "choose among --scope='', --scope='model'");
    workspace.refuse("params create --for=m.vmfb --scope=mode -o w.irpa", 1, "has no scope 'mode'");
    workspace.succeed("params create --for=m.vmfb --scope= -o w.gguf");
    assert_eq!(workspace.types("w.gguf"), "scale:2x3xf32");
}
