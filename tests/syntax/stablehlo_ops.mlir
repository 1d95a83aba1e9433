// RUN: opt
sdy.mesh @mesh = <["x"=1]>
func.func @moves(%x: tensor<4xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}, %v: tensor<f32>, %i: tensor<i32>, %s: tensor<1xi32>) {
  %0 = stablehlo.slice %x [1:4:2] : (tensor<4xf32>) -> tensor<2xf32>
  %1 = stablehlo.pad %x, %v, low = [-1], high = [2], interior = [1] : (tensor<4xf32>, tensor<f32>) -> tensor<8xf32>
  %2 = stablehlo.concatenate %x, %x, dim = 0 : (tensor<4xf32>, tensor<4xf32>) -> tensor<8xf32>
  %3 = stablehlo.reverse %x, dims = [0] : tensor<4xf32>
  %4 = stablehlo.broadcast %v, sizes = [2] : (tensor<f32>) -> tensor<2xf32>
  %5 = stablehlo.dynamic_slice %x, %i, sizes = [2] : (tensor<4xf32>, tensor<i32>) -> tensor<2xf32>
  %6 = stablehlo.dynamic_update_slice %x, %5, %i : (tensor<4xf32>, tensor<2xf32>, tensor<i32>) -> tensor<4xf32>
  %7 = stablehlo.real_dynamic_slice %x, %s, %s, %s : (tensor<4xf32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<?xf32>
  %8 = stablehlo.dynamic_pad %x, %v, %s, %s, %s : (tensor<4xf32>, tensor<f32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<?xf32>
  %9 = stablehlo.dynamic_reshape %x, %s : (tensor<4xf32>, tensor<1xi32>) -> tensor<?xf32>
  %10 = stablehlo.dynamic_iota %s, dim = 0 : (tensor<1xi32>) -> tensor<?xf32>
  %11 = stablehlo.dynamic_broadcast_in_dim %v, %s, dims = [] : (tensor<f32>, tensor<1xi32>) -> tensor<?xf32>
  %12 = stablehlo.reduce_precision %x, format = e5m10 : tensor<4xf32>
  %13 = stablehlo.dot %x, %x, precision = [HIGH, HIGH] : (tensor<4xf32>, tensor<4xf32>) -> tensor<f32>
  %14 = stablehlo.dot_general %x, %x, contracting_dims = [0] x [0], algorithm = <lhs_precision_type = f32, rhs_precision_type = f32> : (tensor<4xf32>, tensor<4xf32>) -> tensor<f32>
  %15 = stablehlo.exponential %x {result_accuracy = #stablehlo.result_accuracy<mode = #stablehlo.result_accuracy_mode<HIGHEST>>} : tensor<4xf32>
  %16 = sdy.sharding_constraint %x <@mesh, [{"x"}]> : tensor<4xf32>
  %17 = sdy.reshard %x <@mesh, [{}]> {sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{}]>]>} : tensor<4xf32>
  %18 = stablehlo.replica_id : tensor<ui32>
  %19 = "stablehlo.all_gather"(%x) <{all_gather_dim = 0 : i64, replica_groups = dense<0> : tensor<1x1xi64>}> : (tensor<4xf32>) -> tensor<4xf32>
  %20 = "stablehlo.all_to_all"(%x) <{replica_groups = dense<0> : tensor<1x1xi64>}> : (tensor<4xf32>) -> tensor<4xf32>
  %21 = "stablehlo.collective_broadcast"(%x) <{replica_groups = dense<0> : tensor<1x1xi64>}> : (tensor<4xf32>) -> tensor<4xf32>
  %22 = "stablehlo.reduce_scatter"(%x) <{replica_groups = dense<0> : tensor<1x1xi64>}> ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    stablehlo.return %a : tensor<f32>
  }) : (tensor<4xf32>) -> tensor<4xf32>
  return
}
func.func @control(%p: tensor<i1>) {
  %0 = stablehlo.create_token : !stablehlo.token
  %1 = stablehlo.after_all %0, %0 : !stablehlo.token
  %2 = stablehlo.tuple %p, %1 : tuple<tensor<i1>, !stablehlo.token>
  %3 = stablehlo.get_tuple_element %2[0] : (tuple<tensor<i1>, !stablehlo.token>) -> tensor<i1>
  %4:2 = stablehlo.optimization_barrier %3, %1 : tensor<i1>, !stablehlo.token
  stablehlo.optimization_barrier()
  %5 = stablehlo.while(%q = %p) : tensor<i1> attributes {note} cond {
    stablehlo.return %q : tensor<i1>
  } do {
    %r = stablehlo.not %q : tensor<i1>
    stablehlo.return %r : tensor<i1>
  }
  return
}

