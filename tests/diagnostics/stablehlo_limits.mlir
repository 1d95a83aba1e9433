// RUN: opt --stablehlo-legalize-to-linalg --verify-diagnostics
func.func @f(%v: tensor<3xf32>, %s: tensor<f32>) {
  // expected-error @below {{'all_gather_dim' must be an axis of its operands}}
  %0 = "stablehlo.all_gather"(%v) <{replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>}> : (tensor<3xf32>) -> tensor<6xf32>
  // expected-error @below {{remove jax.debug.print and other callbacks}}
  stablehlo.custom_call @xla_ffi_python_cpu_callback(%v) : (tensor<3xf32>) -> ()
  // expected-error @below {{its types are not those that JAX gives it}}
  %1 = stablehlo.custom_call @stablehlo.dynamic_top_k(%v) : (tensor<3xf32>) -> tensor<3xf32>
  // expected-error @below {{its body has a 'stablehlo.dot' that is not arithmetic on single numbers}}
  %2 = "stablehlo.map"(%v) <{dimensions = array<i64: 0>}> ({
  ^bb0(%a: tensor<f32>):
    %d = stablehlo.dot %v, %v : (tensor<3xf32>, tensor<3xf32>) -> tensor<f32>
    stablehlo.return %d : tensor<f32>
  }) : (tensor<3xf32>) -> tensor<3xf32>
  return
}
