// Each rank gives a row of five numbers, and gets the rows of all.
!one = tensor<1xi32>
module attributes {mhlo.num_partitions = 2 : i32, mhlo.num_replicas = 2 : i32} {
  func.func private @as_row(%id: tensor<ui32>) -> !one {
    %0 = stablehlo.convert %id : (tensor<ui32>) -> tensor<i32>
    %1 = stablehlo.reshape %0 : (tensor<i32>) -> !one
    return %1 : !one
  }

  func.func @main(%x: !one) -> tensor<20xi32> {
    %replica = stablehlo.replica_id : tensor<ui32>
    %partition = stablehlo.partition_id : tensor<ui32>
    %0 = call @as_row(%replica) : (tensor<ui32>) -> !one
    %1 = call @as_row(%partition) : (tensor<ui32>) -> !one
    // Across the replicas of each partition.
    %2 = "stablehlo.all_reduce"(%x) <{replica_groups = dense<> : tensor<0x0xi64>}> ({
    ^bb0(%a: tensor<i32>, %b: tensor<i32>):
      %sum = stablehlo.add %a, %b : tensor<i32>
      stablehlo.return %sum : tensor<i32>
    }) : (!one) -> !one
    // Across the partitions of each replica.
    %3 = "stablehlo.collective_permute"(%x) <{channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>, source_target_pairs = dense<[[0, 1], [1, 0]]> : tensor<2x2xi64>}> : (!one) -> !one
    // Each replica whole, with a body that flow has no reduction for.
    %4 = "stablehlo.all_reduce"(%x) <{channel_handle = #stablehlo.channel_handle<handle = 2, type = 1>, replica_groups = dense<[[0], [1]]> : tensor<2x1xi64>}> ({
    ^bb0(%a: tensor<i32>, %b: tensor<i32>):
      %bits = stablehlo.xor %a, %b : tensor<i32>
      stablehlo.return %bits : tensor<i32>
    }) : (!one) -> !one
    %row = stablehlo.concatenate %0, %1, %2, %3, %4, dim = 0 : (!one, !one, !one, !one, !one) -> tensor<5xi32>
    %rows = "stablehlo.all_gather"(%row) <{all_gather_dim = 0 : i64, channel_handle = #stablehlo.channel_handle<handle = 3, type = 1>, replica_groups = dense<[[0, 1, 2, 3]]> : tensor<1x4xi64>, use_global_device_ids}> : (tensor<5xi32>) -> tensor<20xi32>
    return %rows : tensor<20xi32>
  }
}
