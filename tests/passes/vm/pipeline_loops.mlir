// RUN: opt --iree-vm-transformation-pipeline
func.func private @unused(%x: tensor<4xf32>) -> tensor<4xf32> {
  return %x : tensor<4xf32>
}
func.func private @twice(%x: index) -> index {
  %0 = affine.apply affine_map<(d0) -> (d0 * 2)>(%x)
  return %0 : index
}
func.func private @kept(%x: index) -> index attributes {noinline} {
  return %x : index
}
func.func @sum(%count: index) -> index {
  %zero = arith.constant 0 : index
  %dead = arith.divsi %zero, %count : index
  %sum = affine.for %i = 0 to %count iter_args(%partial = %zero) -> index {
    %term = func.call @twice(%i) : (index) -> index
    %next = arith.addi %partial, %term : index
    affine.yield %next : index
  }
  %result = func.call @kept(%sum) : (index) -> index
  return %result : index
}

// EXPECTED:
// module {
//   vm.module public @module <ordinal_counts = <import_funcs = 0, export_funcs = 1, internal_funcs = 2, global_bytes = 0, global_refs = 0, rodatas = 0, rwdatas = 0>> {
//     vm.func private @kept(%arg0: i64) -> i64 attributes {noinline, ordinal = 0 : i32} {
//       vm.return %arg0 : i64
//     }
//     vm.func private @sum(%arg0: i64) -> i64 attributes {ordinal = 1 : i32} {
//       %0 = vm.const.i64.zero
//       vm.br ^bb1(%0, %0 : i64, i64)
//     ^bb1(%arg1: i64, %arg2: i64):
//       %1 = vm.cmp.lt.i64.s %arg1, %arg0 : i64
//       vm.cond_br %1, ^bb2, ^bb3(%arg2 : i64)
//     ^bb2:
//       %c2_i64 = vm.const.i64 2
//       %2 = vm.mul.i64 %arg1, %c2_i64 : i64
//       %3 = vm.add.i64 %arg2, %2 : i64
//       %c1_i64 = vm.const.i64 1
//       %4 = vm.add.i64 %arg1, %c1_i64 : i64
//       vm.br ^bb1(%4, %3 : i64, i64)
//     ^bb3(%arg3: i64):
//       %5 = vm.call @kept(%arg3) : (i64) -> i64
//       vm.return %5 : i64
//     }
//     vm.export @sum attributes {ordinal = 0 : i32}
//   }
// }
