// RUN: opt --iree-codegen-bufferize-copy-only-dispatches

func.func @copies() {
  %in = hal.interface.binding.subspan binding(0) : !iree_tensor_ext.dispatch.tensor<readonly:tensor<8xf32>>
  %all = iree_tensor_ext.dispatch.tensor.load %in, offsets = [0], sizes = [8], strides = [1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<8xf32>> -> tensor<8xf32>
  %part = tensor.extract_slice %all[2] [4] [1] : tensor<8xf32> to tensor<4xf32>
  %out = hal.interface.binding.subspan binding(1) : !iree_tensor_ext.dispatch.tensor<writeonly:tensor<4xf32>>
  iree_tensor_ext.dispatch.tensor.store %part, %out, offsets = [0], sizes = [4], strides = [1] : tensor<4xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<4xf32>>
  return
}

// A copy could overwrite what it has yet to read.
func.func @shifts() {
  %io = hal.interface.binding.subspan binding(0) : memref<8xf32>
  %all = iree_codegen.load_from_buffer %io : memref<8xf32> -> tensor<8xf32>
  %part = tensor.extract_slice %all[0] [7] [1] : tensor<8xf32> to tensor<7xf32>
  %end = memref.subview %io[1] [7] [1] : memref<8xf32> to memref<7xf32, strided<[1], offset: 1>>
  iree_codegen.store_to_buffer %part, %end : tensor<7xf32> into memref<7xf32, strided<[1], offset: 1>>
  return
}

// EXPECTED:
// module {
//   func.func @copies() {
//     %0 = hal.interface.binding.subspan binding(0) : memref<8xf32>
//     %1 = hal.interface.binding.subspan binding(1) : memref<4xf32>
//     %2 = memref.subview %0[2] [4] [1] : memref<8xf32> to memref<4xf32, strided<[1], offset: 2>>
//     memref.copy %2, %1 : memref<4xf32, strided<[1], offset: 2>> to memref<4xf32>
//     return
//   }
//   func.func @shifts() {
//     %0 = hal.interface.binding.subspan binding(0) : memref<8xf32>
//     %1 = iree_codegen.load_from_buffer %0 : memref<8xf32> -> tensor<8xf32>
//     %2 = tensor.extract_slice %1[0] [7] [1] : tensor<8xf32> to tensor<7xf32>
//     %3 = memref.subview %0[1] [7] [1] : memref<8xf32> to memref<7xf32, strided<[1], offset: 1>>
//     iree_codegen.store_to_buffer %2, %3 : tensor<7xf32> into memref<7xf32, strided<[1], offset: 1>>
//     return
//   }
// }
