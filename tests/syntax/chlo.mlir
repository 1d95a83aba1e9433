// RUN: opt

func.func @ops(%x: tensor<2xf32>, %s: tensor<f32>, %i: tensor<i8>, %sizes: tensor<3xi32>) {
  %0 = chlo.acos %x : tensor<2xf32> -> tensor<2xf32>
  %1 = chlo.acosh %x : tensor<2xf32> -> tensor<2xf32>
  %2 = chlo.asin %x : tensor<2xf32> -> tensor<2xf32>
  %3 = chlo.asinh %x : tensor<2xf32> -> tensor<2xf32>
  %4 = chlo.atan %x : tensor<2xf32> -> tensor<2xf32>
  %5 = chlo.atanh %x : tensor<2xf32> -> tensor<2xf32>
  %6 = chlo.bessel_i1e %x : tensor<2xf32> -> tensor<2xf32>
  %7 = chlo.conj %x : tensor<2xf32> -> tensor<2xf32>
  %8 = chlo.cosh %x : tensor<2xf32> -> tensor<2xf32>
  %9 = chlo.digamma %x : tensor<2xf32> -> tensor<2xf32>
  %10 = chlo.erf %x : tensor<2xf32> -> tensor<2xf32>
  %11 = chlo.erf_inv %x : tensor<2xf32> -> tensor<2xf32>
  %12 = chlo.erfc %x : tensor<2xf32> -> tensor<2xf32>
  %13 = chlo.lgamma %x : tensor<2xf32> -> tensor<2xf32>
  %14 = chlo.sinh %x : tensor<2xf32> -> tensor<2xf32>
  %15 = chlo.square %x : tensor<2xf32> -> tensor<2xf32>
  %16 = chlo.tan %x : tensor<2xf32> -> tensor<2xf32>
  %17 = chlo.is_inf %x : tensor<2xf32> -> tensor<2xi1>
  %18 = chlo.is_neg_inf %x : tensor<2xf32> -> tensor<2xi1>
  %19 = chlo.is_pos_inf %x : tensor<2xf32> -> tensor<2xi1>
  %20 = chlo.next_after %x, %x : tensor<2xf32>, tensor<2xf32> -> tensor<2xf32>
  %21 = chlo.polygamma %x, %x : tensor<2xf32>, tensor<2xf32> -> tensor<2xf32>
  %22 = chlo.zeta %x, %x : tensor<2xf32>, tensor<2xf32> -> tensor<2xf32>
  %23 = chlo.mulhi %i, %i : tensor<i8>, tensor<i8> -> tensor<i8>
  %24 = chlo.broadcast_add %x, %s : (tensor<2xf32>, tensor<f32>) -> tensor<2xf32>
  %25 = chlo.broadcast_atan2 %x, %s : (tensor<2xf32>, tensor<f32>) -> tensor<2xf32>
  %26 = chlo.broadcast_divide %x, %s : (tensor<2xf32>, tensor<f32>) -> tensor<2xf32>
  %27 = chlo.broadcast_maximum %x, %s : (tensor<2xf32>, tensor<f32>) -> tensor<2xf32>
  %28 = chlo.broadcast_minimum %x, %s : (tensor<2xf32>, tensor<f32>) -> tensor<2xf32>
  %29 = chlo.broadcast_multiply %x, %s : (tensor<2xf32>, tensor<f32>) -> tensor<2xf32>
  %30 = chlo.broadcast_next_after %x, %s : (tensor<2xf32>, tensor<f32>) -> tensor<2xf32>
  %31 = chlo.broadcast_polygamma %x, %s : (tensor<2xf32>, tensor<f32>) -> tensor<2xf32>
  %32 = chlo.broadcast_power %x, %s : (tensor<2xf32>, tensor<f32>) -> tensor<2xf32>
  %33 = chlo.broadcast_remainder %x, %s : (tensor<2xf32>, tensor<f32>) -> tensor<2xf32>
  %34 = chlo.broadcast_subtract %x, %s : (tensor<2xf32>, tensor<f32>) -> tensor<2xf32>
  %35 = chlo.broadcast_zeta %x, %s : (tensor<2xf32>, tensor<f32>) -> tensor<2xf32>
  %36 = chlo.broadcast_and %i, %i : (tensor<i8>, tensor<i8>) -> tensor<i8>
  %37 = chlo.broadcast_or %i, %i : (tensor<i8>, tensor<i8>) -> tensor<i8>
  %38 = chlo.broadcast_xor %i, %i : (tensor<i8>, tensor<i8>) -> tensor<i8>
  %39 = chlo.broadcast_shift_left %i, %i : (tensor<i8>, tensor<i8>) -> tensor<i8>
  %40 = chlo.broadcast_shift_right_arithmetic %i, %i : (tensor<i8>, tensor<i8>) -> tensor<i8>
  %41 = chlo.broadcast_shift_right_logical %i, %i : (tensor<i8>, tensor<i8>) -> tensor<i8>
  %42 = chlo.broadcast_complex %x, %s {broadcast_dimensions = array<i64>} : (tensor<2xf32>, tensor<f32>) -> tensor<2xcomplex<f32>>
  %43 = chlo.broadcast_compare %x, %s {comparison_direction = #chlo<comparison_direction LT>} : (tensor<2xf32>, tensor<f32>) -> tensor<2xi1>
  %44 = chlo.broadcast_select %43, %x, %s : (tensor<2xi1>, tensor<2xf32>, tensor<f32>) -> tensor<2xf32>
  %45 = chlo.constant dense<1.0> : tensor<2xf32>
  %46 = "chlo.constant_like"(%x) <{value = 1.0 : f32}> : (tensor<2xf32>) -> tensor<2xf32>
  %r = "chlo.ragged_dot"(%x, %x, %sizes) <{ragged_dot_dimension_numbers = #chlo.ragged_dot<lhs_contracting_dimensions = [0], rhs_contracting_dimensions = [0], lhs_ragged_dimensions = [0]>}> : (tensor<2xf32>, tensor<2xf32>, tensor<3xi32>) -> tensor<3xf32>
  %values, %indices = chlo.top_k(%x, k = 1) : tensor<2xf32> -> (tensor<1xf32>, tensor<1xi32>)
  return
}

// EXPECTED:
// module {
//   func.func @ops(%arg0: tensor<2xf32>, %arg1: tensor<f32>, %arg2: tensor<i8>, %arg3: tensor<3xi32>) {
//     %0 = chlo.acos %arg0 : tensor<2xf32> -> tensor<2xf32>
//     %1 = chlo.acosh %arg0 : tensor<2xf32> -> tensor<2xf32>
//     %2 = chlo.asin %arg0 : tensor<2xf32> -> tensor<2xf32>
//     %3 = chlo.asinh %arg0 : tensor<2xf32> -> tensor<2xf32>
//     %4 = chlo.atan %arg0 : tensor<2xf32> -> tensor<2xf32>
//     %5 = chlo.atanh %arg0 : tensor<2xf32> -> tensor<2xf32>
//     %6 = chlo.bessel_i1e %arg0 : tensor<2xf32> -> tensor<2xf32>
//     %7 = chlo.conj %arg0 : tensor<2xf32> -> tensor<2xf32>
//     %8 = chlo.cosh %arg0 : tensor<2xf32> -> tensor<2xf32>
//     %9 = chlo.digamma %arg0 : tensor<2xf32> -> tensor<2xf32>
//     %10 = chlo.erf %arg0 : tensor<2xf32> -> tensor<2xf32>
//     %11 = chlo.erf_inv %arg0 : tensor<2xf32> -> tensor<2xf32>
//     %12 = chlo.erfc %arg0 : tensor<2xf32> -> tensor<2xf32>
//     %13 = chlo.lgamma %arg0 : tensor<2xf32> -> tensor<2xf32>
//     %14 = chlo.sinh %arg0 : tensor<2xf32> -> tensor<2xf32>
//     %15 = chlo.square %arg0 : tensor<2xf32> -> tensor<2xf32>
//     %16 = chlo.tan %arg0 : tensor<2xf32> -> tensor<2xf32>
//     %17 = chlo.is_inf %arg0 : tensor<2xf32> -> tensor<2xi1>
//     %18 = chlo.is_neg_inf %arg0 : tensor<2xf32> -> tensor<2xi1>
//     %19 = chlo.is_pos_inf %arg0 : tensor<2xf32> -> tensor<2xi1>
//     %20 = chlo.next_after %arg0, %arg0 : tensor<2xf32>, tensor<2xf32> -> tensor<2xf32>
//     %21 = chlo.polygamma %arg0, %arg0 : tensor<2xf32>, tensor<2xf32> -> tensor<2xf32>
//     %22 = chlo.zeta %arg0, %arg0 : tensor<2xf32>, tensor<2xf32> -> tensor<2xf32>
//     %23 = chlo.mulhi %arg2, %arg2 : tensor<i8>, tensor<i8> -> tensor<i8>
//     %24 = chlo.broadcast_add %arg0, %arg1 : (tensor<2xf32>, tensor<f32>) -> tensor<2xf32>
//     %25 = chlo.broadcast_atan2 %arg0, %arg1 : (tensor<2xf32>, tensor<f32>) -> tensor<2xf32>
//     %26 = chlo.broadcast_divide %arg0, %arg1 : (tensor<2xf32>, tensor<f32>) -> tensor<2xf32>
//     %27 = chlo.broadcast_maximum %arg0, %arg1 : (tensor<2xf32>, tensor<f32>) -> tensor<2xf32>
//     %28 = chlo.broadcast_minimum %arg0, %arg1 : (tensor<2xf32>, tensor<f32>) -> tensor<2xf32>
//     %29 = chlo.broadcast_multiply %arg0, %arg1 : (tensor<2xf32>, tensor<f32>) -> tensor<2xf32>
//     %30 = chlo.broadcast_next_after %arg0, %arg1 : (tensor<2xf32>, tensor<f32>) -> tensor<2xf32>
//     %31 = chlo.broadcast_polygamma %arg0, %arg1 : (tensor<2xf32>, tensor<f32>) -> tensor<2xf32>
//     %32 = chlo.broadcast_power %arg0, %arg1 : (tensor<2xf32>, tensor<f32>) -> tensor<2xf32>
//     %33 = chlo.broadcast_remainder %arg0, %arg1 : (tensor<2xf32>, tensor<f32>) -> tensor<2xf32>
//     %34 = chlo.broadcast_subtract %arg0, %arg1 : (tensor<2xf32>, tensor<f32>) -> tensor<2xf32>
//     %35 = chlo.broadcast_zeta %arg0, %arg1 : (tensor<2xf32>, tensor<f32>) -> tensor<2xf32>
//     %36 = chlo.broadcast_and %arg2, %arg2 : (tensor<i8>, tensor<i8>) -> tensor<i8>
//     %37 = chlo.broadcast_or %arg2, %arg2 : (tensor<i8>, tensor<i8>) -> tensor<i8>
//     %38 = chlo.broadcast_xor %arg2, %arg2 : (tensor<i8>, tensor<i8>) -> tensor<i8>
//     %39 = chlo.broadcast_shift_left %arg2, %arg2 : (tensor<i8>, tensor<i8>) -> tensor<i8>
//     %40 = chlo.broadcast_shift_right_arithmetic %arg2, %arg2 : (tensor<i8>, tensor<i8>) -> tensor<i8>
//     %41 = chlo.broadcast_shift_right_logical %arg2, %arg2 : (tensor<i8>, tensor<i8>) -> tensor<i8>
//     %42 = chlo.broadcast_complex %arg0, %arg1 {broadcast_dimensions = array<i64>} : (tensor<2xf32>, tensor<f32>) -> tensor<2xcomplex<f32>>
//     %43 = chlo.broadcast_compare %arg0, %arg1 {comparison_direction = #chlo<comparison_direction LT>} : (tensor<2xf32>, tensor<f32>) -> tensor<2xi1>
//     %44 = chlo.broadcast_select %43, %arg0, %arg1 : (tensor<2xi1>, tensor<2xf32>, tensor<f32>) -> tensor<2xf32>
//     %45 = chlo.constant dense<1.0> : tensor<2xf32>
//     %46 = "chlo.constant_like"(%arg0) <{value = 1.0 : f32}> : (tensor<2xf32>) -> tensor<2xf32>
//     %47 = "chlo.ragged_dot"(%arg0, %arg0, %arg3) <{ragged_dot_dimension_numbers = #chlo.ragged_dot<lhs_contracting_dimensions = [0], rhs_contracting_dimensions = [0], lhs_ragged_dimensions = [0]>}> : (tensor<2xf32>, tensor<2xf32>, tensor<3xi32>) -> tensor<3xf32>
//     %48:2 = chlo.top_k(%arg0, k = 1) : tensor<2xf32> -> (tensor<1xf32>, tensor<1xi32>)
//     return
//   }
// }
