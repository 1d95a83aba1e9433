// RUN: opt --iree-codegen-create-dispatch-config

hal.executable private @sized {
  hal.executable.variant @cpu target(#hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {cpu_features = ""}>) {
    hal.executable.export @sized constants(1) bindings(1) count(%n: index) -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice(%n)
      hal.return %x, %y, %z : index, index, index
    } attributes {workgroup_local_memory = 4096 : index}
    module {
      func.func @sized() attributes {translation_info = #iree_codegen.translation_info<pipeline = #iree_codegen.no_pipeline workgroup_size = [4, 2] subgroup_size = 8>} {
        return
      }
    }
  }
}

// EXPECTED:
// module {
//   hal.executable private @sized {
//     hal.executable.variant @cpu target(#hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {cpu_features = ""}>) {
//       hal.executable.export @sized constants(1) bindings(1) count(%arg0: index) -> (index, index, index) {
//         %0:3 = iree_tensor_ext.dispatch.workgroup_count_from_slice(%arg0)
//         hal.return %0#0, %0#1, %0#2 : index, index, index
//       } attributes {workgroup_local_memory = 4096 : index}
//       builtin.module {
//         func.func @sized() attributes {translation_info = #iree_codegen.translation_info<pipeline = #iree_codegen.no_pipeline workgroup_size = [4, 2] subgroup_size = 8>} {
//           return
//         }
//         iree_codegen.dispatch_config @sized workgroup_size = [4, 2] subgroup_size = 8 workgroup_local_memory = 4096 {
//         ^bb0(%arg0: index):
//           %0:3 = iree_tensor_ext.dispatch.workgroup_count_from_slice(%arg0)
//           iree_codegen.yield %0#0, %0#1, %0#2 : index, index, index
//         }
//       }
//     }
//   }
// }
