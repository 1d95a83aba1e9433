// RUN: opt --iree-hal-conversion --canonicalize --cse

#gpu = #hal.executable.target<"rocm", "rocm-hsaco-fb", {iree_codegen.target_info = #iree_gpu.target<
  arch = "gfx942", features = "-xnack", wgp = <compute = fp32, storage = b32, subgroup = shuffle,
  subgroup_size_choices = [64], max_workgroup_sizes = [1024, 1024, 1024], max_thread_count_per_workgroup = 1024,
  max_workgroup_memory_bytes = 65536, max_workgroup_counts = [2147483647, 65535, 65535]>>}>
// The device must be that GPU, the grid must fit it, and the host reaches its memory only through a staging buffer.
module attributes {tilery.target = #gpu} {
  hal.executable private @kernels {
    hal.executable.export public @work ordinal(0) constants(0) bindings(0) count(%n: index) -> (index, index, index) {
      %c1 = arith.constant 1 : index
      hal.return %n, %n, %c1 : index, index, index
    } attributes {workgroup_size = [256 : index, 1 : index, 1 : index]}
    hal.executable.binary @code attributes {format = "rocm-hsaco-fb", data = dense<1> : vector<1xi8>}
  }
  func.func @main(%bytes: !stream.resource, %n: index, %word: i32) -> i16 {
    stream.resource.store %word, %bytes[%n]
    stream.cmd.execute {
      stream.cmd.dispatch @kernels::@work[%n] {}
    }
    %value = stream.resource.load %bytes[%n] : i16
    return %value : i16
  }
  func.func @show(%bytes: !stream.resource, %size: index) {
    %view = stream.tensor.export %bytes : tensor<2xf32> in !stream.resource{%size} -> !hal.buffer_view
    stream.tensor.trace "seen"(%view)
    return
  }
}

