// RUN: opt --one-shot-bufferize="dialect-filter=tensor no-analysis-func-filter=copies unknown-type-conversion=identity-layout-map"

func.func @analysed(%x: i32, %i: index) -> tensor<4xi32> {
  %0 = tensor.splat %x : tensor<4xi32>
  %1 = tensor.insert %x into %0[%i] : tensor<4xi32>
  %2 = arith.addi %1, %1 : tensor<4xi32>
  return %2 : tensor<4xi32>
}

func.func @copies(%x: i32, %i: index) -> tensor<4xi32> {
  %0 = tensor.splat %x : tensor<4xi32>
  %1 = tensor.insert %x into %0[%i] : tensor<4xi32>
  return %1 : tensor<4xi32>
}

// EXPECTED:
// module {
//   func.func @analysed(%arg0: i32, %arg1: index) -> tensor<4xi32> {
//     %0 = memref.alloc() {alignment = 64 : i64} : memref<4xi32>
//     linalg.fill ins(%arg0 : i32) outs(%0 : memref<4xi32>)
//     memref.store %arg0, %0[%arg1] : memref<4xi32>
//     %1 = bufferization.to_tensor %0 : memref<4xi32> to tensor<4xi32>
//     %2 = bufferization.to_tensor %0 : memref<4xi32> to tensor<4xi32>
//     %3 = arith.addi %1, %2 : tensor<4xi32>
//     return %3 : tensor<4xi32>
//   }
//   func.func @copies(%arg0: i32, %arg1: index) -> tensor<4xi32> {
//     %0 = memref.alloc() {alignment = 64 : i64} : memref<4xi32>
//     linalg.fill ins(%arg0 : i32) outs(%0 : memref<4xi32>)
//     %1 = memref.alloc() {alignment = 64 : i64} : memref<4xi32>
//     memref.copy %0, %1 : memref<4xi32> to memref<4xi32>
//     memref.store %arg0, %1[%arg1] : memref<4xi32>
//     %2 = bufferization.to_tensor %1 : memref<4xi32> to tensor<4xi32>
//     return %2 : tensor<4xi32>
//   }
// }
