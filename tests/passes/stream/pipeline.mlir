// RUN: opt --iree-abi-wrap-entry-points --tilery-dispatch-workgroups-pipeline --iree-flow-transformation-pipeline --iree-stream-transformation-pipeline

#same = affine_map<(i, j) -> (i, j)>

func.func @f(%x: tensor<?x16xf32>) -> (tensor<?x16xf32>, tensor<?x16xf32>, tensor<2xi32>) {
  %c0 = arith.constant 0 : index
  %constant = arith.constant dense<[1, 2]> : tensor<2xi32>
  %n = tensor.dim %x, %c0 : tensor<?x16xf32>
  %empty = tensor.empty(%n) : tensor<?x16xf32>
  %a = flow.dispatch.region -> (tensor<?x16xf32>{%n}) {
    %r = linalg.generic {indexing_maps = [#same, #same], iterator_types = ["parallel", "parallel"]}
        ins(%x : tensor<?x16xf32>) outs(%empty : tensor<?x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %negated = arith.negf %in : f32
      linalg.yield %negated : f32
    } -> tensor<?x16xf32>
    flow.return %r : tensor<?x16xf32>
  }
  %b = flow.dispatch.region -> (tensor<?x16xf32>{%n}) {
    %r = linalg.generic {indexing_maps = [#same, #same], iterator_types = ["parallel", "parallel"]}
        ins(%a : tensor<?x16xf32>) outs(%empty : tensor<?x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %negated = arith.negf %in : f32
      linalg.yield %negated : f32
    } -> tensor<?x16xf32>
    flow.return %r : tensor<?x16xf32>
  }
  %c = flow.dispatch.region -> (tensor<?x16xf32>{%n}) {
    %r = linalg.generic {indexing_maps = [#same, #same], iterator_types = ["parallel", "parallel"]}
        ins(%b : tensor<?x16xf32>) outs(%empty : tensor<?x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %negated = arith.negf %in : f32
      linalg.yield %negated : f32
    } -> tensor<?x16xf32>
    flow.return %r : tensor<?x16xf32>
  }
  return %c, %c, %constant : tensor<?x16xf32>, tensor<?x16xf32>, tensor<2xi32>
}

// EXPECTED:
// module {
//   util.global private @__constants : !stream.resource
//   util.initializer {
//     %0 = stream.resource.constant [dense<[1, 2]> : tensor<2xi32>] : !stream.resource
//     util.global.store %0, @__constants : !stream.resource
//     util.return
//   }
//   stream.executable private @f_dispatch_0 {
//     stream.executable.export public @f_dispatch_0_elementwise_Dx16_f32 workgroups(%arg0: index) -> (index, index, index) {
//       %0:3 = iree_tensor_ext.dispatch.workgroup_count_from_slice(%arg0)
//       stream.return %0#0, %0#1, %0#2 : index, index, index
//     }
//     builtin.module {
//       func.func @f_dispatch_0_elementwise_Dx16_f32(%arg0: index, %arg1: !stream.binding, %arg2: !stream.binding) {
//         %0 = iree_tensor_ext.dispatch.workload.ordinal %arg0, 0 : index
//         %1 = stream.binding.subspan %arg1 : !stream.binding -> !iree_tensor_ext.dispatch.tensor<readonly:tensor<?x16xf32>>{%0}
//         %2 = iree_tensor_ext.dispatch.tensor.load %1, offsets = [0, 0], sizes = [%0, 16], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<?x16xf32>>{%0} -> tensor<?x16xf32>
//         %3 = tensor.empty(%0) : tensor<?x16xf32>
//         %4 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%2 : tensor<?x16xf32>) outs(%3 : tensor<?x16xf32>) {
//         ^bb0(%arg3: f32, %arg4: f32):
//           %5 = arith.negf %arg3 : f32
//           linalg.yield %5 : f32
//         } -> tensor<?x16xf32>
//         %6 = stream.binding.subspan %arg2 : !stream.binding -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<?x16xf32>>{%0}
//         iree_tensor_ext.dispatch.tensor.store %4, %6, offsets = [0, 0], sizes = [%0, 16], strides = [1, 1] : tensor<?x16xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<?x16xf32>>{%0}
//         return
//       }
//     }
//   }
//   func.func @f(%arg0: !hal.buffer_view) -> (!hal.buffer_view, !hal.buffer_view, !hal.buffer_view) attributes {iree.abi.stub, iree.reflection = {iree.abi.declaration = "sync func @f(%input0: tensor<?x16xf32>) -> (%output0: tensor<?x16xf32>, %output1: tensor<?x16xf32>, %output2: tensor<2xi32>)", tilery.input.0.name = "input0", tilery.input.0.type = "?x16xf32", tilery.output.0.name = "output0", tilery.output.0.type = "?x16xf32", tilery.output.1.name = "output1", tilery.output.1.type = "?x16xf32", tilery.output.2.name = "output2", tilery.output.2.type = "2xi32"}} {
//     %0 = util.global.load @__constants : !stream.resource
//     %1 = stream.tensor.dim %arg0[0] : !hal.buffer_view
//     %2 = stream.tensor.import %arg0 "input0" : !hal.buffer_view -> tensor<?x16xf32>{%1}
//     %c0 = arith.constant 0 : index
//     %c64 = arith.constant 64 : index
//     %c1099511627776 = arith.constant 1099511627776 : index
//     %3 = arith.cmpi ule, %1, %c1099511627776 : index
//     cf.assert %3, "<stdin>:10:8: a size of tensor<?x16xf32> is negative or too large"
//     %4 = arith.muli %1, %c64 : index
//     %c8 = arith.constant 8 : index
//     %5 = stream.resource.alloc : !stream.resource{%4}
//     %6 = stream.resource.alloc : !stream.resource{%4}
//     %7 = stream.resource.alloc : !stream.resource{%c8}
//     %c2 = arith.constant 2 : index
//     %8 = arith.muli %4, %c2 : index
//     %9 = stream.resource.alloc : !stream.resource{%8}
//     stream.cmd.execute {
//       stream.cmd.dispatch @f_dispatch_0::@f_dispatch_0_elementwise_Dx16_f32[%1](%1 : index) {
//         ro %2[%c0 for %4],
//         wo %9[%c0 for %4]
//       }
//       stream.cmd.dispatch @f_dispatch_0::@f_dispatch_0_elementwise_Dx16_f32[%1](%1 : index) {
//         ro %9[%c0 for %4],
//         wo %9[%4 for %4]
//       }
//       stream.cmd.dispatch @f_dispatch_0::@f_dispatch_0_elementwise_Dx16_f32[%1](%1 : index) {
//         ro %9[%4 for %4],
//         wo %5[%c0 for %4]
//       }
//       stream.cmd.copy %5[%c0], %6[%c0], %4
//       stream.cmd.copy %0[%c0], %7[%c0], %c8
//     }
//     %10 = stream.tensor.export %6 "output0" : tensor<?x16xf32>{%1} in !stream.resource{%4} -> !hal.buffer_view
//     %11 = stream.tensor.export %5 "output1" : tensor<?x16xf32>{%1} in !stream.resource{%4} -> !hal.buffer_view
//     %12 = stream.tensor.export %7 "output2" : tensor<2xi32> in !stream.resource{%c8} -> !hal.buffer_view
//     return %10, %11, %12 : !hal.buffer_view, !hal.buffer_view, !hal.buffer_view
//   }
// }
