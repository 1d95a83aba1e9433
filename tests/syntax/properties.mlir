// RUN: opt

// Newer MLIR writes an op's own attributes as properties, in two spellings.
func.func @main() -> (memref<4xf32>, memref<4xf32>) {
  %listed = memref.alloc() <alignment = 32> : memref<4xf32>
  %braced = memref.alloc() <{alignment = 64}> {other} : memref<4xf32>
  return %listed, %braced : memref<4xf32>, memref<4xf32>
}

// EXPECTED:
// module {
//   func.func @main() -> (memref<4xf32>, memref<4xf32>) {
//     %0 = memref.alloc() {alignment = 32 : i64} : memref<4xf32>
//     %1 = memref.alloc() {alignment = 64 : i64, other} : memref<4xf32>
//     return %0, %1 : memref<4xf32>, memref<4xf32>
//   }
// }
