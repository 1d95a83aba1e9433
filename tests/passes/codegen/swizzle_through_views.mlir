// RUN: opt --iree-codegen-absorb-swizzle-hint-to-alloc --iree-codegen-expand-strided-metadata --iree-codegen-convert-unsupported-float-to-int-buffers --iree-codegen-reinsert-swizzle-hints --iree-codegen-resolve-swizzle-hints

// Flat memory keeps its address space and its swizzle: element 1 of row 1, at 9, moves to 11.
func.func @second_row(%x: bf16) {
  %c1 = arith.constant 1 : index
  %memory = memref.alloc() : memref<4x8xbf16, #gpu.address_space<workgroup>>
  %tile = iree_codegen.swizzle_hint %memory[#iree_codegen.xor_shuffle<8, 2>] : memref<4x8xbf16, #gpu.address_space<workgroup>>
  %row = memref.subview %tile[1, 0] [1, 8] [1, 1] : memref<4x8xbf16, #gpu.address_space<workgroup>> to memref<8xbf16, strided<[1], offset: 8>, #gpu.address_space<workgroup>>
  memref.store %x, %row[%c1] : memref<8xbf16, strided<[1], offset: 8>, #gpu.address_space<workgroup>>
  return
}

// EXPECTED:
// module {
//   func.func @second_row(%arg0: bf16) {
//     %0 = memref.alloc() : memref<32xi16, #gpu.address_space<workgroup>>
//     %1 = arith.bitcast %arg0 : bf16 to i16
//     %c11 = arith.constant 11 : index
//     memref.store %1, %0[%c11] : memref<32xi16, #gpu.address_space<workgroup>>
//     return
//   }
// }
