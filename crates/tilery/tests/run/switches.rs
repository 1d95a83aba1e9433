//! `--enable-pass` and `--disable-pass`.

use crate::Workspace;
use std::fs;

const PASS: &str = "iree-dispatch-creation-form-scalar-dispatches";
const TWO_SCALARS: &str = "func.func @main(%x: tensor<f32>) -> (tensor<f32>, tensor<f32>) {
  %sum = arith.addf %x, %x : tensor<f32>
  %product = arith.mulf %x, %x : tensor<f32>
  return %sum, %product : tensor<f32>, tensor<f32>
}";

#[test]
fn a_switch_changes_the_program_and_holds_when_it_is_resumed() {
    let workspace = Workspace::of(TWO_SCALARS);
    assert!(workspace.succeed("opt --list-optional").contains(&format!("{PASS}\toff\tdispatch-creation\t")));
    let dispatches = |flags: &str| {
        workspace.succeed(&format!("compile model.mlir --compile-to=flow {flags}")).matches("flow.dispatch @").count()
    };
    assert_eq!([dispatches(""), dispatches(&format!("--enable-pass={PASS}"))], [2, 1]);

    workspace.succeed(&format!("compile model.mlir --enable-pass={PASS} -o direct.vmfb"));
    workspace.succeed(&format!("compile model.mlir --enable-pass={PASS} --compile-to=input -o input.mlir"));
    workspace.succeed("compile input.mlir -o resumed.vmfb");
    assert!(fs::read(workspace.path("direct.vmfb")).unwrap() == fs::read(workspace.path("resumed.vmfb")).unwrap());
    assert!(workspace.succeed("inspect direct.vmfb").contains(&format!("--enable-pass={PASS}")));
    let results = workspace.succeed(&format!("run model.mlir --enable-pass={PASS} --input=f32=3"));
    assert_eq!(results, "output0: f32=6\noutput1: f32=9\n");
}

#[test]
fn a_switch_that_cannot_work_is_refused() {
    let workspace = Workspace::of(TWO_SCALARS);
    workspace.succeed("compile model.mlir --compile-to=flow -o flow.mlir");
    for (line, status, message) in [
        ("compile model.mlir --disable-pass=cse".into(), 2, "no optional pass named 'cse'"),
        (format!("compile model.mlir --enable-pass={PASS}=size=1"), 2, "has no option 'size'"),
        (format!("compile model.mlir --enable-pass={PASS} --disable-pass={PASS}"), 1, "contradict"),
        (format!("compile flow.mlir --enable-pass={PASS}"), 1, "has been through the phase 'flow'"),
        (format!("run model.vmfb --enable-pass={PASS}"), 2, "cannot change a module that is compiled"),
    ] {
        workspace.refuse(&line, status, message);
    }
}
