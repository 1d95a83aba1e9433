// RUN: opt --linalg-generalize-named-ops --iree-dispatch-creation-set-split-reduction-sizes

// One that a tile divides, one that none does, a short one, and one with the user's own tiles.
func.func @sums(%x: tensor<1000000xf32>, %y: tensor<1000003xf32>, %z: tensor<1000xf32>, %s: tensor<f32>) -> tensor<f32> {
  %a = linalg.reduce { arith.addf } ins(%x : tensor<1000000xf32>) outs(%s : tensor<f32>) dimensions = [0]
  %b = linalg.reduce { arith.addf } ins(%y : tensor<1000003xf32>) outs(%a : tensor<f32>) dimensions = [0]
  %c = linalg.reduce { arith.addf } ins(%z : tensor<1000xf32>) outs(%b : tensor<f32>) dimensions = [0]
  %d = linalg.reduce { arith.addf } ins(%x : tensor<1000000xf32>) outs(%c : tensor<f32>) dimensions = [0]
      {iree_linalg_ext.split_reduction = [100]}
  return %d : tensor<f32>
}

// Rows that are too short, too long, and right for the split by rows.
func.func @rows(%x: tensor<?x3xf32>, %y: tensor<3x4194304xf32>, %z: tensor<?x256xf32>, %s: tensor<f32>) -> tensor<f32> {
  %a = linalg.reduce { arith.addf } ins(%x : tensor<?x3xf32>) outs(%s : tensor<f32>) dimensions = [0, 1]
  %b = linalg.reduce { arith.addf } ins(%y : tensor<3x4194304xf32>) outs(%a : tensor<f32>) dimensions = [0, 1]
  %c = linalg.reduce { arith.addf } ins(%z : tensor<?x256xf32>) outs(%b : tensor<f32>) dimensions = [0, 1]
  return %c : tensor<f32>
}

// Only an assertion reads this one.
func.func @check(%x: tensor<?xi1>, %s: tensor<i1>) {
  %all = linalg.reduce { arith.andi } ins(%x : tensor<?xi1>) outs(%s : tensor<i1>) dimensions = [0]
  %holds = tensor.extract %all[] : tensor<i1>
  cf.assert %holds, "an index is out of range"
  return
}

// EXPECTED:
// module {
//   func.func @sums(%arg0: tensor<1000000xf32>, %arg1: tensor<1000003xf32>, %arg2: tensor<1000xf32>, %arg3: tensor<f32>) -> tensor<f32> {
//     %0 = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> ()>], iterator_types = ["reduction"]} ins(%arg0 : tensor<1000000xf32>) outs(%arg3 : tensor<f32>) attrs = {iree_linalg_ext.split_reduction = [8000]} {
//     ^bb0(%arg4: f32, %arg5: f32):
//       %1 = arith.addf %arg5, %arg4 : f32
//       linalg.yield %1 : f32
//     } -> tensor<f32>
//     %2 = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> ()>], iterator_types = ["reduction"]} ins(%arg1 : tensor<1000003xf32>) outs(%0 : tensor<f32>) attrs = {iree_linalg_ext.split_reduction = [8160]} {
//     ^bb0(%arg6: f32, %arg7: f32):
//       %3 = arith.addf %arg7, %arg6 : f32
//       linalg.yield %3 : f32
//     } -> tensor<f32>
//     %4 = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> ()>], iterator_types = ["reduction"]} ins(%arg2 : tensor<1000xf32>) outs(%2 : tensor<f32>) {
//     ^bb0(%arg8: f32, %arg9: f32):
//       %5 = arith.addf %arg9, %arg8 : f32
//       linalg.yield %5 : f32
//     } -> tensor<f32>
//     %6 = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> ()>], iterator_types = ["reduction"]} ins(%arg0 : tensor<1000000xf32>) outs(%4 : tensor<f32>) attrs = {iree_linalg_ext.split_reduction = [100]} {
//     ^bb0(%arg10: f32, %arg11: f32):
//       %7 = arith.addf %arg11, %arg10 : f32
//       linalg.yield %7 : f32
//     } -> tensor<f32>
//     return %6 : tensor<f32>
//   }
//   func.func @rows(%arg0: tensor<?x3xf32>, %arg1: tensor<3x4194304xf32>, %arg2: tensor<?x256xf32>, %arg3: tensor<f32>) -> tensor<f32> {
//     %0 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> ()>], iterator_types = ["reduction", "reduction"]} ins(%arg0 : tensor<?x3xf32>) outs(%arg3 : tensor<f32>) attrs = {iree_linalg_ext.split_reduction = [2730, 0]} {
//     ^bb0(%arg4: f32, %arg5: f32):
//       %1 = arith.addf %arg5, %arg4 : f32
//       linalg.yield %1 : f32
//     } -> tensor<f32>
//     %2 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> ()>], iterator_types = ["reduction", "reduction"]} ins(%arg1 : tensor<3x4194304xf32>) outs(%0 : tensor<f32>) attrs = {iree_linalg_ext.split_reduction = [1, 8192]} {
//     ^bb0(%arg6: f32, %arg7: f32):
//       %3 = arith.addf %arg7, %arg6 : f32
//       linalg.yield %3 : f32
//     } -> tensor<f32>
//     %4 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> ()>], iterator_types = ["reduction", "reduction"]} ins(%arg2 : tensor<?x256xf32>) outs(%2 : tensor<f32>) {
//     ^bb0(%arg8: f32, %arg9: f32):
//       %5 = arith.addf %arg9, %arg8 : f32
//       linalg.yield %5 : f32
//     } -> tensor<f32>
//     return %4 : tensor<f32>
//   }
//   func.func @check(%arg0: tensor<?xi1>, %arg1: tensor<i1>) {
//     %0 = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> ()>], iterator_types = ["reduction"]} ins(%arg0 : tensor<?xi1>) outs(%arg1 : tensor<i1>) {
//     ^bb0(%arg2: i1, %arg3: i1):
//       %1 = arith.andi %arg3, %arg2 : i1
//       linalg.yield %1 : i1
//     } -> tensor<i1>
//     %2 = tensor.extract %0[] : tensor<i1>
//     cf.assert %2, "an index is out of range"
//     return
//   }
// }
