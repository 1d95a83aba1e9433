// RUN: opt --split-input-file --linalg-generalize-named-ops --iree-codegen-cpu-lower-to-ukernels=ukernels=mmt4d --cse

module attributes {tilery.target = #hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {cpu_features = ""}>} {
  func.func @kernel(%a: tensor<3x5x2x1xi8>, %b: tensor<1x5x4x1xi8>, %c: tensor<3x1x2x4xi32>) -> tensor<3x1x2x4xi32> {
    %sums = linalg.mmt4d ins(%a, %b : tensor<3x5x2x1xi8>, tensor<1x5x4x1xi8>) outs(%c : tensor<3x1x2x4xi32>) -> tensor<3x1x2x4xi32>
    return %sums : tensor<3x1x2x4xi32>
  }
}

// -----

module attributes {tilery.target = #hal.executable.target<"vmvx", "vmvx-bytecode-fb", {ukernels = "all"}>} {
  func.func @kernel(%a: tensor<3x5x2x1xi8>, %b: tensor<1x5x4x1xi8>, %c: tensor<3x1x2x4xi32>) -> tensor<3x1x2x4xi32> {
    %sums = linalg.mmt4d ins(%a, %b : tensor<3x5x2x1xi8>, tensor<1x5x4x1xi8>) outs(%c : tensor<3x1x2x4xi32>) -> tensor<3x1x2x4xi32>
    return %sums : tensor<3x1x2x4xi32>
  }
}

// EXPECTED:
// module attributes {tilery.target = #hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {cpu_features = ""}>} {
//   func.func private @tilery_mmt4d_2x4x1_i8_i32(%arg0: memref<?xi8>, %arg1: index, %arg2: index, %arg3: memref<?xi8>, %arg4: index, %arg5: index, %arg6: memref<?xi32>, %arg7: index, %arg8: index, %arg9: index, %arg10: index, %arg11: index) {
//     %c0 = arith.constant 0 : index
//     %c1 = arith.constant 1 : index
//     scf.for %arg12 = %c0 to %arg9 step %c1 {
//       scf.for %arg13 = %c0 to %arg10 step %c1 {
//         %0 = arith.muli %arg8, %arg12 : index
//         %1 = arith.addi %arg7, %0 : index
//         %c8 = arith.constant 8 : index
//         %2 = arith.muli %arg13, %c8 : index
//         %3 = arith.addi %1, %2 : index
//         %c4 = arith.constant 4 : index
//         %4 = arith.addi %3, %c4 : index
//         %5 = vector.load %arg6[%3] : memref<?xi32>, vector<4xi32>
//         %6 = vector.load %arg6[%4] : memref<?xi32>, vector<4xi32>
//         %7:2 = scf.for %arg14 = %c0 to %arg11 step %c1 iter_args(%arg15 = %5, %arg16 = %6) -> (vector<4xi32>, vector<4xi32>) {
//           %8 = arith.muli %arg5, %arg13 : index
//           %9 = arith.addi %arg4, %8 : index
//           %10 = arith.muli %arg14, %c4 : index
//           %11 = arith.addi %9, %10 : index
//           %12 = vector.load %arg3[%11] : memref<?xi8>, vector<4xi8>
//           %13 = arith.extsi %12 : vector<4xi8> to vector<4xi32>
//           %14 = arith.muli %arg2, %arg12 : index
//           %15 = arith.addi %arg1, %14 : index
//           %c2 = arith.constant 2 : index
//           %16 = arith.muli %arg14, %c2 : index
//           %17 = arith.addi %15, %16 : index
//           %18 = memref.load %arg0[%17] : memref<?xi8>
//           %19 = arith.extsi %18 : i8 to i32
//           %20 = vector.broadcast %19 : i32 to vector<4xi32>
//           %21 = arith.muli %20, %13 : vector<4xi32>
//           %22 = arith.addi %21, %arg15 : vector<4xi32>
//           %23 = arith.addi %17, %c1 : index
//           %24 = memref.load %arg0[%23] : memref<?xi8>
//           %25 = arith.extsi %24 : i8 to i32
//           %26 = vector.broadcast %25 : i32 to vector<4xi32>
//           %27 = arith.muli %26, %13 : vector<4xi32>
//           %28 = arith.addi %27, %arg16 : vector<4xi32>
//           scf.yield %22, %28 : vector<4xi32>, vector<4xi32>
//         }
//         vector.store %7#0, %arg6[%3] : memref<?xi32>, vector<4xi32>
//         vector.store %7#1, %arg6[%4] : memref<?xi32>, vector<4xi32>
//       }
//     }
//     return
//   }
//   func.func @kernel(%arg0: tensor<3x5x2x1xi8>, %arg1: tensor<1x5x4x1xi8>, %arg2: tensor<3x1x2x4xi32>) -> tensor<3x1x2x4xi32> {
//     %c3 = arith.constant 3 : index
//     %c1 = arith.constant 1 : index
//     %c5 = arith.constant 5 : index
//     %0 = iree_codegen.ukernel.generic "tilery_mmt4d_2x4x1_i8_i32" ins(%arg0, %arg1 : tensor<3x5x2x1xi8>, tensor<1x5x4x1xi8>) outs(%arg2 : tensor<3x1x2x4xi32>) (%c3, %c1, %c5 : index, index, index) strided_dims([[0], [0], [0]]) -> tensor<3x1x2x4xi32>
//     return %0 : tensor<3x1x2x4xi32>
//   }
// }
//
// // -----
// module attributes {tilery.target = #hal.executable.target<"vmvx", "vmvx-bytecode-fb", {ukernels = "all"}>} {
//   func.func @kernel(%arg0: tensor<3x5x2x1xi8>, %arg1: tensor<1x5x4x1xi8>, %arg2: tensor<3x1x2x4xi32>) -> tensor<3x1x2x4xi32> {
//     %c3 = arith.constant 3 : index
//     %c1 = arith.constant 1 : index
//     %c5 = arith.constant 5 : index
//     %c2_i32 = arith.constant 2 : i32
//     %c4_i32 = arith.constant 4 : i32
//     %c1_i32 = arith.constant 1 : i32
//     %c770_i32 = arith.constant 770 : i32
//     %0 = iree_codegen.ukernel.generic "vmvx.mmt4d" ins(%arg0, %arg1 : tensor<3x5x2x1xi8>, tensor<1x5x4x1xi8>) outs(%arg2 : tensor<3x1x2x4xi32>) (%c3, %c1, %c5, %c2_i32, %c4_i32, %c1_i32, %c770_i32 : index, index, index, i32, i32, i32, i32) strided_dims([[0], [0], [0]]) -> tensor<3x1x2x4xi32>
//     return %0 : tensor<3x1x2x4xi32>
//   }
// }
