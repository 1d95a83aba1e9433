//! The code of products on GPUs. The random programs of `tilery-compiler` have their numbers.

use crate::Folder;
use crate::phases::check_resumption;

/// The types of the factors and the sums, and how the instruction's name starts and ends.
const TYPES: [(&str, &str, &str); 4] = [
    ("f32", "f32", "f32_16x16x4_?f32"),
    ("f16", "f32", "f32_.*[0-9_]f16"),
    ("bf16", "f32", "f32_.*bf16"),
    ("i8", "i32", "i32_.*iu?8"),
];

/// A function of that name, with `attributes` on its product.
pub fn matmul(name: &str, size: i64, [factor, sum]: [&str; 2], attributes: &str) -> String {
    let [factors, sums] = [factor, sum].map(|element| format!("tensor<{size}x{size}x{element}>"));
    let zero = if sum.starts_with('i') { "0" } else { "0.0" };
    format!(
        "func.func @{name}(%a: {factors}, %b: {factors}) -> {sums} {{
          %zeros = arith.constant dense<{zero}> : {sums}
          %sums = linalg.matmul {attributes} ins(%a, %b : {factors}, {factors}) outs(%zeros : {sums}) -> {sums}
          return %sums : {sums}
        }}\n"
    )
}

fn check_instructions(chip: &str, family: &str, types: &[(&str, &str, &str)]) {
    let folder = Folder::new();
    let functions = types.iter().map(|&(factor, sum, _)| matmul(&format!("of_{factor}"), 2048, [factor, sum], ""));
    folder.write("all.mlir", functions.collect::<String>());
    let output = folder.run(&format!("compile all.mlir --target={chip} --dump-kernels=kernels"));
    let errors = String::from_utf8_lossy(&output.stderr);
    if !output.status.success() {
        assert!(chip == "gfx950" && errors.contains("LLVM 19"), "{errors}");
        return;
    }
    for (factor, _, instruction) in types {
        let file = format!("kernels/*of_{factor}_dispatch*.s");
        folder.shell(&format!("grep -qE 'v_{family}_{instruction}' {file}"));
        let assembly = folder.shell(&format!("cat {file}"));
        let is_usage = |line: &&str| line.contains("gpr_spill_count:") || line.contains(".private_segment_fixed_size:");
        let usage: Vec<&str> = assembly.lines().filter(is_usage).collect();
        assert!(usage.len() == 3 && usage.iter().all(|line| line.ends_with(" 0")), "{factor}: {usage:?}");
        assert!(!assembly.contains("xf32 "), "{factor}");
        assert!(assembly.contains("global_load_dwordx4") || assembly.contains("global_load_b128"), "{factor}");
        assert!(assembly.contains("global_store_dwordx4") || assembly.contains("global_store_b"), "{factor}");
    }
}

#[test]
fn gfx90a_uses_mfma_and_spills_nothing() {
    check_instructions("gfx90a", "mfma", &TYPES);
}

#[test]
fn gfx942_uses_mfma_and_spills_nothing() {
    check_instructions("gfx942", "mfma", &TYPES);
}

#[test]
fn gfx950_uses_mfma_and_spills_nothing() {
    check_instructions("gfx950", "mfma", &TYPES);
}

#[test]
fn gfx1100_uses_wmma_and_spills_nothing() {
    check_instructions("gfx1100", "wmma", &TYPES[1..]);
}

/// The counters of a product of 128 cubed in one workgroup.
fn counters(entries: &str) -> serde_json::Value {
    let config = format!("{{lowering_config = #iree_gpu.lowering_config<{{workgroup = [128, 128, 0], {entries}}}>}}");
    let folder = Folder::new();
    folder.write("one.mlir", matmul("main", 128, ["f16", "f32"], &config));
    folder.succeeds("compile one.mlir --target=gfx942 -o one.vmfb");
    folder.succeeds(
        "run one.vmfb --device=hip-sim --input=128x128xf16=2 --input=128x128xf16=3 \
         --expected_output=128x128xf32=768 --counters-json=counters.json",
    );
    serde_json::from_slice::<serde_json::Value>(&folder.read("counters.json")).unwrap()[0].take()
}

#[test]
fn the_swizzle_removes_the_bank_conflicts() {
    let copy = "#iree_gpu.derived_thread_config";
    let plain = counters(&format!("promote_operands = [0, 1], promotion_types = [{copy}, {copy}]"));
    let swizzled = counters("promote_operands = [0, 1]");
    assert!(plain["lds_bank_conflicts"].as_u64().unwrap() > 0);
    assert_eq!(swizzled["lds_bank_conflicts"], 0);
    assert_eq!(swizzled["lds_bytes"], plain["lds_bytes"]);
    assert_eq!(swizzled["global_bytes_read"], 2 * 128 * 128 * 2);
    assert_eq!(swizzled["matrix_instructions"], 8 * 8 * 8);
}

