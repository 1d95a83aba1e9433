// RUN: opt --iree-codegen-insert-smt-constraints --iree-codegen-verify-smt-constraints
// The configuration passes, and the constraints are erased.

hal.executable private @kernels {
  hal.executable.variant @cpu target(#hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {cpu_features = "+avx2,+fma"}>) {
    hal.executable.export @product constants(1) bindings(3) count(%rows: index) -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice(%rows)
      hal.return %x, %y, %z : index, index, index
    }
    builtin.module {
      func.func @product() attributes {translation_info = #iree_codegen.translation_info<pipeline = #iree_cpu.pipeline<Mmt4dTilingExpert>>} {
        %word = hal.interface.constant.load ordinal(0) : i32
        %given = arith.index_castui %word : i32 to index
        %m = iree_tensor_ext.dispatch.workload.ordinal %given, 0 : index
        %lhs = hal.interface.binding.subspan binding(0) : !iree_tensor_ext.dispatch.tensor<readonly:tensor<?x64xf32>>{%m}
        %rhs = hal.interface.binding.subspan binding(1) : !iree_tensor_ext.dispatch.tensor<readonly:tensor<64x48xf32>>
        %out = hal.interface.binding.subspan binding(2) : !iree_tensor_ext.dispatch.tensor<readwrite:tensor<?x48xf32>>{%m}
        %a = iree_tensor_ext.dispatch.tensor.load %lhs, offsets = [0, 0], sizes = [%m, 64], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<?x64xf32>>{%m} -> tensor<?x64xf32>
        %b = iree_tensor_ext.dispatch.tensor.load %rhs, offsets = [0, 0], sizes = [64, 48], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<64x48xf32>> -> tensor<64x48xf32>
        %c = iree_tensor_ext.dispatch.tensor.load %out, offsets = [0, 0], sizes = [%m, 48], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readwrite:tensor<?x48xf32>>{%m} -> tensor<?x48xf32>
        %d = linalg.generic {indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>],
                             iterator_types = ["parallel", "parallel", "reduction"]}
            ins(%a, %b : tensor<?x64xf32>, tensor<64x48xf32>) outs(%c : tensor<?x48xf32>)
            attrs = {lowering_config = #iree_codegen.lowering_config<tile_sizes = [[12, 0, 0], [0, 0, 32], [4, 24, 2]]>} {
        ^bb0(%left: f32, %right: f32, %sum: f32):
          %term = arith.mulf %left, %right : f32
          %next = arith.addf %sum, %term : f32
          linalg.yield %next : f32
        } -> tensor<?x48xf32>
        iree_tensor_ext.dispatch.tensor.store %d, %out, offsets = [0, 0], sizes = [%m, 48], strides = [1, 1] : tensor<?x48xf32> -> !iree_tensor_ext.dispatch.tensor<readwrite:tensor<?x48xf32>>{%m}
        return
      }
    }
  }
}

// EXPECTED:
// module {
//   hal.executable private @kernels {
//     hal.executable.variant @cpu target(#hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {cpu_features = "+avx2,+fma"}>) {
//       hal.executable.export @product constants(1) bindings(3) count(%arg0: index) -> (index, index, index) {
//         %0:3 = iree_tensor_ext.dispatch.workgroup_count_from_slice(%arg0)
//         hal.return %0#0, %0#1, %0#2 : index, index, index
//       }
//       builtin.module {
//         func.func @product() attributes {translation_info = #iree_codegen.translation_info<pipeline = #iree_cpu.pipeline<Mmt4dTilingExpert>>} {
//           %0 = hal.interface.constant.load ordinal(0) : i32
//           %1 = arith.index_castui %0 : i32 to index
//           %2 = iree_tensor_ext.dispatch.workload.ordinal %1, 0 : index
//           %3 = hal.interface.binding.subspan binding(0) : !iree_tensor_ext.dispatch.tensor<readonly:tensor<?x64xf32>>{%2}
//           %4 = hal.interface.binding.subspan binding(1) : !iree_tensor_ext.dispatch.tensor<readonly:tensor<64x48xf32>>
//           %5 = hal.interface.binding.subspan binding(2) : !iree_tensor_ext.dispatch.tensor<readwrite:tensor<?x48xf32>>{%2}
//           %6 = iree_tensor_ext.dispatch.tensor.load %3, offsets = [0, 0], sizes = [%2, 64], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<?x64xf32>>{%2} -> tensor<?x64xf32>
//           %7 = iree_tensor_ext.dispatch.tensor.load %4, offsets = [0, 0], sizes = [64, 48], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<64x48xf32>> -> tensor<64x48xf32>
//           %8 = iree_tensor_ext.dispatch.tensor.load %5, offsets = [0, 0], sizes = [%2, 48], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readwrite:tensor<?x48xf32>>{%2} -> tensor<?x48xf32>
//           %9 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d2, d1)>, affine_map<(d0, d1, d2) -> (d0, d1)>], iterator_types = ["parallel", "parallel", "reduction"]} ins(%6, %7 : tensor<?x64xf32>, tensor<64x48xf32>) outs(%8 : tensor<?x48xf32>) attrs = {lowering_config = #iree_codegen.lowering_config<tile_sizes = [[12, 0, 0], [0, 0, 32], [4, 24, 2]]>, root_op = #iree_codegen.root_op<set = 0>} {
//           ^bb0(%arg0: f32, %arg1: f32, %arg2: f32):
//             %10 = arith.mulf %arg0, %arg1 : f32
//             %11 = arith.addf %arg2, %10 : f32
//             linalg.yield %11 : f32
//           } -> tensor<?x48xf32>
//           iree_tensor_ext.dispatch.tensor.store %9, %5, offsets = [0, 0], sizes = [%2, 48], strides = [1, 1] : tensor<?x48xf32> -> !iree_tensor_ext.dispatch.tensor<readwrite:tensor<?x48xf32>>{%2}
//           return
//         }
//       }
//     }
//   }
// }
