// RUN: opt --iree-llvmcpu-lower-executable-target

// Three workgroups of two vectors each.
hal.executable private @vectors {
  hal.executable.variant @cpu target(#hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {cpu_features = ""}>) {
    hal.executable.export @vectors constants(0) bindings(2) count() -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      hal.return %x, %y, %z : index, index, index
    }
    module {
      func.func @vectors() attributes {translation_info = #iree_codegen.translation_info<pipeline = #iree_cpu.pipeline<DoubleTilingExpert>>} {
        %b0 = hal.interface.binding.subspan binding(0) : !iree_tensor_ext.dispatch.tensor<readonly:tensor<24xf32>>
        %in = iree_tensor_ext.dispatch.tensor.load %b0, offsets = [0], sizes = [24], strides = [1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<24xf32>> -> tensor<24xf32>
        %out = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"], lowering_config = #iree_codegen.lowering_config<tile_sizes = [[8], [4]]>} outs(%in : tensor<24xf32>) {
        ^bb0(%a: f32):
          %b = arith.negf %a : f32
          linalg.yield %b : f32
        } -> tensor<24xf32>
        %b1 = hal.interface.binding.subspan binding(1) : !iree_tensor_ext.dispatch.tensor<writeonly:tensor<24xf32>>
        iree_tensor_ext.dispatch.tensor.store %out, %b1, offsets = [0], sizes = [24], strides = [1] : tensor<24xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<24xf32>>
        return
      }
    }
  }
}

hal.executable private @scalars {
  hal.executable.variant @cpu target(#hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {cpu_features = ""}>) {
    hal.executable.export @scalars constants(0) bindings(2) count() -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      hal.return %x, %y, %z : index, index, index
    }
    module {
      func.func @scalars() attributes {translation_info = #iree_codegen.translation_info<pipeline = #iree_cpu.pipeline<Default>>} {
        %b0 = hal.interface.binding.subspan binding(0) : !iree_tensor_ext.dispatch.tensor<readonly:tensor<3xf32>>
        %in = iree_tensor_ext.dispatch.tensor.load %b0, offsets = [0], sizes = [3], strides = [1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<3xf32>> -> tensor<3xf32>
        %out = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%in : tensor<3xf32>) {
        ^bb0(%a: f32):
          %b = arith.negf %a : f32
          linalg.yield %b : f32
        } -> tensor<3xf32>
        %b1 = hal.interface.binding.subspan binding(1) : !iree_tensor_ext.dispatch.tensor<writeonly:tensor<3xf32>>
        iree_tensor_ext.dispatch.tensor.store %out, %b1, offsets = [0], sizes = [3], strides = [1] : tensor<3xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<3xf32>>
        return
      }
    }
  }
}

// EXPECTED:
// module {
//   hal.executable private @vectors {
//     hal.executable.variant @cpu target(#hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {cpu_features = ""}>) {
//       hal.executable.export @vectors constants(0) bindings(2) count() -> (index, index, index) {
//         %0:3 = iree_tensor_ext.dispatch.workgroup_count_from_slice()
//         hal.return %0#0, %0#1, %0#2 : index, index, index
//       }
//       builtin.module {
//         func.func @vectors() {
//           iree_codegen.workgroup_count_hint(3)
//           %0 = hal.interface.workgroup.id[0] : index
//           %c0 = arith.constant 0 : index
//           %c2 = arith.constant 2 : index
//           %c1 = arith.constant 1 : index
//           %c24 = arith.constant 24 : index
//           %1 = hal.interface.binding.subspan binding(1) : memref<?xf32>{%c24}
//           %2 = hal.interface.binding.subspan binding(0) : memref<?xf32>{%c24}
//           %c8 = arith.constant 8 : index
//           %3 = arith.muli %0, %c8 : index
//           %c4 = arith.constant 4 : index
//           scf.for %arg0 = %c0 to %c2 step %c1 {
//             %4 = arith.muli %arg0, %c4 : index
//             %5 = arith.addi %3, %4 : index
//             %6 = vector.load %2[%5] : memref<?xf32>, vector<4xf32>
//             %7 = arith.negf %6 : vector<4xf32>
//             vector.store %7, %1[%5] : memref<?xf32>, vector<4xf32>
//           }
//           return
//         }
//       }
//     }
//   }
//   hal.executable private @scalars {
//     hal.executable.variant @cpu target(#hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {cpu_features = ""}>) {
//       hal.executable.export @scalars constants(0) bindings(2) count() -> (index, index, index) {
//         %0:3 = iree_tensor_ext.dispatch.workgroup_count_from_slice()
//         hal.return %0#0, %0#1, %0#2 : index, index, index
//       }
//       builtin.module {
//         func.func @scalars() {
//           iree_codegen.workgroup_count_hint(1)
//           %c3 = arith.constant 3 : index
//           %0 = hal.interface.binding.subspan binding(1) : memref<?xf32>{%c3}
//           %c0 = arith.constant 0 : index
//           %c1 = arith.constant 1 : index
//           %1 = hal.interface.binding.subspan binding(0) : memref<?xf32>{%c3}
//           scf.for %arg0 = %c0 to %c3 step %c1 {
//             %2 = memref.load %1[%arg0] : memref<?xf32>
//             %3 = arith.negf %2 : f32
//             memref.store %3, %0[%arg0] : memref<?xf32>
//           }
//           return
//         }
//       }
//     }
//   }
// }
