// RUN: opt --iree-llvmgpu-select-lowering-strategy --iree-llvmgpu-lower-executable-target --split-input-file --verify-diagnostics

hal.executable private @f {
  hal.executable.variant @gpu target(#hal.executable.target<"rocm", "rocm-hsaco-fb", {iree_codegen.target_info = #iree_gpu.target<arch = "gfx942", features = "", wgp = <compute = fp32, storage = b32, subgroup = shuffle|arithmetic, subgroup_size_choices = [64], max_workgroup_sizes = [1024, 1024, 1024], max_thread_count_per_workgroup = 1024, max_workgroup_memory_bytes = 65536, max_workgroup_counts = [2147483647, 65535, 65535]>>}>) {
    hal.executable.export @f constants(0) bindings(2) count() -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      hal.return %x, %y, %z : index, index, index
    }
    module {
      // expected-error @below {{there is no #iree_gpu.pipeline<Other>}}
      func.func @f() attributes {translation_info = #iree_codegen.translation_info<pipeline = #iree_gpu.pipeline<Other> workgroup_size = [64]>} {
        %from = hal.interface.binding.subspan binding(0) : !iree_tensor_ext.dispatch.tensor<readonly:tensor<4x4xf32>>
        %to = hal.interface.binding.subspan binding(1) : !iree_tensor_ext.dispatch.tensor<writeonly:tensor<4x4xf32>>
        %in = iree_tensor_ext.dispatch.tensor.load %from, offsets = [0, 0], sizes = [4, 4], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<4x4xf32>> -> tensor<4x4xf32>
        %empty = tensor.empty() : tensor<4x4xf32>
        %out = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]} ins(%in : tensor<4x4xf32>) outs(%empty : tensor<4x4xf32>) {
        ^bb0(%a: f32, %b: f32):
          %c = arith.negf %a : f32
          linalg.yield %c : f32
        } -> tensor<4x4xf32>
        iree_tensor_ext.dispatch.tensor.store %out, %to, offsets = [0, 0], sizes = [4, 4], strides = [1, 1] : tensor<4x4xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<4x4xf32>>
        return
      }
    }
  }
}

// -----

hal.executable private @f {
  hal.executable.variant @gpu target(#hal.executable.target<"rocm", "rocm-hsaco-fb", {iree_codegen.target_info = #iree_gpu.target<arch = "gfx942", features = "", wgp = <compute = fp32, storage = b32, subgroup = shuffle|arithmetic, subgroup_size_choices = [64], max_workgroup_sizes = [1024, 1024, 1024], max_thread_count_per_workgroup = 1024, max_workgroup_memory_bytes = 65536, max_workgroup_counts = [2147483647, 65535, 65535]>>}>) {
    hal.executable.export @f constants(0) bindings(2) count() -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      hal.return %x, %y, %z : index, index, index
    }
    module {
      // expected-error @below {{is more than its target can run}}
      func.func @f() attributes {translation_info = #iree_codegen.translation_info<pipeline = #iree_gpu.pipeline<TileAndFuse> workgroup_size = [64, 32]>} {
        %from = hal.interface.binding.subspan binding(0) : !iree_tensor_ext.dispatch.tensor<readonly:tensor<4x4xf32>>
        %to = hal.interface.binding.subspan binding(1) : !iree_tensor_ext.dispatch.tensor<writeonly:tensor<4x4xf32>>
        %in = iree_tensor_ext.dispatch.tensor.load %from, offsets = [0, 0], sizes = [4, 4], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<4x4xf32>> -> tensor<4x4xf32>
        %empty = tensor.empty() : tensor<4x4xf32>
        %out = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]} ins(%in : tensor<4x4xf32>) outs(%empty : tensor<4x4xf32>) {
        ^bb0(%a: f32, %b: f32):
          %c = arith.negf %a : f32
          linalg.yield %c : f32
        } -> tensor<4x4xf32>
        iree_tensor_ext.dispatch.tensor.store %out, %to, offsets = [0, 0], sizes = [4, 4], strides = [1, 1] : tensor<4x4xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<4x4xf32>>
        return
      }
    }
  }
}

// -----

