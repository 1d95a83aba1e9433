// RUN: opt
func.func @all(%x: f32, %a: i32, %t: tensor<?xf64>) {
  %0 = math.absf %x : f32
  %1 = math.ceil %x : f32
  %2 = math.floor %x : f32
  %3 = math.round %x : f32
  %4 = math.roundeven %x : f32
  %5 = math.trunc %x : f32
  %6 = math.sqrt %x : f32
  %7 = math.rsqrt %x : f32
  %8 = math.cbrt %x : f32
  %9 = math.exp %x : f32
  %10 = math.exp2 %x : f32
  %11 = math.expm1 %x : f32
  %12 = math.log %x : f32
  %13 = math.log2 %x : f32
  %14 = math.log10 %x : f32
  %15 = math.log1p %x : f32
  %16 = math.sin %x : f32
  %17 = math.cos %x : f32
  %18 = math.tan %x : f32
  %19 = math.asin %x : f32
  %20 = math.acos %x : f32
  %21 = math.atan %x : f32
  %22 = math.sinh %x : f32
  %23 = math.cosh %x : f32
  %24 = math.tanh %x : f32
  %25 = math.asinh %x : f32
  %26 = math.acosh %x : f32
  %27 = math.atanh %x : f32
  %28 = math.erf %x : f32
  %29 = math.erfc %x : f32
  %30 = math.isnan %x : f32
  %31 = math.isinf %x : f32
  %32 = math.isfinite %x : f32
  %33 = math.absi %a : i32
  %34 = math.ctlz %a : i32
  %35 = math.cttz %a : i32
  %36 = math.ctpop %a : i32
  %37 = math.copysign %t, %t : tensor<?xf64>
  %38 = math.powf %t, %t : tensor<?xf64>
  %39 = math.atan2 %t, %t : tensor<?xf64>
  %fused = math.fma %x, %x, %x fastmath<contract> : f32
  %power = math.fpowi %x, %a : f32, i32
  %whole = math.ipowi %a, %a : i32
  return
}

// EXPECTED:
// module {
//   func.func @all(%arg0: f32, %arg1: i32, %arg2: tensor<?xf64>) {
//     %0 = math.absf %arg0 : f32
//     %1 = math.ceil %arg0 : f32
//     %2 = math.floor %arg0 : f32
//     %3 = math.round %arg0 : f32
//     %4 = math.roundeven %arg0 : f32
//     %5 = math.trunc %arg0 : f32
//     %6 = math.sqrt %arg0 : f32
//     %7 = math.rsqrt %arg0 : f32
//     %8 = math.cbrt %arg0 : f32
//     %9 = math.exp %arg0 : f32
//     %10 = math.exp2 %arg0 : f32
//     %11 = math.expm1 %arg0 : f32
//     %12 = math.log %arg0 : f32
//     %13 = math.log2 %arg0 : f32
//     %14 = math.log10 %arg0 : f32
//     %15 = math.log1p %arg0 : f32
//     %16 = math.sin %arg0 : f32
//     %17 = math.cos %arg0 : f32
//     %18 = math.tan %arg0 : f32
//     %19 = math.asin %arg0 : f32
//     %20 = math.acos %arg0 : f32
//     %21 = math.atan %arg0 : f32
//     %22 = math.sinh %arg0 : f32
//     %23 = math.cosh %arg0 : f32
//     %24 = math.tanh %arg0 : f32
//     %25 = math.asinh %arg0 : f32
//     %26 = math.acosh %arg0 : f32
//     %27 = math.atanh %arg0 : f32
//     %28 = math.erf %arg0 : f32
//     %29 = math.erfc %arg0 : f32
//     %30 = math.isnan %arg0 : f32
//     %31 = math.isinf %arg0 : f32
//     %32 = math.isfinite %arg0 : f32
//     %33 = math.absi %arg1 : i32
//     %34 = math.ctlz %arg1 : i32
//     %35 = math.cttz %arg1 : i32
//     %36 = math.ctpop %arg1 : i32
//     %37 = math.copysign %arg2, %arg2 : tensor<?xf64>
//     %38 = math.powf %arg2, %arg2 : tensor<?xf64>
//     %39 = math.atan2 %arg2, %arg2 : tensor<?xf64>
//     %40 = math.fma %arg0, %arg0, %arg0 fastmath<contract> : f32
//     %41 = math.fpowi %arg0, %arg1 : f32, i32
//     %42 = math.ipowi %arg1, %arg1 : i32
//     return
//   }
// }
