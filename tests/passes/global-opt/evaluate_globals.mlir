// RUN: opt --split-input-file --tilery-evaluate-globals
// One initializer reads another's result. The globals between them go.
util.global private @weight = dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf32>
util.global private @narrow : tensor<2x2xbf16>
util.global private @twice : tensor<2x4xbf16>
util.initializer {
  %w = util.global.load @weight : tensor<2x2xf32>
  %empty = tensor.empty() : tensor<2x2xbf16>
  %t = linalg.generic {indexing_maps = [affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]} ins(%w : tensor<2x2xf32>) outs(%empty : tensor<2x2xbf16>) {
  ^bb0(%in: f32, %out: bf16):
    %narrow = arith.truncf %in : f32 to bf16
    linalg.yield %narrow : bf16
  } -> tensor<2x2xbf16>
  util.global.store %t, @narrow : tensor<2x2xbf16>
  util.return
}
util.initializer {
  %t = util.global.load @narrow : tensor<2x2xbf16>
  %both = tensor.concat dim(1) %t, %t : (tensor<2x2xbf16>, tensor<2x2xbf16>) -> tensor<2x4xbf16>
  util.global.store %both, @twice : tensor<2x4xbf16>
  util.return
}
func.func @read() -> tensor<2x4xbf16> {
  %twice = util.global.load @twice : tensor<2x4xbf16>
  return %twice : tensor<2x4xbf16>
}

// -----

// An import can be called only at load, and what depends on it waits too.
func.func private @host.seed() -> i32
util.global private @seed : i32
util.global private @square : i32
util.initializer {
  %seed = func.call @host.seed() : () -> i32
  util.global.store %seed, @seed : i32
  util.return
}
util.initializer {
  %seed = util.global.load @seed : i32
  %square = arith.muli %seed, %seed : i32
  util.global.store %square, @square : i32
  util.return
}

// EXPECTED:
// module {
//   util.global private @twice = dense<[[1.0, 3.0, 1.0, 3.0], [2.0, 4.0, 2.0, 4.0]]> : tensor<2x4xbf16>
//   func.func @read() -> tensor<2x4xbf16> {
//     %0 = util.global.load @twice : tensor<2x4xbf16>
//     return %0 : tensor<2x4xbf16>
//   }
// }
//
// // -----
// module {
//   func.func private @host.seed() -> i32
//   util.global private @seed : i32
//   util.global private @square : i32
//   util.initializer {
//     %0 = func.call @host.seed() : () -> i32
//     util.global.store %0, @seed : i32
//     util.return
//   }
//   util.initializer {
//     %0 = util.global.load @seed : i32
//     %1 = arith.muli %0, %0 : i32
//     util.global.store %1, @square : i32
//     util.return
//   }
// }
