// RUN: opt --one-shot-bufferize="bufferize-function-boundaries copy-before-write function-boundary-type-conversion=fully-dynamic-layout-map"

func.func @f(%t: tensor<4xi32>, %x: i32, %i: index) -> tensor<4xi32> {
  %0 = linalg.fill ins(%x : i32) outs(%t : tensor<4xi32>) -> tensor<4xi32>
  %1 = tensor.insert %x into %0[%i] : tensor<4xi32>
  return %1 : tensor<4xi32>
}

// EXPECTED:
// module {
//   func.func @f(%arg0: memref<4xi32, strided<[?], offset: ?>>, %arg1: i32, %arg2: index) -> memref<4xi32, strided<[?], offset: ?>> {
//     %0 = memref.alloc() {alignment = 64 : i64} : memref<4xi32>
//     linalg.fill ins(%arg1 : i32) outs(%0 : memref<4xi32>)
//     %1 = memref.alloc() {alignment = 64 : i64} : memref<4xi32>
//     memref.copy %0, %1 : memref<4xi32> to memref<4xi32>
//     memref.store %arg1, %1[%arg2] : memref<4xi32>
//     %2 = memref.cast %1 : memref<4xi32> to memref<4xi32, strided<[?], offset: ?>>
//     return %2 : memref<4xi32, strided<[?], offset: ?>>
//   }
// }
