// RUN: opt --iree-hal-materialize-interfaces
module attributes {tilery.target = #hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {cpu = "x86-64-v2"}>} {
  stream.executable private @e {
    stream.executable.export public @fill workgroups(%w: index) -> (index, index, index) {
      %c:3 = iree_tensor_ext.dispatch.workgroup_count_from_slice(%w)
      stream.return %c#0, %c#1, %c#2 : index, index, index
    }
    builtin.module {
      func.func @fill(%n: index, %value: f16, %binding: !stream.binding) {
        %d = iree_tensor_ext.dispatch.workload.ordinal %n, 0 : index
        %out = stream.binding.subspan %binding : !stream.binding -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<?xf16>>{%d}
        %empty = tensor.empty(%d) : tensor<?xf16>
        %filled = linalg.fill ins(%value : f16) outs(%empty : tensor<?xf16>) -> tensor<?xf16>
        iree_tensor_ext.dispatch.tensor.store %filled, %out, offsets = [0], sizes = [%d], strides = [1]
            : tensor<?xf16> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<?xf16>>{%d}
        return
      }
    }
  }
  func.func @main(%n: index, %value: f16, %out: !stream.resource, %start: index, %length: index) {
    stream.cmd.execute {
      stream.cmd.dispatch @e::@fill[%n](%n, %value : index, f16) { wo %out[%start for %length] }
    }
    return
  }
}

// EXPECTED:
// module attributes {tilery.target = #hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {cpu = "x86-64-v2"}>} {
//   hal.executable private @e {
//     hal.executable.variant @embedded_elf_x86_64 target(#hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {cpu_features = "", native_vector_size = 16 : i64, target_triple = "x86_64-unknown-none-elf", vector_registers = 16 : i64}>) {
//       hal.executable.export @fill constants(3) bindings(1) count(%arg0: index) -> (index, index, index) {
//         %0:3 = iree_tensor_ext.dispatch.workgroup_count_from_slice(%arg0)
//         hal.return %0#0, %0#1, %0#2 : index, index, index
//       }
//       builtin.module {
//         func.func @fill() {
//           %0 = hal.interface.constant.load ordinal(0) : i32
//           %1 = hal.interface.constant.load ordinal(1) : i32
//           %2 = arith.extui %0 : i32 to i64
//           %3 = arith.extui %1 : i32 to i64
//           %c32_i64 = arith.constant 32 : i64
//           %4 = arith.shli %3, %c32_i64 : i64
//           %5 = arith.ori %2, %4 : i64
//           %6 = arith.index_cast %5 : i64 to index
//           %7 = hal.interface.constant.load ordinal(2) : i32
//           %8 = arith.trunci %7 : i32 to i16
//           %9 = arith.bitcast %8 : i16 to f16
//           %10 = iree_tensor_ext.dispatch.workload.ordinal %6, 0 : index
//           %11 = hal.interface.binding.subspan binding(0) : !iree_tensor_ext.dispatch.tensor<writeonly:tensor<?xf16>>{%10}
//           %12 = tensor.empty(%10) : tensor<?xf16>
//           %13 = linalg.fill ins(%9 : f16) outs(%12 : tensor<?xf16>) -> tensor<?xf16>
//           iree_tensor_ext.dispatch.tensor.store %13, %11, offsets = [0], sizes = [%10], strides = [1] : tensor<?xf16> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<?xf16>>{%10}
//           return
//         }
//       }
//     }
//   }
//   func.func @main(%arg0: index, %arg1: f16, %arg2: !stream.resource, %arg3: index, %arg4: index) {
//     stream.cmd.execute {
//       stream.cmd.dispatch @e::@embedded_elf_x86_64::@fill[%arg0](%arg0, %arg1 : index, f16) {
//         wo %arg2[%arg3 for %arg4]
//       }
//     }
//     return
//   }
// }
