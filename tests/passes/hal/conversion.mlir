// RUN: opt --iree-hal-transformation-pipeline
// The commands are recorded again only when %n or %scale has changed. The weights are bound directly.
hal.executable private @e {
  hal.executable.export @scale constants(3) bindings(3) count(%w: index) -> (index, index, index) {
    %one = arith.constant 1 : index
    hal.return %w, %one, %one : index, index, index
  }
  hal.executable.binary @code attributes {format = "embedded-elf-x86_64", data = dense<[1, 2]> : vector<2xi8>}
}
util.global private @weights : !stream.resource
func.func @main(%view: !hal.buffer_view, %scale: f32) -> !hal.buffer_view {
  %zero = arith.constant 0 : index
  %four = arith.constant 4 : index
  %n = stream.tensor.dim %view[0] : !hal.buffer_view
  %in = stream.tensor.import %view "x" : !hal.buffer_view -> tensor<?xf32>{%n}
  %size = arith.muli %n, %four : index
  %out = stream.resource.alloc : !stream.resource{%size}
  %weights = util.global.load @weights : !stream.resource
  stream.cmd.execute {
    stream.cmd.dispatch @e::@scale[%n](%n, %scale : index, f32) {
      ro %in[%zero for %size], ro %weights[%zero for %four], wo %out[%zero for %size]
    } loc(fused["Mul_3", "models/scale.mlir":4:2])
  }
  %result = stream.tensor.export %out "y" : tensor<?xf32>{%n} in !stream.resource{%size} -> !hal.buffer_view
  return %result : !hal.buffer_view
}

// EXPECTED:
// module {
//   util.global private @__device : !hal.device
//   util.global private @__executable : !hal.executable
//   util.global private @__scale_id : i64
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
//   util.global private mutable @__main_commands_key_0 : i32
//   util.global private @__allocator : !hal.allocator
//   util.initializer {
//     %0 = hal.devices.get[0] : !hal.device
//     util.global.store %0, @__device : !hal.device
//     %1 = hal.executable.create %0 target(@e::@code) : !hal.executable
//     util.global.store %1, @__executable : !hal.executable
//     %2 = hal.executable.lookup.function %1 "scale" : i64
//     util.global.store %2, @__scale_id : i64
//     %3:2 = hal.device.query.i64 %0 "tilery.commands", "debug_groups"
//     %c0_i64 = arith.constant 0 : i64
//     %4 = arith.cmpi ne, %3#1, %c0_i64 : i64
//     util.global.store %4, @__takes_labels : i1
//     %5 = hal.device.allocator %0 : !hal.allocator
//     util.global.store %5, @__allocator : !hal.allocator
//     util.return
//   }
//   hal.executable private @e {
//     hal.executable.export @scale constants(3) bindings(3) count(%arg0: index) -> (index, index, index) {
//       %c1 = arith.constant 1 : index
//       hal.return %arg0, %c1, %c1 : index, index, index
//     }
//     hal.executable.binary @code attributes {data = dense<[1, 2]> : vector<2xi8>, format = "embedded-elf-x86_64"}
//   }
//   util.global private @weights : !hal.buffer
//   func.func @main(%arg0: !hal.buffer_view, %arg1: f32) -> !hal.buffer_view {
//     %0 = hal.buffer_view.rank %arg0 : i32
//     %c1_i32 = arith.constant 1 : i32
//     %1 = arith.cmpi eq, %0, %c1_i32 : i32
//     cf.assert %1, "x has the wrong rank: it must be a tensor<?xf32>"
//     %c4 = arith.constant 4 : index
//     %2 = hal.buffer_view.dim<%arg0 : !hal.buffer_view>[0] : index
//     hal.buffer_view.assert %arg0 "x" shape(%2) type(553648160)
//     %3 = hal.buffer_view.buffer %arg0 : !hal.buffer
//     %4 = arith.muli %2, %c4 : index
//     %5 = util.global.load @__allocator : !hal.allocator
//     %6 = hal.allocator.allocate %5 : !hal.buffer{%4}
//     %7 = util.global.load @__main_commands_recorded : i1
//     %8 = util.global.load @__main_commands_key : index
//     %9 = arith.cmpi eq, %2, %8 : index
//     %10 = arith.andi %7, %9 : i1
//     %11 = arith.bitcast %arg1 : f32 to i32
//     %12 = util.global.load @__main_commands_key_0 : i32
//     %13 = arith.cmpi eq, %11, %12 : i32
//     %14 = arith.andi %10, %13 : i1
//     cf.cond_br %14, ^bb2, ^bb1
//   ^bb1:
//     %15 = util.global.load @__device : !hal.device
//     %16 = hal.command_buffer.create %15 slots(2) : !hal.command_buffer
//     %c0 = arith.constant 0 : index
//     %c0_i32 = arith.constant 0 : i32
//     %17 = util.global.load @weights : !hal.buffer
//     %c1 = arith.constant 1 : index
//     %18 = arith.index_cast %2 : index to i64
//     %c32_i64 = arith.constant 32 : i64
//     %19 = arith.shrui %18, %c32_i64 : i64
//     %20 = arith.trunci %18 : i64 to i32
//     %21 = arith.trunci %19 : i64 to i32
//     %22 = util.global.load @__executable : !hal.executable
//     %23 = util.global.load @__scale_id : i64
//     %24 = util.buffer.constant : !util.buffer = "Mul_3, scale.mlir:4:2"
//     call @__begin_label(%16, %24) : (!hal.command_buffer, !util.buffer) -> ()
//     hal.command_buffer.dispatch %16 target(%22, %23) workgroups(%2, %c1, %c1) constants(%20, %21, %11) bindings(%c0_i32, %17, %c1_i32 : i32, !hal.buffer, i32) offsets(%c0, %c0, %c0) lengths(%4, %c4, %4)
//     call @__end_label(%16) : (!hal.command_buffer) -> ()
//     hal.command_buffer.finalize %16
//     %true = arith.constant true
//     util.global.store %16, @__main_commands : !hal.command_buffer
//     util.global.store %2, @__main_commands_key : index
//     util.global.store %11, @__main_commands_key_0 : i32
//     util.global.store %true, @__main_commands_recorded : i1
//     cf.br ^bb2
//   ^bb2:
//     %25 = util.global.load @__main_commands : !hal.command_buffer
//     %26 = util.global.load @__device : !hal.device
//     %27 = hal.fence.create %26 : !hal.fence
//     hal.device.queue.execute.indirect %26 signal(%27) %25 bindings(%3, %6)
//     %28 = hal.fence.await until(%27) : i32
//     %c0_i32_1 = arith.constant 0 : i32
//     %29 = arith.cmpi eq, %28, %c0_i32_1 : i32
//     cf.assert %29, "the device did not finish its work"
//     %30 = hal.buffer_view.create %6 for %4 shape(%2) type(553648160) : !hal.buffer_view
//     return %30 : !hal.buffer_view
//   }
// }
