// RUN: opt --tilery-unpack-sub-byte-parameters --canonicalize
util.global private @codes = #flow.parameter.named<"codes"> : tensor<3xi4>

func.func @main() -> tensor<3xi4> {
  %codes = util.global.load @codes : tensor<3xi4>
  return %codes : tensor<3xi4>
}

// EXPECTED:
// module {
//   util.global private @codes_bytes = #flow.parameter.named<"codes"> : tensor<2xi8>
//   func.func @main() -> tensor<3xi4> {
//     %0 = util.global.load @codes_bytes : tensor<2xi8>
//     %1 = tensor.empty() : tensor<2x2xi4>
//     %2 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%0 : tensor<2xi8>) outs(%1 : tensor<2x2xi4>) {
//     ^bb0(%arg0: i8, %arg1: i4):
//       %3 = linalg.index 1 : index
//       %c4_i8 = arith.constant 4 : i8
//       %4 = arith.index_cast %3 : index to i8
//       %5 = arith.muli %4, %c4_i8 : i8
//       %6 = arith.shrui %arg0, %5 : i8
//       %7 = arith.trunci %6 : i8 to i4
//       linalg.yield %7 : i4
//     } -> tensor<2x2xi4>
//     %8 = flow.tensor.reshape %2 : tensor<2x2xi4> -> tensor<4xi4>
//     %9 = tensor.extract_slice %8[0] [3] [1] : tensor<4xi4> to tensor<3xi4>
//     return %9 : tensor<3xi4>
//   }
// }
