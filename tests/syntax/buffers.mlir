// RUN: opt --canonicalize --cse

memref.global "private" constant @table : memref<2xf32> = dense<[1.0, 2.0]> {alignment = 64 : i64}
memref.global "public" @undefined : memref<2xf32> = uninitialized
memref.global @declared : memref<i32>

// Ops that are pure on tensors write to memrefs, so none is removed or merged.
func.func @linalg(%x: f32, %a: memref<4x4xf32>, %b: memref<4x4xf32>, %v: memref<4xf32>) {
  linalg.fill ins(%x : f32) outs(%b : memref<4x4xf32>)
  linalg.matmul ins(%a, %a : memref<4x4xf32>, memref<4x4xf32>) outs(%b : memref<4x4xf32>)
  linalg.fill ins(%x : f32) outs(%b : memref<4x4xf32>)
  linalg.reduce { arith.addf } ins(%a : memref<4x4xf32>) outs(%v : memref<4xf32>) dimensions = [1]
  linalg.broadcast ins(%v : memref<4xf32>) outs(%a : memref<4x4xf32>) dimensions = [0]
  linalg.softmax dimension(1) ins(%a : memref<4x4xf32>) outs(%b : memref<4x4xf32>)
  return
}

func.func @views(%m: memref<4x?xf32>, %i: index, %shape: memref<1xindex>) -> (memref<?xf32>, index, index) {
  %row = memref.subview %m[%i, 0] [1, 4] [1, 2] : memref<4x?xf32> to memref<4xf32, strided<[2], offset: ?>>
  %square = memref.expand_shape %row [[0, 1]] output_shape [2, 2] : memref<4xf32, strided<[2], offset: ?>> into memref<2x2xf32, strided<[4, 2], offset: ?>>
  %turned = memref.transpose %square (i, j) -> (j, i) : memref<2x2xf32, strided<[4, 2], offset: ?>> to memref<2x2xf32, strided<[2, 4], offset: ?>>
  %new = memref.alloc(%i) : memref<?x2xf32>
  memref.copy %turned, %new : memref<2x2xf32, strided<[2, 4], offset: ?>> to memref<?x2xf32>
  %flat = memref.collapse_shape %new [[0, 1]] : memref<?x2xf32> into memref<?xf32>
  %table = memref.get_global @table : memref<2xf32>
  %any = memref.cast %table : memref<2xf32> to memref<?xf32>
  %same = memref.reshape %any(%shape) : (memref<?xf32>, memref<1xindex>) -> memref<?xf32>
  %size = memref.dim %flat, %i : memref<?xf32>
  %rank = memref.rank %flat : memref<?xf32>
  memref.dealloc %new : memref<?x2xf32>
  return %same, %size, %rank : memref<?xf32>, index, index
}

func.func @borders(%m: memref<?xf32>, %n: index) -> memref<?xf32> {
  %held = bufferization.to_tensor %m restrict writable : memref<?xf32> to tensor<?xf32>
  %room = bufferization.alloc_tensor(%n) : tensor<?xf32>
  %copy = bufferization.alloc_tensor() copy(%held) : tensor<?xf32>
  %placed = bufferization.materialize_in_destination %copy in %room : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  bufferization.materialize_in_destination %placed in restrict writable %m : (tensor<?xf32>, memref<?xf32>) -> ()
  bufferization.dealloc_tensor %copy : tensor<?xf32>
  %buffer = bufferization.to_buffer %placed read_only : tensor<?xf32> to memref<?xf32>
  %clone = bufferization.clone %buffer : memref<?xf32> to memref<?xf32>
  return %clone : memref<?xf32>
}

// EXPECTED:
// module {
//   memref.global "private" constant @table : memref<2xf32> = dense<[1.0, 2.0]> {alignment = 64 : i64}
//   memref.global "public" @undefined : memref<2xf32> = uninitialized
//   memref.global @declared : memref<i32>
//   func.func @linalg(%arg0: f32, %arg1: memref<4x4xf32>, %arg2: memref<4x4xf32>, %arg3: memref<4xf32>) {
//     linalg.fill ins(%arg0 : f32) outs(%arg2 : memref<4x4xf32>)
//     linalg.matmul ins(%arg1, %arg1 : memref<4x4xf32>, memref<4x4xf32>) outs(%arg2 : memref<4x4xf32>)
//     linalg.fill ins(%arg0 : f32) outs(%arg2 : memref<4x4xf32>)
//     linalg.reduce ins(%arg1 : memref<4x4xf32>) outs(%arg3 : memref<4xf32>) dimensions = [1] (%arg11: f32, %arg12: f32) {
//       %2 = arith.addf %arg12, %arg11 : f32
//       linalg.yield %2 : f32
//     }
//     linalg.broadcast ins(%arg3 : memref<4xf32>) outs(%arg1 : memref<4x4xf32>) dimensions = [0]
//     linalg.softmax dimension(1) ins(%arg1 : memref<4x4xf32>) outs(%arg2 : memref<4x4xf32>)
//     return
//   }
//   func.func @views(%arg0: memref<4x?xf32>, %arg1: index, %arg2: memref<1xindex>) -> (memref<?xf32>, index, index) {
//     %0 = memref.subview %arg0[%arg1, 0] [1, 4] [1, 2] : memref<4x?xf32> to memref<4xf32, strided<[2], offset: ?>>
//     %1 = memref.expand_shape %0 [[0, 1]] output_shape [2, 2] : memref<4xf32, strided<[2], offset: ?>> into memref<2x2xf32, strided<[4, 2], offset: ?>>
//     %2 = memref.transpose %1 (d0, d1) -> (d1, d0) : memref<2x2xf32, strided<[4, 2], offset: ?>> to memref<2x2xf32, strided<[2, 4], offset: ?>>
//     %3 = memref.alloc(%arg1) : memref<?x2xf32>
//     memref.copy %2, %3 : memref<2x2xf32, strided<[2, 4], offset: ?>> to memref<?x2xf32>
//     %4 = memref.collapse_shape %3 [[0, 1]] : memref<?x2xf32> into memref<?xf32>
//     %5 = memref.get_global @table : memref<2xf32>
//     %6 = memref.cast %5 : memref<2xf32> to memref<?xf32>
//     %7 = memref.reshape %6(%arg2) : (memref<?xf32>, memref<1xindex>) -> memref<?xf32>
//     %8 = memref.dim %4, %arg1 : memref<?xf32>
//     %9 = memref.rank %4 : memref<?xf32>
//     memref.dealloc %3 : memref<?x2xf32>
//     return %7, %8, %9 : memref<?xf32>, index, index
//   }
//   func.func @borders(%arg0: memref<?xf32>, %arg1: index) -> memref<?xf32> {
//     %0 = bufferization.to_tensor %arg0 restrict writable : memref<?xf32> to tensor<?xf32>
//     %1 = bufferization.alloc_tensor(%arg1) : tensor<?xf32>
//     %2 = bufferization.alloc_tensor() copy(%0) : tensor<?xf32>
//     %3 = bufferization.materialize_in_destination %2 in %1 : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
//     bufferization.materialize_in_destination %3 in restrict writable %arg0 : (tensor<?xf32>, memref<?xf32>) -> ()
//     bufferization.dealloc_tensor %2 : tensor<?xf32>
//     %4 = bufferization.to_buffer %3 read_only : tensor<?xf32> to memref<?xf32>
//     %5 = bufferization.clone %4 : memref<?xf32> to memref<?xf32>
//     return %5 : memref<?xf32>
//   }
// }
