// RUN: opt --iree-codegen-reconcile-translation-info --cse --split-input-file

func.func @linear() {
  %to = hal.interface.binding.subspan binding(0) : memref<4x6xindex>
  scf.forall (%i, %j) = (0, 0) to (4, 6) step (1, 2) {
    memref.store %i, %to[%i, %j] : memref<4x6xindex>
  } {mapping = [#iree_codegen.workgroup_mapping<x>, #iree_codegen.workgroup_mapping<y>], scope = #iree_codegen.workgroup_scope<linearize>}
  return
}

func.func @two_axes_with_a_limit() attributes {scope = #iree_codegen.workgroup_scope, iree_codegen.target_info = #iree_codegen.simple_target<max_workgroup_count = [8, 2]>} {
  %to = hal.interface.binding.subspan binding(0) : memref<4x6xindex>
  scf.forall (%i, %j) = (0, 0) to (4, 6) step (1, 2) {
    memref.store %i, %to[%i, %j] : memref<4x6xindex>
  } {mapping = [#iree_codegen.workgroup_mapping<y>, #iree_codegen.workgroup_mapping<x>]}
  return
}

func.func @local() {
  %to = hal.interface.binding.subspan binding(0) : memref<4x6xindex>
  scf.forall (%i, %j) = (0, 0) to (4, 6) step (1, 2) {
    memref.store %i, %to[%i, %j] : memref<4x6xindex>
  } {mapping = [#iree_codegen.local_mapping<0>, #iree_codegen.local_mapping<1>]}
  return
}

// -----

hal.executable private @e {
  hal.executable.variant @cpu target(#hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {cpu_features = ""}>) {
    hal.executable.export @sized constants(0) bindings(0)
    module {
      func.func @sized() attributes {translation_info = #iree_codegen.translation_info<pipeline = #iree_cpu.pipeline<Default> workgroup_size = [4, 2]>} {
        return
      }
    }
  }
}

// EXPECTED:
// module {
//   func.func @linear() {
//     %0 = hal.interface.binding.subspan binding(0) : memref<4x6xindex>
//     iree_codegen.workgroup_count_hint(12)
//     %1 = hal.interface.workgroup.id[0] : index
//     %c4 = arith.constant 4 : index
//     %2 = arith.divui %1, %c4 : index
//     %c2 = arith.constant 2 : index
//     %3 = arith.muli %2, %c2 : index
//     %c-4 = arith.constant -4 : index
//     %4 = arith.muli %2, %c-4 : index
//     %5 = arith.addi %1, %4 : index
//     memref.store %5, %0[%5, %3] : memref<4x6xindex>
//     return
//   }
//   func.func @two_axes_with_a_limit() attributes {iree_codegen.target_info = #iree_codegen.simple_target<max_workgroup_count = [8, 2]>, scope = #iree_codegen.workgroup_scope} {
//     %0 = hal.interface.binding.subspan binding(0) : memref<4x6xindex>
//     %c4 = arith.constant 4 : index
//     iree_codegen.workgroup_count_hint(3, 2)
//     %1 = hal.interface.workgroup.id[1] : index
//     %2 = hal.interface.workgroup.count[1] : index
//     scf.for %arg0 = %1 to %c4 step %2 {
//       %3 = hal.interface.workgroup.id[0] : index
//       %c2 = arith.constant 2 : index
//       %4 = arith.muli %3, %c2 : index
//       memref.store %arg0, %0[%arg0, %4] : memref<4x6xindex>
//     }
//     return
//   }
//   func.func @local() {
//     %0 = hal.interface.binding.subspan binding(0) : memref<4x6xindex>
//     %c0 = arith.constant 0 : index
//     %c6 = arith.constant 6 : index
//     %c4 = arith.constant 4 : index
//     %c2 = arith.constant 2 : index
//     %c1 = arith.constant 1 : index
//     scf.for %arg0 = %c0 to %c6 step %c2 {
//       scf.for %arg1 = %c0 to %c4 step %c1 {
//         memref.store %arg1, %0[%arg1, %arg0] : memref<4x6xindex>
//       }
//     }
//     return
//   }
// }
//
// // -----
// module {
//   hal.executable private @e {
//     hal.executable.variant @cpu target(#hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {cpu_features = ""}>) {
//       hal.executable.export @sized constants(0) bindings(0) attributes {workgroup_size = [4 : index, 2 : index, 1 : index]}
//       builtin.module {
//         func.func @sized() {
//           return
//         }
//       }
//     }
//   }
// }
