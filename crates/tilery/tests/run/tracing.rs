//! Traces, breaks and benchmark functions.

use crate::Workspace;

/// Two dispatches, since a product cannot compute another on its way: `x * x` and then `(x * x) * x`.
const CUBE: &str = "func.func @main(%x: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %zeros = arith.constant dense<0.0> : tensor<2x2xf32>
  %0 = linalg.matmul ins(%x, %x : tensor<2x2xf32>, tensor<2x2xf32>) outs(%zeros : tensor<2x2xf32>) -> tensor<2x2xf32>
  %1 = linalg.matmul ins(%0, %x : tensor<2x2xf32>, tensor<2x2xf32>) outs(%zeros : tensor<2x2xf32>) -> tensor<2x2xf32>
  return %1 : tensor<2x2xf32>
}";
const X: &str = "--input='2x2xf32=1 2 3 4'";

impl Workspace {
    /// What the call writes to standard error.
    fn traced(&self, line: &str) -> String {
        let output = self.tilery(line);
        let errors = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.success(), "{line}\n{errors}");
        errors
    }
}

#[test]
fn a_trace_shows_values_in_the_types_of_the_source() {
    let workspace = Workspace::of(
        r#"func.func @main(%bytes: tensor<?xui8>) {
          %c0 = arith.constant 0 : index
          %size = tensor.dim %bytes, %c0 : tensor<?xui8>
          %narrow = util.unfoldable_constant dense<[-3, 7]> : tensor<2xi4>
          %small = util.unfoldable_constant dense<1.5> : tensor<1xf8E4M3FN>
          %complex = arith.constant dense<(1.0, -2.0)> : tensor<1xcomplex<f32>>
          flow.tensor.trace "all" = [%bytes : tensor<?xui8>{%size}, %narrow : tensor<2xi4>,
                                     %small : tensor<1xf8E4M3FN>, %complex : tensor<1xcomplex<f32>>]
          return
        }"#,
    );
    let shown = workspace.traced("run model.vmfb --input='2xui8=200 1'");
    assert_eq!(shown, "=== all ===\n2xui8=200 1\n2xi64=-3 7\n1xf32=1.5\n1xcomplex<f32>=1 -2\n");
    workspace.refuse("compile model.mlir --emit=c -o model.c", 1, "a C program cannot trace");
}

#[test]
fn a_marked_op_is_traced_on_each_trip_before_and_after_an_update() {
    let workspace = Workspace::of(
        r#"func.func @main(%start: tensor<2xi32>) -> tensor<2xi32> {
          %c0 = arith.constant 0 : index
          %c1 = arith.constant 1 : index
          %c2 = arith.constant 2 : index
          %nine = arith.constant 9 : i32
          %end = scf.for %i = %c0 to %c2 step %c1 iter_args(%old = %start) -> tensor<2xi32> {
            %new = tensor.insert %nine into %old[%i] {iree.tensor.trace = "put"} : tensor<2xi32>
            scf.yield %new : tensor<2xi32>
          }
          return %end : tensor<2xi32>
        }"#,
    );
    let trip = |old: &str, new: &str| format!("=== put inputs ===\n2xi32={old}\n=== put outputs ===\n2xi32={new}\n");
    let shown = workspace.traced("run model.vmfb --input='2xi32=1 2'");
    assert_eq!(shown, trip("1 2", "9 2") + &trip("9 2", "9 9"));
}

#[test]
fn dispatches_are_traced_all_or_one() {
    let workspace = Workspace::of(CUBE);
    let run = format!("run traced.vmfb {X} --expected_output='2x2xf32=37 54 81 118'");
    for (flag, squares, cubes) in [
        ("--iree-flow-trace-dispatch-tensors", 2, 1),
        ("--iree-flow-trace-dispatch=@main:0", 1, 0),
        ("--iree-flow-trace-dispatch=@main:1", 1, 1),
        ("--iree-flow-trace-dispatch=dispatch_1_.*f32$", 1, 1),
    ] {
        workspace.succeed(&format!("compile model.mlir -o traced.vmfb {flag}"));
        let shown = workspace.traced(&run);
        assert_eq!([shown.matches("[7 10]").count(), shown.matches("[37 54]").count()], [squares, cubes], "{shown}");
    }
}

