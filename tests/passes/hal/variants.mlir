// RUN: opt --iree-hal-materialize-interfaces --iree-hal-link-all-executables

#wide = #hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {cpu_features = "+avx,+avx2"}>
#plain = #hal.executable.target<"llvm-cpu", "embedded-elf-x86_64">
// Each target gets a variant, and then an executable that falls back on the next.
module attributes {tilery.variants = [#wide, #plain]} {
  stream.executable private @e {
    stream.executable.export public @idle workgroups() -> (index, index, index) {
      %c1 = arith.constant 1 : index
      stream.return %c1, %c1, %c1 : index, index, index
    }
    builtin.module {
      func.func @idle() {
        return
      }
    }
  }
  func.func @main() {
    stream.cmd.execute {
      stream.cmd.dispatch @e::@idle {}
    }
    return
  }
}

// EXPECTED:
// module attributes {tilery.variants = [#hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {cpu_features = "+avx,+avx2"}>, #hal.executable.target<"llvm-cpu", "embedded-elf-x86_64">]} {
//   hal.executable private @kernels attributes {tilery.fallback = @kernels_0, tilery.needs = #hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {cpu_features = "+avx,+avx2", native_vector_size = 32 : i64, target_triple = "x86_64-unknown-none-elf", vector_registers = 16 : i64}>} {
//     hal.executable.variant @embedded_elf_x86_64 target(#hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {cpu_features = "+avx,+avx2", native_vector_size = 32 : i64, target_triple = "x86_64-unknown-none-elf", vector_registers = 16 : i64}>) {
//       hal.executable.export @idle ordinal(0) constants(0) bindings(0) count() -> (index, index, index) {
//         %c1 = arith.constant 1 : index
//         hal.return %c1, %c1, %c1 : index, index, index
//       }
//       builtin.module {
//         func.func @idle() {
//           return
//         }
//       }
//     }
//   }
//   hal.executable private @kernels_0 attributes {tilery.needs = #hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {cpu_features = "", native_vector_size = 16 : i64, target_triple = "x86_64-unknown-none-elf", vector_registers = 16 : i64}>} {
//     hal.executable.variant @embedded_elf_x86_64_1 target(#hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {cpu_features = "", native_vector_size = 16 : i64, target_triple = "x86_64-unknown-none-elf", vector_registers = 16 : i64}>) {
//       hal.executable.export @idle ordinal(0) constants(0) bindings(0) count() -> (index, index, index) {
//         %c1 = arith.constant 1 : index
//         hal.return %c1, %c1, %c1 : index, index, index
//       }
//       builtin.module {
//         func.func @idle() {
//           return
//         }
//       }
//     }
//   }
//   func.func @main() {
//     stream.cmd.execute {
//       stream.cmd.dispatch @kernels::@embedded_elf_x86_64::@idle {
//       }
//     }
//     return
//   }
// }
