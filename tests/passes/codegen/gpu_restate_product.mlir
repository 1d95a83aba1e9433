// RUN: opt --linalg-generalize-named-ops --iree-llvmgpu-select-lowering-strategy
// The basis and the elements become counts of instructions, and no swizzle is chosen.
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
      func.func @product() attributes {translation_info = #iree_codegen.translation_info<pipeline = #iree_gpu.pipeline<VectorDistribute>,
          {gpu_pipeline_options = #iree_gpu.pipeline_options<no_reduce_shared_memory_bank_conflicts = true>}>} {
        %left = hal.interface.binding.subspan binding(0) : !iree_tensor_ext.dispatch.tensor<readonly:tensor<64x128xf16>>
        %right = hal.interface.binding.subspan binding(1) : !iree_tensor_ext.dispatch.tensor<readonly:tensor<128x128xf16>>
        %out = hal.interface.binding.subspan binding(2) : !iree_tensor_ext.dispatch.tensor<writeonly:tensor<64x128xf32>>
        %a = iree_tensor_ext.dispatch.tensor.load %left, offsets = [0, 0], sizes = [64, 128], strides = [1, 1]
          : !iree_tensor_ext.dispatch.tensor<readonly:tensor<64x128xf16>> -> tensor<64x128xf16>
        %b = iree_tensor_ext.dispatch.tensor.load %right, offsets = [0, 0], sizes = [128, 128], strides = [1, 1]
          : !iree_tensor_ext.dispatch.tensor<readonly:tensor<128x128xf16>> -> tensor<128x128xf16>
        %zeros = arith.constant dense<0.0> : tensor<64x128xf32>
        %0 = linalg.matmul {lowering_config = #iree_gpu.lowering_config<{mma_kind = #iree_gpu.mma_layout<MFMA_F32_16x16x16_F16>,
            workgroup = [32, 64, 0], reduction = [0, 0, 64], subgroup_basis = [[2, 1, 1], [1, 0, 2]]}>}
          ins(%a, %b : tensor<64x128xf16>, tensor<128x128xf16>) outs(%zeros : tensor<64x128xf32>) -> tensor<64x128xf32>
        iree_tensor_ext.dispatch.tensor.store %0, %out, offsets = [0, 0], sizes = [64, 128], strides = [1, 1]
          : tensor<64x128xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<64x128xf32>>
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
//       }
//       builtin.module {
//         func.func @product() attributes {translation_info = #iree_codegen.translation_info<pipeline = #iree_gpu.pipeline<TileAndFuse> workgroup_size = [128, 1, 1] subgroup_size = 64, {gpu_pipeline_options = #iree_gpu.pipeline_options<no_reduce_shared_memory_bank_conflicts = true>}>} {
//           %0 = hal.interface.binding.subspan binding(0) : !iree_tensor_ext.dispatch.tensor<readonly:tensor<64x128xf16>>
//           %1 = hal.interface.binding.subspan binding(1) : !iree_tensor_ext.dispatch.tensor<readonly:tensor<128x128xf16>>
//           %2 = hal.interface.binding.subspan binding(2) : !iree_tensor_ext.dispatch.tensor<writeonly:tensor<64x128xf32>>
//           %3 = iree_tensor_ext.dispatch.tensor.load %0, offsets = [0, 0], sizes = [64, 128], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<64x128xf16>> -> tensor<64x128xf16>
//           %4 = iree_tensor_ext.dispatch.tensor.load %1, offsets = [0, 0], sizes = [128, 128], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<128x128xf16>> -> tensor<128x128xf16>
//           %cst = arith.constant dense<0.0> : tensor<64x128xf32>
//           %5 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d2, d1)>, affine_map<(d0, d1, d2) -> (d0, d1)>], iterator_types = ["parallel", "parallel", "reduction"]} ins(%3, %4 : tensor<64x128xf16>, tensor<128x128xf16>) outs(%cst : tensor<64x128xf32>) attrs = {lowering_config = #iree_gpu.lowering_config<{mma_kind = #iree_gpu.mma_layout<MFMA_F32_16x16x16_F16>, promote_operands = [0, 1], promotion_types = [#iree_gpu.derived_thread_config, #iree_gpu.derived_thread_config], read_vectors = [[0, 0, 8], [0, 8, 0]], reduction = [0, 0, 4], subgroup = [2, 2, 0], workgroup = [32, 64, 0]}>} {
//           ^bb0(%arg0: f16, %arg1: f16, %arg2: f32):
//             %6 = arith.extf %arg0 : f16 to f32
//             %7 = arith.extf %arg1 : f16 to f32
//             %8 = arith.mulf %6, %7 : f32
//             %9 = arith.addf %arg2, %8 : f32
//             linalg.yield %9 : f32
//           } -> tensor<64x128xf32>
//           iree_tensor_ext.dispatch.tensor.store %5, %2, offsets = [0, 0], sizes = [64, 128], strides = [1, 1] : tensor<64x128xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<64x128xf32>>
//           return
//         }
//       }
//     }
//   }
// }
