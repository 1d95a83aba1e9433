//! The code of products on NVIDIA's GPUs. The random programs of `tilery-compiler` have more of their numbers.

use crate::Folder;
use crate::gpu_products::{configured, matmul};
use crate::phases::check_resumption;
use serde_json::Value;

/// Two inputs of small integers, of which no two rows are the same.
fn inputs(types: [&str; 2]) -> String {
    let filled = |number: usize| {
        let (shape, element) = types[number].rsplit_once('x').unwrap();
        let (count, ty) = (shape.split('x').map(|size| size.parse::<i64>().unwrap()).product::<i64>(), types[number]);
        format!(
            "%place{number} = stablehlo.iota dim = 0 : tensor<{count}xi32>
             %square{number} = stablehlo.multiply %place{number}, %place{number} : tensor<{count}xi32>
             %prime{number} = stablehlo.constant dense<1009> : tensor<{count}xi32>
             %rest{number} = stablehlo.remainder %square{number}, %prime{number} : tensor<{count}xi32>
             %mask{number} = stablehlo.constant dense<7> : tensor<{count}xi32>
             %low{number} = stablehlo.and %rest{number}, %mask{number} : tensor<{count}xi32>
             %flat{number} = stablehlo.convert %low{number} : (tensor<{count}xi32>) -> tensor<{count}x{element}>
             %input{number} = stablehlo.reshape %flat{number} : (tensor<{count}x{element}>) -> tensor<{ty}>\n"
        )
    };
    let (first, second, results) = (filled(0), filled(1), format!("tensor<{}>, tensor<{}>", types[0], types[1]));
    format!("func.func @inputs() -> ({results}) {{ {first} {second} return %input0, %input1 : {results} }}\n")
}

/// The counters of the last kernel of `@main`, which must give exactly what a CPU does.
fn counters(main: &str, types: [&str; 2]) -> Value {
    let folder = Folder::new();
    folder.write("inputs.mlir", inputs(types));
    folder.write("main.mlir", main);
    folder.succeeds("run inputs.mlir --output=@a.npy --output=@b.npy");
    folder.succeeds("run main.mlir --input=@a.npy --input=@b.npy --output=@sums.npy");
    folder.succeeds("compile main.mlir --target=sm_80");
    folder.succeeds(
        "run main.vmfb --device=cuda-sim --input=@a.npy --input=@b.npy --expected_output=@sums.npy --rtol=0 --atol=0 \
         --counters-json=counters.json",
    );
    serde_json::from_slice::<Vec<Value>>(&folder.read("counters.json")).unwrap().pop().unwrap()
}

#[test]
fn a_block_takes_one_barrier_and_no_bank_twice() {
    let config =
        "{lowering_config = #iree_gpu.lowering_config<{workgroup = [128, 128, 0], promote_operands = [0, 1]}>}";
    let counts = counters(&matmul("main", 128, ["f16", "f32"], config), ["128x128xf16"; 2]);
    let (warps, blocks, factor_bytes) = (4, 4, 2 * 128 * 128 * 2);
    assert_eq!(counts["matrix_instructions"], 8 * 16 * 8);
    assert_eq!(counts["global_bytes_read"], factor_bytes);
    assert_eq!(counts["async_copies"], factor_bytes / (32 * 16));
    assert_eq!(counts["barriers"], warps * blocks);
    assert_eq!(counts["shared_bank_conflicts"], 0);
}

#[test]
fn asynchronous_copies_fill_padding_and_edges_with_zeros() {
    let types = ["2x7x5x24xf16", "3x3x24x40xf16"];
    let main = format!(
        "func.func @main(%image: tensor<{0}>, %filter: tensor<{1}>) -> tensor<2x4x5x40xf32> {{
          %sums = stablehlo.convolution(%image, %filter) dim_numbers = [b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f],
              window = {{stride = [2, 1], pad = [[1, 1], [2, 0]]}} {{batch_group_count = 1 : i64, feature_group_count = 1 : i64}}
              : (tensor<{0}>, tensor<{1}>) -> tensor<2x4x5x40xf32>
          return %sums : tensor<2x4x5x40xf32>
        }}",
        types[0], types[1]
    );
    assert_ne!(counters(&main, types)["async_copies"], 0);
}

#[test]
fn a_configuration_survives_each_printed_phase() {
    let folder = Folder::new();
    folder.write("one.mlir", matmul("main", 40, ["bf16", "f32"], ""));
    check_resumption(&folder, "one.mlir --target=sm_80");
}

#[test]
fn selection_goes_by_types_sizes_and_the_gpu() {
    for (size, types, chip, parts) in [
        (4096, ["f16", "f32"], "a100", &["[128, 256, 0]", "subgroup = [4, 8, 0]", "[0, 0, 2]", "stages = 4"][..]),
        (4096, ["bf16", "f32"], "h100", &["16x8x16_BF16", "reduction = [0, 0, 4]", "column_band = 8"]),
        (1536, ["i8", "i32"], "sm_86", &["16x8x32_I8", "[128, 128, 0]", "[128, 1, 1]", "stages = 3"]),
        (4096, ["f32", "f32"], "sm_90", &["thread = [8, 8, 0]", "async_operands = [0, 1]"]),
        (1001, ["f16", "f32"], "sm_80", &["async_operands = []", "stages = 2", "[[0, 0, 1], [0, 1, 0]]"]),
    ] {
        let text = configured(&matmul("main", size, types, ""), chip);
        parts.iter().for_each(|part| assert!(text.contains(part), "{part} is not in\n{text}"));
    }
}

#[test]
fn a_configuration_that_cannot_work_is_refused_with_the_reason() {
    let folder = Folder::new();
    for (chip, entries, reason) in [
        ("gfx942", "async_operands = [0]", "gfx942 has no asynchronous copies"),
        ("sm_80", "async_operands = [0], stages = 1", "at least 2 'stages'"),
        ("sm_80", "async_operands = [1], read_vectors = [[0, 0, 8], [0, 1, 0]]", "reads of 4, 8 or 16 bytes"),
        ("sm_80", "stages = 0", "a number from 1 to 8 as 'stages'"),
        ("sm_86", "workgroup = [128, 128, 0], reduction = [0, 0, 4], stages = 4", "131072 bytes"),
        ("sm_80", "workgroup = [64, 64, 0], column_band = 3", "must divide a fixed number of tiles"),
    ] {
        let config = format!("{{lowering_config = #iree_gpu.lowering_config<{{{entries}}}>}}");
        folder.write("one.mlir", matmul("main", 256, ["f16", "f32"], &config));
        folder.ends_with(1, &format!("compile one.mlir --target={chip}"), &["one.mlir:3:", reason]);
    }
}
