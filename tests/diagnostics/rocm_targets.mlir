// RUN: opt --tilery-rocm-complete-targets --verify-diagnostics
hal.executable private @kernels {
  // expected-error @below {{does not say which chip it is for}}
  hal.executable.variant @rocm target(#hal.executable.target<"rocm", "rocm-hsaco-fb", {
      iree_codegen.default_tuning_spec = #rocm.builtin.tuning_module<"iree_default_tuning_spec_gfx942.mlir">,
      iree_codegen.ukernel_provider = #rocm.ukernel_provider, ukernels = "all"}>) {
  }
}
