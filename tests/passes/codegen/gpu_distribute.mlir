// RUN: opt --iree-codegen-gpu-distribute --cse

// A trip for each thread. Runs of 16 lanes have the same row.
func.func @exact() attributes {translation_info = #iree_codegen.translation_info<pipeline = #iree_gpu.pipeline<Distribute> workgroup_size = [64] subgroup_size = 32>} {
  %to = hal.interface.binding.subspan binding(0) : memref<8x32xf32>
  %one = arith.constant 1.0 : f32
  scf.forall (%i, %j) in (4, 16) {
    memref.store %one, %to[%i, %j] : memref<8x32xf32>
  } {mapping = [#gpu.thread<linear_dim_1>, #gpu.thread<linear_dim_0>]}
  return
}

// Too few trips and then too many. All threads wait for the first loop, on which the second may depend.
func.func @uneven() attributes {translation_info = #iree_codegen.translation_info<pipeline = #iree_gpu.pipeline<Distribute> workgroup_size = [32, 2] subgroup_size = 32>} {
  %to = hal.interface.binding.subspan binding(0) : memref<8x32xf32>
  %one = arith.constant 1.0 : f32
  scf.forall (%i, %j) in (3, 5) {
    memref.store %one, %to[%i, %j] : memref<8x32xf32>
  } {mapping = [#gpu.thread<linear_dim_1>, #gpu.thread<linear_dim_0>]}
  scf.forall (%i, %j) in (8, 32) {
    memref.store %one, %to[%i, %j] : memref<8x32xf32>
  } {mapping = [#gpu.thread<y>, #gpu.thread<x>]}
  return
}

// Threads within a loop over subgroups are the lanes of one.
func.func @nested() attributes {translation_info = #iree_codegen.translation_info<pipeline = #iree_gpu.pipeline<Distribute> workgroup_size = [64] subgroup_size = 32>} {
  %to = hal.interface.binding.subspan binding(0) : memref<8x32xf32>
  %one = arith.constant 1.0 : f32
  scf.forall (%i) in (2) {
    scf.forall (%j) in (32) {
      memref.store %one, %to[%i, %j] : memref<8x32xf32>
    } {mapping = [#gpu.thread<x>]}
  } {mapping = [#gpu.warp<x>]}
  return
}

// EXPECTED:
// module {
//   func.func @exact() attributes {translation_info = #iree_codegen.translation_info<pipeline = #iree_gpu.pipeline<Distribute> workgroup_size = [64] subgroup_size = 32>} {
//     %0 = hal.interface.binding.subspan binding(0) : memref<8x32xf32>
//     %cst = arith.constant 1.0 : f32
//     %1 = gpu.thread_id x upper_bound 64
//     %c16 = arith.constant 16 : index
//     %2 = arith.remui %1, %c16 : index
//     %3 = arith.divui %1, %c16 : index
//     %4 = iree_codegen.index_hint %3(#iree_gpu.lane_constant<16>) : index
//     memref.store %cst, %0[%4, %2] : memref<8x32xf32>
//     return
//   }
//   func.func @uneven() attributes {translation_info = #iree_codegen.translation_info<pipeline = #iree_gpu.pipeline<Distribute> workgroup_size = [32, 2] subgroup_size = 32>} {
//     %0 = hal.interface.binding.subspan binding(0) : memref<8x32xf32>
//     %cst = arith.constant 1.0 : f32
//     %1 = gpu.thread_id y upper_bound 2
//     %2 = gpu.thread_id x upper_bound 32
//     %c32 = arith.constant 32 : index
//     %3 = arith.muli %1, %c32 : index
//     %4 = arith.addi %3, %2 : index
//     %c15 = arith.constant 15 : index
//     %5 = arith.cmpi slt, %4, %c15 : index
//     scf.if %5 {
//       %c5 = arith.constant 5 : index
//       %6 = arith.remui %4, %c5 : index
//       %7 = arith.divui %4, %c5 : index
//       memref.store %cst, %0[%7, %6] : memref<8x32xf32>
//     }
//     gpu.barrier
//     %c256 = arith.constant 256 : index
//     %c64 = arith.constant 64 : index
//     scf.for %arg0 = %4 to %c256 step %c64 {
//       %8 = arith.remui %arg0, %c32 : index
//       %9 = arith.divui %arg0, %c32 : index
//       %10 = iree_codegen.index_hint %9(#iree_gpu.lane_constant<32>) : index
//       memref.store %cst, %0[%10, %8] : memref<8x32xf32>
//     }
//     return
//   }
//   func.func @nested() attributes {translation_info = #iree_codegen.translation_info<pipeline = #iree_gpu.pipeline<Distribute> workgroup_size = [64] subgroup_size = 32>} {
//     %0 = hal.interface.binding.subspan binding(0) : memref<8x32xf32>
//     %cst = arith.constant 1.0 : f32
//     %1 = gpu.thread_id x upper_bound 64
//     %c32 = arith.constant 32 : index
//     %2 = arith.divui %1, %c32 : index
//     %3 = iree_codegen.index_hint %2(#iree_gpu.lane_constant<32>) : index
//     %4 = arith.remui %1, %c32 : index
//     memref.store %cst, %0[%3, %4] : memref<8x32xf32>
//     return
//   }
// }
