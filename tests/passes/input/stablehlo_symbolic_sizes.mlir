// RUN: opt --iree-input-transformation-pipeline
// The assertion makes the two sizes one, so nothing else is checked. The window is cumulative, so it is a scan.
module attributes {jax.uses_shape_polymorphism = true} {
  func.func @sum(%a: tensor<f32>, %b: tensor<f32>) -> tensor<f32> {
    %0 = stablehlo.add %a, %b : tensor<f32>
    stablehlo.return %0 : tensor<f32>
  }
  func.func @main(%x: tensor<?xf32>, %y: tensor<?xf32>) -> tensor<?xf32> {
    %n = stablehlo.get_dimension_size %x, dim = 0 : (tensor<?xf32>) -> tensor<i32>
    %m = stablehlo.get_dimension_size %y, dim = 0 : (tensor<?xf32>) -> tensor<i32>
    %same = stablehlo.compare EQ, %m, %n : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.custom_call @shape_assertion(%same, %m) {error_message = "y has {0} elements"} : (tensor<i1>, tensor<i32>) -> ()
    %zero = stablehlo.constant dense<0.0> : tensor<f32>
    %start = stablehlo.broadcast_in_dim %zero, dims = [] : (tensor<f32>) -> tensor<f32>
    %none = stablehlo.constant dense<0> : tensor<1xi32>
    %one = stablehlo.constant dense<1> : tensor<1xi32>
    %size = stablehlo.reshape %n : (tensor<i32>) -> tensor<1xi32>
    %before = stablehlo.subtract %size, %one : tensor<1xi32>
    %both = stablehlo.concatenate %before, %none, dim = 0 : (tensor<1xi32>, tensor<1xi32>) -> tensor<2xi32>
    %padding = stablehlo.reshape %both : (tensor<2xi32>) -> tensor<1x2xi32>
    %0 = stablehlo.custom_call @stablehlo.dynamic_reduce_window(%y, %start, %size, %one, %one, %one, %padding) {called_computations = [@sum]}
        : (tensor<?xf32>, tensor<f32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>, tensor<1x2xi32>) -> tensor<?xf32>
    %1 = stablehlo.multiply %0, %x : tensor<?xf32>
    return %1 : tensor<?xf32>
  }
}

// EXPECTED:
// module attributes {jax.uses_shape_polymorphism = true} {
//   func.func @main(%arg0: tensor<?xf32>, %arg1: tensor<?xf32>) -> tensor<?xf32> {
//     %c0 = arith.constant 0 : index
//     %0 = tensor.dim %arg0, %c0 : tensor<?xf32>
//     %1 = arith.index_cast %0 : index to i32
//     %2 = tensor.dim %arg1, %c0 : tensor<?xf32>
//     %3 = arith.index_cast %2 : index to i32
//     %4 = arith.cmpi eq, %3, %1 : i32
//     cf.assert %4, "y has ? elements"
//     %5 = arith.cmpi eq, %2, %0 : index
//     cf.assert %5, "<stdin>:12:5: a size is too large"
//     %6 = flow.tensor.tie_shape %arg1 : tensor<?xf32>{%0}
//     %7 = tensor.empty(%0) : tensor<?xf32>
//     %8 = tensor.empty() : tensor<f32>
//     %9:2 = iree_linalg_ext.scan dimension(0) inclusive(true) ins(%6 : tensor<?xf32>) outs(%7, %8 : tensor<?xf32>, tensor<f32>) {
//     ^bb0(%arg2: f32, %arg3: f32):
//       %10 = arith.addf %arg2, %arg3 : f32
//       iree_linalg_ext.yield %10 : f32
//     } -> tensor<?xf32>, tensor<f32>
//     %11 = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>], iterator_types = ["parallel"]} ins(%9#0, %arg0 : tensor<?xf32>, tensor<?xf32>) outs(%7 : tensor<?xf32>) {
//     ^bb0(%arg4: f32, %arg5: f32, %arg6: f32):
//       %12 = arith.mulf %arg4, %arg5 : f32
//       linalg.yield %12 : f32
//     } -> tensor<?xf32>
//     return %11 : tensor<?xf32>
//   }
// }
