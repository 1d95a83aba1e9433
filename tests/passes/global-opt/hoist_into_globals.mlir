// RUN: opt --split-input-file --iree-util-hoist-into-globals
// A transposed weight is hoisted; what depends on the argument stays.
#same = affine_map<(i, j) -> (i, j)>
#swapped = affine_map<(i, j) -> (j, i)>
func.func @weight(%x: tensor<3x2xf32>) -> tensor<6x2xf32> {
  %w = arith.constant dense<[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]> : tensor<2x3xf32>
  %empty = tensor.empty() : tensor<3x2xf32>
  %t = linalg.generic {indexing_maps = [#swapped, #same], iterator_types = ["parallel", "parallel"]}
      ins(%w : tensor<2x3xf32>) outs(%empty : tensor<3x2xf32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  } -> tensor<3x2xf32>
  %y = tensor.concat dim(0) %x, %t : (tensor<3x2xf32>, tensor<3x2xf32>) -> tensor<6x2xf32>
  return %y : tensor<6x2xf32>
}

// -----

// A large broadcast and a fill stay, but the slice that is broadcast goes.
func.func @bloat() -> (tensor<1000000x2xf32>, tensor<4xf32>) {
  %w = arith.constant dense<[1.0, 2.0, 3.0]> : tensor<3xf32>
  %row = tensor.extract_slice %w[1] [2] [1] : tensor<3xf32> to tensor<2xf32>
  %empty = tensor.empty() : tensor<1000000x2xf32>
  %wide = linalg.generic {indexing_maps = [affine_map<(i, j) -> (j)>, affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]} ins(%row : tensor<2xf32>) outs(%empty : tensor<1000000x2xf32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  } -> tensor<1000000x2xf32>
  %one = arith.constant 1.0 : f32
  %small = tensor.empty() : tensor<4xf32>
  %ones = linalg.fill ins(%one : f32) outs(%small : tensor<4xf32>) -> tensor<4xf32>
  return %wide, %ones : tensor<1000000x2xf32>, tensor<4xf32>
}

// -----

// Of these, only the immutable global is constant.
util.global private @fixed = dense<[1, 2]> : tensor<2xi32>
util.global private mutable @state = dense<[3, 4]> : tensor<2xi32>
func.func @globals() -> (tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) {
  %fixed = util.global.load @fixed : tensor<2xi32>
  %state = util.global.load @state : tensor<2xi32>
  %hidden = util.optimization_barrier %fixed : tensor<2xi32>
  %a = tensor.extract_slice %fixed[1] [1] [1] : tensor<2xi32> to tensor<1xi32>
  %b = tensor.extract_slice %state[1] [1] [1] : tensor<2xi32> to tensor<1xi32>
  %c = tensor.extract_slice %hidden[1] [1] [1] : tensor<2xi32> to tensor<1xi32>
  return %a, %b, %c : tensor<1xi32>, tensor<1xi32>, tensor<1xi32>
}

// EXPECTED:
// module {
//   util.global private @__hoisted_0 : tensor<3x2xf32>
//   util.initializer {
//     %cst = arith.constant dense<[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]> : tensor<2x3xf32>
//     %0 = tensor.empty() : tensor<3x2xf32>
//     %1 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d1, d0)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%cst : tensor<2x3xf32>) outs(%0 : tensor<3x2xf32>) {
//     ^bb0(%arg0: f32, %arg1: f32):
//       linalg.yield %arg0 : f32
//     } -> tensor<3x2xf32>
//     util.global.store %1, @__hoisted_0 : tensor<3x2xf32>
//     util.return
//   }
//   func.func @weight(%arg0: tensor<3x2xf32>) -> tensor<6x2xf32> {
//     %0 = util.global.load @__hoisted_0 : tensor<3x2xf32>
//     %1 = tensor.concat dim(0) %arg0, %0 : (tensor<3x2xf32>, tensor<3x2xf32>) -> tensor<6x2xf32>
//     return %1 : tensor<6x2xf32>
//   }
// }
//
// // -----
// module {
//   util.global private @__hoisted_0 : tensor<2xf32>
//   util.initializer {
//     %cst = arith.constant dense<[1.0, 2.0, 3.0]> : tensor<3xf32>
//     %0 = tensor.extract_slice %cst[1] [2] [1] : tensor<3xf32> to tensor<2xf32>
//     util.global.store %0, @__hoisted_0 : tensor<2xf32>
//     util.return
//   }
//   func.func @bloat() -> (tensor<1000000x2xf32>, tensor<4xf32>) {
//     %0 = util.global.load @__hoisted_0 : tensor<2xf32>
//     %1 = tensor.empty() : tensor<1000000x2xf32>
//     %2 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%0 : tensor<2xf32>) outs(%1 : tensor<1000000x2xf32>) {
//     ^bb0(%arg0: f32, %arg1: f32):
//       linalg.yield %arg0 : f32
//     } -> tensor<1000000x2xf32>
//     %cst = arith.constant 1.0 : f32
//     %3 = tensor.empty() : tensor<4xf32>
//     %4 = linalg.fill ins(%cst : f32) outs(%3 : tensor<4xf32>) -> tensor<4xf32>
//     return %2, %4 : tensor<1000000x2xf32>, tensor<4xf32>
//   }
// }
//
// // -----
// module {
//   util.global private @fixed = dense<[1, 2]> : tensor<2xi32>
//   util.global private mutable @state = dense<[3, 4]> : tensor<2xi32>
//   util.global private @__hoisted_0 : tensor<1xi32>
//   util.initializer {
//     %0 = util.global.load @fixed : tensor<2xi32>
//     %1 = tensor.extract_slice %0[1] [1] [1] : tensor<2xi32> to tensor<1xi32>
//     util.global.store %1, @__hoisted_0 : tensor<1xi32>
//     util.return
//   }
//   func.func @globals() -> (tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) {
//     %0 = util.global.load @fixed : tensor<2xi32>
//     %1 = util.global.load @state : tensor<2xi32>
//     %2 = util.optimization_barrier %0 : tensor<2xi32>
//     %3 = util.global.load @__hoisted_0 : tensor<1xi32>
//     %4 = tensor.extract_slice %1[1] [1] [1] : tensor<2xi32> to tensor<1xi32>
//     %5 = tensor.extract_slice %2[1] [1] [1] : tensor<2xi32> to tensor<1xi32>
//     return %3, %4, %5 : tensor<1xi32>, tensor<1xi32>, tensor<1xi32>
//   }
// }
