// RUN: opt --iree-codegen-resolve-workgroup-count-hints

// The host repeats the kernel's arithmetic on the workload.
hal.executable private @hinted {
  hal.executable.variant @cpu target(#hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {cpu_features = ""}>) {
    hal.executable.export @hinted constants(1) bindings(0) count(%size: index) -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice(%size)
      hal.return %x, %y, %z : index, index, index
    }
    module {
      func.func @hinted() {
        %word = hal.interface.constant.load ordinal(0) : i32
        %given = arith.index_castui %word : i32 to index
        %size = iree_tensor_ext.dispatch.workload.ordinal %given, 0 : index
        %tile = arith.constant 16 : index
        %tiles = arith.ceildivui %size, %tile : index
        iree_codegen.workgroup_count_hint(%tiles, 2)
        return
      }
    }
  }
}

// EXPECTED:
// module {
//   hal.executable private @hinted {
//     hal.executable.variant @cpu target(#hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {cpu_features = ""}>) {
//       hal.executable.export @hinted constants(1) bindings(0) count(%arg0: index) -> (index, index, index) {
//         %c16 = arith.constant 16 : index
//         %0 = arith.ceildivui %arg0, %c16 : index
//         %c2 = arith.constant 2 : index
//         %c1 = arith.constant 1 : index
//         hal.return %0, %c2, %c1 : index, index, index
//       }
//       builtin.module {
//         func.func @hinted() {
//           return
//         }
//       }
//     }
//   }
// }
