// RUN: opt --linalg-generalize-named-ops --iree-codegen-cpu-prepare-ukernels=ukernels=matmul --cse

hal.executable private @executable {
  hal.executable.variant @cpu target(#hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {cpu_features = ""}>) {
    hal.executable.export @kernel constants(0) bindings(3) count() -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      hal.return %x, %y, %z : index, index, index
    }
    module {
      func.func @kernel() {
        %b0 = hal.interface.binding.subspan binding(0) : !iree_tensor_ext.dispatch.tensor<readonly:tensor<3x100x8xf32>>
        %in0 = iree_tensor_ext.dispatch.tensor.load %b0, offsets = [0, 0, 0], sizes = [3, 100, 8], strides = [1, 1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<3x100x8xf32>> -> tensor<3x100x8xf32>
        %b1 = hal.interface.binding.subspan binding(1) : !iree_tensor_ext.dispatch.tensor<readonly:tensor<3x8x64xf32>>
        %in1 = iree_tensor_ext.dispatch.tensor.load %b1, offsets = [0, 0, 0], sizes = [3, 8, 64], strides = [1, 1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<3x8x64xf32>> -> tensor<3x8x64xf32>
        %zero = arith.constant 0.0 : f32
        %empty = tensor.empty() : tensor<3x100x64xf32>
        %zeros = linalg.fill ins(%zero : f32) outs(%empty : tensor<3x100x64xf32>) -> tensor<3x100x64xf32>
        %out = linalg.batch_matmul ins(%in0, %in1 : tensor<3x100x8xf32>, tensor<3x8x64xf32>) outs(%zeros : tensor<3x100x64xf32>) -> tensor<3x100x64xf32>
        %b2 = hal.interface.binding.subspan binding(2) : !iree_tensor_ext.dispatch.tensor<writeonly:tensor<3x100x64xf32>>
        iree_tensor_ext.dispatch.tensor.store %out, %b2, offsets = [0, 0, 0], sizes = [3, 100, 64], strides = [1, 1, 1] : tensor<3x100x64xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<3x100x64xf32>>
        return
      }
    }
  }
}

// EXPECTED:
// module {
//   hal.executable private @executable {
//     hal.executable.variant @cpu target(#hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {cpu_features = ""}>) {
//       hal.executable.export @kernel constants(0) bindings(3) count() -> (index, index, index) {
//         %0:3 = iree_tensor_ext.dispatch.workgroup_count_from_slice()
//         hal.return %0#0, %0#1, %0#2 : index, index, index
//       } attributes {tilery.flops = "307200"}
//       builtin.module {
//         func.func @kernel() {
//           %0 = hal.interface.binding.subspan binding(0) : !iree_tensor_ext.dispatch.tensor<readonly:tensor<3x100x8xf32>>
//           %1 = hal.interface.binding.subspan binding(1) : !iree_tensor_ext.dispatch.tensor<readonly:tensor<3x8x64xf32>>
//           %cst = arith.constant 0.0 : f32
//           %2 = hal.interface.binding.subspan binding(2) : !iree_tensor_ext.dispatch.tensor<writeonly:tensor<3x100x64xf32>>
//           %3 = hal.interface.workgroup.id[0] : index
//           %c48 = arith.constant 48 : index
//           %c3 = arith.constant 3 : index
//           %4 = arith.remui %3, %c3 : index
//           %5 = arith.divui %3, %c3 : index
//           %c-48 = arith.constant -48 : index
//           %6 = arith.muli %4, %c-48 : index
//           %c100 = arith.constant 100 : index
//           %7 = arith.addi %6, %c100 : index
//           %8 = arith.minsi %7, %c48 : index
//           %c9 = arith.constant 9 : index
//           iree_codegen.workgroup_count_hint(%c9)
//           %9 = arith.muli %4, %c48 : index
//           %10 = iree_tensor_ext.dispatch.tensor.load %0, offsets = [%5, %9, 0], sizes = [1, %8, 8], strides = [1, 1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<3x100x8xf32>> -> tensor<?x8xf32>
//           %11 = iree_tensor_ext.dispatch.tensor.load %1, offsets = [%5, 0, 0], sizes = [1, 8, 64], strides = [1, 1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<3x8x64xf32>> -> tensor<8x64xf32>
//           %12 = tensor.empty(%8) : tensor<?x64xf32>
//           %13 = linalg.fill ins(%cst : f32) outs(%12 : tensor<?x64xf32>) -> tensor<?x64xf32>
//           %14 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d2, d1)>, affine_map<(d0, d1, d2) -> (d0, d1)>], iterator_types = ["parallel", "parallel", "reduction"]} ins(%10, %11 : tensor<?x8xf32>, tensor<8x64xf32>) outs(%13 : tensor<?x64xf32>) {
//           ^bb0(%arg2: f32, %arg3: f32, %arg4: f32):
//             %15 = arith.mulf %arg2, %arg3 : f32
//             %16 = arith.addf %arg4, %15 : f32
//             linalg.yield %16 : f32
//           } -> tensor<?x64xf32>
//           iree_tensor_ext.dispatch.tensor.store %14, %2, offsets = [%5, %9, 0], sizes = [1, %8, 64], strides = [1, 1, 1] : tensor<?x64xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<3x100x64xf32>>
//           return
//         }
//       }
//     }
//   }
// }