hal.executable private @f {
  hal.executable.variant @gpu target(#hal.executable.target<"rocm", "rocm-hsaco-fb", {iree_codegen.target_info = #iree_gpu.target<arch = "gfx942", features = "", wgp = <compute = fp32, storage = b32, subgroup = shuffle|arithmetic, subgroup_size_choices = [64], max_workgroup_sizes = [1024, 1024, 1024], max_thread_count_per_workgroup = 1024, max_workgroup_memory_bytes = 65536, max_workgroup_counts = [2147483647, 65535, 65535]>>}>) {
    hal.executable.export @f constants(0) bindings(2) count() -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      hal.return %x, %y, %z : index, index, index
    }
    module {
      // expected-error @below {{its subgroup_size is 32, which its target lacks}}
      func.func @f() attributes {translation_info = #iree_codegen.translation_info<pipeline = #iree_gpu.pipeline<TileAndFuse> workgroup_size = [64] subgroup_size = 32>} {
        %from = hal.interface.binding.subspan binding(0) : !iree_tensor_ext.dispatch.tensor<readonly:tensor<4x4xf32>>
        %to = hal.interface.binding.subspan binding(1) : !iree_tensor_ext.dispatch.tensor<writeonly:tensor<4x4xf32>>
        %in = iree_tensor_ext.dispatch.tensor.load %from, offsets = [0, 0], sizes = [4, 4], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<4x4xf32>> -> tensor<4x4xf32>
        %empty = tensor.empty() : tensor<4x4xf32>
        %out = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]} ins(%in : tensor<4x4xf32>) outs(%empty : tensor<4x4xf32>) {
        ^bb0(%a: f32, %b: f32):
          %c = arith.negf %a : f32
          linalg.yield %c : f32
        } -> tensor<4x4xf32>
        iree_tensor_ext.dispatch.tensor.store %out, %to, offsets = [0, 0], sizes = [4, 4], strides = [1, 1] : tensor<4x4xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<4x4xf32>>
        return
      }
    }
  }
}

// -----

hal.executable private @f {
  hal.executable.variant @gpu target(#hal.executable.target<"rocm", "rocm-hsaco-fb", {iree_codegen.target_info = #iree_gpu.target<arch = "gfx942", features = "", wgp = <compute = fp32, storage = b32, subgroup = shuffle|arithmetic, subgroup_size_choices = [64], max_workgroup_sizes = [1024, 1024, 1024], max_thread_count_per_workgroup = 1024, max_workgroup_memory_bytes = 65536, max_workgroup_counts = [2147483647, 65535, 65535]>>}>) {
    hal.executable.export @f constants(0) bindings(2) count() -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      hal.return %x, %y, %z : index, index, index
    }
    module {
      func.func @f() {
        %from = hal.interface.binding.subspan binding(0) : !iree_tensor_ext.dispatch.tensor<readonly:tensor<4x4xf32>>
        %to = hal.interface.binding.subspan binding(1) : !iree_tensor_ext.dispatch.tensor<writeonly:tensor<4x4xf32>>
        %in = iree_tensor_ext.dispatch.tensor.load %from, offsets = [0, 0], sizes = [4, 4], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<4x4xf32>> -> tensor<4x4xf32>
        %empty = tensor.empty() : tensor<4x4xf32>
        // expected-error @below {{needs 2 sizes in 'thread'}}
        %out = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"], lowering_config = #iree_gpu.lowering_config<{thread = [1]}>} ins(%in : tensor<4x4xf32>) outs(%empty : tensor<4x4xf32>) {
        ^bb0(%a: f32, %b: f32):
          %c = arith.negf %a : f32
          linalg.yield %c : f32
        } -> tensor<4x4xf32>
        iree_tensor_ext.dispatch.tensor.store %out, %to, offsets = [0, 0], sizes = [4, 4], strides = [1, 1] : tensor<4x4xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<4x4xf32>>
        return
      }
    }
  }
}

// -----

hal.executable private @f {
  hal.executable.variant @gpu target(#hal.executable.target<"rocm", "rocm-hsaco-fb", {iree_codegen.target_info = #iree_gpu.target<arch = "gfx942", features = "", wgp = <compute = fp32, storage = b32, subgroup = shuffle|arithmetic, subgroup_size_choices = [64], max_workgroup_sizes = [1024, 1024, 1024], max_thread_count_per_workgroup = 1024, max_workgroup_memory_bytes = 65536, max_workgroup_counts = [2147483647, 65535, 65535]>>}>) {
    hal.executable.export @f constants(0) bindings(2) count() -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      hal.return %x, %y, %z : index, index, index
    }
    module {
      func.func @f() {
        %from = hal.interface.binding.subspan binding(0) : !iree_tensor_ext.dispatch.tensor<readonly:tensor<4x4xf32>>
        %to = hal.interface.binding.subspan binding(1) : !iree_tensor_ext.dispatch.tensor<writeonly:tensor<4x4xf32>>
        %in = iree_tensor_ext.dispatch.tensor.load %from, offsets = [0, 0], sizes = [4, 4], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<4x4xf32>> -> tensor<4x4xf32>
        %empty = tensor.empty() : tensor<4x4xf32>
        // expected-error @below {{has the entry 'promote_operands', which nothing obeys}}
        %out = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"], lowering_config = #iree_gpu.lowering_config<{promote_operands = [0]}>} ins(%in : tensor<4x4xf32>) outs(%empty : tensor<4x4xf32>) {
        ^bb0(%a: f32, %b: f32):
          %c = arith.negf %a : f32
          linalg.yield %c : f32
        } -> tensor<4x4xf32>
        iree_tensor_ext.dispatch.tensor.store %out, %to, offsets = [0, 0], sizes = [4, 4], strides = [1, 1] : tensor<4x4xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<4x4xf32>>
        return
      }
    }
  }
}

