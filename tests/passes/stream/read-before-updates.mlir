// RUN: opt --tilery-stream-read-before-updates

stream.executable private @e {
  stream.executable.export public @f
  builtin.module {
    func.func @f(%bytes: !stream.binding) {
      return
    }
  }
}

util.global private mutable @table : !stream.resource

func.func @f(%n: index) -> (!stream.resource, i32) {
  %old = util.global.load @table : !stream.resource
  %new = stream.async.dispatch @e::@f(%old) : (!stream.resource{%n}) -> %old{%n}
  %copy = stream.async.clone %new : !stream.resource{%n}
  %replaced = stream.resource.load %old[%n] : i32
  util.global.store %new, @table : !stream.resource
  return %copy, %replaced : !stream.resource, i32
}

// EXPECTED:
// module {
//   stream.executable private @e {
//     stream.executable.export public @f
//     builtin.module {
//       func.func @f(%arg0: !stream.binding) {
//         return
//       }
//     }
//   }
//   util.global private mutable @table : !stream.resource
//   func.func @f(%arg0: index) -> (!stream.resource, i32) {
//     %0 = util.global.load @table : !stream.resource
//     %1 = stream.resource.load %0[%arg0] : i32
//     %2 = stream.async.dispatch @e::@f(%0) : (!stream.resource{%arg0}) -> %0{%arg0}
//     %3 = stream.async.clone %2 : !stream.resource{%arg0}
//     util.global.store %2, @table : !stream.resource
//     return %3, %1 : !stream.resource, i32
//   }
// }
