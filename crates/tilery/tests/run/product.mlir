func.func @product(%x: tensor<?x64xf32>, %y: tensor<64x96xf32>) -> tensor<?x96xf32> {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %rows = tensor.dim %x, %c0 : tensor<?x64xf32>
  %empty = tensor.empty(%rows) : tensor<?x96xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : tensor<?x96xf32>) -> tensor<?x96xf32>
  %z = linalg.matmul ins(%x, %y : tensor<?x64xf32>, tensor<64x96xf32>) outs(%zeros : tensor<?x96xf32>)
    -> tensor<?x96xf32> loc("projection")
  return %z : tensor<?x96xf32>
}
