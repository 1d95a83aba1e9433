//! The flags, and what is said when they are wrong.

use super::data;
use crate::Workspace;
use std::fs;

const STATE: &str = "--state=past_*=present_*";

/// `model.vmfb` has no state but its counter, and `kept.vmfb` has all.
fn workspace() -> Workspace {
    let program = fs::read_to_string(data("modules/state-1.txt")).unwrap();
    let workspace = Workspace::of(&program.replace("@main", "@step"));
    workspace.succeed(&format!("compile model.mlir {STATE} -o kept.vmfb"));
    workspace
}

#[test]
fn runs_go_on_from_a_saved_state() {
    let workspace = workspace();
    let first = workspace.succeed(&format!("run model.mlir {STATE} --input=2x1xf32=1 --repeat=2 --save-state=s"));
    assert_eq!(first, "sum: 2x2xf32=[2 2][2 2]\n");
    let go_on = "run kept.vmfb --input=2x1xf32=2 --load-state=s --save-state=s";
    assert_eq!(workspace.succeed(go_on), "sum: 2x3xf32=[2 2 6][2 2 6]\n");
    workspace.refuse(&format!("{go_on} --expected_output=2x4xf32=0"), 1, "");
    assert_eq!(workspace.succeed("run kept.vmfb --function=length --load-state=s"), "length: i64=3\n");
    workspace.succeed("run kept.vmfb --function=truncate --input=1 --load-state=s --save-state=s");
    assert_eq!(workspace.succeed(go_on), "sum: 2x2xf32=[2 6][2 6]\n");

    fs::write(workspace.path("plain.mlir"), "func.func @main() { return }").unwrap();
    for (flags, status, message) in [
        ("model.vmfb --input=2x0xf32 --input=2x0xf32 --input=2x1xf32 --load-state=s", 1, "s: the state does not fit"),
        ("model.vmfb --input=2x1xf32", 1, "--state='past_*=present_*' keeps the cache"),
        ("model.vmfb --state=a=b", 2, "give it to `tilery compile`"),
        ("plain.mlir --save-state=new", 1, "the module has no state"),
        ("plain.mlir --load-state=s", 1, "the module has no state"),
        ("kept.vmfb --input=2x1xf32 --load-state=absent", 1, "cannot read absent"),
        ("kept.vmfb --input=2x1xf32 --load-state=kept.vmfb", 1, "it is not a saved state"),
        ("kept.vmfb --input=2x1xf32 --save-state=kept.vmfb", 2, "would replace the input"),
        ("kept.vmfb --input=2x1xf32 --save-state=absent/s", 1, "its folder does not exist"),
        ("kept.vmfb --input=2x1xf32 --save-state=new --output=@new", 2, "give each its own file"),
        ("kept.vmfb --input=2x1xf32 --load-state=s --output=@s", 2, "would replace the input"),
    ] {
        workspace.refuse(&format!("run {flags}"), status, message);
    }
    assert!(!workspace.path("new").exists());
    workspace.refuse("check kept.vmfb", 1, "no function without arguments");
}

#[test]
fn bench_times_every_call_at_one_length() {
    // Each of these fails unless its log has the length that the caller says.
    let body = |log: &str| {
        format!(
            "{log}
            %c0 = arith.constant 0 : index
            %length = tensor.dim %log, %c0 : tensor<?xf32>
            %is_right = arith.cmpi eq, %length, %expected : index
            cf.assert %is_right, \"another length\"
            %longer = tensor.concat dim(0) %log, %x : (tensor<?xf32>, tensor<1xf32>) -> tensor<?xf32>"
        )
    };
    let passed = format!(
        "func.func @main(%expected: index, %x: tensor<1xf32>, %log: tensor<?xf32>) -> tensor<?xf32> {{
           {} return %longer : tensor<?xf32> }}",
        body("")
    );
    let global = format!(
        "util.global private mutable @log : tensor<?xf32>
         func.func @main(%expected: index, %x: tensor<1xf32>) {{
           {} util.global.store %longer, @log : tensor<?xf32>  return }}",
        body("%log = util.global.load @log : tensor<?xf32>")
    );
    for (program, file) in [(passed, "model.mlir --state=arg2=output0"), (global, "model.vmfb")] {
        let workspace = Workspace::of(&program);
        workspace.refuse(&format!("run {file} --input=0 --input=1 --repeat=2"), 1, "another length");
        workspace.succeed(&format!("run {file} --input=0 --input=1 --save-state=s"));
        let report = workspace
            .succeed(&format!("bench {file} --input=1 --input=1 --load-state=s --seconds=0 --repeat=3 --profile"));
        assert!(report.contains("3 runs"), "{report}");
    }
}

