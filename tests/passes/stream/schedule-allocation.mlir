// RUN: opt --iree-stream-schedule-allocation

stream.executable private @e {
  stream.executable.export public @f
  builtin.module {
    func.func @f(%in: !stream.binding, %out: !stream.binding) {
      return
    }
  }
}

// %a and %b lie in the arena. %c is allocated apart, since its bytes become a result.
func.func @f(%pool: !stream.resource, %owned: !stream.resource, %n: index) -> (!stream.resource, !stream.resource) {
  %weights = stream.resource.subview %pool[%n for %n] : !stream.resource
  %r:2 = stream.async.execute -> (!stream.resource{%n}, !stream.resource{%n}) {
    %a = stream.async.dispatch @e::@f(%weights) : (!stream.resource{%n}) -> !stream.resource{%n}
    %b = stream.async.dispatch @e::@f(%a) : (!stream.resource{%n}) -> !stream.resource{%n}
    %c = stream.async.clone %b : !stream.resource{%n}
    %d = stream.async.dispatch @e::@f(%a, %c) : (!stream.resource{%n}, !stream.resource{%n}) -> %c{%n}
    %e = stream.async.dispatch @e::@f(%d, %owned) : (!stream.resource{%n}, !stream.resource{%n}) -> %owned{%n}
    stream.yield %d, %e : !stream.resource, !stream.resource
  }
  return %r#0, %r#1 : !stream.resource, !stream.resource
}

func.func @no_commands(%n: index) -> !stream.resource {
  %r = stream.async.execute -> (!stream.resource{%n}) {
    %empty = stream.async.alloca : !stream.resource{%n}
    stream.yield %empty : !stream.resource
  }
  return %r : !stream.resource
}

// EXPECTED:
// module {
//   stream.executable private @e {
//     stream.executable.export public @f
//     builtin.module {
//       func.func @f(%arg0: !stream.binding, %arg1: !stream.binding) {
//         return
//       }
//     }
//   }
//   func.func @f(%arg0: !stream.resource, %arg1: !stream.resource, %arg2: index) -> (!stream.resource, !stream.resource) {
//     %0 = stream.resource.subview %arg0[%arg2 for %arg2] : !stream.resource
//     %c0 = arith.constant 0 : index
//     %1 = stream.resource.alloc : !stream.resource{%arg2}
//     %2:3 = stream.resource.pack slices([0, 3] = %arg2, [1, 2] = %arg2)
//     %3 = stream.resource.alloc : !stream.resource{%2#0}
//     stream.cmd.execute {
//       stream.cmd.dispatch @e::@f {
//         ro %arg0[%arg2 for %arg2],
//         wo %3[%2#1 for %arg2]
//       }
//       stream.cmd.dispatch @e::@f {
//         ro %3[%2#1 for %arg2],
//         wo %3[%2#2 for %arg2]
//       }
//       stream.cmd.copy %3[%2#2], %1[%c0], %arg2
//       stream.cmd.dispatch @e::@f {
//         ro %3[%2#1 for %arg2],
//         rw %1[%c0 for %arg2]
//       }
//       stream.cmd.dispatch @e::@f {
//         ro %1[%c0 for %arg2],
//         rw %arg1[%c0 for %arg2]
//       }
//     }
//     return %1, %arg1 : !stream.resource, !stream.resource
//   }
//   func.func @no_commands(%arg0: index) -> !stream.resource {
//     %c0 = arith.constant 0 : index
//     %0 = stream.resource.alloc : !stream.resource{%arg0}
//     return %0 : !stream.resource
//   }
// }
