// RUN: opt
hal.executable private @kernels {
  hal.executable.binary @code attributes {format = "embedded-elf-x86_64", data = dense<[1, 2]> : vector<2xi8>}
}
func.func @buffers(%view: !hal.buffer_view, %size: index) -> (!hal.buffer_view, i32) {
  %device = hal.devices.get[0] : !hal.device
  %allocator = hal.device.allocator %device : !hal.allocator
  %known, %threads = hal.device.query.i64 %device "hal.dispatch", "concurrency"
  %fresh = hal.allocator.allocate %allocator : !hal.buffer{%size}
  %data = util.buffer.constant : !util.buffer = dense<[1, 2]> : tensor<2xi32>
  %did_import, %imported = hal.allocator.import %allocator, %data : !hal.buffer{%size}
  %file = hal.ex.file.from_memory %device, %data : !hal.file{%size}
  %fence = hal.fence.create %device : !hal.fence
  hal.device.queue.read %device signal(%fence) %file to %fresh for %size
  %status = hal.fence.await until(%fence) : i32
  %rank = hal.buffer_view.rank %view : i32
  hal.buffer_view.assert %view "x" shape(%size, %size) type(553648160)
  %buffer = hal.buffer_view.buffer %view : !hal.buffer
  %length = hal.buffer.length %buffer : index
  %part = hal.buffer.subspan %buffer[%size for %length] : !hal.buffer
  %word = hal.buffer.load %part[%size for 4] : i32
  hal.buffer.store %word, %part[%size]
  %result = hal.buffer_view.create %fresh for %size shape() type(553648160) : !hal.buffer_view
  return %result, %word : !hal.buffer_view, i32
}
func.func @commands(%device: !hal.device, %buffer: !hal.buffer, %slot: i32, %n: index, %fence: !hal.fence) {
  %executable = hal.executable.create %device target(@kernels::@code) : !hal.executable
  %kernel = hal.executable.lookup.function %executable "add" : i64
  %commands = hal.command_buffer.create %device slots(1) : !hal.command_buffer
  hal.command_buffer.copy_buffer %commands, %buffer[%n] to %slot[%n] for %n : !hal.buffer, i32
  hal.command_buffer.execution_barrier %commands
  %label = util.buffer.constant : !util.buffer = "first"
  hal.command_buffer.begin_debug_group %commands, %label
  hal.command_buffer.dispatch %commands target(%executable, %kernel) workgroups(%n, %n, %n)
  hal.command_buffer.dispatch %commands target(%executable, %kernel) workgroups(%n, %n, %n) constants(%slot)
      bindings(%buffer, %slot : !hal.buffer, i32) offsets(%n, %n) lengths(%n, %n)
  hal.command_buffer.end_debug_group %commands
  hal.command_buffer.finalize %commands
  hal.device.queue.execute.indirect %device signal(%fence) %commands bindings(%buffer)
  return
}

// EXPECTED:
// module {
//   hal.executable private @kernels {
//     hal.executable.binary @code attributes {data = dense<[1, 2]> : vector<2xi8>, format = "embedded-elf-x86_64"}
//   }
//   func.func @buffers(%arg0: !hal.buffer_view, %arg1: index) -> (!hal.buffer_view, i32) {
//     %0 = hal.devices.get[0] : !hal.device
//     %1 = hal.device.allocator %0 : !hal.allocator
//     %2:2 = hal.device.query.i64 %0 "hal.dispatch", "concurrency"
//     %3 = hal.allocator.allocate %1 : !hal.buffer{%arg1}
//     %4 = util.buffer.constant : !util.buffer = dense<[1, 2]> : tensor<2xi32>
//     %5:2 = hal.allocator.import %1, %4 : !hal.buffer{%arg1}
//     %6 = hal.ex.file.from_memory %0, %4 : !hal.file{%arg1}
//     %7 = hal.fence.create %0 : !hal.fence
//     hal.device.queue.read %0 signal(%7) %6 to %3 for %arg1
//     %8 = hal.fence.await until(%7) : i32
//     %9 = hal.buffer_view.rank %arg0 : i32
//     hal.buffer_view.assert %arg0 "x" shape(%arg1, %arg1) type(553648160)
//     %10 = hal.buffer_view.buffer %arg0 : !hal.buffer
//     %11 = hal.buffer.length %10 : index
//     %12 = hal.buffer.subspan %10[%arg1 for %11] : !hal.buffer
//     %13 = hal.buffer.load %12[%arg1 for 4] : i32
//     hal.buffer.store %13, %12[%arg1]
//     %14 = hal.buffer_view.create %3 for %arg1 shape() type(553648160) : !hal.buffer_view
//     return %14, %13 : !hal.buffer_view, i32
//   }
//   func.func @commands(%arg0: !hal.device, %arg1: !hal.buffer, %arg2: i32, %arg3: index, %arg4: !hal.fence) {
//     %0 = hal.executable.create %arg0 target(@kernels::@code) : !hal.executable
//     %1 = hal.executable.lookup.function %0 "add" : i64
//     %2 = hal.command_buffer.create %arg0 slots(1) : !hal.command_buffer
//     hal.command_buffer.copy_buffer %2, %arg1[%arg3] to %arg2[%arg3] for %arg3 : !hal.buffer, i32
//     hal.command_buffer.execution_barrier %2
//     %3 = util.buffer.constant : !util.buffer = "first"
//     hal.command_buffer.begin_debug_group %2, %3
//     hal.command_buffer.dispatch %2 target(%0, %1) workgroups(%arg3, %arg3, %arg3)
//     hal.command_buffer.dispatch %2 target(%0, %1) workgroups(%arg3, %arg3, %arg3) constants(%arg2) bindings(%arg1, %arg2 : !hal.buffer, i32) offsets(%arg3, %arg3) lengths(%arg3, %arg3)
//     hal.command_buffer.end_debug_group %2
//     hal.command_buffer.finalize %2
//     hal.device.queue.execute.indirect %arg0 signal(%arg4) %2 bindings(%arg1)
//     return
//   }
// }
