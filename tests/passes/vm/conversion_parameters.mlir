// RUN: opt --iree-vm-conversion --cse
func.func private @load(%device: !hal.device, %signal: !hal.fence, %name: !util.buffer, %offset: i64, %length: index) -> !hal.buffer {
  %key = util.string.format "{}.bias"(%name) : (!util.buffer) -> !util.buffer
  %buffer = io_parameters.load %device signal(%signal) %key[%offset for %length] : !hal.buffer
  return %buffer : !hal.buffer
}
