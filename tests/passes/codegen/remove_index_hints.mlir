// RUN: opt --iree-codegen-remove-index-hints

func.func @row(%values: memref<4xf32>) -> f32 {
  %thread = gpu.thread_id x
  %c64 = arith.constant 64 : index
  %subgroup = arith.divui %thread, %c64 : index
  %hinted = iree_codegen.index_hint %subgroup(#iree_gpu.lane_constant<64>) : index
  %x = memref.load %values[%hinted] : memref<4xf32>
  return %x : f32
}

// EXPECTED:
// module {
//   func.func @row(%arg0: memref<4xf32>) -> f32 {
//     %0 = gpu.thread_id x
//     %c64 = arith.constant 64 : index
//     %1 = arith.divui %0, %c64 : index
//     %2 = memref.load %arg0[%1] : memref<4xf32>
//     return %2 : f32
//   }
// }
