// RUN: opt --convert-linalg-to-loops

func.func @ops(%a: memref<?x4xf32>, %x: memref<4xf32>, %y: memref<?xf32>, %z: memref<?xf32>) {
  linalg.matvec ins(%a, %x : memref<?x4xf32>, memref<4xf32>) outs(%y : memref<?xf32>)
  linalg.copy ins(%y : memref<?xf32>) outs(%z : memref<?xf32>)
  return
}

// EXPECTED:
// module {
//   func.func @ops(%arg0: memref<?x4xf32>, %arg1: memref<4xf32>, %arg2: memref<?xf32>, %arg3: memref<?xf32>) {
//     %c0 = arith.constant 0 : index
//     %0 = memref.dim %arg2, %c0 : memref<?xf32>
//     %c0_1 = arith.constant 0 : index
//     %c1 = arith.constant 1 : index
//     scf.for %arg4 = %c0_1 to %0 step %c1 {
//       %c0_2 = arith.constant 0 : index
//       %c4 = arith.constant 4 : index
//       %c1_1 = arith.constant 1 : index
//       scf.for %arg5 = %c0_2 to %c4 step %c1_1 {
//         %1 = memref.load %arg0[%arg4, %arg5] : memref<?x4xf32>
//         %2 = memref.load %arg1[%arg5] : memref<4xf32>
//         %3 = memref.load %arg2[%arg4] : memref<?xf32>
//         %4 = arith.mulf %1, %2 : f32
//         %5 = arith.addf %3, %4 : f32
//         memref.store %5, %arg2[%arg4] : memref<?xf32>
//       }
//     }
//     memref.copy %arg2, %arg3 : memref<?xf32> to memref<?xf32>
//     return
//   }
// }
