//! `tilery check`.

use crate::Workspace;

const PROGRAM: &str = "
util.global private mutable @calls = 0 : i32
func.func private @expect_first_call() {
  %calls = util.global.load @calls : i32
  check.expect_false(%calls) : i32
  %one = arith.constant 1 : i32
  util.global.store %one, @calls : i32
  return
}
func.func @first() {
  call @expect_first_call() : () -> ()
  return
}
func.func @wrong() {
  %found = util.unfoldable_constant dense<3> : tensor<2xi32>
  check.expect_eq_const(%found, dense<[3, 4]> : tensor<2xi32>) : tensor<2xi32>
  return
}
func.func @last() {
  call @expect_first_call() : () -> ()
  return
}
func.func @with_argument(%flag: i32) {
  check.expect_true(%flag) : i32
  return
}";

#[test]
fn every_function_runs_from_a_fresh_state_and_a_failure_names_its_line() {
    let workspace = Workspace::of(PROGRAM);
    let output = workspace.tilery("check model.vmfb");
    let printed = String::from_utf8(output.stdout).unwrap();
    let lines: Vec<&str> = printed.lines().collect();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("1 of 3 functions failed"));
    assert!(lines.contains(&"ok      first") && lines.contains(&"ok      last"), "{printed}");
    assert!(
        lines.iter().any(|line| line.starts_with("FAILED  wrong") && line.contains("model.mlir:16:3")),
        "{printed}"
    );
    let chosen = workspace.succeed("check model.vmfb --function=last --device=local-sync");
    assert_eq!(chosen, "ok      last\n1 function passed\n");
}

#[test]
fn a_module_with_nothing_to_call_does_not_pass() {
    let workspace = Workspace::of("func.func @f(%x: i32) -> i32 { return %x : i32 }");
    workspace.refuse("check model.mlir", 1, "no function without arguments");
}
