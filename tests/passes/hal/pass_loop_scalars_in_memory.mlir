// RUN: opt --tilery-pass-loop-scalars-in-memory
// %scale is the same on every trip, so it stays a push constant. %trip goes through a buffer.
hal.executable private @e {
  hal.executable.variant @cpu target(#hal.executable.target<"llvm-cpu", "embedded-elf-x86_64">) {
    hal.executable.export @add constants(2) bindings(1) count() -> (index, index, index) {
      %one = arith.constant 1 : index
      hal.return %one, %one, %one : index, index, index
    }
    builtin.module {
      func.func @add() {
        %zero = arith.constant 0 : index
        %scale = hal.interface.constant.load ordinal(0) : i32
        %trip = hal.interface.constant.load ordinal(1) : i32
        %out = hal.interface.binding.subspan binding(0) : memref<1xi32>
        %product = arith.muli %scale, %trip : i32
        memref.store %product, %out[%zero] : memref<1xi32>
        return
      }
    }
  }
}
func.func @main(%out: !stream.resource, %scale: i32, %goes_on: i1) {
  %zero = arith.constant 0 : index
  %four = arith.constant 4 : index
  cf.br ^loop(%scale : i32)
^loop(%trip: i32):
  stream.cmd.execute {
    stream.cmd.dispatch @e::@cpu::@add(%scale, %trip : i32, i32) {
      wo %out[%zero for %four]
    }
  }
  %next = arith.addi %trip, %scale : i32
  cf.cond_br %goes_on, ^loop(%next : i32), ^done
^done:
  return
}

// EXPECTED:
// module {
//   hal.executable private @e {
//     hal.executable.variant @cpu target(#hal.executable.target<"llvm-cpu", "embedded-elf-x86_64">) {
//       hal.executable.export @add constants(2) bindings(2) count() -> (index, index, index) {
//         %c1 = arith.constant 1 : index
//         hal.return %c1, %c1, %c1 : index, index, index
//       }
//       builtin.module {
//         func.func @add() {
//           %c0 = arith.constant 0 : index
//           %0 = hal.interface.constant.load ordinal(0) : i32
//           %c1 = arith.constant 1 : index
//           %c0_1 = arith.constant 0 : index
//           %1 = hal.interface.binding.subspan binding(1) : memref<?xi32>{%c1}
//           %2 = memref.load %1[%c0_1] : memref<?xi32>
//           %3 = hal.interface.binding.subspan binding(0) : memref<1xi32>
//           %4 = arith.muli %0, %2 : i32
//           memref.store %4, %3[%c0] : memref<1xi32>
//           return
//         }
//       }
//     }
//   }
//   func.func @main(%arg0: !stream.resource, %arg1: i32, %arg2: i1) {
//     %c0 = arith.constant 0 : index
//     %c4 = arith.constant 4 : index
//     cf.br ^bb1(%arg1 : i32)
//   ^bb1(%arg3: i32):
//     %c0_i32 = arith.constant 0 : i32
//     %c4_1 = arith.constant 4 : index
//     %0 = stream.resource.alloc : !stream.resource{%c4_1}
//     %c0_1 = arith.constant 0 : index
//     stream.resource.store %arg3, %0[%c0_1]
//     %c0_2 = arith.constant 0 : index
//     stream.cmd.execute {
//       stream.cmd.dispatch @e::@cpu::@add(%arg1, %c0_i32 : i32, i32) {
//         wo %arg0[%c0 for %c4],
//         ro %0[%c0_2 for %c4_1]
//       }
//     }
//     %1 = arith.addi %arg3, %arg1 : i32
//     cf.cond_br %arg2, ^bb1(%1 : i32), ^bb2
//   ^bb2:
//     return
//   }
// }
