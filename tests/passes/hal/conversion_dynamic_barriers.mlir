// RUN: opt --iree-hal-transformation-pipeline
util.global private mutable @count : index
util.initializer {
  %0 = arith.constant 0 : index
  %64 = arith.constant 64 : index
  %192 = arith.constant 192 : index
  %n = util.global.load @count : index
  %unit = arith.muli %n, %64 : index
  %far = arith.muli %n, %192 : index
  %in = stream.resource.alloc : !stream.resource{%unit}
  %total = arith.addi %far, %unit : index
  %arena = stream.resource.alloc : !stream.resource{%total}
  stream.cmd.execute {
    // These lie apart whatever %n is: no barrier.
    stream.cmd.copy %in[%0], %arena[%far], %unit
    stream.cmd.copy %in[%0], %arena[%0], %unit
    stream.cmd.copy %in[%0], %arena[%unit], %unit
    // For some %n this overlaps them.
    stream.cmd.copy %in[%0], %arena[%192], %unit
  }
  util.return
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
//   util.global private mutable @count : index
//   util.initializer {
//     %c64 = arith.constant 64 : index
//     %c192 = arith.constant 192 : index
//     %0 = util.global.load @count : index
//     %1 = arith.muli %0, %c64 : index
//     %2 = arith.muli %0, %c192 : index
//     %3 = util.global.load @__allocator : !hal.allocator
//     %4 = hal.allocator.allocate %3 : !hal.buffer{%1}
//     %5 = arith.addi %2, %1 : index
//     %6 = util.global.load @__allocator : !hal.allocator
//     %7 = hal.allocator.allocate %6 : !hal.buffer{%5}
//     %8 = util.global.load @__device : !hal.device
//     %9 = hal.command_buffer.create %8 slots(2) : !hal.command_buffer
//     %c0 = arith.constant 0 : index
//     %c0_i32 = arith.constant 0 : i32
//     %c1_i32 = arith.constant 1 : i32
//     hal.command_buffer.copy_buffer %9, %c0_i32[%c0] to %c1_i32[%2] for %1 : i32, i32
//     hal.command_buffer.copy_buffer %9, %c0_i32[%c0] to %c1_i32[%c0] for %1 : i32, i32
//     hal.command_buffer.copy_buffer %9, %c0_i32[%c0] to %c1_i32[%1] for %1 : i32, i32
//     hal.command_buffer.execution_barrier %9
//     hal.command_buffer.copy_buffer %9, %c0_i32[%c0] to %c1_i32[%c192] for %1 : i32, i32
//     hal.command_buffer.finalize %9
//     %10 = util.global.load @__device : !hal.device
//     %11 = hal.fence.create %10 : !hal.fence
//     hal.device.queue.execute.indirect %10 signal(%11) %9 bindings(%4, %7)
//     %12 = hal.fence.await until(%11) : i32
//     %13 = arith.cmpi eq, %12, %c0_i32 : i32
//     cf.assert %13, "the device did not finish its work"
//     util.return
//   }
// }
