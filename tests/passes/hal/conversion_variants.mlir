// RUN: opt --iree-hal-conversion --canonicalize --cse

#dot = #hal.executable.target<"llvm-cpu", "embedded-elf-arm_64", {cpu_features = "+dotprod,+neon"}>
#plain = #hal.executable.target<"llvm-cpu", "embedded-elf-arm_64", {cpu_features = "+neon"}>
// The initializer loads one of the two, and the dispatch takes that one's count.
hal.executable private @best attributes {tilery.needs = #dot, tilery.fallback = @next} {
  hal.executable.export public @work ordinal(0) constants(0) bindings(0) count() -> (index, index, index) {
    %c1 = arith.constant 1 : index
    %c4 = arith.constant 4 : index
    hal.return %c4, %c1, %c1 : index, index, index
  }
  hal.executable.binary @code attributes {format = "embedded-elf-arm_64", data = dense<1> : vector<1xi8>}
}
hal.executable private @next attributes {tilery.needs = #plain} {
  hal.executable.export public @work ordinal(0) constants(0) bindings(0) count() -> (index, index, index) {
    %c1 = arith.constant 1 : index
    %c9 = arith.constant 9 : index
    hal.return %c9, %c1, %c1 : index, index, index
  }
  hal.executable.binary @code attributes {format = "embedded-elf-arm_64", data = dense<2> : vector<1xi8>}
}
func.func @main() {
  stream.cmd.execute {
    stream.cmd.dispatch @best::@work {}
  }
  return
}

