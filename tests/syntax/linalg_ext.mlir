// RUN: opt
func.func @scatter(%x: tensor<?x4xf32>, %rows: tensor<3x1xi32>, %updates: tensor<3x2x4xf32>) -> tensor<?x4xf32> {
  %0 = iree_linalg_ext.scatter {note = "kept"} dimension_map = [0] unique_indices(true)
      ins(%updates, %rows : tensor<3x2x4xf32>, tensor<3x1xi32>) outs(%x : tensor<?x4xf32>) {
  ^bb0(%new: f32, %old: f32):
    iree_linalg_ext.yield %new : f32
  } -> tensor<?x4xf32>
  return %0 : tensor<?x4xf32>
}

func.func @along_an_axis(%x: tensor<8xi1>, %few: tensor<2xi1>, %places: tensor<2xi64>, %total: tensor<i1>, %count: tensor<i32>) {
  %0:2 = iree_linalg_ext.sort dimension(0) outs(%few, %places : tensor<2xi1>, tensor<2xi64>) {
  ^bb0(%a: i1, %b: i1, %c: i64, %d: i64):
    iree_linalg_ext.yield %a : i1
  } -> tensor<2xi1>, tensor<2xi64>
  %1:2 = iree_linalg_ext.topk_v2 dimension(0) is_sorted ins(%x : tensor<8xi1>) outs(%few, %places : tensor<2xi1>, tensor<2xi64>) {
  ^bb0(%a: i1, %b: i1):
    iree_linalg_ext.yield %a : i1
  } -> tensor<2xi1>, tensor<2xi64>
  %2:2 = iree_linalg_ext.scan {reverse} dimension(0) inclusive(false) ins(%x : tensor<8xi1>) outs(%x, %total : tensor<8xi1>, tensor<i1>) {
  ^bb0(%a: i1, %b: i1):
    iree_linalg_ext.yield %b : i1
  } -> tensor<8xi1>, tensor<i1>
  %3 = tilery.suppress dimension(0) ins(%x, %count : tensor<8xi1>, tensor<i32>) outs(%places : tensor<2xi64>) {
  ^bb0(%a: i1, %b: i1):
    iree_linalg_ext.yield %b : i1
  } -> tensor<2xi64>
  return
}

// EXPECTED:
// module {
//   func.func @scatter(%arg0: tensor<?x4xf32>, %arg1: tensor<3x1xi32>, %arg2: tensor<3x2x4xf32>) -> tensor<?x4xf32> {
//     %0 = iree_linalg_ext.scatter {note = "kept"} dimension_map = [0] unique_indices(true) ins(%arg2, %arg1 : tensor<3x2x4xf32>, tensor<3x1xi32>) outs(%arg0 : tensor<?x4xf32>) {
//     ^bb0(%arg3: f32, %arg4: f32):
//       iree_linalg_ext.yield %arg3 : f32
//     } -> tensor<?x4xf32>
//     return %0 : tensor<?x4xf32>
//   }
//   func.func @along_an_axis(%arg0: tensor<8xi1>, %arg1: tensor<2xi1>, %arg2: tensor<2xi64>, %arg3: tensor<i1>, %arg4: tensor<i32>) {
//     %0:2 = iree_linalg_ext.sort dimension(0) outs(%arg1, %arg2 : tensor<2xi1>, tensor<2xi64>) {
//     ^bb0(%arg5: i1, %arg6: i1, %arg7: i64, %arg8: i64):
//       iree_linalg_ext.yield %arg5 : i1
//     } -> tensor<2xi1>, tensor<2xi64>
//     %1:2 = iree_linalg_ext.topk_v2 dimension(0) is_sorted ins(%arg0 : tensor<8xi1>) outs(%arg1, %arg2 : tensor<2xi1>, tensor<2xi64>) {
//     ^bb0(%arg9: i1, %arg10: i1):
//       iree_linalg_ext.yield %arg9 : i1
//     } -> tensor<2xi1>, tensor<2xi64>
//     %2:2 = iree_linalg_ext.scan {reverse} dimension(0) inclusive(false) ins(%arg0 : tensor<8xi1>) outs(%arg0, %arg3 : tensor<8xi1>, tensor<i1>) {
//     ^bb0(%arg11: i1, %arg12: i1):
//       iree_linalg_ext.yield %arg12 : i1
//     } -> tensor<8xi1>, tensor<i1>
//     %3 = tilery.suppress dimension(0) ins(%arg0, %arg4 : tensor<8xi1>, tensor<i32>) outs(%arg2 : tensor<2xi64>) {
//     ^bb0(%arg13: i1, %arg14: i1):
//       iree_linalg_ext.yield %arg14 : i1
//     } -> tensor<2xi64>
//     return
//   }
// }
