// RUN: opt --iree-codegen-lower-executable-using-transform-dialect --iree-llvmcpu-lower-executable-target

// Nothing touches it.
func.func @nothing(%x: index) -> index attributes {translation_info = #iree_codegen.translation_info<pipeline = #iree_codegen.no_pipeline>} {
  %c1 = arith.constant 1 : index
  %0 = arith.muli %x, %c1 : index
  return %0 : index
}

// The named pass folds the product.
func.func @passes(%x: index) -> index attributes {translation_info = #iree_codegen.translation_info<pipeline = #iree_codegen.pass_pipeline<"func.func(canonicalize)">>} {
  %c1 = arith.constant 1 : index
  %0 = arith.muli %x, %c1 : index
  return %0 : index
}

// And so does the script.
func.func @script(%x: index) -> index attributes {translation_info = #iree_codegen.translation_info<pipeline = #iree_codegen.transform_dialect_codegen codegen_spec = @fold>} {
  %c1 = arith.constant 1 : index
  %0 = arith.muli %x, %c1 : index
  return %0 : index
}

transform.named_sequence @fold(%kernel: !transform.any_op) {
  %0 = transform.apply_registered_pass "canonicalize" with options = {} to %kernel : (!transform.any_op) -> !transform.any_op
  transform.yield
}

// EXPECTED:
// module {
//   func.func @nothing(%arg0: index) -> index {
//     %c1 = arith.constant 1 : index
//     %0 = arith.muli %arg0, %c1 : index
//     return %0 : index
//   }
//   func.func @passes(%arg0: index) -> index {
//     return %arg0 : index
//   }
//   func.func @script(%arg0: index) -> index {
//     return %arg0 : index
//   }
// }
