// RUN: opt --canonicalize
vm.module @m {
  vm.global.i32 private mutable @counter : i32

  vm.func @neutral(%x: i32, %y: f32) -> (i32, i32, f32) {
    %zero = vm.const.i32.zero
    %one = vm.const.i32 1
    %ones = vm.const.i32 -1
    %a = vm.add.i32 %zero, %x : i32
    %b = vm.div.i32.s %a, %one : i32
    %c = vm.and.i32 %b, %ones : i32
    // These two stay: -0.0 + 0.0 is 0.0.
    %negated = vm.sub.i32 %zero, %x : i32
    %float_zero = vm.const.f32.zero
    %sum = vm.add.f32 %y, %float_zero : f32
    vm.return %c, %negated, %sum : i32, i32, f32
  }

  vm.func @choices(%x: i32, %y: i32) -> (i32, i32, i32, i32) {
    %one = vm.const.i32 1
    %beyond = vm.const.i32 -1
    %a = vm.select.i32 %one, %x, %y : i32
    %b = vm.select.i32 %x, %y, %y : i32
    %c = vm.switch.i32 %one[%x, %y] else %x : i32
    %d = vm.switch.i32 %beyond[%y, %y] else %x : i32
    vm.return %a, %b, %c, %d : i32, i32, i32, i32
  }

  vm.func @branches(%x: i32, %y: i32) -> i32 {
    %zero = vm.const.i32.zero
    vm.cond_fail %zero, %x, "never"
    vm.cond_br %zero, ^end(%x : i32), ^table
  ^table:
    vm.br_table %zero { default: ^end(%x : i32), 0: ^end(%y : i32) }
  ^end(%result: i32):
    vm.return %result : i32
  }

  vm.func @known_address(%x: i32) -> i32 {
    %address = vm.global.address @counter : !util.ptr<i32>
    %old = vm.global.load.indirect.i32 %address : !util.ptr<i32> -> i32
    vm.global.store.indirect.i32 %x, %address : i32 -> !util.ptr<i32>
    vm.return %old : i32
  }
}

// EXPECTED:
// module {
//   vm.module @m {
//     vm.global.i32 private mutable @counter : i32
//     vm.func @neutral(%arg0: i32, %arg1: f32) -> (i32, i32, f32) {
//       %0 = vm.const.i32.zero
//       %1 = vm.sub.i32 %0, %arg0 : i32
//       %2 = vm.const.f32.zero
//       %3 = vm.add.f32 %arg1, %2 : f32
//       vm.return %arg0, %1, %3 : i32, i32, f32
//     }
//     vm.func @choices(%arg0: i32, %arg1: i32) -> (i32, i32, i32, i32) {
//       vm.return %arg0, %arg1, %arg1, %arg0 : i32, i32, i32, i32
//     }
//     vm.func @branches(%arg0: i32, %arg1: i32) -> i32 {
//       vm.br ^bb1
//     ^bb1:
//       vm.br ^bb2(%arg1 : i32)
//     ^bb2(%arg2: i32):
//       vm.return %arg2 : i32
//     }
//     vm.func @known_address(%arg0: i32) -> i32 {
//       %0 = vm.global.load.i32 @counter : i32
//       vm.global.store.i32 %arg0, @counter : i32
//       vm.return %0 : i32
//     }
//   }
// }
