//! Shapes for which selection leaves its usual sizes.

use crate::Folder;

/// Requires `sizes` for AVX-512, and `expected` from this machine.
#[track_caller]
fn check(program: &str, sizes: &str, inputs: &str, expected: &str) {
    let folder = Folder::new();
    folder.write("program.mlir", program);
    folder.succeeds("compile program.mlir --target=x86-64-v4 --compile-to=executable-configurations -o chosen.mlir");
    let chosen = String::from_utf8(folder.read("chosen.mlir")).unwrap();
    assert!(chosen.contains(sizes), "{chosen}");
    folder.succeeds(&format!("run program.mlir {inputs} --expected_output={expected}"));
}

#[test]
fn a_product_gets_no_last_tile_of_one_row() {
    let program = "func.func @f(%a: tensor<49x32xf32>, %b: tensor<32x64xf32>) -> tensor<49x64xf32> {
      %zero = arith.constant dense<0.0> : tensor<49x64xf32>
      %r = linalg.matmul ins(%a, %b : tensor<49x32xf32>, tensor<32x64xf32>) outs(%zero : tensor<49x64xf32>) -> tensor<49x64xf32>
      return %r : tensor<49x64xf32>
    }";
    check(program, "[5, 64, 4]]", "--input=49x32xf32=2 --input=32x64xf32=3", "49x64xf32=192");
}

#[test]
fn a_long_window_gets_a_narrower_tile() {
    let program =
        "func.func @f(%image: tensor<1x3x22x22xf32>, %filter: tensor<64x3x7x7xf32>) -> tensor<1x64x16x16xf32> {
      %zero = arith.constant dense<0.0> : tensor<1x64x16x16xf32>
      %r = linalg.conv_2d_nchw_fchw ins(%image, %filter : tensor<1x3x22x22xf32>, tensor<64x3x7x7xf32>)
        outs(%zero : tensor<1x64x16x16xf32>) -> tensor<1x64x16x16xf32>
      return %r : tensor<1x64x16x16xf32>
    }";
    check(program, "[0, 32, 0, 8, 0, 0, 7]]", "--input=1x3x22x22xf32=1 --input=64x3x7x7xf32=2", "1x64x16x16xf32=294");
}

#[test]
fn a_vector_stays_within_one_head() {
    let program = "func.func @f(%heads: tensor<4x8x32xf32>) -> tensor<8xf32> {
      %empty = tensor.empty() : tensor<8x4x32xf32>
      %tokens = linalg.transpose ins(%heads : tensor<4x8x32xf32>) outs(%empty : tensor<8x4x32xf32>) permutation = [1, 0, 2]
      %rows = tensor.collapse_shape %tokens [[0], [1, 2]] : tensor<8x4x32xf32> into tensor<8x128xf32>
      %zero = arith.constant dense<0.0> : tensor<8xf32>
      %r = linalg.reduce { arith.addf } ins(%rows : tensor<8x128xf32>) outs(%zero : tensor<8xf32>) dimensions = [1]
      return %r : tensor<8xf32>
    }";
    check(program, "[1, 32]]", "--input=4x8x32xf32=2", "8xf32=256");
}

#[test]
fn long_sums_of_columns_take_several_vectors_whatever_their_number() {
    let program = "func.func @f(%rows: tensor<64x?xf32>, %start: tensor<?xf32>) -> tensor<?xf32> {
      %r = linalg.reduce { arith.addf } ins(%rows : tensor<64x?xf32>) outs(%start : tensor<?xf32>) dimensions = [0]
      return %r : tensor<?xf32>
    }";
    check(program, "[0, 64]]", "--input=64x119xf32=2 --input=119xf32=1", "119xf32=129");
}

#[test]
fn attention_takes_narrower_tiles_where_wide_ones_would_be_partly_empty() {
    let program = "func.func @f(%q: tensor<1x70x8xf32>, %k: tensor<1x16x8xf32>, %v: tensor<1x16x8xf32>) -> tensor<1x70x8xf32> {
      %scale = arith.constant 0.5 : f32
      %empty = tensor.empty() : tensor<1x70x8xf32>
      %r = iree_linalg_ext.attention {indexing_maps = [
        affine_map<(b, m, d, n, e) -> (b, m, d)>, affine_map<(b, m, d, n, e) -> (b, n, d)>, affine_map<(b, m, d, n, e) -> (b, n, e)>,
        affine_map<(b, m, d, n, e) -> ()>, affine_map<(b, m, d, n, e) -> (b, m, e)>]}
        ins(%q, %k, %v, %scale : tensor<1x70x8xf32>, tensor<1x16x8xf32>, tensor<1x16x8xf32>, f32) outs(%empty : tensor<1x70x8xf32>) {
        ^bb0(%score: f32):
          iree_linalg_ext.yield %score : f32
      } -> tensor<1x70x8xf32>
      return %r : tensor<1x70x8xf32>
    }";
    let inputs = "--input=1x70x8xf32=1 --input=1x16x8xf32=2 --input=1x16x8xf32=3";
    check(program, "[0, 32, 0, 8]]", inputs, "1x70x8xf32=3");
}
