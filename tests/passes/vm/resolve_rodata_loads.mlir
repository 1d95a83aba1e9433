// RUN: opt --iree-vm-resolve-rodata-loads
vm.module @m {
  vm.rodata private @one "one"
  vm.rodata private @two "two"
  vm.global.ref private @resolved : !vm.buffer
  vm.global.ref private @never_set : !vm.buffer
  vm.global.ref private mutable @changing : !vm.buffer
  vm.global.ref private @set_twice : !vm.buffer
  vm.global.ref private @read_early : !vm.buffer
  vm.global.ref private @sometimes : !vm.buffer
  vm.initializer {
    %early = vm.global.load.ref @read_early : !vm.buffer
    %one = vm.const.ref.rodata @one : !vm.buffer
    %two = vm.const.ref.rodata @two : !vm.buffer
    vm.global.store.ref %one, @resolved : !vm.buffer
    vm.global.store.ref %one, @changing : !vm.buffer
    vm.global.store.ref %one, @set_twice : !vm.buffer
    vm.global.store.ref %two, @set_twice : !vm.buffer
    vm.global.store.ref %one, @read_early : !vm.buffer
    %is_set = vm.cmp.nz.ref %early : !vm.buffer
    vm.cond_br %is_set, ^set, ^end
  ^set:
    vm.global.store.ref %one, @sometimes : !vm.buffer
    vm.br ^end
  ^end:
    vm.return
  }
  vm.func private @f() -> (!vm.buffer, !vm.buffer, !vm.buffer, !vm.buffer, !vm.buffer) {
    %0 = vm.global.load.ref @resolved : !vm.buffer
    %1 = vm.global.load.ref @never_set : !vm.buffer
    %2 = vm.global.load.ref @changing : !vm.buffer
    %3 = vm.global.load.ref @set_twice : !vm.buffer
    %4 = vm.global.load.ref @sometimes : !vm.buffer
    vm.return %0, %1, %2, %3, %4 : !vm.buffer, !vm.buffer, !vm.buffer, !vm.buffer, !vm.buffer
  }
}

// EXPECTED:
// module {
//   vm.module @m {
//     vm.rodata private @one "one"
//     vm.rodata private @two "two"
//     vm.global.ref private mutable @changing : !vm.buffer
//     vm.global.ref private @set_twice : !vm.buffer
//     vm.global.ref private @read_early : !vm.buffer
//     vm.global.ref private @sometimes : !vm.buffer
//     vm.initializer {
//       %0 = vm.global.load.ref @read_early : !vm.buffer
//       %1 = vm.const.ref.rodata @one : !vm.buffer
//       %2 = vm.const.ref.rodata @two : !vm.buffer
//       vm.global.store.ref %1, @changing : !vm.buffer
//       vm.global.store.ref %1, @set_twice : !vm.buffer
//       vm.global.store.ref %2, @set_twice : !vm.buffer
//       vm.global.store.ref %1, @read_early : !vm.buffer
//       %3 = vm.cmp.nz.ref %0 : !vm.buffer
//       vm.cond_br %3, ^bb1, ^bb2
//     ^bb1:
//       vm.global.store.ref %1, @sometimes : !vm.buffer
//       vm.br ^bb2
//     ^bb2:
//       vm.return
//     }
//     vm.func private @f() -> (!vm.buffer, !vm.buffer, !vm.buffer, !vm.buffer, !vm.buffer) {
//       %0 = vm.const.ref.rodata @one : !vm.buffer
//       %1 = vm.const.ref.zero : !vm.buffer
//       %2 = vm.global.load.ref @changing : !vm.buffer
//       %3 = vm.global.load.ref @set_twice : !vm.buffer
//       %4 = vm.global.load.ref @sometimes : !vm.buffer
//       vm.return %0, %1, %2, %3, %4 : !vm.buffer, !vm.buffer, !vm.buffer, !vm.buffer, !vm.buffer
//     }
//   }
// }
