// RUN: opt --iree-codegen-convert-unsupported-float-to-int-buffers

// A value that is only moved is never a float.
func.func @moves(%i: index) {
  %in = hal.interface.binding.subspan binding(0) : memref<8xf8E4M3FN>
  %out = memref.alloc() : memref<8xf8E4M3FN>
  %x = memref.load %in[%i] : memref<8xf8E4M3FN>
  memref.store %x, %out[%i] : memref<8xf8E4M3FN>
  return
}

func.func @computes(%buffer: memref<8xbf16>, %kept: memref<8xf16>, %i: index, %mask: vector<4xi1>, %rest: vector<4xbf16>) -> f16 {
  %x = vector.maskedload %buffer[%i], %mask, %rest : memref<8xbf16>, vector<4xi1>, vector<4xbf16> into vector<4xbf16>
  %y = arith.negf %x : vector<4xbf16>
  vector.store %y, %buffer[%i] : memref<8xbf16>, vector<4xbf16>
  %z = memref.load %kept[%i] : memref<8xf16>
  return %z : f16
}

// EXPECTED:
// module {
//   func.func @moves(%arg0: index) {
//     %0 = hal.interface.binding.subspan binding(0) : memref<8xi8>
//     %1 = memref.alloc() : memref<8xi8>
//     %2 = memref.load %0[%arg0] : memref<8xi8>
//     memref.store %2, %1[%arg0] : memref<8xi8>
//     return
//   }
//   func.func @computes(%arg0: memref<8xi16>, %arg1: memref<8xf16>, %arg2: index, %arg3: vector<4xi1>, %arg4: vector<4xbf16>) -> f16 {
//     %0 = arith.bitcast %arg4 : vector<4xbf16> to vector<4xi16>
//     %1 = vector.maskedload %arg0[%arg2], %arg3, %0 : memref<8xi16>, vector<4xi1>, vector<4xi16> into vector<4xi16>
//     %2 = arith.bitcast %1 : vector<4xi16> to vector<4xbf16>
//     %3 = arith.negf %2 : vector<4xbf16>
//     %4 = arith.bitcast %3 : vector<4xbf16> to vector<4xi16>
//     vector.store %4, %arg0[%arg2] : memref<8xi16>, vector<4xi16>
//     %5 = memref.load %arg1[%arg2] : memref<8xf16>
//     return %5 : f16
//   }
// }
