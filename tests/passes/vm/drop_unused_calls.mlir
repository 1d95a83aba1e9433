// RUN: opt --iree-vm-drop-unused-calls
vm.module @m {
  vm.import private @other.pure(i32) -> i32 attributes {nosideeffects}
  vm.import private @other.sum(%terms : i32 ...) -> i32 attributes {nosideeffects}
  vm.import private @other.effect(i32) -> i32
  vm.func private @f(%x: i32) -> i32 {
    %first = vm.call @other.pure(%x) : (i32) -> i32
    %between = vm.add.i32 %first, %x : i32
    %last = vm.call.variadic @other.sum([%between, %x]) : (i32 ...) -> i32
    %ignored = vm.call @other.effect(%x) : (i32) -> i32
    %used = vm.call @other.pure(%x) : (i32) -> i32
    vm.return %used : i32
  }
}

// EXPECTED:
// module {
//   vm.module @m {
//     vm.import private @other.pure(i32) -> i32 attributes {nosideeffects}
//     vm.import private @other.sum(%terms : i32 ...) -> i32 attributes {nosideeffects}
//     vm.import private @other.effect(i32) -> i32
//     vm.func private @f(%arg0: i32) -> i32 {
//       %0 = vm.call @other.effect(%arg0) : (i32) -> i32
//       %1 = vm.call @other.pure(%arg0) : (i32) -> i32
//       vm.return %1 : i32
//     }
//   }
// }
