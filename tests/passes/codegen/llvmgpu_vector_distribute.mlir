// RUN: opt --iree-llvmgpu-vector-distribute

// Four lanes for each thread, and the total of two subgroups.
func.func @whole() attributes {translation_info = #iree_codegen.translation_info<pipeline = #iree_gpu.pipeline<VectorDistribute> workgroup_size = [64] subgroup_size = 32>} {
  %from = hal.interface.binding.subspan binding(0) : memref<256xf32>
  %to = hal.interface.binding.subspan binding(1) : memref<1xf32>
  %first = arith.constant 0 : index
  %row = vector.load %from[%first] : memref<256xf32>, vector<256xf32>
  %squares = arith.mulf %row, %row : vector<256xf32>
  %sum = vector.reduction <add>, %squares : vector<256xf32> into f32
  memref.store %sum, %to[%first] : memref<1xf32>
  return
}

// The last threads have no lanes, and one has only its first.
func.func @ragged() attributes {translation_info = #iree_codegen.translation_info<pipeline = #iree_gpu.pipeline<VectorDistribute> workgroup_size = [32] subgroup_size = 32>} {
  %from = hal.interface.binding.subspan binding(0) : memref<41xf32>
  %to = hal.interface.binding.subspan binding(1) : memref<1xf32>
  %first = arith.constant 0 : index
  %row = vector.load %from[%first] : memref<41xf32>, vector<41xf32>
  %squares = arith.mulf %row, %row : vector<41xf32>
  %sum = vector.reduction <add>, %squares : vector<41xf32> into f32
  memref.store %sum, %to[%first] : memref<1xf32>
  return
}

// This target promises nothing of its subgroups.
func.func @in_memory() attributes {tilery.target = #hal.executable.target<"rocm", "rocm-hsaco-fb", {iree_codegen.target_info = #iree_gpu.target<arch = "gfx942", features = "", wgp = <compute = fp32, storage = b32, subgroup = none, subgroup_size_choices = [64], max_workgroup_sizes = [1024, 1024, 1024], max_thread_count_per_workgroup = 1024, max_workgroup_memory_bytes = 65536, max_workgroup_counts = [2147483647, 65535, 65535]>>}>, translation_info = #iree_codegen.translation_info<pipeline = #iree_gpu.pipeline<VectorDistribute> workgroup_size = [4]>} {
  %from = hal.interface.binding.subspan binding(0) : memref<4xf32>
  %to = hal.interface.binding.subspan binding(1) : memref<1xf32>
  %first = arith.constant 0 : index
  %row = vector.load %from[%first] : memref<4xf32>, vector<4xf32>
  %squares = arith.mulf %row, %row : vector<4xf32>
  %sum = vector.reduction <add>, %squares : vector<4xf32> into f32
  memref.store %sum, %to[%first] : memref<1xf32>
  return
}

