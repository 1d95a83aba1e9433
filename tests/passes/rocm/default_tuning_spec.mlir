// RUN: opt --iree-codegen-materialize-tuning-specs
#transposed = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (m, n)>]
#gpu = #iree_gpu.target<arch = "gfx942", features = "", wgp = <compute = fp32, storage = b32, subgroup = none,
  mma = [<MFMA_F32_16x16x16_F16>], subgroup_size_choices = [64], max_workgroup_sizes = [1024, 1024, 1024],
  max_thread_count_per_workgroup = 1024, max_workgroup_memory_bytes = 65536, max_workgroup_counts = [65535, 65535, 65535]>>
hal.executable private @products {
  hal.executable.variant @rocm target(#hal.executable.target<"rocm", "rocm-hsaco-fb", {iree_codegen.target_info = #gpu,
      iree_codegen.default_tuning_spec = #rocm.builtin.tuning_module<"iree_default_tuning_spec_gfx942.mlir">}>) {
    hal.executable.export @large constants(0) bindings(2) count() -> (index, index, index) {
      %0:3 = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      hal.return %0#0, %0#1, %0#2 : index, index, index
    }
    hal.executable.export @small constants(0) bindings(2) count() -> (index, index, index) {
      %0:3 = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      hal.return %0#0, %0#1, %0#2 : index, index, index
    }
    builtin.module {
      func.func @large() {
        %in = hal.interface.binding.subspan binding(0) : !iree_tensor_ext.dispatch.tensor<readonly:tensor<4096x64xf16>>
        %out = hal.interface.binding.subspan binding(1) : !iree_tensor_ext.dispatch.tensor<writeonly:tensor<4096x4096xf32>>
        %a = iree_tensor_ext.dispatch.tensor.load %in, offsets = [0, 0], sizes = [4096, 64], strides = [1, 1]
          : !iree_tensor_ext.dispatch.tensor<readonly:tensor<4096x64xf16>> -> tensor<4096x64xf16>
        %zeros = arith.constant dense<0.0> : tensor<4096x4096xf32>
        %0 = linalg.matmul indexing_maps = #transposed ins(%a, %a : tensor<4096x64xf16>, tensor<4096x64xf16>)
          outs(%zeros : tensor<4096x4096xf32>) -> tensor<4096x4096xf32>
        iree_tensor_ext.dispatch.tensor.store %0, %out, offsets = [0, 0], sizes = [4096, 4096], strides = [1, 1]
          : tensor<4096x4096xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<4096x4096xf32>>
        return
      }
      func.func @small() {
        %in = hal.interface.binding.subspan binding(0) : !iree_tensor_ext.dispatch.tensor<readonly:tensor<2048x64xf16>>
        %out = hal.interface.binding.subspan binding(1) : !iree_tensor_ext.dispatch.tensor<writeonly:tensor<2048x2048xf32>>
        %a = iree_tensor_ext.dispatch.tensor.load %in, offsets = [0, 0], sizes = [2048, 64], strides = [1, 1]
          : !iree_tensor_ext.dispatch.tensor<readonly:tensor<2048x64xf16>> -> tensor<2048x64xf16>
        %zeros = arith.constant dense<0.0> : tensor<2048x2048xf32>
        %0 = linalg.matmul indexing_maps = #transposed ins(%a, %a : tensor<2048x64xf16>, tensor<2048x64xf16>)
          outs(%zeros : tensor<2048x2048xf32>) -> tensor<2048x2048xf32>
        iree_tensor_ext.dispatch.tensor.store %0, %out, offsets = [0, 0], sizes = [2048, 2048], strides = [1, 1]
          : tensor<2048x2048xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<2048x2048xf32>>
        return
      }
    }
  }
}

// EXPECTED:
// module {
//   hal.executable private @products {
//     hal.executable.variant @rocm target(#hal.executable.target<"rocm", "rocm-hsaco-fb", {iree_codegen.default_tuning_spec = #rocm.builtin.tuning_module<"iree_default_tuning_spec_gfx942.mlir">, iree_codegen.target_info = #iree_gpu.target<arch = "gfx942", features = "", wgp = <compute = fp32, storage = b32, subgroup = none, mma = [<MFMA_F32_16x16x16_F16>], subgroup_size_choices = [64], max_workgroup_sizes = [1024, 1024, 1024], max_thread_count_per_workgroup = 1024, max_workgroup_memory_bytes = 65536, max_workgroup_counts = [65535, 65535, 65535]>>}>) {
//       hal.executable.export @large constants(0) bindings(2) count() -> (index, index, index) {
//         %0:3 = iree_tensor_ext.dispatch.workgroup_count_from_slice()
//         hal.return %0#0, %0#1, %0#2 : index, index, index
//       }
//       hal.executable.export @small constants(0) bindings(2) count() -> (index, index, index) {
//         %0:3 = iree_tensor_ext.dispatch.workgroup_count_from_slice()
//         hal.return %0#0, %0#1, %0#2 : index, index, index
//       }
//       builtin.module {
//         func.func @large() {
//           %0 = hal.interface.binding.subspan binding(0) : !iree_tensor_ext.dispatch.tensor<readonly:tensor<4096x64xf16>>
//           %1 = hal.interface.binding.subspan binding(1) : !iree_tensor_ext.dispatch.tensor<writeonly:tensor<4096x4096xf32>>
//           %2 = iree_tensor_ext.dispatch.tensor.load %0, offsets = [0, 0], sizes = [4096, 64], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<4096x64xf16>> -> tensor<4096x64xf16>
//           %cst = arith.constant dense<0.0> : tensor<4096x4096xf32>
//           %3 = linalg.matmul indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1)>] {compilation_info = #iree_codegen.compilation_info<lowering_config = #iree_gpu.lowering_config<{mma_kind = #iree_gpu.mma_layout<MFMA_F32_16x16x16_F16>, promote_operands = [0, 1], reduction = [0, 0, 4], subgroup = [4, 4, 0], workgroup = [256, 128, 0]}>, translation_info = <pipeline = #iree_gpu.pipeline<TileAndFuse> workgroup_size = [512, 1, 1] subgroup_size = 64>>} ins(%2, %2 : tensor<4096x64xf16>, tensor<4096x64xf16>) outs(%cst : tensor<4096x4096xf32>) -> tensor<4096x4096xf32>
//           iree_tensor_ext.dispatch.tensor.store %3, %1, offsets = [0, 0], sizes = [4096, 4096], strides = [1, 1] : tensor<4096x4096xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<4096x4096xf32>>
//           return
//         }
//         func.func @small() {
//           %0 = hal.interface.binding.subspan binding(0) : !iree_tensor_ext.dispatch.tensor<readonly:tensor<2048x64xf16>>
//           %1 = hal.interface.binding.subspan binding(1) : !iree_tensor_ext.dispatch.tensor<writeonly:tensor<2048x2048xf32>>
//           %2 = iree_tensor_ext.dispatch.tensor.load %0, offsets = [0, 0], sizes = [2048, 64], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<2048x64xf16>> -> tensor<2048x64xf16>
//           %cst = arith.constant dense<0.0> : tensor<2048x2048xf32>
//           %3 = linalg.matmul indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1)>] ins(%2, %2 : tensor<2048x64xf16>, tensor<2048x64xf16>) outs(%cst : tensor<2048x2048xf32>) -> tensor<2048x2048xf32>
//           iree_tensor_ext.dispatch.tensor.store %3, %1, offsets = [0, 0], sizes = [2048, 2048], strides = [1, 1] : tensor<2048x2048xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<2048x2048xf32>>
//           return
//         }
//       }
//     }
//   }
// }
