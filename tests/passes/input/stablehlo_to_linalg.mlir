// RUN: opt --stablehlo-legalize-to-linalg --canonicalize --cse
func.func @signs_choose_the_ops(%a: tensor<?x3xui8>, %b: tensor<2x3xi8>) -> tensor<?xi32> {
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %0 = stablehlo.dot_general %a, %b, contracting_dims = [1] x [1] : (tensor<?x3xui8>, tensor<2x3xi8>) -> tensor<?x2xi32>
  %1 = stablehlo.reduce(%0 init: %zero) applies stablehlo.maximum across dimensions = [1] : (tensor<?x2xi32>, tensor<i32>) -> tensor<?xi32>
  return %1 : tensor<?xi32>
}

func.func @sizes_stay_on_the_host(%a: tensor<?xf32>) {
  %two = stablehlo.constant dense<2> : tensor<i32>
  %0 = stablehlo.get_dimension_size %a, dim = 0 : (tensor<?xf32>) -> tensor<i32>
  %1 = stablehlo.compare GE, %0, %two : (tensor<i32>, tensor<i32>) -> tensor<i1>
  stablehlo.custom_call @shape_assertion(%1) {error_message = "too short"} : (tensor<i1>) -> ()
  return
}

// EXPECTED:
// module {
//   func.func @signs_choose_the_ops(%arg0: tensor<?x3xui8>, %arg1: tensor<2x3xi8>) -> tensor<?xi32> {
//     %c0_i32 = arith.constant 0 : i32
//     %c0 = arith.constant 0 : index
//     %0 = tensor.dim %arg0, %c0 : tensor<?x3xui8>
//     %1 = tensor.empty(%0) : tensor<?x2xi32>
//     %2 = linalg.fill ins(%c0_i32 : i32) outs(%1 : tensor<?x2xi32>) -> tensor<?x2xi32>
//     %3 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1)>], iterator_types = ["parallel", "parallel", "reduction"]} ins(%arg0, %arg1 : tensor<?x3xui8>, tensor<2x3xi8>) outs(%2 : tensor<?x2xi32>) {
//     ^bb0(%arg4: ui8, %arg5: i8, %arg6: i32):
//       %4 = arith.extui %arg4 : ui8 to i32
//       %5 = arith.extsi %arg5 : i8 to i32
//       %6 = arith.muli %4, %5 : i32
//       %7 = arith.addi %arg6, %6 : i32
//       linalg.yield %7 : i32
//     } -> tensor<?x2xi32>
//     %8 = tensor.empty(%0) : tensor<?xi32>
//     %9 = linalg.fill ins(%c0_i32 : i32) outs(%8 : tensor<?xi32>) -> tensor<?xi32>
//     %10 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0)>], iterator_types = ["parallel", "reduction"]} ins(%3 : tensor<?x2xi32>) outs(%9 : tensor<?xi32>) {
//     ^bb0(%arg9: i32, %arg10: i32):
//       %11 = arith.maxsi %arg10, %arg9 : i32
//       linalg.yield %11 : i32
//     } -> tensor<?xi32>
//     return %10 : tensor<?xi32>
//   }
//   func.func @sizes_stay_on_the_host(%arg0: tensor<?xf32>) {
//     %c0 = arith.constant 0 : index
//     %0 = tensor.dim %arg0, %c0 : tensor<?xf32>
//     %1 = arith.index_cast %0 : index to i32
//     %c2_i32 = arith.constant 2 : i32
//     %2 = arith.cmpi sge, %1, %c2_i32 : i32
//     cf.assert %2, "too short"
//     return
//   }
// }
