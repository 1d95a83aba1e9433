// RUN: opt --iree-input-transformation-pipeline --iree-global-optimization-transformation-pipeline

// The weights are packed at load, after a check that they are as small as the product of bytes needs them to be.
module attributes {tilery.target = #hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {cpu_features = "+avx,+avx2"}>} {
  util.global private @weights = #flow.parameter.named<"weights", {tilery.likely_range = array<i64: -60, 64>}> : tensor<8x4xi8>

  func.func @product(%x: tensor<3x8xi8>, %s: tensor<3x4xi32>) -> tensor<3x4xi32> {
    %weights = util.global.load @weights : tensor<8x4xi8>
    %left = arith.extui %x : tensor<3x8xi8> to tensor<3x8xi16>
    %right = arith.extsi %weights : tensor<8x4xi8> to tensor<8x4xi16>
    %sums = linalg.matmul ins(%left, %right : tensor<3x8xi16>, tensor<8x4xi16>) outs(%s : tensor<3x4xi32>) -> tensor<3x4xi32>
    return %sums : tensor<3x4xi32>
  }
}

// EXPECTED:
// module attributes {iree.reflection = {tilery.parameter.0 = "read\098x4xi8\09\09weights"}, tilery.target = #hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {cpu_features = "+avx,+avx2"}>} {
//   util.global private @weights = #flow.parameter.named<"weights", {tilery.likely_range = array<i64: -60, 64>}> : tensor<8x4xi8>
//   func.func @product(%arg0: tensor<3x8xi8>, %arg1: tensor<3x4xi32>) -> tensor<3x4xi32> {
//     %0 = util.global.load @__hoisted_0 : tensor<1x2x4x4xi8>
//     %1 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d1 floordiv 4, d2 floordiv 4, d1 mod 4, d2 mod 4)>, affine_map<(d0, d1, d2) -> (d0, d1)>], iterator_types = ["parallel", "parallel", "reduction"]} ins(%arg0, %0 : tensor<3x8xi8>, tensor<1x2x4x4xi8>) outs(%arg1 : tensor<3x4xi32>) attrs = {tilery.small_weights} {
//     ^bb0(%arg2: i8, %arg3: i8, %arg4: i32):
//       %2 = arith.extui %arg2 : i8 to i32
//       %3 = arith.extsi %arg3 : i8 to i32
//       %4 = arith.muli %2, %3 : i32
//       %5 = arith.addi %arg4, %4 : i32
//       linalg.yield %5 : i32
//     } -> tensor<3x4xi32>
//     %6 = util.global.load @__hoisted_1 : tensor<4xi32>
//     %7 = tensor.empty() : tensor<3x4xi32>
//     %8 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%1, %6 : tensor<3x4xi32>, tensor<4xi32>) outs(%7 : tensor<3x4xi32>) {
//     ^bb0(%arg5: i32, %arg6: i32, %arg7: i32):
//       linalg.yield %arg5 : i32
//     } -> tensor<3x4xi32>
//     return %8 : tensor<3x4xi32>
//   }
//   util.initializer {
//     %0 = util.global.load @weights : tensor<8x4xi8>
//     %1 = tensor.empty() : tensor<8x4xi16>
//     %2 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%0 : tensor<8x4xi8>) outs(%1 : tensor<8x4xi16>) {
//     ^bb0(%arg0: i8, %arg1: i16):
//       %3 = arith.extsi %arg0 : i8 to i16
//       linalg.yield %3 : i16
//     } -> tensor<8x4xi16>
//     %c0_i16 = arith.constant 0 : i16
//     %4 = tensor.empty() : tensor<i16>
//     %5 = linalg.fill ins(%c0_i16 : i16) outs(%4 : tensor<i16>) -> tensor<i16>
//     %6 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> ()>], iterator_types = ["reduction", "reduction"]} ins(%2 : tensor<8x4xi16>) outs(%5 : tensor<i16>) {
//     ^bb0(%arg4: i16, %arg5: i16):
//       %c-64_i16 = arith.constant -64 : i16
//       %7 = arith.subi %arg4, %c-64_i16 : i16
//       %8 = arith.maxui %arg5, %7 : i16
//       linalg.yield %8 : i16
//     } -> tensor<i16>
//     %9 = tensor.extract %6[] : tensor<i16>
//     %c128_i16 = arith.constant 128 : i16
//     %10 = arith.cmpi ule, %9, %c128_i16 : i16
//     cf.assert %10, "'weights' cannot be used with this module: its kernels need weights less their zero points to lie from -64 to 64, as those that it was compiled with do; compile it again from a model with the new weights"
//     util.return
//   }
//   util.global private @__hoisted_0 : tensor<1x2x4x4xi8>
//   util.global private @__hoisted_1 : tensor<4xi32>
//   util.initializer {
//     %0 = util.global.load @weights : tensor<8x4xi8>
//     %1 = tensor.empty() : tensor<8x4xi16>
//     %2 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%0 : tensor<8x4xi8>) outs(%1 : tensor<8x4xi16>) {
//     ^bb0(%arg0: i8, %arg1: i16):
//       %3 = arith.extsi %arg0 : i8 to i16
//       linalg.yield %3 : i16
//     } -> tensor<8x4xi16>
//     %4 = tensor.empty() : tensor<8x4xi8>
//     %5 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%2 : tensor<8x4xi16>) outs(%4 : tensor<8x4xi8>) {
//     ^bb0(%arg2: i16, %arg3: i8):
//       %6 = arith.trunci %arg2 : i16 to i8
//       linalg.yield %6 : i8
//     } -> tensor<8x4xi8>
//     %7 = flow.tensor.reshape %5 : tensor<8x4xi8> -> tensor<2x4x1x4xi8>
//     %8 = tensor.empty() : tensor<1x2x4x4xi8>
//     %9 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d1, d3, d0, d2)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%7 : tensor<2x4x1x4xi8>) outs(%8 : tensor<1x2x4x4xi8>) {
//     ^bb0(%arg4: i8, %arg5: i8):
//       linalg.yield %arg4 : i8
//     } -> tensor<1x2x4x4xi8>
//     util.global.store %9, @__hoisted_0 : tensor<1x2x4x4xi8>
//     %c0_i32 = arith.constant 0 : i32
//     %10 = tensor.empty() : tensor<4xi32>
//     %11 = linalg.fill ins(%c0_i32 : i32) outs(%10 : tensor<4xi32>) -> tensor<4xi32>
//     %12 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d1)>], iterator_types = ["reduction", "parallel"]} ins(%5 : tensor<8x4xi8>) outs(%11 : tensor<4xi32>) {
//     ^bb0(%arg8: i8, %arg9: i32):
//       %13 = arith.extsi %arg8 : i8 to i32
//       %14 = arith.addi %arg9, %13 : i32
//       linalg.yield %14 : i32
//     } -> tensor<4xi32>
//     util.global.store %12, @__hoisted_1 : tensor<4xi32>
//     util.return
//   }
// }
