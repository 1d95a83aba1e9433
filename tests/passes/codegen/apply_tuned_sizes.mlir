// RUN: opt --iree-codegen-materialize-tuning-specs=tuning-spec-path=../../tuning/version-2.txt --iree-hal-configure-executables --tilery-apply-tuned-sizes

// The kernel gets the spec's sizes, and keeps its own pipeline. The other entries match nothing.
hal.executable private @kernels {
  hal.executable.variant @cpu target(#hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {cpu_features = ""}>) {
    hal.executable.export @kernel constants(0) bindings(1) count() -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      hal.return %x, %y, %z : index, index, index
    }
    module {
      func.func @kernel() attributes {translation_info = #iree_codegen.translation_info<pipeline = #iree_codegen.pass_pipeline<"cse">>} {
        %out = hal.interface.binding.subspan binding(0) : !iree_tensor_ext.dispatch.tensor<writeonly:tensor<32x72xf32>>
        %empty = tensor.empty() : tensor<32x72xf32>
        %ones = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]} outs(%empty : tensor<32x72xf32>) {
        ^bb0(%unused: f32):
          %one = arith.constant 1.0 : f32
          linalg.yield %one : f32
        } -> tensor<32x72xf32>
        iree_tensor_ext.dispatch.tensor.store %ones, %out, offsets = [0, 0], sizes = [32, 72], strides = [1, 1] : tensor<32x72xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<32x72xf32>>
        return
      }
    }
  }
}

// EXPECTED:
// module attributes {tilery.tuning_warnings = ["5 of the 6 entries of ../../tuning/version-2.txt matched nothing: @match_elementwise_48x40_f32_step1, @match_elementwise_48x40_f32_step2, @match_elementwise_Dx88_f32, @match_elementwise_Dx88_f32_range1, @match_elementwise_Dx88_f32_general; a spec is for the target and the shapes that it was made with"]} {
//   hal.executable private @kernels {
//     hal.executable.variant @cpu target(#hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {cpu_features = ""}>) {
//       hal.executable.export @kernel constants(0) bindings(1) count() -> (index, index, index) {
//         %0:3 = iree_tensor_ext.dispatch.workgroup_count_from_slice()
//         hal.return %0#0, %0#1, %0#2 : index, index, index
//       }
//       builtin.module {
//         func.func @kernel() attributes {translation_info = #iree_codegen.translation_info<pipeline = #iree_codegen.pass_pipeline<"cse">, {cpu_pipeline = #iree_cpu.pipeline<DoubleTilingExpert>}>} {
//           %0 = hal.interface.binding.subspan binding(0) : !iree_tensor_ext.dispatch.tensor<writeonly:tensor<32x72xf32>>
//           %1 = tensor.empty() : tensor<32x72xf32>
//           %2 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} outs(%1 : tensor<32x72xf32>) attrs = {lowering_config = #iree_codegen.lowering_config<tile_sizes = [[8, 72], [0, 4]]>} {
//           ^bb0(%arg0: f32):
//             %cst = arith.constant 1.0 : f32
//             linalg.yield %cst : f32
//           } -> tensor<32x72xf32>
//           iree_tensor_ext.dispatch.tensor.store %2, %0, offsets = [0, 0], sizes = [32, 72], strides = [1, 1] : tensor<32x72xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<32x72xf32>>
//           return
//         }
//       }
//     }
//   }
// }
