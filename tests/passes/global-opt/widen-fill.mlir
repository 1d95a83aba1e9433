// RUN: opt --iree-input-transformation-pipeline --tilery-widen-factors

// Sums that start from a fill start from a fill of f32, and not from a tensor that is converted.
func.func @from_a_fill(%x: tensor<?x2xf16>, %y: tensor<2x2xf16>, %rows: index) -> tensor<?x2xf16> {
  %half = arith.constant 0.5 : f16
  %empty = tensor.empty(%rows) : tensor<?x2xf16>
  %start = linalg.fill ins(%half : f16) outs(%empty : tensor<?x2xf16>) -> tensor<?x2xf16>
  %sums = linalg.matmul ins(%x, %y : tensor<?x2xf16>, tensor<2x2xf16>) outs(%start : tensor<?x2xf16>) -> tensor<?x2xf16>
  return %sums : tensor<?x2xf16>
}
