// RUN: opt --linalg-generalize-named-ops --iree-llvmgpu-select-lowering-strategy --iree-llvmgpu-lower-executable-target --cse
// Neighbouring workgroups go down the 2 rows of tiles, and a block's loads follow the products of the block before.
#gpu = #iree_gpu.target<arch = "gfx942", features = "", wgp = <compute = fp32, storage = b32, subgroup = none,
  mma = [<MFMA_F32_16x16x16_F16>], subgroup_size_choices = [64], max_workgroup_sizes = [1024, 1024, 1024],
  max_thread_count_per_workgroup = 1024, max_workgroup_memory_bytes = 65536, max_workgroup_counts = [65535, 65535, 65535]>>
hal.executable private @product {
  hal.executable.variant @rocm target(#hal.executable.target<"rocm", "rocm-hsaco-fb", {iree_codegen.target_info = #gpu}>) {
    hal.executable.export @product constants(0) bindings(3) count() -> (index, index, index) {
      %0:3 = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      hal.return %0#0, %0#1, %0#2 : index, index, index
    }
    builtin.module {
      func.func @product() attributes {translation_info = #iree_codegen.translation_info<pipeline = #iree_gpu.pipeline<TileAndFuse>,
          {gpu_pipeline_options = #iree_gpu.pipeline_options<prefetch_num_stages = 1, reorder_workgroups_strategy = <Transpose>>}>} {
        %left = hal.interface.binding.subspan binding(0) : !iree_tensor_ext.dispatch.tensor<readonly:tensor<2x5xf32>>
        %right = hal.interface.binding.subspan binding(1) : !iree_tensor_ext.dispatch.tensor<readonly:tensor<5x3xf32>>
        %out = hal.interface.binding.subspan binding(2) : !iree_tensor_ext.dispatch.tensor<writeonly:tensor<2x3xf32>>
        %a = iree_tensor_ext.dispatch.tensor.load %left, offsets = [0, 0], sizes = [2, 5], strides = [1, 1]
          : !iree_tensor_ext.dispatch.tensor<readonly:tensor<2x5xf32>> -> tensor<2x5xf32>
        %b = iree_tensor_ext.dispatch.tensor.load %right, offsets = [0, 0], sizes = [5, 3], strides = [1, 1]
          : !iree_tensor_ext.dispatch.tensor<readonly:tensor<5x3xf32>> -> tensor<5x3xf32>
        %zeros = arith.constant dense<0.0> : tensor<2x3xf32>
        %0 = linalg.matmul {lowering_config = #iree_gpu.lowering_config<{workgroup = [1, 1, 0], thread = [1, 1, 0], reduction = [0, 0, 1], promote_operands = [0]}>}
          ins(%a, %b : tensor<2x5xf32>, tensor<5x3xf32>) outs(%zeros : tensor<2x3xf32>) -> tensor<2x3xf32>
        iree_tensor_ext.dispatch.tensor.store %0, %out, offsets = [0, 0], sizes = [2, 3], strides = [1, 1]
          : tensor<2x3xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<2x3xf32>>
        return
      }
    }
  }
}

// EXPECTED:
// module {
//   hal.executable private @product {
//     hal.executable.variant @rocm target(#hal.executable.target<"rocm", "rocm-hsaco-fb", {iree_codegen.target_info = #iree_gpu.target<arch = "gfx942", features = "", wgp = <compute = fp32, storage = b32, subgroup = none, mma = [<MFMA_F32_16x16x16_F16>], subgroup_size_choices = [64], max_workgroup_sizes = [1024, 1024, 1024], max_thread_count_per_workgroup = 1024, max_workgroup_memory_bytes = 65536, max_workgroup_counts = [65535, 65535, 65535]>>}>) {
//       hal.executable.export @product constants(0) bindings(3) count() -> (index, index, index) {
//         %0:3 = iree_tensor_ext.dispatch.workgroup_count_from_slice()
//         hal.return %0#0, %0#1, %0#2 : index, index, index
//       } attributes {subgroup_size = 64 : index, tilery.flops = "60", workgroup_size = [1 : index, 1 : index, 1 : index]}
//       builtin.module {
//         func.func @product() {
//           iree_codegen.workgroup_count_hint(6)
//           %0 = hal.interface.workgroup.id[0] : index
//           %c2 = arith.constant 2 : index
//           %1 = arith.divui %0, %c2 : index
//           %c-2 = arith.constant -2 : index
//           %2 = arith.muli %1, %c-2 : index
//           %3 = arith.addi %0, %2 : index
//           %cst = arith.constant 0.0 : f32
//           %4 = memref.alloc() : memref<1xf32, #gpu.address_space<workgroup>>
//           %c10 = arith.constant 10 : index
//           %5 = hal.interface.binding.subspan binding(0) : memref<?xf32>{%c10}
//           %c5 = arith.constant 5 : index
//           %6 = arith.muli %3, %c5 : index
//           %7 = memref.load %5[%6] : memref<?xf32>
//           %8 = vector.broadcast %7 : f32 to vector<1xf32>
//           %c0 = arith.constant 0 : index
//           vector.store %8, %4[%c0] : memref<1xf32, #gpu.address_space<workgroup>>, vector<1xf32>
//           %c4 = arith.constant 4 : index
//           %c1 = arith.constant 1 : index
//           %c15 = arith.constant 15 : index
//           %9 = hal.interface.binding.subspan binding(1) : memref<?xf32>{%c15}
//           %c3 = arith.constant 3 : index
//           %10 = scf.for %arg0 = %c0 to %c4 step %c1 iter_args(%arg1 = %cst) -> (f32) {
//             gpu.barrier
//             %11 = vector.load %4[%c0] : memref<1xf32, #gpu.address_space<workgroup>>, vector<1xf32>
//             %12 = vector.extract %11[0] : f32 from vector<1xf32>
//             %13 = arith.muli %arg0, %c3 : index
//             %14 = arith.addi %1, %13 : index
//             %15 = memref.load %9[%14] : memref<?xf32>
//             %16 = vector.broadcast %15 : f32 to vector<1xf32>
//             %17 = vector.extract %16[0] : f32 from vector<1xf32>
//             %18 = math.fma %12, %17, %arg1 : f32
//             gpu.barrier
//             %19 = arith.addi %6, %arg0 : index
//             %20 = arith.addi %19, %c1 : index
//             %21 = memref.load %5[%20] : memref<?xf32>
//             %22 = vector.broadcast %21 : f32 to vector<1xf32>
//             vector.store %22, %4[%c0] : memref<1xf32, #gpu.address_space<workgroup>>, vector<1xf32>
//             scf.yield %18 : f32
//           }
//           gpu.barrier
//           %23 = vector.load %4[%c0] : memref<1xf32, #gpu.address_space<workgroup>>, vector<1xf32>
//           %24 = vector.extract %23[0] : f32 from vector<1xf32>
//           %c12 = arith.constant 12 : index
//           %25 = arith.addi %1, %c12 : index
//           %26 = memref.load %9[%25] : memref<?xf32>
//           %27 = vector.broadcast %26 : f32 to vector<1xf32>
//           %28 = vector.extract %27[0] : f32 from vector<1xf32>
//           %29 = math.fma %24, %28, %10 : f32
//           %c6 = arith.constant 6 : index
//           %30 = hal.interface.binding.subspan binding(2) : memref<?xf32>{%c6}
//           %31 = arith.muli %3, %c3 : index
//           %32 = arith.addi %1, %31 : index
//           memref.store %29, %30[%32] : memref<?xf32>
//           return
//         }
//       }
//     }
//   }
// }
