// RUN: opt --iree-flow-replicate-globals-per-affinity

util.global private @a : !hal.device
util.global private @b : !hal.device
util.global private @shared : tensor<2xf32>
util.global private @only_on_b = dense<[1.0, 2.0]> : tensor<2xf32>
util.global private mutable @state : tensor<2xf32>
util.initializer {
  %0 = arith.constant dense<[3.0, 4.0]> : tensor<2xf32>
  util.global.store %0, @shared : tensor<2xf32>
  util.return
}

func.func @f(%x: tensor<2xf32>) -> (tensor<2xf32>, tensor<2xf32>) {
  %shared = util.global.load @shared : tensor<2xf32>
  %own = util.global.load @only_on_b : tensor<2xf32>
  %state = util.global.load @state : tensor<2xf32>
  %0 = arith.addf %x, %shared : tensor<2xf32>
  %1 = arith.addf %0, %state : tensor<2xf32>
  %there = flow.tensor.transfer %x : tensor<2xf32> to #hal.device.affinity<@b>
  %2 = arith.mulf %shared, %there : tensor<2xf32>
  %3 = arith.mulf %2, %own : tensor<2xf32>
  %4 = arith.mulf %3, %state : tensor<2xf32>
  return %1, %4 : tensor<2xf32>, tensor<2xf32>
}

// EXPECTED:
// module {
//   util.global private @a : !hal.device
//   util.global private @b : !hal.device
//   util.global private @shared : tensor<2xf32>
//   util.global private @only_on_b = dense<[1.0, 2.0]> : tensor<2xf32>
//   util.global private mutable @state : tensor<2xf32>
//   util.initializer {
//     %cst = arith.constant dense<[3.0, 4.0]> : tensor<2xf32>
//     util.global.store %cst, @shared : tensor<2xf32>
//     util.return
//   }
//   util.global private @shared_b {stream.affinity = #hal.device.affinity<@b>} : tensor<2xf32>
//   util.initializer {
//     %0 = util.global.load @shared : tensor<2xf32>
//     %1 = flow.tensor.transfer %0 : tensor<2xf32> to #hal.device.affinity<@b>
//     util.global.store %1, @shared_b : tensor<2xf32>
//     util.return
//   }
//   func.func @f(%arg0: tensor<2xf32>) -> (tensor<2xf32>, tensor<2xf32>) {
//     %0 = util.global.load @shared : tensor<2xf32>
//     %1 = util.global.load @only_on_b : tensor<2xf32>
//     %2 = util.global.load @state : tensor<2xf32>
//     %3 = arith.addf %arg0, %0 : tensor<2xf32>
//     %4 = arith.addf %3, %2 : tensor<2xf32>
//     %5 = flow.tensor.transfer %arg0 : tensor<2xf32> to #hal.device.affinity<@b>
//     %6 = util.global.load @shared_b : tensor<2xf32>
//     %7 = arith.mulf %6, %5 : tensor<2xf32>
//     %8 = arith.mulf %7, %1 : tensor<2xf32>
//     %9 = arith.mulf %8, %2 : tensor<2xf32>
//     return %4, %9 : tensor<2xf32>, tensor<2xf32>
//   }
// }
