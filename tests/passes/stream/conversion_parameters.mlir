// RUN: opt --iree-stream-conversion --cse
// @source is needed only at load, and "log" is copied because it is written.
util.global private @source = #flow.parameter.named<"source"> : tensor<4xf32>
util.global private @alias : tensor<4xf32>
util.global private @table = #flow.parameter.named<"model"::"table"> : tensor<4xf32>

util.initializer {
  %source = util.global.load @source : tensor<4xf32>
  util.global.store %source, @alias : tensor<4xf32>
  util.return
}

func.func private @log(%offset: i64) -> tensor<4xf32> {
  %log = util.buffer.constant : !util.buffer = "log"
  %old = flow.parameter.load %log[%offset] : tensor<4xf32>
  %table = util.global.load @table : tensor<4xf32>
  %new = flow.parameter.write %table -> %log[%offset] : tensor<4xf32>
  return %old : tensor<4xf32>
}

// EXPECTED:
// module {
//   util.global private @alias : !stream.resource
//   util.global private @table : !stream.resource
//   util.initializer {
//     %0 = util.buffer.constant : !util.buffer = "model"
//     %1 = util.buffer.constant : !util.buffer = "table"
//     %c0_i64 = arith.constant 0 : i64
//     %c16 = arith.constant 16 : index
//     %2 = stream.parameter.load %0::%1[%c0_i64 for %c16] : !stream.resource
//     %c0 = arith.constant 0 : index
//     %3 = stream.resource.subview %2[%c0 for %c16] : !stream.resource
//     util.global.store %3, @table : !stream.resource
//     util.return
//   }
//   util.initializer {
//     %0 = util.buffer.constant : !util.buffer = "source"
//     %c0_i64 = arith.constant 0 : i64
//     %c16 = arith.constant 16 : index
//     %1 = stream.parameter.load %0[%c0_i64 for %c16] : !stream.resource
//     %c0 = arith.constant 0 : index
//     %2 = stream.resource.subview %1[%c0 for %c16] : !stream.resource
//     util.global.store %2, @alias : !stream.resource
//     util.return
//   }
//   func.func private @log(%arg0: i64) -> !stream.resource {
//     %0 = util.buffer.constant : !util.buffer = "log"
//     %c16 = arith.constant 16 : index
//     %1 = stream.parameter.read %0[%arg0 for %c16] : !stream.resource
//     %2 = util.global.load @table : !stream.resource
//     stream.parameter.write %2 -> %0[%arg0 for %c16]
//     return %1 : !stream.resource
//   }
// }
