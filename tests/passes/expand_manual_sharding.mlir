// RUN: opt --tilery-expand-manual-sharding
sdy.mesh @mesh = <["a"=2, "b"=2], device_ids=[3, 2, 1, 0]>
func.func @f(%x: tensor<4x6xf32>) -> tensor<2x12xf32> {
  %0 = sdy.manual_computation(%x) in_shardings=[<@mesh, [{"a"}, {"b", ?}]>] out_shardings=[<@mesh, [{}, {"a"}]>] manual_axes={"a"} (%tile: tensor<2x6xf32>) {
    sdy.return %tile : tensor<2x6xf32>
  } : (tensor<4x6xf32>) -> tensor<2x12xf32>
  return %0 : tensor<2x12xf32>
}

// EXPECTED:
// module attributes {mhlo.num_partitions = 4 : i32, mhlo.num_replicas = 1 : i32} {
//   util.global private @__ranks : !flow.channel
//   util.initializer {
//     %0 = flow.channel.default : !flow.channel
//     %1 = flow.channel.count %0 : index
//     %c4 = arith.constant 4 : index
//     %2 = arith.cmpi eq, %1, %c4 : index
//     cf.assert %2, "the program is for 4 devices; start it with mpirun -n 4"
//     util.global.store %0, @__ranks : !flow.channel
//     util.return
//   }
//   sdy.mesh @mesh = <["a"=2, "b"=2], device_ids=[3, 2, 1, 0]>
//   func.func @f(%arg0: tensor<4x6xf32>) -> tensor<2x12xf32> {
//     %0 = util.global.load @__ranks : !flow.channel
//     %1 = flow.channel.rank %0 : index
//     %c0 = arith.constant 0 : index
//     %c1 = arith.constant 1 : index
//     %c1_1 = arith.constant 1 : index
//     %2 = arith.cmpi eq, %1, %c1 : index
//     %3 = arith.select %2, %c1_1, %c0 : index
//     %c0_1 = arith.constant 0 : index
//     %c1_2 = arith.constant 1 : index
//     %4 = arith.cmpi eq, %1, %c0_1 : index
//     %5 = arith.select %4, %c1_2, %3 : index
//     %c2 = arith.constant 2 : index
//     %6 = arith.muli %5, %c2 : index
//     %7 = tensor.extract_slice %arg0[%6, 0] [2, 6] [1, 1] : tensor<4x6xf32> to tensor<2x6xf32>
//     %8 = "stablehlo.all_gather"(%7) <{replica_groups = dense<[[3, 1], [2, 0]]> : tensor<2x2xi64>}> {all_gather_dim = 1 : i64, use_global_device_ids} : (tensor<2x6xf32>) -> tensor<2x12xf32>
//     return %8 : tensor<2x12xf32>
//   }
// }
