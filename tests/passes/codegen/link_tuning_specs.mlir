// RUN: opt --split-input-file --iree-codegen-link-tuning-specs

// Specs that are each one table become one table, and equal names are told apart.
module attributes {transform.with_named_sequence} {
  module @first attributes {transform.with_named_sequence, iree_codegen.tuning_spec_with_default_entrypoint} {
    transform.named_sequence @match(%op: !transform.any_op) -> !transform.any_op {
      transform.yield %op : !transform.any_op
    }
    transform.named_sequence @apply(%op: !transform.any_op) {
      transform.annotate %op "first" : !transform.any_op
      transform.yield
    }
    transform.named_sequence @__kernel_config(%kernel: !transform.any_op) -> !transform.any_op attributes {iree_codegen.tuning_spec_entrypoint} {
      %0 = transform.foreach_match in %kernel @match -> @apply : (!transform.any_op) -> !transform.any_op
      transform.yield %0 : !transform.any_op
    }
  }
  module @second attributes {transform.with_named_sequence, iree_codegen.tuning_spec_with_default_entrypoint} {
    transform.named_sequence @match(%op: !transform.any_op) -> !transform.any_op {
      transform.yield %op : !transform.any_op
    }
    transform.named_sequence @apply(%op: !transform.any_op) {
      transform.annotate %op "second" : !transform.any_op
      transform.yield
    }
    transform.named_sequence @__kernel_config(%kernel: !transform.any_op) -> !transform.any_op attributes {iree_codegen.tuning_spec_entrypoint} {
      %0 = transform.foreach_match in %kernel @match -> @apply : (!transform.any_op) -> !transform.any_op
      transform.yield %0 : !transform.any_op
    }
  }
}

// -----

// Others are included in order, and a module without a name gets one.
module attributes {transform.with_named_sequence} {
  module @first attributes {transform.with_named_sequence} {
    transform.named_sequence @main(%kernel: !transform.any_op) -> !transform.any_op attributes {iree_codegen.tuning_spec_entrypoint} {
      transform.print %kernel {name = "kernel", skip_regions} : !transform.any_op
      transform.yield %kernel : !transform.any_op
    }
  }
  module attributes {transform.with_named_sequence} {
    transform.named_sequence @main(%kernel: !transform.any_op) -> !transform.any_op attributes {iree_codegen.tuning_spec_entrypoint} {
      transform.print %kernel {name = "kernel", skip_regions} : !transform.any_op
      transform.yield %kernel : !transform.any_op
    }
  }
}

// EXPECTED:
// module attributes {iree_codegen.tuning_spec_with_default_entrypoint, transform.with_named_sequence} {
//   transform.named_sequence @match(%arg0: !transform.any_op) -> !transform.any_op {
//     transform.yield %arg0 : !transform.any_op
//   }
//   transform.named_sequence @apply(%arg0: !transform.any_op) {
//     transform.annotate %arg0 "first" : !transform.any_op
//     transform.yield
//   }
//   transform.named_sequence @match_0(%arg0: !transform.any_op) -> !transform.any_op {
//     transform.yield %arg0 : !transform.any_op
//   }
//   transform.named_sequence @apply_0(%arg0: !transform.any_op) {
//     transform.annotate %arg0 "second" : !transform.any_op
//     transform.yield
//   }
//   transform.named_sequence @__kernel_config(%arg0: !transform.any_op {transform.consumed}) -> !transform.any_op attributes {iree_codegen.tuning_spec_entrypoint} {
//     %0 = transform.foreach_match in %arg0
//         @match -> @apply,
//         @match_0 -> @apply_0 : (!transform.any_op) -> !transform.any_op
//     transform.yield %0 : !transform.any_op
//   }
// }
//
// // -----
// module attributes {transform.with_named_sequence} {
//   module @first attributes {transform.with_named_sequence} {
//     transform.named_sequence @main(%arg0: !transform.any_op) -> !transform.any_op attributes {iree_codegen.tuning_spec_entrypoint} {
//       transform.print %arg0 {name = "kernel", skip_regions} : !transform.any_op
//       transform.yield %arg0 : !transform.any_op
//     }
//   }
//   module @spec attributes {transform.with_named_sequence} {
//     transform.named_sequence @main(%arg0: !transform.any_op) -> !transform.any_op attributes {iree_codegen.tuning_spec_entrypoint} {
//       transform.print %arg0 {name = "kernel", skip_regions} : !transform.any_op
//       transform.yield %arg0 : !transform.any_op
//     }
//   }
//   transform.named_sequence @__kernel_config(%arg0: !transform.any_op {transform.consumed}) -> !transform.any_op attributes {iree_codegen.tuning_spec_entrypoint} {
//     %0 = transform.include @first::@main failures(suppress) (%arg0) : (!transform.any_op) -> !transform.any_op
//     %1 = transform.include @spec::@main failures(suppress) (%arg0) : (!transform.any_op) -> !transform.any_op
//     transform.yield %arg0 : !transform.any_op
//   }
// }
