// RUN: opt --iree-hal-link-all-executables

#cpu = #hal.executable.target<"llvm-cpu", "embedded-elf-x86_64">

hal.executable private @first {
  hal.executable.variant @cpu target(#cpu) {
    hal.executable.export @kernel constants(0) bindings(1)
    builtin.module {
      func.func @kernel() {
        return
      }
    }
  }
}

// Its export has the same name, so it gets another.
hal.executable private @second {
  hal.executable.variant @cpu target(#cpu) {
    hal.executable.export @kernel constants(2) bindings(3)
    builtin.module {
      func.func @kernel() {
        return
      }
    }
  }
}

func.func @host() attributes {uses = [@first, @first::@cpu::@kernel, @second::@cpu::@kernel]} {
  return
}

// EXPECTED:
// module {
//   hal.executable private @kernels {
//     hal.executable.variant @cpu target(#hal.executable.target<"llvm-cpu", "embedded-elf-x86_64">) {
//       hal.executable.export @kernel ordinal(0) constants(0) bindings(1)
//       hal.executable.export @kernel_0 ordinal(1) constants(2) bindings(3)
//       builtin.module {
//         func.func @kernel() {
//           return
//         }
//         func.func @kernel_0() {
//           return
//         }
//       }
//     }
//   }
//   func.func @host() attributes {uses = [@kernels, @kernels::@cpu::@kernel, @kernels::@cpu::@kernel_0]} {
//     return
//   }
// }
