// max(x * weights, 0) for any number of rows.
#same = affine_map<(i, j) -> (i, j)>
func.func @layer(%x: tensor<?x24xf32>, %weights: tensor<24x40xf32>) -> tensor<?x40xf32> {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %rows = tensor.dim %x, %c0 : tensor<?x24xf32>
  %empty = tensor.empty(%rows) : tensor<?x40xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : tensor<?x40xf32>) -> tensor<?x40xf32>
  %product = linalg.matmul ins(%x, %weights : tensor<?x24xf32>, tensor<24x40xf32>)
      outs(%zeros : tensor<?x40xf32>) -> tensor<?x40xf32>
  %result = linalg.generic {indexing_maps = [#same, #same], iterator_types = ["parallel", "parallel"]}
      ins(%product : tensor<?x40xf32>) outs(%empty : tensor<?x40xf32>) {
  ^bb0(%in: f32, %out: f32):
    %positive = arith.maximumf %in, %zero : f32
    linalg.yield %positive : f32
  } -> tensor<?x40xf32>
  return %result : tensor<?x40xf32>
}
