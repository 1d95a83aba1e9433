//! What the ONNX importer builds and refuses. What its programs compute is tested by `tests/cases/onnx`.

mod control;
mod limits;
mod writer;

use std::path::Path;
use tilery_dialects::{arith, cf, func, function, symbolic, tensor};
use tilery_input::onnx::{ImportOptions, import, looks_like_onnx};
use tilery_ir::{Blob, Dense, Module, Op, OpDef, Result};
use writer::{FLOAT, Graph, INT64, UINT8, node};

fn verified(file: Vec<u8>, folder: &Path, options: &ImportOptions) -> Result<Module> {
    let module = import(Blob::new(file), &folder.join("model.onnx"), options)?;
    tilery_ir::verify(&module.ir, module.root).expect("an imported model is valid");
    Ok(module)
}

fn read(graph: Graph) -> Result<Module> {
    verified(graph.model(18), Path::new("."), &ImportOptions::default())
}

fn refusal(result: Result<Module>) -> String {
    result.err().expect("the model is refused").to_string()
}

fn all(module: &Module, def: &OpDef) -> Vec<Op> {
    module.ir.find_all(module.root, def)
}

fn signature(module: &Module) -> String {
    let signature = function::signature(&module.ir, all(module, &func::FUNC)[0]);
    format!("{:?} -> {:?}", signature.inputs, signature.results)
}

fn checks(module: &Module) -> Vec<&str> {
    all(module, &cf::ASSERT).into_iter().filter_map(|op| module.ir.str_attr(op, "msg")).collect()
}

fn weights(module: &Module) -> Vec<&Dense> {
    all(module, &arith::CONSTANT).into_iter().filter_map(|op| module.ir.attr(op, "value")?.as_dense()).collect()
}

fn matrix(dims: &str) -> Graph {
    Graph::default().input("x", FLOAT, dims)
}

fn sum_of_two() -> Graph {
    matrix("batch 4").input("other", FLOAT, "batch 4").nodes(&["y = Add x other"])
}

#[test]
fn dimensions_of_one_name_are_checked_once_and_share_a_size() {
    let module = read(sum_of_two()).unwrap();
    assert_eq!(checks(&module), ["dimension 0 of input 'other' must equal 'batch' of input 'x'"]);
    assert!(all(&module, &tensor::EXTRACT).is_empty());
}

#[test]
fn weights_are_told_from_sizes_settings_and_mask_values() {
    let graph = matrix("2").input("mask", writer::BOOL, "2").list("offsets", &[0, 1]).list("sizes", &[1, 1]);
    let graph = graph.weight("gain", &[3.0]).weight("bias", &[0.0, 0.0]).weight("power", &[2.0]).weight("fill", &[0.0]);
    let graph = graph.nodes(&[
        "scaled = Mul x gain",
        "shifted = Add scaled bias",
        "squared = Pow shifted power",
        "masked = Where mask fill squared",
        "shape = Add sizes offsets",
        "y = Reshape masked shape",
    ]);
    let options = ImportOptions { hides_weights: true, ..Default::default() };
    let Module { ir, root } = verified(graph.model(18), Path::new("."), &options).unwrap();
    let weights = ir.find_all(root, &tilery_dialects::flow::TENSOR_CONSTANT);
    let names: Vec<_> = weights.iter().filter_map(|&op| ir.attr(op, "value")?.as_dense()?.name()).collect();
    assert_eq!(names, ["gain", "bias"]);
}

#[test]
fn options_fix_dimensions() {
    let with = |shapes: &[(&str, &[i64])], dims: &[(&str, i64)]| {
        let shapes = shapes.iter().map(|(name, sizes)| (name.to_string(), sizes.to_vec())).collect();
        let dims = dims.iter().map(|(name, size)| (name.to_string(), *size)).collect();
        verified(sum_of_two().model(18), Path::new("."), &ImportOptions { shapes, dims, ..Default::default() })
    };
    let fixed = "[tensor<3x4xf32>, tensor<3x4xf32>] -> [tensor<3x4xf32>]";
    assert_eq!(signature(&with(&[], &[("batch", 3)]).unwrap()), fixed);
    assert_eq!(signature(&with(&[("other", &[3, -1])], &[]).unwrap()), fixed);
    assert_eq!(refusal(with(&[("x", &[3, 5])], &[])), "dimension 1 of input 'x' is 4, so it cannot be 5");
    assert_eq!(refusal(with(&[("x", &[3])], &[])), "the input 'x' has 2 dimensions, but --shape gives 1");
    assert_eq!(refusal(with(&[("z", &[3])], &[])), "the model has no input named 'z'\n  help: it has: other, x");
    assert_eq!(refusal(with(&[], &[("n", 3)])), "the model has no dimension named 'n'\n  help: it has: batch");
}

