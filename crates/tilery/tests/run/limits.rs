//! The flags of limits, and backtraces.

use crate::Workspace;
use std::fs;

const PROGRAM: &str = r#"vm.module @m {
  vm.export @outer
  vm.func @outer(%n: i32) -> i32 {
    %r = vm.call @down(%n) : (i32) -> i32
    %s = vm.add.i32 %r, %n : i32
    vm.return %s : i32
  }
  vm.func private @down(%n: i32) -> i32 attributes {noinline} {
    %one = vm.const.i32 1
    vm.cond_br %n, ^more, ^end
  ^more:
    %m = vm.sub.i32 %n, %one : i32
    %r = vm.call @down(%m) : (i32) -> i32
    %s = vm.mul.i32 %r, %n : i32
    vm.return %s : i32
  ^end:
    vm.fail %one, "the bottom" loc("node")
  }
  vm.export @length
  vm.func @length() -> i64 {
    %size = vm.const.i64 1000000
    %alignment = vm.const.i32 16
    %buffer = vm.buffer.alloc %size, %alignment : !vm.buffer
    %hash = vm.buffer.hash %buffer, %size, %size : !vm.buffer -> i64
    vm.return %hash : i64
  }
}"#;

#[test]
fn each_limit_has_a_flag_that_its_error_names() {
    let workspace = Workspace::of(PROGRAM);
    for (line, status, message) in [
        ("run model.vmfb --function=outer --input=-1 --max-stack=64K", 1, "stack of 65536 bytes"),
        ("bench model.vmfb --function=outer --input=-1 --max-instructions=99", 1, "raise --max-instructions"),
        ("run model.vmfb --function=length --max-memory=900KiB", 1, "raise --max-memory"),
        ("run model.vmfb --function=length --max-memory=1M", 1, "lie outside a buffer of 1000000 bytes"),
        ("run model.vmfb --max-memory=1.5G", 2, "a whole number of bytes"),
        ("run model.vmfb --max-stack=99999999999999G", 2, "a whole number of bytes"),
    ] {
        workspace.refuse(line, status, message);
    }
    let report = String::from_utf8(workspace.tilery("check model.vmfb --max-memory=1000").stdout).unwrap();
    assert!(report.contains("raise --max-memory\n") && report.contains("in m.length at model.mlir:23:"), "{report}");
}

#[test]
fn a_failure_shows_its_calls_unless_they_are_stripped() {
    let workspace = Workspace::of(PROGRAM);
    let expected = "error: outer failed: the bottom\n  in m.down at node\n  \
                    in m.down at model.mlir:13:10 (and 4 more calls)\n  in m.outer at model.mlir:4:10\n";
    workspace.refuse("run model.vmfb --function=outer --input=5", 1, expected);
    assert!(workspace.succeed("inspect model.vmfb --disassemble").contains("\"the bottom\"  // node\n"));

    workspace.succeed("compile model.mlir --strip-debug-info -o bare.vmfb");
    workspace.refuse("run bare.vmfb --function=outer --input=5", 1, "in m.outer at byte 1\n");
    workspace.succeed("compile model.mlir --iree-vm-bytecode-module-strip-source-map --compile-to=vm -o stopped.mlir");
    workspace.succeed("compile stopped.mlir -o resumed.vmfb");
    let [bare, resumed] = ["bare.vmfb", "resumed.vmfb"].map(|name| fs::read(workspace.path(name)).unwrap());
    assert!(bare == resumed && !bare.windows(10).any(|window| window == b"model.mlir"));
}
