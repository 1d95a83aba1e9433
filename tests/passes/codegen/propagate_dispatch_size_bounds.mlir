// RUN: opt --iree-codegen-propagate-dispatch-size-bounds
// The count is fixed along x, at most 8 along y, and one along z.

hal.executable private @kernels {
  hal.executable.variant @cpu target(#hal.executable.target<"llvm-cpu", "embedded-elf-x86_64">) {
    hal.executable.export @grid constants(0) bindings(0) count(%size: index) -> (index, index, index) {
      %one = arith.constant 1 : index
      %eight = arith.constant 8 : index
      %y = arith.minsi %size, %eight : index
      hal.return %eight, %y, %one : index, index, index
    }
    hal.executable.export @open constants(0) bindings(0) count(%size: index) -> (index, index, index) {
      hal.return %size, %size, %size : index, index, index
    }
    builtin.module {
      func.func @grid() {
        %x = hal.interface.workgroup.id[0] : index
        %y = hal.interface.workgroup.id[1] : index
        %z = hal.interface.workgroup.id[2] : index
        %width = hal.interface.workgroup.count[0] : index
        %height = hal.interface.workgroup.count[1] : index
        %kept:5 = util.optimization_barrier %x, %y, %z, %width, %height : index, index, index, index, index
        return
      }
      func.func @open() {
        %x = hal.interface.workgroup.id[0] : index
        return
      }
    }
  }
}

// EXPECTED:
// module {
//   hal.executable private @kernels {
//     hal.executable.variant @cpu target(#hal.executable.target<"llvm-cpu", "embedded-elf-x86_64">) {
//       hal.executable.export @grid constants(0) bindings(0) count(%arg0: index) -> (index, index, index) {
//         %c1 = arith.constant 1 : index
//         %c8 = arith.constant 8 : index
//         %0 = arith.minsi %arg0, %c8 : index
//         hal.return %c8, %0, %c1 : index, index, index
//       }
//       hal.executable.export @open constants(0) bindings(0) count(%arg0: index) -> (index, index, index) {
//         hal.return %arg0, %arg0, %arg0 : index, index, index
//       }
//       builtin.module {
//         func.func @grid() {
//           %0 = hal.interface.workgroup.id[0] upper_bound 8 : index
//           %1 = hal.interface.workgroup.id[1] upper_bound 8 : index
//           %c0 = arith.constant 0 : index
//           %c8 = arith.constant 8 : index
//           %2 = hal.interface.workgroup.count[1] upper_bound 8 : index
//           %3:5 = util.optimization_barrier %0, %1, %c0, %c8, %2 : index, index, index, index, index
//           return
//         }
//         func.func @open() {
//           %0 = hal.interface.workgroup.id[0] : index
//           return
//         }
//       }
//     }
//   }
// }
