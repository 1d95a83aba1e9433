// Two kernels in one command buffer, of which the second may fail an assertion.
func.func @chain(%x: tensor<4xf32>) -> tensor<4xf32> {
  %squares = arith.mulf %x, %x : tensor<4xf32>
  %one = arith.constant 1 : index
  %doubled = flow.dispatch.workgroups[%one](%squares) : (tensor<4xf32>) -> %squares = (%io: !iree_tensor_ext.dispatch.tensor<readwrite:tensor<4xf32>>) {
    %all = iree_tensor_ext.dispatch.tensor.load %io, offsets = [0], sizes = [4], strides = [1] : !iree_tensor_ext.dispatch.tensor<readwrite:tensor<4xf32>> -> tensor<4xf32>
    %zero = arith.constant 0 : index
    %first = tensor.extract %all[%zero] : tensor<4xf32>
    %most = arith.constant 100.0 : f32
    %is_small = arith.cmpf olt, %first, %most : f32
    cf.assert %is_small, "too large"
    %sum = arith.addf %all, %all : tensor<4xf32>
    iree_tensor_ext.dispatch.tensor.store %sum, %io, offsets = [0], sizes = [4], strides = [1] : tensor<4xf32> -> !iree_tensor_ext.dispatch.tensor<readwrite:tensor<4xf32>>
    flow.return
  }
  return %doubled : tensor<4xf32>
}