// -----

hal.executable private @f {
  hal.executable.variant @gpu target(#hal.executable.target<"rocm", "rocm-hsaco-fb", {iree_codegen.target_info = #iree_gpu.target<arch = "gfx942", features = "", wgp = <compute = fp32, storage = b32, subgroup = shuffle|arithmetic, subgroup_size_choices = [64], max_workgroup_sizes = [1024, 1024, 1024], max_thread_count_per_workgroup = 1024, max_workgroup_memory_bytes = 65536, max_workgroup_counts = [2147483647, 65535, 65535]>>}>) {
    hal.executable.export @f constants(0) bindings(2) count() -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      hal.return %x, %y, %z : index, index, index
    }
    module {
      func.func @f() {
        %from = hal.interface.binding.subspan binding(0) : !iree_tensor_ext.dispatch.tensor<readonly:tensor<4x64xf32>>
        %to = hal.interface.binding.subspan binding(1) : !iree_tensor_ext.dispatch.tensor<writeonly:tensor<4xf32>>
        %in = iree_tensor_ext.dispatch.tensor.load %from, offsets = [0, 0], sizes = [4, 64], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<4x64xf32>> -> tensor<4x64xf32>
        %empty = tensor.empty() : tensor<4xf32>
        %zero = arith.constant 0.0 : f32
        %start = linalg.fill ins(%zero : f32) outs(%empty : tensor<4xf32>) -> tensor<4xf32>
        // expected-error @below {{needs 0 for loop 1 in 'workgroup', since that loop is a reduction}}
        %out = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>], iterator_types = ["parallel", "reduction"], lowering_config = #iree_gpu.lowering_config<{workgroup = [1, 8]}>} ins(%in : tensor<4x64xf32>) outs(%start : tensor<4xf32>) {
        ^bb0(%a: f32, %b: f32):
          %c = arith.addf %a, %b : f32
          linalg.yield %c : f32
        } -> tensor<4xf32>
        iree_tensor_ext.dispatch.tensor.store %out, %to, offsets = [0], sizes = [4], strides = [1] : tensor<4xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<4xf32>>
        return
      }
    }
  }
}

// -----

hal.executable private @f {
  hal.executable.variant @gpu target(#hal.executable.target<"rocm", "rocm-hsaco-fb", {iree_codegen.target_info = #iree_gpu.target<arch = "gfx942", features = "", wgp = <compute = fp32, storage = b32, subgroup = shuffle|arithmetic, subgroup_size_choices = [64], max_workgroup_sizes = [1024, 1024, 1024], max_thread_count_per_workgroup = 1024, max_workgroup_memory_bytes = 65536, max_workgroup_counts = [2147483647, 65535, 65535]>>}>) {
    hal.executable.export @f constants(0) bindings(2) count() -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      hal.return %x, %y, %z : index, index, index
    }
    module {
      func.func @f() {
        %from = hal.interface.binding.subspan binding(0) : !iree_tensor_ext.dispatch.tensor<readonly:tensor<4x64xf32>>
        %to = hal.interface.binding.subspan binding(1) : !iree_tensor_ext.dispatch.tensor<writeonly:tensor<4xf32>>
        %in = iree_tensor_ext.dispatch.tensor.load %from, offsets = [0, 0], sizes = [4, 64], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<4x64xf32>> -> tensor<4x64xf32>
        %empty = tensor.empty() : tensor<4xf32>
        %zero = arith.constant 0.0 : f32
        %start = linalg.fill ins(%zero : f32) outs(%empty : tensor<4xf32>) -> tensor<4xf32>
        // expected-error @below {{gives a thread 32 lanes}}
        %out = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>], iterator_types = ["parallel", "reduction"], lowering_config = #iree_gpu.lowering_config<{thread = [0, 32]}>} ins(%in : tensor<4x64xf32>) outs(%start : tensor<4xf32>) {
        ^bb0(%a: f32, %b: f32):
          %c = arith.addf %a, %b : f32
          linalg.yield %c : f32
        } -> tensor<4xf32>
        iree_tensor_ext.dispatch.tensor.store %out, %to, offsets = [0], sizes = [4], strides = [1] : tensor<4xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<4xf32>>
        return
      }
    }
  }
}

