// RUN: opt --iree-hal-transformation-pipeline
func.func private @move(%scope: !util.buffer, %key: !util.buffer, %offset: i64, %length: index) -> !stream.resource {
  %mapped = stream.parameter.load %scope::%key[%offset for %length] : !stream.resource
  stream.parameter.write %mapped -> %key[%offset for %length]
  %copy = stream.parameter.read %key[%offset for %length] : !stream.resource
  return %copy : !stream.resource
}
