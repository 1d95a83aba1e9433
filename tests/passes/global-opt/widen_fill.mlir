// RUN: opt --iree-input-transformation-pipeline --tilery-widen-factors

// Sums that start from a fill start from a fill of f32, and not from a tensor that is converted.
func.func @from_a_fill(%x: tensor<?x2xf16>, %y: tensor<2x2xf16>, %rows: index) -> tensor<?x2xf16> {
  %half = arith.constant 0.5 : f16
  %empty = tensor.empty(%rows) : tensor<?x2xf16>
  %start = linalg.fill ins(%half : f16) outs(%empty : tensor<?x2xf16>) -> tensor<?x2xf16>
  %sums = linalg.matmul ins(%x, %y : tensor<?x2xf16>, tensor<2x2xf16>) outs(%start : tensor<?x2xf16>) -> tensor<?x2xf16>
  return %sums : tensor<?x2xf16>
}

// EXPECTED:
// module {
//   func.func @from_a_fill(%arg0: tensor<?x2xf16>, %arg1: tensor<2x2xf16>, %arg2: index) -> tensor<?x2xf16> {
//     %cst = arith.constant 0.5 : f16
//     %c0 = arith.constant 0 : index
//     %0 = arith.cmpi sge, %arg2, %c0 : index
//     cf.assert %0, "<stdin>:6:12: a size is negative"
//     %1 = tensor.empty(%arg2) : tensor<?x2xf16>
//     %2 = linalg.fill ins(%cst : f16) outs(%1 : tensor<?x2xf16>) -> tensor<?x2xf16>
//     %3 = tensor.dim %arg0, %c0 : tensor<?x2xf16>
//     %4 = arith.cmpi eq, %3, %arg2 : index
//     cf.assert %4, "<stdin>:8:11: the size of axis 0 of operand 0 does not fit the other operands"
//     %c0_1 = arith.constant 0 : index
//     %5 = tensor.dim %arg0, %c0_1 : tensor<?x2xf16>
//     %6 = tensor.empty(%5) : tensor<?x2xf32>
//     %7 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%arg0 : tensor<?x2xf16>) outs(%6 : tensor<?x2xf32>) {
//     ^bb0(%arg5: f16, %arg6: f32):
//       %8 = arith.extf %arg5 : f16 to f32
//       linalg.yield %8 : f32
//     } -> tensor<?x2xf32>
//     %cst_1 = arith.constant 0.5 : f32
//     %9 = tensor.empty(%arg2) : tensor<?x2xf32>
//     %10 = linalg.fill ins(%cst_1 : f32) outs(%9 : tensor<?x2xf32>) -> tensor<?x2xf32>
//     %11 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d2, d1)>, affine_map<(d0, d1, d2) -> (d0, d1)>], iterator_types = ["parallel", "parallel", "reduction"]} ins(%7, %arg1 : tensor<?x2xf32>, tensor<2x2xf16>) outs(%10 : tensor<?x2xf32>) {
//     ^bb0(%arg9: f32, %arg10: f16, %arg11: f32):
//       %12 = arith.extf %arg10 : f16 to f32
//       %13 = arith.mulf %arg9, %12 : f32
//       %14 = arith.addf %arg11, %13 : f32
//       linalg.yield %14 : f32
//     } -> tensor<?x2xf32>
//     %15 = tensor.empty(%arg2) : tensor<?x2xf16>
//     %16 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%11 : tensor<?x2xf32>) outs(%15 : tensor<?x2xf16>) {
//     ^bb0(%arg12: f32, %arg13: f16):
//       %17 = arith.truncf %arg12 : f32 to f16
//       linalg.yield %17 : f16
//     } -> tensor<?x2xf16>
//     return %16 : tensor<?x2xf16>
//   }
// }
