// RUN: opt --iree-vm-conversion --cse
func.func private @load(%device: !hal.device, %signal: !hal.fence, %name: !util.buffer, %offset: i64, %length: index) -> !hal.buffer {
  %key = util.string.format "{}.bias"(%name) : (!util.buffer) -> !util.buffer
  %buffer = io_parameters.load %device signal(%signal) %key[%offset for %length] : !hal.buffer
  return %buffer : !hal.buffer
}

// EXPECTED:
// module {
//   vm.module public @module {
//     vm.import private @io_parameters.load(!vm.ref<!hal.device>, i64, !vm.ref<!hal.fence>, !vm.ref<!hal.fence>, !vm.buffer, i64, i32, i32, !vm.buffer, !vm.buffer, !vm.buffer) -> !vm.list<!vm.ref<!hal.buffer>>
//     vm.func private @load(%arg0: !vm.ref<!hal.device>, %arg1: !vm.ref<!hal.fence>, %arg2: !vm.buffer, %arg3: i64, %arg4: i64) -> !vm.ref<!hal.buffer> {
//       %0 = vm.const.i64.zero
//       %1 = vm.buffer.length %arg2 : !vm.buffer -> i64
//       %2 = vm.add.i64 %0, %1 : i64
//       %3 = vm.rodata.inline "_text" <alignment = 1> : !vm.buffer = ".bias"
//       %4 = vm.buffer.length %3 : !vm.buffer -> i64
//       %5 = vm.add.i64 %2, %4 : i64
//       %c8_i32 = vm.const.i32 8
//       %6 = vm.buffer.alloc %5, %c8_i32 : !vm.buffer
//       vm.buffer.copy %arg2, %0, %6, %0, %1 : !vm.buffer -> !vm.buffer
//       vm.buffer.copy %3, %0, %6, %2, %4 : !vm.buffer -> !vm.buffer
//       %c-1_i64 = vm.const.i64 -1
//       %7 = vm.const.ref.zero : !vm.ref<!hal.fence>
//       %8 = vm.const.ref.zero : !vm.buffer
//       %c48_i32 = vm.const.i32 48
//       %c527363_i32 = vm.const.i32 527363
//       %9 = vm.buffer.length %6 : !vm.buffer -> i64
//       %10 = vm.const.i32.zero
//       %11 = vm.trunc.i64.i32 %9 : i64 -> i32
//       %c8_i64 = vm.const.i64 8
//       %12 = vm.buffer.alloc %c8_i64, %c8_i32 : !vm.buffer
//       vm.buffer.store.i32 %10, %12[%0] : i32 -> !vm.buffer
//       %c1_i64 = vm.const.i64 1
//       vm.buffer.store.i32 %11, %12[%c1_i64] : i32 -> !vm.buffer
//       %c24_i64 = vm.const.i64 24
//       %13 = vm.buffer.alloc %c24_i64, %c8_i32 : !vm.buffer
//       vm.buffer.store.i64 %arg3, %13[%0] : i64 -> !vm.buffer
//       vm.buffer.store.i64 %0, %13[%c1_i64] : i64 -> !vm.buffer
//       %c2_i64 = vm.const.i64 2
//       vm.buffer.store.i64 %arg4, %13[%c2_i64] : i64 -> !vm.buffer
//       %14 = vm.call @io_parameters.load(%arg0, %c-1_i64, %7, %arg1, %8, %c-1_i64, %c48_i32, %c527363_i32, %12, %6, %13) : (!vm.ref<!hal.device>, i64, !vm.ref<!hal.fence>, !vm.ref<!hal.fence>, !vm.buffer, i64, i32, i32, !vm.buffer, !vm.buffer, !vm.buffer) -> !vm.list<!vm.ref<!hal.buffer>>
//       %15 = vm.list.get.ref %14, %10 : (!vm.list<!vm.ref<!hal.buffer>>, i32) -> !vm.ref<!hal.buffer>
//       vm.return %15 : !vm.ref<!hal.buffer>
//     }
//   }
// }
