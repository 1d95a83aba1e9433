// RUN: opt --iree-llvmgpu-lower-executable-target --cse

// There are more tiles than workgroups, so threads wait before the next tile takes the workgroup memory.
hal.executable private @limited {
  hal.executable.variant @gpu target(#hal.executable.target<"rocm", "rocm-hsaco-fb", {iree_codegen.target_info = #iree_gpu.target<arch = "gfx942", features = "", wgp = <compute = fp32, storage = b32, subgroup = shuffle|arithmetic, subgroup_size_choices = [64], max_workgroup_sizes = [1024, 1024, 1024], max_thread_count_per_workgroup = 1024, max_workgroup_memory_bytes = 65536, max_workgroup_counts = [3, 65535, 65535]>>}>) {
    hal.executable.export @limited constants(0) bindings(2) count() -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      hal.return %x, %y, %z : index, index, index
    }
    module {
      func.func @limited() attributes {translation_info = #iree_codegen.translation_info<pipeline = #iree_gpu.pipeline<TileAndFuse> workgroup_size = [64] subgroup_size = 64>} {
        %from = hal.interface.binding.subspan binding(0) : !iree_tensor_ext.dispatch.tensor<readonly:tensor<16x32xf32>>
        %to = hal.interface.binding.subspan binding(1) : !iree_tensor_ext.dispatch.tensor<writeonly:tensor<32x16xf32>>
        %in = iree_tensor_ext.dispatch.tensor.load %from, offsets = [0, 0], sizes = [16, 32], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<16x32xf32>> -> tensor<16x32xf32>
        %empty = tensor.empty() : tensor<32x16xf32>
        %out = linalg.generic {indexing_maps = [affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"], lowering_config = #iree_gpu.lowering_config<{workgroup = [8, 8], read_along = 0}>} ins(%in : tensor<16x32xf32>) outs(%empty : tensor<32x16xf32>) {
        ^bb0(%a: f32, %b: f32):
          %c = arith.negf %a : f32
          linalg.yield %c : f32
        } -> tensor<32x16xf32>
        iree_tensor_ext.dispatch.tensor.store %out, %to, offsets = [0, 0], sizes = [32, 16], strides = [1, 1] : tensor<32x16xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<32x16xf32>>
        return
      }
    }
  }
}

// EXPECTED:
// module {
//   hal.executable private @limited {
//     hal.executable.variant @gpu target(#hal.executable.target<"rocm", "rocm-hsaco-fb", {iree_codegen.target_info = #iree_gpu.target<arch = "gfx942", features = "", wgp = <compute = fp32, storage = b32, subgroup = shuffle|arithmetic, subgroup_size_choices = [64], max_workgroup_sizes = [1024, 1024, 1024], max_thread_count_per_workgroup = 1024, max_workgroup_memory_bytes = 65536, max_workgroup_counts = [3, 65535, 65535]>>}>) {
//       hal.executable.export @limited constants(0) bindings(2) count() -> (index, index, index) {
//         %0:3 = iree_tensor_ext.dispatch.workgroup_count_from_slice()
//         hal.return %0#0, %0#1, %0#2 : index, index, index
//       } attributes {subgroup_size = 64 : index, workgroup_size = [64 : index, 1 : index, 1 : index]}
//       builtin.module {
//         func.func @limited() {
//           %c8 = arith.constant 8 : index
//           iree_codegen.workgroup_count_hint(3)
//           %0 = hal.interface.workgroup.id[0] : index
//           %1 = hal.interface.workgroup.count[0] : index
//           scf.for %arg0 = %0 to %c8 step %1 {
//             %c2 = arith.constant 2 : index
//             %2 = arith.divui %arg0, %c2 : index
//             %c-2 = arith.constant -2 : index
//             %3 = arith.muli %2, %c-2 : index
//             %4 = arith.addi %arg0, %3 : index
//             %c512 = arith.constant 512 : index
//             %5 = hal.interface.binding.subspan binding(1) : memref<?xf32>{%c512}
//             %6 = memref.alloc() : memref<72xf32, #gpu.address_space<workgroup>>
//             %7 = gpu.thread_id x upper_bound 64
//             %8 = arith.divui %7, %c8 : index
//             %9 = hal.interface.binding.subspan binding(0) : memref<?xf32>{%c512}
//             %10 = arith.muli %2, %c8 : index
//             %c256 = arith.constant 256 : index
//             %11 = arith.muli %4, %c256 : index
//             %12 = arith.addi %10, %11 : index
//             %13 = arith.addi %12, %7 : index
//             %c24 = arith.constant 24 : index
//             %14 = arith.muli %8, %c24 : index
//             %15 = arith.addi %13, %14 : index
//             %16 = memref.load %9[%15] : memref<?xf32>
//             %17 = arith.negf %16 : f32
//             %c9 = arith.constant 9 : index
//             %18 = arith.muli %7, %c9 : index
//             %c-71 = arith.constant -71 : index
//             %19 = arith.muli %8, %c-71 : index
//             %20 = arith.addi %18, %19 : index
//             memref.store %17, %6[%20] : memref<72xf32, #gpu.address_space<workgroup>>
//             gpu.barrier
//             %21 = arith.addi %7, %8 : index
//             %22 = memref.load %6[%21] : memref<72xf32, #gpu.address_space<workgroup>>
//             %c128 = arith.constant 128 : index
//             %23 = arith.muli %2, %c128 : index
//             %24 = arith.muli %4, %c8 : index
//             %25 = arith.addi %23, %24 : index
//             %26 = arith.addi %25, %7 : index
//             %27 = arith.muli %8, %c8 : index
//             %28 = arith.addi %26, %27 : index
//             memref.store %22, %5[%28] : memref<?xf32>
//             gpu.barrier
//           }
//           return
//         }
//       }
//     }
//   }
// }
