//! The flags that describe the virtual machine, and the translation to bytecode.

use crate::Folder;

const SQUARE: &str = "func.func @square(%x: index) -> index {
  %0 = arith.muli %x, %x : index
  return %0 : index
}";

fn unary(op: &str, from: &str, to: &str) -> String {
    let types = if from == to { to.to_string() } else { format!("{from} to {to}") };
    format!("func.func @f(%x: {from}) -> {to} {{\n  %0 = {op} %x : {types}\n  return %0 : {to}\n}}")
}

#[test]
fn an_index_that_does_not_fit_is_an_error() {
    let folder = Folder::new();
    folder.write("square.mlir", SQUARE);
    folder.succeeds("compile square.mlir --iree-vm-target-index-bits 32");
    folder.succeeds("run square.vmfb --input=-46340 --expected_output=2147395600");
    folder.ends_with(1, "run square.vmfb --input=46341", &["an index does not fit in 32 bits"]);
    folder.ends_with(1, "run square.vmfb --input=4294967298", &["4294967298"]);
    folder.write("global.mlir", "util.global private @g = 2147483648 : index");
    folder.ends_with(1, "opt global.mlir --iree-vm-conversion=index-bits=32", &["2147483648 does not fit"]);
    folder.ends_with(2, "compile square.mlir --iree-vm-target-index-bits=16", &["32 or 64"]);
}

#[test]
fn the_flags_outlast_a_pause_between_phases() {
    let folder = Folder::new();
    folder.write("square.mlir", SQUARE);
    folder.succeeds("compile square.mlir --iree-vm-target-index-bits=32");
    for phase in ["hal", "vm"] {
        folder.succeeds(&format!("compile square.mlir --iree-vm-target-index-bits=32 --compile-to={phase} -o p.mlir"));
        folder.succeeds("compile p.mlir");
        assert!(folder.read("p.vmfb") == folder.read("square.vmfb"), "{phase}");
    }
    folder.ends_with(1, "compile p.mlir --iree-vm-target-index-bits=64", &["cannot change"]);
}

#[test]
fn an_extension_that_is_off_is_not_used() {
    let folder = Folder::new();
    let without_f64 = "compile f.mlir --iree-vm-target-extension-f64=false";
    folder.write("f.mlir", unary("arith.fptosi", "f64", "i32"));
    folder.succeeds(without_f64);
    folder.succeeds("run f.vmfb --input=-2.75 --expected_output=-2");
    let strictly = format!("{without_f64} --iree-vm-target-truncate-unsupported-floats=false");
    folder.ends_with(1, &strictly, &["needs the f64 extension"]);
    folder.write("f.mlir", unary("arith.bitcast", "f64", "i64"));
    folder.ends_with(1, without_f64, &["cannot be truncated"]);
    folder.write("f.mlir", unary("math.tan", "f32", "f32"));
    folder.succeeds(without_f64);
    folder.succeeds("run f.vmfb --input=1 --expected_output=1.5574077");
    assert!(folder.succeeds("inspect f.vmfb").contains(" --iree-vm-target-extension-f64=false\n"));
    folder.ends_with(1, "opt f.mlir --iree-vm-conversion=f32-extension=false", &["needs the f32 extension"]);
}

#[test]
fn a_model_runs_on_a_lesser_machine() {
    let folder = Folder::new();
    folder.succeeds(
        "compile digits.onnx --iree-vm-target-index-bits=32 --iree-vm-target-optimize-for-stack-size \
         --iree-vm-target-extension-f32=false --iree-vm-target-extension-f64=false",
    );
    folder.succeeds("run digits.vmfb --input=@seven.npy --expected_output=@expected.npy");
}

#[test]
fn opt_translates_a_vm_module_to_bytecode() {
    let (folder, translate) = (Folder::new(), "--iree-vm-ir-to-bytecode-module");
    folder.write("square.mlir", SQUARE);
    for before in ["--iree-vm-conversion", "--iree-vm-transformation-pipeline"] {
        folder.succeeds(&format!("opt square.mlir {before} {translate} -o square.vmfb"));
        folder.succeeds("run square.vmfb --input=46341 --expected_output=2147488281");
    }
    folder.ends_with(1, &format!("opt square.mlir {translate}"), &["there is no vm.module"]);
    folder.ends_with(2, &format!("opt square.mlir {translate} --cse"), &["must come last"]);
}
