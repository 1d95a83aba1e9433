// RUN: opt --tilery-import-util-functions --tilery-inline-dispatches --tilery-drop-sole-device --tilery-hide-fenced-functions --inline --symbol-dce --tilery-drop-fences --tilery-unwrap-entry-points
!in = !iree_tensor_ext.dispatch.tensor<readonly:tensor<?xf32>>
!out = !iree_tensor_ext.dispatch.tensor<writeonly:tensor<4xf32>>

module attributes {stream.affinity.default = #hal.device.affinity<@cpu>} {
  util.global private @cpu = #hal.device.target<"local"> : !hal.device

  util.func public @main$async(%view: !hal.buffer_view, %fence: !hal.fence) -> (!hal.buffer_view, !hal.buffer_view) attributes {iree.abi.stub} {
    %n = hal.buffer_view.dim<%view : !hal.buffer_view>[0] : index
    %x = hal.tensor.import wait(%fence) => %view "x" : !hal.buffer_view -> tensor<?xf32>{%n}
    %y = flow.dispatch.workgroups(%x, %n) : (tensor<?xf32>{%n}, index) -> tensor<4xf32> = (%in: !in, %size: index, %out: !out) {
      %all = iree_tensor_ext.dispatch.tensor.load %in, offsets = [0], sizes = [%size], strides = [1] : !in{%size} -> tensor<?xf32>
      iree_tensor_ext.dispatch.tensor.store %all, %out, offsets = [1], sizes = [%size], strides = [1] : tensor<?xf32> -> !out
      flow.return
    }
    // This one divides its own work, so it stays.
    %four = arith.constant 4 : index
    %z = flow.dispatch.workgroups[%four]() : () -> tensor<4xf32> = (%out: !out) {
      %id = flow.dispatch.workgroup.id[0] : index
      %one = arith.constant dense<1.0> : tensor<1xf32>
      iree_tensor_ext.dispatch.tensor.store %one, %out, offsets = [%id], sizes = [1], strides = [1] : tensor<1xf32> -> !out
      flow.return
    }
    %ready = hal.tensor.barrier join(%y : tensor<4xf32>) => %fence : !hal.fence
    %first = hal.tensor.export %ready "y" : tensor<4xf32> -> !hal.buffer_view
    %second = hal.tensor.export %z : tensor<4xf32> -> !hal.buffer_view
    util.return %first, %second : !hal.buffer_view, !hal.buffer_view
  }

  util.func public @main(%view: !hal.buffer_view) -> (!hal.buffer_view, !hal.buffer_view) attributes {iree.abi.stub} {
    %fence = util.null : !hal.fence
    %results:2 = util.call @main$async(%view, %fence) : (!hal.buffer_view, !hal.fence) -> (!hal.buffer_view, !hal.buffer_view)
    util.return %results#0, %results#1 : !hal.buffer_view, !hal.buffer_view
  }
}

// EXPECTED:
// module {
//   func.func public @main(%arg0: tensor<?xf32> {iree.abi.name = "x"}) -> (tensor<4xf32> {iree.abi.name = "y"}, tensor<4xf32>) {
//     %c0 = arith.constant 0 : index
//     %0 = tensor.dim %arg0, %c0 : tensor<?xf32>
//     %1 = tensor.empty() : tensor<4xf32>
//     %2 = arith.cmpi eq, %0, %0 : index
//     cf.assert %2, "<stdin>:11:10: the kernel states other sizes than its tensor has (axis 0)"
//     %3 = tensor.insert_slice %arg0 into %1[1] [%0] [1] : tensor<?xf32> into tensor<4xf32>
//     %c4 = arith.constant 4 : index
//     %4 = flow.dispatch.workgroups[%c4]() : () -> tensor<4xf32> =
//         (%arg0: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<4xf32>>) {
//       %0 = flow.dispatch.workgroup.id[0] : index
//       %cst = arith.constant dense<1.0> : tensor<1xf32>
//       iree_tensor_ext.dispatch.tensor.store %cst, %arg0, offsets = [%0], sizes = [1], strides = [1] : tensor<1xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<4xf32>>
//       flow.return
//     }
//     return %3, %4 : tensor<4xf32>, tensor<4xf32>
//   }
// }
