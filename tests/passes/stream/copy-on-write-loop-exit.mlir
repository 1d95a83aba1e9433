// RUN: opt --iree-stream-materialize-copy-on-write
// The loop's result is only read, but that is after the last trip, so no trip copies what it hands on.
func.func @main(%size: index, %goes_on: i1) -> i32 {
  %zero = arith.constant 0 : index
  %first = stream.async.alloca : !stream.resource{%size}
  cf.br ^header(%first : !stream.resource)
^header(%rows: !stream.resource):
  cf.cond_br %goes_on, ^body(%rows : !stream.resource), ^exit(%rows : !stream.resource)
^body(%taken: !stream.resource):
  %view = stream.tensor.export %taken : tensor<4xi32> in !stream.resource{%size} -> !hal.buffer_view
  %next = stream.async.alloca : !stream.resource{%size}
  cf.br ^header(%next : !stream.resource)
^exit(%result: !stream.resource):
  %word = stream.resource.load %result[%zero] : i32
  return %word : i32
}

// EXPECTED:
// module {
//   func.func @main(%arg0: index, %arg1: i1) -> i32 {
//     %c0 = arith.constant 0 : index
//     %0 = stream.async.alloca : !stream.resource{%arg0}
//     cf.br ^bb1(%0 : !stream.resource)
//   ^bb1(%arg2: !stream.resource):
//     cf.cond_br %arg1, ^bb2(%arg2 : !stream.resource), ^bb3(%arg2 : !stream.resource)
//   ^bb2(%arg3: !stream.resource):
//     %1 = stream.tensor.export %arg3 : tensor<4xi32> in !stream.resource{%arg0} -> !hal.buffer_view
//     %2 = stream.async.alloca : !stream.resource{%arg0}
//     cf.br ^bb1(%2 : !stream.resource)
//   ^bb3(%arg4: !stream.resource):
//     %3 = stream.resource.load %arg4[%c0] : i32
//     return %3 : i32
//   }
// }