// EXPECTED:
// module {
//   util.global private @__device : !hal.device
//   func.func private @__load_variant(%arg0: !hal.device) -> (!hal.executable, i32) {
//     %0:2 = hal.device.query.i64 %arg0 "hal.executable.format", "embedded-elf-arm_64"
//     %c0_i64 = arith.constant 0 : i64
//     %1 = arith.cmpi ne, %0#1, %c0_i64 : i64
//     %false = arith.constant false
//     %2 = arith.select %0#0, %1, %false : i1
//     %3:2 = hal.device.query.i64 %arg0 "hal.cpu", "dotprod"
//     %4 = arith.cmpi ne, %3#1, %c0_i64 : i64
//     %5 = arith.select %3#0, %4, %false : i1
//     %6 = arith.select %5, %false, %2 : i1
//     %7:2 = hal.device.query.i64 %arg0 "hal.cpu", "neon"
//     %8 = arith.cmpi ne, %7#1, %c0_i64 : i64
//     %9 = arith.select %7#0, %8, %false : i1
//     %10 = arith.select %9, %false, %6 : i1
//     cf.cond_br %10, ^bb1, ^bb2(%arg0 : !hal.device)
//   ^bb1:
//     %11 = hal.executable.create %arg0 target(@next::@code) : !hal.executable
//     %12:2 = util.optimization_barrier %arg0, %11 : !hal.device, !hal.executable
//     cf.br ^bb2(%12#0 : !hal.device)
//   ^bb2(%arg1: !hal.device):
//     %13:2 = hal.device.query.i64 %arg1 "hal.executable.format", "embedded-elf-arm_64"
//     %14 = arith.cmpi ne, %13#1, %c0_i64 : i64
//     %15 = arith.select %13#0, %14, %false : i1
//     %16:2 = hal.device.query.i64 %arg1 "hal.cpu", "dotprod"
//     %17 = arith.cmpi ne, %16#1, %c0_i64 : i64
//     %18 = arith.select %16#0, %17, %false : i1
//     %19 = arith.andi %15, %18 : i1
//     %20:2 = hal.device.query.i64 %arg1 "hal.cpu", "neon"
//     %21 = arith.cmpi ne, %20#1, %c0_i64 : i64
//     %true = arith.constant true
//     %22 = arith.select %20#0, %21, %true : i1
//     %23 = arith.andi %19, %22 : i1
//     cf.cond_br %23, ^bb3, ^bb4
//   ^bb3:
//     %24 = hal.executable.create %arg1 target(@best::@code) : !hal.executable
//     %c0_i32 = arith.constant 0 : i32
//     return %24, %c0_i32 : !hal.executable, i32
//   ^bb4:
//     %25 = arith.andi %15, %22 : i1
//     cf.assert %25, "no variant of the module fits this CPU (aarch64+dotprod, aarch64); compile for its --target"
//     %26 = hal.executable.create %arg1 target(@next::@code) : !hal.executable
//     %c1_i32 = arith.constant 1 : i32
//     return %26, %c1_i32 : !hal.executable, i32
//   }
//   util.global private @__variant : i32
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
//   util.initializer {
//     %0 = hal.devices.get[0] : !hal.device
//     util.global.store %0, @__device : !hal.device
//     %1:2 = func.call @__load_variant(%0) : (!hal.device) -> (!hal.executable, i32)
//     util.global.store %1#1, @__variant : i32
//     util.global.store %1#0, @__executable : !hal.executable
//     %2 = hal.executable.lookup.function %1#0 "work" : i64
//     util.global.store %2, @__work_id : i64
//     %3:2 = hal.device.query.i64 %0 "tilery.commands", "debug_groups"
//     %c0_i64 = arith.constant 0 : i64
//     %4 = arith.cmpi ne, %3#1, %c0_i64 : i64
//     util.global.store %4, @__takes_labels : i1
//     util.return
//   }
//   hal.executable private @best attributes {tilery.fallback = @next, tilery.needs = #hal.executable.target<"llvm-cpu", "embedded-elf-arm_64", {cpu_features = "+dotprod,+neon"}>} {
//     hal.executable.export public @work ordinal(0) constants(0) bindings(0) count() -> (index, index, index) {
//       %c1 = arith.constant 1 : index
//       %c4 = arith.constant 4 : index
//       hal.return %c4, %c1, %c1 : index, index, index
//     }
//     hal.executable.binary @code attributes {data = dense<1> : vector<1xi8>, format = "embedded-elf-arm_64"}
//   }
//   hal.executable private @next attributes {tilery.needs = #hal.executable.target<"llvm-cpu", "embedded-elf-arm_64", {cpu_features = "+neon"}>} {
//     hal.executable.export public @work ordinal(0) constants(0) bindings(0) count() -> (index, index, index) {
//       %c1 = arith.constant 1 : index
//       %c9 = arith.constant 9 : index
//       hal.return %c9, %c1, %c1 : index, index, index
//     }
//     hal.executable.binary @code attributes {data = dense<2> : vector<1xi8>, format = "embedded-elf-arm_64"}
//   }
//   func.func @main() {
//     %0 = util.global.load @__main_commands_recorded : i1
//     cf.cond_br %0, ^bb2, ^bb1
//   ^bb1:
//     %1 = util.global.load @__device : !hal.device
//     %2 = hal.command_buffer.create %1 slots(0) : !hal.command_buffer
//     %c1 = arith.constant 1 : index
//     %c4 = arith.constant 4 : index
//     %c9 = arith.constant 9 : index
//     %3 = util.global.load @__variant : i32
//     %c1_i32 = arith.constant 1 : i32
//     %4 = arith.cmpi eq, %3, %c1_i32 : i32
//     %5 = arith.select %4, %c9, %c4 : index
//     %6 = arith.select %4, %c1, %c1 : index
//     %7 = util.global.load @__executable : !hal.executable
//     %8 = util.global.load @__work_id : i64
//     %9 = util.buffer.constant : !util.buffer = "<stdin>:24:5"
//     call @__begin_label(%2, %9) : (!hal.command_buffer, !util.buffer) -> ()
//     hal.command_buffer.dispatch %2 target(%7, %8) workgroups(%5, %6, %6)
//     call @__end_label(%2) : (!hal.command_buffer) -> ()
//     hal.command_buffer.finalize %2
//     %true = arith.constant true
//     util.global.store %2, @__main_commands : !hal.command_buffer
//     util.global.store %true, @__main_commands_recorded : i1
//     cf.br ^bb2
//   ^bb2:
//     %10 = util.global.load @__main_commands : !hal.command_buffer
//     %11 = util.global.load @__device : !hal.device
//     %12 = hal.fence.create %11 : !hal.fence
//     hal.device.queue.execute.indirect %11 signal(%12) %10 bindings()
//     %13 = hal.fence.await until(%12) : i32
//     %c0_i32 = arith.constant 0 : i32
//     %14 = arith.cmpi eq, %13, %c0_i32 : i32
//     cf.assert %14, "the device did not finish its work"
//     return
//   }
// }
