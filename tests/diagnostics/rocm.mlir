// RUN: opt --iree-codegen-materialize-tuning-specs --iree-rocm-apply-builtin-pdl-patterns-driver --split-input-file --verify-diagnostics
// expected-error @below {{has no AMD GPU as its target}}
module {}

// -----

// expected-error @below {{needs a positive size_div}}
module attributes {a.b = #rocm.ukernel_iteration_size_constraint<index = 0, size_div = 0>} {}

// -----

// expected-error @below {{has a size_min above its size_max}}
module attributes {a.b = #rocm.ukernel_iteration_size_constraint<index = 0, size_min = 2, size_max = 1>} {}

// -----

// expected-error @below {{needs 'archs' to be an array of strings}}
module attributes {a.b = #rocm.ukernel_info<match = {archs = "gfx942"}>} {}

// -----

// expected-error @below {{needs the attribute 'match'}}
module attributes {a.b = #rocm.ukernel_info<benefit = 1>} {}

// -----

#gpu = #iree_gpu.target<arch = "gfx942", features = "", wgp = <compute = fp32, storage = b32, subgroup = none,
  mma = [<MFMA_F32_16x16x16_F16>], subgroup_size_choices = [64], max_workgroup_sizes = [1024, 1024, 1024],
  max_thread_count_per_workgroup = 1024, max_workgroup_memory_bytes = 65536, max_workgroup_counts = [65535, 65535, 65535]>>
func.func @f(%x: f32) -> f32 attributes {
    hal.executable.target = #hal.executable.target<"rocm", "rocm-hsaco-fb", {iree_codegen.target_info = #gpu}>} {
  // expected-error @below {{there is no builtin}}
  %0 = arith.negf %x {rocm.builtin_name = "iree_uk_amdgpu_matmul_f4.mlir",
    iree_codegen.ukernel = #iree_codegen.ukernel_descriptor<"matmul", tensor>} : f32
  return %0 : f32
}

// -----

#gpu = #iree_gpu.target<arch = "gfx942", features = "", wgp = <compute = fp32, storage = b32, subgroup = none,
  mma = [<MFMA_F32_16x16x16_F16>], subgroup_size_choices = [64], max_workgroup_sizes = [1024, 1024, 1024],
  max_thread_count_per_workgroup = 1024, max_workgroup_memory_bytes = 65536, max_workgroup_counts = [65535, 65535, 65535]>>
func.func @f(%x: f32) -> f32 attributes {
    hal.executable.target = #hal.executable.target<"rocm", "rocm-hsaco-fb", {iree_codegen.target_info = #gpu}>} {
  // expected-error @below {{has no function @fastest}}
  %0 = arith.negf %x {rocm.builtin_name = "iree_uk_amdgpu_matmul_f16.mlir",
    iree_codegen.ukernel = #iree_codegen.ukernel_descriptor<"fastest", tensor>} : f32
  return %0 : f32
}

// -----

#gpu = #iree_gpu.target<arch = "gfx942", features = "", wgp = <compute = fp32, storage = b32, subgroup = none,
  mma = [<MFMA_F32_16x16x16_F16>], subgroup_size_choices = [64], max_workgroup_sizes = [1024, 1024, 1024],
  max_thread_count_per_workgroup = 1024, max_workgroup_memory_bytes = 65536, max_workgroup_counts = [65535, 65535, 65535]>>
hal.executable private @kernels {
  // expected-error @below {{there is no builtin 'iree_default_tuning_spec_gfx1.mlir'}}
  hal.executable.variant @rocm target(#hal.executable.target<"rocm", "rocm-hsaco-fb", {iree_codegen.target_info = #gpu,
      iree_codegen.default_tuning_spec = #rocm.builtin.tuning_module<"iree_default_tuning_spec_gfx1.mlir">}>) {
    builtin.module {}
  }
}
