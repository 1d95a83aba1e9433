// RUN: opt --tilery-raise-buffer-kernels

func.func @tensors(%i: index) {
  %in = hal.interface.binding.subspan binding(0) : memref<8x4xf32>
  %out = hal.interface.binding.subspan binding(1) : memref<4xf32>
  %row = memref.subview %in[%i, 0] [1, 4] [1, 1] : memref<8x4xf32> to memref<4xf32, strided<[1], offset: ?>>
  %x = iree_codegen.load_from_buffer %row : memref<4xf32, strided<[1], offset: ?>> -> tensor<4xf32>
  %y = linalg.exp ins(%x : tensor<4xf32>) outs(%x : tensor<4xf32>) -> tensor<4xf32>
  iree_codegen.store_to_buffer %y, %out : tensor<4xf32> into memref<4xf32>
  return
}

// The transpose reads what it writes, so it stays.
func.func @buffers() {
  %io = hal.interface.binding.subspan binding(0) : memref<4x4xf32>
  linalg.exp ins(%io : memref<4x4xf32>) outs(%io : memref<4x4xf32>)
  linalg.transpose ins(%io : memref<4x4xf32>) outs(%io : memref<4x4xf32>) permutation = [1, 0]
  return
}

// EXPECTED:
// module {
//   func.func @tensors(%arg0: index) {
//     %0 = hal.interface.binding.subspan binding(0) : !iree_tensor_ext.dispatch.tensor<readwrite:tensor<8x4xf32>>
//     %1 = iree_tensor_ext.dispatch.tensor.load %0, offsets = [%arg0, 0], sizes = [1, 4], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readwrite:tensor<8x4xf32>> -> tensor<4xf32>
//     %2 = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>], iterator_types = ["parallel"]} ins(%1 : tensor<4xf32>) outs(%1 : tensor<4xf32>) {
//     ^bb0(%arg1: f32, %arg2: f32):
//       %3 = math.exp %arg1 : f32
//       linalg.yield %3 : f32
//     } -> tensor<4xf32>
//     %4 = hal.interface.binding.subspan binding(1) : !iree_tensor_ext.dispatch.tensor<readwrite:tensor<4xf32>>
//     iree_tensor_ext.dispatch.tensor.store %2, %4, offsets = [0], sizes = [4], strides = [1] : tensor<4xf32> -> !iree_tensor_ext.dispatch.tensor<readwrite:tensor<4xf32>>
//     return
//   }
//   func.func @buffers() {
//     %0 = hal.interface.binding.subspan binding(0) : memref<4x4xf32>
//     %1 = hal.interface.binding.subspan binding(0) : !iree_tensor_ext.dispatch.tensor<readwrite:tensor<4x4xf32>>
//     %2 = hal.interface.binding.subspan binding(0) : !iree_tensor_ext.dispatch.tensor<readwrite:tensor<4x4xf32>>
//     %3 = hal.interface.binding.subspan binding(0) : !iree_tensor_ext.dispatch.tensor<readwrite:tensor<4x4xf32>>
//     scf.execute_region {
//       %4 = iree_tensor_ext.dispatch.tensor.load %2, offsets = [0, 0], sizes = [4, 4], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readwrite:tensor<4x4xf32>> -> tensor<4x4xf32>
//       %5 = iree_tensor_ext.dispatch.tensor.load %1, offsets = [0, 0], sizes = [4, 4], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readwrite:tensor<4x4xf32>> -> tensor<4x4xf32>
//       %6 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%5 : tensor<4x4xf32>) outs(%4 : tensor<4x4xf32>) {
//       ^bb0(%arg0: f32, %arg1: f32):
//         %7 = math.exp %arg0 : f32
//         linalg.yield %7 : f32
//       } -> tensor<4x4xf32>
//       iree_tensor_ext.dispatch.tensor.store %6, %3, offsets = [0, 0], sizes = [4, 4], strides = [1, 1] : tensor<4x4xf32> -> !iree_tensor_ext.dispatch.tensor<readwrite:tensor<4x4xf32>>
//       scf.yield
//     } {tilery.step}
//     linalg.transpose ins(%0 : memref<4x4xf32>) outs(%0 : memref<4x4xf32>) permutation = [1, 0]
//     return
//   }
// }
