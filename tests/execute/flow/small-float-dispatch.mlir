// CALL: scaled --input="3xf8E4M3FN=0.5 -3 13" --input=1.5 --expected_output="3xf8E4M3FN=0.75 -4.5 20"
func.func @scaled(%x: tensor<?xf8E4M3FN>, %factor: f8E4M3FN) -> tensor<?xf8E4M3FN> {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %x, %c0 : tensor<?xf8E4M3FN>
  %y = flow.dispatch.workgroups(%x, %factor, %n) : (tensor<?xf8E4M3FN>{%n}, f8E4M3FN, index) -> tensor<?xf8E4M3FN>{%n} =
      (%in: !iree_tensor_ext.dispatch.tensor<readonly:tensor<?xf8E4M3FN>>, %by: f8E4M3FN, %size: index,
       %out: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<?xf8E4M3FN>>) {
    %all = iree_tensor_ext.dispatch.tensor.load %in, offsets = [0], sizes = [%size], strides = [1]
        : !iree_tensor_ext.dispatch.tensor<readonly:tensor<?xf8E4M3FN>>{%size} -> tensor<?xf8E4M3FN>
    %products = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
        outs(%all : tensor<?xf8E4M3FN>) {
    ^bb0(%element: f8E4M3FN):
      %product = arith.mulf %element, %by : f8E4M3FN
      linalg.yield %product : f8E4M3FN
    } -> tensor<?xf8E4M3FN>
    iree_tensor_ext.dispatch.tensor.store %products, %out, offsets = [0], sizes = [%size], strides = [1]
        : tensor<?xf8E4M3FN> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<?xf8E4M3FN>>{%size}
    flow.return
  }
  return %y : tensor<?xf8E4M3FN>
}