#[test]
fn the_profile_counts_work_that_depends_on_the_length() {
    let workspace = Workspace::of(
        "func.func @main(%x: tensor<?xf32>, %log: tensor<?xf32>) -> (tensor<f32>, tensor<?xf32>) {
           %longer = tensor.concat dim(0) %log, %x : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
           %zero = arith.constant dense<0.0> : tensor<f32>
           %sum = linalg.dot ins(%longer, %longer : tensor<?xf32>, tensor<?xf32>) outs(%zero : tensor<f32>) -> tensor<f32>
           return %sum, %longer : tensor<f32>, tensor<?xf32> }",
    );
    workspace.succeed("compile model.mlir --state=arg1=output1 -o kept.vmfb");
    workspace.succeed("run kept.vmfb --input=99xf32=1 --save-state=s");
    let report = workspace.succeed("bench kept.vmfb --input=1xf32=1 --load-state=s --seconds=0 --profile --json");
    let report: serde_json::Value = serde_json::from_str(&report).unwrap();
    let dispatches = report["dispatches"].as_array().unwrap();
    assert_eq!(dispatches.iter().filter_map(|dispatch| dispatch["flops"].as_f64()).sum::<f64>(), 200.0, "{report}");
}

#[test]
fn wrong_patterns_are_explained() {
    let workspace = Workspace::new();
    fs::copy(data("cases/onnx/decoder-step/model.onnx"), workspace.path("decoder.onnx")).unwrap();
    for (flags, status, message) in [
        ("--state=past", 2, "write the inputs and their outputs"),
        ("--state=past_*=present", 1, "as many * on one side as on the other"),
        ("--state=cache*=present*", 1, "no input matches 'cache*'"),
        ("--state=cache*=present*", 1, "the inputs are ids, mask, past_0_key, past_0_value, past_1_key, past_1_value"),
        ("--state=past_*=next_*", 1, "the input 'past_0_key' has no output 'next_0_key'"),
        ("--state=*=next_*", 1, "the outputs are logits, present_0_key,"),
        ("--state=past_0*=present_1* --state=past_*=present_*", 1, "is paired with 'present_1_key' already"),
        ("--state=past_0*=present_0* --state=*ids=*logits", 1, "'ids' is tensor<?x?xi64>, but its output 'logits' is"),
        ("--state=past_*=present_* --dim=m=3", 1, "a size that grows must be dynamic"),
        ("--state=past_*=present_* --dim=m=0", 1, "a size that grows must be dynamic"),
        ("--state=past_*=present_* --dim=m=3 --dim=n=1", 1, "a size that grows must be dynamic"),
    ] {
        workspace.refuse(&format!("compile decoder.onnx {flags}"), status, message);
    }
    let idle = r#"func.func @main(%h: tensor<?xf32> {iree.abi.name = "h0"})
        -> (tensor<?xf32> {iree.abi.name = "next0"}, tensor<?xf32> {iree.abi.name = "next1"}) {
      return %h, %h : tensor<?xf32>, tensor<?xf32>
    }"#;
    fs::write(workspace.path("idle.mlir"), idle).unwrap();
    workspace.refuse("compile idle.mlir --state=h*=next*", 1, "the output 'next1' has no input 'h1'");
    workspace.refuse("compile idle.mlir --state=h0=next0", 1, "fix it with --shape=h0=SIZES");
    workspace.succeed("compile idle.mlir --state=h0=next0 --shape=h0=4");
}

#[test]
fn compile_hints_at_the_flag_and_resumes_with_it() {
    let workspace = workspace();
    let said = |line: &str| String::from_utf8(workspace.tilery(line).stderr).unwrap();
    assert_eq!(said("compile model.mlir"), "note: --state='past_*=present_*' keeps the cache inside the module\n");
    assert_eq!(said(&format!("compile model.mlir {STATE} --compile-to=input -o input.mlir")), "");
    assert_eq!(said(&format!("compile input.mlir {STATE} -o resumed.vmfb")), "");
    assert!(fs::read(workspace.path("resumed.vmfb")).unwrap() == fs::read(workspace.path("kept.vmfb")).unwrap());
    workspace.refuse("compile input.mlir --state=a=b", 1, "cannot change a program that has been through");
}
