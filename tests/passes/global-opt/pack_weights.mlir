// RUN: opt --iree-input-transformation-pipeline --tilery-pack-weights --canonicalize

module attributes {tilery.target = #hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {cpu_features = "+avx,+avx2,+f16c,+fma"}>} {
  // The last panel is filled up with zeros.
  func.func @panels(%x: tensor<5x4xf32>, %s: tensor<5x20xf32>) -> tensor<5x20xf32> {
    %w = arith.constant dense<1.0> : tensor<4x20xf32>
    %y = linalg.matmul ins(%x, %w : tensor<5x4xf32>, tensor<4x20xf32>) outs(%s : tensor<5x20xf32>) -> tensor<5x20xf32>
    return %y : tensor<5x20xf32>
  }

  // Two steps of the reduction lie side by side.
  func.func @pairs(%x: tensor<5x4xi16>, %s: tensor<5x4xi32>) -> tensor<5x4xi32> {
    %w = arith.constant dense<[[1, 2, 3, 4], [5, 6, 7, 8], [9, 10, 11, 12], [13, 14, 15, 16]]> : tensor<4x4xi16>
    %y = linalg.matmul ins(%x, %w : tensor<5x4xi16>, tensor<4x4xi16>) outs(%s : tensor<5x4xi32>) -> tensor<5x4xi32>
    return %y : tensor<5x4xi32>
  }
}

// EXPECTED:
// module attributes {tilery.target = #hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {cpu_features = "+avx,+avx2,+f16c,+fma"}>} {
//   func.func @panels(%arg0: tensor<5x4xf32>, %arg1: tensor<5x20xf32>) -> tensor<5x20xf32> {
//     %cst = arith.constant dense<1.0> : tensor<4x20xf32>
//     %cst_1 = arith.constant 0.0 : f32
//     %0 = tensor.pad %cst low[0, 0] high[0, 12] {
//     ^bb0(%arg2: index, %arg3: index):
//       tensor.yield %cst_1 : f32
//     } : tensor<4x20xf32> to tensor<4x32xf32>
//     %1 = flow.tensor.reshape %0 : tensor<4x32xf32> -> tensor<4x2x16xf32>
//     %2 = tensor.empty() : tensor<2x4x16xf32>
//     %3 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d1, d0, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%1 : tensor<4x2x16xf32>) outs(%2 : tensor<2x4x16xf32>) {
//     ^bb0(%arg4: f32, %arg5: f32):
//       linalg.yield %arg4 : f32
//     } -> tensor<2x4x16xf32>
//     %4 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d1 floordiv 16, d2, d1 mod 16)>, affine_map<(d0, d1, d2) -> (d0, d1)>], iterator_types = ["parallel", "parallel", "reduction"]} ins(%arg0, %3 : tensor<5x4xf32>, tensor<2x4x16xf32>) outs(%arg1 : tensor<5x20xf32>) {
//     ^bb0(%arg6: f32, %arg7: f32, %arg8: f32):
//       %5 = arith.mulf %arg6, %arg7 : f32
//       %6 = arith.addf %arg8, %5 : f32
//       linalg.yield %6 : f32
//     } -> tensor<5x20xf32>
//     return %4 : tensor<5x20xf32>
//   }
//   func.func @pairs(%arg0: tensor<5x4xi16>, %arg1: tensor<5x4xi32>) -> tensor<5x4xi32> {
//     %cst = arith.constant dense<[[[[1, 2, 3, 4]], [[5, 6, 7, 8]]], [[[9, 10, 11, 12]], [[13, 14, 15, 16]]]]> : tensor<2x2x1x4xi16>
//     %0 = tensor.empty() : tensor<1x2x4x2xi16>
//     %1 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d1, d3, d0, d2)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%cst : tensor<2x2x1x4xi16>) outs(%0 : tensor<1x2x4x2xi16>) {
//     ^bb0(%arg2: i16, %arg3: i16):
//       linalg.yield %arg2 : i16
//     } -> tensor<1x2x4x2xi16>
//     %2 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d1 floordiv 4, d2 floordiv 2, d1 mod 4, d2 mod 2)>, affine_map<(d0, d1, d2) -> (d0, d1)>], iterator_types = ["parallel", "parallel", "reduction"]} ins(%arg0, %1 : tensor<5x4xi16>, tensor<1x2x4x2xi16>) outs(%arg1 : tensor<5x4xi32>) {
//     ^bb0(%arg4: i16, %arg5: i16, %arg6: i32):
//       %3 = arith.extsi %arg4 : i16 to i32
//       %4 = arith.extsi %arg5 : i16 to i32
//       %5 = arith.muli %3, %4 : i32
//       %6 = arith.addi %arg6, %5 : i32
//       linalg.yield %6 : i32
//     } -> tensor<5x4xi32>
//     return %2 : tensor<5x4xi32>
//   }
// }
