// RUN: opt --tilery-small-loops-to-kernels --canonicalize --cse
func.func @shifts(%x: tensor<100xf32>, %n: index, %is_allowed: i1) -> tensor<100xf32> {
  %c1 = arith.constant 1 : index
  %0 = scf.for %i = %c1 to %n step %c1 iter_args(%old = %x) -> tensor<100xf32> {
    cf.assert %is_allowed, "it is not allowed"
    %pair = tensor.extract_slice %old[%i] [2] [1] : tensor<100xf32> to tensor<2xf32>
    %new = tensor.insert_slice %pair into %old[0] [2] [50] : tensor<2xf32> into tensor<100xf32>
    scf.yield %new : tensor<100xf32>
  }
  return %0 : tensor<100xf32>
}

func.func @too_much_work(%x: tensor<1000xf32>, %n: index) -> tensor<1000xf32> {
  %c1 = arith.constant 1 : index
  %0 = scf.for %i = %c1 to %n step %c1 iter_args(%old = %x) -> tensor<1000xf32> {
    %part = tensor.extract_slice %old[%i] [200] [1] : tensor<1000xf32> to tensor<200xf32>
    %new = tensor.insert_slice %part into %old[0] [200] [1] : tensor<200xf32> into tensor<1000xf32>
    scf.yield %new : tensor<1000xf32>
  }
  return %0 : tensor<1000xf32>
}

// EXPECTED:
// module {
//   func.func @shifts(%arg0: tensor<100xf32>, %arg1: index, %arg2: i1) -> tensor<100xf32> {
//     %c1 = arith.constant 1 : index
//     %0 = tensor.empty() : tensor<i32>
//     %1:2 = tilery.serial outs(%arg0, %0 : tensor<100xf32>, tensor<i32>) {
//       %c0_i32 = arith.constant 0 : i32
//       %c0 = arith.constant 0 : index
//       tilery.serial.store %c0_i32, 1[%c0] : i32
//       %2 = scf.while (%arg3 = %c1) : (index) -> index {
//         %3 = arith.cmpi slt, %arg3, %arg1 : index
//         %4 = tilery.serial.load 1[%c0] : i32
//         %5 = arith.cmpi eq, %4, %c0_i32 : i32
//         %6 = arith.andi %3, %5 : i1
//         scf.condition(%6) %arg3 : index
//       } do {
//       ^bb0(%arg4: index):
//         scf.if %arg2 {
//         } else {
//           %7 = tilery.serial.load 1[%c0] : i32
//           %8 = arith.cmpi eq, %7, %c0_i32 : i32
//           %c1_i32 = arith.constant 1 : i32
//           %9 = arith.select %8, %c1_i32, %7 : i32
//           tilery.serial.store %9, 1[%c0] : i32
//         }
//         %10 = tilery.serial.load 0[%arg4] : f32
//         %c1_1 = arith.constant 1 : index
//         %11 = arith.addi %arg4, %c1_1 : index
//         %12 = tilery.serial.load 0[%11] : f32
//         tilery.serial.store %10, 0[%c0] : f32
//         %c50 = arith.constant 50 : index
//         tilery.serial.store %12, 0[%c50] : f32
//         %13 = arith.addi %arg4, %c1 : index
//         scf.yield %13 : index
//       }
//       iree_linalg_ext.yield
//     } -> tensor<100xf32>, tensor<i32>
//     %14 = tensor.extract %1#1[] : tensor<i32>
//     %c1_i32_1 = arith.constant 1 : i32
//     %15 = arith.cmpi ne, %14, %c1_i32_1 : i32
//     cf.assert %15, "it is not allowed"
//     return %1#0 : tensor<100xf32>
//   }
//   func.func @too_much_work(%arg0: tensor<1000xf32>, %arg1: index) -> tensor<1000xf32> {
//     %c1 = arith.constant 1 : index
//     %0 = scf.for %arg2 = %c1 to %arg1 step %c1 iter_args(%arg3 = %arg0) -> (tensor<1000xf32>) {
//       %1 = tensor.extract_slice %arg3[%arg2] [200] [1] : tensor<1000xf32> to tensor<200xf32>
//       %2 = tensor.insert_slice %1 into %arg3[0] [200] [1] : tensor<200xf32> into tensor<1000xf32>
//       scf.yield %2 : tensor<1000xf32>
//     }
//     return %0 : tensor<1000xf32>
//   }
// }
