// RUN: opt --split-input-file --verify-diagnostics --iree-util-verify-initialization-order --iree-vm-global-initialization
util.global private @late : f32
util.global private @copy : f32
func.func private @read() -> f32 {
  // expected-error @below {{reads @late before the initializer that stores it has run}}
  %0 = util.global.load @late : f32
  return %0 : f32
}
util.initializer {
  %0 = func.call @read() : () -> f32
  util.global.store %0, @copy : f32
  util.return
}
util.initializer {
  %0 = arith.constant 3.0 : f32
  util.global.store %0, @late : f32
  util.return
}

// -----

vm.module @m {
  vm.global.i32 private @late : i32
  vm.global.i32 private @copy : i32
  vm.initializer {
    // expected-error @below {{reads @late before the initializer that stores it has run}}
    %0 = vm.global.load.i32 @late : i32
    vm.global.store.i32 %0, @copy : i32
    vm.return
  }
  vm.initializer {
    %0 = vm.const.i32 3
    vm.global.store.i32 %0, @late : i32
    vm.return
  }
}

// -----

// A mutable global has a value before its first store, and where a global is declared plays no part.
util.initializer {
  %0 = util.global.load @count : i32
  util.global.store %0, @first : i32
  util.return
}
util.initializer {
  %0 = util.global.load @first : i32
  util.global.store %0, @count : i32
  util.return
}
util.global private mutable @count : i32
util.global private @first : i32

// EXPECTED:
// module {
//   util.initializer {
//     %0 = util.global.load @count : i32
//     util.global.store %0, @first : i32
//     util.return
//   }
//   util.initializer {
//     %0 = util.global.load @first : i32
//     util.global.store %0, @count : i32
//     util.return
//   }
//   util.global private mutable @count : i32
//   util.global private @first : i32
// }
