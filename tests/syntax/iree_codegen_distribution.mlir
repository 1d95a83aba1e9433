// RUN: opt

func.func private @attributes() attributes {
  mappings = [#iree_codegen.workgroup_mapping<x>, #iree_codegen.workgroup_mapping<z:0>, #iree_codegen.workgroup_mapping<z:2>, #iree_codegen.local_mapping<3>],
  scopes = [#iree_codegen.workgroup_scope, #iree_codegen.workgroup_scope<linearize>],
  targets = [#iree_codegen.simple_target<>, #iree_codegen.simple_target<max_workgroup_count = [1024, 8]>]
}

// EXPECTED:
// module {
//   func.func private @attributes() attributes {mappings = [#iree_codegen.workgroup_mapping<x>, #iree_codegen.workgroup_mapping<z:0>, #iree_codegen.workgroup_mapping<z:2>, #iree_codegen.local_mapping<3>], scopes = [#iree_codegen.workgroup_scope, #iree_codegen.workgroup_scope<linearize>], targets = [#iree_codegen.simple_target<>, #iree_codegen.simple_target<max_workgroup_count = [1024, 8]>]}
// }
