// RUN: opt --iree-stream-conversion --iree-hal-materialize-interfaces --tilery-split-kernels-into-steps
module attributes {tilery.target = #hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {cpu = "x86-64-v2"}>} {
flow.executable @rows {
  flow.executable.export @shift workgroups(%n: index) -> (index, index, index) {
    %c1 = arith.constant 1 : index
    flow.return %n, %n, %c1 : index, index, index
  }
  builtin.module {
    func.func @shift(%io: !iree_tensor_ext.dispatch.tensor<readwrite:tensor<8x4xf32>>) {
      %id = flow.dispatch.workgroup.id[0] : index
      %old = iree_tensor_ext.dispatch.tensor.load %io, offsets = [%id, 0], sizes = [1, 3], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readwrite:tensor<8x4xf32>> -> tensor<3xf32>
      iree_tensor_ext.dispatch.tensor.store %old, %io, offsets = [%id, 1], sizes = [1, 3], strides = [1, 1] : tensor<3xf32> -> !iree_tensor_ext.dispatch.tensor<readwrite:tensor<8x4xf32>>
      return
    }
  }
}
}

// EXPECTED:
// module attributes {tilery.target = #hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {cpu = "x86-64-v2"}>} {
//   hal.executable private @rows {
//     hal.executable.variant @embedded_elf_x86_64 target(#hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {cpu_features = "", native_vector_size = 16 : i64, target_triple = "x86_64-unknown-none-elf", vector_registers = 16 : i64}>) {
//       hal.executable.export @shift constants(0) bindings(1) count(%arg0: index) -> (index, index, index) {
//         %c1 = arith.constant 1 : index
//         hal.return %arg0, %arg0, %c1 : index, index, index
//       }
//       builtin.module {
//         func.func @shift() {
//           %0 = memref.alloc() : memref<3xf32>
//           %1 = builtin.unrealized_conversion_cast %0 : memref<3xf32> to !iree_tensor_ext.dispatch.tensor<readwrite:tensor<3xf32>>
//           %c0 = arith.constant 0 : index
//           %2 = hal.interface.workgroup.id[1] : index
//           %3 = arith.cmpi eq, %2, %c0 : index
//           scf.if %3 {
//             %4 = hal.interface.workgroup.id[0] : index
//             %5 = hal.interface.binding.subspan binding(0) : !iree_tensor_ext.dispatch.tensor<readwrite:tensor<8x4xf32>>
//             %6 = hal.interface.binding.subspan binding(0) : !iree_tensor_ext.dispatch.tensor<readwrite:tensor<8x4xf32>>
//             scf.execute_region {
//               %7 = iree_tensor_ext.dispatch.tensor.load %5, offsets = [%4, 0], sizes = [1, 3], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readwrite:tensor<8x4xf32>> -> tensor<3xf32>
//               iree_tensor_ext.dispatch.tensor.store %7, %1, offsets = [0], sizes = [3], strides = [1] : tensor<3xf32> -> !iree_tensor_ext.dispatch.tensor<readwrite:tensor<3xf32>>
//               scf.yield
//             } {tilery.step}
//             scf.execute_region {
//               %8 = iree_tensor_ext.dispatch.tensor.load %1, offsets = [0], sizes = [3], strides = [1] : !iree_tensor_ext.dispatch.tensor<readwrite:tensor<3xf32>> -> tensor<3xf32>
//               iree_tensor_ext.dispatch.tensor.store %8, %6, offsets = [%4, 1], sizes = [1, 3], strides = [1, 1] : tensor<3xf32> -> !iree_tensor_ext.dispatch.tensor<readwrite:tensor<8x4xf32>>
//               scf.yield
//             } {tilery.step}
//           }
//           return
//         }
//       }
//     }
//   }
// }
