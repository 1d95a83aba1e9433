// RUN: opt --iree-vm-materialize-ref-discards
vm.module @m {
  vm.import private @other.pass(!vm.buffer) -> !vm.buffer
  // A call takes its argument along; a comparison does not.
  vm.func private @straight(%unused: !vm.buffer, %compared: !vm.buffer, %passed: !vm.buffer) -> i32 {
    %present = vm.cmp.nz.ref %compared : !vm.buffer
    %ignored = vm.call @other.pass(%passed) : (!vm.buffer) -> !vm.buffer
    vm.return %present : i32
  }
  vm.func private @branches(%flag: i32, %a: !vm.buffer, %b: !vm.buffer) -> !vm.buffer {
    vm.cond_br %flag, ^done(%a : !vm.buffer), ^other
  ^other:
    vm.br ^done(%b : !vm.buffer)
  ^done(%result: !vm.buffer):
    vm.return %result : !vm.buffer
  }
  vm.func private @loop(%buffer: !vm.buffer) {
    vm.br ^again
  ^again:
    %present = vm.cmp.nz.ref %buffer : !vm.buffer
    vm.cond_br %present, ^again, ^done
  ^done:
    vm.return
  }
}

// EXPECTED:
// module {
//   vm.module @m {
//     vm.import private @other.pass(!vm.buffer) -> !vm.buffer
//     vm.func private @straight(%arg0: !vm.buffer, %arg1: !vm.buffer, %arg2: !vm.buffer) -> i32 {
//       vm.discard.refs %arg0 : !vm.buffer
//       %0 = vm.cmp.nz.ref %arg1 : !vm.buffer
//       vm.discard.refs %arg1 : !vm.buffer
//       %1 = vm.call @other.pass(%arg2) : (!vm.buffer) -> !vm.buffer
//       vm.discard.refs %1 : !vm.buffer
//       vm.return %0 : i32
//     }
//     vm.func private @branches(%arg0: i32, %arg1: !vm.buffer, %arg2: !vm.buffer) -> !vm.buffer {
//       vm.cond_br %arg0, ^bb1(%arg1 : !vm.buffer), ^bb2
//     ^bb1(%arg3: !vm.buffer):
//       vm.discard.refs %arg2 : !vm.buffer
//       vm.br ^bb3(%arg3 : !vm.buffer)
//     ^bb2:
//       vm.discard.refs %arg1 : !vm.buffer
//       vm.br ^bb3(%arg2 : !vm.buffer)
//     ^bb3(%arg4: !vm.buffer):
//       vm.return %arg4 : !vm.buffer
//     }
//     vm.func private @loop(%arg0: !vm.buffer) {
//       vm.br ^bb1
//     ^bb1:
//       %0 = vm.cmp.nz.ref %arg0 : !vm.buffer
//       vm.cond_br %0, ^bb1, ^bb2
//     ^bb2:
//       vm.discard.refs %arg0 : !vm.buffer
//       vm.return
//     }
//   }
// }
