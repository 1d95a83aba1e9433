// RUN: opt --iree-stream-materialize-copy-on-write

stream.executable private @e {
  stream.executable.export public @f
  builtin.module {
    func.func @f(%in: !stream.binding, %out: !stream.binding) {
      return
    }
  }
}

util.global private mutable @cache : !stream.resource
util.global private mutable @held : !stream.resource

func.func @in_place(%row: !stream.resource, %n: index) -> !stream.resource {
  %old = util.global.load @cache : !stream.resource
  %new = stream.async.dispatch @e::@f(%row, %old) : (!stream.resource{%n}, !stream.resource{%n}) -> %old{%n}
  %y = stream.async.dispatch @e::@f(%new) : (!stream.resource{%n}) -> !stream.resource{%n}
  util.global.store %new, @cache : !stream.resource
  return %y : !stream.resource
}

func.func @not_stored(%row: !stream.resource, %n: index) -> !stream.resource {
  %old = util.global.load @cache : !stream.resource
  %new = stream.async.dispatch @e::@f(%row, %old) : (!stream.resource{%n}, !stream.resource{%n}) -> %old{%n}
  return %new : !stream.resource
}

// Its caller still needs the old value.
func.func @update_held(%row: !stream.resource, %n: index) {
  %old = util.global.load @held : !stream.resource
  %new = stream.async.dispatch @e::@f(%row, %old) : (!stream.resource{%n}, !stream.resource{%n}) -> %old{%n}
  util.global.store %new, @held : !stream.resource
  return
}

func.func @hold(%row: !stream.resource, %n: index) -> !stream.resource {
  %old = util.global.load @held : !stream.resource
  func.call @update_held(%row, %n) : (!stream.resource, index) -> ()
  %y = stream.async.dispatch @e::@f(%old) : (!stream.resource{%n}) -> !stream.resource{%n}
  return %y : !stream.resource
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
//   util.global private mutable @cache : !stream.resource
//   util.global private mutable @held : !stream.resource
//   func.func @in_place(%arg0: !stream.resource, %arg1: index) -> !stream.resource {
//     %0 = util.global.load @cache : !stream.resource
//     %1 = stream.async.dispatch @e::@f(%arg0, %0) : (!stream.resource{%arg1}, !stream.resource{%arg1}) -> %0{%arg1}
//     %2 = stream.async.dispatch @e::@f(%1) : (!stream.resource{%arg1}) -> !stream.resource{%arg1}
//     util.global.store %1, @cache : !stream.resource
//     return %2 : !stream.resource
//   }
//   func.func @not_stored(%arg0: !stream.resource, %arg1: index) -> !stream.resource {
//     %0 = util.global.load @cache : !stream.resource
//     %1 = stream.async.clone %0 : !stream.resource{%arg1}
//     %2 = stream.async.dispatch @e::@f(%arg0, %1) : (!stream.resource{%arg1}, !stream.resource{%arg1}) -> %1{%arg1}
//     return %2 : !stream.resource
//   }
//   func.func @update_held(%arg0: !stream.resource, %arg1: index) {
//     %0 = util.global.load @held : !stream.resource
//     %1 = stream.async.clone %0 : !stream.resource{%arg1}
//     %2 = stream.async.dispatch @e::@f(%arg0, %1) : (!stream.resource{%arg1}, !stream.resource{%arg1}) -> %1{%arg1}
//     util.global.store %2, @held : !stream.resource
//     return
//   }
//   func.func @hold(%arg0: !stream.resource, %arg1: index) -> !stream.resource {
//     %0 = util.global.load @held : !stream.resource
//     call @update_held(%arg0, %arg1) : (!stream.resource, index) -> ()
//     %1 = stream.async.dispatch @e::@f(%0) : (!stream.resource{%arg1}) -> !stream.resource{%arg1}
//     return %1 : !stream.resource
//   }
// }
