// RUN: opt --tilery-rocm-call-bitcode-ukernels --split-input-file --verify-diagnostics
#gpu = #iree_gpu.target<arch = "gfx942", features = "", wgp = <compute = fp32, storage = b32, subgroup = none,
  mma = [<MFMA_F32_16x16x16_F16>], subgroup_size_choices = [64], max_workgroup_sizes = [1024, 1024, 1024],
  max_thread_count_per_workgroup = 1024, max_workgroup_memory_bytes = 65536, max_workgroup_counts = [65535, 65535, 65535]>>
hal.executable private @rows {
  hal.executable.variant @rocm target(#hal.executable.target<"rocm", "rocm-hsaco-fb", {
      iree_codegen.target_info = #gpu, iree_codegen.ukernel_provider = #rocm.ukernel_provider}>) {
    hal.executable.export @argmax constants(0) bindings(2) count() -> (index, index, index) {
      %0:3 = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      hal.return %0#0, %0#1, %0#2 : index, index, index
    }
    builtin.module {
      func.func @argmax() {
        %in = hal.interface.binding.subspan binding(0) : !iree_tensor_ext.dispatch.tensor<readonly:tensor<3x100xf32>>
        %out = hal.interface.binding.subspan binding(1) : !iree_tensor_ext.dispatch.tensor<writeonly:tensor<3xi32>>
        %x = iree_tensor_ext.dispatch.tensor.load %in, offsets = [0, 0], sizes = [3, 100], strides = [1, 1]
          : !iree_tensor_ext.dispatch.tensor<readonly:tensor<3x100xf32>> -> tensor<3x100xf32>
        %maxima = tensor.empty() : tensor<3xf32>
        %positions = tensor.empty() : tensor<3xi32>
        // expected-error @below {{there is no builtin 'iree_uk_amdgpu_argmin_f32i32.ll'}}
        %0:2 = iree_codegen.ukernel.generic {iree_codegen.ukernel = #iree_codegen.ukernel_descriptor<"iree_uk_amdgpu_argmin_f32i32", bitcode>,
            indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i)>],
            iterator_types = [#linalg.iterator_type<parallel>, #linalg.iterator_type<reduction>]} "argmax"
          ins(%x : tensor<3x100xf32>) outs(%maxima, %positions : tensor<3xf32>, tensor<3xi32>) -> tensor<3xf32>, tensor<3xi32>
        iree_tensor_ext.dispatch.tensor.store %0#1, %out, offsets = [0], sizes = [3], strides = [1]
          : tensor<3xi32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<3xi32>>
        return
      }
    }
  }
}

// -----

#gpu = #iree_gpu.target<arch = "gfx942", features = "", wgp = <compute = fp32, storage = b32, subgroup = none,
  mma = [<MFMA_F32_16x16x16_F16>], subgroup_size_choices = [64], max_workgroup_sizes = [1024, 1024, 1024],
  max_thread_count_per_workgroup = 1024, max_workgroup_memory_bytes = 65536, max_workgroup_counts = [65535, 65535, 65535]>>
hal.executable private @rows {
  hal.executable.variant @rocm target(#hal.executable.target<"rocm", "rocm-hsaco-fb", {
      iree_codegen.target_info = #gpu, iree_codegen.ukernel_provider = #rocm.ukernel_provider}>) {
    hal.executable.export @argmax constants(0) bindings(2) count() -> (index, index, index) {
      %0:3 = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      hal.return %0#0, %0#1, %0#2 : index, index, index
    }
    builtin.module {
      func.func @argmax() {
        %in = hal.interface.binding.subspan binding(0) : !iree_tensor_ext.dispatch.tensor<readonly:tensor<3x100xf32>>
        %out = hal.interface.binding.subspan binding(1) : !iree_tensor_ext.dispatch.tensor<writeonly:tensor<3xi32>>
        %x = iree_tensor_ext.dispatch.tensor.load %in, offsets = [0, 0], sizes = [3, 100], strides = [1, 1]
          : !iree_tensor_ext.dispatch.tensor<readonly:tensor<3x100xf32>> -> tensor<3x100xf32>
        %maxima = tensor.empty() : tensor<3xf32>
        %positions = tensor.empty() : tensor<3xi32>
        // expected-error @below {{iree_uk_amdgpu_argmax_f16i32 cannot compute this op on gfx942}}
        %0:2 = iree_codegen.ukernel.generic {iree_codegen.ukernel = #iree_codegen.ukernel_descriptor<"iree_uk_amdgpu_argmax_f16i32", bitcode>,
            indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i)>],
            iterator_types = [#linalg.iterator_type<parallel>, #linalg.iterator_type<reduction>]} "argmax"
          ins(%x : tensor<3x100xf32>) outs(%maxima, %positions : tensor<3xf32>, tensor<3xi32>) -> tensor<3xf32>, tensor<3xi32>
        iree_tensor_ext.dispatch.tensor.store %0#1, %out, offsets = [0], sizes = [3], strides = [1]
          : tensor<3xi32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<3xi32>>
        return
      }
    }
  }
}
