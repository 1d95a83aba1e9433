// RUN: opt --tilery-raise-buffers --canonicalize --cse

memref.global "private" @cache : memref<8x4xf32> = dense<0.0>
memref.global "private" constant @weights : memref<4xf32>

func.func @step(%x: memref<4xf32>, %rows: index, %out: memref<8xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %cache = memref.get_global @cache : memref<8x4xf32>
  %weights = memref.get_global @weights : memref<4xf32>
  scf.for %i = %c0 to %rows step %c1 {
    %row = memref.subview %cache[%i, 0] [1, 4] [1, 1] : memref<8x4xf32> to memref<4xf32, strided<[1], offset: ?>>
    linalg.mul ins(%x, %weights : memref<4xf32>, memref<4xf32>) outs(%row : memref<4xf32, strided<[1], offset: ?>>)
  }
  linalg.matvec ins(%cache, %x : memref<8x4xf32>, memref<4xf32>) outs(%out : memref<8xf32>)
  return
}

// EXPECTED:
// module {
//   util.global private mutable @cache = dense<0.0> : tensor<8x4xf32>
//   util.global private @weights = #flow.parameter.named<"weights"> : tensor<4xf32>
//   func.func @step(%arg0: tensor<4xf32>, %arg1: index, %arg2: tensor<8xf32>) -> tensor<8xf32> {
//     %0 = util.global.load @weights : tensor<4xf32>
//     %1 = util.global.load @cache : tensor<8x4xf32>
//     %c0 = arith.constant 0 : index
//     %c1 = arith.constant 1 : index
//     %2 = scf.for %arg3 = %c0 to %arg1 step %c1 iter_args(%arg4 = %1) -> (tensor<8x4xf32>) {
//       %3 = tensor.empty() : tensor<4xf32>
//       %4 = linalg.mul ins(%arg0, %0 : tensor<4xf32>, tensor<4xf32>) outs(%3 : tensor<4xf32>) -> tensor<4xf32>
//       %6 = flow.tensor.reshape %4 : tensor<4xf32> -> tensor<1x4xf32>
//       %7 = arith.cmpi sge, %arg3, %c0 : index
//       cf.assert %7, "<stdin>:13:5: the slice leaves its tensor along axis 0"
//       %c-1 = arith.constant -1 : index
//       %8 = arith.muli %arg3, %c-1 : index
//       %c7 = arith.constant 7 : index
//       %9 = arith.addi %8, %c7 : index
//       %10 = arith.cmpi sge, %9, %c0 : index
//       cf.assert %10, "<stdin>:13:5: the slice leaves its tensor along axis 0"
//       %11 = tensor.insert_slice %6 into %arg4[%arg3, 0] [1, 4] [1, 1] : tensor<1x4xf32> into tensor<8x4xf32>
//       scf.yield %11 : tensor<8x4xf32>
//     }
//     %12 = linalg.matvec ins(%2, %arg0 : tensor<8x4xf32>, tensor<4xf32>) outs(%arg2 : tensor<8xf32>) -> tensor<8xf32>
//     util.global.store %2, @cache : tensor<8x4xf32>
//     return %12 : tensor<8xf32>
//   }
// }
