use super::{compiled, refused, text};
use crate::Workspace;
use std::ops::ControlFlow;
use tilery::runtime::{Context, Options, Value};

const PROGRAM: &str = include_str!("debugging.mlir");

#[test]
fn the_command_line_prints_operands_in_their_types() {
    let workspace = Workspace::of(PROGRAM);
    let said = |stop| {
        String::from_utf8(workspace.tilery(&format!("run model.vmfb --input={stop} --input=-5000000000")).stderr)
    };
    let lines = [
        "trace in debugged.main: entered 1, -5000000000",
        "break in debugged.main",
        "trace in debugged.twice: doubled -10000000000",
        "print in debugged.main: values -5000000000.0, 1.0, -10000000000, \"word\"",
        "break in debugged.main",
    ];
    assert_eq!(said(1).unwrap().lines().collect::<Vec<_>>(), lines);
    assert_eq!(said(0).unwrap().matches("break").count(), 1);
}

#[test]
fn a_hook_can_end_the_call() {
    let (module, mut options) = (compiled(PROGRAM), Options::default());
    let call = |options: &Options| Context::new(&module, options)?.call("main", &[Value::I32(0), Value::I64(4)]);
    assert_eq!(text(call(&options).unwrap()), "[8]");
    options.hooks.on_break(|_| ControlFlow::Break(()));
    refused(call(&options), "main failed: it was stopped at a break in debugged.main");
    options.hooks.on_trace(|event| panic!("{}", event.text));
    refused(call(&options), "the hook for trace: it panicked: entered");
}
