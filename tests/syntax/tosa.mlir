// RUN: opt
!image = tensor<?x4x4x2xf32>
!one = tensor<1xf32>

tosa.variable @given = dense<1.0> : !one
"tosa.variable"() <{sym_name = "unset", type = i8, var_shape = dense<[2, 3]> : tensor<2xindex>}> : () -> ()

func.func @operators(%x: !image, %w: tensor<2x1x1x2xf32>, %z: !one, %q: tensor<2x!quant.uniform<i8<-127:127>:f32:0, {0.5,0.25}>>, %n: i32, %s: i8) {
  %0 = tosa.conv2d %x, %w, %z, %z, %z stride([1, 1]) pad([0, 0, 0, 0]) dilation([1, 1]) acc_type(f32) local_bound(true) : (!image, tensor<2x1x1x2xf32>, !one, !one, !one) -> !image
  %1 = tosa.maximum %x, %x nan_mode<IGNORE> {note} : (!image, !image) -> !image
  %2 = tosa.minimum %x, %x {nan_mode = PROPAGATE} : (!image, !image) -> tensor<*xf32>
  %3 = "tosa.argmin"(%z) <{axis = 0 : i32, nan_mode = #tosa.nan_mode<IGNORE>}> : (!one) -> tensor<i32>
  %4 = tosa.transpose %x {perms = array<i32: 0, 2, 1, 3>} : (!image) -> !image
  %5 = tosa.clamp %q min_val(-3 : i8) max_val(3 : i8) : (tensor<2x!quant.uniform<i8<-127:127>:f32:0, {0.5,0.25}>>) -> tensor<2x!quant.uniform<i8<-127:127>:f32:0, {0.5,0.25}>>
  %6 = tosa.apply_scale %n, %n, %s {rounding_mode = "INEXACT_ROUND"} : (i32, i32, i8) -> i32
  %7 = tosa.const_shape {values = dense<2> : tensor<1xindex>} : () -> !tosa.shape<1>
  %8 = tosa.concat_shape %7, %7 : (!tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<2>
  tosa.assert_equal_shape %8, %8 allow_broadcast(false) : (!tosa.shape<2>, !tosa.shape<2>) -> ()
  %9:2 = tosa.custom %z operator_name("split") domain_name("mine") implementation_attrs("") : (!one) -> (!one, !one)
  return
}

func.func @control(%c: tensor<i1>, %z: !one) {
  %0 = tosa.cond_if %c (%a = %z) : tensor<i1> (!one) -> !one {
  ^bb0(%a: !one):
    tosa.yield %a : !one
  } else {
  ^bb0(%a: !one):
    %held = tosa.variable_read @given : !one
    tosa.yield %held : !one
  }
  tosa.cond_if %c : tensor<i1> {
    tosa.variable_write @given, %0 : !one
    tosa.yield :
  } else {
    tosa.yield :
  }
  %1 = tosa.while_loop (%a = %c) : (tensor<i1>) -> tensor<i1> {
    tosa.yield %a : tensor<i1>
  } do {
  ^bb0(%a: tensor<i1>):
    tosa.yield %a : tensor<i1>
  }
  return
}

// EXPECTED:
// module {
//   tosa.variable @given = dense<1.0> : tensor<1xf32>
//   tosa.variable @unset : tensor<2x3xi8>
//   func.func @operators(%arg0: tensor<?x4x4x2xf32>, %arg1: tensor<2x1x1x2xf32>, %arg2: tensor<1xf32>, %arg3: tensor<2x!quant.uniform<i8<-127:127>:f32:0, {0.5,0.25}>>, %arg4: i32, %arg5: i8) {
//     %0 = tosa.conv2d %arg0, %arg1, %arg2, %arg2, %arg2 pad([0, 0, 0, 0]) stride([1, 1]) dilation([1, 1]) acc_type(f32) local_bound(true) : (tensor<?x4x4x2xf32>, tensor<2x1x1x2xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<?x4x4x2xf32>
//     %1 = tosa.maximum %arg0, %arg0 nan_mode<IGNORE> {note} : (tensor<?x4x4x2xf32>, tensor<?x4x4x2xf32>) -> tensor<?x4x4x2xf32>
//     %2 = tosa.minimum %arg0, %arg0 nan_mode<PROPAGATE> : (tensor<?x4x4x2xf32>, tensor<?x4x4x2xf32>) -> tensor<*xf32>
//     %3 = tosa.argmin %arg2 axis(0) nan_mode<IGNORE> : (tensor<1xf32>) -> tensor<i32>
//     %4 = tosa.transpose %arg0 perms([0, 2, 1, 3]) : (tensor<?x4x4x2xf32>) -> tensor<?x4x4x2xf32>
//     %5 = tosa.clamp %arg3 min_val(-3 : i8) max_val(3 : i8) : (tensor<2x!quant.uniform<i8<-127:127>:f32:0, {0.5,0.25}>>) -> tensor<2x!quant.uniform<i8<-127:127>:f32:0, {0.5,0.25}>>
//     %6 = tosa.apply_scale %arg4, %arg4, %arg5 rounding_mode<INEXACT_ROUND> : (i32, i32, i8) -> i32
//     %7 = tosa.const_shape values(dense<2> : tensor<1xindex>) : () -> !tosa.shape<1>
//     %8 = tosa.concat_shape %7, %7 : (!tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<2>
//     tosa.assert_equal_shape %8, %8 allow_broadcast(false) : (!tosa.shape<2>, !tosa.shape<2>) -> ()
//     %9:2 = tosa.custom %arg2 operator_name("split") domain_name("mine") implementation_attrs("") : (tensor<1xf32>) -> (tensor<1xf32>, tensor<1xf32>)
//     return
//   }
//   func.func @control(%arg0: tensor<i1>, %arg1: tensor<1xf32>) {
//     %0 = tosa.cond_if %arg0 (%arg2 = %arg1) : tensor<i1> (tensor<1xf32>) -> tensor<1xf32> {
//     ^bb0(%arg2: tensor<1xf32>):
//       tosa.yield %arg2 : tensor<1xf32>
//     } else {
//     ^bb0(%arg3: tensor<1xf32>):
//       %1 = tosa.variable_read @given : tensor<1xf32>
//       tosa.yield %1 : tensor<1xf32>
//     }
//     tosa.cond_if %arg0 : tensor<i1> -> () {
//       tosa.variable_write @given, %0 : tensor<1xf32>
//     } else {
//     }
//     %2 = tosa.while_loop (%arg4 = %arg0) : (tensor<i1>) -> tensor<i1> {
//       tosa.yield %arg4 : tensor<i1>
//     } do {
//     ^bb0(%arg5: tensor<i1>):
//       tosa.yield %arg5 : tensor<i1>
//     }
//     return
//   }
// }
