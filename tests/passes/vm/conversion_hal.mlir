// RUN: opt --iree-vm-conversion
hal.executable private @kernels {
  hal.executable.binary @code attributes {format = "embedded-elf-x86_64", data = dense<[1, 2]> : vector<2xi8>}
}
func.func private @run(%device: !hal.device, %commands: !hal.command_buffer, %buffer: !hal.buffer, %slot: i32, %n: index) -> i32 {
  %executable = hal.executable.create %device target(@kernels::@code) : !hal.executable
  %kernel = hal.executable.lookup.function %executable "add" : i64
  hal.command_buffer.dispatch %commands target(%executable, %kernel) workgroups(%n, %n, %n) constants(%slot)
      bindings(%buffer, %slot : !hal.buffer, i32) offsets(%n, %n) lengths(%n, %n)
  %fence = hal.fence.create %device : !hal.fence
  %status = hal.fence.await until(%fence) : i32
  return %status : i32
}
func.func private @wrap(%allocator: !hal.allocator, %size: index) -> (i1, !hal.buffer) {
  %data = util.buffer.constant : !util.buffer = dense<[1, 2]> : tensor<2xi32>
  %did_import, %buffer = hal.allocator.import %allocator, %data : !hal.buffer{%size}
  return %did_import, %buffer : i1, !hal.buffer
}

// EXPECTED:
// module {
//   vm.module public @module {
//     vm.import private @hal.allocator.import(!vm.ref<!hal.allocator>, i32, i64, i32, i32, !vm.buffer, i64, i64) -> !vm.ref<!hal.buffer>
//     vm.import private @hal.command_buffer.dispatch(!vm.ref<!hal.command_buffer>, !vm.ref<!hal.executable>, i64, i32, i32, i32, i64, i32 ..., tuple<i32, i32, !vm.ref<!hal.buffer>, i64, i64> ...) attributes {minimum_version = 7 : i32}
//     vm.import private @hal.executable.create(!vm.ref<!hal.device>, i64, !vm.buffer, !vm.buffer, !vm.buffer) -> !vm.ref<!hal.executable>
//     vm.import private @hal.executable.lookup.function(!vm.ref<!hal.executable>, !vm.buffer) -> i64 attributes {minimum_version = 7 : i32}
//     vm.import private @hal.fence.await(i32, i64, !vm.ref<!hal.fence> ...) -> i32 attributes {vm.yield}
//     vm.import private @hal.fence.create(!vm.ref<!hal.device>, i64) -> !vm.ref<!hal.fence>
//     vm.func private @run(%arg0: !vm.ref<!hal.device>, %arg1: !vm.ref<!hal.command_buffer>, %arg2: !vm.ref<!hal.buffer>, %arg3: i32, %arg4: i64) -> i32 {
//       %c-1_i64 = vm.const.i64 -1
//       %0 = vm.rodata.inline "_text" <alignment = 1> : !vm.buffer = "embedded-elf-x86_64"
//       %1 = vm.rodata.inline "_data" <alignment = 64> : !vm.buffer = dense<[1, 2]> : vector<2xi8>
//       %2 = vm.const.ref.zero : !vm.buffer
//       %3 = vm.call @hal.executable.create(%arg0, %c-1_i64, %0, %1, %2) : (!vm.ref<!hal.device>, i64, !vm.buffer, !vm.buffer, !vm.buffer) -> !vm.ref<!hal.executable>
//       %4 = vm.rodata.inline "_text" <alignment = 1> : !vm.buffer = "add"
//       %5 = vm.call @hal.executable.lookup.function(%3, %4) : (!vm.ref<!hal.executable>, !vm.buffer) -> i64
//       %c4294967295_i64 = vm.const.i64 4294967295
//       %6 = vm.min.i64.u %arg4, %c4294967295_i64 : i64
//       %7 = vm.trunc.i64.i32 %6 : i64 -> i32
//       %c4294967295_i64_1 = vm.const.i64 4294967295
//       %8 = vm.min.i64.u %arg4, %c4294967295_i64_1 : i64
//       %9 = vm.trunc.i64.i32 %8 : i64 -> i32
//       %c4294967295_i64_2 = vm.const.i64 4294967295
//       %10 = vm.min.i64.u %arg4, %c4294967295_i64_2 : i64
//       %11 = vm.trunc.i64.i32 %10 : i64 -> i32
//       %12 = vm.const.i64.zero
//       %13 = vm.const.i32.zero
//       %14 = vm.const.i32.zero
//       %15 = vm.const.i32.zero
//       %16 = vm.const.ref.zero : !vm.ref<!hal.buffer>
//       vm.call.variadic @hal.command_buffer.dispatch(%arg1, %3, %5, %7, %9, %11, %12, [%arg3], [(%13, %14, %arg2, %arg4, %arg4), (%15, %arg3, %16, %arg4, %arg4)]) : (!vm.ref<!hal.command_buffer>, !vm.ref<!hal.executable>, i64, i32, i32, i32, i64, i32 ..., tuple<i32, i32, !vm.ref<!hal.buffer>, i64, i64> ...)
//       %17 = vm.const.i64.zero
//       %18 = vm.call @hal.fence.create(%arg0, %17) : (!vm.ref<!hal.device>, i64) -> !vm.ref<!hal.fence>
//       %c-1_i32 = vm.const.i32 -1
//       %19 = vm.const.i64.zero
//       %20 = vm.call.variadic @hal.fence.await(%c-1_i32, %19, [%18]) : (i32, i64, !vm.ref<!hal.fence> ...) -> i32
//       vm.return %20 : i32
//     }
//     vm.func private @wrap(%arg0: !vm.ref<!hal.allocator>, %arg1: i64) -> (i32, !vm.ref<!hal.buffer>) {
//       %0 = vm.rodata.inline "_data" <alignment = 64> : !vm.buffer = dense<[1, 2]> : tensor<2xi32>
//       %c1_i32 = vm.const.i32 1
//       %c-1_i64 = vm.const.i64 -1
//       %c48_i32 = vm.const.i32 48
//       %c527363_i32 = vm.const.i32 527363
//       %1 = vm.const.i64.zero
//       %2 = vm.call @hal.allocator.import(%arg0, %c1_i32, %c-1_i64, %c48_i32, %c527363_i32, %0, %1, %arg1) : (!vm.ref<!hal.allocator>, i32, i64, i32, i32, !vm.buffer, i64, i64) -> !vm.ref<!hal.buffer>
//       %3 = vm.cmp.nz.ref %2 : !vm.ref<!hal.buffer>
//       vm.return %3, %2 : i32, !vm.ref<!hal.buffer>
//     }
//   }
// }
