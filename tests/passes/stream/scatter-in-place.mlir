// RUN: opt --iree-abi-wrap-entry-points --tilery-dispatch-regions-pipeline --tilery-dispatch-workgroups-pipeline --iree-flow-transformation-pipeline --iree-stream-transformation-pipeline
// A cache is updated where it is, with no copy.
util.global private mutable @cache : tensor<64x8xf32>
func.func @append(%rows: tensor<2x1xi32>, %updates: tensor<2x8xf32>) {
  %cache = util.global.load @cache : tensor<64x8xf32>
  %0 = iree_linalg_ext.scatter dimension_map = [0] unique_indices(true)
      ins(%updates, %rows : tensor<2x8xf32>, tensor<2x1xi32>) outs(%cache : tensor<64x8xf32>) {
  ^bb0(%new: f32, %old: f32):
    iree_linalg_ext.yield %new : f32
  } -> tensor<64x8xf32>
  util.global.store %0, @cache : tensor<64x8xf32>
  return
}

// EXPECTED:
// module {
//   util.global private @__constants : !stream.resource
//   util.initializer {
//     %0 = stream.resource.constant [dense<0> : tensor<2048xi8>] : !stream.resource
//     util.global.store %0, @__constants : !stream.resource
//     util.return
//   }
//   util.global private mutable @cache : !stream.resource
//   stream.executable private @append_dispatch_0 {
//     stream.executable.export public @append_dispatch_0_scatter_64x8_f32 workgroups() -> (index, index, index) {
//       %0:3 = iree_tensor_ext.dispatch.workgroup_count_from_slice()
//       stream.return %0#0, %0#1, %0#2 : index, index, index
//     }
//     builtin.module {
//       func.func @append_dispatch_0_scatter_64x8_f32(%arg0: !stream.binding, %arg1: !stream.binding, %arg2: !stream.binding) {
//         %0 = stream.binding.subspan %arg0 : !stream.binding -> !iree_tensor_ext.dispatch.tensor<readonly:tensor<2x8xf32>>
//         %1 = iree_tensor_ext.dispatch.tensor.load %0, offsets = [0, 0], sizes = [2, 8], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<2x8xf32>> -> tensor<2x8xf32>
//         %2 = stream.binding.subspan %arg1 : !stream.binding -> !iree_tensor_ext.dispatch.tensor<readonly:tensor<2x1xi32>>
//         %3 = iree_tensor_ext.dispatch.tensor.load %2, offsets = [0, 0], sizes = [2, 1], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<2x1xi32>> -> tensor<2x1xi32>
//         %4 = stream.binding.subspan %arg2 : !stream.binding -> !iree_tensor_ext.dispatch.tensor<readwrite:tensor<64x8xf32>>
//         %5 = iree_tensor_ext.dispatch.tensor.load %4, offsets = [0, 0], sizes = [64, 8], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readwrite:tensor<64x8xf32>> -> tensor<64x8xf32>
//         %6 = iree_linalg_ext.scatter dimension_map = [0] unique_indices(true) ins(%1, %3 : tensor<2x8xf32>, tensor<2x1xi32>) outs(%5 : tensor<64x8xf32>) {
//         ^bb0(%arg3: f32, %arg4: f32):
//           iree_linalg_ext.yield %arg3 : f32
//         } -> tensor<64x8xf32>
//         iree_tensor_ext.dispatch.tensor.store %6, %4, offsets = [0, 0], sizes = [64, 8], strides = [1, 1] : tensor<64x8xf32> -> !iree_tensor_ext.dispatch.tensor<readwrite:tensor<64x8xf32>>
//         return
//       }
//     }
//   }
//   util.initializer {
//     %0 = util.global.load @__constants : !stream.resource
//     %c0 = arith.constant 0 : index
//     %c2048 = arith.constant 2048 : index
//     %1 = stream.resource.alloc : !stream.resource{%c2048}
//     stream.cmd.execute {
//       stream.cmd.copy %0[%c0], %1[%c0], %c2048
//     }
//     util.global.store %1, @cache : !stream.resource
//     util.return
//   }
//   func.func @append(%arg0: !hal.buffer_view, %arg1: !hal.buffer_view) attributes {iree.abi.stub, iree.reflection = {iree.abi.declaration = "sync func @append(%input0: tensor<2x1xi32>, %input1: tensor<2x8xf32>) -> ()", tilery.input.0.name = "input0", tilery.input.0.type = "2x1xi32", tilery.input.1.name = "input1", tilery.input.1.type = "2x8xf32"}} {
//     %0 = stream.tensor.import %arg0 "input0" : !hal.buffer_view -> tensor<2x1xi32>
//     %1 = stream.tensor.import %arg1 "input1" : !hal.buffer_view -> tensor<2x8xf32>
//     %2 = util.global.load @cache : !stream.resource
//     %c2048 = arith.constant 2048 : index
//     %c64 = arith.constant 64 : index
//     %c8 = arith.constant 8 : index
//     %c0 = arith.constant 0 : index
//     stream.cmd.execute {
//       stream.cmd.dispatch @append_dispatch_0::@append_dispatch_0_scatter_64x8_f32 {
//         ro %1[%c0 for %c64],
//         ro %0[%c0 for %c8],
//         rw %2[%c0 for %c2048]
//       }
//     }
//     util.global.store %2, @cache : !stream.resource
//     return
//   }
// }
