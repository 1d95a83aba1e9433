// RUN: opt --iree-stream-materialize-copy-on-write

stream.executable private @e {
  stream.executable.export public @f
  builtin.module {
    func.func @f(%in: !stream.binding, %out: !stream.binding) {
      return
    }
  }
}

// The argument is the caller's, so the first update copies it. The second needs no copy.
func.func @argument(%x: !stream.resource, %row: !stream.resource, %n: index) -> !stream.resource {
  %a = stream.async.dispatch @e::@f(%row, %x) : (!stream.resource{%n}, !stream.resource{%n}) -> %x{%n}
  %b = stream.async.dispatch @e::@f(%row, %a) : (!stream.resource{%n}, !stream.resource{%n}) -> %a{%n}
  return %b : !stream.resource
}

func.func @read_later(%x: !stream.resource, %n: index) -> !stream.resource {
  %a = stream.async.dispatch @e::@f(%x) : (!stream.resource{%n}) -> !stream.resource{%n}
  %b = stream.async.dispatch @e::@f(%x, %a) : (!stream.resource{%n}, !stream.resource{%n}) -> %a{%n}
  %c = stream.async.dispatch @e::@f(%a, %b) : (!stream.resource{%n}, !stream.resource{%n}) -> %b{%n}
  return %c : !stream.resource
}

func.func @read_by_the_update(%x: !stream.resource, %n: index) -> !stream.resource {
  %a = stream.async.dispatch @e::@f(%x) : (!stream.resource{%n}) -> !stream.resource{%n}
  %b = stream.async.dispatch @e::@f(%a, %a) : (!stream.resource{%n}, !stream.resource{%n}) -> %a{%n}
  return %b : !stream.resource
}

func.func @selected(%x: !stream.resource, %n: index, %flag: i1) -> !stream.resource {
  %a = stream.async.dispatch @e::@f(%x) : (!stream.resource{%n}) -> !stream.resource{%n}
  %either = arith.select %flag, %a, %x : !stream.resource
  %b = stream.async.dispatch @e::@f(%x, %a) : (!stream.resource{%n}, !stream.resource{%n}) -> %a{%n}
  %c = stream.async.dispatch @e::@f(%either, %b) : (!stream.resource{%n}, !stream.resource{%n}) -> %b{%n}
  return %c : !stream.resource
}

func.func @undefined_contents(%x: !stream.resource, %n: index) -> (!stream.resource, !stream.resource) {
  %empty = stream.async.alloca : !stream.resource{%n}
  %a = stream.async.dispatch @e::@f(%x, %empty) : (!stream.resource{%n}, !stream.resource{%n}) -> %empty{%n}
  %b = stream.async.dispatch @e::@f(%a, %empty) : (!stream.resource{%n}, !stream.resource{%n}) -> %empty{%n}
  return %a, %b : !stream.resource, !stream.resource
}

// One copy on the way into the loop, and none in it or of what it only reads.
func.func @loop(%x: !stream.resource, %n: index, %flag: i1) -> !stream.resource {
  cf.cond_br %flag, ^body(%x, %x : !stream.resource, !stream.resource), ^exit(%x : !stream.resource)
^body(%carried: !stream.resource, %read: !stream.resource):
  %next = stream.async.dispatch @e::@f(%read, %carried) : (!stream.resource{%n}, !stream.resource{%n}) -> %carried{%n}
  cf.cond_br %flag, ^body(%next, %read : !stream.resource, !stream.resource), ^exit(%next : !stream.resource)
^exit(%last: !stream.resource):
  return %last : !stream.resource
}

