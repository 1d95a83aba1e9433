// RUN: opt --tilery-vm-outline-shared-initializers
// Only the weight, which a function reads, is allocated as immutable.
vm.module @module {
  vm.import private @hal.allocator.allocate(!vm.ref<!hal.allocator>, i64, i32, i32, i64) -> !vm.ref<!hal.buffer>
  vm.global.ref private @allocator : !vm.ref<!hal.allocator>
  vm.global.ref private @weight : !vm.ref<!hal.buffer>
  vm.global.ref private @step : !vm.ref<!hal.buffer>
  vm.initializer {
    vm.return
  }
  vm.initializer attributes {tilery.shared} {
    %allocator = vm.global.load.ref @allocator : !vm.ref<!hal.allocator>
    %queue = vm.const.i64 -1
    %memory = vm.const.i32 48
    %usage = vm.const.i32 3075
    %size = vm.const.i64 64
    %step = vm.call @hal.allocator.allocate(%allocator, %queue, %memory, %usage, %size) : (!vm.ref<!hal.allocator>, i64, i32, i32, i64) -> !vm.ref<!hal.buffer>
    %weight = vm.call @hal.allocator.allocate(%allocator, %queue, %memory, %usage, %size) : (!vm.ref<!hal.allocator>, i64, i32, i32, i64) -> !vm.ref<!hal.buffer>
    vm.global.store.ref %step, @step : !vm.ref<!hal.buffer>
    vm.global.store.ref %weight, @weight : !vm.ref<!hal.buffer>
    vm.return
  }
  vm.func private @get() -> !vm.ref<!hal.buffer> {
    %weight = vm.global.load.ref @weight : !vm.ref<!hal.buffer>
    vm.return %weight : !vm.ref<!hal.buffer>
  }
}

// EXPECTED:
// module {
//   vm.module @module {
//     vm.import private @hal.allocator.allocate(!vm.ref<!hal.allocator>, i64, i32, i32, i64) -> !vm.ref<!hal.buffer>
//     vm.global.ref private @allocator : !vm.ref<!hal.allocator>
//     vm.global.ref private mutable @weight : !vm.ref<!hal.buffer>
//     vm.global.ref private mutable @step : !vm.ref<!hal.buffer>
//     vm.initializer {
//       vm.return
//     }
//     vm.func private @__shared_0() attributes {iree.reflection = {tilery.shared = "1"}} {
//       %0 = vm.global.load.ref @allocator : !vm.ref<!hal.allocator>
//       %c-1_i64 = vm.const.i64 -1
//       %c48_i32 = vm.const.i32 48
//       %c3075_i32 = vm.const.i32 3075
//       %c64_i64 = vm.const.i64 64
//       %1 = vm.call @hal.allocator.allocate(%0, %c-1_i64, %c48_i32, %c3075_i32, %c64_i64) : (!vm.ref<!hal.allocator>, i64, i32, i32, i64) -> !vm.ref<!hal.buffer>
//       %c527363_i32 = vm.const.i32 527363
//       %2 = vm.call @hal.allocator.allocate(%0, %c-1_i64, %c48_i32, %c527363_i32, %c64_i64) : (!vm.ref<!hal.allocator>, i64, i32, i32, i64) -> !vm.ref<!hal.buffer>
//       vm.global.store.ref %1, @step : !vm.ref<!hal.buffer>
//       vm.global.store.ref %2, @weight : !vm.ref<!hal.buffer>
//       vm.return
//     }
//     vm.initializer {
//       vm.call @__shared_0() : () -> ()
//       vm.return
//     }
//     vm.func private @get() -> !vm.ref<!hal.buffer> {
//       %0 = vm.global.load.ref @weight : !vm.ref<!hal.buffer>
//       vm.return %0 : !vm.ref<!hal.buffer>
//     }
//   }
// }
