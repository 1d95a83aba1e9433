// RUN: opt --tilery-vm-inline --tilery-vm-drop-dead-code
vm.module @m {
  vm.import private @other.unused()
  vm.global.i32 private @unused = 3 : i32
  vm.rodata private @unread "x"
  vm.func private @size(%x: i32) -> i32 {
    %zero = vm.const.i32.zero
    %negative = vm.cmp.lt.i32.s %x, %zero : i32
    vm.cond_br %negative, ^negate, ^keep
  ^negate:
    %negated = vm.sub.i32 %zero, %x : i32
    vm.return %negated : i32
  ^keep:
    vm.return %x : i32
  }
  vm.func private @passes_on(%x: i32) -> i32 {
    %0 = vm.call @size(%x) : (i32) -> i32
    vm.return %0 : i32
  }
  vm.func private @never(%x: i32) -> i32 attributes {inlining_policy = #util.inline.never} {
    vm.return %x : i32
  }
  vm.func private @marked(%x: i32) -> i32 attributes {noinline} {
    vm.return %x : i32
  }
  vm.func private @may_fail(%x: i32) -> i32 {
    %0 = vm.div.i32.s %x, %x : i32
    vm.return %0 : i32
  }
  vm.func private @recursive(%x: i32) -> i32 {
    %0 = vm.call @recursive(%x) : (i32) -> i32
    vm.return %0 : i32
  }
  vm.func private @__init() {
    vm.return
  }
  vm.export @main
  vm.func private @main(%x: i32) -> i32 {
    %0 = vm.call @passes_on(%x) : (i32) -> i32
    %1 = vm.call @never(%0) : (i32) -> i32
    %2 = vm.call @marked(%1) : (i32) -> i32
    %3 = vm.call @may_fail(%2) : (i32) -> i32
    %4 = vm.call @recursive(%3) : (i32) -> i32
    vm.return %4 : i32
  }
}

// EXPECTED:
// module {
//   vm.module @m {
//     vm.func private @never(%arg0: i32) -> i32 attributes {inlining_policy = #util.inline.never} {
//       vm.return %arg0 : i32
//     }
//     vm.func private @marked(%arg0: i32) -> i32 attributes {noinline} {
//       vm.return %arg0 : i32
//     }
//     vm.func private @may_fail(%arg0: i32) -> i32 {
//       %0 = vm.div.i32.s %arg0, %arg0 : i32
//       vm.return %0 : i32
//     }
//     vm.func private @recursive(%arg0: i32) -> i32 {
//       %0 = vm.call @recursive(%arg0) : (i32) -> i32
//       vm.return %0 : i32
//     }
//     vm.func private @__init() {
//       vm.return
//     }
//     vm.export @main
//     vm.func private @main(%arg0: i32) -> i32 {
//       %0 = vm.const.i32.zero
//       %1 = vm.cmp.lt.i32.s %arg0, %0 : i32
//       vm.cond_br %1, ^bb1, ^bb2
//     ^bb1:
//       %2 = vm.sub.i32 %0, %arg0 : i32
//       vm.br ^bb3(%2 : i32)
//     ^bb2:
//       vm.br ^bb3(%arg0 : i32)
//     ^bb3(%arg1: i32):
//       vm.br ^bb4(%arg1 : i32)
//     ^bb4(%arg2: i32):
//       %3 = vm.call @never(%arg2) : (i32) -> i32
//       %4 = vm.call @marked(%3) : (i32) -> i32
//       %5 = vm.call @may_fail(%4) : (i32) -> i32
//       %6 = vm.call @recursive(%5) : (i32) -> i32
//       vm.return %6 : i32
//     }
//   }
// }
