// RUN: opt --iree-hal-transformation-pipeline
// An initializer runs once, so its commands are not kept.
util.global private mutable @state : !stream.resource
util.initializer {
  %0 = arith.constant 0 : index
  %64 = arith.constant 64 : index
  %128 = arith.constant 128 : index
  %a = stream.resource.alloc : !stream.resource{%128}
  %b = stream.resource.alloc : !stream.resource{%128}
  %upper = stream.resource.subview %b[%64 for %64] : !stream.resource
  %state = util.global.load @state : !stream.resource
  stream.cmd.execute {
    stream.cmd.copy %a[%0], %b[%0], %64
    // Reads the same bytes and writes others: no barrier.
    stream.cmd.copy %a[%0], %b[%64], %64
    // Reads, through a view, what was written.
    stream.cmd.copy %upper[%0], %a[%64], %64
    // Writes what was read.
    stream.cmd.copy %a[%0], %b[%64], %64
    // The global may hold any resource.
    stream.cmd.copy %a[%0], %state[%0], %64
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
//   util.global private mutable @state : !hal.buffer
//   util.initializer {
//     %c128 = arith.constant 128 : index
//     %0 = util.global.load @__allocator : !hal.allocator
//     %1 = hal.allocator.allocate %0 : !hal.buffer{%c128}
//     %2 = util.global.load @__allocator : !hal.allocator
//     %3 = hal.allocator.allocate %2 : !hal.buffer{%c128}
//     %4 = util.global.load @state : !hal.buffer
//     %5 = util.global.load @__device : !hal.device
//     %6 = hal.command_buffer.create %5 slots(3) : !hal.command_buffer
//     %c0 = arith.constant 0 : index
//     %c0_i32 = arith.constant 0 : i32
//     %c64 = arith.constant 64 : index
//     %c1_i32 = arith.constant 1 : i32
//     hal.command_buffer.copy_buffer %6, %c0_i32[%c0] to %c1_i32[%c0] for %c64 : i32, i32
//     hal.command_buffer.copy_buffer %6, %c0_i32[%c0] to %c1_i32[%c64] for %c64 : i32, i32
//     hal.command_buffer.execution_barrier %6
//     hal.command_buffer.copy_buffer %6, %c1_i32[%c64] to %c0_i32[%c64] for %c64 : i32, i32
//     hal.command_buffer.execution_barrier %6
//     hal.command_buffer.copy_buffer %6, %c0_i32[%c0] to %c1_i32[%c64] for %c64 : i32, i32
//     hal.command_buffer.execution_barrier %6
//     %c2_i32 = arith.constant 2 : i32
//     hal.command_buffer.copy_buffer %6, %c0_i32[%c0] to %c2_i32[%c0] for %c64 : i32, i32
//     hal.command_buffer.finalize %6
//     %7 = util.global.load @__device : !hal.device
//     %8 = hal.fence.create %7 : !hal.fence
//     hal.device.queue.execute.indirect %7 signal(%8) %6 bindings(%1, %3, %4)
//     %9 = hal.fence.await until(%8) : i32
//     %10 = arith.cmpi eq, %9, %c0_i32 : i32
//     cf.assert %10, "the device did not finish its work"
//     util.return
//   }
// }
