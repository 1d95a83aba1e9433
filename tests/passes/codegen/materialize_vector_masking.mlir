// RUN: opt --iree-codegen-materialize-vector-masking

func.func @masked(%buffer: memref<?xf32>, %i: index, %pad: f32, %mask: vector<4xi1>, %own: vector<4xi1>, %rest: vector<4xf32>) -> f32 {
  %read = vector.mask %mask, %rest { vector.transfer_read %buffer[%i], %pad : memref<?xf32>, vector<4xf32> } : vector<4xi1> -> vector<4xf32>
  vector.mask %mask { vector.transfer_write %read, %buffer[%i], %own : vector<4xf32>, memref<?xf32> } : vector<4xi1>
  %most = vector.mask %mask { vector.reduction <maximumf>, %read : vector<4xf32> into f32 } : vector<4xi1> -> f32
  return %most : f32
}

// EXPECTED:
// module {
//   func.func @masked(%arg0: memref<?xf32>, %arg1: index, %arg2: f32, %arg3: vector<4xi1>, %arg4: vector<4xi1>, %arg5: vector<4xf32>) -> f32 {
//     %0 = vector.transfer_read %arg0[%arg1], %arg2, %arg3 : memref<?xf32>, vector<4xf32>
//     %1 = arith.select %arg3, %0, %arg5 : vector<4xi1>, vector<4xf32>
//     %2 = arith.andi %arg4, %arg3 : vector<4xi1>
//     vector.transfer_write %1, %arg0[%arg1], %2 : vector<4xf32>, memref<?xf32>
//     %cst = arith.constant dense<0xFF800000> : vector<4xf32>
//     %3 = arith.select %arg3, %1, %cst : vector<4xi1>, vector<4xf32>
//     %4 = vector.reduction <maximumf>, %3 : vector<4xf32> into f32
//     return %4 : f32
//   }
// }
