// RUN: opt --iree-input-transformation-pipeline --tilery-multiply-bytes

module attributes {tilery.target = #hal.executable.target<"llvm-cpu", "embedded-elf-arm_64", {cpu_features = "+dotprod,+neon"}>} {
  // The dot product takes signed bytes, so unsigned ones count from 128. The second weights are not bytes.
  func.func @products(%x: tensor<3x4xi8>, %zero: tensor<i8>, %s: tensor<3x2xi32>) -> (tensor<3x2xi32>, tensor<3x2xi32>) {
    %empty = tensor.empty() : tensor<3x4xi16>
    %centred = linalg.generic {indexing_maps = [affine_map<(m, k) -> (m, k)>, affine_map<(m, k) -> ()>, affine_map<(m, k) -> (m, k)>], iterator_types = ["parallel", "parallel"]}
        ins(%x, %zero : tensor<3x4xi8>, tensor<i8>) outs(%empty : tensor<3x4xi16>) {
    ^bb0(%byte: i8, %point: i8, %unused: i16):
      %value = arith.extui %byte : i8 to i16
      %offset = arith.extui %point : i8 to i16
      %difference = arith.subi %value, %offset : i16
      linalg.yield %difference : i16
    } -> tensor<3x4xi16>
    %bytes = arith.constant dense<[[127, -128], [127, -128], [1, 2], [3, 4]]> : tensor<4x2xi16>
    %wide = arith.constant dense<[[128, -64], [64, -64], [1, 2], [3, 4]]> : tensor<4x2xi16>
    %a = linalg.matmul ins(%centred, %bytes : tensor<3x4xi16>, tensor<4x2xi16>) outs(%s : tensor<3x2xi32>) -> tensor<3x2xi32>
    %b = linalg.matmul ins(%centred, %wide : tensor<3x4xi16>, tensor<4x2xi16>) outs(%s : tensor<3x2xi32>) -> tensor<3x2xi32>
    return %a, %b : tensor<3x2xi32>, tensor<3x2xi32>
  }
}

// EXPECTED:
// module attributes {tilery.target = #hal.executable.target<"llvm-cpu", "embedded-elf-arm_64", {cpu_features = "+dotprod,+neon"}>} {
//   func.func @products(%arg0: tensor<3x4xi8>, %arg1: tensor<i8>, %arg2: tensor<3x2xi32>) -> (tensor<3x2xi32>, tensor<3x2xi32>) {
//     %0 = tensor.empty() : tensor<3x4xi16>
//     %1 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> ()>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%arg0, %arg1 : tensor<3x4xi8>, tensor<i8>) outs(%0 : tensor<3x4xi16>) {
//     ^bb0(%arg3: i8, %arg4: i8, %arg5: i16):
//       %2 = arith.extui %arg3 : i8 to i16
//       %3 = arith.extui %arg4 : i8 to i16
//       %4 = arith.subi %2, %3 : i16
//       linalg.yield %4 : i16
//     } -> tensor<3x4xi16>
//     %cst = arith.constant dense<[[127, -128], [127, -128], [1, 2], [3, 4]]> : tensor<4x2xi16>
//     %cst_1 = arith.constant dense<[[128, -64], [64, -64], [1, 2], [3, 4]]> : tensor<4x2xi16>
//     %cst_2 = arith.constant dense<[[127, -128], [127, -128], [1, 2], [3, 4]]> : tensor<4x2xi8>
//     %5 = tensor.empty() : tensor<3x4xi8>
//     %6 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%arg0 : tensor<3x4xi8>) outs(%5 : tensor<3x4xi8>) {
//     ^bb0(%arg6: i8, %arg7: i8):
//       %c-128_i8 = arith.constant -128 : i8
//       %7 = arith.xori %arg6, %c-128_i8 : i8
//       linalg.yield %7 : i8
//     } -> tensor<3x4xi8>
//     %8 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d2, d1)>, affine_map<(d0, d1, d2) -> (d0, d1)>], iterator_types = ["parallel", "parallel", "reduction"]} ins(%6, %cst_2 : tensor<3x4xi8>, tensor<4x2xi8>) outs(%arg2 : tensor<3x2xi32>) {
//     ^bb0(%arg8: i8, %arg9: i8, %arg10: i32):
//       %9 = arith.extsi %arg8 : i8 to i32
//       %10 = arith.extsi %arg9 : i8 to i32
//       %11 = arith.muli %9, %10 : i32
//       %12 = arith.addi %arg10, %11 : i32
//       linalg.yield %12 : i32
//     } -> tensor<3x2xi32>
//     %c0_i32 = arith.constant 0 : i32
//     %13 = tensor.empty() : tensor<2xi32>
//     %14 = linalg.fill ins(%c0_i32 : i32) outs(%13 : tensor<2xi32>) -> tensor<2xi32>
//     %15 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d1)>], iterator_types = ["reduction", "parallel"]} ins(%cst_2 : tensor<4x2xi8>) outs(%14 : tensor<2xi32>) {
//     ^bb0(%arg13: i8, %arg14: i32):
//       %16 = arith.extsi %arg13 : i8 to i32
//       %17 = arith.addi %arg14, %16 : i32
//       linalg.yield %17 : i32
//     } -> tensor<2xi32>
//     %18 = tensor.empty() : tensor<3x2xi32>
//     %19 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> ()>, affine_map<(d0, d1) -> (d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%8, %arg1, %15 : tensor<3x2xi32>, tensor<i8>, tensor<2xi32>) outs(%18 : tensor<3x2xi32>) {
//     ^bb0(%arg15: i32, %arg16: i8, %arg17: i32, %arg18: i32):
//       %c-128_i8_1 = arith.constant -128 : i8
//       %20 = arith.extui %c-128_i8_1 : i8 to i16
//       %21 = arith.extui %arg16 : i8 to i16
//       %22 = arith.subi %20, %21 : i16
//       %23 = arith.extsi %22 : i16 to i32
//       %24 = arith.muli %23, %arg17 : i32
//       %25 = arith.addi %arg15, %24 : i32
//       linalg.yield %25 : i32
//     } -> tensor<3x2xi32>
//     %26 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d2, d1)>, affine_map<(d0, d1, d2) -> (d0, d1)>], iterator_types = ["parallel", "parallel", "reduction"]} ins(%1, %cst_1 : tensor<3x4xi16>, tensor<4x2xi16>) outs(%arg2 : tensor<3x2xi32>) {
//     ^bb0(%arg19: i16, %arg20: i16, %arg21: i32):
//       %27 = arith.extsi %arg19 : i16 to i32
//       %28 = arith.extsi %arg20 : i16 to i32
//       %29 = arith.muli %27, %28 : i32
//       %30 = arith.addi %arg21, %29 : i32
//       linalg.yield %30 : i32
//     } -> tensor<3x2xi32>
//     return %19, %26 : tensor<3x2xi32>, tensor<3x2xi32>
//   }
// }
