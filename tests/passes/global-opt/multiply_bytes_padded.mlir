// RUN: opt --iree-input-transformation-pipeline --tilery-multiply-bytes --canonicalize

module attributes {tilery.target = #hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {cpu_features = "+avx,+avx2"}>} {
  // Signed bytes lose their sign, and are padded with the zero point, which is then 125.
  func.func @product(%x: tensor<2x4xi8>, %s: tensor<3x2xi32>) -> tensor<3x2xi32> {
    %empty = tensor.empty() : tensor<2x4xi16>
    %point = arith.constant -3 : i16
    %zero = arith.constant 0 : i16
    %centred = linalg.map ins(%x : tensor<2x4xi8>) outs(%empty : tensor<2x4xi16>) (%byte: i8, %unused: i16) {
      %value = arith.extsi %byte : i8 to i16
      %difference = arith.subi %value, %point : i16
      linalg.yield %difference : i16
    }
    %padded = tensor.pad %centred low[1, 0] high[0, 0] {
    ^bb0(%i: index, %j: index):
      tensor.yield %zero : i16
    } : tensor<2x4xi16> to tensor<3x4xi16>
    %weights = arith.constant dense<[[64, -64], [7, -8], [1, 2], [3, 4]]> : tensor<4x2xi16>
    %sums = linalg.matmul ins(%padded, %weights : tensor<3x4xi16>, tensor<4x2xi16>) outs(%s : tensor<3x2xi32>) -> tensor<3x2xi32>
    return %sums : tensor<3x2xi32>
  }
}

// EXPECTED:
// module attributes {tilery.target = #hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {cpu_features = "+avx,+avx2"}>} {
//   func.func @product(%arg0: tensor<2x4xi8>, %arg1: tensor<3x2xi32>) -> tensor<3x2xi32> {
//     %cst = arith.constant dense<[[64, -64], [7, -8], [1, 2], [3, 4]]> : tensor<4x2xi8>
//     %0 = tensor.empty() : tensor<2x4xi8>
//     %1 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%arg0 : tensor<2x4xi8>) outs(%0 : tensor<2x4xi8>) {
//     ^bb0(%arg2: i8, %arg3: i8):
//       %c-128_i8 = arith.constant -128 : i8
//       %2 = arith.xori %arg2, %c-128_i8 : i8
//       linalg.yield %2 : i8
//     } -> tensor<2x4xi8>
//     %c125_i8 = arith.constant 125 : i8
//     %3 = tensor.pad %1 low[1, 0] high[0, 0] {
//     ^bb0(%arg4: index, %arg5: index):
//       tensor.yield %c125_i8 : i8
//     } : tensor<2x4xi8> to tensor<3x4xi8>
//     %4 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d2, d1)>, affine_map<(d0, d1, d2) -> (d0, d1)>], iterator_types = ["parallel", "parallel", "reduction"]} ins(%3, %cst : tensor<3x4xi8>, tensor<4x2xi8>) outs(%arg1 : tensor<3x2xi32>) attrs = {tilery.small_weights} {
//     ^bb0(%arg6: i8, %arg7: i8, %arg8: i32):
//       %5 = arith.extui %arg6 : i8 to i32
//       %6 = arith.extsi %arg7 : i8 to i32
//       %7 = arith.muli %5, %6 : i32
//       %8 = arith.addi %arg8, %7 : i32
//       linalg.yield %8 : i32
//     } -> tensor<3x2xi32>
//     %c0_i32 = arith.constant 0 : i32
//     %9 = tensor.empty() : tensor<2xi32>
//     %10 = linalg.fill ins(%c0_i32 : i32) outs(%9 : tensor<2xi32>) -> tensor<2xi32>
//     %11 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d1)>], iterator_types = ["reduction", "parallel"]} ins(%cst : tensor<4x2xi8>) outs(%10 : tensor<2xi32>) {
//     ^bb0(%arg11: i8, %arg12: i32):
//       %12 = arith.extsi %arg11 : i8 to i32
//       %13 = arith.addi %arg12, %12 : i32
//       linalg.yield %13 : i32
//     } -> tensor<2xi32>
//     %14 = tensor.empty() : tensor<3x2xi32>
//     %15 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%4, %11 : tensor<3x2xi32>, tensor<2xi32>) outs(%14 : tensor<3x2xi32>) {
//     ^bb0(%arg13: i32, %arg14: i32, %arg15: i32):
//       %c-125_i32 = arith.constant -125 : i32
//       %16 = arith.muli %c-125_i32, %arg14 : i32
//       %17 = arith.addi %arg13, %16 : i32
//       linalg.yield %17 : i32
//     } -> tensor<3x2xi32>
//     return %15 : tensor<3x2xi32>
//   }
// }
