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
