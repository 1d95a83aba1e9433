// RUN: opt --iree-input-transformation-pipeline --iree-global-optimization-transformation-pipeline

module attributes {tilery.target = #hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {cpu_features = "+avx,+avx2"}>} {
  // The codes need four bits. They stay packed through hoisting, and count from -8, which makes the zero point 8.
  func.func @product(%x: tensor<?x32xf32>, %s: tensor<?x4xf32>) -> tensor<?x4xf32> {
    %codes = arith.constant dense<[[-8, -7, -6, -5, -4, -3, -2, -1, 0, 1, 2, 3, 4, 5, 6, 7, -8, -7, -6, -5, -4, -3, -2, -1, 0, 1, 2, 3, 4, 5, 6, 7], [-5, -4, -3, -2, -1, 0, 1, 2, 3, 4, 5, 6, 7, -8, -7, -6, -5, -4, -3, -2, -1, 0, 1, 2, 3, 4, 5, 6, 7, -8, -7, -6], [-2, -1, 0, 1, 2, 3, 4, 5, 6, 7, -8, -7, -6, -5, -4, -3, -2, -1, 0, 1, 2, 3, 4, 5, 6, 7, -8, -7, -6, -5, -4, -3], [1, 2, 3, 4, 5, 6, 7, -8, -7, -6, -5, -4, -3, -2, -1, 0, 1, 2, 3, 4, 5, 6, 7, -8, -7, -6, -5, -4, -3, -2, -1, 0]]> : tensor<4x32xi8>
    %scales = arith.constant dense<[[1.0, 2.0], [3.0, 4.0], [5.0, 6.0], [7.0, 8.0]]> : tensor<4x2xf32>
    %empty = tensor.empty() : tensor<32x4xf32>
    %weights = linalg.generic {indexing_maps = [affine_map<(k, n) -> (n, k)>, affine_map<(k, n) -> (n, k floordiv 16)>, affine_map<(k, n) -> (k, n)>], iterator_types = ["parallel", "parallel"]}
        ins(%codes, %scales : tensor<4x32xi8>, tensor<4x2xf32>) outs(%empty : tensor<32x4xf32>) {
    ^bb0(%code: i8, %scale: f32, %unused: f32):
      %value = arith.sitofp %code : i8 to f32
      %weight = arith.mulf %value, %scale : f32
      linalg.yield %weight : f32
    } -> tensor<32x4xf32>
    %sums = linalg.matmul ins(%x, %weights : tensor<?x32xf32>, tensor<32x4xf32>) outs(%s : tensor<?x4xf32>) -> tensor<?x4xf32>
    return %sums : tensor<?x4xf32>
  }
}

// EXPECTED:
// module attributes {tilery.target = #hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {cpu_features = "+avx,+avx2"}>} {
//   func.func @product(%arg0: tensor<?x32xf32>, %arg1: tensor<?x4xf32>) -> tensor<?x4xf32> {
//     %c0 = arith.constant 0 : index
//     %0 = tensor.dim %arg0, %c0 : tensor<?x32xf32>
//     %1 = tensor.dim %arg1, %c0 : tensor<?x4xf32>
//     %2 = arith.cmpi eq, %0, %1 : index
//     cf.assert %2, "<stdin>:16:13: the size of axis 0 of operand 0 does not fit the other operands"
//     %cst = arith.constant dense<[[[1985229328, -1450744509, -591751050, 267242409], [-19088744, 554692043, 1412567294, -2023406815], [1985229328, -1450744509, -591751050, 267242409], [-19088744, 554692043, 1412567294, -2023406815]]]> : tensor<1x4x4xi32>
//     %cst_1 = arith.constant dense<8> : tensor<1x2x4xi8>
//     %cst_2 = arith.constant dense<[[[1.0, 3.0, 5.0, 7.0], [2.0, 4.0, 6.0, 8.0]]]> : tensor<1x2x4xf32>
//     %3 = tensor.empty() : tensor<1x32x4xf32>
//     %4 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1 floordiv 8, d2)>, affine_map<(d0, d1, d2) -> (d0, d1 floordiv 16, d2)>, affine_map<(d0, d1, d2) -> (d0, d1 floordiv 16, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%cst, %cst_1, %cst_2 : tensor<1x4x4xi32>, tensor<1x2x4xi8>, tensor<1x2x4xf32>) outs(%3 : tensor<1x32x4xf32>) attrs = {tilery.packed_bits = 4 : i64} {
//     ^bb0(%arg2: i32, %arg3: i8, %arg4: f32, %arg5: f32):
//       %c4_i32 = arith.constant 4 : i32
//       %c31_i32 = arith.constant 31 : i32
//       %c15_i32 = arith.constant 15 : i32
//       %5 = linalg.index 1 : index
//       %6 = arith.index_cast %5 : index to i32
//       %7 = arith.muli %6, %c4_i32 : i32
//       %8 = arith.andi %7, %c31_i32 : i32
//       %9 = arith.shrui %arg2, %8 : i32
//       %10 = arith.andi %9, %c15_i32 : i32
//       %11 = arith.sitofp %10 : i32 to f32
//       %12 = arith.uitofp %arg3 : i8 to f32
//       %13 = arith.subf %11, %12 : f32
//       %14 = arith.mulf %13, %arg4 : f32
//       linalg.yield %14 : f32
//     } -> tensor<1x32x4xf32>
//     %15 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d1 floordiv 4, d2, d1 mod 4)>, affine_map<(d0, d1, d2) -> (d0, d1)>], iterator_types = ["parallel", "parallel", "reduction"]} ins(%arg0, %4 : tensor<?x32xf32>, tensor<1x32x4xf32>) outs(%arg1 : tensor<?x4xf32>) {
//     ^bb0(%arg6: f32, %arg7: f32, %arg8: f32):
//       %16 = arith.mulf %arg6, %arg7 : f32
//       %17 = arith.addf %arg8, %16 : f32
//       linalg.yield %17 : f32
//     } -> tensor<?x4xf32>
//     return %15 : tensor<?x4xf32>
//   }
// }
