// RUN: opt --split-input-file --verify-diagnostics --iree-input-transformation-pipeline
func.func @f(%x: tensor<8xf32>) {
  // expected-error @below {{gives tensor<5xcomplex<f32>>, not tensor<8xcomplex<f32>>}}
  %0 = stablehlo.fft %x, type = RFFT, length = [8] : (tensor<8xf32>) -> tensor<8xcomplex<f32>>
  return
}

// -----

func.func @f(%x: tensor<2x3xf32>) {
  // expected-error @below {{needs square matrices}}
  %0 = stablehlo.cholesky %x : tensor<2x3xf32>
  return
}

// -----

func.func @f(%x: tensor<2xf32>, %y: tensor<3xf32>) {
  // expected-error @below {{cannot stretch 2 and 3 elements to one size}}
  %0 = chlo.broadcast_add %x, %y : (tensor<2xf32>, tensor<3xf32>) -> tensor<3xf32>
  return
}

// -----

func.func @f(%x: tensor<2xi32>) {
  // expected-error @below {{'chlo.erf' cannot be compiled: it is not defined on i32}}
  %0 = chlo.erf %x : tensor<2xi32> -> tensor<2xi32>
  return
}

// -----

func.func @f(%z: tensor<2xcomplex<f32>>) {
  // expected-error @below {{'stablehlo.remainder' cannot be compiled on complex numbers}}
  %0 = stablehlo.remainder %z, %z : tensor<2xcomplex<f32>>
  return
}

// -----

func.func @f(%m: tensor<2x2xf32>, %state: tensor<1xui64>) -> tensor<2xf32> {
  // expected-error @below {{needs 'uplo' to be the code of one of the letters LU}}
  %0:2 = stablehlo.custom_call @lapack_spotrf_ffi(%m) : (tensor<2x2xf32>) -> (tensor<2x2xf32>, tensor<i32>)
  // expected-error @below {{it needs 2 operands}}
  %1 = stablehlo.custom_call @lapack_strsm_ffi(%m) : (tensor<2x2xf32>) -> tensor<2x2xf32>
  // expected-error @below {{it gives tensor<2xi32>, not tensor<2xf32>}}
  %2:3 = stablehlo.custom_call @lapack_sgetrf_ffi(%m) : (tensor<2x2xf32>) -> (tensor<2x2xf32>, tensor<2xf32>, tensor<i32>)
  // expected-error @below {{its state must be two or three 64-bit integers}}
  %3:2 = stablehlo.rng_bit_generator %state, algorithm = DEFAULT : (tensor<1xui64>) -> (tensor<1xui64>, tensor<2xui32>)
  // expected-error @below {{'lapack_sgeev_ffi' cannot be compiled: LAPACK's routines here are potrf}}
  %4 = stablehlo.custom_call @lapack_sgeev_ffi(%m) : (tensor<2x2xf32>) -> tensor<2xcomplex<f32>>
  return %2#1 : tensor<2xf32>
}
