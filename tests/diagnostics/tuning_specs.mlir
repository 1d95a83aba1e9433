// RUN: opt --split-input-file --verify-diagnostics --iree-codegen-link-tuning-specs

// expected-error @+1 {{it must take one !transform.any_op and return one}}
transform.named_sequence @main(%kernel: !transform.any_op) attributes {iree_codegen.tuning_spec_entrypoint} {
  transform.yield
}

// -----

transform.named_sequence @main(%kernel: !transform.any_op) {
  // expected-error @+1 {{refers to @absent, which is no transform.named_sequence}}
  %0 = transform.foreach_match in %kernel @absent -> @main : (!transform.any_op) -> !transform.any_op
  transform.yield
}

// -----

transform.named_sequence @match(%op: !transform.any_op) -> !transform.any_op {
  transform.yield %op : !transform.any_op
}
transform.named_sequence @apply(%config: !transform.any_param) {
  transform.yield
}
transform.named_sequence @main(%kernel: !transform.any_op) {
  // expected-error @+1 {{passes the results of @match}}
  %0 = transform.foreach_match in %kernel @match -> @apply : (!transform.any_op) -> !transform.any_op
  transform.yield
}

// -----

module {
  // expected-error @+1 {{needs exactly one entry point, named @__kernel_config}}
  module attributes {iree_codegen.tuning_spec_with_default_entrypoint} {
    transform.named_sequence @main(%kernel: !transform.any_op) -> !transform.any_op attributes {iree_codegen.tuning_spec_entrypoint} {
      transform.yield %kernel : !transform.any_op
    }
  }
}
