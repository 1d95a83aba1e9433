// RUN: opt --iree-codegen-fold-memref-alias-ops

func.func @chains(%buffer: memref<8x12xf32>, %i: index, %j: index) {
  %c7 = arith.constant 7 : index
  %column = memref.subview %buffer[1, %j] [3, 1] [2, 1] : memref<8x12xf32> to memref<3xf32, strided<[24], offset: ?>>
  %x = memref.load %column[%i] : memref<3xf32, strided<[24], offset: ?>>
  %turned = memref.transpose %buffer (a, b) -> (b, a) : memref<8x12xf32> to memref<12x8xf32, strided<[1, 12]>>
  memref.store %x, %turned[%i, %j] : memref<12x8xf32, strided<[1, 12]>>
  %split = memref.expand_shape %buffer [[0], [1, 2]] output_shape [8, 3, 4] : memref<8x12xf32> into memref<8x3x4xf32>
  %lanes = vector.load %split[%i, %j, %i] : memref<8x3x4xf32>, vector<2xf32>
  %flat = memref.collapse_shape %split [[0], [1, 2]] : memref<8x3x4xf32> into memref<8x12xf32>
  memref.store %x, %flat[%i, %c7] : memref<8x12xf32>
  // The window's end is where the transfer stops, so it stays.
  %window = memref.subview %buffer[0, 2] [8, 3] [1, 1] : memref<8x12xf32> to memref<8x3xf32, strided<[12, 1], offset: 2>>
  vector.transfer_write %lanes, %window[%i, %j] : vector<2xf32>, memref<8x3xf32, strided<[12, 1], offset: 2>>
  return
}

// EXPECTED:
// module {
//   func.func @chains(%arg0: memref<8x12xf32>, %arg1: index, %arg2: index) {
//     %c2 = arith.constant 2 : index
//     %0 = arith.muli %arg1, %c2 : index
//     %c1 = arith.constant 1 : index
//     %1 = arith.addi %0, %c1 : index
//     %2 = memref.load %arg0[%1, %arg2] : memref<8x12xf32>
//     memref.store %2, %arg0[%arg2, %arg1] : memref<8x12xf32>
//     %c4 = arith.constant 4 : index
//     %3 = arith.muli %arg2, %c4 : index
//     %4 = arith.addi %arg1, %3 : index
//     %5 = vector.load %arg0[%arg1, %4] : memref<8x12xf32>, vector<2xf32>
//     %c7 = arith.constant 7 : index
//     memref.store %2, %arg0[%arg1, %c7] : memref<8x12xf32>
//     %6 = memref.subview %arg0[0, 2] [8, 3] [1, 1] : memref<8x12xf32> to memref<8x3xf32, strided<[12, 1], offset: 2>>
//     vector.transfer_write %5, %6[%arg1, %arg2] : vector<2xf32>, memref<8x3xf32, strided<[12, 1], offset: 2>>
//     return
//   }
// }
