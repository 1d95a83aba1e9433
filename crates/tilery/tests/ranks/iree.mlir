// iree.vmfb is this program from iree-compile 3.14, for the local device and llvm-cpu. It has no kernel.
util.func public @main(%x: tensor<2xf32>) -> (tensor<4xf32>, tensor<2xf32>, tensor<1xf32>, tensor<2xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %all = flow.channel.default : !flow.channel
  %r = flow.channel.rank %all : index
  %o = arith.subi %c1, %r : index
  %rev = flow.channel.split %all, %c0, %o : !flow.channel -> !flow.channel
  %e4 = flow.tensor.empty : tensor<4xf32>
  %e2 = flow.tensor.empty : tensor<2xf32>
  %e1 = flow.tensor.empty : tensor<1xf32>
  %0 = flow.collective.all_gather f32, %e4, %x, %rev : (tensor<4xf32>, tensor<2xf32>, !flow.channel) -> %e4 as tensor<4xf32>
  %1 = flow.collective.all_reduce sum, f32, %e2, %x, %all : (tensor<2xf32>, tensor<2xf32>, !flow.channel) -> %e2 as tensor<2xf32>
  %2 = flow.collective.reduce_scatter sum, f32, %e1, %x, %all : (tensor<1xf32>, tensor<2xf32>, !flow.channel) -> %e1 as tensor<1xf32>
  %3 = flow.collective.send_recv f32, %e2, %x, %all, %o, %o : (tensor<2xf32>, tensor<2xf32>, !flow.channel, index, index) -> %e2 as tensor<2xf32>
  util.return %0, %1, %2, %3 : tensor<4xf32>, tensor<2xf32>, tensor<1xf32>, tensor<2xf32>
}
