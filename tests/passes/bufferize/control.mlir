// RUN: opt --one-shot-bufferize="bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map buffer-alignment=0"

// Each tile is updated where it lies.
func.func @tiles(%m: tensor<?x4xf32>, %x: tensor<4xf32>, %rows: index) -> tensor<?x4xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %all = scf.for %i = %c0 to %rows step %c1 iter_args(%so_far = %m) -> tensor<?x4xf32> {
    %row = tensor.extract_slice %so_far[%i, 0] [1, 4] [1, 1] : tensor<?x4xf32> to tensor<4xf32>
    %sum = linalg.add ins(%row, %x : tensor<4xf32>, tensor<4xf32>) outs(%row : tensor<4xf32>) -> tensor<4xf32>
    %next = tensor.insert_slice %sum into %so_far[%i, 0] [1, 4] [1, 1] : tensor<4xf32> into tensor<?x4xf32>
    scf.yield %next : tensor<?x4xf32>
  }
  return %all : tensor<?x4xf32>
}

// Two buffers that take turns stay apart. The one that is read later is copied once, before the loop.
func.func @turns(%a: tensor<2x2xf32>, %b: tensor<2x2xf32>, %trips: index) -> (tensor<2x2xf32>, tensor<2x2xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %last:2 = scf.for %i = %c0 to %trips step %c1 iter_args(%from = %a, %to = %b) -> (tensor<2x2xf32>, tensor<2x2xf32>) {
    %turned = linalg.transpose ins(%from : tensor<2x2xf32>) outs(%to : tensor<2x2xf32>) permutation = [1, 0]
    scf.yield %turned, %from : tensor<2x2xf32>, tensor<2x2xf32>
  }
  return %last#0, %a : tensor<2x2xf32>, tensor<2x2xf32>
}

// The branch that reads the old value is not the one that writes.
func.func @branches(%t: tensor<4xf32>, %x: f32, %i: index, %c: i1) -> tensor<4xf32> {
  %either = scf.if %c -> tensor<4xf32> {
    %new = tensor.insert %x into %t[%i] : tensor<4xf32>
    scf.yield %new : tensor<4xf32>
  } else {
    scf.yield %t : tensor<4xf32>
  }
  return %either : tensor<4xf32>
}

// The callee writes its argument, which the first call must therefore copy and the second need not.
func.func @calls(%t: tensor<4xf32>, %x: f32, %i: index, %c: i1) -> (tensor<4xf32>, tensor<4xf32>) {
  %0 = call @branches(%t, %x, %i, %c) : (tensor<4xf32>, f32, index, i1) -> tensor<4xf32>
  %1 = call @branches(%t, %x, %i, %c) : (tensor<4xf32>, f32, index, i1) -> tensor<4xf32>
  return %0, %1 : tensor<4xf32>, tensor<4xf32>
}

// Whole rows can be merged where they lie, and columns cannot.
func.func @layouts(%m: tensor<4x4xf32> {bufferization.writable = false}, %i: index) -> (f32, f32) {
  %rows = tensor.extract_slice %m[%i, 0] [2, 4] [1, 1] : tensor<4x4xf32> to tensor<2x4xf32>
  %columns = tensor.extract_slice %m[0, 1] [4, 2] [1, 1] : tensor<4x4xf32> to tensor<4x2xf32>
  %flat_rows = tensor.collapse_shape %rows [[0, 1]] : tensor<2x4xf32> into tensor<8xf32>
  %flat_columns = tensor.collapse_shape %columns [[0, 1]] : tensor<4x2xf32> into tensor<8xf32>
  %0 = tensor.extract %flat_rows[%i] : tensor<8xf32>
  %1 = tensor.extract %flat_columns[%i] : tensor<8xf32>
  return %0, %1 : f32, f32
}

