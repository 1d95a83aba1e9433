// RUN: opt --iree-codegen-vectorize-memref-copy

module attributes {tilery.target = #hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {cpu_features = "+avx"}>} {
  func.func @rows(%from: memref<3x19xf32>, %to: memref<3x19xf32, strided<[32, 1]>>) {
    memref.copy %from, %to : memref<3x19xf32> to memref<3x19xf32, strided<[32, 1]>>
    return
  }

  func.func @any_length(%from: memref<?xi16>, %to: memref<?xi16>) {
    memref.copy %from, %to : memref<?xi16> to memref<?xi16>
    return
  }

  func.func @apart(%from: memref<8xf32, strided<[2]>>, %to: memref<8xf32>) {
    memref.copy %from, %to : memref<8xf32, strided<[2]>> to memref<8xf32>
    return
  }
}

// EXPECTED:
// module attributes {tilery.target = #hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {cpu_features = "+avx"}>} {
//   func.func @rows(%arg0: memref<3x19xf32>, %arg1: memref<3x19xf32, strided<[32, 1]>>) {
//     %c8 = arith.constant 8 : index
//     %c0 = arith.constant 0 : index
//     %c16 = arith.constant 16 : index
//     %cst = arith.constant 0.0 : f32
//     %c0_1 = arith.constant 0 : index
//     %c3 = arith.constant 3 : index
//     %c1 = arith.constant 1 : index
//     scf.for %arg2 = %c0_1 to %c3 step %c1 {
//       scf.for %arg3 = %c0 to %c16 step %c8 {
//         %0 = vector.transfer_read %arg0[%arg2, %arg3], %cst {in_bounds = [true]} : memref<3x19xf32>, vector<8xf32>
//         vector.transfer_write %0, %arg1[%arg2, %arg3] {in_bounds = [true]} : vector<8xf32>, memref<3x19xf32, strided<[32, 1]>>
//       }
//       %1 = vector.transfer_read %arg0[%arg2, %c16], %cst {in_bounds = [true]} : memref<3x19xf32>, vector<3xf32>
//       vector.transfer_write %1, %arg1[%arg2, %c16] {in_bounds = [true]} : vector<3xf32>, memref<3x19xf32, strided<[32, 1]>>
//     }
//     return
//   }
//   func.func @any_length(%arg0: memref<?xi16>, %arg1: memref<?xi16>) {
//     %c0 = arith.constant 0 : index
//     %0 = memref.dim %arg0, %c0 : memref<?xi16>
//     %c16 = arith.constant 16 : index
//     %c0_1 = arith.constant 0 : index
//     %1 = arith.remui %0, %c16 : index
//     %2 = arith.subi %0, %1 : index
//     %c0_i16 = arith.constant 0 : i16
//     scf.for %arg2 = %c0_1 to %2 step %c16 {
//       %3 = vector.transfer_read %arg0[%arg2], %c0_i16 {in_bounds = [true]} : memref<?xi16>, vector<16xi16>
//       vector.transfer_write %3, %arg1[%arg2] {in_bounds = [true]} : vector<16xi16>, memref<?xi16>
//     }
//     %4 = vector.transfer_read %arg0[%2], %c0_i16 : memref<?xi16>, vector<16xi16>
//     vector.transfer_write %4, %arg1[%2] : vector<16xi16>, memref<?xi16>
//     return
//   }
//   func.func @apart(%arg0: memref<8xf32, strided<[2]>>, %arg1: memref<8xf32>) {
//     %c0 = arith.constant 0 : index
//     %c8 = arith.constant 8 : index
//     %c1 = arith.constant 1 : index
//     scf.for %arg2 = %c0 to %c8 step %c1 {
//       %0 = memref.load %arg0[%arg2] : memref<8xf32, strided<[2]>>
//       memref.store %0, %arg1[%arg2] : memref<8xf32>
//     }
//     return
//   }
// }
