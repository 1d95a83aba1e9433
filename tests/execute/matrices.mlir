// The expected values are LAPACK's. Its options are the codes of letters: 76 is L, 83 is S and 86 is V.
!any = tensor<?x?xf32>

// CALL: cholesky --input="2x2x2xf32=4 nan 2 10 1 2 2 1" --expected_output="2x2x2xf32=2 0 1 3 nan nan nan nan"
// CALL: cholesky --input="1x0x0xf32=" --expected_output="1x0x0xf32="
// FAILS: "the matrix is not square" cholesky --input="1x1x2xf32=1 2"
func.func @cholesky(%a: tensor<?x?x?xf32>) -> tensor<?x?x?xf32> {
  %0 = stablehlo.cholesky %a, lower = true : tensor<?x?x?xf32>
  return %0 : tensor<?x?x?xf32>
}

// CALL: solve_on_the_right --input="2x2xcomplex<f32>=1 2 3 -1 -0 -2 0.5 0" --input="1x2xcomplex<f32>=1 0 0 2" --expected_output="1x2xcomplex<f32>=5.7999997 -0.4 3.3306692e-17 4"
func.func @solve_on_the_right(%a: tensor<2x2xcomplex<f32>>, %b: tensor<1x2xcomplex<f32>>) -> tensor<1x2xcomplex<f32>> {
  %0 = "stablehlo.triangular_solve"(%a, %b) <{left_side = false, lower = false, transpose_a = #stablehlo<transpose ADJOINT>, unit_diagonal = false}> : (tensor<2x2xcomplex<f32>>, tensor<1x2xcomplex<f32>>) -> tensor<1x2xcomplex<f32>>
  return %0 : tensor<1x2xcomplex<f32>>
}

// CALL: lu --input="3x3xf32=1 2 0 4 -1 3 2 8 5" --expected_output="3x3xf32=4 -1 3 0.5 8.5 3.5 0.25 0.2647059 -1.6764706" --expected_output="3xi32=2 3 3" --expected_output="i32=0"
// CALL: lu --input="2x2xf32=0 1 0 2" --expected_output="2x2xf32=0 1 0 2" --expected_output="2xi32=1 2" --expected_output="i32=1"
func.func @lu(%a: !any) -> (!any, tensor<?xi32>, tensor<i32>) {
  %0:3 = stablehlo.custom_call @lapack_sgetrf_ffi(%a) : (!any) -> (!any, tensor<?xi32>, tensor<i32>)
  return %0#0, %0#1, %0#2 : !any, tensor<?xi32>, tensor<i32>
}

// The first pivot is zero, so rows must be exchanged.
// CALL: tridiagonal --input="3xf32=0 3 4" --input="3xf32=0 1 2" --input="3xf32=2 1 0" --input="3x2xf32=1 2 4 -1 2 8" --expected_output="3x2xf32=1.1666666 -1.3333334 0.5 1 -0 2"
func.func @tridiagonal(%below: tensor<3xf32>, %main: tensor<3xf32>, %above: tensor<3xf32>, %b: tensor<3x2xf32>) -> tensor<3x2xf32> {
  %0:5 = stablehlo.custom_call @lapack_sgtsv_ffi(%below, %main, %above, %b) : (tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3x2xf32>) -> (tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3x2xf32>, tensor<i32>)
  return %0#3 : tensor<3x2xf32>
}

// CALL: qr --input="3x2xf32=1 2 4 -1 2 8" --expected_output="3x2xf32=-4.582576 -3.0550504 0.7165151 7.7244196 0.35825756 -0.5012773" --expected_output="2xf32=1.2182178 1.5983647" --expected_output="3x2xf32=-0.21821785 0.17261271 -0.8728715 -0.4746851 -0.43643576 0.8630638"
func.func @qr(%a: tensor<3x2xf32>) -> (tensor<3x2xf32>, tensor<2xf32>, tensor<3x2xf32>) {
  %0:2 = stablehlo.custom_call @lapack_sgeqrf_ffi(%a) : (tensor<3x2xf32>) -> (tensor<3x2xf32>, tensor<2xf32>)
  %1 = stablehlo.custom_call @lapack_sorgqr_ffi(%0#0, %0#1) : (tensor<3x2xf32>, tensor<2xf32>) -> tensor<3x2xf32>
  return %0#0, %0#1, %1 : tensor<3x2xf32>, tensor<2xf32>, tensor<3x2xf32>
}

// A vector's sign is free, so the factors are checked by their product.
// CALL: eigenvalues --input="3x3xf32=1 2 0 4 -1 3 2 8 5" --expected_output="3xf32=-7.175697 0.1977898 11.977907" --expected_output="3x3xf32=1 4 2 4 -1 8 2 8 5"
func.func @eigenvalues(%a: tensor<3x3xf32>) -> (tensor<3xf32>, tensor<3x3xf32>) {
  %0:3 = stablehlo.custom_call @lapack_ssyevd_ffi(%a) {mhlo.backend_config = {mode = 86 : ui8, uplo = 76 : ui8}} : (tensor<3x3xf32>) -> (tensor<3x3xf32>, tensor<3xf32>, tensor<i32>)
  %scaled = chlo.broadcast_multiply %0#0, %0#1 : (tensor<3x3xf32>, tensor<3xf32>) -> tensor<3x3xf32>
  %product = stablehlo.dot_general %scaled, %0#0, contracting_dims = [1] x [1] : (tensor<3x3xf32>, tensor<3x3xf32>) -> tensor<3x3xf32>
  return %0#1, %product : tensor<3xf32>, tensor<3x3xf32>
}

// CALL: singular_values --input="3x2xf32=1 2 4 -1 2 8" --expected_output="2xf32=8.531406 4.14911" --expected_output="3x2xf32=1 2 4 -1 2 8"
// CALL: singular_values --input="2x3xf32=1e+30 4e+30 2e+30 2e+30 -1e+30 8e+30" --expected_output="2xf32=8.531406e+30 4.14911e+30" --expected_output="2x3xf32=1e+30 4e+30 2e+30 2e+30 -1e+30 8e+30"
// CALL: singular_values --input="2x2xf32=0 1 0 2" --expected_output="2xf32=2.236068 0" --expected_output="2x2xf32=0 1 0 2"
// CALL: singular_values --input="0x2xf32=" --expected_output="0xf32=" --expected_output="0x2xf32="
func.func @singular_values(%a: !any) -> (tensor<?xf32>, !any) {
  %0:5 = stablehlo.custom_call @lapack_sgesdd_ffi(%a) {mhlo.backend_config = {mode = 83 : ui8}} : (!any) -> (!any, tensor<?xf32>, !any, !any, tensor<i32>)
  %scaled = chlo.broadcast_multiply %0#2, %0#1 : (!any, tensor<?xf32>) -> !any
  %product = stablehlo.dot_general %scaled, %0#3, contracting_dims = [1] x [0] : (!any, !any) -> !any
  return %0#1, %product : tensor<?xf32>, !any
}

// CALL: as_xla_calls_them --input="2x2xf32=1 9 2 1" --expected_output="2xi32=1 1" --expected_output="2xi32=1 0" --expected_output="2xf32=-8 10"
func.func @as_xla_calls_them(%a: tensor<2x2xf32>) -> (tensor<2xi32>, tensor<2xi32>, tensor<2xf32>) {
  %0:3 = stablehlo.custom_call @LuDecomposition(%a) : (tensor<2x2xf32>) -> (tensor<2x2xf32>, tensor<2xi32>, tensor<2xi32>)
  %1:2 = stablehlo.custom_call @Eigh(%a) {backend_config = "0,1,100,1e-6"} : (tensor<2x2xf32>) -> (tensor<2x2xf32>, tensor<2xf32>)
  return %0#1, %0#2, %1#1 : tensor<2xi32>, tensor<2xi32>, tensor<2xf32>
}