#[test]
fn a_break_returns_the_results_of_its_dispatch() {
    let workspace = Workspace::of(CUBE);
    for flags in
        ["--iree-flow-break-dispatch=matmul", "--iree-flow-break-dispatch=@main:0 --iree-flow-trace-dispatch=@main:0"]
    {
        workspace.succeed(&format!("compile model.mlir -o short.vmfb {flags}"));
        let shown = workspace.traced(&format!("run short.vmfb {X} --expected_output='2x2xf32=7 10 15 22'"));
        assert_eq!(shown.contains("[7 10]"), flags.contains("trace"), "{shown}");
    }
    for (target, message) in [
        ("@main:2", "it has 2, numbered from 0"),
        ("@other:0", "the exports: main"),
        ("@main", "write @function:number"),
        ("softmax", "no dispatch has a name that matches"),
        ("'('", "no regular expression"),
    ] {
        workspace.refuse(&format!("compile model.mlir --iree-flow-break-dispatch={target}"), 1, message);
    }
}

#[test]
fn a_call_that_goes_around_the_break_fails() {
    let workspace = Workspace::of(
        "func.func @main(%x: tensor<?xf32>, %doubles: i1) -> i32 {
          %y = scf.if %doubles -> tensor<?xf32> {
            %0 = arith.addf %x, %x : tensor<?xf32>
            scf.yield %0 : tensor<?xf32>
          } else {
            scf.yield %x : tensor<?xf32>
          }
          %c0 = arith.constant 0 : index
          %first = tensor.extract %y[%c0] : tensor<?xf32>
          %whole = arith.fptosi %first : f32 to i32
          return %whole : i32
        }",
    );
    workspace.succeed("compile model.mlir -o short.vmfb --iree-flow-break-dispatch=@main:0");
    assert_eq!(workspace.succeed("run short.vmfb --input='2xf32=1 2' --input=1"), "output0: 2xf32=2 4\n");
    workspace.refuse("run short.vmfb --input='2xf32=1 2' --input=0", 1, "without reaching the dispatch");
}

#[test]
fn benchmark_functions_run_the_export_and_each_kernel_alone() {
    let workspace = Workspace::of(CUBE);
    workspace.succeed("compile model.mlir -o timed.vmfb --iree-flow-export-benchmark-funcs");
    let module = tilery_runtime::Module::open(workspace.path("timed.vmfb")).unwrap();
    let mut context = tilery_runtime::Context::new(&module, &Default::default()).unwrap();
    let mut kernels_of = |function: &str| -> Vec<String> {
        let (results, timings) = context.profile(function, &[]).unwrap();
        assert!(results.is_empty());
        timings.into_iter().map(|timing| timing.kernel.to_string()).collect()
    };
    let all = kernels_of("main_benchmark");
    assert_eq!(all.len(), 2);
    for kernel in all {
        assert_eq!(kernels_of(&format!("{kernel}_benchmark")), [kernel]);
    }
    workspace.succeed(&format!("run timed.vmfb {X} --expected_output='2x2xf32=37 54 81 118'"));
}

#[test]
fn benchmark_functions_take_the_dynamic_sizes() {
    let workspace = Workspace::of(
        r#"!t = tensor<?x?xf32>
        func.func @main(%x: !t {tilery.dim_names = ["rows", "inner"]}, %y: !t {tilery.dim_names = ["inner", ""]},
                        %sum: !t {tilery.dim_names = ["rows", ""]}) -> !t {
          %0 = linalg.matmul ins(%x, %y : !t, !t) outs(%sum : !t) -> !t
          return %0 : !t
        }"#,
    );
    workspace.succeed("compile model.mlir -o timed.vmfb --iree-flow-export-benchmark-funcs");
    workspace
        .succeed("run timed.vmfb --input=1x2xf32=2 --input=2x1xf32=3 --input=1x1xf32=1 --expected_output=1x1xf32=13");
    let module = tilery_runtime::Module::open(workspace.path("timed.vmfb")).unwrap();
    let mut context = tilery_runtime::Context::new(&module, &Default::default()).unwrap();
    let mut product_of = |function: &str| {
        let (_, timings) = context.profile(function, &[3, 5, 7, 7].map(tilery_runtime::Value::I64)).unwrap();
        let product = timings.into_iter().find(|timing| timing.kernel.contains("matmul")).unwrap();
        assert!(product.flops.is_some_and(|flops| (210.0..=231.0).contains(&flops)), "{product:?}");
        product.kernel
    };
    let kernel = product_of("main_benchmark");
    assert_eq!(product_of(&format!("{kernel}_benchmark")), kernel);
    for name in ["main", &kernel] {
        let run = format!("run timed.vmfb --function={name}_benchmark --input=inner=5 --input=input1.1=7");
        workspace.succeed(&format!("{run} --input=rows=3 --input=input2.1=7"));
        workspace.refuse(&format!("{run} --input=rows=3 --input=input2.1=8"), 1, "size");
        workspace.refuse(&format!("{run} --input=rows=-1 --input=input2.1=7"), 1, "negative or too large");
    }
}
