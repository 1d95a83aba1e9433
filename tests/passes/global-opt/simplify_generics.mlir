// RUN: opt --tilery-simplify-generics

// The transpose becomes a map, the splat a scalar, and the square a product.
func.func @absorbs(%x: tensor<2x3xf32>) -> tensor<3x2xf32> {
  %twos = arith.constant dense<2.0> : tensor<3x2xf32>
  %empty = tensor.empty() : tensor<3x2xf32>
  %turned = linalg.generic {indexing_maps = [affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      ins(%x : tensor<2x3xf32>) outs(%empty : tensor<3x2xf32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  } -> tensor<3x2xf32>
  %y = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      ins(%turned, %twos : tensor<3x2xf32>, tensor<3x2xf32>) outs(%turned : tensor<3x2xf32>) {
  ^bb0(%base: f32, %exponent: f32, %out: f32):
    %power = math.powf %base, %exponent : f32
    linalg.yield %power : f32
  } -> tensor<3x2xf32>
  return %y : tensor<3x2xf32>
}

// Moving an axis of one element moves no data.
func.func @reshapes(%x: tensor<1x3xf32>) -> tensor<3x1xf32> {
  %empty = tensor.empty() : tensor<3x1xf32>
  %y = linalg.generic {indexing_maps = [affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      ins(%x : tensor<1x3xf32>) outs(%empty : tensor<3x1xf32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  } -> tensor<3x1xf32>
  return %y : tensor<3x1xf32>
}

func.func @keeps_axis(%x: tensor<2x3xf32>, %first: tensor<2x1xf32>) -> tensor<2x1xf32> {
  %y = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, 0)>], iterator_types = ["parallel", "reduction"]}
      ins(%x : tensor<2x3xf32>) outs(%first : tensor<2x1xf32>) {
  ^bb0(%in: f32, %out: f32):
    %sum = arith.addf %in, %out : f32
    linalg.yield %sum : f32
  } -> tensor<2x1xf32>
  return %y : tensor<2x1xf32>
}

// EXPECTED:
// module {
//   func.func @absorbs(%arg0: tensor<2x3xf32>) -> tensor<3x2xf32> {
//     %0 = tensor.empty() : tensor<3x2xf32>
//     %1 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d1, d0)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%arg0 : tensor<2x3xf32>) outs(%0 : tensor<3x2xf32>) {
//     ^bb0(%arg1: f32, %arg2: f32):
//       %2 = arith.mulf %arg1, %arg1 : f32
//       linalg.yield %2 : f32
//     } -> tensor<3x2xf32>
//     return %1 : tensor<3x2xf32>
//   }
//   func.func @reshapes(%arg0: tensor<1x3xf32>) -> tensor<3x1xf32> {
//     %0 = flow.tensor.reshape %arg0 : tensor<1x3xf32> -> tensor<3x1xf32>
//     return %0 : tensor<3x1xf32>
//   }
//   func.func @keeps_axis(%arg0: tensor<2x3xf32>, %arg1: tensor<2x1xf32>) -> tensor<2x1xf32> {
//     %0 = flow.tensor.reshape %arg1 : tensor<2x1xf32> -> tensor<2xf32>
//     %1 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0)>], iterator_types = ["parallel", "reduction"]} ins(%arg0 : tensor<2x3xf32>) outs(%0 : tensor<2xf32>) {
//     ^bb0(%arg2: f32, %arg3: f32):
//       %2 = arith.addf %arg2, %arg3 : f32
//       linalg.yield %2 : f32
//     } -> tensor<2xf32>
//     %3 = flow.tensor.reshape %1 : tensor<2xf32> -> tensor<2x1xf32>
//     return %3 : tensor<2x1xf32>
//   }
// }
