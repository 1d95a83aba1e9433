// RUN: opt --split-input-file --verify-diagnostics --transform-interpreter
transform.named_sequence @__transform_main(%root: !transform.any_op) {
  // expected-error @+1 {{applies to 'scf.forall', but its handle holds a 'builtin.module'}}
  %0 = transform.iree.forall_to_flow %root : (!transform.any_op) -> !transform.any_op
  transform.yield
}

// -----

func.func @once(%x: tensor<2xf32>) -> tensor<2xf32> {
  %0 = flow.dispatch.region -> (tensor<2xf32>) {
    flow.return %x : tensor<2xf32>
  }
  return %0 : tensor<2xf32>
}
transform.named_sequence @__transform_main(%root: !transform.any_op) {
  %0 = transform.structured.match ops{["flow.dispatch.region"]} filter_result_type = tensor<2xf32> in %root : (!transform.any_op) -> !transform.any_op
  %1 = transform.iree.region_to_workgroups %0 : (!transform.any_op) -> !transform.any_op
  // expected-error @+1 {{an op that an earlier one replaced}}
  %2 = transform.iree.region_to_workgroups %0 : (!transform.any_op) -> !transform.any_op
  transform.yield
}

// -----

// expected-error @+1 {{includes itself without end}}
transform.named_sequence @__transform_main(%root: !transform.any_op) {
  transform.include @__transform_main failures(suppress) (%root) : (!transform.any_op) -> ()
  transform.yield
}
