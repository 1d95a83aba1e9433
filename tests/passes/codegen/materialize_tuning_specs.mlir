// RUN: opt --iree-codegen-materialize-tuning-specs=tuning-spec-path=../../syntax/tuning_spec.mlir

hal.executable private @kernels {
  hal.executable.variant @cpu target(#hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {cpu_features = ""}>) {
    hal.executable.export @kernel constants(0) bindings(0) count() -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      hal.return %x, %y, %z : index, index, index
    }
    module {
      func.func @kernel() {
        %rows = tensor.empty() : tensor<4x8xf32>
        %panels = tensor.empty() : tensor<2x8x16xbf16>
        %sums = tensor.empty() : tensor<4x32xf32>
        %product = linalg.generic {indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n floordiv 16, k, n mod 16)>, affine_map<(m, n, k) -> (m, n)>], iterator_types = ["parallel", "parallel", "reduction"]} ins(%rows, %panels : tensor<4x8xf32>, tensor<2x8x16xbf16>) outs(%sums : tensor<4x32xf32>) {
        ^bb0(%a: f32, %b: bf16, %sum: f32):
          %wide = arith.extf %b : bf16 to f32
          %term = arith.mulf %a, %wide : f32
          %next = arith.addf %sum, %term : f32
          linalg.yield %next : f32
        } -> tensor<4x32xf32>
        %absolute = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]} outs(%product : tensor<4x32xf32>) {
        ^bb0(%a: f32):
          %b = math.absf %a : f32
          linalg.yield %b : f32
        } -> tensor<4x32xf32>
        %negated = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]} outs(%absolute : tensor<4x32xf32>) {
        ^bb0(%a: f32):
          %b = arith.negf %a : f32
          linalg.yield %b : f32
        } -> tensor<4x32xf32>
        %signal = tensor.empty() : tensor<1x9x5xf32>
        %filter = tensor.empty() : tensor<3x5x16xf32>
        %init = tensor.empty() : tensor<1x4x16xf32>
        %filtered = linalg.conv_1d_nwc_wcf {strides = dense<2> : tensor<1xi64>, dilations = dense<1> : tensor<1xi64>} ins(%signal, %filter : tensor<1x9x5xf32>, tensor<3x5x16xf32>) outs(%init : tensor<1x4x16xf32>) -> tensor<1x4x16xf32>
        return
      }
    }
  }
}

// EXPECTED:
// module attributes {tilery.tuning_warnings = ["1 of the 4 entries of ../../syntax/tuning_spec.mlir matched nothing: @wider_matmul; a spec is for the target and the shapes that it was made with"]} {
//   hal.executable private @kernels {
//     hal.executable.variant @cpu target(#hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {cpu_features = ""}>) {
//       hal.executable.export @kernel constants(0) bindings(0) count() -> (index, index, index) {
//         %0:3 = iree_tensor_ext.dispatch.workgroup_count_from_slice()
//         hal.return %0#0, %0#1, %0#2 : index, index, index
//       }
//       builtin.module {
//         func.func @kernel() attributes {negates} {
//           %0 = tensor.empty() : tensor<4x8xf32>
//           %1 = tensor.empty() : tensor<2x8x16xbf16>
//           %2 = tensor.empty() : tensor<4x32xf32>
//           %3 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d1 floordiv 16, d2, d1 mod 16)>, affine_map<(d0, d1, d2) -> (d0, d1)>], iterator_types = ["parallel", "parallel", "reduction"]} ins(%0, %1 : tensor<4x8xf32>, tensor<2x8x16xbf16>) outs(%2 : tensor<4x32xf32>) attrs = {label = "matmul"} {
//           ^bb0(%arg0: f32, %arg1: bf16, %arg2: f32):
//             %4 = arith.extf %arg1 : bf16 to f32
//             %5 = arith.mulf %arg0, %4 : f32
//             %6 = arith.addf %arg2, %5 : f32
//             linalg.yield %6 : f32
//           } -> tensor<4x32xf32>
//           %7 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} outs(%3 : tensor<4x32xf32>) attrs = {label = "negated"} {
//           ^bb0(%arg3: f32):
//             %8 = math.absf %arg3 : f32
//             linalg.yield %8 : f32
//           } -> tensor<4x32xf32>
//           %9 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} outs(%7 : tensor<4x32xf32>) {
//           ^bb0(%arg4: f32):
//             %10 = arith.negf %arg4 : f32
//             linalg.yield %10 : f32
//           } -> tensor<4x32xf32>
//           %11 = tensor.empty() : tensor<1x9x5xf32>
//           %12 = tensor.empty() : tensor<3x5x16xf32>
//           %13 = tensor.empty() : tensor<1x4x16xf32>
//           %14 = linalg.conv_1d_nwc_wcf {dilations = dense<1> : tensor<1xi64>, label = "convolution", strides = dense<2> : tensor<1xi64>} ins(%11, %12 : tensor<1x9x5xf32>, tensor<3x5x16xf32>) outs(%13 : tensor<1x4x16xf32>) -> tensor<1x4x16xf32>
//           return
//         }
//       }
//     }
//   }
// }
