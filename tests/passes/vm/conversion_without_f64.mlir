// RUN: opt --iree-vm-conversion --iree-vm-target-extension-f64=false
util.global private @scale = 0.1 : f64
func.func @f(%x: f64, %y: f32) -> f64 {
  %scale = util.global.load @scale : f64
  %half = arith.constant 0.5 : f64
  %wide = arith.extf %y : f32 to f64
  %0 = arith.mulf %x, %scale : f64
  %1 = arith.addf %0, %half : f64
  %2 = arith.subf %1, %wide : f64
  return %2 : f64
}

// EXPECTED:
// module {
//   vm.module public @module {
//     vm.global.f32 private @scale = 0.1 : f32
//     vm.func private @f(%arg0: f32, %arg1: f32) -> f32 {
//       %0 = vm.global.load.f32 @scale : f32
//       %cst = vm.const.f32 0.5
//       %1 = vm.mul.f32 %arg0, %0 : f32
//       %2 = vm.add.f32 %1, %cst : f32
//       %3 = vm.sub.f32 %2, %arg1 : f32
//       vm.return %3 : f32
//     }
//     vm.export @f
//   }
// }
