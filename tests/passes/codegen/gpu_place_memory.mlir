// RUN: opt --tilery-gpu-place-memory

#gpu = #hal.executable.target<"rocm", "rocm-hsaco-fb", {iree_codegen.target_info = #iree_gpu.target<arch = "gfx942", features = "", wgp = <compute = fp32, storage = b32, subgroup = shuffle|arithmetic, subgroup_size_choices = [64], max_workgroup_sizes = [1024, 1024, 1024], max_thread_count_per_workgroup = 1024, max_workgroup_memory_bytes = 65536, max_workgroup_counts = [2147483647, 65535, 65535]>>}>

// Threads share the steps of this kernel, and so its temporaries.
func.func @shared() attributes {tilery.target = #gpu, translation_info = #iree_codegen.translation_info<pipeline = #iree_gpu.pipeline<Distribute> workgroup_size = [4]>} {
  %to = hal.interface.binding.subspan binding(0) : memref<1xf32>
  %local = memref.alloc() : memref<4xf32>
  %place = gpu.thread_id x
  %value = memref.load %local[%place] : memref<4xf32>
  memref.store %value, %to[%place] : memref<1xf32>
  return
}

// This is written for one thread.
func.func @private() attributes {tilery.target = #gpu, translation_info = #iree_codegen.translation_info<pipeline = #iree_gpu.pipeline<BaseLowering> workgroup_size = [4]>} {
  %to = hal.interface.binding.subspan binding(0) : memref<1xf32>
  %local = memref.alloc() : memref<4xf32>
  %place = gpu.thread_id x
  %value = memref.load %local[%place] : memref<4xf32>
  memref.store %value, %to[%place] : memref<1xf32>
  return
}

// EXPECTED:
// module {
//   func.func @shared() attributes {tilery.target = #hal.executable.target<"rocm", "rocm-hsaco-fb", {iree_codegen.target_info = #iree_gpu.target<arch = "gfx942", features = "", wgp = <compute = fp32, storage = b32, subgroup = shuffle|arithmetic, subgroup_size_choices = [64], max_workgroup_sizes = [1024, 1024, 1024], max_thread_count_per_workgroup = 1024, max_workgroup_memory_bytes = 65536, max_workgroup_counts = [2147483647, 65535, 65535]>>}>, translation_info = #iree_codegen.translation_info<pipeline = #iree_gpu.pipeline<Distribute> workgroup_size = [4]>} {
//     %0 = hal.interface.binding.subspan binding(0) : memref<1xf32>
//     %1 = memref.alloc() : memref<4xf32, #gpu.address_space<workgroup>>
//     %2 = gpu.thread_id x
//     %3 = memref.load %1[%2] : memref<4xf32, #gpu.address_space<workgroup>>
//     memref.store %3, %0[%2] : memref<1xf32>
//     return
//   }
//   func.func @private() attributes {tilery.target = #hal.executable.target<"rocm", "rocm-hsaco-fb", {iree_codegen.target_info = #iree_gpu.target<arch = "gfx942", features = "", wgp = <compute = fp32, storage = b32, subgroup = shuffle|arithmetic, subgroup_size_choices = [64], max_workgroup_sizes = [1024, 1024, 1024], max_thread_count_per_workgroup = 1024, max_workgroup_memory_bytes = 65536, max_workgroup_counts = [2147483647, 65535, 65535]>>}>, translation_info = #iree_codegen.translation_info<pipeline = #iree_gpu.pipeline<BaseLowering> workgroup_size = [4]>} {
//     %0 = hal.interface.binding.subspan binding(0) : memref<1xf32>
//     %1 = memref.alloca() : memref<4xf32>
//     %2 = gpu.thread_id x
//     %3 = memref.load %1[%2] : memref<4xf32>
//     memref.store %3, %0[%2] : memref<1xf32>
//     return
//   }
// }
