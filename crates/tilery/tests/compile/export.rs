//! Weights that are exported, swapped and imported. Their numbers are small, so that sums are exact in any order.

use crate::Folder;
use std::path::Path;

type Matrix = Vec<Vec<i64>>;

/// Numbers from `-limit` to `limit`.
fn matrix(rows: i64, columns: i64, seed: i64, limit: i64) -> Matrix {
    let element =
        |row: i64, column: i64| (row * 37 + column * 101 + seed * (row + 3) * column) % (2 * limit + 1) - limit;
    (0..rows).map(|row| (0..columns).map(|column| element(row, column)).collect()).collect()
}

fn product(left: &Matrix, right: impl Fn(usize, usize) -> i64, columns: usize) -> Matrix {
    let dot = |row: &[i64], column| row.iter().enumerate().map(|(step, x)| x * right(step, column)).sum();
    left.iter().map(|row| (0..columns).map(|column| dot(row, column)).collect()).collect()
}

/// As the command line spells it.
fn literal(matrix: &Matrix, element: &str) -> String {
    let numbers: Vec<String> = matrix.concat().iter().map(i64::to_string).collect();
    format!("{}x{}x{element}='{}'", matrix.len(), matrix[0].len(), numbers.join(" "))
}

/// As MLIR spells it.
fn dense(matrix: &Matrix, element: &str) -> String {
    let floats: Vec<Vec<f32>> = matrix.iter().map(|row| row.iter().map(|&number| number as f32).collect()).collect();
    let rows = if element == "f32" { format!("{floats:?}") } else { format!("{matrix:?}") };
    format!("dense<{rows}> : tensor<{}x{}x{element}>", matrix.len(), matrix[0].len())
}

