// RUN: opt --tilery-expand-vectors --verify-diagnostics
func.func @f(%x: tensor<2x2xvector<2xf32>>) -> tensor<4xvector<2xf32>> {
  // expected-error @below {{'tensor.collapse_shape' cannot be compiled on vectors here}}
  %0 = tensor.collapse_shape %x [[0, 1]] : tensor<2x2xvector<2xf32>> into tensor<4xvector<2xf32>>
  return %0 : tensor<4xvector<2xf32>>
}
