// RUN: opt

func.func @ops(%m: tensor<4x4xf32>, %s: tensor<f32>, %state: tensor<2xui64>) {
  %0 = stablehlo.complex %m, %m : tensor<4x4xcomplex<f32>>
  %1 = stablehlo.real %0 : (tensor<4x4xcomplex<f32>>) -> tensor<4x4xf32>
  %2 = stablehlo.imag %m : tensor<4x4xf32>
  %3 = stablehlo.fft %m, type = RFFT, length = [4, 4] : (tensor<4x4xf32>) -> tensor<4x3xcomplex<f32>>
  %4 = stablehlo.cholesky %m, lower = true : tensor<4x4xf32>
  %5 = stablehlo.cholesky %m : tensor<4x4xf32>
  %6 = "stablehlo.triangular_solve"(%4, %m) <{left_side = true, lower = true, transpose_a = #stablehlo<transpose ADJOINT>, unit_diagonal = false}> : (tensor<4x4xf32>, tensor<4x4xf32>) -> tensor<4x4xf32>
  %7 = stablehlo.rng %s, %s, %state, distribution = NORMAL : (tensor<f32>, tensor<f32>, tensor<2xui64>) -> tensor<?x?xf32>
  %next, %bits = stablehlo.rng_bit_generator %state, algorithm = PHILOX : (tensor<2xui64>) -> (tensor<2xui64>, tensor<3xui8>)
  return
}

// EXPECTED:
// module {
//   func.func @ops(%arg0: tensor<4x4xf32>, %arg1: tensor<f32>, %arg2: tensor<2xui64>) {
//     %0 = stablehlo.complex %arg0, %arg0 : tensor<4x4xcomplex<f32>>
//     %1 = stablehlo.real %0 : (tensor<4x4xcomplex<f32>>) -> tensor<4x4xf32>
//     %2 = stablehlo.imag %arg0 : tensor<4x4xf32>
//     %3 = stablehlo.fft %arg0, type = RFFT, length = [4, 4] : (tensor<4x4xf32>) -> tensor<4x3xcomplex<f32>>
//     %4 = stablehlo.cholesky %arg0, lower = true : tensor<4x4xf32>
//     %5 = stablehlo.cholesky %arg0 : tensor<4x4xf32>
//     %6 = "stablehlo.triangular_solve"(%4, %arg0) <{left_side = true, lower = true, transpose_a = #stablehlo<transpose ADJOINT>, unit_diagonal = false}> : (tensor<4x4xf32>, tensor<4x4xf32>) -> tensor<4x4xf32>
//     %7 = stablehlo.rng %arg1, %arg1, %arg2, distribution = NORMAL : (tensor<f32>, tensor<f32>, tensor<2xui64>) -> tensor<?x?xf32>
//     %8:2 = stablehlo.rng_bit_generator %arg2, algorithm = PHILOX : (tensor<2xui64>) -> (tensor<2xui64>, tensor<3xui8>)
//     return
//   }
// }
