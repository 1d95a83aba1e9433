// RUN: opt --iree-input-transformation-pipeline --tilery-multiply-bytes

module attributes {tilery.target = #hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {cpu_features = "+avx,+avx2,+avxvnni"}>} {
  // VNNI never saturates, so only the second weights, which are not bytes, stay wide.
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
// module attributes {tilery.target = #hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {cpu_features = "+avx,+avx2,+avxvnni"}>} {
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
//     %5 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d2, d1)>, affine_map<(d0, d1, d2) -> (d0, d1)>], iterator_types = ["parallel", "parallel", "reduction"]} ins(%arg0, %cst_2 : tensor<3x4xi8>, tensor<4x2xi8>) outs(%arg2 : tensor<3x2xi32>) {
//     ^bb0(%arg6: i8, %arg7: i8, %arg8: i32):
//       %6 = arith.extui %arg6 : i8 to i32
//       %7 = arith.extsi %arg7 : i8 to i32
//       %8 = arith.muli %6, %7 : i32
//       %9 = arith.addi %arg8, %8 : i32
//       linalg.yield %9 : i32
//     } -> tensor<3x2xi32>
//     %c0_i32 = arith.constant 0 : i32
//     %10 = tensor.empty() : tensor<2xi32>
//     %11 = linalg.fill ins(%c0_i32 : i32) outs(%10 : tensor<2xi32>) -> tensor<2xi32>
//     %12 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d1)>], iterator_types = ["reduction", "parallel"]} ins(%cst_2 : tensor<4x2xi8>) outs(%11 : tensor<2xi32>) {
//     ^bb0(%arg11: i8, %arg12: i32):
//       %13 = arith.extsi %arg11 : i8 to i32
//       %14 = arith.addi %arg12, %13 : i32
//       linalg.yield %14 : i32
//     } -> tensor<2xi32>
//     %15 = tensor.empty() : tensor<3x2xi32>
//     %16 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> ()>, affine_map<(d0, d1) -> (d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%5, %arg1, %12 : tensor<3x2xi32>, tensor<i8>, tensor<2xi32>) outs(%15 : tensor<3x2xi32>) {
//     ^bb0(%arg13: i32, %arg14: i8, %arg15: i32, %arg16: i32):
//       %c0_i8 = arith.constant 0 : i8
//       %17 = arith.extui %c0_i8 : i8 to i16
//       %18 = arith.extui %arg14 : i8 to i16
//       %19 = arith.subi %17, %18 : i16
//       %20 = arith.extsi %19 : i16 to i32
//       %21 = arith.muli %20, %arg15 : i32
//       %22 = arith.addi %arg13, %21 : i32
//       linalg.yield %22 : i32
//     } -> tensor<3x2xi32>
//     %23 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d2, d1)>, affine_map<(d0, d1, d2) -> (d0, d1)>], iterator_types = ["parallel", "parallel", "reduction"]} ins(%1, %cst_1 : tensor<3x4xi16>, tensor<4x2xi16>) outs(%arg2 : tensor<3x2xi32>) {
//     ^bb0(%arg17: i16, %arg18: i16, %arg19: i32):
//       %24 = arith.extsi %arg17 : i16 to i32
//       %25 = arith.extsi %arg18 : i16 to i32
//       %26 = arith.muli %24, %25 : i32
//       %27 = arith.addi %arg19, %26 : i32
//       linalg.yield %27 : i32
//     } -> tensor<3x2xi32>
//     return %16, %23 : tensor<3x2xi32>, tensor<3x2xi32>
//   }
// }
