// RUN: opt --iree-codegen-flatten-swizzle-hint-allocs

func.func @tile(%row: index, %x: f32) {
  %memory = memref.alloc() : memref<4x16xf32, #gpu.address_space<workgroup>>
  %tile = iree_codegen.swizzle_hint %memory[#iree_codegen.rotate_rows<16, 4>] : memref<4x16xf32, #gpu.address_space<workgroup>>
  memref.store %x, %tile[%row, %row] : memref<4x16xf32, #gpu.address_space<workgroup>>
  memref.dealloc %memory : memref<4x16xf32, #gpu.address_space<workgroup>>
  return
}

func.func @also_read_directly(%row: index, %x: f32) -> f32 {
  %memory = memref.alloc() : memref<4x16xf32>
  %tile = iree_codegen.swizzle_hint %memory[#iree_codegen.rotate_rows<16, 4>] : memref<4x16xf32>
  memref.store %x, %tile[%row, %row] : memref<4x16xf32>
  %read = memref.load %memory[%row, %row] : memref<4x16xf32>
  return %read : f32
}

// EXPECTED:
// module {
//   func.func @tile(%arg0: index, %arg1: f32) {
//     %0 = memref.alloc() : memref<64xf32, #gpu.address_space<workgroup>>
//     %1 = iree_codegen.swizzle_hint %0[#iree_codegen.rotate_rows<16, 4>] : memref<64xf32, #gpu.address_space<workgroup>>
//     %2 = memref.expand_shape %1 [[0, 1]] output_shape [4, 16] : memref<64xf32, #gpu.address_space<workgroup>> into memref<4x16xf32, #gpu.address_space<workgroup>>
//     memref.store %arg1, %2[%arg0, %arg0] : memref<4x16xf32, #gpu.address_space<workgroup>>
//     memref.dealloc %0 : memref<64xf32, #gpu.address_space<workgroup>>
//     return
//   }
//   func.func @also_read_directly(%arg0: index, %arg1: f32) -> f32 {
//     %0 = memref.alloc() : memref<4x16xf32>
//     %1 = iree_codegen.swizzle_hint %0[#iree_codegen.rotate_rows<16, 4>] : memref<4x16xf32>
//     memref.store %arg1, %1[%arg0, %arg0] : memref<4x16xf32>
//     %2 = memref.load %0[%arg0, %arg0] : memref<4x16xf32>
//     return %2 : f32
//   }
// }
