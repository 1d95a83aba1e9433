// Every scalar op. The expected values are those of Python's integers and of NumPy, but a NaN is unequal in `.o` too.
// The barriers keep the ops for the interpreter; `compile/folding.rs` drops them, and so tests the folder.
vm.module @scalars {
  // CALL: arithmetic_f32
  vm.export @arithmetic_f32
  vm.func @arithmetic_f32() {
    %cf32_-2.5 = vm.const.f32 -2.5
    %cf32_2.5 = vm.const.f32 2.5
    %cf32_inf = vm.const.f32 0x7F800000
    %cf32_1.5 = vm.const.f32 1.5
    %cf32_0.25 = vm.const.f32 0.25
    %cf32_1.75 = vm.const.f32 1.75
    %cf32_-inf = vm.const.f32 0xFF800000
    %cf32_0.98279375 = vm.const.f32 0.98279375
    %cf32_-1.5707964 = vm.const.f32 -1.5707964
    %cf32_2.6011732 = vm.const.f32 2.6011732
    %cf32_-1.4711276 = vm.const.f32 -1.4711276
    %cf32_-2.0 = vm.const.f32 -2.0
    %cf32_1.0 = vm.const.f32 1.0
    %cf32_0.0707372 = vm.const.f32 0.0707372
    %cf32_6.0 = vm.const.f32 6.0
    %cf32_0.0 = vm.const.f32 0.0
    %cf32_0.96610516 = vm.const.f32 0.96610516
    %cf32_-1.0 = vm.const.f32 -1.0
    %cf32_4.481689 = vm.const.f32 4.481689
    %cf32_2.828427 = vm.const.f32 2.828427
    %cf32_3.481689 = vm.const.f32 3.481689
    %cf32_1.0e-20 = vm.const.f32 1.0e-20
    %cf32_-3.0 = vm.const.f32 -3.0
    %cf32_-3.5 = vm.const.f32 -3.5
    %cf32_0.4054651 = vm.const.f32 0.4054651
    %cf32_0.17609125 = vm.const.f32 0.17609125
    %cf32_0.91629076 = vm.const.f32 0.91629076
    %cf32_0.5849625 = vm.const.f32 0.5849625
    %cf32_-3.75 = vm.const.f32 -3.75
    %cf32_-1.5 = vm.const.f32 -1.5
    %cf32_0.36288738 = vm.const.f32 0.36288738
    %cf32_-0.5 = vm.const.f32 -0.5
    %cf32_2.0 = vm.const.f32 2.0
    %cf32_0.997495 = vm.const.f32 0.997495
    %cf32_0.5 = vm.const.f32 0.5
    %cf32_-1.25 = vm.const.f32 -1.25
    %cf32_0.90514827 = vm.const.f32 0.90514827
    %f32_-2.5 = vm.optimization_barrier %cf32_-2.5 : f32
    %f32_inf = vm.optimization_barrier %cf32_inf : f32
    %f32_1.5 = vm.optimization_barrier %cf32_1.5 : f32
    %f32_0.25 = vm.optimization_barrier %cf32_0.25 : f32
    %f32_-inf = vm.optimization_barrier %cf32_-inf : f32
    %f32_0.0 = vm.optimization_barrier %cf32_0.0 : f32
    %f32_1.0e-20 = vm.optimization_barrier %cf32_1.0e-20 : f32
    %f32_2.5 = vm.optimization_barrier %cf32_2.5 : f32
    %0 = vm.abs.f32 %f32_-2.5 : f32
    vm.check.eq %0, %cf32_2.5, "abs.f32 0" : f32
    %1 = vm.abs.f32 %f32_inf : f32
    vm.check.eq %1, %cf32_inf, "abs.f32 1" : f32
    %2 = vm.add.f32 %f32_1.5, %f32_0.25 : f32
    vm.check.eq %2, %cf32_1.75, "add.f32 2" : f32
    %3 = vm.add.f32 %f32_inf, %f32_-inf : f32
    %nan3 = vm.cmp.nan.f32 %3 : f32
    vm.check.nz %nan3, "add.f32 3" : i32
    %4 = vm.atan.f32 %f32_1.5 : f32
    vm.check.nearly_eq %4, %cf32_0.98279375, "atan.f32 4" : f32
    %5 = vm.atan.f32 %f32_-inf : f32
    vm.check.nearly_eq %5, %cf32_-1.5707964, "atan.f32 5" : f32
    %6 = vm.atan2.f32 %f32_1.5, %f32_-2.5 : f32
    vm.check.nearly_eq %6, %cf32_2.6011732, "atan2.f32 6" : f32
    %7 = vm.atan2.f32 %f32_-2.5, %f32_0.25 : f32
    vm.check.nearly_eq %7, %cf32_-1.4711276, "atan2.f32 7" : f32
    %8 = vm.ceil.f32 %f32_-2.5 : f32
    vm.check.eq %8, %cf32_-2.0, "ceil.f32 8" : f32
    %9 = vm.ceil.f32 %f32_0.25 : f32
    vm.check.eq %9, %cf32_1.0, "ceil.f32 9" : f32
    %10 = vm.cos.f32 %f32_1.5 : f32
    vm.check.nearly_eq %10, %cf32_0.0707372, "cos.f32 10" : f32
    %11 = vm.cos.f32 %f32_-inf : f32
    %nan11 = vm.cmp.nan.f32 %11 : f32
    vm.check.nz %nan11, "cos.f32 11" : i32
    %12 = vm.div.f32 %f32_1.5, %f32_0.25 : f32
    vm.check.eq %12, %cf32_6.0, "div.f32 12" : f32
    %13 = vm.div.f32 %f32_-2.5, %f32_0.0 : f32
    vm.check.eq %13, %cf32_-inf, "div.f32 13" : f32
    %14 = vm.div.f32 %f32_0.0, %f32_0.0 : f32
    %nan14 = vm.cmp.nan.f32 %14 : f32
    vm.check.nz %nan14, "div.f32 14" : i32
    %15 = vm.erf.f32 %f32_1.5 : f32
    vm.check.nearly_eq %15, %cf32_0.96610516, "erf.f32 15" : f32
    %16 = vm.erf.f32 %f32_-inf : f32
    vm.check.nearly_eq %16, %cf32_-1.0, "erf.f32 16" : f32
    %17 = vm.exp.f32 %f32_1.5 : f32
    vm.check.nearly_eq %17, %cf32_4.481689, "exp.f32 17" : f32
    %18 = vm.exp.f32 %f32_-inf : f32
    vm.check.nearly_eq %18, %cf32_0.0, "exp.f32 18" : f32
    %19 = vm.exp2.f32 %f32_1.5 : f32
    vm.check.nearly_eq %19, %cf32_2.828427, "exp2.f32 19" : f32
    %20 = vm.exp2.f32 %f32_-inf : f32
    vm.check.nearly_eq %20, %cf32_0.0, "exp2.f32 20" : f32
    %21 = vm.expm1.f32 %f32_1.5 : f32
    vm.check.nearly_eq %21, %cf32_3.481689, "expm1.f32 21" : f32
    %22 = vm.expm1.f32 %f32_1.0e-20 : f32
    vm.check.nearly_eq %22, %cf32_1.0e-20, "expm1.f32 22" : f32
    %23 = vm.floor.f32 %f32_-2.5 : f32
    vm.check.eq %23, %cf32_-3.0, "floor.f32 23" : f32
    %24 = vm.floor.f32 %f32_0.25 : f32
    vm.check.eq %24, %cf32_0.0, "floor.f32 24" : f32
    %25 = vm.fma.f32 %f32_1.5, %f32_-2.5, %f32_0.25 : f32
    vm.check.eq %25, %cf32_-3.5, "fma.f32 25" : f32
    %26 = vm.log.f32 %f32_1.5 : f32
    vm.check.nearly_eq %26, %cf32_0.4054651, "log.f32 26" : f32
    %27 = vm.log.f32 %f32_0.0 : f32
    vm.check.nearly_eq %27, %cf32_-inf, "log.f32 27" : f32
    %28 = vm.log10.f32 %f32_1.5 : f32
    vm.check.nearly_eq %28, %cf32_0.17609125, "log10.f32 28" : f32
    %29 = vm.log10.f32 %f32_0.0 : f32
    vm.check.nearly_eq %29, %cf32_-inf, "log10.f32 29" : f32
    %30 = vm.log1p.f32 %f32_1.5 : f32
    vm.check.nearly_eq %30, %cf32_0.91629076, "log1p.f32 30" : f32
    %31 = vm.log1p.f32 %f32_1.0e-20 : f32
    vm.check.nearly_eq %31, %cf32_1.0e-20, "log1p.f32 31" : f32
    %32 = vm.log2.f32 %f32_1.5 : f32
    vm.check.nearly_eq %32, %cf32_0.5849625, "log2.f32 32" : f32
    %33 = vm.log2.f32 %f32_0.0 : f32
    vm.check.nearly_eq %33, %cf32_-inf, "log2.f32 33" : f32
    %34 = vm.max.f32 %f32_1.5, %f32_-2.5 : f32
    vm.check.eq %34, %cf32_1.5, "max.f32 34" : f32
    %35 = vm.max.f32 %f32_-inf, %f32_1.5 : f32
    vm.check.eq %35, %cf32_1.5, "max.f32 35" : f32
    %36 = vm.min.f32 %f32_1.5, %f32_-2.5 : f32
    vm.check.eq %36, %cf32_-2.5, "min.f32 36" : f32
    %37 = vm.min.f32 %f32_-inf, %f32_1.5 : f32
    vm.check.eq %37, %cf32_-inf, "min.f32 37" : f32
    %38 = vm.mul.f32 %f32_1.5, %f32_-2.5 : f32
    vm.check.eq %38, %cf32_-3.75, "mul.f32 38" : f32
    %39 = vm.mul.f32 %f32_inf, %f32_0.0 : f32
    %nan39 = vm.cmp.nan.f32 %39 : f32
    vm.check.nz %nan39, "mul.f32 39" : i32
    %40 = vm.neg.f32 %f32_1.5 : f32
    vm.check.eq %40, %cf32_-1.5, "neg.f32 40" : f32
    %41 = vm.neg.f32 %f32_-inf : f32
    vm.check.eq %41, %cf32_inf, "neg.f32 41" : f32
    %42 = vm.pow.f32 %f32_1.5, %f32_-2.5 : f32
    vm.check.nearly_eq %42, %cf32_0.36288738, "pow.f32 42" : f32
    %43 = vm.pow.f32 %f32_-2.5, %f32_0.25 : f32
    %nan43 = vm.cmp.nan.f32 %43 : f32
    vm.check.nz %nan43, "pow.f32 43" : i32
    %44 = vm.rem.f32 %f32_2.5, %f32_1.5 : f32
    vm.check.eq %44, %cf32_-0.5, "rem.f32 44" : f32
    %45 = vm.rem.f32 %f32_1.5, %f32_0.0 : f32
    %nan45 = vm.cmp.nan.f32 %45 : f32
    vm.check.nz %nan45, "rem.f32 45" : i32
    %46 = vm.round.f32 %f32_-2.5 : f32
    vm.check.eq %46, %cf32_-3.0, "round.f32 46" : f32
    %47 = vm.round.f32 %f32_1.5 : f32
    vm.check.eq %47, %cf32_2.0, "round.f32 47" : f32
    %48 = vm.round.f32 %f32_0.25 : f32
    vm.check.eq %48, %cf32_0.0, "round.f32 48" : f32
    %49 = vm.round.f32.even %f32_-2.5 : f32
    vm.check.eq %49, %cf32_-2.0, "round.f32.even 49" : f32
    %50 = vm.round.f32.even %f32_1.5 : f32
    vm.check.eq %50, %cf32_2.0, "round.f32.even 50" : f32
    %51 = vm.round.f32.even %f32_0.25 : f32
    vm.check.eq %51, %cf32_0.0, "round.f32.even 51" : f32
    %52 = vm.rsqrt.f32 %f32_0.25 : f32
    vm.check.eq %52, %cf32_2.0, "rsqrt.f32 52" : f32
    %53 = vm.rsqrt.f32 %f32_0.0 : f32
    vm.check.eq %53, %cf32_inf, "rsqrt.f32 53" : f32
    %54 = vm.sin.f32 %f32_1.5 : f32
    vm.check.nearly_eq %54, %cf32_0.997495, "sin.f32 54" : f32
    %55 = vm.sin.f32 %f32_-inf : f32
    %nan55 = vm.cmp.nan.f32 %55 : f32
    vm.check.nz %nan55, "sin.f32 55" : i32
    %56 = vm.sqrt.f32 %f32_0.25 : f32
    vm.check.eq %56, %cf32_0.5, "sqrt.f32 56" : f32
    %57 = vm.sqrt.f32 %f32_-2.5 : f32
    %nan57 = vm.cmp.nan.f32 %57 : f32
    vm.check.nz %nan57, "sqrt.f32 57" : i32
    %58 = vm.sub.f32 %f32_0.25, %f32_1.5 : f32
    vm.check.eq %58, %cf32_-1.25, "sub.f32 58" : f32
    %59 = vm.sub.f32 %f32_inf, %f32_inf : f32
    %nan59 = vm.cmp.nan.f32 %59 : f32
    vm.check.nz %nan59, "sub.f32 59" : i32
    %60 = vm.tanh.f32 %f32_1.5 : f32
    vm.check.nearly_eq %60, %cf32_0.90514827, "tanh.f32 60" : f32
    %61 = vm.tanh.f32 %f32_-inf : f32
    vm.check.nearly_eq %61, %cf32_-1.0, "tanh.f32 61" : f32
    vm.return
  }

  // CALL: arithmetic_f64
  vm.export @arithmetic_f64
  vm.func @arithmetic_f64() {
    %cf64_-2.5 = vm.const.f64 -2.5
    %cf64_2.5 = vm.const.f64 2.5
    %cf64_inf = vm.const.f64 0x7FF0000000000000
    %cf64_1.5 = vm.const.f64 1.5
    %cf64_0.25 = vm.const.f64 0.25
    %cf64_1.75 = vm.const.f64 1.75
    %cf64_-inf = vm.const.f64 0xFFF0000000000000
    %cf64_0.982793723247329 = vm.const.f64 0.982793723247329
    %cf64_-1.5707963267948966 = vm.const.f64 -1.5707963267948966
    %cf64_2.601173153319209 = vm.const.f64 2.601173153319209
    %cf64_-1.4711276743037347 = vm.const.f64 -1.4711276743037347
    %cf64_-2.0 = vm.const.f64 -2.0
    %cf64_1.0 = vm.const.f64 1.0
    %cf64_0.0707372016677029 = vm.const.f64 0.0707372016677029
    %cf64_6.0 = vm.const.f64 6.0
    %cf64_0.0 = vm.const.f64 0.0
    %cf64_0.9661051464753108 = vm.const.f64 0.9661051464753108
    %cf64_-1.0 = vm.const.f64 -1.0
    %cf64_4.4816890703380645 = vm.const.f64 4.4816890703380645
    %cf64_2.8284271247461903 = vm.const.f64 2.8284271247461903
    %cf64_3.481689070338065 = vm.const.f64 3.481689070338065
    %cf64_1.0e-20 = vm.const.f64 1.0e-20
    %cf64_-3.0 = vm.const.f64 -3.0
    %cf64_-3.5 = vm.const.f64 -3.5
    %cf64_0.4054651081081644 = vm.const.f64 0.4054651081081644
    %cf64_0.17609125905568124 = vm.const.f64 0.17609125905568124
    %cf64_0.9162907318741551 = vm.const.f64 0.9162907318741551
    %cf64_0.5849625007211562 = vm.const.f64 0.5849625007211562
    %cf64_-3.75 = vm.const.f64 -3.75
    %cf64_-1.5 = vm.const.f64 -1.5
    %cf64_0.36288736930121157 = vm.const.f64 0.36288736930121157
    %cf64_-0.5 = vm.const.f64 -0.5
    %cf64_2.0 = vm.const.f64 2.0
    %cf64_0.9974949866040544 = vm.const.f64 0.9974949866040544
    %cf64_0.5 = vm.const.f64 0.5
    %cf64_-1.25 = vm.const.f64 -1.25
    %cf64_0.9051482536448665 = vm.const.f64 0.9051482536448665
    %f64_-2.5 = vm.optimization_barrier %cf64_-2.5 : f64
    %f64_inf = vm.optimization_barrier %cf64_inf : f64
    %f64_1.5 = vm.optimization_barrier %cf64_1.5 : f64
    %f64_0.25 = vm.optimization_barrier %cf64_0.25 : f64
    %f64_-inf = vm.optimization_barrier %cf64_-inf : f64
    %f64_0.0 = vm.optimization_barrier %cf64_0.0 : f64
    %f64_1.0e-20 = vm.optimization_barrier %cf64_1.0e-20 : f64
    %f64_2.5 = vm.optimization_barrier %cf64_2.5 : f64
    %0 = vm.abs.f64 %f64_-2.5 : f64
    vm.check.eq %0, %cf64_2.5, "abs.f64 0" : f64
    %1 = vm.abs.f64 %f64_inf : f64
    vm.check.eq %1, %cf64_inf, "abs.f64 1" : f64
    %2 = vm.add.f64 %f64_1.5, %f64_0.25 : f64
    vm.check.eq %2, %cf64_1.75, "add.f64 2" : f64
    %3 = vm.add.f64 %f64_inf, %f64_-inf : f64
    %nan3 = vm.cmp.nan.f64 %3 : f64
    vm.check.nz %nan3, "add.f64 3" : i32
    %4 = vm.atan.f64 %f64_1.5 : f64
    vm.check.nearly_eq %4, %cf64_0.982793723247329, "atan.f64 4" : f64
    %5 = vm.atan.f64 %f64_-inf : f64
    vm.check.nearly_eq %5, %cf64_-1.5707963267948966, "atan.f64 5" : f64
    %6 = vm.atan2.f64 %f64_1.5, %f64_-2.5 : f64
    vm.check.nearly_eq %6, %cf64_2.601173153319209, "atan2.f64 6" : f64
    %7 = vm.atan2.f64 %f64_-2.5, %f64_0.25 : f64
    vm.check.nearly_eq %7, %cf64_-1.4711276743037347, "atan2.f64 7" : f64
    %8 = vm.ceil.f64 %f64_-2.5 : f64
    vm.check.eq %8, %cf64_-2.0, "ceil.f64 8" : f64
    %9 = vm.ceil.f64 %f64_0.25 : f64
    vm.check.eq %9, %cf64_1.0, "ceil.f64 9" : f64
    %10 = vm.cos.f64 %f64_1.5 : f64
    vm.check.nearly_eq %10, %cf64_0.0707372016677029, "cos.f64 10" : f64
    %11 = vm.cos.f64 %f64_-inf : f64
    %nan11 = vm.cmp.nan.f64 %11 : f64
    vm.check.nz %nan11, "cos.f64 11" : i32
    %12 = vm.div.f64 %f64_1.5, %f64_0.25 : f64
    vm.check.eq %12, %cf64_6.0, "div.f64 12" : f64
    %13 = vm.div.f64 %f64_-2.5, %f64_0.0 : f64
    vm.check.eq %13, %cf64_-inf, "div.f64 13" : f64
    %14 = vm.div.f64 %f64_0.0, %f64_0.0 : f64
    %nan14 = vm.cmp.nan.f64 %14 : f64
    vm.check.nz %nan14, "div.f64 14" : i32
    %15 = vm.erf.f64 %f64_1.5 : f64
    vm.check.nearly_eq %15, %cf64_0.9661051464753108, "erf.f64 15" : f64
    %16 = vm.erf.f64 %f64_-inf : f64
    vm.check.nearly_eq %16, %cf64_-1.0, "erf.f64 16" : f64
    %17 = vm.exp.f64 %f64_1.5 : f64
    vm.check.nearly_eq %17, %cf64_4.4816890703380645, "exp.f64 17" : f64
    %18 = vm.exp.f64 %f64_-inf : f64
    vm.check.nearly_eq %18, %cf64_0.0, "exp.f64 18" : f64
    %19 = vm.exp2.f64 %f64_1.5 : f64
    vm.check.nearly_eq %19, %cf64_2.8284271247461903, "exp2.f64 19" : f64
    %20 = vm.exp2.f64 %f64_-inf : f64
    vm.check.nearly_eq %20, %cf64_0.0, "exp2.f64 20" : f64
    %21 = vm.expm1.f64 %f64_1.5 : f64
    vm.check.nearly_eq %21, %cf64_3.481689070338065, "expm1.f64 21" : f64
    %22 = vm.expm1.f64 %f64_1.0e-20 : f64
    vm.check.nearly_eq %22, %cf64_1.0e-20, "expm1.f64 22" : f64
    %23 = vm.floor.f64 %f64_-2.5 : f64
    vm.check.eq %23, %cf64_-3.0, "floor.f64 23" : f64
    %24 = vm.floor.f64 %f64_0.25 : f64
    vm.check.eq %24, %cf64_0.0, "floor.f64 24" : f64
    %25 = vm.fma.f64 %f64_1.5, %f64_-2.5, %f64_0.25 : f64
    vm.check.eq %25, %cf64_-3.5, "fma.f64 25" : f64
    %26 = vm.log.f64 %f64_1.5 : f64
    vm.check.nearly_eq %26, %cf64_0.4054651081081644, "log.f64 26" : f64
    %27 = vm.log.f64 %f64_0.0 : f64
    vm.check.nearly_eq %27, %cf64_-inf, "log.f64 27" : f64
    %28 = vm.log10.f64 %f64_1.5 : f64
    vm.check.nearly_eq %28, %cf64_0.17609125905568124, "log10.f64 28" : f64
    %29 = vm.log10.f64 %f64_0.0 : f64
    vm.check.nearly_eq %29, %cf64_-inf, "log10.f64 29" : f64
    %30 = vm.log1p.f64 %f64_1.5 : f64
    vm.check.nearly_eq %30, %cf64_0.9162907318741551, "log1p.f64 30" : f64
    %31 = vm.log1p.f64 %f64_1.0e-20 : f64
    vm.check.nearly_eq %31, %cf64_1.0e-20, "log1p.f64 31" : f64
    %32 = vm.log2.f64 %f64_1.5 : f64
    vm.check.nearly_eq %32, %cf64_0.5849625007211562, "log2.f64 32" : f64
    %33 = vm.log2.f64 %f64_0.0 : f64
    vm.check.nearly_eq %33, %cf64_-inf, "log2.f64 33" : f64
    %34 = vm.max.f64 %f64_1.5, %f64_-2.5 : f64
    vm.check.eq %34, %cf64_1.5, "max.f64 34" : f64
    %35 = vm.max.f64 %f64_-inf, %f64_1.5 : f64
    vm.check.eq %35, %cf64_1.5, "max.f64 35" : f64
    %36 = vm.min.f64 %f64_1.5, %f64_-2.5 : f64
    vm.check.eq %36, %cf64_-2.5, "min.f64 36" : f64
    %37 = vm.min.f64 %f64_-inf, %f64_1.5 : f64
    vm.check.eq %37, %cf64_-inf, "min.f64 37" : f64
    %38 = vm.mul.f64 %f64_1.5, %f64_-2.5 : f64
    vm.check.eq %38, %cf64_-3.75, "mul.f64 38" : f64
    %39 = vm.mul.f64 %f64_inf, %f64_0.0 : f64
    %nan39 = vm.cmp.nan.f64 %39 : f64
    vm.check.nz %nan39, "mul.f64 39" : i32
    %40 = vm.neg.f64 %f64_1.5 : f64
    vm.check.eq %40, %cf64_-1.5, "neg.f64 40" : f64
    %41 = vm.neg.f64 %f64_-inf : f64
    vm.check.eq %41, %cf64_inf, "neg.f64 41" : f64
    %42 = vm.pow.f64 %f64_1.5, %f64_-2.5 : f64
    vm.check.nearly_eq %42, %cf64_0.36288736930121157, "pow.f64 42" : f64
    %43 = vm.pow.f64 %f64_-2.5, %f64_0.25 : f64
    %nan43 = vm.cmp.nan.f64 %43 : f64
    vm.check.nz %nan43, "pow.f64 43" : i32
    %44 = vm.rem.f64 %f64_2.5, %f64_1.5 : f64
    vm.check.eq %44, %cf64_-0.5, "rem.f64 44" : f64
    %45 = vm.rem.f64 %f64_1.5, %f64_0.0 : f64
    %nan45 = vm.cmp.nan.f64 %45 : f64
    vm.check.nz %nan45, "rem.f64 45" : i32
    %46 = vm.round.f64 %f64_-2.5 : f64
    vm.check.eq %46, %cf64_-3.0, "round.f64 46" : f64
    %47 = vm.round.f64 %f64_1.5 : f64
    vm.check.eq %47, %cf64_2.0, "round.f64 47" : f64
    %48 = vm.round.f64 %f64_0.25 : f64
    vm.check.eq %48, %cf64_0.0, "round.f64 48" : f64
    %49 = vm.round.f64.even %f64_-2.5 : f64
    vm.check.eq %49, %cf64_-2.0, "round.f64.even 49" : f64
    %50 = vm.round.f64.even %f64_1.5 : f64
    vm.check.eq %50, %cf64_2.0, "round.f64.even 50" : f64
    %51 = vm.round.f64.even %f64_0.25 : f64
    vm.check.eq %51, %cf64_0.0, "round.f64.even 51" : f64
    %52 = vm.rsqrt.f64 %f64_0.25 : f64
    vm.check.eq %52, %cf64_2.0, "rsqrt.f64 52" : f64
    %53 = vm.rsqrt.f64 %f64_0.0 : f64
    vm.check.eq %53, %cf64_inf, "rsqrt.f64 53" : f64
    %54 = vm.sin.f64 %f64_1.5 : f64
    vm.check.nearly_eq %54, %cf64_0.9974949866040544, "sin.f64 54" : f64
    %55 = vm.sin.f64 %f64_-inf : f64
    %nan55 = vm.cmp.nan.f64 %55 : f64
    vm.check.nz %nan55, "sin.f64 55" : i32
    %56 = vm.sqrt.f64 %f64_0.25 : f64
    vm.check.eq %56, %cf64_0.5, "sqrt.f64 56" : f64
    %57 = vm.sqrt.f64 %f64_-2.5 : f64
    %nan57 = vm.cmp.nan.f64 %57 : f64
    vm.check.nz %nan57, "sqrt.f64 57" : i32
    %58 = vm.sub.f64 %f64_0.25, %f64_1.5 : f64
    vm.check.eq %58, %cf64_-1.25, "sub.f64 58" : f64
    %59 = vm.sub.f64 %f64_inf, %f64_inf : f64
    %nan59 = vm.cmp.nan.f64 %59 : f64
    vm.check.nz %nan59, "sub.f64 59" : i32
    %60 = vm.tanh.f64 %f64_1.5 : f64
    vm.check.nearly_eq %60, %cf64_0.9051482536448665, "tanh.f64 60" : f64
    %61 = vm.tanh.f64 %f64_-inf : f64
    vm.check.nearly_eq %61, %cf64_-1.0, "tanh.f64 61" : f64
    vm.return
  }

  // CALL: arithmetic_i32
  vm.export @arithmetic_i32
  vm.func @arithmetic_i32() {
    %ci32_-7 = vm.const.i32 -7
    %ci32_7 = vm.const.i32 7
    %ci32_max = vm.const.i32 2147483647
    %ci32_min = vm.const.i32 -2147483648
    %ci32_1 = vm.const.i32 1
    %ci32_2 = vm.const.i32 2
    %ci32_-5 = vm.const.i32 -5
    %ci32_2147483641 = vm.const.i32 2147483641
    %ci32_0 = vm.const.i32 0
    %ci32_32 = vm.const.i32 32
    %ci32_30 = vm.const.i32 30
    %ci32_-3 = vm.const.i32 -3
    %ci32_-1 = vm.const.i32 -1
    %ci32_2147483644 = vm.const.i32 2147483644
    %ci32_-9 = vm.const.i32 -9
    %ci32_-2 = vm.const.i32 -2
    %ci32_49 = vm.const.i32 49
    %ci32_31 = vm.const.i32 31
    %ci32_33 = vm.const.i32 33
    %ci32_-14 = vm.const.i32 -14
    %ci32_-4 = vm.const.i32 -4
    %ci32_9 = vm.const.i32 9
    %ci32_-2147483642 = vm.const.i32 -2147483642
    %i32_-7 = vm.optimization_barrier %ci32_-7 : i32
    %i32_max = vm.optimization_barrier %ci32_max : i32
    %i32_min = vm.optimization_barrier %ci32_min : i32
    %i32_1 = vm.optimization_barrier %ci32_1 : i32
    %i32_2 = vm.optimization_barrier %ci32_2 : i32
    %i32_0 = vm.optimization_barrier %ci32_0 : i32
    %i32_31 = vm.optimization_barrier %ci32_31 : i32
    %i32_33 = vm.optimization_barrier %ci32_33 : i32
    %0 = vm.abs.i32 %i32_-7 : i32
    vm.check.eq %0, %ci32_7, "abs.i32 0" : i32
    %1 = vm.abs.i32 %i32_max : i32
    vm.check.eq %1, %ci32_max, "abs.i32 1" : i32
    %2 = vm.abs.i32 %i32_min : i32
    vm.check.eq %2, %ci32_min, "abs.i32 2" : i32
    %3 = vm.add.i32 %i32_max, %i32_1 : i32
    vm.check.eq %3, %ci32_min, "add.i32 3" : i32
    %4 = vm.add.i32 %i32_-7, %i32_2 : i32
    vm.check.eq %4, %ci32_-5, "add.i32 4" : i32
    %5 = vm.and.i32 %i32_-7, %i32_max : i32
    vm.check.eq %5, %ci32_2147483641, "and.i32 5" : i32
    %6 = vm.ctlz.i32 %i32_0 : i32
    vm.check.eq %6, %ci32_32, "ctlz.i32 6" : i32
    %7 = vm.ctlz.i32 %i32_2 : i32
    vm.check.eq %7, %ci32_30, "ctlz.i32 7" : i32
    %8 = vm.ctlz.i32 %i32_min : i32
    vm.check.eq %8, %ci32_0, "ctlz.i32 8" : i32
    %9 = vm.div.i32.s %i32_-7, %i32_2 : i32
    vm.check.eq %9, %ci32_-3, "div.i32.s 9" : i32
    %10 = vm.div.i32.s %i32_min, %i32_max : i32
    vm.check.eq %10, %ci32_-1, "div.i32.s 10" : i32
    %11 = vm.div.i32.u %i32_-7, %i32_2 : i32
    vm.check.eq %11, %ci32_2147483644, "div.i32.u 11" : i32
    %12 = vm.div.i32.u %i32_min, %i32_max : i32
    vm.check.eq %12, %ci32_1, "div.i32.u 12" : i32
    %13 = vm.fma.i32 %i32_max, %i32_2, %i32_-7 : i32
    vm.check.eq %13, %ci32_-9, "fma.i32 13" : i32
    %14 = vm.max.i32.s %i32_-7, %i32_2 : i32
    vm.check.eq %14, %ci32_2, "max.i32.s 14" : i32
    %15 = vm.max.i32.s %i32_max, %i32_min : i32
    vm.check.eq %15, %ci32_max, "max.i32.s 15" : i32
    %16 = vm.max.i32.u %i32_-7, %i32_2 : i32
    vm.check.eq %16, %ci32_-7, "max.i32.u 16" : i32
    %17 = vm.max.i32.u %i32_max, %i32_min : i32
    vm.check.eq %17, %ci32_min, "max.i32.u 17" : i32
    %18 = vm.min.i32.s %i32_-7, %i32_2 : i32
    vm.check.eq %18, %ci32_-7, "min.i32.s 18" : i32
    %19 = vm.min.i32.s %i32_max, %i32_min : i32
    vm.check.eq %19, %ci32_min, "min.i32.s 19" : i32
    %20 = vm.min.i32.u %i32_-7, %i32_2 : i32
    vm.check.eq %20, %ci32_2, "min.i32.u 20" : i32
    %21 = vm.min.i32.u %i32_max, %i32_min : i32
    vm.check.eq %21, %ci32_max, "min.i32.u 21" : i32
    %22 = vm.mul.i32 %i32_max, %i32_2 : i32
    vm.check.eq %22, %ci32_-2, "mul.i32 22" : i32
    %23 = vm.mul.i32 %i32_-7, %i32_-7 : i32
    vm.check.eq %23, %ci32_49, "mul.i32 23" : i32
    %24 = vm.not.i32 %i32_min : i32
    vm.check.eq %24, %ci32_max, "not.i32 24" : i32
    %25 = vm.not.i32 %i32_0 : i32
    vm.check.eq %25, %ci32_-1, "not.i32 25" : i32
    %26 = vm.or.i32 %i32_-7, %i32_max : i32
    vm.check.eq %26, %ci32_-1, "or.i32 26" : i32
    %27 = vm.rem.i32.s %i32_-7, %i32_2 : i32
    vm.check.eq %27, %ci32_-1, "rem.i32.s 27" : i32
    %28 = vm.rem.i32.s %i32_max, %i32_-7 : i32
    vm.check.eq %28, %ci32_1, "rem.i32.s 28" : i32
    %29 = vm.rem.i32.u %i32_-7, %i32_2 : i32
    vm.check.eq %29, %ci32_1, "rem.i32.u 29" : i32
    %30 = vm.rem.i32.u %i32_max, %i32_-7 : i32
    vm.check.eq %30, %ci32_max, "rem.i32.u 30" : i32
    %31 = vm.shl.i32 %i32_1, %i32_31 : i32
    vm.check.eq %31, %ci32_min, "shl.i32 31" : i32
    %32 = vm.shl.i32 %i32_-7, %i32_33 : i32
    vm.check.eq %32, %ci32_-14, "shl.i32 32" : i32
    %33 = vm.shr.i32.s %i32_min, %i32_31 : i32
    vm.check.eq %33, %ci32_-1, "shr.i32.s 33" : i32
    %34 = vm.shr.i32.s %i32_-7, %i32_33 : i32
    vm.check.eq %34, %ci32_-4, "shr.i32.s 34" : i32
    %35 = vm.shr.i32.u %i32_min, %i32_31 : i32
    vm.check.eq %35, %ci32_1, "shr.i32.u 35" : i32
    %36 = vm.shr.i32.u %i32_-7, %i32_33 : i32
    vm.check.eq %36, %ci32_2147483644, "shr.i32.u 36" : i32
    %37 = vm.sub.i32 %i32_min, %i32_1 : i32
    vm.check.eq %37, %ci32_max, "sub.i32 37" : i32
    %38 = vm.sub.i32 %i32_2, %i32_-7 : i32
    vm.check.eq %38, %ci32_9, "sub.i32 38" : i32
    %39 = vm.xor.i32 %i32_-7, %i32_max : i32
    vm.check.eq %39, %ci32_-2147483642, "xor.i32 39" : i32
    vm.return
  }

  // CALL: arithmetic_i64
  vm.export @arithmetic_i64
  vm.func @arithmetic_i64() {
    %ci64_-7 = vm.const.i64 -7
    %ci64_7 = vm.const.i64 7
    %ci64_max = vm.const.i64 9223372036854775807
    %ci64_min = vm.const.i64 -9223372036854775808
    %ci64_1 = vm.const.i64 1
    %ci64_2 = vm.const.i64 2
    %ci64_-5 = vm.const.i64 -5
    %ci64_9223372036854775801 = vm.const.i64 9223372036854775801
    %ci64_0 = vm.const.i64 0
    %ci64_64 = vm.const.i64 64
    %ci64_62 = vm.const.i64 62
    %ci64_-3 = vm.const.i64 -3
    %ci64_-1 = vm.const.i64 -1
    %ci64_9223372036854775804 = vm.const.i64 9223372036854775804
    %ci64_-9 = vm.const.i64 -9
    %ci64_-2 = vm.const.i64 -2
    %ci64_49 = vm.const.i64 49
    %ci32_63 = vm.const.i32 63
    %ci32_65 = vm.const.i32 65
    %ci64_-14 = vm.const.i64 -14
    %ci64_-4 = vm.const.i64 -4
    %ci64_9 = vm.const.i64 9
    %ci64_-9223372036854775802 = vm.const.i64 -9223372036854775802
    %i64_-7 = vm.optimization_barrier %ci64_-7 : i64
    %i64_max = vm.optimization_barrier %ci64_max : i64
    %i64_min = vm.optimization_barrier %ci64_min : i64
    %i64_1 = vm.optimization_barrier %ci64_1 : i64
    %i64_2 = vm.optimization_barrier %ci64_2 : i64
    %i64_0 = vm.optimization_barrier %ci64_0 : i64
    %i32_63 = vm.optimization_barrier %ci32_63 : i32
    %i32_65 = vm.optimization_barrier %ci32_65 : i32
    %0 = vm.abs.i64 %i64_-7 : i64
    vm.check.eq %0, %ci64_7, "abs.i64 0" : i64
    %1 = vm.abs.i64 %i64_max : i64
    vm.check.eq %1, %ci64_max, "abs.i64 1" : i64
    %2 = vm.abs.i64 %i64_min : i64
    vm.check.eq %2, %ci64_min, "abs.i64 2" : i64
    %3 = vm.add.i64 %i64_max, %i64_1 : i64
    vm.check.eq %3, %ci64_min, "add.i64 3" : i64
    %4 = vm.add.i64 %i64_-7, %i64_2 : i64
    vm.check.eq %4, %ci64_-5, "add.i64 4" : i64
    %5 = vm.and.i64 %i64_-7, %i64_max : i64
    vm.check.eq %5, %ci64_9223372036854775801, "and.i64 5" : i64
    %6 = vm.ctlz.i64 %i64_0 : i64
    vm.check.eq %6, %ci64_64, "ctlz.i64 6" : i64
    %7 = vm.ctlz.i64 %i64_2 : i64
    vm.check.eq %7, %ci64_62, "ctlz.i64 7" : i64
    %8 = vm.ctlz.i64 %i64_min : i64
    vm.check.eq %8, %ci64_0, "ctlz.i64 8" : i64
    %9 = vm.div.i64.s %i64_-7, %i64_2 : i64
    vm.check.eq %9, %ci64_-3, "div.i64.s 9" : i64
    %10 = vm.div.i64.s %i64_min, %i64_max : i64
    vm.check.eq %10, %ci64_-1, "div.i64.s 10" : i64
    %11 = vm.div.i64.u %i64_-7, %i64_2 : i64
    vm.check.eq %11, %ci64_9223372036854775804, "div.i64.u 11" : i64
    %12 = vm.div.i64.u %i64_min, %i64_max : i64
    vm.check.eq %12, %ci64_1, "div.i64.u 12" : i64
    %13 = vm.fma.i64 %i64_max, %i64_2, %i64_-7 : i64
    vm.check.eq %13, %ci64_-9, "fma.i64 13" : i64
    %14 = vm.max.i64.s %i64_-7, %i64_2 : i64
    vm.check.eq %14, %ci64_2, "max.i64.s 14" : i64
    %15 = vm.max.i64.s %i64_max, %i64_min : i64
    vm.check.eq %15, %ci64_max, "max.i64.s 15" : i64
    %16 = vm.max.i64.u %i64_-7, %i64_2 : i64
    vm.check.eq %16, %ci64_-7, "max.i64.u 16" : i64
    %17 = vm.max.i64.u %i64_max, %i64_min : i64
    vm.check.eq %17, %ci64_min, "max.i64.u 17" : i64
    %18 = vm.min.i64.s %i64_-7, %i64_2 : i64
    vm.check.eq %18, %ci64_-7, "min.i64.s 18" : i64
    %19 = vm.min.i64.s %i64_max, %i64_min : i64
    vm.check.eq %19, %ci64_min, "min.i64.s 19" : i64
    %20 = vm.min.i64.u %i64_-7, %i64_2 : i64
    vm.check.eq %20, %ci64_2, "min.i64.u 20" : i64
    %21 = vm.min.i64.u %i64_max, %i64_min : i64
    vm.check.eq %21, %ci64_max, "min.i64.u 21" : i64
    %22 = vm.mul.i64 %i64_max, %i64_2 : i64
    vm.check.eq %22, %ci64_-2, "mul.i64 22" : i64
    %23 = vm.mul.i64 %i64_-7, %i64_-7 : i64
    vm.check.eq %23, %ci64_49, "mul.i64 23" : i64
    %24 = vm.not.i64 %i64_min : i64
    vm.check.eq %24, %ci64_max, "not.i64 24" : i64
    %25 = vm.not.i64 %i64_0 : i64
    vm.check.eq %25, %ci64_-1, "not.i64 25" : i64
    %26 = vm.or.i64 %i64_-7, %i64_max : i64
    vm.check.eq %26, %ci64_-1, "or.i64 26" : i64
    %27 = vm.rem.i64.s %i64_-7, %i64_2 : i64
    vm.check.eq %27, %ci64_-1, "rem.i64.s 27" : i64
    %28 = vm.rem.i64.s %i64_max, %i64_-7 : i64
    vm.check.eq %28, %ci64_0, "rem.i64.s 28" : i64
    %29 = vm.rem.i64.u %i64_-7, %i64_2 : i64
    vm.check.eq %29, %ci64_1, "rem.i64.u 29" : i64
    %30 = vm.rem.i64.u %i64_max, %i64_-7 : i64
    vm.check.eq %30, %ci64_max, "rem.i64.u 30" : i64
    %31 = vm.shl.i64 %i64_1, %i32_63 : i64
    vm.check.eq %31, %ci64_min, "shl.i64 31" : i64
    %32 = vm.shl.i64 %i64_-7, %i32_65 : i64
    vm.check.eq %32, %ci64_-14, "shl.i64 32" : i64
    %33 = vm.shr.i64.s %i64_min, %i32_63 : i64
    vm.check.eq %33, %ci64_-1, "shr.i64.s 33" : i64
    %34 = vm.shr.i64.s %i64_-7, %i32_65 : i64
    vm.check.eq %34, %ci64_-4, "shr.i64.s 34" : i64
    %35 = vm.shr.i64.u %i64_min, %i32_63 : i64
    vm.check.eq %35, %ci64_1, "shr.i64.u 35" : i64
    %36 = vm.shr.i64.u %i64_-7, %i32_65 : i64
    vm.check.eq %36, %ci64_9223372036854775804, "shr.i64.u 36" : i64
    %37 = vm.sub.i64 %i64_min, %i64_1 : i64
    vm.check.eq %37, %ci64_max, "sub.i64 37" : i64
    %38 = vm.sub.i64 %i64_2, %i64_-7 : i64
    vm.check.eq %38, %ci64_9, "sub.i64 38" : i64
    %39 = vm.xor.i64 %i64_-7, %i64_max : i64
    vm.check.eq %39, %ci64_-9223372036854775802, "xor.i64 39" : i64
    vm.return
  }

  // CALL: comparisons_f32
  vm.export @comparisons_f32
  vm.func @comparisons_f32() {
    %cf32_1.0 = vm.const.f32 1.0
    %cf32_1.0000118 = vm.const.f32 1.0000118
    %ci32_1 = vm.const.i32 1
    %cf32_1.0000119 = vm.const.f32 1.0000119
    %ci32_0 = vm.const.i32 0
    %cf32_0.0 = vm.const.f32 0.0
    %cf32_-0.0 = vm.const.f32 -0.0
    %cf32_-1.0 = vm.const.f32 -1.0
    %cf32_inf = vm.const.f32 0x7F800000
    %cf32_nan = vm.const.f32 0x7FC00000
    %f32_1.0 = vm.optimization_barrier %cf32_1.0 : f32
    %f32_1.0000118 = vm.optimization_barrier %cf32_1.0000118 : f32
    %f32_1.0000119 = vm.optimization_barrier %cf32_1.0000119 : f32
    %f32_0.0 = vm.optimization_barrier %cf32_0.0 : f32
    %f32_-0.0 = vm.optimization_barrier %cf32_-0.0 : f32
    %f32_-1.0 = vm.optimization_barrier %cf32_-1.0 : f32
    %f32_inf = vm.optimization_barrier %cf32_inf : f32
    %f32_nan = vm.optimization_barrier %cf32_nan : f32
    %0 = vm.cmp.eq.f32.near %f32_1.0, %f32_1.0000118 : f32
    vm.check.eq %0, %ci32_1, "cmp.eq.f32.near 0" : i32
    %1 = vm.cmp.eq.f32.near %f32_1.0000119, %f32_1.0 : f32
    vm.check.eq %1, %ci32_0, "cmp.eq.f32.near 1" : i32
    %2 = vm.cmp.eq.f32.near %f32_0.0, %f32_-0.0 : f32
    vm.check.eq %2, %ci32_1, "cmp.eq.f32.near 2" : i32
    %3 = vm.cmp.eq.f32.near %f32_1.0, %f32_-1.0 : f32
    vm.check.eq %3, %ci32_0, "cmp.eq.f32.near 3" : i32
    %4 = vm.cmp.eq.f32.o %f32_-1.0, %f32_1.0 : f32
    vm.check.eq %4, %ci32_0, "cmp.eq.f32.o 4" : i32
    %5 = vm.cmp.eq.f32.o %f32_0.0, %f32_-0.0 : f32
    vm.check.eq %5, %ci32_1, "cmp.eq.f32.o 5" : i32
    %6 = vm.cmp.eq.f32.o %f32_inf, %f32_1.0 : f32
    vm.check.eq %6, %ci32_0, "cmp.eq.f32.o 6" : i32
    %7 = vm.cmp.eq.f32.o %f32_1.0, %f32_nan : f32
    vm.check.eq %7, %ci32_0, "cmp.eq.f32.o 7" : i32
    %8 = vm.cmp.eq.f32.u %f32_-1.0, %f32_1.0 : f32
    vm.check.eq %8, %ci32_0, "cmp.eq.f32.u 8" : i32
    %9 = vm.cmp.eq.f32.u %f32_0.0, %f32_-0.0 : f32
    vm.check.eq %9, %ci32_1, "cmp.eq.f32.u 9" : i32
    %10 = vm.cmp.eq.f32.u %f32_inf, %f32_1.0 : f32
    vm.check.eq %10, %ci32_0, "cmp.eq.f32.u 10" : i32
    %11 = vm.cmp.eq.f32.u %f32_1.0, %f32_nan : f32
    vm.check.eq %11, %ci32_1, "cmp.eq.f32.u 11" : i32
    %12 = vm.cmp.gt.f32.o %f32_-1.0, %f32_1.0 : f32
    vm.check.eq %12, %ci32_0, "cmp.gt.f32.o 12" : i32
    %13 = vm.cmp.gt.f32.o %f32_0.0, %f32_-0.0 : f32
    vm.check.eq %13, %ci32_0, "cmp.gt.f32.o 13" : i32
    %14 = vm.cmp.gt.f32.o %f32_inf, %f32_1.0 : f32
    vm.check.eq %14, %ci32_1, "cmp.gt.f32.o 14" : i32
    %15 = vm.cmp.gt.f32.o %f32_1.0, %f32_nan : f32
    vm.check.eq %15, %ci32_0, "cmp.gt.f32.o 15" : i32
    %16 = vm.cmp.gt.f32.u %f32_-1.0, %f32_1.0 : f32
    vm.check.eq %16, %ci32_0, "cmp.gt.f32.u 16" : i32
    %17 = vm.cmp.gt.f32.u %f32_0.0, %f32_-0.0 : f32
    vm.check.eq %17, %ci32_0, "cmp.gt.f32.u 17" : i32
    %18 = vm.cmp.gt.f32.u %f32_inf, %f32_1.0 : f32
    vm.check.eq %18, %ci32_1, "cmp.gt.f32.u 18" : i32
    %19 = vm.cmp.gt.f32.u %f32_1.0, %f32_nan : f32
    vm.check.eq %19, %ci32_1, "cmp.gt.f32.u 19" : i32
    %20 = vm.cmp.gte.f32.o %f32_-1.0, %f32_1.0 : f32
    vm.check.eq %20, %ci32_0, "cmp.gte.f32.o 20" : i32
    %21 = vm.cmp.gte.f32.o %f32_0.0, %f32_-0.0 : f32
    vm.check.eq %21, %ci32_1, "cmp.gte.f32.o 21" : i32
    %22 = vm.cmp.gte.f32.o %f32_inf, %f32_1.0 : f32
    vm.check.eq %22, %ci32_1, "cmp.gte.f32.o 22" : i32
    %23 = vm.cmp.gte.f32.o %f32_1.0, %f32_nan : f32
    vm.check.eq %23, %ci32_0, "cmp.gte.f32.o 23" : i32
    %24 = vm.cmp.gte.f32.u %f32_-1.0, %f32_1.0 : f32
    vm.check.eq %24, %ci32_0, "cmp.gte.f32.u 24" : i32
    %25 = vm.cmp.gte.f32.u %f32_0.0, %f32_-0.0 : f32
    vm.check.eq %25, %ci32_1, "cmp.gte.f32.u 25" : i32
    %26 = vm.cmp.gte.f32.u %f32_inf, %f32_1.0 : f32
    vm.check.eq %26, %ci32_1, "cmp.gte.f32.u 26" : i32
    %27 = vm.cmp.gte.f32.u %f32_1.0, %f32_nan : f32
    vm.check.eq %27, %ci32_1, "cmp.gte.f32.u 27" : i32
    %28 = vm.cmp.lt.f32.o %f32_-1.0, %f32_1.0 : f32
    vm.check.eq %28, %ci32_1, "cmp.lt.f32.o 28" : i32
    %29 = vm.cmp.lt.f32.o %f32_0.0, %f32_-0.0 : f32
    vm.check.eq %29, %ci32_0, "cmp.lt.f32.o 29" : i32
    %30 = vm.cmp.lt.f32.o %f32_inf, %f32_1.0 : f32
    vm.check.eq %30, %ci32_0, "cmp.lt.f32.o 30" : i32
    %31 = vm.cmp.lt.f32.o %f32_1.0, %f32_nan : f32
    vm.check.eq %31, %ci32_0, "cmp.lt.f32.o 31" : i32
    %32 = vm.cmp.lt.f32.u %f32_-1.0, %f32_1.0 : f32
    vm.check.eq %32, %ci32_1, "cmp.lt.f32.u 32" : i32
    %33 = vm.cmp.lt.f32.u %f32_0.0, %f32_-0.0 : f32
    vm.check.eq %33, %ci32_0, "cmp.lt.f32.u 33" : i32
    %34 = vm.cmp.lt.f32.u %f32_inf, %f32_1.0 : f32
    vm.check.eq %34, %ci32_0, "cmp.lt.f32.u 34" : i32
    %35 = vm.cmp.lt.f32.u %f32_1.0, %f32_nan : f32
    vm.check.eq %35, %ci32_1, "cmp.lt.f32.u 35" : i32
    %36 = vm.cmp.lte.f32.o %f32_-1.0, %f32_1.0 : f32
    vm.check.eq %36, %ci32_1, "cmp.lte.f32.o 36" : i32
    %37 = vm.cmp.lte.f32.o %f32_0.0, %f32_-0.0 : f32
    vm.check.eq %37, %ci32_1, "cmp.lte.f32.o 37" : i32
    %38 = vm.cmp.lte.f32.o %f32_inf, %f32_1.0 : f32
    vm.check.eq %38, %ci32_0, "cmp.lte.f32.o 38" : i32
    %39 = vm.cmp.lte.f32.o %f32_1.0, %f32_nan : f32
    vm.check.eq %39, %ci32_0, "cmp.lte.f32.o 39" : i32
    %40 = vm.cmp.lte.f32.u %f32_-1.0, %f32_1.0 : f32
    vm.check.eq %40, %ci32_1, "cmp.lte.f32.u 40" : i32
    %41 = vm.cmp.lte.f32.u %f32_0.0, %f32_-0.0 : f32
    vm.check.eq %41, %ci32_1, "cmp.lte.f32.u 41" : i32
    %42 = vm.cmp.lte.f32.u %f32_inf, %f32_1.0 : f32
    vm.check.eq %42, %ci32_0, "cmp.lte.f32.u 42" : i32
    %43 = vm.cmp.lte.f32.u %f32_1.0, %f32_nan : f32
    vm.check.eq %43, %ci32_1, "cmp.lte.f32.u 43" : i32
    %44 = vm.cmp.nan.f32 %f32_nan : f32
    vm.check.eq %44, %ci32_1, "cmp.nan.f32 44" : i32
    %45 = vm.cmp.nan.f32 %f32_inf : f32
    vm.check.eq %45, %ci32_0, "cmp.nan.f32 45" : i32
    %46 = vm.cmp.ne.f32.o %f32_-1.0, %f32_1.0 : f32
    vm.check.eq %46, %ci32_1, "cmp.ne.f32.o 46" : i32
    %47 = vm.cmp.ne.f32.o %f32_0.0, %f32_-0.0 : f32
    vm.check.eq %47, %ci32_0, "cmp.ne.f32.o 47" : i32
    %48 = vm.cmp.ne.f32.o %f32_inf, %f32_1.0 : f32
    vm.check.eq %48, %ci32_1, "cmp.ne.f32.o 48" : i32
    %49 = vm.cmp.ne.f32.o %f32_1.0, %f32_nan : f32
    vm.check.eq %49, %ci32_1, "cmp.ne.f32.o 49" : i32
    %50 = vm.cmp.ne.f32.u %f32_-1.0, %f32_1.0 : f32
    vm.check.eq %50, %ci32_1, "cmp.ne.f32.u 50" : i32
    %51 = vm.cmp.ne.f32.u %f32_0.0, %f32_-0.0 : f32
    vm.check.eq %51, %ci32_0, "cmp.ne.f32.u 51" : i32
    %52 = vm.cmp.ne.f32.u %f32_inf, %f32_1.0 : f32
    vm.check.eq %52, %ci32_1, "cmp.ne.f32.u 52" : i32
    %53 = vm.cmp.ne.f32.u %f32_1.0, %f32_nan : f32
    vm.check.eq %53, %ci32_1, "cmp.ne.f32.u 53" : i32
    %54 = vm.cmp.nz.f32.o %f32_-0.0 : f32
    vm.check.eq %54, %ci32_0, "cmp.nz.f32.o 54" : i32
    %55 = vm.cmp.nz.f32.o %f32_1.0 : f32
    vm.check.eq %55, %ci32_1, "cmp.nz.f32.o 55" : i32
    %56 = vm.cmp.nz.f32.o %f32_nan : f32
    vm.check.eq %56, %ci32_1, "cmp.nz.f32.o 56" : i32
    %57 = vm.cmp.nz.f32.u %f32_-0.0 : f32
    vm.check.eq %57, %ci32_0, "cmp.nz.f32.u 57" : i32
    %58 = vm.cmp.nz.f32.u %f32_1.0 : f32
    vm.check.eq %58, %ci32_1, "cmp.nz.f32.u 58" : i32
    %59 = vm.cmp.nz.f32.u %f32_nan : f32
    vm.check.eq %59, %ci32_1, "cmp.nz.f32.u 59" : i32
    vm.return
  }

  // CALL: comparisons_f64
  vm.export @comparisons_f64
  vm.func @comparisons_f64() {
    %cf64_1.0 = vm.const.f64 1.0
    %cf64_1.000011102230246 = vm.const.f64 1.000011102230246
    %ci32_1 = vm.const.i32 1
    %cf64_1.0000111022302463 = vm.const.f64 1.0000111022302463
    %ci32_0 = vm.const.i32 0
    %cf64_0.0 = vm.const.f64 0.0
    %cf64_-0.0 = vm.const.f64 -0.0
    %cf64_-1.0 = vm.const.f64 -1.0
    %cf64_inf = vm.const.f64 0x7FF0000000000000
    %cf64_nan = vm.const.f64 0x7FF8000000000000
    %f64_1.0 = vm.optimization_barrier %cf64_1.0 : f64
    %f64_1.000011102230246 = vm.optimization_barrier %cf64_1.000011102230246 : f64
    %f64_1.0000111022302463 = vm.optimization_barrier %cf64_1.0000111022302463 : f64
    %f64_0.0 = vm.optimization_barrier %cf64_0.0 : f64
    %f64_-0.0 = vm.optimization_barrier %cf64_-0.0 : f64
    %f64_-1.0 = vm.optimization_barrier %cf64_-1.0 : f64
    %f64_inf = vm.optimization_barrier %cf64_inf : f64
    %f64_nan = vm.optimization_barrier %cf64_nan : f64
    %0 = vm.cmp.eq.f64.near %f64_1.0, %f64_1.000011102230246 : f64
    vm.check.eq %0, %ci32_1, "cmp.eq.f64.near 0" : i32
    %1 = vm.cmp.eq.f64.near %f64_1.0000111022302463, %f64_1.0 : f64
    vm.check.eq %1, %ci32_0, "cmp.eq.f64.near 1" : i32
    %2 = vm.cmp.eq.f64.near %f64_0.0, %f64_-0.0 : f64
    vm.check.eq %2, %ci32_1, "cmp.eq.f64.near 2" : i32
    %3 = vm.cmp.eq.f64.near %f64_1.0, %f64_-1.0 : f64
    vm.check.eq %3, %ci32_0, "cmp.eq.f64.near 3" : i32
    %4 = vm.cmp.eq.f64.o %f64_-1.0, %f64_1.0 : f64
    vm.check.eq %4, %ci32_0, "cmp.eq.f64.o 4" : i32
    %5 = vm.cmp.eq.f64.o %f64_0.0, %f64_-0.0 : f64
    vm.check.eq %5, %ci32_1, "cmp.eq.f64.o 5" : i32
    %6 = vm.cmp.eq.f64.o %f64_inf, %f64_1.0 : f64
    vm.check.eq %6, %ci32_0, "cmp.eq.f64.o 6" : i32
    %7 = vm.cmp.eq.f64.o %f64_1.0, %f64_nan : f64
    vm.check.eq %7, %ci32_0, "cmp.eq.f64.o 7" : i32
    %8 = vm.cmp.eq.f64.u %f64_-1.0, %f64_1.0 : f64
    vm.check.eq %8, %ci32_0, "cmp.eq.f64.u 8" : i32
    %9 = vm.cmp.eq.f64.u %f64_0.0, %f64_-0.0 : f64
    vm.check.eq %9, %ci32_1, "cmp.eq.f64.u 9" : i32
    %10 = vm.cmp.eq.f64.u %f64_inf, %f64_1.0 : f64
    vm.check.eq %10, %ci32_0, "cmp.eq.f64.u 10" : i32
    %11 = vm.cmp.eq.f64.u %f64_1.0, %f64_nan : f64
    vm.check.eq %11, %ci32_1, "cmp.eq.f64.u 11" : i32
    %12 = vm.cmp.gt.f64.o %f64_-1.0, %f64_1.0 : f64
    vm.check.eq %12, %ci32_0, "cmp.gt.f64.o 12" : i32
    %13 = vm.cmp.gt.f64.o %f64_0.0, %f64_-0.0 : f64
    vm.check.eq %13, %ci32_0, "cmp.gt.f64.o 13" : i32
    %14 = vm.cmp.gt.f64.o %f64_inf, %f64_1.0 : f64
    vm.check.eq %14, %ci32_1, "cmp.gt.f64.o 14" : i32
    %15 = vm.cmp.gt.f64.o %f64_1.0, %f64_nan : f64
    vm.check.eq %15, %ci32_0, "cmp.gt.f64.o 15" : i32
    %16 = vm.cmp.gt.f64.u %f64_-1.0, %f64_1.0 : f64
    vm.check.eq %16, %ci32_0, "cmp.gt.f64.u 16" : i32
    %17 = vm.cmp.gt.f64.u %f64_0.0, %f64_-0.0 : f64
    vm.check.eq %17, %ci32_0, "cmp.gt.f64.u 17" : i32
    %18 = vm.cmp.gt.f64.u %f64_inf, %f64_1.0 : f64
    vm.check.eq %18, %ci32_1, "cmp.gt.f64.u 18" : i32
    %19 = vm.cmp.gt.f64.u %f64_1.0, %f64_nan : f64
    vm.check.eq %19, %ci32_1, "cmp.gt.f64.u 19" : i32
    %20 = vm.cmp.gte.f64.o %f64_-1.0, %f64_1.0 : f64
    vm.check.eq %20, %ci32_0, "cmp.gte.f64.o 20" : i32
    %21 = vm.cmp.gte.f64.o %f64_0.0, %f64_-0.0 : f64
    vm.check.eq %21, %ci32_1, "cmp.gte.f64.o 21" : i32
    %22 = vm.cmp.gte.f64.o %f64_inf, %f64_1.0 : f64
    vm.check.eq %22, %ci32_1, "cmp.gte.f64.o 22" : i32
    %23 = vm.cmp.gte.f64.o %f64_1.0, %f64_nan : f64
    vm.check.eq %23, %ci32_0, "cmp.gte.f64.o 23" : i32
    %24 = vm.cmp.gte.f64.u %f64_-1.0, %f64_1.0 : f64
    vm.check.eq %24, %ci32_0, "cmp.gte.f64.u 24" : i32
    %25 = vm.cmp.gte.f64.u %f64_0.0, %f64_-0.0 : f64
    vm.check.eq %25, %ci32_1, "cmp.gte.f64.u 25" : i32
    %26 = vm.cmp.gte.f64.u %f64_inf, %f64_1.0 : f64
    vm.check.eq %26, %ci32_1, "cmp.gte.f64.u 26" : i32
    %27 = vm.cmp.gte.f64.u %f64_1.0, %f64_nan : f64
    vm.check.eq %27, %ci32_1, "cmp.gte.f64.u 27" : i32
    %28 = vm.cmp.lt.f64.o %f64_-1.0, %f64_1.0 : f64
    vm.check.eq %28, %ci32_1, "cmp.lt.f64.o 28" : i32
    %29 = vm.cmp.lt.f64.o %f64_0.0, %f64_-0.0 : f64
    vm.check.eq %29, %ci32_0, "cmp.lt.f64.o 29" : i32
    %30 = vm.cmp.lt.f64.o %f64_inf, %f64_1.0 : f64
    vm.check.eq %30, %ci32_0, "cmp.lt.f64.o 30" : i32
    %31 = vm.cmp.lt.f64.o %f64_1.0, %f64_nan : f64
    vm.check.eq %31, %ci32_0, "cmp.lt.f64.o 31" : i32
    %32 = vm.cmp.lt.f64.u %f64_-1.0, %f64_1.0 : f64
    vm.check.eq %32, %ci32_1, "cmp.lt.f64.u 32" : i32
    %33 = vm.cmp.lt.f64.u %f64_0.0, %f64_-0.0 : f64
    vm.check.eq %33, %ci32_0, "cmp.lt.f64.u 33" : i32
    %34 = vm.cmp.lt.f64.u %f64_inf, %f64_1.0 : f64
    vm.check.eq %34, %ci32_0, "cmp.lt.f64.u 34" : i32
    %35 = vm.cmp.lt.f64.u %f64_1.0, %f64_nan : f64
    vm.check.eq %35, %ci32_1, "cmp.lt.f64.u 35" : i32
    %36 = vm.cmp.lte.f64.o %f64_-1.0, %f64_1.0 : f64
    vm.check.eq %36, %ci32_1, "cmp.lte.f64.o 36" : i32
    %37 = vm.cmp.lte.f64.o %f64_0.0, %f64_-0.0 : f64
    vm.check.eq %37, %ci32_1, "cmp.lte.f64.o 37" : i32
    %38 = vm.cmp.lte.f64.o %f64_inf, %f64_1.0 : f64
    vm.check.eq %38, %ci32_0, "cmp.lte.f64.o 38" : i32
    %39 = vm.cmp.lte.f64.o %f64_1.0, %f64_nan : f64
    vm.check.eq %39, %ci32_0, "cmp.lte.f64.o 39" : i32
    %40 = vm.cmp.lte.f64.u %f64_-1.0, %f64_1.0 : f64
    vm.check.eq %40, %ci32_1, "cmp.lte.f64.u 40" : i32
    %41 = vm.cmp.lte.f64.u %f64_0.0, %f64_-0.0 : f64
    vm.check.eq %41, %ci32_1, "cmp.lte.f64.u 41" : i32
    %42 = vm.cmp.lte.f64.u %f64_inf, %f64_1.0 : f64
    vm.check.eq %42, %ci32_0, "cmp.lte.f64.u 42" : i32
    %43 = vm.cmp.lte.f64.u %f64_1.0, %f64_nan : f64
    vm.check.eq %43, %ci32_1, "cmp.lte.f64.u 43" : i32
    %44 = vm.cmp.nan.f64 %f64_nan : f64
    vm.check.eq %44, %ci32_1, "cmp.nan.f64 44" : i32
    %45 = vm.cmp.nan.f64 %f64_inf : f64
    vm.check.eq %45, %ci32_0, "cmp.nan.f64 45" : i32
    %46 = vm.cmp.ne.f64.o %f64_-1.0, %f64_1.0 : f64
    vm.check.eq %46, %ci32_1, "cmp.ne.f64.o 46" : i32
    %47 = vm.cmp.ne.f64.o %f64_0.0, %f64_-0.0 : f64
    vm.check.eq %47, %ci32_0, "cmp.ne.f64.o 47" : i32
    %48 = vm.cmp.ne.f64.o %f64_inf, %f64_1.0 : f64
    vm.check.eq %48, %ci32_1, "cmp.ne.f64.o 48" : i32
    %49 = vm.cmp.ne.f64.o %f64_1.0, %f64_nan : f64
    vm.check.eq %49, %ci32_1, "cmp.ne.f64.o 49" : i32
    %50 = vm.cmp.ne.f64.u %f64_-1.0, %f64_1.0 : f64
    vm.check.eq %50, %ci32_1, "cmp.ne.f64.u 50" : i32
    %51 = vm.cmp.ne.f64.u %f64_0.0, %f64_-0.0 : f64
    vm.check.eq %51, %ci32_0, "cmp.ne.f64.u 51" : i32
    %52 = vm.cmp.ne.f64.u %f64_inf, %f64_1.0 : f64
    vm.check.eq %52, %ci32_1, "cmp.ne.f64.u 52" : i32
    %53 = vm.cmp.ne.f64.u %f64_1.0, %f64_nan : f64
    vm.check.eq %53, %ci32_1, "cmp.ne.f64.u 53" : i32
    %54 = vm.cmp.nz.f64.o %f64_-0.0 : f64
    vm.check.eq %54, %ci32_0, "cmp.nz.f64.o 54" : i32
    %55 = vm.cmp.nz.f64.o %f64_1.0 : f64
    vm.check.eq %55, %ci32_1, "cmp.nz.f64.o 55" : i32
    %56 = vm.cmp.nz.f64.o %f64_nan : f64
    vm.check.eq %56, %ci32_1, "cmp.nz.f64.o 56" : i32
    %57 = vm.cmp.nz.f64.u %f64_-0.0 : f64
    vm.check.eq %57, %ci32_0, "cmp.nz.f64.u 57" : i32
    %58 = vm.cmp.nz.f64.u %f64_1.0 : f64
    vm.check.eq %58, %ci32_1, "cmp.nz.f64.u 58" : i32
    %59 = vm.cmp.nz.f64.u %f64_nan : f64
    vm.check.eq %59, %ci32_1, "cmp.nz.f64.u 59" : i32
    vm.return
  }

  // CALL: comparisons_i32
  vm.export @comparisons_i32
  vm.func @comparisons_i32() {
    %ci32_min = vm.const.i32 -2147483648
    %ci32_0 = vm.const.i32 0
    %ci32_1 = vm.const.i32 1
    %ci32_max = vm.const.i32 2147483647
    %ci32_-1 = vm.const.i32 -1
    %i32_min = vm.optimization_barrier %ci32_min : i32
    %i32_0 = vm.optimization_barrier %ci32_0 : i32
    %i32_max = vm.optimization_barrier %ci32_max : i32
    %i32_-1 = vm.optimization_barrier %ci32_-1 : i32
    %0 = vm.cmp.eq.i32 %i32_min, %i32_0 : i32
    vm.check.eq %0, %ci32_0, "cmp.eq.i32 0" : i32
    %1 = vm.cmp.eq.i32 %i32_min, %i32_min : i32
    vm.check.eq %1, %ci32_1, "cmp.eq.i32 1" : i32
    %2 = vm.cmp.gt.i32.s %i32_min, %i32_max : i32
    vm.check.eq %2, %ci32_0, "cmp.gt.i32.s 2" : i32
    %3 = vm.cmp.gt.i32.s %i32_min, %i32_min : i32
    vm.check.eq %3, %ci32_0, "cmp.gt.i32.s 3" : i32
    %4 = vm.cmp.gt.i32.s %i32_0, %i32_-1 : i32
    vm.check.eq %4, %ci32_1, "cmp.gt.i32.s 4" : i32
    %5 = vm.cmp.gt.i32.u %i32_min, %i32_max : i32
    vm.check.eq %5, %ci32_1, "cmp.gt.i32.u 5" : i32
    %6 = vm.cmp.gt.i32.u %i32_min, %i32_min : i32
    vm.check.eq %6, %ci32_0, "cmp.gt.i32.u 6" : i32
    %7 = vm.cmp.gt.i32.u %i32_0, %i32_-1 : i32
    vm.check.eq %7, %ci32_0, "cmp.gt.i32.u 7" : i32
    %8 = vm.cmp.gte.i32.s %i32_min, %i32_max : i32
    vm.check.eq %8, %ci32_0, "cmp.gte.i32.s 8" : i32
    %9 = vm.cmp.gte.i32.s %i32_min, %i32_min : i32
    vm.check.eq %9, %ci32_1, "cmp.gte.i32.s 9" : i32
    %10 = vm.cmp.gte.i32.s %i32_0, %i32_-1 : i32
    vm.check.eq %10, %ci32_1, "cmp.gte.i32.s 10" : i32
    %11 = vm.cmp.gte.i32.u %i32_min, %i32_max : i32
    vm.check.eq %11, %ci32_1, "cmp.gte.i32.u 11" : i32
    %12 = vm.cmp.gte.i32.u %i32_min, %i32_min : i32
    vm.check.eq %12, %ci32_1, "cmp.gte.i32.u 12" : i32
    %13 = vm.cmp.gte.i32.u %i32_0, %i32_-1 : i32
    vm.check.eq %13, %ci32_0, "cmp.gte.i32.u 13" : i32
    %14 = vm.cmp.lt.i32.s %i32_min, %i32_max : i32
    vm.check.eq %14, %ci32_1, "cmp.lt.i32.s 14" : i32
    %15 = vm.cmp.lt.i32.s %i32_min, %i32_min : i32
    vm.check.eq %15, %ci32_0, "cmp.lt.i32.s 15" : i32
    %16 = vm.cmp.lt.i32.s %i32_0, %i32_-1 : i32
    vm.check.eq %16, %ci32_0, "cmp.lt.i32.s 16" : i32
    %17 = vm.cmp.lt.i32.u %i32_min, %i32_max : i32
    vm.check.eq %17, %ci32_0, "cmp.lt.i32.u 17" : i32
    %18 = vm.cmp.lt.i32.u %i32_min, %i32_min : i32
    vm.check.eq %18, %ci32_0, "cmp.lt.i32.u 18" : i32
    %19 = vm.cmp.lt.i32.u %i32_0, %i32_-1 : i32
    vm.check.eq %19, %ci32_1, "cmp.lt.i32.u 19" : i32
    %20 = vm.cmp.lte.i32.s %i32_min, %i32_max : i32
    vm.check.eq %20, %ci32_1, "cmp.lte.i32.s 20" : i32
    %21 = vm.cmp.lte.i32.s %i32_min, %i32_min : i32
    vm.check.eq %21, %ci32_1, "cmp.lte.i32.s 21" : i32
    %22 = vm.cmp.lte.i32.s %i32_0, %i32_-1 : i32
    vm.check.eq %22, %ci32_0, "cmp.lte.i32.s 22" : i32
    %23 = vm.cmp.lte.i32.u %i32_min, %i32_max : i32
    vm.check.eq %23, %ci32_0, "cmp.lte.i32.u 23" : i32
    %24 = vm.cmp.lte.i32.u %i32_min, %i32_min : i32
    vm.check.eq %24, %ci32_1, "cmp.lte.i32.u 24" : i32
    %25 = vm.cmp.lte.i32.u %i32_0, %i32_-1 : i32
    vm.check.eq %25, %ci32_1, "cmp.lte.i32.u 25" : i32
    %26 = vm.cmp.ne.i32 %i32_min, %i32_0 : i32
    vm.check.eq %26, %ci32_1, "cmp.ne.i32 26" : i32
    %27 = vm.cmp.ne.i32 %i32_min, %i32_min : i32
    vm.check.eq %27, %ci32_0, "cmp.ne.i32 27" : i32
    %28 = vm.cmp.nz.i32 %i32_0 : i32
    vm.check.eq %28, %ci32_0, "cmp.nz.i32 28" : i32
    %29 = vm.cmp.nz.i32 %i32_min : i32
    vm.check.eq %29, %ci32_1, "cmp.nz.i32 29" : i32
    vm.return
  }

  // CALL: comparisons_i64
  vm.export @comparisons_i64
  vm.func @comparisons_i64() {
    %ci64_min = vm.const.i64 -9223372036854775808
    %ci64_0 = vm.const.i64 0
    %ci32_0 = vm.const.i32 0
    %ci32_1 = vm.const.i32 1
    %ci64_max = vm.const.i64 9223372036854775807
    %ci64_-1 = vm.const.i64 -1
    %i64_min = vm.optimization_barrier %ci64_min : i64
    %i64_0 = vm.optimization_barrier %ci64_0 : i64
    %i64_max = vm.optimization_barrier %ci64_max : i64
    %i64_-1 = vm.optimization_barrier %ci64_-1 : i64
    %0 = vm.cmp.eq.i64 %i64_min, %i64_0 : i64
    vm.check.eq %0, %ci32_0, "cmp.eq.i64 0" : i32
    %1 = vm.cmp.eq.i64 %i64_min, %i64_min : i64
    vm.check.eq %1, %ci32_1, "cmp.eq.i64 1" : i32
    %2 = vm.cmp.gt.i64.s %i64_min, %i64_max : i64
    vm.check.eq %2, %ci32_0, "cmp.gt.i64.s 2" : i32
    %3 = vm.cmp.gt.i64.s %i64_min, %i64_min : i64
    vm.check.eq %3, %ci32_0, "cmp.gt.i64.s 3" : i32
    %4 = vm.cmp.gt.i64.s %i64_0, %i64_-1 : i64
    vm.check.eq %4, %ci32_1, "cmp.gt.i64.s 4" : i32
    %5 = vm.cmp.gt.i64.u %i64_min, %i64_max : i64
    vm.check.eq %5, %ci32_1, "cmp.gt.i64.u 5" : i32
    %6 = vm.cmp.gt.i64.u %i64_min, %i64_min : i64
    vm.check.eq %6, %ci32_0, "cmp.gt.i64.u 6" : i32
    %7 = vm.cmp.gt.i64.u %i64_0, %i64_-1 : i64
    vm.check.eq %7, %ci32_0, "cmp.gt.i64.u 7" : i32
    %8 = vm.cmp.gte.i64.s %i64_min, %i64_max : i64
    vm.check.eq %8, %ci32_0, "cmp.gte.i64.s 8" : i32
    %9 = vm.cmp.gte.i64.s %i64_min, %i64_min : i64
    vm.check.eq %9, %ci32_1, "cmp.gte.i64.s 9" : i32
    %10 = vm.cmp.gte.i64.s %i64_0, %i64_-1 : i64
    vm.check.eq %10, %ci32_1, "cmp.gte.i64.s 10" : i32
    %11 = vm.cmp.gte.i64.u %i64_min, %i64_max : i64
    vm.check.eq %11, %ci32_1, "cmp.gte.i64.u 11" : i32
    %12 = vm.cmp.gte.i64.u %i64_min, %i64_min : i64
    vm.check.eq %12, %ci32_1, "cmp.gte.i64.u 12" : i32
    %13 = vm.cmp.gte.i64.u %i64_0, %i64_-1 : i64
    vm.check.eq %13, %ci32_0, "cmp.gte.i64.u 13" : i32
    %14 = vm.cmp.lt.i64.s %i64_min, %i64_max : i64
    vm.check.eq %14, %ci32_1, "cmp.lt.i64.s 14" : i32
    %15 = vm.cmp.lt.i64.s %i64_min, %i64_min : i64
    vm.check.eq %15, %ci32_0, "cmp.lt.i64.s 15" : i32
    %16 = vm.cmp.lt.i64.s %i64_0, %i64_-1 : i64
    vm.check.eq %16, %ci32_0, "cmp.lt.i64.s 16" : i32
    %17 = vm.cmp.lt.i64.u %i64_min, %i64_max : i64
    vm.check.eq %17, %ci32_0, "cmp.lt.i64.u 17" : i32
    %18 = vm.cmp.lt.i64.u %i64_min, %i64_min : i64
    vm.check.eq %18, %ci32_0, "cmp.lt.i64.u 18" : i32
    %19 = vm.cmp.lt.i64.u %i64_0, %i64_-1 : i64
    vm.check.eq %19, %ci32_1, "cmp.lt.i64.u 19" : i32
    %20 = vm.cmp.lte.i64.s %i64_min, %i64_max : i64
    vm.check.eq %20, %ci32_1, "cmp.lte.i64.s 20" : i32
    %21 = vm.cmp.lte.i64.s %i64_min, %i64_min : i64
    vm.check.eq %21, %ci32_1, "cmp.lte.i64.s 21" : i32
    %22 = vm.cmp.lte.i64.s %i64_0, %i64_-1 : i64
    vm.check.eq %22, %ci32_0, "cmp.lte.i64.s 22" : i32
    %23 = vm.cmp.lte.i64.u %i64_min, %i64_max : i64
    vm.check.eq %23, %ci32_0, "cmp.lte.i64.u 23" : i32
    %24 = vm.cmp.lte.i64.u %i64_min, %i64_min : i64
    vm.check.eq %24, %ci32_1, "cmp.lte.i64.u 24" : i32
    %25 = vm.cmp.lte.i64.u %i64_0, %i64_-1 : i64
    vm.check.eq %25, %ci32_1, "cmp.lte.i64.u 25" : i32
    %26 = vm.cmp.ne.i64 %i64_min, %i64_0 : i64
    vm.check.eq %26, %ci32_1, "cmp.ne.i64 26" : i32
    %27 = vm.cmp.ne.i64 %i64_min, %i64_min : i64
    vm.check.eq %27, %ci32_0, "cmp.ne.i64 27" : i32
    %28 = vm.cmp.nz.i64 %i64_0 : i64
    vm.check.eq %28, %ci32_0, "cmp.nz.i64 28" : i32
    %29 = vm.cmp.nz.i64 %i64_min : i64
    vm.check.eq %29, %ci32_1, "cmp.nz.i64 29" : i32
    vm.return
  }

  // CALL: conversions
  vm.export @conversions
  vm.func @conversions() {
    %cf32_-1.5 = vm.const.f32 -1.5
    %ci32_-1077936128 = vm.const.i32 -1077936128
    %cf32_inf = vm.const.f32 0x7F800000
    %ci32_2139095040 = vm.const.i32 2139095040
    %cf64_-1.5 = vm.const.f64 -1.5
    %ci64_-4613937818241073152 = vm.const.i64 -4613937818241073152
    %cf64_inf = vm.const.f64 0x7FF0000000000000
    %ci64_9218868437227405312 = vm.const.i64 9218868437227405312
    %cf32_2.5 = vm.const.f32 2.5
    %ci32_3 = vm.const.i32 3
    %cf32_-2.5 = vm.const.f32 -2.5
    %ci32_-3 = vm.const.i32 -3
    %cf32_-2.1474836e09 = vm.const.f32 -2.1474836e+09
    %ci32_min = vm.const.i32 -2147483648
    %ci64_3 = vm.const.i64 3
    %ci64_-3 = vm.const.i64 -3
    %cf32_-9.223372e18 = vm.const.f32 -9.223372e+18
    %ci64_min = vm.const.i64 -9223372036854775808
    %cf32_0.25 = vm.const.f32 0.25
    %ci32_0 = vm.const.i32 0
    %cf32_3.2212255e09 = vm.const.f32 3.2212255e+09
    %ci32_-1073741824 = vm.const.i32 -1073741824
    %ci64_0 = vm.const.i64 0
    %cf32_1.3835058e19 = vm.const.f32 1.3835058e+19
    %ci64_-4611686018427387904 = vm.const.i64 -4611686018427387904
    %cf64_2.5 = vm.const.f64 2.5
    %cf64_-2.5 = vm.const.f64 -2.5
    %cf64_-9.223372036854776e18 = vm.const.f64 -9.223372036854776e+18
    %cf64_0.25 = vm.const.f64 0.25
    %cf64_1.3835058055282164e19 = vm.const.f64 1.3835058055282164e+19
    %ci32_-1 = vm.const.i32 -1
    %cf32_-1.0 = vm.const.f32 -1.0
    %ci32_16777217 = vm.const.i32 16777217
    %cf32_1.6777216e07 = vm.const.f32 1.6777216e+07
    %ci64_-1 = vm.const.i64 -1
    %ci64_16777217 = vm.const.i64 16777217
    %cf64_-1.0 = vm.const.f64 -1.0
    %cf64_16777217.0 = vm.const.f64 16777217.0
    %cf32_4.2949673e09 = vm.const.f32 4.2949673e+09
    %cf32_1.8446744e19 = vm.const.f32 1.8446744e+19
    %cf64_1.8446744073709552e19 = vm.const.f64 1.8446744073709552e+19
    %cf32_0.1 = vm.const.f32 0.1
    %cf64_0.10000000149011612 = vm.const.f64 0.10000000149011612
    %cf32_-inf = vm.const.f32 0xFF800000
    %cf64_-inf = vm.const.f64 0xFFF0000000000000
    %ci32_98304 = vm.const.i32 98304
    %ci32_-32768 = vm.const.i32 -32768
    %ci32_32767 = vm.const.i32 32767
    %ci32_32768 = vm.const.i32 32768
    %ci64_-32768 = vm.const.i64 -32768
    %ci64_32767 = vm.const.i64 32767
    %ci64_32768 = vm.const.i64 32768
    %ci64_-2147483648 = vm.const.i64 -2147483648
    %ci32_max = vm.const.i32 2147483647
    %ci64_2147483647 = vm.const.i64 2147483647
    %ci64_2147483648 = vm.const.i64 2147483648
    %ci32_384 = vm.const.i32 384
    %ci32_-128 = vm.const.i32 -128
    %ci32_127 = vm.const.i32 127
    %ci32_128 = vm.const.i32 128
    %ci64_-128 = vm.const.i64 -128
    %ci64_127 = vm.const.i64 127
    %ci64_128 = vm.const.i64 128
    %cf64_0.1 = vm.const.f64 0.1
    %cf64_1.0e300 = vm.const.f64 1.0e+300
    %ci32_255 = vm.const.i32 255
    %ci32_4660 = vm.const.i32 4660
    %ci32_52 = vm.const.i32 52
    %ci32_65535 = vm.const.i32 65535
    %ci32_-1698898192 = vm.const.i32 -1698898192
    %ci32_57072 = vm.const.i32 57072
    %ci32_240 = vm.const.i32 240
    %ci64_1311768467463790320 = vm.const.i64 1311768467463790320
    %f32_-1.5 = vm.optimization_barrier %cf32_-1.5 : f32
    %f32_inf = vm.optimization_barrier %cf32_inf : f32
    %f64_-1.5 = vm.optimization_barrier %cf64_-1.5 : f64
    %f64_inf = vm.optimization_barrier %cf64_inf : f64
    %i32_-1077936128 = vm.optimization_barrier %ci32_-1077936128 : i32
    %i32_2139095040 = vm.optimization_barrier %ci32_2139095040 : i32
    %i64_-4613937818241073152 = vm.optimization_barrier %ci64_-4613937818241073152 : i64
    %i64_9218868437227405312 = vm.optimization_barrier %ci64_9218868437227405312 : i64
    %f32_2.5 = vm.optimization_barrier %cf32_2.5 : f32
    %f32_-2.5 = vm.optimization_barrier %cf32_-2.5 : f32
    %f32_-2.1474836e09 = vm.optimization_barrier %cf32_-2.1474836e09 : f32
    %f32_-9.223372e18 = vm.optimization_barrier %cf32_-9.223372e18 : f32
    %f32_0.25 = vm.optimization_barrier %cf32_0.25 : f32
    %f32_3.2212255e09 = vm.optimization_barrier %cf32_3.2212255e09 : f32
    %f32_1.3835058e19 = vm.optimization_barrier %cf32_1.3835058e19 : f32
    %f64_2.5 = vm.optimization_barrier %cf64_2.5 : f64
    %f64_-2.5 = vm.optimization_barrier %cf64_-2.5 : f64
    %f64_-9.223372036854776e18 = vm.optimization_barrier %cf64_-9.223372036854776e18 : f64
    %f64_0.25 = vm.optimization_barrier %cf64_0.25 : f64
    %f64_1.3835058055282164e19 = vm.optimization_barrier %cf64_1.3835058055282164e19 : f64
    %i32_-1 = vm.optimization_barrier %ci32_-1 : i32
    %i32_16777217 = vm.optimization_barrier %ci32_16777217 : i32
    %i64_-1 = vm.optimization_barrier %ci64_-1 : i64
    %i64_16777217 = vm.optimization_barrier %ci64_16777217 : i64
    %f32_0.1 = vm.optimization_barrier %cf32_0.1 : f32
    %f32_-inf = vm.optimization_barrier %cf32_-inf : f32
    %i32_98304 = vm.optimization_barrier %ci32_98304 : i32
    %i32_32767 = vm.optimization_barrier %ci32_32767 : i32
    %i32_min = vm.optimization_barrier %ci32_min : i32
    %i32_max = vm.optimization_barrier %ci32_max : i32
    %i32_384 = vm.optimization_barrier %ci32_384 : i32
    %i32_127 = vm.optimization_barrier %ci32_127 : i32
    %f64_0.1 = vm.optimization_barrier %cf64_0.1 : f64
    %f64_1.0e300 = vm.optimization_barrier %cf64_1.0e300 : f64
    %i32_4660 = vm.optimization_barrier %ci32_4660 : i32
    %i32_-1698898192 = vm.optimization_barrier %ci32_-1698898192 : i32
    %i64_1311768467463790320 = vm.optimization_barrier %ci64_1311768467463790320 : i64
    %0 = vm.bitcast.f32.i32 %f32_-1.5 : f32 -> i32
    vm.check.eq %0, %ci32_-1077936128, "bitcast.f32.i32 0" : i32
    %1 = vm.bitcast.f32.i32 %f32_inf : f32 -> i32
    vm.check.eq %1, %ci32_2139095040, "bitcast.f32.i32 1" : i32
    %2 = vm.bitcast.f64.i64 %f64_-1.5 : f64 -> i64
    vm.check.eq %2, %ci64_-4613937818241073152, "bitcast.f64.i64 2" : i64
    %3 = vm.bitcast.f64.i64 %f64_inf : f64 -> i64
    vm.check.eq %3, %ci64_9218868437227405312, "bitcast.f64.i64 3" : i64
    %4 = vm.bitcast.i32.f32 %i32_-1077936128 : i32 -> f32
    vm.check.eq %4, %cf32_-1.5, "bitcast.i32.f32 4" : f32
    %5 = vm.bitcast.i32.f32 %i32_2139095040 : i32 -> f32
    vm.check.eq %5, %cf32_inf, "bitcast.i32.f32 5" : f32
    %6 = vm.bitcast.i64.f64 %i64_-4613937818241073152 : i64 -> f64
    vm.check.eq %6, %cf64_-1.5, "bitcast.i64.f64 6" : f64
    %7 = vm.bitcast.i64.f64 %i64_9218868437227405312 : i64 -> f64
    vm.check.eq %7, %cf64_inf, "bitcast.i64.f64 7" : f64
    %8 = vm.cast.f32.si32 %f32_2.5 : f32 -> i32
    vm.check.eq %8, %ci32_3, "cast.f32.si32 8" : i32
    %9 = vm.cast.f32.si32 %f32_-2.5 : f32 -> i32
    vm.check.eq %9, %ci32_-3, "cast.f32.si32 9" : i32
    %10 = vm.cast.f32.si32 %f32_-2.1474836e09 : f32 -> i32
    vm.check.eq %10, %ci32_min, "cast.f32.si32 10" : i32
    %11 = vm.cast.f32.si64 %f32_2.5 : f32 -> i64
    vm.check.eq %11, %ci64_3, "cast.f32.si64 11" : i64
    %12 = vm.cast.f32.si64 %f32_-2.5 : f32 -> i64
    vm.check.eq %12, %ci64_-3, "cast.f32.si64 12" : i64
    %13 = vm.cast.f32.si64 %f32_-9.223372e18 : f32 -> i64
    vm.check.eq %13, %ci64_min, "cast.f32.si64 13" : i64
    %14 = vm.cast.f32.ui32 %f32_2.5 : f32 -> i32
    vm.check.eq %14, %ci32_3, "cast.f32.ui32 14" : i32
    %15 = vm.cast.f32.ui32 %f32_0.25 : f32 -> i32
    vm.check.eq %15, %ci32_0, "cast.f32.ui32 15" : i32
    %16 = vm.cast.f32.ui32 %f32_3.2212255e09 : f32 -> i32
    vm.check.eq %16, %ci32_-1073741824, "cast.f32.ui32 16" : i32
    %17 = vm.cast.f32.ui64 %f32_2.5 : f32 -> i64
    vm.check.eq %17, %ci64_3, "cast.f32.ui64 17" : i64
    %18 = vm.cast.f32.ui64 %f32_0.25 : f32 -> i64
    vm.check.eq %18, %ci64_0, "cast.f32.ui64 18" : i64
    %19 = vm.cast.f32.ui64 %f32_1.3835058e19 : f32 -> i64
    vm.check.eq %19, %ci64_-4611686018427387904, "cast.f32.ui64 19" : i64
    %20 = vm.cast.f64.si64 %f64_2.5 : f64 -> i64
    vm.check.eq %20, %ci64_3, "cast.f64.si64 20" : i64
    %21 = vm.cast.f64.si64 %f64_-2.5 : f64 -> i64
    vm.check.eq %21, %ci64_-3, "cast.f64.si64 21" : i64
    %22 = vm.cast.f64.si64 %f64_-9.223372036854776e18 : f64 -> i64
    vm.check.eq %22, %ci64_min, "cast.f64.si64 22" : i64
    %23 = vm.cast.f64.ui64 %f64_2.5 : f64 -> i64
    vm.check.eq %23, %ci64_3, "cast.f64.ui64 23" : i64
    %24 = vm.cast.f64.ui64 %f64_0.25 : f64 -> i64
    vm.check.eq %24, %ci64_0, "cast.f64.ui64 24" : i64
    %25 = vm.cast.f64.ui64 %f64_1.3835058055282164e19 : f64 -> i64
    vm.check.eq %25, %ci64_-4611686018427387904, "cast.f64.ui64 25" : i64
    %26 = vm.cast.si32.f32 %i32_-1 : i32 -> f32
    vm.check.eq %26, %cf32_-1.0, "cast.si32.f32 26" : f32
    %27 = vm.cast.si32.f32 %i32_16777217 : i32 -> f32
    vm.check.eq %27, %cf32_1.6777216e07, "cast.si32.f32 27" : f32
    %28 = vm.cast.si64.f32 %i64_-1 : i64 -> f32
    vm.check.eq %28, %cf32_-1.0, "cast.si64.f32 28" : f32
    %29 = vm.cast.si64.f32 %i64_16777217 : i64 -> f32
    vm.check.eq %29, %cf32_1.6777216e07, "cast.si64.f32 29" : f32
    %30 = vm.cast.si64.f64 %i64_-1 : i64 -> f64
    vm.check.eq %30, %cf64_-1.0, "cast.si64.f64 30" : f64
    %31 = vm.cast.si64.f64 %i64_16777217 : i64 -> f64
    vm.check.eq %31, %cf64_16777217.0, "cast.si64.f64 31" : f64
    %32 = vm.cast.ui32.f32 %i32_-1 : i32 -> f32
    vm.check.eq %32, %cf32_4.2949673e09, "cast.ui32.f32 32" : f32
    %33 = vm.cast.ui32.f32 %i32_16777217 : i32 -> f32
    vm.check.eq %33, %cf32_1.6777216e07, "cast.ui32.f32 33" : f32
    %34 = vm.cast.ui64.f32 %i64_-1 : i64 -> f32
    vm.check.eq %34, %cf32_1.8446744e19, "cast.ui64.f32 34" : f32
    %35 = vm.cast.ui64.f32 %i64_16777217 : i64 -> f32
    vm.check.eq %35, %cf32_1.6777216e07, "cast.ui64.f32 35" : f32
    %36 = vm.cast.ui64.f64 %i64_-1 : i64 -> f64
    vm.check.eq %36, %cf64_1.8446744073709552e19, "cast.ui64.f64 36" : f64
    %37 = vm.cast.ui64.f64 %i64_16777217 : i64 -> f64
    vm.check.eq %37, %cf64_16777217.0, "cast.ui64.f64 37" : f64
    %38 = vm.ext.f32.f64 %f32_0.1 : f32 -> f64
    vm.check.eq %38, %cf64_0.10000000149011612, "ext.f32.f64 38" : f64
    %39 = vm.ext.f32.f64 %f32_-inf : f32 -> f64
    vm.check.eq %39, %cf64_-inf, "ext.f32.f64 39" : f64
    %40 = vm.ext.i16.i32.s %i32_98304 : i32 -> i32
    vm.check.eq %40, %ci32_-32768, "ext.i16.i32.s 40" : i32
    %41 = vm.ext.i16.i32.s %i32_32767 : i32 -> i32
    vm.check.eq %41, %ci32_32767, "ext.i16.i32.s 41" : i32
    %42 = vm.ext.i16.i32.u %i32_98304 : i32 -> i32
    vm.check.eq %42, %ci32_32768, "ext.i16.i32.u 42" : i32
    %43 = vm.ext.i16.i32.u %i32_32767 : i32 -> i32
    vm.check.eq %43, %ci32_32767, "ext.i16.i32.u 43" : i32
    %44 = vm.ext.i16.i64.s %i32_98304 : i32 -> i64
    vm.check.eq %44, %ci64_-32768, "ext.i16.i64.s 44" : i64
    %45 = vm.ext.i16.i64.s %i32_32767 : i32 -> i64
    vm.check.eq %45, %ci64_32767, "ext.i16.i64.s 45" : i64
    %46 = vm.ext.i16.i64.u %i32_98304 : i32 -> i64
    vm.check.eq %46, %ci64_32768, "ext.i16.i64.u 46" : i64
    %47 = vm.ext.i16.i64.u %i32_32767 : i32 -> i64
    vm.check.eq %47, %ci64_32767, "ext.i16.i64.u 47" : i64
    %48 = vm.ext.i32.i64.s %i32_min : i32 -> i64
    vm.check.eq %48, %ci64_-2147483648, "ext.i32.i64.s 48" : i64
    %49 = vm.ext.i32.i64.s %i32_max : i32 -> i64
    vm.check.eq %49, %ci64_2147483647, "ext.i32.i64.s 49" : i64
    %50 = vm.ext.i32.i64.u %i32_min : i32 -> i64
    vm.check.eq %50, %ci64_2147483648, "ext.i32.i64.u 50" : i64
    %51 = vm.ext.i32.i64.u %i32_max : i32 -> i64
    vm.check.eq %51, %ci64_2147483647, "ext.i32.i64.u 51" : i64
    %52 = vm.ext.i8.i32.s %i32_384 : i32 -> i32
    vm.check.eq %52, %ci32_-128, "ext.i8.i32.s 52" : i32
    %53 = vm.ext.i8.i32.s %i32_127 : i32 -> i32
    vm.check.eq %53, %ci32_127, "ext.i8.i32.s 53" : i32
    %54 = vm.ext.i8.i32.u %i32_384 : i32 -> i32
    vm.check.eq %54, %ci32_128, "ext.i8.i32.u 54" : i32
    %55 = vm.ext.i8.i32.u %i32_127 : i32 -> i32
    vm.check.eq %55, %ci32_127, "ext.i8.i32.u 55" : i32
    %56 = vm.ext.i8.i64.s %i32_384 : i32 -> i64
    vm.check.eq %56, %ci64_-128, "ext.i8.i64.s 56" : i64
    %57 = vm.ext.i8.i64.s %i32_127 : i32 -> i64
    vm.check.eq %57, %ci64_127, "ext.i8.i64.s 57" : i64
    %58 = vm.ext.i8.i64.u %i32_384 : i32 -> i64
    vm.check.eq %58, %ci64_128, "ext.i8.i64.u 58" : i64
    %59 = vm.ext.i8.i64.u %i32_127 : i32 -> i64
    vm.check.eq %59, %ci64_127, "ext.i8.i64.u 59" : i64
    %60 = vm.trunc.f64.f32 %f64_0.1 : f64 -> f32
    vm.check.eq %60, %cf32_0.1, "trunc.f64.f32 60" : f32
    %61 = vm.trunc.f64.f32 %f64_1.0e300 : f64 -> f32
    vm.check.eq %61, %cf32_inf, "trunc.f64.f32 61" : f32
    %62 = vm.trunc.i16.i8 %i32_-1 : i32 -> i32
    vm.check.eq %62, %ci32_255, "trunc.i16.i8 62" : i32
    %63 = vm.trunc.i16.i8 %i32_4660 : i32 -> i32
    vm.check.eq %63, %ci32_52, "trunc.i16.i8 63" : i32
    %64 = vm.trunc.i32.i16 %i32_-1 : i32 -> i32
    vm.check.eq %64, %ci32_65535, "trunc.i32.i16 64" : i32
    %65 = vm.trunc.i32.i16 %i32_-1698898192 : i32 -> i32
    vm.check.eq %65, %ci32_57072, "trunc.i32.i16 65" : i32
    %66 = vm.trunc.i32.i8 %i32_-1 : i32 -> i32
    vm.check.eq %66, %ci32_255, "trunc.i32.i8 66" : i32
    %67 = vm.trunc.i32.i8 %i32_-1698898192 : i32 -> i32
    vm.check.eq %67, %ci32_240, "trunc.i32.i8 67" : i32
    %68 = vm.trunc.i64.i16 %i64_-1 : i64 -> i32
    vm.check.eq %68, %ci32_65535, "trunc.i64.i16 68" : i32
    %69 = vm.trunc.i64.i16 %i64_1311768467463790320 : i64 -> i32
    vm.check.eq %69, %ci32_57072, "trunc.i64.i16 69" : i32
    %70 = vm.trunc.i64.i32 %i64_-1 : i64 -> i32
    vm.check.eq %70, %ci32_-1, "trunc.i64.i32 70" : i32
    %71 = vm.trunc.i64.i32 %i64_1311768467463790320 : i64 -> i32
    vm.check.eq %71, %ci32_-1698898192, "trunc.i64.i32 71" : i32
    %72 = vm.trunc.i64.i8 %i64_-1 : i64 -> i32
    vm.check.eq %72, %ci32_255, "trunc.i64.i8 72" : i32
    %73 = vm.trunc.i64.i8 %i64_1311768467463790320 : i64 -> i32
    vm.check.eq %73, %ci32_240, "trunc.i64.i8 73" : i32
    vm.return
  }
}
