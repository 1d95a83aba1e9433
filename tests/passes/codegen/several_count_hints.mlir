// RUN: opt --iree-codegen-create-dispatch-config --iree-codegen-resolve-workgroup-count-hints

// The greatest along each axis wins, and a called function's hints count too.
hal.executable private @hinted {
  hal.executable.variant @cpu target(#hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {cpu_features = ""}>) {
    hal.executable.export @hinted constants(1) bindings(1) count(%n: index) -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice(%n)
      hal.return %x, %y, %z : index, index, index
    }
    module {
      func.func @hinted() {
        %word = hal.interface.constant.load ordinal(0) : i32
        %given = arith.index_castui %word : i32 to index
        %size = iree_tensor_ext.dispatch.workload.ordinal %given, 0 : index
        iree_codegen.workgroup_count_hint(4, 2)
        func.call @part(%size) : (index) -> ()
        return
      }
      func.func private @part(%count: index) {
        iree_codegen.workgroup_count_hint(%count, 1, 3)
        return
      }
    }
  }
}

// EXPECTED:
// module {
//   hal.executable private @hinted {
//     hal.executable.variant @cpu target(#hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {cpu_features = ""}>) {
//       hal.executable.export @hinted constants(1) bindings(1) count(%arg0: index) -> (index, index, index) {
//         %c4 = arith.constant 4 : index
//         %c2 = arith.constant 2 : index
//         %c1 = arith.constant 1 : index
//         %c1_1 = arith.constant 1 : index
//         %c3 = arith.constant 3 : index
//         %0 = arith.maxsi %c4, %arg0 : index
//         %c2_1 = arith.constant 2 : index
//         %c3_1 = arith.constant 3 : index
//         hal.return %0, %c2_1, %c3_1 : index, index, index
//       }
//       builtin.module {
//         func.func @hinted() {
//           %0 = hal.interface.constant.load ordinal(0) : i32
//           %1 = arith.index_castui %0 : i32 to index
//           call @part(%1) : (index) -> ()
//           return
//         }
//         iree_codegen.dispatch_config @hinted {
//         ^bb0(%arg0: index):
//           %c4 = arith.constant 4 : index
//           %c2 = arith.constant 2 : index
//           %c1 = arith.constant 1 : index
//           %c1_1 = arith.constant 1 : index
//           %c3 = arith.constant 3 : index
//           %0 = arith.maxsi %c4, %arg0 : index
//           %c2_1 = arith.constant 2 : index
//           %c3_1 = arith.constant 3 : index
//           iree_codegen.yield %0, %c2_1, %c3_1 : index, index, index
//         }
//         func.func private @part(%arg0: index) {
//           return
//         }
//       }
//     }
//   }
// }