// EXPECTED:
// module {
//   sdy.mesh @mesh = <["x"=1]>
//   func.func @moves(%arg0: tensor<4xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}, %arg1: tensor<f32>, %arg2: tensor<i32>, %arg3: tensor<1xi32>) {
//     %0 = stablehlo.slice %arg0 [1:4:2] : (tensor<4xf32>) -> tensor<2xf32>
//     %1 = stablehlo.pad %arg0, %arg1, low = [-1], high = [2], interior = [1] : (tensor<4xf32>, tensor<f32>) -> tensor<8xf32>
//     %2 = stablehlo.concatenate %arg0, %arg0, dim = 0 : (tensor<4xf32>, tensor<4xf32>) -> tensor<8xf32>
//     %3 = stablehlo.reverse %arg0, dims = [0] : tensor<4xf32>
//     %4 = stablehlo.broadcast %arg1, sizes = [2] : (tensor<f32>) -> tensor<2xf32>
//     %5 = stablehlo.dynamic_slice %arg0, %arg2, sizes = [2] : (tensor<4xf32>, tensor<i32>) -> tensor<2xf32>
//     %6 = stablehlo.dynamic_update_slice %arg0, %5, %arg2 : (tensor<4xf32>, tensor<2xf32>, tensor<i32>) -> tensor<4xf32>
//     %7 = stablehlo.real_dynamic_slice %arg0, %arg3, %arg3, %arg3 : (tensor<4xf32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<?xf32>
//     %8 = stablehlo.dynamic_pad %arg0, %arg1, %arg3, %arg3, %arg3 : (tensor<4xf32>, tensor<f32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<?xf32>
//     %9 = stablehlo.dynamic_reshape %arg0, %arg3 : (tensor<4xf32>, tensor<1xi32>) -> tensor<?xf32>
//     %10 = stablehlo.dynamic_iota %arg3, dim = 0 : (tensor<1xi32>) -> tensor<?xf32>
//     %11 = stablehlo.dynamic_broadcast_in_dim %arg1, %arg3, dims = [] : (tensor<f32>, tensor<1xi32>) -> tensor<?xf32>
//     %12 = stablehlo.reduce_precision %arg0, format = e5m10 : tensor<4xf32>
//     %13 = stablehlo.dot %arg0, %arg0, precision = [HIGH, HIGH] : (tensor<4xf32>, tensor<4xf32>) -> tensor<f32>
//     %14 = stablehlo.dot_general %arg0, %arg0, contracting_dims = [0] x [0], algorithm = <lhs_precision_type = f32, rhs_precision_type = f32> : (tensor<4xf32>, tensor<4xf32>) -> tensor<f32>
//     %15 = stablehlo.exponential %arg0 {result_accuracy = #stablehlo.result_accuracy<mode = #stablehlo.result_accuracy_mode<HIGHEST>>} : tensor<4xf32>
//     %16 = sdy.sharding_constraint %arg0 <@mesh, [{"x"}]> : tensor<4xf32>
//     %17 = sdy.reshard %arg0 <@mesh, [{}]> {sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{}]>]>} : tensor<4xf32>
//     %18 = stablehlo.replica_id : tensor<ui32>
//     %19 = "stablehlo.all_gather"(%arg0) <{replica_groups = dense<0> : tensor<1x1xi64>}> {all_gather_dim = 0 : i64} : (tensor<4xf32>) -> tensor<4xf32>
//     %20 = "stablehlo.all_to_all"(%arg0) <{replica_groups = dense<0> : tensor<1x1xi64>}> : (tensor<4xf32>) -> tensor<4xf32>
//     %21 = "stablehlo.collective_broadcast"(%arg0) <{replica_groups = dense<0> : tensor<1x1xi64>}> : (tensor<4xf32>) -> tensor<4xf32>
//     %22 = "stablehlo.reduce_scatter"(%arg0) <{replica_groups = dense<0> : tensor<1x1xi64>}> ({
//     ^bb0(%arg4: tensor<f32>, %arg5: tensor<f32>):
//       stablehlo.return %arg4 : tensor<f32>
//     }) : (tensor<4xf32>) -> tensor<4xf32>
//     return
//   }
//   func.func @control(%arg0: tensor<i1>) {
//     %0 = stablehlo.create_token : !stablehlo.token
//     %1 = stablehlo.after_all %0, %0 : !stablehlo.token
//     %2 = stablehlo.tuple %arg0, %1 : tuple<tensor<i1>, !stablehlo.token>
//     %3 = stablehlo.get_tuple_element %2[0] : (tuple<tensor<i1>, !stablehlo.token>) -> tensor<i1>
//     %4:2 = stablehlo.optimization_barrier %3, %1 : tensor<i1>, !stablehlo.token
//     stablehlo.optimization_barrier()
//     %5 = stablehlo.while(%arg1 = %arg0) : tensor<i1> attributes {note} cond {
//       stablehlo.return %arg1 : tensor<i1>
//     } do {
//       %6 = stablehlo.not %arg1 : tensor<i1>
//       stablehlo.return %6 : tensor<i1>
//     }
//     return
//   }
// }
