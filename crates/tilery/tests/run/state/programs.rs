//! `--state` on MLIR functions, whose sizes have no names.

use super::{compile_text, context, floats, refuse, shown};
use tilery::CompileOptions;
use tilery_runtime::{Module, Value};

fn exports(module: &Module) -> Vec<&str> {
    module.functions().iter().map(|function| function.name()).collect()
}

/// Two logs, and a count of calls.
const LOGS: &str = "
func.func @step(%log: tensor<?x?xf32>, %x: tensor<?x?xf32>, %other: tensor<?x?xf32>, %calls: i32)
    -> (tensor<?x?xf32>, tensor<?x?xf32>, i32, tensor<?x?xf32>) {
  %longer = tensor.concat dim(1) %log, %x : (tensor<?x?xf32>, tensor<?x?xf32>) -> tensor<?x?xf32>
  %twice = arith.addf %x, %x : tensor<?x?xf32>
  %other_longer = tensor.concat dim(1) %other, %twice : (tensor<?x?xf32>, tensor<?x?xf32>) -> tensor<?x?xf32>
  %sum = arith.addf %longer, %other_longer : tensor<?x?xf32>
  %one = arith.constant 1 : i32
  %more = arith.addi %calls, %one : i32
  return %longer, %other_longer, %more, %sum : tensor<?x?xf32>, tensor<?x?xf32>, i32, tensor<?x?xf32>
}";

#[test]
fn arguments_and_results_are_found_by_position() {
    let logs = CompileOptions::default().state("arg0", "output0").state("input2", "result1");
    for options in [logs.clone(), logs.shape("arg1", &[2, 1])] {
        let module = compile_text(LOGS, &options.state("step.arg3", "step.output2"));
        // The count of calls could not be taken back.
        assert_eq!(exports(&module), ["step", "reset", "length"]);
        let context = &mut context(&module);
        assert_eq!(shown(context, "step", &[floats(&[2, 1], &[1.0, 2.0])]), "2x1xf32=[3][6]");
        assert_eq!(shown(context, "step", &[floats(&[2, 1], &[3.0, 4.0])]), "2x2xf32=[3 9][6 12]");
        refuse(context, "step", &[floats(&[1, 1], &[1.0])], "must");
        let state = ["arg0: 2x2xf32=[1 3][2 4]", "arg2: 2x2xf32=[2 6][4 8]", "arg3: i32=2"];
        assert_eq!(super::listed(&context.snapshot().unwrap()), state);
        context.call("reset", &[]).unwrap();
        assert_eq!(super::listed(&context.snapshot().unwrap()), ["arg0: 0x0xf32=", "arg2: 0x0xf32=", "arg3: i32=0"]);
    }
}

#[test]
fn functions_share_state_by_name() {
    let program = r#"
    func.func @begin(%x: tensor<2xui8>) -> (tensor<2xui8> {iree.abi.name = "next"}) {
      return %x : tensor<2xui8>
    }
    func.func @extend(%log: tensor<?xui8> {iree.abi.name = "length"}, %x: tensor<1xui8>)
        -> (tensor<?xui8> {iree.abi.name = "next"}) {
      %longer = stablehlo.concatenate %log, %x, dim = 0 : (tensor<?xui8>, tensor<1xui8>) -> tensor<?xui8>
      return %longer : tensor<?xui8>
    }
    func.func @reset(%log: tensor<?xui8> {iree.abi.name = "length"}) -> tensor<?xui8> {
      return %log : tensor<?xui8>
    }"#;
    let module = compile_text(program, &CompileOptions::default().state("length", "next"));
    assert_eq!(exports(&module), ["begin", "extend", "reset", "reset_state", "length", "truncate"]);
    let bytes = |elements: &[u8]| [tilery_runtime::Tensor::from_slice(&[elements.len()], elements).unwrap().into()];
    let context = &mut context(&module);
    context.call("extend", &bytes(&[9])).unwrap();
    context.call("begin", &bytes(&[1, 200])).unwrap();
    context.call("extend", &bytes(&[3])).unwrap();
    assert_eq!(shown(context, "reset", &[]), "3xui8=1 200 3");
    assert_eq!(super::listed(&context.snapshot().unwrap()), ["length_0: 3xui8=1 200 3"]);
    context.call("reset_state", &[]).unwrap();
    assert_eq!(shown(context, "reset", &[]), "0xui8=");
}

