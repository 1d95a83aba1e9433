// RUN: opt --tilery-pack-narrow-constants=fewest-elements=4 --canonicalize --cse

// The global and the constant share their bytes. The small constant and the state stay as they are.
util.global private @weights = dense<[1, 2, 3, -1, 5]> : tensor<5xi4>
util.global private mutable @state = dense<[1, 2, 3, 4]> : tensor<4xi4>
func.func @main() -> (tensor<5xi4>, tensor<5xi4>, tensor<2xi4>, tensor<4xi4>) {
  %a = util.global.load @weights : tensor<5xi4>
  %b = arith.constant dense<[1, 2, 3, -1, 5]> : tensor<5xi4>
  %c = arith.constant dense<[1, 2]> : tensor<2xi4>
  %d = util.global.load @state : tensor<4xi4>
  return %a, %b, %c, %d : tensor<5xi4>, tensor<5xi4>, tensor<2xi4>, tensor<4xi4>
}

// EXPECTED:
// module {
//   util.global private @__packed : tensor<4xi8>
//   util.initializer {
//     %cst = arith.constant dense<[33, -13, 5, 0]> : tensor<4xi8>
//     %0 = util.optimization_barrier %cst : tensor<4xi8>
//     util.global.store %0, @__packed : tensor<4xi8>
//     util.return
//   }
//   util.global private mutable @state = dense<[1, 2, 3, 4]> : tensor<4xi4>
//   func.func @main() -> (tensor<5xi4>, tensor<5xi4>, tensor<2xi4>, tensor<4xi4>) {
//     %0 = util.global.load @__packed : tensor<4xi8>
//     %1 = tensor.empty() : tensor<4x2xi4>
//     %2 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%0 : tensor<4xi8>) outs(%1 : tensor<4x2xi4>) {
//     ^bb0(%arg0: i8, %arg1: i4):
//       %3 = linalg.index 1 : index
//       %c4_i8 = arith.constant 4 : i8
//       %4 = arith.index_cast %3 : index to i8
//       %5 = arith.muli %4, %c4_i8 : i8
//       %6 = arith.shrui %arg0, %5 : i8
//       %7 = arith.trunci %6 : i8 to i4
//       linalg.yield %7 : i4
//     } -> tensor<4x2xi4>
//     %8 = flow.tensor.reshape %2 : tensor<4x2xi4> -> tensor<8xi4>
//     %9 = tensor.extract_slice %8[0] [5] [1] : tensor<8xi4> to tensor<5xi4>
//     %10 = util.global.load @__packed : tensor<4xi8>
//     %11 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%10 : tensor<4xi8>) outs(%1 : tensor<4x2xi4>) {
//     ^bb0(%arg2: i8, %arg3: i4):
//       %12 = linalg.index 1 : index
//       %c4_i8_1 = arith.constant 4 : i8
//       %13 = arith.index_cast %12 : index to i8
//       %14 = arith.muli %13, %c4_i8_1 : i8
//       %15 = arith.shrui %arg2, %14 : i8
//       %16 = arith.trunci %15 : i8 to i4
//       linalg.yield %16 : i4
//     } -> tensor<4x2xi4>
//     %17 = flow.tensor.reshape %11 : tensor<4x2xi4> -> tensor<8xi4>
//     %18 = tensor.extract_slice %17[0] [5] [1] : tensor<8xi4> to tensor<5xi4>
//     %cst = arith.constant dense<[1, 2]> : tensor<2xi4>
//     %19 = util.global.load @state : tensor<4xi4>
//     return %9, %18, %cst, %19 : tensor<5xi4>, tensor<5xi4>, tensor<2xi4>, tensor<4xi4>
//   }
// }
