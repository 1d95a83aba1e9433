// RUN: opt --one-shot-bufferize=allow-unknown-ops --allow-unregistered-dialect

// Signatures and unknown ops keep their tensors, whose buffers are never written.
func.func @borders(%t: tensor<?xf32>, %x: f32, %i: index) -> tensor<?xf32> {
  %0 = tensor.insert %x into %t[%i] : tensor<?xf32>
  %1 = "other.op"(%0, %t) : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  %2 = linalg.fill ins(%x : f32) outs(%1 : tensor<?xf32>) -> tensor<?xf32>
  %3 = tensor.pad %2 low[%i] high[1] {
  ^bb0(%at: index):
    %table = arith.constant dense<[1.0, 2.0]> : tensor<2xf32>
    %entry = tensor.extract %table[%at] : tensor<2xf32>
    tensor.yield %entry : f32
  } : tensor<?xf32> to tensor<?xf32>
  return %3 : tensor<?xf32>
}

func.func @handed_over(%m: memref<2xf32>, %other: memref<2xf32>, %x: f32, %i: index) {
  %own = bufferization.to_tensor %m restrict writable : memref<2xf32> to tensor<2xf32>
  %new = tensor.insert %x into %own[%i] : tensor<2xf32>
  bufferization.materialize_in_destination %new in writable %other : (tensor<2xf32>, memref<2xf32>) -> ()
  return
}

// EXPECTED:
// module {
//   memref.global "private" constant @__constant_2xf32 : memref<2xf32> = dense<[1.0, 2.0]> {alignment = 64 : i64}
//   func.func @borders(%arg0: tensor<?xf32>, %arg1: f32, %arg2: index) -> tensor<?xf32> {
//     %0 = bufferization.to_buffer %arg0 read_only : tensor<?xf32> to memref<?xf32, strided<[?], offset: ?>>
//     %c0 = arith.constant 0 : index
//     %1 = memref.dim %0, %c0 : memref<?xf32, strided<[?], offset: ?>>
//     %2 = memref.alloc(%1) {alignment = 64 : i64} : memref<?xf32>
//     memref.copy %0, %2 : memref<?xf32, strided<[?], offset: ?>> to memref<?xf32>
//     memref.store %arg1, %2[%arg2] : memref<?xf32>
//     %3 = bufferization.to_tensor %2 : memref<?xf32> to tensor<?xf32>
//     %4 = "other.op"(%3, %arg0) : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
//     %5 = bufferization.to_buffer %4 read_only : tensor<?xf32> to memref<?xf32, strided<[?], offset: ?>>
//     %c0_1 = arith.constant 0 : index
//     %6 = memref.dim %5, %c0_1 : memref<?xf32, strided<[?], offset: ?>>
//     %7 = memref.alloc(%6) {alignment = 64 : i64} : memref<?xf32>
//     linalg.fill ins(%arg1 : f32) outs(%7 : memref<?xf32>)
//     %8 = memref.get_global @__constant_2xf32 : memref<2xf32>
//     %c0_2 = arith.constant 0 : index
//     %9 = memref.dim %7, %c0_2 : memref<?xf32>
//     %10 = arith.addi %arg2, %9 : index
//     %c1 = arith.constant 1 : index
//     %11 = arith.addi %10, %c1 : index
//     %12 = memref.alloc(%11) {alignment = 64 : i64} : memref<?xf32>
//     linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>], iterator_types = ["parallel"]} outs(%12 : memref<?xf32>) {
//     ^bb0(%arg5: f32):
//       %13 = linalg.index 0 : index
//       %14 = memref.load %8[%13] : memref<2xf32>
//       linalg.yield %14 : f32
//     }
//     %15 = memref.subview %12[%arg2] [%9] [1] : memref<?xf32> to memref<?xf32, strided<[1], offset: ?>>
//     memref.copy %7, %15 : memref<?xf32> to memref<?xf32, strided<[1], offset: ?>>
//     %16 = bufferization.to_tensor %12 : memref<?xf32> to tensor<?xf32>
//     return %16 : tensor<?xf32>
//   }
//   func.func @handed_over(%arg0: memref<2xf32>, %arg1: memref<2xf32>, %arg2: f32, %arg3: index) {
//     memref.store %arg2, %arg0[%arg3] : memref<2xf32>
//     memref.copy %arg0, %arg1 : memref<2xf32> to memref<2xf32>
//     return
//   }
// }
