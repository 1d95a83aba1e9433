// RUN: opt --iree-codegen-propagate-dispatch-config

hal.executable private @sized {
  hal.executable.variant @cpu target(#hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {cpu_features = ""}>) {
    hal.executable.export @sized constants(1) bindings(1) count(%n: index) -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice(%n)
      hal.return %x, %y, %z : index, index, index
    }
    module {
      func.func @sized() {
        return
      }
      iree_codegen.dispatch_config @sized workgroup_size = [4] subgroup_size = 8 workgroup_local_memory = 4096 {
      ^bb0(%n: index):
        %c1 = arith.constant 1 : index
        iree_codegen.yield %n, %c1, %c1 : index, index, index
      }
    }
  }
}

// EXPECTED:
// module {
//   hal.executable private @sized {
//     hal.executable.variant @cpu target(#hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {cpu_features = ""}>) {
//       hal.executable.export @sized constants(1) bindings(1) count(%arg0: index) -> (index, index, index) {
//         %c1 = arith.constant 1 : index
//         hal.return %arg0, %c1, %c1 : index, index, index
//       } attributes {subgroup_size = 8 : index, workgroup_local_memory = 4096 : index, workgroup_size = [4 : index, 1 : index, 1 : index]}
//       builtin.module {
//         func.func @sized() {
//           return
//         }
//       }
//     }
//   }
// }
