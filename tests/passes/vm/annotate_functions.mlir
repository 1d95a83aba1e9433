// RUN: opt --iree-vm-annotate-functions
vm.module @m {
  vm.import private @other.wait() attributes {vm.yield}
  vm.func private @ping() {
    vm.call @pong() : () -> ()
    vm.return
  }
  vm.func private @pong() {
    vm.call @ping() : () -> ()
    vm.call @other.wait() : () -> ()
    vm.return
  }
  vm.func private @fails_without_references(%status: i32) {
    vm.fail %status
  }
  vm.func private @cannot_fail(%buffer: !vm.buffer) -> !vm.buffer {
    vm.return %buffer : !vm.buffer
  }
  vm.func private @fails_with_references(%length: i64, %alignment: i32) {
    %buffer = vm.buffer.alloc %length, %alignment : !vm.buffer
    vm.return
  }
  vm.func private @caller(%length: i64, %alignment: i32) {
    vm.call @fails_with_references(%length, %alignment) : (i64, i32) -> ()
    vm.return
  }
}

// EXPECTED:
// module {
//   vm.module @m {
//     vm.import private @other.wait() attributes {vm.yield}
//     vm.func private @ping() attributes {vm.yield} {
//       vm.call @pong() : () -> ()
//       vm.return
//     }
//     vm.func private @pong() attributes {vm.yield} {
//       vm.call @ping() : () -> ()
//       vm.call @other.wait() : () -> ()
//       vm.return
//     }
//     vm.func private @fails_without_references(%arg0: i32) {
//       vm.fail %arg0
//     }
//     vm.func private @cannot_fail(%arg0: !vm.buffer) -> !vm.buffer {
//       vm.return %arg0 : !vm.buffer
//     }
//     vm.func private @fails_with_references(%arg0: i64, %arg1: i32) attributes {vm.unwind} {
//       %0 = vm.buffer.alloc %arg0, %arg1 : !vm.buffer
//       vm.return
//     }
//     vm.func private @caller(%arg0: i64, %arg1: i32) attributes {vm.unwind} {
//       vm.call @fails_with_references(%arg0, %arg1) : (i64, i32) -> ()
//       vm.return
//     }
//   }
// }
