// RUN: opt --split-input-file --verify-diagnostics
func.func @f() {
  // expected-error @below {{takes at most three sizes}}
  iree_codegen.workgroup_count_hint(1, 2, 3, 4)
  return
}

// -----

// expected-error @below {{expected '['}}
func.func private @f() attributes {lowering_config = #iree_codegen.lowering_config<tile_sizes = [8, 16]>}

// -----

// expected-error @below {{expected 'pipeline'}}
func.func private @f() attributes {translation_info = #iree_codegen.translation_info<Default>}
