// RUN: opt --iree-codegen-specialize-exports --iree-llvmcpu-select-lowering-strategy
// One row is no matrix, so its variant gets another pipeline. The second list cannot hold, and the fourth always does.

hal.executable private @kernels {
  hal.executable.variant @cpu target(#hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {cpu_features = "+avx2,+fma"}>) {
    hal.executable.export @product constants(1) bindings(3) count(%rows: index) -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice(%rows)
      hal.return %x, %y, %z : index, index, index
    }
    builtin.module {
      func.func @product() {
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
            attrs = {iree_codegen.specialization_ranges = #util<int.assumption.multi_array[
              [<umin = 1, umax = 1>, <>, <>], [<umax = 8>, <udiv = 32>, <>], [<umin = 10, umax = 100, udiv = 6>, <udiv = 16>, <>],
              [<>, <>, <umin = 64>], [<udiv = 2>, <>, <>]]>} {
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
//       } attributes {tilery.condition = #tilery.workload_condition<affine_map<()[s0] -> (s0)> in [<umin = 1, umax = 1>]>, tilery.flops = "6144*w0"}
//       hal.executable.export @product_range1 constants(1) bindings(3) count(%arg0: index) -> (index, index, index) {
//         %0:3 = iree_tensor_ext.dispatch.workgroup_count_from_slice(%arg0)
//         hal.return %0#0, %0#1, %0#2 : index, index, index
//       } attributes {tilery.condition = #tilery.workload_condition<affine_map<()[s0] -> (s0)> in [<umin = 10, umax = 100, udiv = 6>]>, tilery.flops = "6144*w0"}
//       hal.executable.export @product_general constants(1) bindings(3) count(%arg0: index) -> (index, index, index) {
//         %0:3 = iree_tensor_ext.dispatch.workgroup_count_from_slice(%arg0)
//         hal.return %0#0, %0#1, %0#2 : index, index, index
//       } attributes {tilery.flops = "6144*w0"}
//       builtin.module {
//         func.func @product() attributes {translation_info = #iree_codegen.translation_info<pipeline = #iree_cpu.pipeline<DoubleTilingExpert>>} {
//           %0 = hal.interface.constant.load ordinal(0) : i32
//           %1 = arith.index_castui %0 : i32 to index
//           %2 = iree_tensor_ext.dispatch.workload.ordinal %1, 0 : index
//           %c1 = arith.constant 1 : index
//           %3 = hal.interface.binding.subspan binding(0) : !iree_tensor_ext.dispatch.tensor<readonly:tensor<?x64xf32>>{%c1}
//           %4 = hal.interface.binding.subspan binding(1) : !iree_tensor_ext.dispatch.tensor<readonly:tensor<64x48xf32>>
//           %5 = hal.interface.binding.subspan binding(2) : !iree_tensor_ext.dispatch.tensor<readwrite:tensor<?x48xf32>>{%c1}
//           %6 = iree_tensor_ext.dispatch.tensor.load %3, offsets = [0, 0], sizes = [%c1, 64], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<?x64xf32>>{%c1} -> tensor<?x64xf32>
//           %7 = iree_tensor_ext.dispatch.tensor.load %4, offsets = [0, 0], sizes = [64, 48], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<64x48xf32>> -> tensor<64x48xf32>
//           %8 = iree_tensor_ext.dispatch.tensor.load %5, offsets = [0, 0], sizes = [%c1, 48], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readwrite:tensor<?x48xf32>>{%c1} -> tensor<?x48xf32>
//           %9 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d2, d1)>, affine_map<(d0, d1, d2) -> (d0, d1)>], iterator_types = ["parallel", "parallel", "reduction"]} ins(%6, %7 : tensor<?x64xf32>, tensor<64x48xf32>) outs(%8 : tensor<?x48xf32>) attrs = {lowering_config = #iree_codegen.lowering_config<tile_sizes = [[2, 64, 0], [0, 32, 0]]>} {
//           ^bb0(%arg0: f32, %arg1: f32, %arg2: f32):
//             %10 = arith.mulf %arg0, %arg1 : f32
//             %11 = arith.addf %arg2, %10 : f32
//             linalg.yield %11 : f32
//           } -> tensor<?x48xf32>
//           iree_tensor_ext.dispatch.tensor.store %9, %5, offsets = [0, 0], sizes = [%c1, 48], strides = [1, 1] : tensor<?x48xf32> -> !iree_tensor_ext.dispatch.tensor<readwrite:tensor<?x48xf32>>{%c1}
//           return
//         }
//         func.func @product_range1() attributes {translation_info = #iree_codegen.translation_info<pipeline = #iree_cpu.pipeline<Mmt4dTilingExpert>>} {
//           %0 = hal.interface.constant.load ordinal(0) : i32
//           %1 = arith.index_castui %0 : i32 to index
//           %2 = iree_tensor_ext.dispatch.workload.ordinal %1, 0 : index
//           %c6 = arith.constant 6 : index
//           %3 = arith.divui %2, %c6 : index
//           %c2 = arith.constant 2 : index
//           %4 = arith.maxsi %3, %c2 : index
//           %c16 = arith.constant 16 : index
//           %5 = arith.minsi %4, %c16 : index
//           %c6_1 = arith.constant 6 : index
//           %6 = arith.muli %5, %c6_1 : index
//           %7 = hal.interface.binding.subspan binding(0) : !iree_tensor_ext.dispatch.tensor<readonly:tensor<?x64xf32>>{%6}
//           %8 = hal.interface.binding.subspan binding(1) : !iree_tensor_ext.dispatch.tensor<readonly:tensor<64x48xf32>>
//           %9 = hal.interface.binding.subspan binding(2) : !iree_tensor_ext.dispatch.tensor<readwrite:tensor<?x48xf32>>{%6}
//           %10 = iree_tensor_ext.dispatch.tensor.load %7, offsets = [0, 0], sizes = [%6, 64], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<?x64xf32>>{%6} -> tensor<?x64xf32>
//           %11 = iree_tensor_ext.dispatch.tensor.load %8, offsets = [0, 0], sizes = [64, 48], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<64x48xf32>> -> tensor<64x48xf32>
//           %12 = iree_tensor_ext.dispatch.tensor.load %9, offsets = [0, 0], sizes = [%6, 48], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readwrite:tensor<?x48xf32>>{%6} -> tensor<?x48xf32>
//           %13 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d2, d1)>, affine_map<(d0, d1, d2) -> (d0, d1)>], iterator_types = ["parallel", "parallel", "reduction"]} ins(%10, %11 : tensor<?x64xf32>, tensor<64x48xf32>) outs(%12 : tensor<?x48xf32>) attrs = {lowering_config = #iree_codegen.lowering_config<tile_sizes = [[78, 16, 0], [0, 0, 0], [6, 16, 4]]>} {
//           ^bb0(%arg0: f32, %arg1: f32, %arg2: f32):
//             %14 = arith.mulf %arg0, %arg1 : f32
//             %15 = arith.addf %arg2, %14 : f32
//             linalg.yield %15 : f32
//           } -> tensor<?x48xf32>
//           iree_tensor_ext.dispatch.tensor.store %13, %9, offsets = [0, 0], sizes = [%6, 48], strides = [1, 1] : tensor<?x48xf32> -> !iree_tensor_ext.dispatch.tensor<readwrite:tensor<?x48xf32>>{%6}
//           return
//         }
//         func.func @product_general() attributes {translation_info = #iree_codegen.translation_info<pipeline = #iree_cpu.pipeline<Mmt4dTilingExpert>>} {
//           %0 = hal.interface.constant.load ordinal(0) : i32
//           %1 = arith.index_castui %0 : i32 to index
//           %2 = iree_tensor_ext.dispatch.workload.ordinal %1, 0 : index
//           %3 = hal.interface.binding.subspan binding(0) : !iree_tensor_ext.dispatch.tensor<readonly:tensor<?x64xf32>>{%2}
//           %4 = hal.interface.binding.subspan binding(1) : !iree_tensor_ext.dispatch.tensor<readonly:tensor<64x48xf32>>
//           %5 = hal.interface.binding.subspan binding(2) : !iree_tensor_ext.dispatch.tensor<readwrite:tensor<?x48xf32>>{%2}
//           %6 = iree_tensor_ext.dispatch.tensor.load %3, offsets = [0, 0], sizes = [%2, 64], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<?x64xf32>>{%2} -> tensor<?x64xf32>
//           %7 = iree_tensor_ext.dispatch.tensor.load %4, offsets = [0, 0], sizes = [64, 48], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<64x48xf32>> -> tensor<64x48xf32>
//           %8 = iree_tensor_ext.dispatch.tensor.load %5, offsets = [0, 0], sizes = [%2, 48], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readwrite:tensor<?x48xf32>>{%2} -> tensor<?x48xf32>
//           %9 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d2, d1)>, affine_map<(d0, d1, d2) -> (d0, d1)>], iterator_types = ["parallel", "parallel", "reduction"]} ins(%6, %7 : tensor<?x64xf32>, tensor<64x48xf32>) outs(%8 : tensor<?x48xf32>) attrs = {lowering_config = #iree_codegen.lowering_config<tile_sizes = [[78, 16, 0], [0, 0, 0], [6, 16, 4]]>} {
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
