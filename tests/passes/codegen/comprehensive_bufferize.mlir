// RUN: opt --iree-codegen-iree-comprehensive-bufferize

// The product is summed where it is stored.
func.func @into_result(%row: index) {
  %in = hal.interface.binding.subspan binding(0) : memref<4x4xf32>
  %x = iree_codegen.load_from_buffer %in : memref<4x4xf32> -> tensor<4x4xf32>
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : tensor<4x4xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : tensor<4x4xf32>) -> tensor<4x4xf32>
  %square = linalg.matmul ins(%x, %x : tensor<4x4xf32>, tensor<4x4xf32>) outs(%zeros : tensor<4x4xf32>) -> tensor<4x4xf32>
  %out = hal.interface.binding.subspan binding(1) : !iree_tensor_ext.dispatch.tensor<writeonly:tensor<8x8xf32>>
  iree_tensor_ext.dispatch.tensor.store %square, %out, offsets = [%row, 0], sizes = [4, 4], strides = [1, 1] : tensor<4x4xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<8x8xf32>>
  return
}

func.func @in_place(%n: index) {
  %io = hal.interface.binding.subspan binding(0) : memref<?xf32>{%n}
  %x = iree_codegen.load_from_buffer %io : memref<?xf32> -> tensor<?xf32>
  %y = iree_codegen.ukernel.generic "negate" outs(%x : tensor<?xf32>) (%n : index) -> tensor<?xf32>
  iree_codegen.store_to_buffer %y, %io : tensor<?xf32> into memref<?xf32>
  return
}

// The transpose would overwrite what it has yet to read, so it reads a copy.
func.func @through_local_memory() {
  %io = hal.interface.binding.subspan binding(0) : memref<4x4xf32>
  %x = iree_codegen.load_from_buffer %io : memref<4x4xf32> -> tensor<4x4xf32>
  %empty = tensor.empty() : tensor<4x4xf32>
  %y = linalg.transpose ins(%x : tensor<4x4xf32>) outs(%empty : tensor<4x4xf32>) permutation = [1, 0]
  iree_codegen.store_to_buffer %y, %io : tensor<4x4xf32> into memref<4x4xf32>
  return
}

func.func @tiles(%n: index) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %one = arith.constant 1.0 : f32
  %empty = tensor.empty(%n) : tensor<?xf32>
  %all = scf.for %i = %c0 to %n step %c4 iter_args(%done = %empty) -> tensor<?xf32> {
    %tile = tensor.extract_slice %done[%i] [4] [1] : tensor<?xf32> to tensor<4xf32>
    %ones = linalg.fill ins(%one : f32) outs(%tile : tensor<4xf32>) -> tensor<4xf32>
    %next = tensor.insert_slice %ones into %done[%i] [4] [1] : tensor<4xf32> into tensor<?xf32>
    scf.yield %next : tensor<?xf32>
  }
  %out = hal.interface.binding.subspan binding(0) : memref<?xf32>{%n}
  iree_codegen.store_to_buffer %all, %out : tensor<?xf32> into memref<?xf32>
  return
}

func.func @reshape(%n: index) {
  %in = hal.interface.binding.subspan binding(0) : memref<?x6xf32>{%n}
  %x = iree_codegen.load_from_buffer %in : memref<?x6xf32> -> tensor<?x6xf32>
  %y = flow.tensor.reshape %x : tensor<?x6xf32>{%n} -> tensor<3x?x2xf32>{%n}
  %out = hal.interface.binding.subspan binding(1) : memref<3x?x2xf32>{%n}
  iree_codegen.store_to_buffer %y, %out : tensor<3x?x2xf32> into memref<3x?x2xf32>
  return
}

// EXPECTED:
// module {
//   func.func @into_result(%arg0: index) {
//     %0 = hal.interface.binding.subspan binding(0) : memref<4x4xf32>
//     %cst = arith.constant 0.0 : f32
//     %1 = hal.interface.binding.subspan binding(1) : memref<8x8xf32>
//     %2 = memref.subview %1[%arg0, 0] [4, 4] [1, 1] : memref<8x8xf32> to memref<4x4xf32, strided<[8, 1], offset: ?>>
//     linalg.fill ins(%cst : f32) outs(%2 : memref<4x4xf32, strided<[8, 1], offset: ?>>)
//     linalg.matmul ins(%0, %0 : memref<4x4xf32>, memref<4x4xf32>) outs(%2 : memref<4x4xf32, strided<[8, 1], offset: ?>>)
//     return
//   }
//   func.func @in_place(%arg0: index) {
//     %0 = hal.interface.binding.subspan binding(0) : memref<?xf32>{%arg0}
//     iree_codegen.ukernel.generic "negate" outs(%0 : memref<?xf32>) (%arg0 : index)
//     return
//   }
//   func.func @through_local_memory() {
//     %0 = hal.interface.binding.subspan binding(0) : memref<4x4xf32>
//     %1 = memref.alloc() {alignment = 64 : i64} : memref<4x4xf32>
//     memref.copy %0, %1 : memref<4x4xf32> to memref<4x4xf32>
//     linalg.transpose ins(%1 : memref<4x4xf32>) outs(%0 : memref<4x4xf32>) permutation = [1, 0]
//     return
//   }
//   func.func @tiles(%arg0: index) {
//     %c0 = arith.constant 0 : index
//     %c4 = arith.constant 4 : index
//     %cst = arith.constant 1.0 : f32
//     %0 = hal.interface.binding.subspan binding(0) : memref<?xf32>{%arg0}
//     scf.for %arg1 = %c0 to %arg0 step %c4 {
//       %1 = memref.subview %0[%arg1] [4] [1] : memref<?xf32> to memref<4xf32, strided<[1], offset: ?>>
//       linalg.fill ins(%cst : f32) outs(%1 : memref<4xf32, strided<[1], offset: ?>>)
//     }
//     return
//   }
//   func.func @reshape(%arg0: index) {
//     %0 = hal.interface.binding.subspan binding(0) : memref<?x6xf32>{%arg0}
//     %1 = memref.collapse_shape %0 [[0, 1]] : memref<?x6xf32> into memref<?xf32>
//     %2 = memref.expand_shape %1 [[0, 1, 2]] output_shape [3, %arg0, 2] : memref<?xf32> into memref<3x?x2xf32>
//     %3 = hal.interface.binding.subspan binding(1) : memref<3x?x2xf32>{%arg0}
//     memref.copy %2, %3 : memref<3x?x2xf32> to memref<3x?x2xf32>
//     return
//   }
// }