// EXPECTED:
// module {
//   func.func @whole() attributes {translation_info = #iree_codegen.translation_info<pipeline = #iree_gpu.pipeline<Distribute> workgroup_size = [64] subgroup_size = 32>} {
//     %0 = memref.alloc() : memref<2xf32, #gpu.address_space<workgroup>>
//     %1 = hal.interface.binding.subspan binding(0) : memref<256xf32>
//     %2 = hal.interface.binding.subspan binding(1) : memref<1xf32>
//     %c0 = arith.constant 0 : index
//     %3 = gpu.thread_id x upper_bound 64
//     %c4 = arith.constant 4 : index
//     %4 = arith.muli %3, %c4 : index
//     %5 = vector.load %1[%4] : memref<256xf32>, vector<4xf32>
//     %6 = arith.mulf %5, %5 : vector<4xf32>
//     %7 = vector.reduction <add>, %6 : vector<4xf32> into f32
//     %8 = gpu.subgroup_reduce add %7 cluster(size = 32) : (f32) -> f32
//     %c32 = arith.constant 32 : index
//     %9 = arith.remui %3, %c32 : index
//     %10 = arith.cmpi eq, %9, %c0 : index
//     scf.if %10 {
//       %11 = arith.divui %3, %c32 : index
//       memref.store %8, %0[%11] : memref<2xf32, #gpu.address_space<workgroup>>
//     }
//     gpu.barrier
//     %12 = vector.load %0[%c0] : memref<2xf32, #gpu.address_space<workgroup>>, vector<2xf32>
//     %13 = vector.reduction <add>, %12 : vector<2xf32> into f32
//     %14 = arith.cmpi eq, %3, %c0 : index
//     scf.if %14 {
//       memref.store %13, %2[%c0] : memref<1xf32>
//     }
//     return
//   }
//   func.func @ragged() attributes {translation_info = #iree_codegen.translation_info<pipeline = #iree_gpu.pipeline<Distribute> workgroup_size = [32] subgroup_size = 32>} {
//     %0 = hal.interface.binding.subspan binding(0) : memref<41xf32>
//     %1 = hal.interface.binding.subspan binding(1) : memref<1xf32>
//     %c0 = arith.constant 0 : index
//     %2 = gpu.thread_id x upper_bound 32
//     %c2 = arith.constant 2 : index
//     %3 = arith.muli %2, %c2 : index
//     %c41 = arith.constant 41 : index
//     %cst = arith.constant dense<0.0> : vector<2xf32>
//     %4 = arith.subi %c41, %3 : index
//     %5 = arith.cmpi sge, %4, %c2 : index
//     %6 = scf.if %5 -> (vector<2xf32>) {
//       %7 = vector.load %0[%3] : memref<41xf32>, vector<2xf32>
//       scf.yield %7 : vector<2xf32>
//     } else {
//       %8 = vector.create_mask %4 : vector<2xi1>
//       %9 = vector.maskedload %0[%3], %8, %cst : memref<41xf32>, vector<2xi1>, vector<2xf32> into vector<2xf32>
//       scf.yield %9 : vector<2xf32>
//     }
//     %10 = arith.mulf %6, %6 : vector<2xf32>
//     %11 = vector.create_mask %4 : vector<2xi1>
//     %cst_1 = arith.constant dense<-0.0> : vector<2xf32>
//     %12 = arith.select %11, %10, %cst_1 : vector<2xi1>, vector<2xf32>
//     %13 = vector.reduction <add>, %12 : vector<2xf32> into f32
//     %14 = gpu.subgroup_reduce add %13 cluster(size = 32) : (f32) -> f32
//     %15 = arith.cmpi eq, %2, %c0 : index
//     scf.if %15 {
//       memref.store %14, %1[%c0] : memref<1xf32>
//     }
//     return
//   }
//   func.func @in_memory() attributes {tilery.target = #hal.executable.target<"rocm", "rocm-hsaco-fb", {iree_codegen.target_info = #iree_gpu.target<arch = "gfx942", features = "", wgp = <compute = fp32, storage = b32, subgroup = none, subgroup_size_choices = [64], max_workgroup_sizes = [1024, 1024, 1024], max_thread_count_per_workgroup = 1024, max_workgroup_memory_bytes = 65536, max_workgroup_counts = [2147483647, 65535, 65535]>>}>, translation_info = #iree_codegen.translation_info<pipeline = #iree_gpu.pipeline<Distribute> workgroup_size = [4]>} {
//     %0 = memref.alloc() : memref<4xf32, #gpu.address_space<workgroup>>
//     %1 = hal.interface.binding.subspan binding(0) : memref<4xf32>
//     %2 = hal.interface.binding.subspan binding(1) : memref<1xf32>
//     %c0 = arith.constant 0 : index
//     %3 = gpu.thread_id x upper_bound 4
//     %4 = vector.load %1[%3] : memref<4xf32>, vector<1xf32>
//     %5 = arith.mulf %4, %4 : vector<1xf32>
//     %6 = vector.extract %5[0] : f32 from vector<1xf32>
//     memref.store %6, %0[%3] : memref<4xf32, #gpu.address_space<workgroup>>
//     gpu.barrier
//     %c2 = arith.constant 2 : index
//     %7 = arith.cmpi slt, %3, %c2 : index
//     scf.if %7 {
//       %8 = arith.addi %3, %c2 : index
//       %9 = memref.load %0[%3] : memref<4xf32, #gpu.address_space<workgroup>>
//       %10 = memref.load %0[%8] : memref<4xf32, #gpu.address_space<workgroup>>
//       %11 = arith.addf %9, %10 : f32
//       memref.store %11, %0[%3] : memref<4xf32, #gpu.address_space<workgroup>>
//     }
//     gpu.barrier
//     %c1 = arith.constant 1 : index
//     %12 = arith.cmpi slt, %3, %c1 : index
//     scf.if %12 {
//       %13 = arith.addi %3, %c1 : index
//       %14 = memref.load %0[%3] : memref<4xf32, #gpu.address_space<workgroup>>
//       %15 = memref.load %0[%13] : memref<4xf32, #gpu.address_space<workgroup>>
//       %16 = arith.addf %14, %15 : f32
//       memref.store %16, %0[%3] : memref<4xf32, #gpu.address_space<workgroup>>
//     }
//     gpu.barrier
//     %17 = memref.load %0[%c0] : memref<4xf32, #gpu.address_space<workgroup>>
//     %18 = arith.cmpi eq, %3, %c0 : index
//     scf.if %18 {
//       memref.store %17, %2[%c0] : memref<1xf32>
//     }
//     return
//   }
// }