#[test]
fn a_sliding_window_starts_empty_and_cannot_be_truncated() {
    let program = "
    func.func @main(%window: tensor<?xf32>, %x: tensor<?xf32>) -> (tensor<?xf32>, tensor<?xf32>) {
      %all = tensor.concat dim(0) %window, %x : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
      %c0 = arith.constant 0 : index
      %c3 = arith.constant 3 : index
      %count = tensor.dim %all, %c0 : tensor<?xf32>
      %kept = arith.minsi %count, %c3 : index
      %start = arith.subi %count, %kept : index
      %last = tensor.extract_slice %all[%start] [%kept] [1] : tensor<?xf32> to tensor<?xf32>
      return %all, %last : tensor<?xf32>, tensor<?xf32>
    }";
    let module = compile_text(program, &CompileOptions::default().state("arg0", "output1"));
    assert_eq!(exports(&module), ["main", "reset", "length"]);
    let context = &mut context(&module);
    for (x, all) in [([1.0, 2.0], "2xf32=1 2"), ([3.0, 4.0], "4xf32=1 2 3 4"), ([5.0, 6.0], "5xf32=2 3 4 5 6")] {
        assert_eq!(shown(context, "main", &[floats(&[2], &x)]), all);
    }
    assert_eq!(shown(context, "length", &[]), "I64(3)");
}

#[test]
fn sizes_that_kernels_rely_on_are_checked_before_they_are_stored() {
    let program = "
    func.func @main(%a: tensor<?xf32>, %b: tensor<?xf32>, %pair: tensor<2xf32>, %x: tensor<?xf32>, %y: tensor<?xf32>,
                    %z: tensor<?xf32>) -> (tensor<?xf32>, tensor<?xf32>, tensor<?xf32>, tensor<?xf32>) {
      %sum = arith.addf %a, %b : tensor<?xf32>
      return %x, %y, %z, %sum : tensor<?xf32>, tensor<?xf32>, tensor<?xf32>, tensor<?xf32>
    }";
    let options = (0..3).fold(CompileOptions::default(), |all, n| all.state(&format!("arg{n}"), &format!("output{n}")));
    let context = &mut context(&compile_text(program, &options));
    let ones = |sizes: [usize; 3]| sizes.map(|size| floats(&[size], &vec![1.0; size]));
    assert_eq!(shown(context, "main", &ones([3, 3, 2])), "0xf32=");
    refuse(context, "main", &ones([4, 1, 2]), "dimension 0 of 'output1' must equal 'arg0.shape[0]' of 'output0'");
    refuse(context, "main", &ones([1, 1, 1]), "dimension 0 of 'output2' must be 2 to be kept as state");
    assert_eq!(shown(context, "main", &ones([1, 1, 2])), "3xf32=2 2 2");
}

#[test]
fn a_size_that_only_a_branch_or_a_product_ties_to_the_inputs_is_found() {
    let program = "
    func.func @main(%total: tensor<?xf32>, %flat: tensor<?xf32>, %x: tensor<?xf32>, %rows: tensor<?x2xf32>, %add: i1)
        -> (tensor<?xf32>, tensor<?xf32>) {
      %next = scf.if %add -> tensor<?xf32> {
        %sum = arith.addf %total, %x : tensor<?xf32>
        scf.yield %sum : tensor<?xf32>
      } else {
        scf.yield %total : tensor<?xf32>
      }
      %joined = tensor.collapse_shape %rows [[0, 1]] : tensor<?x2xf32> into tensor<?xf32>
      %next_flat = arith.addf %flat, %joined : tensor<?xf32>
      return %next, %next_flat : tensor<?xf32>, tensor<?xf32>
    }";
    let options = CompileOptions::default().state("arg0", "output0").state("arg1", "output1");
    let context = &mut context(&compile_text(program, &options));
    let inputs = |x: &[f32], add| [floats(&[x.len()], x), floats(&[1, 2], &[1.0, 2.0]), Value::I32(add)];
    context.call("main", &inputs(&[1.0, 2.0, 3.0], 1)).unwrap();
    context.call("main", &inputs(&[7.0], 0)).unwrap();
    refuse(context, "main", &inputs(&[7.0], 1), "does not fit");
    context.call("main", &inputs(&[1.0, 1.0, 1.0], 1)).unwrap();
    assert_eq!(super::listed(&context.snapshot().unwrap()), ["arg0: 3xf32=2 3 4", "arg1: 2xf32=3 6"]);
}
