// RUN: opt

module attributes {
  hal.executable.target = #hal.executable.target<"rocm", "rocm-hsaco-fb", {
    iree_codegen.default_tuning_spec = #rocm.builtin.tuning_module<"iree_default_tuning_spec_gfx942.mlir">,
    iree_codegen.ukernel_provider = #rocm.ukernel_provider, ukernels = "all"}>,
  test.provider = #rocm.tensor_ukernel_provider
} {
  func.func private @least() attributes {ukernel_info = #rocm.ukernel_info<match = {}>}
  func.func private @most() attributes {ukernel_info = #rocm.ukernel_info<
    mma = #iree_gpu.mma_layout<MFMA_F32_16x16x16_F16>,
    benefit = -2,
    match = {archs = ["gfx942"], types = [f16, f16, f32], iteration_sizes_constraints = [
      #rocm.ukernel_iteration_size_constraint<index = 0, size_min = 64, size_max = 4096 : i32, size_div = 64>,
      #rocm.ukernel_iteration_size_constraint<>]}>}
}

// EXPECTED:
// module attributes {hal.executable.target = #hal.executable.target<"rocm", "rocm-hsaco-fb", {iree_codegen.default_tuning_spec = #rocm.builtin.tuning_module<"iree_default_tuning_spec_gfx942.mlir">, iree_codegen.ukernel_provider = #rocm.ukernel_provider, ukernels = "all"}>, test.provider = #rocm.tensor_ukernel_provider} {
//   func.func private @least() attributes {ukernel_info = #rocm.ukernel_info<match = {}>}
//   func.func private @most() attributes {ukernel_info = #rocm.ukernel_info<match = {archs = ["gfx942"], iteration_sizes_constraints = [#rocm.ukernel_iteration_size_constraint<index = 0 : i64, size_min = 64 : i64, size_max = 4096 : i32, size_div = 64 : i64>, #rocm.ukernel_iteration_size_constraint<>], types = [f16, f16, f32]}, benefit = -2, mma = #iree_gpu.mma_layout<MFMA_F32_16x16x16_F16>>}
// }
