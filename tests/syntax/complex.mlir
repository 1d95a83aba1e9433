// RUN: opt

func.func @ops(%x: f32) {
  %0 = complex.constant [1.0 : f32, -2.0 : f32] : complex<f32>
  %1 = complex.create %x, %x : complex<f32>
  %2 = complex.re %0 : complex<f32>
  %3 = complex.im %0 : complex<f32>
  %4 = complex.abs %0 : complex<f32>
  %5 = complex.angle %0 : complex<f32>
  %6 = complex.neg %0 : complex<f32>
  %7 = complex.conj %0 : complex<f32>
  %8 = complex.sign %0 : complex<f32>
  %9 = complex.sqrt %0 : complex<f32>
  %10 = complex.rsqrt %0 : complex<f32>
  %11 = complex.exp %0 : complex<f32>
  %12 = complex.expm1 %0 : complex<f32>
  %13 = complex.log %0 : complex<f32>
  %14 = complex.log1p %0 : complex<f32>
  %15 = complex.sin %0 : complex<f32>
  %16 = complex.cos %0 : complex<f32>
  %17 = complex.tan %0 : complex<f32>
  %18 = complex.tanh %0 : complex<f32>
  %19 = complex.add %0, %1 : complex<f32>
  %20 = complex.sub %0, %1 : complex<f32>
  %21 = complex.mul %0, %1 fastmath<contract> : complex<f32>
  %22 = complex.div %0, %1 : complex<f32>
  %23 = complex.pow %0, %1 : complex<f32>
  %24 = complex.atan2 %0, %1 : complex<f32>
  %25 = complex.eq %0, %1 : complex<f32>
  %26 = complex.neq %0, %1 : complex<f32>
  return
}

// EXPECTED:
// module {
//   func.func @ops(%arg0: f32) {
//     %0 = complex.constant [1.0 : f32, -2.0 : f32] : complex<f32>
//     %1 = complex.create %arg0, %arg0 : complex<f32>
//     %2 = complex.re %0 : complex<f32>
//     %3 = complex.im %0 : complex<f32>
//     %4 = complex.abs %0 : complex<f32>
//     %5 = complex.angle %0 : complex<f32>
//     %6 = complex.neg %0 : complex<f32>
//     %7 = complex.conj %0 : complex<f32>
//     %8 = complex.sign %0 : complex<f32>
//     %9 = complex.sqrt %0 : complex<f32>
//     %10 = complex.rsqrt %0 : complex<f32>
//     %11 = complex.exp %0 : complex<f32>
//     %12 = complex.expm1 %0 : complex<f32>
//     %13 = complex.log %0 : complex<f32>
//     %14 = complex.log1p %0 : complex<f32>
//     %15 = complex.sin %0 : complex<f32>
//     %16 = complex.cos %0 : complex<f32>
//     %17 = complex.tan %0 : complex<f32>
//     %18 = complex.tanh %0 : complex<f32>
//     %19 = complex.add %0, %1 : complex<f32>
//     %20 = complex.sub %0, %1 : complex<f32>
//     %21 = complex.mul %0, %1 fastmath<contract> : complex<f32>
//     %22 = complex.div %0, %1 : complex<f32>
//     %23 = complex.pow %0, %1 : complex<f32>
//     %24 = complex.atan2 %0, %1 : complex<f32>
//     %25 = complex.eq %0, %1 : complex<f32>
//     %26 = complex.neq %0, %1 : complex<f32>
//     return
//   }
// }
