// RUN: opt --split-input-file --tilery-flow-resolve-affinities

util.global private @a = #hal.device.target<"local"> : !hal.device
util.global private @b = #hal.device.ordinal<0> : !hal.device
util.global private @c = #hal.device.fallback<@a> : !hal.device

func.func @neighbours(%x: tensor<2xf32>) -> tensor<2xf32> {
  %0 = arith.addf %x, %x {stream.affinity = #hal.device.affinity<@a>} : tensor<2xf32>
  %1 = arith.mulf %0, %0 {stream.affinity = #hal.device.affinity<@c>} : tensor<2xf32>
  %2 = arith.subf %1, %0 {stream.affinity = #hal.device.promise<@d>} : tensor<2xf32>
  return %2 : tensor<2xf32>
}

func.func @whole(%x: tensor<2xf32>) -> tensor<2xf32> attributes {stream.affinity = #hal.device.affinity<@a>} {
  %0 = arith.addf %x, %x : tensor<2xf32>
  return %0 : tensor<2xf32>
}

// -----

util.global private @only = #hal.device.target<"local"> : !hal.device

func.func @one_device(%x: tensor<2xf32> {iree.abi.affinity = #hal.device.affinity<@only>}) -> tensor<2xf32> {
  %0 = arith.addf %x, %x {stream.affinity = #hal.device.affinity<@only>} : tensor<2xf32>
  return %0 : tensor<2xf32>
}

// EXPECTED:
// module attributes {iree.reflection = {tilery.devices = "3"}, tilery.devices = {a = 1 : i64, b = 0 : i64, c = 1 : i64, d = 2 : i64}} {
//   func.func @neighbours(%arg0: tensor<2xf32>) -> tensor<2xf32> {
//     %0 = flow.tensor.transfer %arg0 : tensor<2xf32> to #hal.device.promise<@a>
//     %1 = arith.addf %0, %0 : tensor<2xf32>
//     %2 = flow.tensor.barrier %1 : tensor<2xf32> on #hal.device.promise<@a>
//     %3 = arith.mulf %1, %1 : tensor<2xf32>
//     %4 = flow.tensor.barrier %3 : tensor<2xf32> on #hal.device.promise<@a>
//     %5 = flow.tensor.transfer %4 : tensor<2xf32> to #hal.device.promise<@d>
//     %6 = flow.tensor.transfer %2 : tensor<2xf32> to #hal.device.promise<@d>
//     %7 = arith.subf %5, %6 : tensor<2xf32>
//     %8 = flow.tensor.barrier %7 : tensor<2xf32> on #hal.device.promise<@d>
//     return %8 : tensor<2xf32>
//   }
//   func.func @whole(%arg0: tensor<2xf32>) -> tensor<2xf32> {
//     %0 = flow.tensor.barrier %arg0 : tensor<2xf32> on #hal.device.promise<@a>
//     %1 = flow.tensor.transfer %0 : tensor<2xf32> to #hal.device.promise<@a>
//     %2 = arith.addf %1, %1 : tensor<2xf32>
//     %3 = flow.tensor.barrier %2 : tensor<2xf32> on #hal.device.promise<@a>
//     return %3 : tensor<2xf32>
//   }
// }
//
// // -----
// module {
//   func.func @one_device(%arg0: tensor<2xf32>) -> tensor<2xf32> {
//     %0 = arith.addf %arg0, %arg0 : tensor<2xf32>
//     return %0 : tensor<2xf32>
//   }
// }