/// `x * weights + shift + extra`, with a weight of each kind that MLIR has.
fn layer(weights: &Matrix) -> String {
    let ty = "tensor<64x64xf32>";
    format!(
        r#"ml_program.global private @weights({}) : {ty}
        func.func @main(%x: tensor<2x64xf32>) -> tensor<2x64xf32> {{
          %weights = ml_program.global_load_const @weights : {ty}
          %zeros = arith.constant dense<0.0> : tensor<2x64xf32>
          %sums = linalg.matmul ins(%x, %weights : tensor<2x64xf32>, {ty}) outs(%zeros : tensor<2x64xf32>) -> tensor<2x64xf32>
          %shift = arith.constant dense_resource<layer.shift> : tensor<2x64xf32>
          %extra = stablehlo.constant {}
          %shifted = arith.addf %sums, %shift : tensor<2x64xf32>
          %result = arith.addf %shifted, %extra : tensor<2x64xf32>
          return %result : tensor<2x64xf32>
        }}
{{-# dialect_resources: {{ builtin: {{ layer.shift: "0x04000000{}" }} }} #-}}"#,
        dense(weights, "f32"),
        dense(&matrix(2, 64, 5, 9), "f32"),
        "00000000".repeat(128)
    )
}

/// The flags that call [`layer`] and expect its result.
fn call_of_layer(weights: &Matrix, shift: i64) -> String {
    let (x, extra) = (matrix(2, 64, 1, 4), matrix(2, 64, 5, 9));
    let mut sums = product(&x, |step, column| weights[step][column], 64);
    sums.iter_mut().flatten().zip(extra.concat()).for_each(|(sum, extra)| *sum += extra + shift);
    format!("--input={} --expected_output={}", literal(&x, "f32"), literal(&sums, "f32"))
}

/// Writes `swapped.irpa`: `file` with these values in place of its own.
fn swap(folder: &Folder, file: &str, values: &str) {
    folder.succeeds(&format!("params create -o new.irpa {values}"));
    folder.succeeds(&format!("params convert {file} new.irpa --last-wins -o swapped.irpa"));
}

#[test]
fn weights_leave_under_their_names_and_can_be_swapped_or_imported() {
    let (folder, old, new) = (Folder::new(), matrix(64, 64, 2, 7), matrix(64, 64, 3, 500));
    folder.write("old.mlir", layer(&old));
    for file in ["w.safetensors", "w.gguf", "w.irpa"] {
        let notes = ["3 parameters", &format!("--parameters=net={file}"), "--parameter-storage=bf16"];
        folder.ends_with(0, &format!("compile old.mlir --export-parameters=net={file}"), &notes);
        folder.succeeds(&format!("run old.vmfb --parameters=net={file} {}", call_of_layer(&old, 0)));
    }
    let listed = folder.succeeds("params list w.safetensors");
    assert!(["weights", "64x64xf32", "layer.shift", "constant_0"].iter().all(|part| listed.contains(part)), "{listed}");

    swap(&folder, "w.safetensors", &format!("weights={} layer.shift=2x64xf32=3", literal(&new, "f32")));
    folder.succeeds(&format!("run old.vmfb --parameters=net=swapped.irpa {}", call_of_layer(&new, 3)));
    folder.ends_with(0, "compile old.mlir --import-parameters=new.irpa -o whole.vmfb", &["'constant_0'"]);
    folder.succeeds(&format!("run whole.vmfb {}", call_of_layer(&new, 3)));

    let module = folder.read("old.vmfb");
    folder.write("old.mlir", layer(&new));
    folder.succeeds("compile old.mlir --iree-parameter-export=net=w.irpa");
    assert!(folder.read("old.vmfb") == module, "the module depends on the values of its weights");
}

#[test]
fn narrow_storage_takes_only_weights_that_are_exact_in_it() {
    let (folder, old, new) = (Folder::new(), matrix(64, 64, 2, 7), matrix(64, 64, 3, 100));
    folder.write("old.mlir", layer(&old));
    for storage in ["bf16", "f16"] {
        let flags = format!("--export-parameters=w.safetensors --parameter-storage={storage}");
        folder.ends_with(
            0,
            &format!("compile old.mlir {flags}"),
            &[&format!("1 of 1 large f32 weights are stored as {storage}")],
        );
        assert!(folder.succeeds("params list w.safetensors").contains(&format!("64x64x{storage}")));
        let packed = folder.succeeds(&format!("compile old.mlir {flags} --compile-to=global-optimization"));
        assert!(
            packed.lines().any(|line| line.contains("@__hoisted") && line.contains(&format!("x{storage}>"))),
            "{packed}"
        );
        folder.succeeds(&format!("run old.vmfb --parameters=w.safetensors {}", call_of_layer(&old, 0)));
        swap(&folder, "w.safetensors", &format!("weights={}", literal(&new, "f32")));
        folder.succeeds(&format!("run old.vmfb --parameters=swapped.irpa {}", call_of_layer(&new, 0)));
        swap(&folder, "w.safetensors", "weights=64x64xf32=0.1");
        folder.ends_with(1, "run old.vmfb --parameters=swapped.irpa --input=2x64xf32=1", &["weights", "0.1"]);
    }
    let flags = "--export-parameters=w.irpa --parameter-storage=bf16";
    folder.ends_with(0, &format!("compile digits.onnx {flags}"), &["no large f32 weight is exact"]);
}

#[test]
fn an_onnx_model_takes_new_weights_from_the_program_and_the_library() {
    let folder = Folder::new();
    let path = |name: &str| folder.0.path().join(name);
    let options = tilery::CompileOptions::default().export_parameters(None, path("w.safetensors"));
    folder.write("digits.vmfb", tilery::compile(path("digits.onnx"), &options).unwrap());
    folder.succeeds("run digits.vmfb --parameters=w.safetensors --input=@seven.npy --expected_output=@expected.npy");

    // Every feature is 0.25, so the last digit's score is 1 and each other's 0.
    let scores = format!("scores.weights=64x10xf32='{}'", "0 0 0 0 0 0 0 0 0 0.0625 ".repeat(64));
    swap(&folder, "w.safetensors", &format!("pixel_scale=f32=0 hidden.bias=64xf32=0.25 scores.bias=10xf32=0 {scores}"));
    let total = 9.0 + std::f32::consts::E;
    let expected = format!("1x10xf32='{}{}'", format!("{} ", 1.0 / total).repeat(9), std::f32::consts::E / total);
    let options = tilery::CompileOptions::default().import_parameters(None, path("swapped.irpa"));
    folder.write("whole.vmfb", tilery::compile(path("digits.onnx"), &options).unwrap());
    for module in ["digits.vmfb --parameters=swapped.irpa", "whole.vmfb"] {
        folder.succeeds(&format!("run {module} --input=@seven.npy --expected_output={expected}"));
    }
}

#[test]
fn onnx_cases_give_their_results_with_exported_weights() {
    let folder = Folder::new();
    for name in ["packed-weights", "dequantized", "quantized", "branches"] {
        let case = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/cases/onnx").join(name);
        let flags = |flag: &str, stem: &str| -> String {
            let files = (0..).map(|index| case.join(format!("{stem}_{index}.npy"))).take_while(|file| file.exists());
            files.map(|file| format!(" '--{flag}=@{}'", file.display())).collect()
        };
        folder.succeeds(&format!("compile '{}/model.onnx' --export-parameters=w.irpa", case.display()));
        let call = flags("input", "input") + &flags("expected_output", "output");
        folder.succeeds(&format!("run model.vmfb --parameters=w.irpa {call}"));
    }
}

/// The operands and results of each dispatch that a call runs.
fn dispatches(folder: &Folder, model: &str) -> Vec<String> {
    let text = folder.succeeds(&format!("compile {model} --compile-to=flow"));
    let main = text.split_once("func.func @main(").unwrap().1.lines().filter(|line| line.contains("flow.dispatch @"));
    main.map(|line| line.split_once(" : ").unwrap().1.split(" loc(").next().unwrap().into()).collect()
}

#[test]
fn a_call_runs_the_same_dispatches_with_exported_weights() {
    let folder = Folder::new();
    folder.write("encoder.onnx", include_bytes!("../../../../tests/cases/onnx/encoder/model.onnx"));
    for model in ["encoder.onnx", "digits.onnx"] {
        let embedded = dispatches(&folder, model);
        let exported = dispatches(&folder, &format!("{model} --export-parameters=w.irpa"));
        // A single number is part of the kernel if it is embedded.
        let exported: Vec<String> = exported.iter().map(|types| types.replace(", tensor<f32>", "")).collect();
        assert!(!embedded.is_empty());
        assert_eq!(embedded, exported);
    }
}

#[test]
fn quantised_blocks_are_packed_at_load() {
    // Neither the words nor the panels come out even.
    let program = |codes: &Matrix| {
        format!(
            r#"util.global private @codes = {}
            util.global private @scales = {}
            func.func @main(%x: tensor<2x36xf32>) -> tensor<2x19xf32> {{
              %codes = util.global.load @codes : tensor<19x36xi4>
              %scales = util.global.load @scales : tensor<19x3xf32>
              %empty = tensor.empty() : tensor<36x19xf32>
              %weights = linalg.generic {{iterator_types = ["parallel", "parallel"], indexing_maps =
                  [affine_map<(k, n) -> (n, k)>, affine_map<(k, n) -> (n, k floordiv 12)>, affine_map<(k, n) -> (k, n)>]}}
                  ins(%codes, %scales : tensor<19x36xi4>, tensor<19x3xf32>) outs(%empty : tensor<36x19xf32>) {{
              ^bb0(%code: i4, %scale: f32, %unused: f32):
                %value = arith.sitofp %code : i4 to f32
                %weight = arith.mulf %value, %scale : f32
                linalg.yield %weight : f32
              }} -> tensor<36x19xf32>
              %zeros = arith.constant dense<0.0> : tensor<2x19xf32>
              %sums = linalg.matmul ins(%x, %weights : tensor<2x36xf32>, tensor<36x19xf32>)
                  outs(%zeros : tensor<2x19xf32>) -> tensor<2x19xf32>
              return %sums : tensor<2x19xf32>
            }}"#,
            dense(codes, "i4"),
            dense(&matrix(19, 3, 1, 5), "f32")
        )
    };
    let folder = Folder::new();
    folder.write("blocks.mlir", program(&matrix(19, 36, 2, 1)));
    let text = folder.succeeds("compile blocks.mlir --export-parameters=w.irpa --compile-to=global-optimization");
    assert!(text.contains("tilery.packed_bits = 4"), "{text}");
    folder.succeeds("compile blocks.mlir --export-parameters=w.irpa");
    let (x, mut codes, scales) = (matrix(2, 36, 1, 4), matrix(19, 36, 4, 7), matrix(19, 3, 6, 9));
    codes[18][35] = -8;
    swap(&folder, "w.irpa", &format!("codes={} scales={}", literal(&codes, "i4"), literal(&scales, "f32")));
    let sums = product(&x, |step, column| codes[column][step] * scales[column][step / 12], 19);
    let call = format!("--input={} --expected_output={}", literal(&x, "f32"), literal(&sums, "f32"));
    folder.succeeds(&format!("run blocks.vmfb --parameters=swapped.irpa {call}"));
    folder.ends_with(1, "compile blocks.mlir --export-parameters=w.safetensors", &["'codes'", ".irpa"]);
}

#[test]
#[cfg(target_arch = "x86_64")]
fn bytes_of_a_reduced_range_are_checked_at_load() {
    // The first two rows of the data are padding, which stands for its zero point.
    let program = |weights: &Matrix| {
        format!(
            r#"util.global private @weights = {}
            util.global private @zero = dense<0> : tensor<i8>
            func.func @main(%x: tensor<2x8xi8>) -> tensor<4x5xi32> {{
              %weights = util.global.load @weights : tensor<8x5xi8>
              %zero = util.global.load @zero : tensor<i8>
              %empty = tensor.empty() : tensor<2x8xi16>
              %centred = linalg.generic {{iterator_types = ["parallel", "parallel"], indexing_maps =
                  [affine_map<(m, k) -> (m, k)>, affine_map<(m, k) -> ()>, affine_map<(m, k) -> (m, k)>]}}
                  ins(%x, %zero : tensor<2x8xi8>, tensor<i8>) outs(%empty : tensor<2x8xi16>) {{
              ^bb0(%byte: i8, %point: i8, %unused: i16):
                %wide = arith.extsi %byte : i8 to i16
                %offset = arith.extsi %point : i8 to i16
                %difference = arith.subi %wide, %offset : i16
                linalg.yield %difference : i16
              }} -> tensor<2x8xi16>
              %nothing = arith.constant 0 : i16
              %padded = tensor.pad %centred low[2, 0] high[0, 0] {{
              ^bb0(%row: index, %column: index):
                tensor.yield %nothing : i16
              }} : tensor<2x8xi16> to tensor<4x8xi16>
              %wide = arith.extsi %weights : tensor<8x5xi8> to tensor<8x5xi16>
              %zeros = arith.constant dense<0> : tensor<4x5xi32>
              %sums = linalg.matmul ins(%padded, %wide : tensor<4x8xi16>, tensor<8x5xi16>)
                  outs(%zeros : tensor<4x5xi32>) -> tensor<4x5xi32>
              return %sums : tensor<4x5xi32>
            }}"#,
            dense(weights, "i8")
        )
    };
    let (folder, x) = (Folder::new(), matrix(2, 8, 1, 127));
    let call = |weights: &Matrix| {
        swap(&folder, "w.irpa", &format!("weights={} zero=i8=-3", literal(weights, "i8")));
        let centred = x.iter().map(|row| row.iter().map(|byte| byte + 3).collect());
        let sums = product(&[vec![vec![0; 8]; 2], centred.collect()].concat(), |step, column| weights[step][column], 5);
        let values = format!("--input={} --expected_output={}", literal(&x, "i8"), literal(&sums, "i32"));
        format!("run bytes.vmfb --parameters=swapped.irpa {values}")
    };
    let (small, large) = (matrix(8, 5, 3, 64), matrix(8, 5, 3, 127));
    let compile = "compile bytes.mlir --target=x86-64-v2 --export-parameters=w.irpa";
    folder.write("bytes.mlir", program(&matrix(8, 5, 2, 9)));
    assert!(folder.succeeds(&format!("{compile} --compile-to=global-optimization")).contains("tilery.small_weights"));
    folder.succeeds(compile);
    folder.succeeds(&call(&small));
    folder.ends_with(1, &call(&large), &["'weights'", "-64 to 64"]);
    folder.write("bytes.mlir", program(&large));
    folder.succeeds(compile);
    folder.succeeds(&call(&large));
}

#[test]
fn mistakes_leave_both_files_as_they_were() {
    let folder = Folder::new();
    folder.write("w.irpa", "old weights");
    folder.write("digits.vmfb", "old module");
    folder.succeeds("params create -o wrong.irpa hidden.bias=63xf32 scores.bias=10xf64=0.1");
    folder.succeeds("compile digits.onnx --compile-to=input -o input.mlir");
    let names = folder.names();
    let refusals: &[(i32, &str, &[&str])] = &[
        (2, "digits.onnx --export-parameters=w.bin", &[".safetensors"]),
        (2, "digits.onnx --export-parameters=w.irpa -o w.irpa", &["one file"]),
        (2, "digits.onnx --parameter-storage=bf16", &["--export-parameters"]),
        (1, "digits.onnx --export-parameters=missing/w.irpa", &["folder"]),
        (1, "digits.onnx --export-parameters=w.irpa --dim=length=2", &["length"]),
        (1, "digits.onnx --parameters=wrong.irpa", &["'hidden.bias'", "63xf32", "64xf32", "'scores.bias'", "0.1"]),
        (1, "digits.onnx --parameters=absent.irpa", &["absent.irpa"]),
        (1, "input.mlir --export-parameters=w.irpa", &["original model"]),
    ];
    refusals.iter().for_each(|(status, flags, parts)| folder.ends_with(*status, &format!("compile {flags}"), parts));
    if cfg!(target_os = "linux") {
        folder.ends_with(1, "compile digits.onnx --export-parameters=w.irpa -o /dev/full", &["cannot write"]);
    }
    assert_eq!(
        (folder.names(), folder.read("w.irpa"), folder.read("digits.vmfb")),
        (names, b"old weights".into(), b"old module".into())
    );
}
