// RUN: opt --tilery-lower-tensor-bitcasts --canonicalize --cse

func.func @splits(%x: tensor<2xf32>) -> tensor<2x2xi16> {
  %y = flow.tensor.bitcast %x : tensor<2xf32> -> tensor<2x2xi16>
  return %y : tensor<2x2xi16>
}

func.func @joins(%x: tensor<?xi4>, %size: index, %count: index) -> tensor<?xi8> {
  %tied = flow.tensor.tie_shape %x : tensor<?xi4>{%size}
  %y = iree_tensor_ext.bitcast %tied : tensor<?xi4>{%size} -> tensor<?xi8>{%count}
  return %y : tensor<?xi8>
}

// EXPECTED:
// module {
//   func.func @splits(%arg0: tensor<2xf32>) -> tensor<2x2xi16> {
//     %0 = tensor.empty() : tensor<2x2xi16>
//     %1 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%arg0 : tensor<2xf32>) outs(%0 : tensor<2x2xi16>) {
//     ^bb0(%arg1: f32, %arg2: i16):
//       %2 = arith.bitcast %arg1 : f32 to i32
//       %3 = linalg.index 1 : index
//       %c16_i32 = arith.constant 16 : i32
//       %4 = arith.index_cast %3 : index to i32
//       %5 = arith.muli %4, %c16_i32 : i32
//       %6 = arith.shrui %2, %5 : i32
//       %7 = arith.trunci %6 : i32 to i16
//       linalg.yield %7 : i16
//     } -> tensor<2x2xi16>
//     return %1 : tensor<2x2xi16>
//   }
//   func.func @joins(%arg0: tensor<?xi4>, %arg1: index, %arg2: index) -> tensor<?xi8> {
//     %0 = flow.tensor.tie_shape %arg0 : tensor<?xi4>{%arg1}
//     %c4 = arith.constant 4 : index
//     %1 = arith.muli %arg1, %c4 : index
//     %c8 = arith.constant 8 : index
//     %2 = arith.muli %arg2, %c8 : index
//     %3 = arith.cmpi eq, %1, %2 : index
//     cf.assert %3, "<stdin>:10:8: the bitcast's result does not have the tensor's number of bits"
//     %4 = flow.tensor.reshape %0 : tensor<?xi4>{%arg1} -> tensor<?x2xi4>{%arg2}
//     %c0_i8 = arith.constant 0 : i8
//     %5 = tensor.empty(%arg2) : tensor<?xi8>
//     %6 = linalg.fill ins(%c0_i8 : i8) outs(%5 : tensor<?xi8>) -> tensor<?xi8>
//     %7 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0)>], iterator_types = ["parallel", "reduction"]} ins(%4 : tensor<?x2xi4>) outs(%6 : tensor<?xi8>) {
//     ^bb0(%arg5: i4, %arg6: i8):
//       %8 = arith.extui %arg5 : i4 to i8
//       %9 = linalg.index 1 : index
//       %c4_i8 = arith.constant 4 : i8
//       %10 = arith.index_cast %9 : index to i8
//       %11 = arith.muli %10, %c4_i8 : i8
//       %12 = arith.shli %8, %11 : i8
//       %13 = arith.ori %arg6, %12 : i8
//       linalg.yield %13 : i8
//     } -> tensor<?xi8>
//     return %7 : tensor<?xi8>
//   }
// }
