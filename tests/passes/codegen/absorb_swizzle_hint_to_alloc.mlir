// RUN: opt --iree-codegen-absorb-swizzle-hint-to-alloc

func.func @copy(%place: index, %outside: memref<64xf32>) {
  %memory = memref.alloc() : memref<64xf32, #gpu.address_space<workgroup>>
  %tile = iree_codegen.swizzle_hint %memory[#iree_codegen.xor_shuffle<16, 4>] : memref<64xf32, #gpu.address_space<workgroup>>
  %source = iree_codegen.swizzle_hint %outside[#iree_codegen.xor_shuffle<16, 4>] : memref<64xf32>
  %x = memref.load %source[%place] : memref<64xf32>
  memref.store %x, %tile[%place] : memref<64xf32, #gpu.address_space<workgroup>>
  return
}

// EXPECTED:
// module {
//   func.func @copy(%arg0: index, %arg1: memref<64xf32>) {
//     %0 = memref.alloc() {iree_codegen.swizzle = #iree_codegen.xor_shuffle<16, 4>} : memref<64xf32, #gpu.address_space<workgroup>>
//     %1 = memref.load %arg1[%arg0] : memref<64xf32>
//     memref.store %1, %0[%arg0] : memref<64xf32, #gpu.address_space<workgroup>>
//     return
//   }
// }