// -----

hal.executable private @f {
  hal.executable.variant @gpu target(#hal.executable.target<"rocm", "rocm-hsaco-fb", {iree_codegen.target_info = #iree_gpu.target<arch = "gfx942", features = "", wgp = <compute = fp32, storage = b32, subgroup = shuffle|arithmetic, subgroup_size_choices = [64], max_workgroup_sizes = [1024, 1024, 1024], max_thread_count_per_workgroup = 1024, max_workgroup_memory_bytes = 65536, max_workgroup_counts = [2147483647, 65535, 65535]>>}>) {
    hal.executable.export @f constants(0) bindings(2) count() -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      hal.return %x, %y, %z : index, index, index
    }
    module {
      func.func @f() attributes {translation_info = #iree_codegen.translation_info<pipeline = #iree_gpu.pipeline<VectorDistribute> workgroup_size = [64]>} {
        %from = hal.interface.binding.subspan binding(0) : !iree_tensor_ext.dispatch.tensor<readonly:tensor<4x640xf32>>
        %to = hal.interface.binding.subspan binding(1) : !iree_tensor_ext.dispatch.tensor<writeonly:tensor<4xf32>>
        %in = iree_tensor_ext.dispatch.tensor.load %from, offsets = [0, 0], sizes = [4, 640], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<4x640xf32>> -> tensor<4x640xf32>
        %empty = tensor.empty() : tensor<4xf32>
        %zero = arith.constant 0.0 : f32
        %start = linalg.fill ins(%zero : f32) outs(%empty : tensor<4xf32>) -> tensor<4xf32>
        // expected-error @below {{takes 100 steps at once, which 64 threads cannot share evenly}}
        %out = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>], iterator_types = ["parallel", "reduction"], lowering_config = #iree_gpu.lowering_config<{partial_reduction = [0, 100]}>} ins(%in : tensor<4x640xf32>) outs(%start : tensor<4xf32>) {
        ^bb0(%a: f32, %b: f32):
          %c = arith.addf %a, %b : f32
          linalg.yield %c : f32
        } -> tensor<4xf32>
        iree_tensor_ext.dispatch.tensor.store %out, %to, offsets = [0], sizes = [4], strides = [1] : tensor<4xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<4xf32>>
        return
      }
    }
  }
}

// -----

hal.executable private @f {
  hal.executable.variant @gpu target(#hal.executable.target<"rocm", "rocm-hsaco-fb", {iree_codegen.target_info = #iree_gpu.target<arch = "gfx942", features = "", wgp = <compute = fp32, storage = b32, subgroup = shuffle|arithmetic, subgroup_size_choices = [64], max_workgroup_sizes = [1024, 1024, 1024], max_thread_count_per_workgroup = 1024, max_workgroup_memory_bytes = 65536, max_workgroup_counts = [2147483647, 65535, 65535]>>}>) {
    hal.executable.export @f constants(0) bindings(2) count() -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      hal.return %x, %y, %z : index, index, index
    }
    module {
      func.func @f() {
        %from = hal.interface.binding.subspan binding(0) : !iree_tensor_ext.dispatch.tensor<readonly:tensor<4x64xf32>>
        %to = hal.interface.binding.subspan binding(1) : !iree_tensor_ext.dispatch.tensor<writeonly:tensor<4xf32>>
        %in = iree_tensor_ext.dispatch.tensor.load %from, offsets = [0, 0], sizes = [4, 64], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<4x64xf32>> -> tensor<4x64xf32>
        %empty = tensor.empty() : tensor<4xf32>
        %zero = arith.constant 0.0 : f32
        %start = linalg.fill ins(%zero : f32) outs(%empty : tensor<4xf32>) -> tensor<4xf32>
        // expected-error @below {{spreads threads along loop 0}}
        %out = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>], iterator_types = ["parallel", "reduction"], lowering_config = #iree_gpu.lowering_config<{lane_basis = [[4, 16], [0, 1]]}>} ins(%in : tensor<4x64xf32>) outs(%start : tensor<4xf32>) {
        ^bb0(%a: f32, %b: f32):
          %c = arith.addf %a, %b : f32
          linalg.yield %c : f32
        } -> tensor<4xf32>
        iree_tensor_ext.dispatch.tensor.store %out, %to, offsets = [0], sizes = [4], strides = [1] : tensor<4xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<4xf32>>
        return
      }
    }
  }
}

