// RUN: opt --iree-codegen-reinsert-swizzle-hints

func.func @copy(%place: index) {
  %flat = memref.alloc() {iree_codegen.swizzle = #iree_codegen.xor_shuffle<16, 4>} : memref<64xf32, #gpu.address_space<workgroup>>
  %rows = memref.alloc() {iree_codegen.swizzle = #iree_codegen.rotate_rows<8, 2>} : memref<4x8xf32, #gpu.address_space<workgroup>>
  %x = vector.load %flat[%place] : memref<64xf32, #gpu.address_space<workgroup>>, vector<2xf32>
  vector.store %x, %rows[%place, %place] : memref<4x8xf32, #gpu.address_space<workgroup>>, vector<2xf32>
  memref.dealloc %flat : memref<64xf32, #gpu.address_space<workgroup>>
  return
}

// EXPECTED:
// module {
//   func.func @copy(%arg0: index) {
//     %0 = memref.alloc() : memref<64xf32, #gpu.address_space<workgroup>>
//     %1 = iree_codegen.swizzle_hint %0[#iree_codegen.xor_shuffle<16, 4>] : memref<64xf32, #gpu.address_space<workgroup>>
//     %2 = memref.alloc() : memref<4x8xf32, #gpu.address_space<workgroup>>
//     %3 = memref.collapse_shape %2 [[0, 1]] : memref<4x8xf32, #gpu.address_space<workgroup>> into memref<32xf32, #gpu.address_space<workgroup>>
//     %4 = iree_codegen.swizzle_hint %3[#iree_codegen.rotate_rows<8, 2>] : memref<32xf32, #gpu.address_space<workgroup>>
//     %5 = memref.expand_shape %4 [[0, 1]] output_shape [4, 8] : memref<32xf32, #gpu.address_space<workgroup>> into memref<4x8xf32, #gpu.address_space<workgroup>>
//     %6 = vector.load %1[%arg0] : memref<64xf32, #gpu.address_space<workgroup>>, vector<2xf32>
//     vector.store %6, %5[%arg0, %arg0] : memref<4x8xf32, #gpu.address_space<workgroup>>, vector<2xf32>
//     memref.dealloc %0 : memref<64xf32, #gpu.address_space<workgroup>>
//     return
//   }
// }
