// RUN: opt --split-input-file --verify-diagnostics

// expected-error @below {{needs a memref of a static shape, but has memref<?xf32>}}
memref.global @dynamic : memref<?xf32>
// expected-error @below {{must be public, private or nested}}
memref.global "hidden" @hidden : memref<f32>

func.func @f(%m: memref<4x4xf32>, %gaps: memref<2x2xf32, strided<[4, 1]>>, %t: tensor<4xf32>, %v: memref<4xf32>, %shape: memref<1xindex>) {
  // expected-error @below {{gives memref<2x2xf32, strided<[4, 1], offset: 5>>, not memref<2x2xf32>}}
  %0 = memref.subview %m[1, 1] [2, 2] [1, 1] : memref<4x4xf32> to memref<2x2xf32>
  // expected-error @below {{runs out of memref<4x4xf32> along axis 0}}
  %1 = memref.subview %m[3, 0] [2, 4] [1, 1] : memref<4x4xf32> to memref<2x4xf32, strided<[4, 1], offset: 12>>
  // expected-error @below {{cannot turn memref<2x2xf32, strided<[4, 1]>> into memref<2x2xf32>}}
  %2 = memref.cast %gaps : memref<2x2xf32, strided<[4, 1]>> to memref<2x2xf32>
  // expected-error @below {{that have gaps between them}}
  %3 = memref.collapse_shape %gaps [[0, 1]] : memref<2x2xf32, strided<[4, 1]>> into memref<4xf32>
  // expected-error @below {{to have size 6}}
  %4 = memref.expand_shape %v [[0, 1]] output_shape [2, 3] : memref<4xf32> into memref<2x3xf32>
  // expected-error @below {{needs buffers with the identity layout}}
  %5 = memref.reshape %gaps(%shape) : (memref<2x2xf32, strided<[4, 1]>>, memref<1xindex>) -> memref<4xf32>
  // expected-error @below {{gives memref<4x4xf32, strided<[1, 4]>>}}
  %6 = memref.transpose %m (i, j) -> (j, i) : memref<4x4xf32> to memref<4x4xf32>
  // expected-error @below {{to have one shape and element}}
  memref.copy %m, %v : memref<4x4xf32> to memref<4xf32>
  // expected-error @below {{cannot turn memref<4xf32> into tensor<?xf32>}}
  %7 = bufferization.to_tensor %v : memref<4xf32> to tensor<?xf32>
  // expected-error @below {{cannot turn tensor<4xf32> into memref<4xi32>}}
  %8 = bufferization.to_buffer %t : tensor<4xf32> to memref<4xi32>
  // expected-error @below {{needs 1 dynamic sizes, but has 0}}
  %9 = bufferization.alloc_tensor() : tensor<?xf32>
  // expected-error @below {{needs 'writable' exactly if its destination is a memref}}
  bufferization.materialize_in_destination %t in %v : (tensor<4xf32>, memref<4xf32>) -> ()
  // expected-error @below {{cannot mix tensors and memrefs}}
  linalg.copy ins(%t : tensor<4xf32>) outs(%v : memref<4xf32>)
  return
}

// -----

memref.global @g : memref<2xf32> = uninitialized
func.func @f() {
  // expected-error @below {{uses @g as memref<3xf32>, but it is memref<2xf32>}}
  %0 = memref.get_global @g : memref<3xf32>
  // expected-error @below {{refers to @f, which is not a memref.global}}
  %1 = memref.get_global @f : memref<3xf32>
  return
}
