//! The instructions of an `inner_tiled`. tests/execute/ukernels has its numbers.

use crate::Folder;
use crate::phases::check_resumption;

/// Each intrinsic, the tiles of a grid with three of it, and its instruction.
const KINDS: [(&str, [&str; 3], &str); 7] = [
    ("AVX2_FMA_1x8x1_F32_F32", ["3xf32", "8xf32", "3x8xf32"], "vfmadd...ps.*ymm"),
    ("AVX512_8x1x1_F64_F64", ["3x8xf64", "1xf64", "3x8xf64"], "vfmadd...pd.*zmm"),
    ("AVX512_1x16x1_F32_F16_CASTF32", ["3xf16", "16xf16", "3x16xf32"], "vfmadd...ps.*zmm"),
    ("AVX512FP16_1x32x1_F16_F16", ["3xf16", "32xf16", "3x32xf16"], "vfmadd...ph.*zmm"),
    ("AVX512BF16_1x16x2_F32_BF16", ["3x2xbf16", "16x2xbf16", "3x16xf32"], "vdpbf16ps.*zmm"),
    ("AVX512VNNI_1x16x2_I32_I8_CASTI16", ["3x2xi8", "16x2xi8", "3x16xi32"], "vpdpwssd.*zmm"),
    ("AVX512VNNI_16x1x4_I32_I8_UI8", ["3x16x4xi8", "4xi8", "3x16xi32"], "vpdpbusd.*zmm"),
];

fn product(intrinsic: &str, tiles: [&str; 3]) -> String {
    let [lhs, rhs, sum] = tiles.map(|tile| format!("tensor<?x?x{tile}>"));
    format!(
        "func.func @{intrinsic}(%a: {lhs}, %b: {rhs}, %c: {sum}) -> {sum} {{
          %sums = iree_codegen.inner_tiled ins(%a, %b) outs(%c) {{semantics = #iree_cpu.mma_semantics<>,
            indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (m, n)>],
            iterator_types = [#linalg.iterator_type<parallel>, #linalg.iterator_type<parallel>, #linalg.iterator_type<reduction>],
            kind = #iree_cpu.data_tiled_mma_layout<intrinsic = MMA_X86_{intrinsic}, intrinsics_m = 3>}} : {lhs}, {rhs} into {sum}
          return %sums : {sum}
        }}\n"
    )
}

#[test]
fn a_kernel_has_the_instructions_of_its_kind() {
    let folder = Folder::new();
    folder.write("all.mlir", KINDS.map(|(intrinsic, tiles, _)| product(intrinsic, tiles)).concat());
    folder.succeeds("compile all.mlir --target=x86-64-v4+avx512vnni+avx512bf16+avx512fp16 --dump-kernels=kernels");
    for (intrinsic, _, instruction) in KINDS {
        let count = folder.shell(&format!("cat kernels/*_{intrinsic}_dispatch*.s | grep -c '{instruction}'"));
        assert_eq!(count, "3\n", "{intrinsic}");
    }
}

#[test]
fn the_kind_survives_each_printed_phase() {
    let (folder, (intrinsic, tiles, _)) = (Folder::new(), KINDS[0]);
    folder.write("one.mlir", product(intrinsic, tiles));
    check_resumption(&folder, "one.mlir");
}

#[test]
fn vectors_get_the_instruction_too() {
    let folder = Folder::new();
    folder.write("kernel.mlir", include_str!("../../../../tests/execute/ukernels/inner_tiled_vectors.mlir"));
    folder.succeeds("compile kernel.mlir --compile-from=stream --target=x86-64-v3 --dump-kernels=kernels");
    assert!(folder.assembly("kernels").matches("vfmadd").count() >= 8);
}