#[test]
fn shape_chains_become_index_arithmetic() {
    let graph = matrix("batch length 12").list("front", &[0, 1]).list("heads", &[-1, 4]);
    let graph = graph.nodes(&["shape = Shape x", "outer = Gather shape front"]);
    let graph = graph.node(node("split = Concat outer heads").with_int("axis", 0));
    let module = read(graph.nodes(&["y = Reshape x split"])).unwrap();
    assert_eq!(signature(&module), "[tensor<?x?x12xf32>] -> [tensor<?x?x3x4xf32>]");
    assert!(checks(&module).is_empty() && all(&module, &tensor::FROM_ELEMENTS).is_empty());

    let (ir, main) = (&module.ir, all(&module, &func::FUNC)[0]);
    let (input, output) = (ir.args(ir.body(main))[0], ir.operand(ir.terminator(ir.body(main)), 0));
    assert_eq!(symbolic::dims(ir, input)[..2], symbolic::dims(ir, output)[..2]);
}

#[test]
fn a_table_sliced_to_a_length_has_that_length() {
    let graph = matrix("length").weight("table", &[1.0, 2.0, 3.0]).list("zero", &[0]);
    let module = read(graph.nodes(&["end = Shape x", "part = Slice table zero end", "y = Add x part"])).unwrap();
    assert_eq!(checks(&module), ["y: the sizes of its inputs must be equal, but are length and min(length, 3)"]);

    let (ir, main) = (&module.ir, all(&module, &func::FUNC)[0]);
    let (check, slice) = (all(&module, &cf::ASSERT)[0], all(&module, &tensor::EXTRACT_SLICE)[0]);
    assert_eq!(symbolic::dims(ir, ir.result(slice)), symbolic::dims(ir, ir.args(ir.body(main))[0]));
    assert_eq!(ir.iter_ops(ir.body(main)).find(|op| [check, slice].contains(op)), Some(check));
}

#[test]
fn indices_are_checked() {
    let table = || Graph::default().weight("table", &[1.0, 2.0, 3.0]).nodes(&["y = Gather table ids"]);
    assert_eq!(
        checks(&read(table().input("ids", INT64, "n")).unwrap()),
        ["y: an index is out of range for the size 3"]
    );
    assert_eq!(refusal(read(table().list("ids", &[-3, 3]))), "y: Gather: the index 3 is out of range for the size 3");
}

#[test]
fn callers_see_names_and_unsigned_types() {
    let module = read(Graph::default().input("x", UINT8, "n 2").nodes(&["y = Identity x"])).unwrap();
    let attrs = function::arg_attrs(&module.ir, all(&module, &func::FUNC)[0], 0).unwrap();
    assert_eq!(attrs.str("iree.abi.name"), Some("x"));
    assert_eq!(attrs.get("iree.abi.encoding").and_then(|ty| Some(ty.as_type()?.to_string())).as_deref(), Some("ui8"));
}

#[test]
fn every_unsupported_node_is_listed() {
    let graph = matrix("2").nodes(&["first = Frobnicate x", "fine = Relu first"]);
    let graph = graph.node(node("second = Relu fine").with_int("leak", 1));
    let graph = graph.node(node("third = Relu second").bytes(7, "com.example")).nodes(&["y = Gelu third"]);
    assert_eq!(
        refusal(read(graph)),
        "first: the op Frobnicate is not supported\n\
         second: the attribute 'leak' of Relu is not supported\n\
         third: the op Relu of the domain 'com.example' is not supported\n\
         y: the op Gelu is not supported in opset 18\n  help: convert the model to opset 20 or later"
    );
    let future = verified(sum_of_two().model(99), Path::new("."), &ImportOptions::default());
    assert!(refusal(future).starts_with("the model uses opset 99"));
}