// EXPECTED:
// module {
//   func.func @tiles(%arg0: memref<?x4xf32>, %arg1: memref<4xf32>, %arg2: index) -> memref<?x4xf32> {
//     %c0 = arith.constant 0 : index
//     %c1 = arith.constant 1 : index
//     %0 = scf.for %arg3 = %c0 to %arg2 step %c1 iter_args(%arg4 = %arg0) -> (memref<?x4xf32>) {
//       %1 = memref.subview %arg4[%arg3, 0] [1, 4] [1, 1] : memref<?x4xf32> to memref<4xf32, strided<[1], offset: ?>>
//       linalg.add ins(%1, %arg1 : memref<4xf32, strided<[1], offset: ?>>, memref<4xf32>) outs(%1 : memref<4xf32, strided<[1], offset: ?>>)
//       scf.yield %arg4 : memref<?x4xf32>
//     }
//     return %0 : memref<?x4xf32>
//   }
//   func.func @turns(%arg0: memref<2x2xf32>, %arg1: memref<2x2xf32>, %arg2: index) -> (memref<2x2xf32>, memref<2x2xf32>) {
//     %c0 = arith.constant 0 : index
//     %c1 = arith.constant 1 : index
//     %0 = memref.alloc() : memref<2x2xf32>
//     memref.copy %arg0, %0 : memref<2x2xf32> to memref<2x2xf32>
//     %1:2 = scf.for %arg3 = %c0 to %arg2 step %c1 iter_args(%arg4 = %0, %arg5 = %arg1) -> (memref<2x2xf32>, memref<2x2xf32>) {
//       linalg.transpose ins(%arg4 : memref<2x2xf32>) outs(%arg5 : memref<2x2xf32>) permutation = [1, 0]
//       scf.yield %arg5, %arg4 : memref<2x2xf32>, memref<2x2xf32>
//     }
//     return %1#0, %arg0 : memref<2x2xf32>, memref<2x2xf32>
//   }
//   func.func @branches(%arg0: memref<4xf32>, %arg1: f32, %arg2: index, %arg3: i1) -> memref<4xf32> {
//     %0 = scf.if %arg3 -> (memref<4xf32>) {
//       memref.store %arg1, %arg0[%arg2] : memref<4xf32>
//       scf.yield %arg0 : memref<4xf32>
//     } else {
//       scf.yield %arg0 : memref<4xf32>
//     }
//     return %0 : memref<4xf32>
//   }
//   func.func @calls(%arg0: memref<4xf32>, %arg1: f32, %arg2: index, %arg3: i1) -> (memref<4xf32>, memref<4xf32>) {
//     %0 = memref.alloc() : memref<4xf32>
//     memref.copy %arg0, %0 : memref<4xf32> to memref<4xf32>
//     %1 = call @branches(%0, %arg1, %arg2, %arg3) : (memref<4xf32>, f32, index, i1) -> memref<4xf32>
//     %2 = call @branches(%arg0, %arg1, %arg2, %arg3) : (memref<4xf32>, f32, index, i1) -> memref<4xf32>
//     return %1, %2 : memref<4xf32>, memref<4xf32>
//   }
//   func.func @layouts(%arg0: memref<4x4xf32> {bufferization.writable = false}, %arg1: index) -> (f32, f32) {
//     %0 = memref.subview %arg0[%arg1, 0] [2, 4] [1, 1] : memref<4x4xf32> to memref<2x4xf32, strided<[4, 1], offset: ?>>
//     %1 = memref.subview %arg0[0, 1] [4, 2] [1, 1] : memref<4x4xf32> to memref<4x2xf32, strided<[4, 1], offset: 1>>
//     %2 = memref.collapse_shape %0 [[0, 1]] : memref<2x4xf32, strided<[4, 1], offset: ?>> into memref<8xf32, strided<[1], offset: ?>>
//     %3 = memref.alloc() : memref<4x2xf32>
//     memref.copy %1, %3 : memref<4x2xf32, strided<[4, 1], offset: 1>> to memref<4x2xf32>
//     %4 = memref.collapse_shape %3 [[0, 1]] : memref<4x2xf32> into memref<8xf32>
//     %5 = memref.load %2[%arg1] : memref<8xf32, strided<[1], offset: ?>>
//     %6 = memref.load %4[%arg1] : memref<8xf32>
//     return %5, %6 : f32, f32
//   }
// }