// EXPECTED:
// module attributes {tilery.target = #hal.executable.target<"rocm", "rocm-hsaco-fb", {iree_codegen.target_info = #iree_gpu.target<arch = "gfx942", features = "-xnack", wgp = <compute = fp32, storage = b32, subgroup = shuffle, subgroup_size_choices = [64], max_workgroup_sizes = [1024, 1024, 1024], max_thread_count_per_workgroup = 1024, max_workgroup_memory_bytes = 65536, max_workgroup_counts = [2147483647, 65535, 65535]>>}>} {
//   util.global private @__device : !hal.device
//   util.global private @__executable : !hal.executable
//   util.global private @__work_id : i64
//   util.global private @__takes_labels : i1
//   func.func private @__begin_label(%arg0: !hal.command_buffer, %arg1: !util.buffer) {
//     %0 = util.global.load @__takes_labels : i1
//     cf.cond_br %0, ^bb1, ^bb2
//   ^bb1:
//     hal.command_buffer.begin_debug_group %arg0, %arg1
//     cf.br ^bb2
//   ^bb2:
//     return
//   }
//   func.func private @__end_label(%arg0: !hal.command_buffer) {
//     %0 = util.global.load @__takes_labels : i1
//     cf.cond_br %0, ^bb1, ^bb2
//   ^bb1:
//     hal.command_buffer.end_debug_group %arg0
//     cf.br ^bb2
//   ^bb2:
//     return
//   }
//   util.global private mutable @__main_commands : !hal.command_buffer
//   util.global private mutable @__main_commands_recorded : i1
//   util.global private mutable @__main_commands_key : index
//   util.global private @__allocator : !hal.allocator
//   util.global private @__staging : !hal.buffer
//   util.initializer {
//     %0 = hal.devices.get[0] : !hal.device
//     util.global.store %0, @__device : !hal.device
//     %1:2 = hal.device.query.i64 %0 "hal.executable.format", "rocm-hsaco-fb"
//     %c0_i64 = arith.constant 0 : i64
//     %2 = arith.cmpi ne, %1#1, %c0_i64 : i64
//     %false = arith.constant false
//     %3 = arith.select %1#0, %2, %false : i1
//     %4:2 = hal.device.query.i64 %0 "hal.device.architecture", "gfx942:xnack-"
//     %5 = arith.cmpi ne, %4#1, %c0_i64 : i64
//     %true = arith.constant true
//     %6 = arith.select %4#0, %5, %true : i1
//     %7 = arith.andi %3, %6 : i1
//     cf.assert %7, "the module needs an AMD GPU (gfx942:xnack-) that this device is not; choose another --device or --target"
//     %8 = hal.executable.create %0 target(@kernels::@code) : !hal.executable
//     util.global.store %8, @__executable : !hal.executable
//     %9 = hal.executable.lookup.function %8 "work" : i64
//     util.global.store %9, @__work_id : i64
//     %10:2 = hal.device.query.i64 %0 "tilery.commands", "debug_groups"
//     %11 = arith.cmpi ne, %10#1, %c0_i64 : i64
//     util.global.store %11, @__takes_labels : i1
//     %12 = hal.device.allocator %0 : !hal.allocator
//     util.global.store %12, @__allocator : !hal.allocator
//     %c64 = arith.constant 64 : index
//     %13 = hal.allocator.allocate %12 {staging} : !hal.buffer{%c64}
//     util.global.store %13, @__staging : !hal.buffer
//     util.return
//   }
//   hal.executable private @kernels {
//     hal.executable.export public @work ordinal(0) constants(0) bindings(0) count(%arg0: index) -> (index, index, index) {
//       %c1 = arith.constant 1 : index
//       hal.return %arg0, %arg0, %c1 : index, index, index
//     } attributes {workgroup_size = [256 : index, 1 : index, 1 : index]}
//     hal.executable.binary @code attributes {data = dense<1> : vector<1xi8>, format = "rocm-hsaco-fb"}
//   }
//   func.func @main(%arg0: !hal.buffer, %arg1: index, %arg2: i32) -> i16 {
//     %0 = util.global.load @__staging : !hal.buffer
//     %c0 = arith.constant 0 : index
//     hal.buffer.store %arg2, %0[%c0]
//     %c4 = arith.constant 4 : index
//     %1 = util.global.load @__device : !hal.device
//     %2 = hal.fence.create %1 : !hal.fence
//     hal.device.queue.copy %1 signal(%2) %0[%c0] to %arg0[%arg1] for %c4
//     %3 = hal.fence.await until(%2) : i32
//     %c0_i32 = arith.constant 0 : i32
//     %4 = arith.cmpi eq, %3, %c0_i32 : i32
//     cf.assert %4, "the device did not finish its work"
//     %5 = util.global.load @__main_commands_recorded : i1
//     %6 = util.global.load @__main_commands_key : index
//     %7 = arith.cmpi eq, %arg1, %6 : index
//     %8 = arith.andi %5, %7 : i1
//     cf.cond_br %8, ^bb2, ^bb1
//   ^bb1:
//     %9 = util.global.load @__device : !hal.device
//     %10 = hal.command_buffer.create %9 slots(0) : !hal.command_buffer
//     %c1 = arith.constant 1 : index
//     %c16777215 = arith.constant 16777215 : index
//     %11 = arith.cmpi ule, %arg1, %c16777215 : index
//     cf.assert %11, "<stdin>:19:7: the GPU runs at most 16777215 of these workgroups along axis 0"
//     %c65535 = arith.constant 65535 : index
//     %12 = arith.cmpi ule, %arg1, %c65535 : index
//     cf.assert %12, "<stdin>:19:7: the GPU runs at most 65535 of these workgroups along axis 1"
//     %13 = util.global.load @__executable : !hal.executable
//     %14 = util.global.load @__work_id : i64
//     %15 = util.buffer.constant : !util.buffer = "<stdin>:19:7"
//     call @__begin_label(%10, %15) : (!hal.command_buffer, !util.buffer) -> ()
//     hal.command_buffer.dispatch %10 target(%13, %14) workgroups(%arg1, %arg1, %c1)
//     call @__end_label(%10) : (!hal.command_buffer) -> ()
//     hal.command_buffer.finalize %10
//     %true = arith.constant true
//     util.global.store %10, @__main_commands : !hal.command_buffer
//     util.global.store %arg1, @__main_commands_key : index
//     util.global.store %true, @__main_commands_recorded : i1
//     cf.br ^bb2
//   ^bb2:
//     %16 = util.global.load @__main_commands : !hal.command_buffer
//     %17 = util.global.load @__device : !hal.device
//     %18 = hal.fence.create %17 : !hal.fence
//     hal.device.queue.execute.indirect %17 signal(%18) %16 bindings()
//     %19 = hal.fence.await until(%18) : i32
//     %20 = arith.cmpi eq, %19, %c0_i32 : i32
//     cf.assert %20, "the device did not finish its work"
//     %21 = util.global.load @__staging : !hal.buffer
//     %c2 = arith.constant 2 : index
//     %22 = util.global.load @__device : !hal.device
//     %23 = hal.fence.create %22 : !hal.fence
//     hal.device.queue.copy %22 signal(%23) %arg0[%arg1] to %21[%c0] for %c2
//     %24 = hal.fence.await until(%23) : i32
//     %25 = arith.cmpi eq, %24, %c0_i32 : i32
//     cf.assert %25, "the device did not finish its work"
//     %26 = hal.buffer.load %21[%c0 for 2] : i32
//     %27 = arith.trunci %26 : i32 to i16
//     return %27 : i16
//   }
//   func.func @show(%arg0: !hal.buffer, %arg1: index) {
//     %0 = util.global.load @__allocator : !hal.allocator
//     %c0 = arith.constant 0 : index
//     %1 = hal.allocator.allocate %0 {staging} : !hal.buffer{%arg1}
//     %2 = util.global.load @__device : !hal.device
//     %3 = hal.fence.create %2 : !hal.fence
//     hal.device.queue.copy %2 signal(%3) %arg0[%c0] to %1[%c0] for %arg1
//     %4 = hal.fence.await until(%3) : i32
//     %c0_i32 = arith.constant 0 : i32
//     %5 = arith.cmpi eq, %4, %c0_i32 : i32
//     cf.assert %5, "the device did not finish its work"
//     %c2 = arith.constant 2 : index
//     %6 = hal.buffer_view.create %1 for %arg1 shape(%c2) type(553648160) : !hal.buffer_view
//     hal.buffer_view.trace "seen"(%6)
//     return
//   }
// }
