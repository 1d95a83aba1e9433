// RUN: opt --iree-codegen-bufferize-dispatch-tensor-load-store

// A slice becomes a subview, and a whole tensor needs none.
func.func @row(%n: index, %i: index) {
  %in = hal.interface.binding.subspan binding(0) : !iree_tensor_ext.dispatch.tensor<readonly:tensor<?x8xf32>>{%n}
  %row = iree_tensor_ext.dispatch.tensor.load %in, offsets = [%i, 0], sizes = [1, 4], strides = [1, 2] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<?x8xf32>>{%n} -> tensor<4xf32>
  %out = hal.interface.binding.subspan binding(1) : !iree_tensor_ext.dispatch.tensor<writeonly:tensor<4xf32>>
  iree_tensor_ext.dispatch.tensor.store %row, %out, offsets = [0], sizes = [4], strides = [1] : tensor<4xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<4xf32>>
  return
}

// EXPECTED:
// module {
//   func.func @row(%arg0: index, %arg1: index) {
//     %0 = hal.interface.binding.subspan binding(0) : memref<?x8xf32>{%arg0}
//     %1 = memref.subview %0[%arg1, 0] [1, 4] [1, 2] : memref<?x8xf32> to memref<4xf32, strided<[2], offset: ?>>
//     %2 = iree_codegen.load_from_buffer %1 : memref<4xf32, strided<[2], offset: ?>> -> tensor<4xf32>
//     %3 = hal.interface.binding.subspan binding(1) : memref<4xf32>
//     iree_codegen.store_to_buffer %2, %3 : tensor<4xf32> into memref<4xf32>
//     return
//   }
// }