#[test]
fn a_configuration_survives_each_printed_phase() {
    let folder = Folder::new();
    folder.write("one.mlir", matmul("main", 40, ["f16", "f32"], ""));
    check_resumption(&folder, "one.mlir --target=gfx942");
}

#[test]
fn an_inner_tiled_on_tensors_gets_the_instruction_of_its_kind() {
    let folder = Folder::new();
    folder.write("all.mlir", include_str!("../../../../tests/execute/ukernels/inner_tiled_gpu.mlir"));
    folder.succeeds("compile all.mlir --target=gfx942 --dump-kernels=kernels");
    let assembly = folder.assembly("kernels");
    assert!(assembly.contains("v_mfma_f32_32x32x8_f16") && assembly.contains("v_mfma_i32_16x16x32_i8"));
}

pub fn configured(text: &str, chip: &str) -> String {
    let folder = Folder::new();
    folder.write("one.mlir", text);
    folder.succeeds(&format!("compile one.mlir --target={chip} --compile-to=executable-configurations"))
}

#[test]
fn selection_goes_by_types_sizes_and_the_gpu() {
    for (size, types, chip, parts) in [
        (4096, ["f16", "f32"], "gfx942", &["<MFMA_F32_16x16x16_F16>", "workgroup = [128, 128, 0]", "[256, 1, 1]"][..]),
        (1024, ["f16", "f32"], "gfx942", &["workgroup = [64, 128, 0]", "read_vectors = [[0, 0, 8], [0, 8, 0]]"]),
        (1024, ["f16", "f32"], "mi300x", &["workgroup = [32, 64, 0]"]),
        (16, ["i8", "i32"], "gfx950", &["<MFMA_I32_16x16x64_I8>", "reduction = [0, 0, 1]", "[64, 1, 1]"]),
        (256, ["f16", "f64"], "gfx90a", &["<MFMA_F64_16x16x4_F64>"]),
        (256, ["i8", "i64"], "gfx942", &["thread = [4, 4, 0]", "promote_operands = [0, 1]"]),
        (256, ["f32", "f32"], "gfx1100", &["thread = [4, 4, 0]", "reduction = [0, 0, 16]"]),
    ] {
        let text = configured(&matmul("main", size, types, ""), chip);
        let chosen: String = text.lines().filter(|line| !line.contains("hal.executable.variant")).collect();
        parts.iter().for_each(|part| assert!(chosen.contains(part), "{part} is not in\n{text}"));
    }
    assert!(!configured(&matmul("main", 3, ["f32", "f32"], ""), "gfx942").contains("promote_operands"));
}

#[test]
fn a_configuration_that_cannot_work_is_refused_with_the_reason() {
    let folder = Folder::new();
    for (instruction, entries, reason) in [
        ("MFMA_F32_16x16x32_F16", "", "which gfx942 lacks"),
        ("MFMA_F32_16x16x16_BF16", "", "whose types cannot hold"),
        ("MFMA_F32_4x4x4x16B_F16", "", "which cannot be issued"),
        ("MFMA_F32_16x16x16_F16", "thread = [4, 4, 0],", "may have either 'thread'"),
        ("MFMA_F32_16x16x16_F16", "workgroup = [64, 64],", "needs 3 sizes in 'workgroup'"),
        ("MFMA_F32_16x16x16_F16", "workgroup = [64, 64, 16],", "has a size for loop 2"),
        ("MFMA_F32_16x16x16_F16", "workgroup = [40, 64, 0],", "40 rows, which are no whole number"),
        ("MFMA_F32_16x16x16_F16", "workgroup = [128, 128, 0], subgroup = [1, 1, 0],", "needs 4096 threads"),
        ("MFMA_F32_16x16x16_F16", "workgroup = [128, 128, 0], reduction = [0, 0, 16],", "131072 bytes"),
        ("MFMA_F32_16x16x16_F16", "subgroup = [16, 16, 0],", "1024 sums"),
        ("MFMA_F32_16x16x16_F16", "promote_operands = [2],", "only the inputs 0 and 1"),
        ("MFMA_F32_16x16x16_F16", "promote_operands = [0], promotion_types = [],", "for each of 'promote_operands'"),
        ("MFMA_F32_16x16x16_F16", "read_vectors = [[0, 0, 3], [0, 1, 0]],", "reads vectors of 3"),
        ("MFMA_F32_16x16x16_F16", "split_k = [0, 0, 2],", "has 'split_k'"),
    ] {
        let config = format!("#iree_gpu.lowering_config<{{{entries} mma_kind = #iree_gpu.mma_layout<{instruction}>}}>");
        folder.write("one.mlir", matmul("main", 256, ["f16", "f32"], &format!("{{lowering_config = {config}}}")));
        folder.ends_with(1, "compile one.mlir --target=gfx942", &["one.mlir:3:", reason]);
    }
}
