// RUN: opt --iree-input-transformation-pipeline --tilery-pack-weights --tilery-share-tied-tables --canonicalize

module attributes {tilery.target = #hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {cpu_features = "+avx,+avx2,+fma"}>} {
  util.global private @table = #flow.parameter.named<"table"> : tensor<1000x128xf32>

  func.func @tied(%id: index, %sums: tensor<1x1000xf32>) -> tensor<1x1000xf32> {
    %table = util.global.load @table : tensor<1000x128xf32>
    %empty = tensor.empty() : tensor<1x128xf32>
    %row = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
        outs(%empty : tensor<1x128xf32>) {
    ^bb0(%unused: f32):
      %column = linalg.index 1 : index
      %element = tensor.extract %table[%id, %column] : tensor<1000x128xf32>
      linalg.yield %element : f32
    } -> tensor<1x128xf32>
    %logits = linalg.matmul
        indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (m, n)>]
        ins(%row, %table : tensor<1x128xf32>, tensor<1000x128xf32>) outs(%sums : tensor<1x1000xf32>) -> tensor<1x1000xf32>
    return %logits : tensor<1x1000xf32>
  }
}

// EXPECTED:
// module attributes {iree.reflection = {tilery.parameter.0 = "read\091000x128xf32\09\09table"}, tilery.target = #hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {cpu_features = "+avx,+avx2,+fma"}>} {
//   util.global private @table = #flow.parameter.named<"table"> : tensor<1000x128xf32>
//   func.func @tied(%arg0: index, %arg1: tensor<1x1000xf32>) -> tensor<1x1000xf32> {
//     %0 = util.global.load @table : tensor<1000x128xf32>
//     %cst = arith.constant 0.0 : f32
//     %1 = tensor.pad %0 low[0, 0] high[8, 0] {
//     ^bb0(%arg2: index, %arg3: index):
//       tensor.yield %cst : f32
//     } : tensor<1000x128xf32> to tensor<1008x128xf32>
//     %2 = flow.tensor.reshape %1 : tensor<1008x128xf32> -> tensor<63x16x128xf32>
//     %3 = tensor.empty() : tensor<63x128x16xf32>
//     %4 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2, d1)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%2 : tensor<63x16x128xf32>) outs(%3 : tensor<63x128x16xf32>) {
//     ^bb0(%arg4: f32, %arg5: f32):
//       linalg.yield %arg4 : f32
//     } -> tensor<63x128x16xf32>
//     %5 = tensor.empty() : tensor<1x128xf32>
//     %6 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} outs(%5 : tensor<1x128xf32>) {
//     ^bb0(%arg6: f32):
//       %7 = linalg.index 1 : index
//       %c0 = arith.constant 0 : index
//       %c999 = arith.constant 999 : index
//       %8 = arith.maxsi %arg0, %c0 : index
//       %9 = arith.minsi %8, %c999 : index
//       %c16 = arith.constant 16 : index
//       %10 = arith.remui %9, %c16 : index
//       %11 = arith.divui %9, %c16 : index
//       %12 = tensor.extract %4[%11, %7, %10] : tensor<63x128x16xf32>
//       linalg.yield %12 : f32
//     } -> tensor<1x128xf32>
//     %13 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d1 floordiv 16, d2, d1 mod 16)>, affine_map<(d0, d1, d2) -> (d0, d1)>], iterator_types = ["parallel", "parallel", "reduction"]} ins(%6, %4 : tensor<1x128xf32>, tensor<63x128x16xf32>) outs(%arg1 : tensor<1x1000xf32>) {
//     ^bb0(%arg7: f32, %arg8: f32, %arg9: f32):
//       %14 = arith.mulf %arg7, %arg8 : f32
//       %15 = arith.addf %arg9, %14 : f32
//       linalg.yield %15 : f32
//     } -> tensor<1x1000xf32>
//     return %13 : tensor<1x1000xf32>
//   }
// }
