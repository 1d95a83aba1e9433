// The sum of two blocks of rows, in a program that has cut the rows first, and then the columns.
sdy.mesh @mesh = <["a"=2, "b"=2]>
func.func @main(%x: tensor<?x2xf32>) -> tensor<?x2xf32> {
  %0 = sdy.manual_computation(%x) in_shardings=[<@mesh, [{"a", ?}, {?}]>] out_shardings=[<@mesh, [{"a", ?}, {?}]>] manual_axes={"a"} (%rows: tensor<?x2xf32>) {
    %1 = sdy.manual_computation(%rows) in_shardings=[<@mesh, [{?}, {"b"}]>] out_shardings=[<@mesh, [{?}, {"b"}]>] manual_axes={"b"} (%tile: tensor<?x1xf32>) {
      %2 = "stablehlo.all_reduce"(%tile) <{channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>, replica_groups = dense<[[0, 2], [1, 3]]> : tensor<2x2xi64>, use_global_device_ids}> ({
      ^bb0(%a: tensor<f32>, %b: tensor<f32>):
        %sum = stablehlo.add %a, %b : tensor<f32>
        %wished = sdy.sharding_constraint %sum <@mesh, []> : tensor<f32>
        stablehlo.return %wished : tensor<f32>
      }) : (tensor<?x1xf32>) -> tensor<?x1xf32>
      sdy.return %2 : tensor<?x1xf32>
    } : (tensor<?x2xf32>) -> tensor<?x2xf32>
    sdy.return %1 : tensor<?x2xf32>
  } : (tensor<?x2xf32>) -> tensor<?x2xf32>
  return %0 : tensor<?x2xf32>
}
