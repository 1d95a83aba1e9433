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
