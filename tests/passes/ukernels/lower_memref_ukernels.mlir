// RUN: opt --iree-codegen-lower-memref-ukernels

func.func private @move(%x: memref<4xf32>, %y: memref<?xf32, strided<[?], offset: ?>>) {
  memref.copy %x, %y : memref<4xf32> to memref<?xf32, strided<[?], offset: ?>>
  return
}

func.func @kernel(%x: memref<?xf32>, %y: memref<4xf32>) {
  linalg.copy {iree_codegen.ukernel = #iree_codegen.ukernel_descriptor<"move", memref>} ins(%x : memref<?xf32>) outs(%y : memref<4xf32>)
  return
}

// EXPECTED:
// module {
//   func.func @kernel(%arg0: memref<?xf32>, %arg1: memref<4xf32>) {
//     %c0 = arith.constant 0 : index
//     %0 = memref.dim %arg0, %c0 : memref<?xf32>
//     %c4 = arith.constant 4 : index
//     %1 = arith.cmpi eq, %0, %c4 : index
//     cf.assert %1, "a tile does not have the size that its microkernel states"
//     %2 = memref.cast %arg0 : memref<?xf32> to memref<4xf32>
//     %3 = memref.cast %arg1 : memref<4xf32> to memref<?xf32, strided<[?], offset: ?>>
//     memref.copy %2, %3 : memref<4xf32> to memref<?xf32, strided<[?], offset: ?>>
//     return
//   }
// }
