//! Both sides of each limit on ONNX models that `docs/limits.md` states.

use crate::control::with_functions;
use crate::writer::{BOOL, Graph, function, node};
use crate::{matrix, read, refusal};

#[test]
fn inputs_and_results_have_at_most_128_dimensions() {
    let of_rank = |rank| read(matrix(&"1 ".repeat(rank)).nodes(&["y = Relu x"]));
    assert!(of_rank(128).is_ok());
    assert!(refusal(of_rank(129)).contains("'x' cannot be read: a shape cannot have 129 dimensions, only 128"));

    let with_list = |list: Vec<i64>, line| read(matrix("1").list("list", &list).nodes(&[line]));
    assert!(with_list((0..127).collect(), "y = Unsqueeze x list").is_ok());
    assert!(refusal(with_list((0..128).collect(), "y = Unsqueeze x list")).contains("129 dimensions"));
    assert!(with_list(vec![1; 128], "y = Reshape x list").is_ok());
    assert!(refusal(with_list(vec![1; 129], "y = Reshape x list")).contains("129 dimensions"));
}

#[test]
fn a_shape_whose_bytes_overflow_is_refused() {
    let spread = |size| read(matrix("1").list("shape", &[size, size]).nodes(&["y = Expand x shape"]));
    assert!(spread(1 << 20).is_ok());
    assert!(refusal(spread(1 << 31)).contains("impossible shape"));
}

#[test]
fn graphs_nest_32_deep() {
    let nested = |depth: usize| {
        let leaf = || Graph::default().nodes(&["y = Relu x"]).output("y");
        let choice = |inner| node("y = If flag").with_graph("then_branch", inner).with_graph("else_branch", leaf());
        let inner = (1..depth).fold(leaf(), |inner, _| Graph::default().node(choice(inner)).output("y"));
        read(matrix("2").input("flag", BOOL, "").node(choice(inner)))
    };
    // The compiler runs the importer on a large stack too.
    let check = move || {
        assert!(nested(32).is_ok());
        assert!(refusal(nested(33)).contains("nests graphs more than 32 deep"));
    };
    std::thread::Builder::new().stack_size(64 << 20).spawn(check).unwrap().join().unwrap();
}

#[test]
fn functions_nest_64_deep() {
    let chain = |depth: usize| {
        let body = |n: usize| if n < depth { format!("out = F{} in", n + 1) } else { "out = Relu in".into() };
        let functions = (1..=depth).map(|n| function(&format!("F{n}"), 18, &[&body(n)]));
        with_functions(matrix("2").nodes(&["y = F1 x"]), functions)
    };
    let check = move || {
        assert!(chain(64).is_ok());
        assert!(refusal(chain(65)).contains("nests functions and graphs more than 64 deep"));
    };
    std::thread::Builder::new().stack_size(64 << 20).spawn(check).unwrap().join().unwrap();
}

#[test]
fn functions_expand_to_at_most_a_million_nodes() {
    let square = |side: usize| {
        let inner = function("Inner", 18, &vec!["out = Identity in"; side]);
        with_functions(matrix("2").nodes(&vec!["y = Inner x"; side]), [inner])
    };
    assert!(square(50).is_ok());
    assert!(refusal(square(1025)).contains("expand to more than 1048576 nodes"));
}

#[test]
fn sizes_that_are_squared_again_and_again_do_not_explode() {
    let repeated = |start: Graph, lines: &[&str], count| (0..count).fold(start, |graph, _| graph.nodes(lines));
    let count = matrix("n k").nodes(&["y = Size x"]);
    assert!(read(repeated(count, &["square = Mul y y", "y = Add square y"], 40)).is_ok());

    let flat = || matrix("n").list("one", &[1]).list("flat", &[-1]).nodes(&["y = Relu x"]);
    let outer_product = ["column = Unsqueeze y one", "square = Mul column y", "y = Reshape square flat"];
    assert!(read(repeated(flat(), &outer_product, 10)).is_ok());
    assert!(refusal(read(repeated(flat(), &outer_product, 11))).contains("more than 1024 dynamic factors"));
}