func.func @needed_by_the_next_round(%x: !stream.resource, %n: index, %flag: i1) -> !stream.resource {
  %a = stream.async.dispatch @e::@f(%x) : (!stream.resource{%n}) -> !stream.resource{%n}
  cf.br ^body
^body:
  %b = stream.async.dispatch @e::@f(%x, %a) : (!stream.resource{%n}, !stream.resource{%n}) -> %a{%n}
  cf.cond_br %flag, ^body, ^exit
^exit:
  return %b : !stream.resource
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
//   func.func @argument(%arg0: !stream.resource, %arg1: !stream.resource, %arg2: index) -> !stream.resource {
//     %0 = stream.async.clone %arg0 : !stream.resource{%arg2}
//     %1 = stream.async.dispatch @e::@f(%arg1, %0) : (!stream.resource{%arg2}, !stream.resource{%arg2}) -> %0{%arg2}
//     %2 = stream.async.dispatch @e::@f(%arg1, %1) : (!stream.resource{%arg2}, !stream.resource{%arg2}) -> %1{%arg2}
//     return %2 : !stream.resource
//   }
//   func.func @read_later(%arg0: !stream.resource, %arg1: index) -> !stream.resource {
//     %0 = stream.async.dispatch @e::@f(%arg0) : (!stream.resource{%arg1}) -> !stream.resource{%arg1}
//     %1 = stream.async.clone %0 : !stream.resource{%arg1}
//     %2 = stream.async.dispatch @e::@f(%arg0, %1) : (!stream.resource{%arg1}, !stream.resource{%arg1}) -> %1{%arg1}
//     %3 = stream.async.dispatch @e::@f(%0, %2) : (!stream.resource{%arg1}, !stream.resource{%arg1}) -> %2{%arg1}
//     return %3 : !stream.resource
//   }
//   func.func @read_by_the_update(%arg0: !stream.resource, %arg1: index) -> !stream.resource {
//     %0 = stream.async.dispatch @e::@f(%arg0) : (!stream.resource{%arg1}) -> !stream.resource{%arg1}
//     %1 = stream.async.clone %0 : !stream.resource{%arg1}
//     %2 = stream.async.dispatch @e::@f(%1, %0) : (!stream.resource{%arg1}, !stream.resource{%arg1}) -> %1{%arg1}
//     return %2 : !stream.resource
//   }
//   func.func @selected(%arg0: !stream.resource, %arg1: index, %arg2: i1) -> !stream.resource {
//     %0 = stream.async.dispatch @e::@f(%arg0) : (!stream.resource{%arg1}) -> !stream.resource{%arg1}
//     %1 = arith.select %arg2, %0, %arg0 : !stream.resource
//     %2 = stream.async.clone %0 : !stream.resource{%arg1}
//     %3 = stream.async.dispatch @e::@f(%arg0, %2) : (!stream.resource{%arg1}, !stream.resource{%arg1}) -> %2{%arg1}
//     %4 = stream.async.dispatch @e::@f(%1, %3) : (!stream.resource{%arg1}, !stream.resource{%arg1}) -> %3{%arg1}
//     return %4 : !stream.resource
//   }
//   func.func @undefined_contents(%arg0: !stream.resource, %arg1: index) -> (!stream.resource, !stream.resource) {
//     %0 = stream.async.alloca : !stream.resource{%arg1}
//     %1 = stream.async.alloca : !stream.resource{%arg1}
//     %2 = stream.async.dispatch @e::@f(%arg0, %1) : (!stream.resource{%arg1}, !stream.resource{%arg1}) -> %1{%arg1}
//     %3 = stream.async.dispatch @e::@f(%2, %0) : (!stream.resource{%arg1}, !stream.resource{%arg1}) -> %0{%arg1}
//     return %2, %3 : !stream.resource, !stream.resource
//   }
//   func.func @loop(%arg0: !stream.resource, %arg1: index, %arg2: i1) -> !stream.resource {
//     cf.cond_br %arg2, ^bb1, ^bb2
//   ^bb1:
//     %0 = stream.resource.size %arg0 : !stream.resource
//     %1 = stream.async.clone %arg0 : !stream.resource{%0}
//     cf.br ^bb3(%1, %arg0 : !stream.resource, !stream.resource)
//   ^bb2:
//     %2 = stream.resource.size %arg0 : !stream.resource
//     %3 = stream.async.clone %arg0 : !stream.resource{%2}
//     cf.br ^bb4(%3 : !stream.resource)
//   ^bb3(%arg3: !stream.resource, %arg4: !stream.resource):
//     %4 = stream.async.dispatch @e::@f(%arg4, %arg3) : (!stream.resource{%arg1}, !stream.resource{%arg1}) -> %arg3{%arg1}
//     cf.cond_br %arg2, ^bb3(%4, %arg4 : !stream.resource, !stream.resource), ^bb4(%4 : !stream.resource)
//   ^bb4(%arg5: !stream.resource):
//     return %arg5 : !stream.resource
//   }
//   func.func @needed_by_the_next_round(%arg0: !stream.resource, %arg1: index, %arg2: i1) -> !stream.resource {
//     %0 = stream.async.dispatch @e::@f(%arg0) : (!stream.resource{%arg1}) -> !stream.resource{%arg1}
//     cf.br ^bb1
//   ^bb1:
//     %1 = stream.async.clone %0 : !stream.resource{%arg1}
//     %2 = stream.async.dispatch @e::@f(%arg0, %1) : (!stream.resource{%arg1}, !stream.resource{%arg1}) -> %1{%arg1}
//     cf.cond_br %arg2, ^bb1, ^bb2
//   ^bb2:
//     return %2 : !stream.resource
//   }
// }
