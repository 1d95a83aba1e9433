// RUN: opt --iree-stream-schedule-execution

stream.executable private @e {
  stream.executable.export public @f
  builtin.module {
    func.func @f(%in: !stream.binding, %out: !stream.binding) {
      return
    }
  }
}

func.func @one_region(%x: !stream.resource, %n: index, %holds: i1) -> (!hal.buffer_view, !hal.buffer_view) {
  %a = stream.async.dispatch @e::@f(%x) : (!stream.resource{%n}) -> !stream.resource{%n}
  %first = stream.tensor.export %a : tensor<4xi8> in !stream.resource{%n} -> !hal.buffer_view
  %twice = arith.addi %n, %n : index
  cf.assert %holds, "checked"
  %element = stream.resource.load %x[%twice] : i8
  %b = stream.async.dispatch @e::@f(%x) : (!stream.resource{%n}) -> !stream.resource{%n}
  %c = stream.async.dispatch @e::@f(%b) : (!stream.resource{%n}) -> !stream.resource{%n}
  %second = stream.tensor.export %c : tensor<4xi8> in !stream.resource{%n} -> !hal.buffer_view
  return %first, %second : !hal.buffer_view, !hal.buffer_view
}

func.func @split_by_a_read(%x: !stream.resource, %n: index) -> (!stream.resource, i8) {
  %a = stream.async.dispatch @e::@f(%x) : (!stream.resource{%n}) -> !stream.resource{%n}
  %element = stream.resource.load %a[%n] : i8
  %b = stream.async.dispatch @e::@f(%a) : (!stream.resource{%n}) -> !stream.resource{%n}
  return %b, %element : !stream.resource, i8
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
//   func.func @one_region(%arg0: !stream.resource, %arg1: index, %arg2: i1) -> (!hal.buffer_view, !hal.buffer_view) {
//     %0 = arith.addi %arg1, %arg1 : index
//     cf.assert %arg2, "checked"
//     %1 = stream.resource.load %arg0[%0] : i8
//     %2:2 = stream.async.execute -> (!stream.resource{%arg1}, !stream.resource{%arg1}) {
//       %3 = stream.async.dispatch @e::@f(%arg0) : (!stream.resource{%arg1}) -> !stream.resource{%arg1}
//       %4 = stream.async.dispatch @e::@f(%arg0) : (!stream.resource{%arg1}) -> !stream.resource{%arg1}
//       %5 = stream.async.dispatch @e::@f(%4) : (!stream.resource{%arg1}) -> !stream.resource{%arg1}
//       stream.yield %3, %5 : !stream.resource, !stream.resource
//     }
//     %6 = stream.tensor.export %2#0 : tensor<4xi8> in !stream.resource{%arg1} -> !hal.buffer_view
//     %7 = stream.tensor.export %2#1 : tensor<4xi8> in !stream.resource{%arg1} -> !hal.buffer_view
//     return %6, %7 : !hal.buffer_view, !hal.buffer_view
//   }
//   func.func @split_by_a_read(%arg0: !stream.resource, %arg1: index) -> (!stream.resource, i8) {
//     %0 = stream.async.execute -> (!stream.resource{%arg1}) {
//       %1 = stream.async.dispatch @e::@f(%arg0) : (!stream.resource{%arg1}) -> !stream.resource{%arg1}
//       stream.yield %1 : !stream.resource
//     }
//     %2 = stream.resource.load %0[%arg1] : i8
//     %3 = stream.async.execute -> (!stream.resource{%arg1}) {
//       %4 = stream.async.dispatch @e::@f(%0) : (!stream.resource{%arg1}) -> !stream.resource{%arg1}
//       stream.yield %4 : !stream.resource
//     }
//     return %3, %2 : !stream.resource, i8
//   }
// }
