// RUN: opt --iree-hal-transformation-pipeline
func.func private @move(%scope: !util.buffer, %key: !util.buffer, %offset: i64, %length: index) -> !stream.resource {
  %mapped = stream.parameter.load %scope::%key[%offset for %length] : !stream.resource
  stream.parameter.write %mapped -> %key[%offset for %length]
  %copy = stream.parameter.read %key[%offset for %length] : !stream.resource
  return %copy : !stream.resource
}

// EXPECTED:
// module {
//   util.global private @__device : !hal.device
//   util.global private @__allocator : !hal.allocator
//   util.initializer {
//     %0 = hal.devices.get[0] : !hal.device
//     util.global.store %0, @__device : !hal.device
//     %1 = hal.device.allocator %0 : !hal.allocator
//     util.global.store %1, @__allocator : !hal.allocator
//     util.return
//   }
//   func.func private @move(%arg0: !util.buffer, %arg1: !util.buffer, %arg2: i64, %arg3: index) -> !hal.buffer {
//     %0 = util.global.load @__device : !hal.device
//     %1 = hal.fence.create %0 : !hal.fence
//     %2 = io_parameters.load %0 signal(%1) %arg0::%arg1[%arg2 for %arg3] : !hal.buffer
//     %3 = hal.fence.await until(%1) : i32
//     %c0_i32 = arith.constant 0 : i32
//     %4 = arith.cmpi eq, %3, %c0_i32 : i32
//     cf.assert %4, "the device did not finish its work"
//     %5 = util.global.load @__device : !hal.device
//     %6 = hal.fence.create %5 : !hal.fence
//     io_parameters.scatter %5 signal(%6) %2 -> %arg1[%arg2 for %arg3]
//     %7 = hal.fence.await until(%6) : i32
//     %8 = arith.cmpi eq, %7, %c0_i32 : i32
//     cf.assert %8, "the device did not finish its work"
//     %9 = util.global.load @__allocator : !hal.allocator
//     %10 = hal.allocator.allocate %9 : !hal.buffer{%arg3}
//     %11 = util.global.load @__device : !hal.device
//     %12 = hal.fence.create %11 : !hal.fence
//     io_parameters.gather %11 signal(%12) %arg1[%arg2 for %arg3] -> %10
//     %13 = hal.fence.await until(%12) : i32
//     %14 = arith.cmpi eq, %13, %c0_i32 : i32
//     cf.assert %14, "the device did not finish its work"
//     return %10 : !hal.buffer
//   }
// }
