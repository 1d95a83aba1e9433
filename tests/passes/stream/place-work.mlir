// RUN: opt --iree-stream-conversion --tilery-stream-place-work --iree-stream-schedule-execution

util.global private @a : !hal.device
util.global private @b : !hal.device

func.func @f(%x: tensor<2xf32>) -> (tensor<2xf32>, tensor<2xf32>) {
  %0 = flow.tensor.clone %x : tensor<2xf32>
  %done = flow.tensor.barrier %0 : tensor<2xf32> on #hal.device.affinity<@a>
  %stays = flow.tensor.transfer %done : tensor<2xf32> to #hal.device.affinity<@a>
  %1 = flow.tensor.clone %stays : tensor<2xf32>
  %moves = flow.tensor.transfer %1 : tensor<2xf32> to #hal.device.affinity<@b>
  %2 = flow.tensor.clone %moves : tensor<2xf32>
  %3 = flow.tensor.clone %1 : tensor<2xf32> attributes {stream.affinity = #hal.device.affinity<@b>}
  return %2, %3 : tensor<2xf32>, tensor<2xf32>
}

// EXPECTED:
// module {
//   util.global private @a : !hal.device
//   util.global private @b : !hal.device
//   func.func @f(%arg0: !stream.resource) -> (!stream.resource, !stream.resource) {
//     %c8 = arith.constant 8 : index
//     %0 = stream.async.execute -> (!stream.resource{%c8}) {
//       %1 = stream.async.clone %arg0 {tilery.barrier} : !stream.resource{%c8}
//       stream.yield %1 : !stream.resource
//     }
//     %2 = stream.async.execute -> (!stream.resource{%c8}) {
//       %3 = stream.async.clone %0 : !stream.resource{%c8}
//       stream.yield %3 : !stream.resource
//     }
//     %4:2 = stream.async.execute -> (!stream.resource{%c8}, !stream.resource{%c8}) attributes {tilery.device = 1 : i64} {
//       %5 = stream.async.clone %2 : !stream.resource{%c8}
//       %6 = stream.async.clone %5 : !stream.resource{%c8}
//       %7 = stream.async.clone %2 : !stream.resource{%c8}
//       %8 = stream.async.clone %7 : !stream.resource{%c8}
//       stream.yield %6, %8 : !stream.resource, !stream.resource
//     }
//     return %4#0, %4#1 : !stream.resource, !stream.resource
//   }
// }
