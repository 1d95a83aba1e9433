// RUN: opt --iree-codegen-vector-transfer-lowering

func.func @rows(%buffer: memref<8x?xf32>, %i: index, %pad: f32, %mask: vector<4xi1>) {
  %inside = vector.transfer_read %buffer[%i, %i], %pad {in_bounds = [true]} : memref<8x?xf32>, vector<4xf32>
  vector.transfer_write %inside, %buffer[%i, %i], %mask {in_bounds = [true]} : vector<4xf32>, memref<8x?xf32>
  %padded = vector.transfer_read %buffer[%i, %i], %pad : memref<8x?xf32>, vector<4xf32>
  vector.transfer_write %padded, %buffer[%i, %i] {in_bounds = [true]} : vector<4xf32>, memref<8x?xf32>
  return
}

func.func @columns(%buffer: memref<8x6xf32>, %i: index, %pad: f32) -> vector<4xf32> {
  %repeated = vector.transfer_read %buffer[%i, %i], %pad {in_bounds = [true], permutation_map = affine_map<(i, j) -> (0)>} : memref<8x6xf32>, vector<4xf32>
  vector.transfer_write %repeated, %buffer[%i, %i] {permutation_map = affine_map<(i, j) -> (i)>} : vector<4xf32>, memref<8x6xf32>
  %column = vector.transfer_read %buffer[%i, %i], %pad {in_bounds = [true], permutation_map = affine_map<(i, j) -> (i)>} : memref<8x6xf32>, vector<4xf32>
  return %column : vector<4xf32>
}

// EXPECTED:
// module {
//   func.func @rows(%arg0: memref<8x?xf32>, %arg1: index, %arg2: f32, %arg3: vector<4xi1>) {
//     %0 = vector.load %arg0[%arg1, %arg1] : memref<8x?xf32>, vector<4xf32>
//     vector.maskedstore %arg0[%arg1, %arg1], %arg3, %0 : memref<8x?xf32>, vector<4xi1>, vector<4xf32>
//     %c1 = arith.constant 1 : index
//     %1 = memref.dim %arg0, %c1 : memref<8x?xf32>
//     %2 = arith.subi %1, %arg1 : index
//     %3 = vector.create_mask %2 : vector<4xi1>
//     %4 = vector.broadcast %arg2 : f32 to vector<4xf32>
//     %5 = vector.maskedload %arg0[%arg1, %arg1], %3, %4 : memref<8x?xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
//     vector.store %5, %arg0[%arg1, %arg1] : memref<8x?xf32>, vector<4xf32>
//     return
//   }
//   func.func @columns(%arg0: memref<8x6xf32>, %arg1: index, %arg2: f32) -> vector<4xf32> {
//     %0 = memref.load %arg0[%arg1, %arg1] : memref<8x6xf32>
//     %1 = vector.broadcast %0 : f32 to vector<4xf32>
//     %c8 = arith.constant 8 : index
//     %2 = arith.subi %c8, %arg1 : index
//     %3 = vector.create_mask %2 : vector<4xi1>
//     %4 = memref.reinterpret_cast %arg0 to offset: [0], sizes: [48], strides: [1] : memref<8x6xf32> to memref<48xf32>
//     %c7 = arith.constant 7 : index
//     %5 = arith.muli %arg1, %c7 : index
//     %6 = vector.step : vector<4xindex>
//     %cst = arith.constant dense<6> : vector<4xindex>
//     %7 = arith.muli %6, %cst : vector<4xindex>
//     vector.scatter %4[%5] [%7], %3, %1 : memref<48xf32>, vector<4xindex>, vector<4xi1>, vector<4xf32>
//     %8 = memref.reinterpret_cast %arg0 to offset: [0], sizes: [48], strides: [1] : memref<8x6xf32> to memref<48xf32>
//     %c7_1 = arith.constant 7 : index
//     %9 = arith.muli %arg1, %c7_1 : index
//     %10 = vector.step : vector<4xindex>
//     %cst_1 = arith.constant dense<6> : vector<4xindex>
//     %11 = arith.muli %10, %cst_1 : vector<4xindex>
//     %cst_2 = arith.constant dense<true> : vector<4xi1>
//     %12 = vector.broadcast %arg2 : f32 to vector<4xf32>
//     %13 = vector.gather %8[%9] [%11], %cst_2, %12 : memref<48xf32>, vector<4xindex>, vector<4xi1>, vector<4xf32> into vector<4xf32>
//     return %13 : vector<4xf32>
//   }
// }
