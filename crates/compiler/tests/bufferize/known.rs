//! What the random programs lack, with results that are worked out by hand.

use tilery_runtime::{Tensor, Value};

const PROGRAM: &str = "
ml_program.global private mutable @state(dense<[1, 2]> : tensor<2xi32>) : tensor<2xi32>

ml_program.subgraph @exchange(%new: tensor<2xi32>) -> tensor<2xi32> {
  %stored = ml_program.global_store_graph @state = %sum ordering(%loaded -> !ml_program.token) : tensor<2xi32>
  %sum = arith.addi %old, %new : tensor<2xi32>
  %old, %loaded = ml_program.global_load_graph @state ordering(() -> !ml_program.token) : tensor<2xi32>
  ml_program.output %old : tensor<2xi32>
}

// Doubles the state until its first element passes 10. Each level adds the state that it found to the result.
func.func @recursive(%sum: tensor<2xi32>) -> tensor<2xi32> {
  %zero = arith.constant 0 : index
  %limit = arith.constant 10 : i32
  %old = ml_program.global_load @state : tensor<2xi32>
  %first = tensor.extract %old[%zero] : tensor<2xi32>
  %goes_on = arith.cmpi slt, %first, %limit : i32
  cf.cond_br %goes_on, ^deeper, ^end(%sum : tensor<2xi32>)
^deeper:
  %doubled = arith.addi %old, %old : tensor<2xi32>
  ml_program.global_store @state = %doubled : tensor<2xi32>
  %inner = call @recursive(%sum) : (tensor<2xi32>) -> tensor<2xi32>
  %more = arith.addi %inner, %old : tensor<2xi32>
  cf.br ^end(%more : tensor<2xi32>)
^unreachable(%lost: tensor<2xi32>):
  cf.br ^end(%lost : tensor<2xi32>)
^end(%result: tensor<2xi32>):
  return %result : tensor<2xi32>
}

// Writes its argument, and still has no results.
func.func @set(%x: tensor<2xi32>) {
  %squared = arith.muli %x, %x : tensor<2xi32>
  ml_program.global_store @state = %squared : tensor<2xi32>
  return
}

func.func private @replaces(%seen: tensor<2xi32>, %new: tensor<2xi32>) -> tensor<2xi32> {
  ml_program.global_store @state = %new : tensor<2xi32>
  return %seen : tensor<2xi32>
}

// The callee overwrites the global that its argument was loaded from.
func.func @passes_the_state(%new: tensor<2xi32>) -> tensor<2xi32> {
  %old = ml_program.global_load @state : tensor<2xi32>
  %seen = call @replaces(%old, %new) : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
  return %seen : tensor<2xi32>
}

// Each element comes from the other one of the global that the result replaces.
func.func @adds_reversed(%x: tensor<2xi32>) -> tensor<2xi32> {
  %last = arith.constant 1 : index
  %new = linalg.map outs(%x : tensor<2xi32>) (%element: i32) {
    %state = ml_program.global_load @state : tensor<2xi32>
    %i = linalg.index 0 : index
    %opposite = arith.subi %last, %i : index
    %old = tensor.extract %state[%opposite] : tensor<2xi32>
    %sum = arith.addi %old, %element : i32
    linalg.yield %sum : i32
  }
  ml_program.global_store @state = %new : tensor<2xi32>
  return %new : tensor<2xi32>
}

func.func @joined(%a: tensor<?x?xi32>, %b: tensor<?x?xi32>) -> tensor<?x?xi32> {
  %both = tensor.concat dim(1) %a, %b : (tensor<?x?xi32>, tensor<?x?xi32>) -> tensor<?x?xi32>
  return %both : tensor<?x?xi32>
}";

#[test]
fn subgraphs_recursion_and_blocks_keep_their_meaning() {
    let tensor = |shape: &[usize], elements: &[i32]| Value::from(Tensor::from_slice(shape, elements).unwrap());
    for settings in crate::SETTINGS {
        let mut context = crate::load(&crate::printed(&crate::bufferized(PROGRAM, settings))).unwrap();
        let mut call = |name, pair: [i32; 2]| crate::elements(&context.call(name, &[tensor(&[2], &pair)]).unwrap());
        assert_eq!(call("exchange", [2, 2]), [[1, 2]], "with '{settings}'");
        assert_eq!(call("recursive", [100, 200]), [[109, 212]], "with '{settings}'");
        assert_eq!(call("exchange", [0, 0]), [[12, 16]], "with '{settings}'");
        assert!(call("set", [5, 6]).is_empty(), "with '{settings}'");
        assert_eq!(call("passes_the_state", [0, 0]), [[25, 36]], "with '{settings}'");
        assert_eq!(call("adds_reversed", [1, 2]), [[1, 2]], "with '{settings}'");
        assert_eq!(call("adds_reversed", [10, 20]), [[12, 21]], "with '{settings}'");
        let column = tensor(&[2, 1], &[1, 2]);
        assert_eq!(
            crate::elements(&context.call("joined", &[column.clone(), column.clone()]).unwrap()),
            [[1, 1, 2, 2]]
        );
        assert!(context.call("joined", &[column, tensor(&[1, 2], &[1, 2])]).is_err(), "with '{settings}'");
    }
}
