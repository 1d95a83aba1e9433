// RUN: opt --iree-codegen-resolve-swizzle-hints

// The second load lies one whole period further, and shares the arithmetic of the first.
func.func @aligned(%lane: index) -> (vector<4xf32>, vector<4xf32>) {
  %c4 = arith.constant 4 : index
  %c64 = arith.constant 64 : index
  %memory = memref.alloc() : memref<128xf32>
  %tile = iree_codegen.swizzle_hint %memory[#iree_codegen.xor_shuffle<16, 4>] : memref<128xf32>
  %near = arith.muli %lane, %c4 : index
  %far = arith.addi %near, %c64 : index
  %a = vector.load %tile[%near] : memref<128xf32>, vector<4xf32>
  %b = vector.load %tile[%far] : memref<128xf32>, vector<4xf32>
  return %a, %b : vector<4xf32>, vector<4xf32>
}

// Row 1 is rotated by one access: 6, 8 and 10 go to 8, 10 and 6, and 11 to 7.
func.func @wide(%row: vector<6xf32>) -> (vector<6xf32>, f32) {
  %c6 = arith.constant 6 : index
  %c11 = arith.constant 11 : index
  %memory = memref.alloc() : memref<12xf32>
  %tile = iree_codegen.swizzle_hint %memory[#iree_codegen.rotate_rows<6, 2>] : memref<12xf32>
  vector.store %row, %tile[%c6] : memref<12xf32>, vector<6xf32>
  %again = vector.load %tile[%c6] : memref<12xf32>, vector<6xf32>
  %last = memref.load %tile[%c11] : memref<12xf32>
  return %again, %last : vector<6xf32>, f32
}

func.func @one_access_may_be_unaligned(%anywhere: index, %x: f32) -> vector<4xf32> {
  %c16 = arith.constant 16 : index
  %memory = memref.alloc() : memref<64xf32>
  %tile = iree_codegen.swizzle_hint %memory[#iree_codegen.xor_shuffle<16, 4>] : memref<64xf32>
  memref.store %x, %tile[%c16] : memref<64xf32>
  %read = vector.load %tile[%anywhere] : memref<64xf32>, vector<4xf32>
  return %read : vector<4xf32>
}

func.func @would_leave_the_memory(%place: index, %x: f32) {
  %half_a_row = memref.alloc() : memref<24xf32>
  %a = iree_codegen.swizzle_hint %half_a_row[#iree_codegen.rotate_rows<16, 4>] : memref<24xf32>
  memref.store %x, %a[%place] : memref<24xf32>
  %three_columns = memref.alloc() : memref<24xf32>
  %b = iree_codegen.swizzle_hint %three_columns[#iree_codegen.xor_shuffle<12, 4>] : memref<24xf32>
  memref.store %x, %b[%place] : memref<24xf32>
  return
}

func.func @also_read_directly(%place: index, %x: f32) -> f32 {
  %memory = memref.alloc() : memref<64xf32>
  %tile = iree_codegen.swizzle_hint %memory[#iree_codegen.xor_shuffle<16, 4>] : memref<64xf32>
  memref.store %x, %tile[%place] : memref<64xf32>
  %read = memref.load %memory[%place] : memref<64xf32>
  return %read : f32
}

// EXPECTED:
// module {
//   func.func @aligned(%arg0: index) -> (vector<4xf32>, vector<4xf32>) {
//     %0 = memref.alloc() : memref<128xf32>
//     %c4 = arith.constant 4 : index
//     %1 = arith.muli %arg0, %c4 : index
//     %c16 = arith.constant 16 : index
//     %2 = arith.remui %1, %c16 : index
//     %3 = arith.divui %2, %c4 : index
//     %4 = arith.divui %1, %c16 : index
//     %5 = arith.remui %4, %c4 : index
//     %6 = arith.xori %3, %5 : index
//     %7 = arith.subi %6, %3 : index
//     %8 = arith.muli %7, %c4 : index
//     %9 = arith.addi %1, %8 : index
//     %10 = vector.load %0[%9] : memref<128xf32>, vector<4xf32>
//     %c64 = arith.constant 64 : index
//     %11 = arith.addi %9, %c64 : index
//     %12 = vector.load %0[%11] : memref<128xf32>, vector<4xf32>
//     return %10, %12 : vector<4xf32>, vector<4xf32>
//   }
//   func.func @wide(%arg0: vector<6xf32>) -> (vector<6xf32>, f32) {
//     %0 = memref.alloc() : memref<12xf32>
//     %c8 = arith.constant 8 : index
//     %c10 = arith.constant 10 : index
//     %c6 = arith.constant 6 : index
//     %1 = vector.extract_strided_slice %arg0 {offsets = [0], sizes = [2], strides = [1]} : vector<6xf32> to vector<2xf32>
//     vector.store %1, %0[%c8] : memref<12xf32>, vector<2xf32>
//     %2 = vector.extract_strided_slice %arg0 {offsets = [2], sizes = [2], strides = [1]} : vector<6xf32> to vector<2xf32>
//     vector.store %2, %0[%c10] : memref<12xf32>, vector<2xf32>
//     %3 = vector.extract_strided_slice %arg0 {offsets = [4], sizes = [2], strides = [1]} : vector<6xf32> to vector<2xf32>
//     vector.store %3, %0[%c6] : memref<12xf32>, vector<2xf32>
//     %4 = vector.load %0[%c8] : memref<12xf32>, vector<2xf32>
//     %5 = vector.load %0[%c10] : memref<12xf32>, vector<2xf32>
//     %6 = vector.load %0[%c6] : memref<12xf32>, vector<2xf32>
//     %7 = vector.shuffle %4, %5 [0, 1, 2, 3] : vector<2xf32>, vector<2xf32>
//     %8 = vector.shuffle %7, %6 [0, 1, 2, 3, 4, 5] : vector<4xf32>, vector<2xf32>
//     %c7 = arith.constant 7 : index
//     %9 = memref.load %0[%c7] : memref<12xf32>
//     return %8, %9 : vector<6xf32>, f32
//   }
//   func.func @one_access_may_be_unaligned(%arg0: index, %arg1: f32) -> vector<4xf32> {
//     %c16 = arith.constant 16 : index
//     %0 = memref.alloc() : memref<64xf32>
//     memref.store %arg1, %0[%c16] : memref<64xf32>
//     %1 = vector.load %0[%arg0] : memref<64xf32>, vector<4xf32>
//     return %1 : vector<4xf32>
//   }
//   func.func @would_leave_the_memory(%arg0: index, %arg1: f32) {
//     %0 = memref.alloc() : memref<24xf32>
//     memref.store %arg1, %0[%arg0] : memref<24xf32>
//     %1 = memref.alloc() : memref<24xf32>
//     memref.store %arg1, %1[%arg0] : memref<24xf32>
//     return
//   }
//   func.func @also_read_directly(%arg0: index, %arg1: f32) -> f32 {
//     %0 = memref.alloc() : memref<64xf32>
//     memref.store %arg1, %0[%arg0] : memref<64xf32>
//     %1 = memref.load %0[%arg0] : memref<64xf32>
//     return %1 : f32
//   }
// }
