// RUN: opt --tilery-pack-sub-byte-views --canonicalize --cse

func.func @main(%view: !hal.buffer_view, %size: index) -> !hal.buffer_view {
  %x = hal.tensor.import %view "x" : !hal.buffer_view -> tensor<?xf4E2M1FN> as tensor<?xi4>{%size}
  %out = hal.tensor.export %x "y" : tensor<?xi4>{%size} -> !hal.buffer_view
  return %out : !hal.buffer_view
}

// EXPECTED:
// module {
//   func.func @main(%arg0: !hal.buffer_view, %arg1: index) -> !hal.buffer_view {
//     %c2 = arith.constant 2 : index
//     %0 = arith.ceildivui %arg1, %c2 : index
//     %1 = hal.tensor.import %arg0 "x" : !hal.buffer_view -> tensor<?xf4E2M1FN> as tensor<?xi8>{%0} view{%arg1}
//     %2 = tensor.empty(%0) : tensor<?x2xi4>
//     %3 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%1 : tensor<?xi8>) outs(%2 : tensor<?x2xi4>) {
//     ^bb0(%arg2: i8, %arg3: i4):
//       %4 = linalg.index 1 : index
//       %c4_i8 = arith.constant 4 : i8
//       %5 = arith.index_cast %4 : index to i8
//       %6 = arith.muli %5, %c4_i8 : i8
//       %7 = arith.shrui %arg2, %6 : i8
//       %8 = arith.trunci %7 : i8 to i4
//       linalg.yield %8 : i4
//     } -> tensor<?x2xi4>
//     %9 = arith.muli %0, %c2 : index
//     %10 = flow.tensor.reshape %3 : tensor<?x2xi4>{%0} -> tensor<?xi4>{%9}
//     %11 = tensor.extract_slice %10[0] [%arg1] [1] : tensor<?xi4> to tensor<?xi4>
//     %c0_i4 = arith.constant 0 : i4
//     %c-1 = arith.constant -1 : index
//     %12 = arith.muli %arg1, %c-1 : index
//     %13 = arith.addi %12, %9 : index
//     %14 = tensor.pad %11 low[0] high[%13] {
//     ^bb0(%arg4: index):
//       tensor.yield %c0_i4 : i4
//     } : tensor<?xi4> to tensor<?xi4>
//     %15 = flow.tensor.reshape %14 : tensor<?xi4>{%9} -> tensor<?x2xi4>{%0}
//     %c0_i8 = arith.constant 0 : i8
//     %16 = tensor.empty(%0) : tensor<?xi8>
//     %17 = linalg.fill ins(%c0_i8 : i8) outs(%16 : tensor<?xi8>) -> tensor<?xi8>
//     %18 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0)>], iterator_types = ["parallel", "reduction"]} ins(%15 : tensor<?x2xi4>) outs(%17 : tensor<?xi8>) {
//     ^bb0(%arg7: i4, %arg8: i8):
//       %19 = arith.extui %arg7 : i4 to i8
//       %20 = linalg.index 1 : index
//       %c4_i8_1 = arith.constant 4 : i8
//       %21 = arith.index_cast %20 : index to i8
//       %22 = arith.muli %21, %c4_i8_1 : i8
//       %23 = arith.shli %19, %22 : i8
//       %24 = arith.ori %arg8, %23 : i8
//       linalg.yield %24 : i8
//     } -> tensor<?xi8>
//     %25 = hal.tensor.export %18 "y" : tensor<?xi4> as tensor<?xi8>{%0} view{%arg1} -> !hal.buffer_view
//     return %25 : !hal.buffer_view
//   }
// }
