// RUN: opt --iree-vm-conversion
module @counter attributes {iree.reflection = {tilery.version = "1"}} {
  util.global private mutable @total = 3 : index
  util.global private @half : f16
  util.initializer {
    %half = arith.constant 0.5 : f16
    util.global.store %half, @half : f16
    util.return
  }
  func.func private @other.log(i8)
  func.func private @never_called()
  // An argument from outside is wrapped to its type, and so is a sum.
  func.func @add(%x: i8, %flag: i1) -> index attributes {iree.reflection = {tilery.input.0.name = "x"}} {
    cf.assert %flag, "the flag must be set"
    %twice = arith.addi %x, %x : i8
    call @other.log(%twice) : (i8) -> ()
    %total = util.global.load @total : index
    cf.switch %twice : i8, [default: ^done(%total : index), -2: ^grow]
  ^grow:
    %step = arith.index_castui %x : i8 to index
    %next = call @share(%total, %step) : (index, index) -> index
    cf.br ^done(%next : index)
  ^done(%result: index):
    return %result : index
  }
  // Only a divisor that may be 0 is guarded.
  func.func private @share(%x: index, %y: index) -> index {
    %two = arith.constant 2 : index
    %half = arith.divsi %x, %two : index
    %share = arith.divui %half, %y : index
    return %share : index
  }
}

// EXPECTED:
// module {
//   vm.module public @counter attributes {iree.reflection = {tilery.version = "1"}} {
//     vm.global.i64 private mutable @total = 3 : i64
//     vm.global.f32 private @half : f32
//     vm.initializer {
//       %cst = vm.const.f32 0.5
//       vm.global.store.f32 %cst, @half : f32
//       vm.return
//     }
//     vm.import private @other.log(i32)
//     vm.func private @add(%arg0: i32, %arg1: i32) -> i64 attributes {iree.reflection = {tilery.input.0.name = "x"}} {
//       %0 = vm.ext.i8.i32.s %arg0 : i32 -> i32
//       %c1_i32 = vm.const.i32 1
//       %1 = vm.and.i32 %arg1, %c1_i32 : i32
//       %c1_i32_1 = vm.const.i32 1
//       %2 = vm.xor.i32 %1, %c1_i32_1 : i32
//       %c9_i32 = vm.const.i32 9
//       vm.cond_fail %2, %c9_i32, "the flag must be set"
//       %3 = vm.add.i32 %0, %0 : i32
//       %4 = vm.ext.i8.i32.s %3 : i32 -> i32
//       vm.call @other.log(%4) : (i32) -> ()
//       %5 = vm.global.load.i64 @total : i64
//       %c-1_i32 = vm.const.i32 -1
//       %c-2_i32 = vm.const.i32 -2
//       %6 = vm.cmp.eq.i32 %4, %c-2_i32 : i32
//       %7 = vm.const.i32.zero
//       %8 = vm.select.i32 %6, %7, %c-1_i32 : i32
//       vm.br_table %8 {
//         default: ^bb2(%5 : i64),
//         0: ^bb1
//       }
//     ^bb1:
//       %c255_i32 = vm.const.i32 255
//       %9 = vm.and.i32 %0, %c255_i32 : i32
//       %10 = vm.ext.i32.i64.u %9 : i32 -> i64
//       %11 = vm.call @share(%5, %10) : (i64, i64) -> i64
//       vm.br ^bb2(%11 : i64)
//     ^bb2(%arg2: i64):
//       vm.return %arg2 : i64
//     }
//     vm.export @add
//     vm.func private @share(%arg0: i64, %arg1: i64) -> i64 {
//       %c2_i64 = vm.const.i64 2
//       %0 = vm.div.i64.s %arg0, %c2_i64 : i64
//       %1 = vm.cmp.nz.i64 %arg1 : i64
//       %2 = vm.const.i64.zero
//       %c1_i64 = vm.const.i64 1
//       %3 = vm.select.i64 %1, %0, %2 : i64
//       %4 = vm.select.i64 %1, %arg1, %c1_i64 : i64
//       %5 = vm.div.i64.u %3, %4 : i64
//       vm.return %5 : i64
//     }
//   }
// }
