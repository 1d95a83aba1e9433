// RUN: opt --iree-convert-to-spirv --split-input-file --verify-diagnostics

#vulkan = #hal.executable.target<"vulkan-spirv", "vulkan-spirv-fb", {iree_codegen.target_info = #iree_gpu.target<
  arch = "vulkan", features = "", wgp = <compute = fp32, storage = b32, subgroup = none, subgroup_size_choices = [32],
  max_workgroup_sizes = [256, 256, 64], max_thread_count_per_workgroup = 256, max_workgroup_memory_bytes = 32768,
  max_workgroup_counts = [65535, 65535, 65535]>>}>
hal.executable private @executable {
  hal.executable.variant @gpu target(#vulkan) {
    hal.executable.export @kernel constants(1) bindings(1)
    module {
      func.func @kernel() {
        %word = hal.interface.constant.load ordinal(0) : i32
        // expected-error @+1 {{'gpu.subgroup_reduce' cannot be compiled in a Vulkan kernel}}
        %total = gpu.subgroup_reduce add %word cluster(size = 2) : (i32) -> i32
        return
      }
    }
  }
}

// -----

#vulkan = #hal.executable.target<"vulkan-spirv", "vulkan-spirv-fb", {iree_codegen.target_info = #iree_gpu.target<
  arch = "vulkan", features = "", wgp = <compute = fp32, storage = b32, subgroup = none, subgroup_size_choices = [32],
  max_workgroup_sizes = [256, 256, 64], max_thread_count_per_workgroup = 256, max_workgroup_memory_bytes = 32768,
  max_workgroup_counts = [65535, 65535, 65535]>>}>
hal.executable private @executable {
  hal.executable.variant @gpu target(#vulkan) {
    hal.executable.export @kernel constants(1) bindings(1)
    module {
      func.func @kernel() {
        // expected-error @+1 {{a Vulkan kernel cannot hold the vector<2x2xf32> that 'arith.constant' makes}}
        %square = arith.constant dense<0.0> : vector<2x2xf32>
        return
      }
    }
  }
}

// -----

#vulkan = #hal.executable.target<"vulkan-spirv", "vulkan-spirv-fb", {iree_codegen.target_info = #iree_gpu.target<
  arch = "vulkan", features = "", wgp = <compute = fp32, storage = b32, subgroup = none, subgroup_size_choices = [32],
  max_workgroup_sizes = [256, 256, 64], max_thread_count_per_workgroup = 256, max_workgroup_memory_bytes = 32768,
  max_workgroup_counts = [65535, 65535, 65535]>>}>
hal.executable private @executable {
  hal.executable.variant @gpu target(#vulkan) {
    hal.executable.export @kernel constants(1) bindings(1)
    module {
      func.func @kernel() {
        // expected-error @+1 {{this kernel needs 32772 bytes of workgroup memory, but the target vulkan has 32768}}
        %shared = memref.alloc() : memref<8193xf32, #gpu.address_space<workgroup>>
        return
      }
    }
  }
}

// -----

#vulkan = #hal.executable.target<"vulkan-spirv", "vulkan-spirv-fb", {iree_codegen.target_info = #iree_gpu.target<
  arch = "vulkan", features = "", wgp = <compute = fp32, storage = b32, subgroup = none, subgroup_size_choices = [32],
  max_workgroup_sizes = [256, 256, 64], max_thread_count_per_workgroup = 256, max_workgroup_memory_bytes = 32768,
  max_workgroup_counts = [65535, 65535, 65535]>>}>
hal.executable private @executable {
  hal.executable.variant @gpu target(#vulkan) {
    hal.executable.export @kernel constants(1) bindings(1)
    module {
      func.func @kernel() {
        // expected-error @+1 {{binding(1) is beyond the export's bindings(1)}}
        %out = hal.interface.binding.subspan binding(1) : memref<8xf32>
        return
      }
    }
  }
}

// -----

#vulkan = #hal.executable.target<"vulkan-spirv", "vulkan-spirv-fb", {iree_codegen.target_info = #iree_gpu.target<
  arch = "vulkan", features = "", wgp = <compute = fp32, storage = b32, subgroup = none, subgroup_size_choices = [32],
  max_workgroup_sizes = [256, 256, 64], max_thread_count_per_workgroup = 256, max_workgroup_memory_bytes = 32768,
  max_workgroup_counts = [65535, 65535, 65535]>>}>
hal.executable private @executable {
  hal.executable.variant @gpu target(#vulkan) {
    hal.executable.export @kernel constants(1) bindings(1)
    module {
      func.func private @linked()
      func.func @kernel() {
        // expected-error @+1 {{the microkernel 'linked' has no body}}
        func.call @linked() : () -> ()
        return
      }
    }
  }
}
