//! Branches, loops, sequences, functions and sparse weights.

use crate::writer::{BOOL, FLOAT, Graph, INT64, Message, function, node};
use crate::{all, checks, matrix, read, refusal, signature, verified, weights};
use std::path::Path;
use tilery_dialects::scf;
use tilery_input::onnx::ImportOptions;
use tilery_ir::{Module, Result};

fn branch(lines: &[&str]) -> Graph {
    Graph::default().nodes(lines).output("out")
}

fn choice(then: &[&str], otherwise: &[&str]) -> Graph {
    let choice =
        node("y = If flag").with_graph("then_branch", branch(then)).with_graph("else_branch", branch(otherwise));
    let inputs = matrix("n 1").input("flag", BOOL, "").input("other", FLOAT, "3 2");
    inputs.weight("w", &[1.0, 2.0]).list("last", &[1]).node(choice)
}

#[test]
fn branches_share_a_weight_and_keep_the_sizes_that_agree() {
    let module = read(choice(&["out = Mul x w"], &["out = Add other w"])).unwrap();
    assert!(signature(&module).ends_with("-> [tensor<?x2xf32>]"));
    assert_eq!((all(&module, &scf::IF).len(), weights(&module).len()), (1, 1));
}

#[test]
fn a_shape_that_both_branches_give_stays_known() {
    let module = read(choice(&["out = Shape x"], &["same = Relu x", "out = Shape same"])).unwrap();
    assert!(all(&module, &scf::IF).is_empty());
}

#[test]
fn a_branch_that_cannot_run_stops_only_the_calls_that_take_it() {
    let module = read(choice(&["out = Relu other"], &["out = MatMul other other"])).unwrap();
    let why = "out: MatMul: the inner sizes must be equal, but are 2 and 3";
    assert_eq!(checks(&module), [format!("y: it chooses a branch that cannot run: {why}")]);
}

#[test]
fn an_output_has_one_rank_and_one_type() {
    let message = refusal(read(choice(&["out = Squeeze x last"], &["out = Identity x"])));
    assert!(message.starts_with("y: If: whether a value has 1 or 2 dimensions is decided at run time"), "{message}");
    let message = refusal(read(choice(&["out = Shape x"], &["out = Identity w"])));
    assert_eq!(message, "y: If: a value is int64 on one path and float32 on another");
}

#[test]
fn a_zero_in_place_of_a_tensor_stops_only_the_calls_that_use_it() {
    let zero = Graph::default().node(node("out = Constant").with_int("value_int", 0)).output("out");
    let choice =
        node("y = If flag").with_graph("then_branch", branch(&["out = Shape x"])).with_graph("else_branch", zero);
    let module = read(matrix("n 1").input("flag", BOOL, "").node(choice)).unwrap();
    assert!(signature(&module).ends_with("-> [tensor<2xi64>]"));
    assert!(
        matches!(checks(&module)[..], [check] if check.contains("a zero that a branch gives in place of a tensor"))
    );
}

#[test]
fn a_recurrence_checks_its_lengths() {
    let inputs = matrix("3 2 1").input("w", FLOAT, "1 1 1").input("b", FLOAT, "1 2").input("lengths", INT64, "2");
    let module = read(inputs.nodes(&["y = RNN x w w b lengths"])).unwrap();
    assert_eq!(checks(&module), ["y: a length is out of range for the sequence"]);
}

#[test]
fn a_sequence_is_returned_as_its_tensors() {
    let module = read(matrix("2 3").nodes(&["y = SplitToSequence x"])).unwrap();
    assert_eq!(signature(&module), "[tensor<2x3xf32>] -> [tensor<1x3xf32>, tensor<1x3xf32>]");
    let message = refusal(read(matrix("n 3").nodes(&["y = SplitToSequence x"])));
    assert!(message.starts_with("the output 'y' is a sequence with no short, fixed length"), "{message}");
}

#[test]
fn a_sequence_is_no_tensor_and_has_only_its_positions() {
    let parts = || matrix("2 3").input("place", INT64, "").list("two", &[2]).nodes(&["parts = SplitToSequence x"]);
    let outside = "the position is out of range for a sequence of length 2";
    assert_eq!(
        refusal(read(parts().nodes(&["y = Relu parts"]))),
        "y: Relu: it needs a tensor where it is given a sequence"
    );
    assert_eq!(refusal(read(parts().nodes(&["y = SequenceAt parts two"]))), format!("y: SequenceAt: {outside}"));
    let module = read(parts().nodes(&["y = SequenceAt parts place"])).unwrap();
    assert_eq!(checks(&module), [format!("y: {outside}"), format!("y: {outside}")]);
}

pub fn with_functions(graph: Graph, functions: impl IntoIterator<Item = Message>) -> Result<Module> {
    let model = functions.into_iter().fold(Message(graph.model(18)), |model, function| model.bytes(25, function));
    verified(model.0, Path::new("."), &ImportOptions::default())
}

#[test]
fn a_function_has_its_own_opset_and_is_named_in_errors() {
    let call = || matrix("2 3").nodes(&["y = Outer x"]);
    assert!(with_functions(call(), [function("Outer", 20, &["out = Gelu in"])]).is_ok());
    let functions = [function("Outer", 18, &["out = Inner in"]), function("Inner", 18, &["out = MatMul in in"])];
    assert!(refusal(with_functions(call(), functions)).starts_with("y/out/out: MatMul: the inner sizes"));
}

#[test]
fn functions_must_end() {
    let functions = [function("Ping", 18, &["out = Pong in"]), function("Pong", 18, &["out = Ping in"])];
    let message = refusal(with_functions(matrix("2").nodes(&["y = Ping x"]), functions));
    assert!(message.starts_with("the function Ping calls itself: Ping -> Pong -> Ping"), "{message}");
}

#[test]
fn sparse_weights_are_spread() {
    let with =
        |shape: &[i64], indices: &[i64]| read(Graph::default().sparse_weight("y", &[2, 2], &[7, 9], shape, indices));
    for module in [with(&[2], &[1, 2]), with(&[2, 2], &[0, 1, 1, 0])] {
        assert_eq!(weights(&module.unwrap())[0].ints().unwrap(), [0, 7, 9, 0]);
    }
    assert_eq!(refusal(with(&[2, 2], &[0, 1, 0, 2])), "the tensor `y`: the index [0, 2] is outside the shape [2, 2]");
}
