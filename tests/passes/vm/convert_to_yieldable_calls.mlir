// RUN: opt --iree-vm-convert-to-yieldable-calls --iree-vm-materialize-ref-discards
vm.module @m {
  vm.import private @other.wait(%timeout : i32, %on : !vm.buffer ...) -> i32 attributes {vm.yield}
  vm.import private @other.quick(i32) -> i32
  vm.func private @pauses(%x: i32) -> (i32, !vm.buffer) attributes {vm.yield} {
    %null = vm.const.ref.zero : !vm.buffer
    vm.yield ^resume
  ^resume:
    vm.return %x, %null : i32, !vm.buffer
  }
  vm.func private @f(%x: i32, %buffer: !vm.buffer) -> i32 {
    %0, %unused = vm.call @pauses(%x) : (i32) -> (i32, !vm.buffer)
    %1 = vm.call @other.quick(%0) : (i32) -> i32
    %2 = vm.call.variadic @other.wait(%1, [%buffer, %buffer]) : (i32, !vm.buffer ...) -> i32
    vm.return %2 : i32
  }
}

// EXPECTED:
// module {
//   vm.module @m {
//     vm.import private @other.wait(%timeout : i32, %on : !vm.buffer ...) -> i32 attributes {vm.yield}
//     vm.import private @other.quick(i32) -> i32
//     vm.func private @pauses(%arg0: i32) -> (i32, !vm.buffer) attributes {vm.yield} {
//       %0 = vm.const.ref.zero : !vm.buffer
//       vm.yield ^bb1
//     ^bb1:
//       vm.return %arg0, %0 : i32, !vm.buffer
//     }
//     vm.func private @f(%arg0: i32, %arg1: !vm.buffer) -> i32 {
//       vm.call.yieldable @pauses(%arg0) : (i32) -> ^bb1 (i32, !vm.buffer)
//     ^bb1(%arg2: i32, %arg3: !vm.buffer):
//       vm.discard.refs %arg3 : !vm.buffer
//       %0 = vm.call @other.quick(%arg2) : (i32) -> i32
//       vm.call.variadic.yieldable @other.wait(%0, %arg1, %arg1) <segment_sizes = dense<[-1, 2]> : vector<2xi16>, segment_types = [i32, !vm.buffer]> : (i32, !vm.buffer, !vm.buffer) -> ^bb2 (i32)
//     ^bb2(%arg4: i32):
//       vm.return %arg4 : i32
//     }
//   }
// }
