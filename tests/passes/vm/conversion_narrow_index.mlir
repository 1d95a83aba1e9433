// RUN: opt --iree-vm-conversion=index-bits=32
util.global private mutable @count = -5 : index
func.func private @other.size(index) -> index
func.func @f(%x: index) -> (index, index) {
  %count = util.global.load @count : index
  %sum = arith.addi %x, %count : index
  util.global.store %sum, @count : index
  %size = func.call @other.size(%x) : (index) -> index
  %two = arith.constant 2 : index
  return %size, %two : index, index
}

// EXPECTED:
// module {
//   vm.module public @module {
//     vm.global.i32 private mutable @count = -5 : i32
//     vm.import private @other.size(i32) -> i32
//     vm.func private @f(%arg0: i32) -> (i32, i32) {
//       %0 = vm.ext.i32.i64.s %arg0 : i32 -> i64
//       %1 = vm.global.load.i32 @count : i32
//       %2 = vm.ext.i32.i64.s %1 : i32 -> i64
//       %3 = vm.add.i64 %0, %2 : i64
//       %4 = vm.trunc.i64.i32 %3 : i64 -> i32
//       %5 = vm.ext.i32.i64.s %4 : i32 -> i64
//       %6 = vm.cmp.ne.i64 %3, %5 : i64
//       %c11_i32 = vm.const.i32 11
//       vm.cond_fail %6, %c11_i32, "an index does not fit in 32 bits; compile with --iree-vm-target-index-bits=64"
//       vm.global.store.i32 %4, @count : i32
//       %7 = vm.call @other.size(%arg0) : (i32) -> i32
//       %8 = vm.ext.i32.i64.s %7 : i32 -> i64
//       %c2_i64 = vm.const.i64 2
//       %c2_i32 = vm.const.i32 2
//       vm.return %7, %c2_i32 : i32, i32
//     }
//     vm.export @f
//   }
// }
