// For crates/runtime/examples/soak.rs: a product with two dynamic sizes, and its left factor doubled.
func.func @main(%x: tensor<?x?xf32> {iree.abi.name = "x"}, %y: tensor<?x4xf32> {iree.abi.name = "y"})
    -> (tensor<?x4xf32> {iree.abi.name = "product"}, tensor<?x?xf32> {iree.abi.name = "doubled"}) {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %rows = tensor.dim %x, %c0 : tensor<?x?xf32>
  %empty = tensor.empty(%rows) : tensor<?x4xf32>
  %start = linalg.fill ins(%zero : f32) outs(%empty : tensor<?x4xf32>) -> tensor<?x4xf32>
  %product = linalg.matmul ins(%x, %y : tensor<?x?xf32>, tensor<?x4xf32>) outs(%start : tensor<?x4xf32>) -> tensor<?x4xf32>
  %doubled = arith.addf %x, %x : tensor<?x?xf32>
  return %product, %doubled : tensor<?x4xf32>, tensor<?x?xf32>
}
