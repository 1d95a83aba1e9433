// The forms in which bufferizers leave a program: layouts that are dynamic, and tensors at the borders.

memref.global "private" constant @__constant_2xf32 : memref<2xf32> = dense<[10.0, 20.0]> {alignment = 64 : i64}
memref.global "private" @total : memref<2xf32> = dense<0.0>

// CALL: accumulate --input="2xf32=1 2" --repeat=3 --expected_output="2xf32=2 4" --expected_output="4xf32=0 13 26 0"
func.func @accumulate(%x: tensor<2xf32>) -> (tensor<2xf32>, tensor<4xf32>) {
  %in = bufferization.to_buffer %x read_only : tensor<2xf32> to memref<2xf32, strided<[?], offset: ?>>
  %total = memref.get_global @total : memref<2xf32>
  %old = memref.alloc() {alignment = 64 : i64} : memref<2xf32>
  memref.copy %total, %old : memref<2xf32> to memref<2xf32>
  linalg.add ins(%total, %in : memref<2xf32>, memref<2xf32, strided<[?], offset: ?>>) outs(%total : memref<2xf32>)
  %zero = arith.constant 0.0 : f32
  %padded = memref.alloc() {alignment = 64 : i64} : memref<4xf32>
  linalg.map outs(%padded : memref<4xf32>) (%init: f32) {
    linalg.yield %zero : f32
  }
  %inner = memref.subview %padded[1] [2] [1] : memref<4xf32> to memref<2xf32, strided<[1], offset: 1>>
  %table = memref.get_global @__constant_2xf32 : memref<2xf32>
  linalg.map ins(%total : memref<2xf32>) outs(%inner : memref<2xf32, strided<[1], offset: 1>>) (%element: f32, %init: f32) {
    %i = linalg.index 0 : index
    %entry = memref.load %table[%i] : memref<2xf32>
    %sum = arith.addf %element, %entry : f32
    linalg.yield %sum : f32
  }
  %0 = bufferization.to_tensor %old : memref<2xf32> to tensor<2xf32>
  %1 = bufferization.to_tensor %padded : memref<4xf32> to tensor<4xf32>
  return %0, %1 : tensor<2xf32>, tensor<4xf32>
}

// An argument that is only scratch does not come back.
// CALL: scratch --input="2xf32=1 2"
func.func @scratch(%x: memref<2xf32, strided<[?], offset: ?>> {bufferization.writable = true}) {
  linalg.exp ins(%x : memref<2xf32, strided<[?], offset: ?>>) outs(%x : memref<2xf32, strided<[?], offset: ?>>)
  return
}
