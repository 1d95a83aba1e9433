//! Each phase is MLIR that can be stopped at, edited and resumed from.

use crate::Folder;
use tilery_compiler::Phase;

pub fn check_resumption(folder: &Folder, model: &str) {
    folder.succeeds(&format!("compile {model} -o direct.vmfb"));
    for phase in Phase::all() {
        folder.succeeds(&format!("compile {model} --compile-to={phase} -o stopped.mlir"));
        folder.succeeds(&format!("compile stopped.mlir --compile-from={phase} -o resumed.vmfb"));
        assert!(folder.read("direct.vmfb") == folder.read("resumed.vmfb"), "resuming from {phase} changes the module");
    }
}

#[test]
fn an_onnx_model_resumes_from_each_phase_to_the_same_module() {
    check_resumption(&Folder::new(), "digits.onnx");
}

#[test]
fn an_mlir_program_resumes_from_each_phase_to_the_same_module() {
    check_resumption(&Folder::new(), "layer.mlir");
}

#[test]
fn products_of_dynamic_sizes_resume_to_the_same_module() {
    let folder = Folder::new();
    folder.write("encoder.onnx", include_bytes!("../../../../tests/cases/onnx/encoder/model.onnx"));
    check_resumption(&folder, "encoder.onnx");
}

#[test]
fn an_edited_tile_size_changes_the_machine_code_and_not_the_result() {
    const ROWS: i64 = 11;
    let folder = Folder::new();
    // Small whole numbers, so that sums are exact in any order.
    let element = |row: i64, column: i64| (row * 7 + column * 3) % 11 - 5;
    let product = |row: i64, column: i64| (0..24).map(|k| element(row, k) * element(k, column)).sum::<i64>().max(0);
    let literal = |rows: i64, columns: i64, value: &dyn Fn(i64, i64) -> i64| {
        let values: Vec<String> = (0..rows * columns).map(|n| value(n / columns, n % columns).to_string()).collect();
        format!("'{rows}x{columns}xf32={}'", values.join(" "))
    };
    let (x, weights, expected) = (literal(ROWS, 24, &element), literal(24, 40, &element), literal(ROWS, 40, &product));

    let text = folder.succeeds("compile layer.mlir --compile-to=executable-configurations");
    let (before, rest) = text.split_once("lowering_config<tile_sizes = ").unwrap();
    let (chosen, after) = rest.split_once('>').unwrap();
    let mut seen = Vec::new();
    for sizes in [
        chosen,
        "[[8, 16, 0], [0, 0, 0], [2, 8, 1]]",
        "[[8, 16, 0], [0, 0, 0], [4, 8, 1]]",
        "[[4, 8, 0], [0, 0, 8], [4, 8, 1]]",
    ] {
        folder.write("edited.mlir", format!("{before}lowering_config<tile_sizes = {sizes}>{after}"));
        folder.succeeds("compile edited.mlir --dump-kernels=kernels");
        folder.succeeds(&format!("run edited.vmfb --input={x} --input={weights} --expected_output={expected}"));
        let assembly = folder.assembly("kernels");
        assert!(!seen.contains(&assembly), "the tile sizes {sizes} change nothing");
        seen.push(assembly);
    }
}

#[test]
fn the_module_does_not_depend_on_the_number_of_threads() {
    let folder = Folder::new();
    folder.succeeds("RAYON_NUM_THREADS=1 compile digits.onnx -o one.vmfb");
    folder.succeeds("RAYON_NUM_THREADS=5 compile digits.onnx -o five.vmfb");
    assert!(folder.read("one.vmfb") == folder.read("five.vmfb"));
}

#[test]
fn what_a_stopped_program_has_settled_cannot_change() {
    let folder = Folder::new();
    folder.succeeds("compile layer.mlir --target=x86-64-v2 --compile-to=flow -o flow.mlir");
    folder.succeeds("compile flow.mlir --target=x86-64-v2");
    folder.ends_with(1, "compile flow.mlir --compile-from=stream", &["the output of the phase 'flow'"]);
    folder.ends_with(1, "compile flow.mlir --compile-to=input", &["a later one"]);
    folder.ends_with(1, "compile flow.mlir --target=aarch64", &["another target cannot change"]);
    folder.ends_with(1, "compile flow.mlir --shape=arg0=2x24", &["--shape=arg0=2x24 cannot change"]);
    folder.ends_with(1, "compile digits.onnx --compile-from=flow", &["an ONNX model"]);
}

#[test]
fn a_vm_module_compiles() {
    let folder = Folder::new();
    let function = "vm.func @twice(%x: i32) -> i32 {\n %y = vm.add.i32 %x, %x : i32\n vm.return %y : i32\n}";
    folder.write("host.mlir", format!("vm.module @host {{\n vm.export @twice\n {function}\n}}"));
    folder.succeeds("compile host.mlir");
    folder.succeeds("run host.vmfb --input=21 --expected_output=42");
}

#[test]
fn a_long_chain_of_updates_of_dynamic_size_compiles() {
    let folder = Folder::new();
    let link = |n: usize| format!("%x{} = linalg.add ins(%x{n}, %x0 : !t, !t) outs(%x{n} : !t) -> !t\n", n + 1);
    let links: String = (0..450).map(link).collect();
    folder.write(
        "chain.mlir",
        format!("!t = tensor<?xf32>\nfunc.func @main(%x0: !t) -> !t {{\n{links}return %x450 : !t\n}}"),
    );
    folder.succeeds("run chain.mlir '--input=2xf32=1 2' '--expected_output=2xf32=451 902'");
}

#[test]
fn a_loop_whose_terminator_is_implicit_resumes_to_the_same_module() {
    let folder = Folder::new();
    folder.write("application.mlir", include_str!("../run/embedding/application.mlir"));
    check_resumption(&folder, "application.mlir");
}