#[test]
fn a_wrong_node_is_named() {
    let inputs = matrix("2 3").input("other", FLOAT, "4").input("ids", INT64, "1").list("five", &[5]);
    for (wrong, message) in [
        (node("y = Add x other"), "Add: the sizes of its inputs must be equal, but are 3 and 4"),
        (node("y = Add x ids"), "Add: its inputs mix float32 and int64"),
        (node("y = Add x"), "Add: its input 1 is missing"),
        (node("y = Add x later"), "Add: 'later' is used, but nothing before defines it"),
        (node("y = MatMul x x"), "MatMul: the inner sizes must be equal, but are 3 and 2"),
        (node("y = Reshape x five"), "Reshape: it cannot reshape [2, 3] to [5]"),
        (node("y = Exp ids"), "Exp: its input 0 must hold floats, not int64"),
        (node("y = Softmax x").with_int("axis", 2), "Softmax: the axis 2 is out of range for 2 dimensions"),
        (node("y = Softmax x").with("axis", &[1]), "Softmax: its attribute 'axis' must be an integer"),
        (node("y = Transpose x").with("perm", &[0, 0]), "Transpose: the axis 0 is given twice"),
        (node("y = ReduceSum x five"), "ReduceSum: the axis 5 is out of range for 2 dimensions"),
    ] {
        assert_eq!(refusal(read(inputs.clone().node(wrong))), format!("y: {message}"));
    }
}

#[test]
fn every_truncated_file_is_refused() {
    let file = sum_of_two().model(18);
    assert!(looks_like_onnx(&file) && !looks_like_onnx(b"module {}"));
    for length in 1..file.len() {
        let message = refusal(verified(file[..length].to_vec(), Path::new("."), &ImportOptions::default()));
        assert!(message.contains("truncated"), "{length} bytes: {message}");
    }
}

#[test]
fn weights_stay_in_the_file() {
    let file = Blob::new(matrix("3").weight("w", &[1.0, 2.0, 3.0]).nodes(&["y = Mul x w"]).model(18));
    let module = import(file.clone(), Path::new("."), &ImportOptions::default()).unwrap();
    assert!(file.as_ptr_range().contains(&weights(&module)[0].data().as_ptr()));
}

#[test]
fn external_data_must_lie_in_the_folder() {
    let root = tempfile::tempdir().unwrap();
    let (folder, data) = (root.path().join("model"), [1f32, 2.0].map(f32::to_le_bytes).concat());
    std::fs::create_dir(&folder).unwrap();
    for path in [folder.join("inside.bin"), root.path().join("outside.bin")] {
        std::fs::write(path, &data).unwrap();
    }
    let with = |location: &str, length| {
        let graph = matrix("2").external_weight("w", length, location).nodes(&["y = Mul x w"]);
        verified(graph.model(18), &folder, &ImportOptions::default())
    };
    assert_eq!(**weights(&with("inside.bin", 2).unwrap())[0].data(), data);
    assert!(refusal(with("inside.bin", 3)).contains("`inside.bin` is truncated"));
    assert!(refusal(with("absent.bin", 2)).contains("cannot read its data file"));
    let exporting = ImportOptions { replaced: Some(folder.join("./inside.bin")), ..ImportOptions::default() };
    let graph = matrix("2").external_weight("w", 2, "inside.bin").nodes(&["y = Mul x w"]);
    assert!(refusal(verified(graph.model(18), &folder, &exporting)).contains("would be replaced"));
    let absolute = root.path().join("outside.bin");
    let mut escapes = vec!["../outside.bin", absolute.to_str().unwrap()];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(&absolute, folder.join("link.bin")).unwrap();
        escapes.push("link.bin");
    }
    for location in escapes {
        assert!(refusal(with(location, 2)).contains("lies outside the model's folder"), "{location}");
    }
    #[cfg(unix)]
    {
        std::fs::write(root.path().join("stored"), "").unwrap();
        std::os::unix::fs::symlink("../stored", folder.join("model.onnx")).unwrap();
        assert_eq!(**weights(&with("link.bin", 2).unwrap())[0].data(), data);
        assert!(refusal(with("../outside.bin", 2)).contains("lies outside"));
    }
}

#[test]
fn an_average_that_runtimes_disagree_on_is_refused() {
    let pool = |length: &str, dilation: i64| {
        let window = node("y = AveragePool x").with("kernel_shape", &[2]).with("strides", &[2]);
        let pool = window.with("dilations", &[dilation]).with_int("ceil_mode", 1).with_int("count_include_pad", 1);
        read(matrix(&format!("1 1 {length}")).node(pool))
    };
    assert!(refusal(pool("6", 2)).contains("runtimes disagree"));
    assert!(pool("5", 2).is_ok() && pool("5", 1).is_ok());
}
