// RUN: opt --split-input-file --verify-diagnostics --tilery-keep-traced-types
func.func @f(%x: tensor<2xf32>) {
  flow.dispatch.workgroups(%x) : (tensor<2xf32>) -> () = (%in: !iree_tensor_ext.dispatch.tensor<readonly:tensor<2xf32>>) {
    %0 = iree_tensor_ext.dispatch.tensor.load %in, offsets = [0], sizes = [2], strides = [1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<2xf32>> -> tensor<2xf32>
    // expected-error @below {{a kernel cannot trace}}
    flow.tensor.trace "inside" = [%0 : tensor<2xf32>]
    flow.return
  }
  return
}

// -----
flow.executable private @kernels {
  flow.executable.export public @run
  builtin.module {
    func.func @run() {
      %0 = arith.constant dense<1.0> : tensor<2xf32>
      // expected-error @below {{a kernel cannot trace}}
      flow.tensor.trace "inside" = [%0 : tensor<2xf32>]
      return
    }
  }
}

// -----
func.func @f(%x: tensor<2xf32>) -> tensor<2xf32> {
  %0 = linalg.map ins(%x : tensor<2xf32>) outs(%x : tensor<2xf32>) (%element: f32, %old: f32) {
    // expected-error @below {{a kernel cannot trace}}
    flow.tensor.trace "inside" = [%x : tensor<2xf32>]
    linalg.yield %element : f32
  }
  return %0 : tensor<2xf32>
}