// -----

hal.executable private @f {
  hal.executable.variant @gpu target(#hal.executable.target<"rocm", "rocm-hsaco-fb", {iree_codegen.target_info = #iree_gpu.target<arch = "gfx942", features = "", wgp = <compute = fp32, storage = b32, subgroup = shuffle|arithmetic, subgroup_size_choices = [64], max_workgroup_sizes = [1024, 1024, 1024], max_thread_count_per_workgroup = 1024, max_workgroup_memory_bytes = 65536, max_workgroup_counts = [2147483647, 65535, 65535]>>}>) {
    hal.executable.export @f constants(0) bindings(2) count() -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      hal.return %x, %y, %z : index, index, index
    }
    module {
      func.func @f() attributes {translation_info = #iree_codegen.translation_info<pipeline = #iree_gpu.pipeline<TileAndFuse> workgroup_size = [100]>} {
        %from = hal.interface.binding.subspan binding(0) : !iree_tensor_ext.dispatch.tensor<readonly:tensor<4x4xf32>>
        %to = hal.interface.binding.subspan binding(1) : !iree_tensor_ext.dispatch.tensor<writeonly:tensor<4x4xf32>>
        %in = iree_tensor_ext.dispatch.tensor.load %from, offsets = [0, 0], sizes = [4, 4], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<4x4xf32>> -> tensor<4x4xf32>
        %empty = tensor.empty() : tensor<4x4xf32>
        // expected-error @below {{100 threads make no whole subgroups of 64}}
        %out = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"], lowering_config = #iree_gpu.lowering_config<{subgroup = [1, 4]}>} ins(%in : tensor<4x4xf32>) outs(%empty : tensor<4x4xf32>) {
        ^bb0(%a: f32, %b: f32):
          %c = arith.negf %a : f32
          linalg.yield %c : f32
        } -> tensor<4x4xf32>
        iree_tensor_ext.dispatch.tensor.store %out, %to, offsets = [0, 0], sizes = [4, 4], strides = [1, 1] : tensor<4x4xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<4x4xf32>>
        return
      }
    }
  }
}

// -----

hal.executable private @f {
  hal.executable.variant @gpu target(#hal.executable.target<"rocm", "rocm-hsaco-fb", {iree_codegen.target_info = #iree_gpu.target<arch = "gfx942", features = "", wgp = <compute = fp32, storage = b32, subgroup = shuffle|arithmetic, subgroup_size_choices = [64], max_workgroup_sizes = [1024, 1024, 1024], max_thread_count_per_workgroup = 1024, max_workgroup_memory_bytes = 65536, max_workgroup_counts = [2147483647, 65535, 65535]>>}>) {
    hal.executable.export @f constants(0) bindings(2) count() -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      hal.return %x, %y, %z : index, index, index
    }
    module {
      // expected-error @below {{needs 263168 bytes of workgroup memory}}
      func.func @f() {
        %from = hal.interface.binding.subspan binding(0) : !iree_tensor_ext.dispatch.tensor<readonly:tensor<256x256xf32>>
        %to = hal.interface.binding.subspan binding(1) : !iree_tensor_ext.dispatch.tensor<writeonly:tensor<256x256xf32>>
        %in = iree_tensor_ext.dispatch.tensor.load %from, offsets = [0, 0], sizes = [256, 256], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<256x256xf32>> -> tensor<256x256xf32>
        %empty = tensor.empty() : tensor<256x256xf32>
        %out = linalg.generic {indexing_maps = [affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"], lowering_config = #iree_gpu.lowering_config<{workgroup = [256, 256], read_along = 0}>} ins(%in : tensor<256x256xf32>) outs(%empty : tensor<256x256xf32>) {
        ^bb0(%a: f32, %b: f32):
          %c = arith.negf %a : f32
          linalg.yield %c : f32
        } -> tensor<256x256xf32>
        iree_tensor_ext.dispatch.tensor.store %out, %to, offsets = [0, 0], sizes = [256, 256], strides = [1, 1] : tensor<256x256xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<256x256xf32>>
        return
      }
    }
  }
}
