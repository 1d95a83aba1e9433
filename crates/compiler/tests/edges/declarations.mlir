vm.import private @host.weigh(i64, tuple<i32, i64> ...) -> i64
vm.import private @host.await(i64, tuple<i32, i64> ...) -> i64 attributes {vm.yield}
vm.import private optional @host.halve(f64) -> f64
vm.import private optional @host.absent(i64) -> i64

vm.rodata private @pattern dense<[240, 225, 210, 195, 180, 165, 150, 135, 120, 105, 90, 75, 60, 45, 30, 15]> : vector<16xui8>
vm.global.i32 private mutable @first_i32 : i32
vm.global.i32 private mutable @second_i32 : i32
vm.global.i64 private mutable @first_i64 : i64
vm.global.i64 private mutable @second_i64 : i64
vm.global.f32 private mutable @first_f32 : f32
vm.global.f32 private mutable @second_f32 : f32
vm.global.f64 private mutable @first_f64 : f64
vm.global.f64 private mutable @second_f64 : f64
vm.global.ref private mutable @first_ref : !vm.buffer
vm.global.ref private mutable @second_ref : !vm.buffer
vm.global.i64 private @least = -9223372036854775808 : i64
vm.global.f32 private @minus_zero = -0.0 : f32
vm.global.ref private @made : !vm.buffer
vm.initializer {
  %which = vm.const.i32.zero
  %made = vm.call @buffer(%which) : (i32) -> !vm.buffer
  vm.global.store.ref %made, @made : !vm.buffer
  vm.return
}

// A new copy of the pattern, the constant pattern, an empty buffer, or else null.
vm.func private @buffer(%which: i32) -> !vm.buffer {
  %zero = vm.const.i64.zero
  %length = vm.const.i64 16
  %alignment = vm.const.i32 8
  %constant = vm.const.ref.rodata @pattern : !vm.buffer
  %copy = vm.buffer.clone %constant, %zero, %length, %alignment : !vm.buffer -> !vm.buffer
  %empty = vm.buffer.alloc %zero, %alignment : !vm.buffer
  %null = vm.const.ref.zero : !vm.buffer
  %chosen = vm.switch.ref %which[%copy, %constant, %empty] else %null : !vm.buffer
  vm.return %chosen : !vm.buffer
}

// A number that depends on the length and every byte; 0 for null.
vm.func private @digest(%bytes: !vm.buffer) -> i64 {
  %zero = vm.const.i64.zero
  %one = vm.const.i64 1
  %factor = vm.const.i64 257
  %is_there = vm.cmp.nz.ref %bytes : !vm.buffer
  vm.cond_br %is_there, ^test(%zero, %one : i64, i64), ^end(%zero : i64)
^test(%index: i64, %sum: i64):
  %length = vm.buffer.length %bytes : !vm.buffer -> i64
  %goes_on = vm.cmp.lt.i64.u %index, %length : i64
  vm.cond_br %goes_on, ^add, ^end(%sum : i64)
^add:
  %byte = vm.buffer.load.i8.u %bytes[%index] : !vm.buffer -> i32
  %term = vm.ext.i32.i64.u %byte : i32 -> i64
  %more = vm.fma.i64 %sum, %factor, %term : i64
  %next = vm.add.i64 %index, %one : i64
  vm.br ^test(%next, %more : i64, i64)
^end(%digest: i64):
  vm.return %digest : i64
}

// Swaps two buffers and two numbers as often as it is told, a call deeper each time. It fails at the bottom if %y is 0.
vm.func private @swap(%times: i32, %p: !vm.buffer, %x: i64, %q: !vm.buffer, %y: i64) -> (!vm.buffer, i64) {
  vm.cond_br %times, ^again, ^end
^again:
  %one = vm.const.i32 1
  %fewer = vm.sub.i32 %times, %one : i32
  %bytes, %number = vm.call @swap(%fewer, %q, %y, %p, %x) : (i32, !vm.buffer, i64, !vm.buffer, i64) -> (!vm.buffer, i64)
  vm.return %bytes, %number : !vm.buffer, i64
^end:
  vm.check.nz %y, "it is zero" : i64
  vm.return %p, %x : !vm.buffer, i64
}

vm.func private @later(%x: i64, %bytes: !vm.buffer) -> (!vm.buffer, i64) {
  vm.yield ^resumed(%bytes : !vm.buffer)
^resumed(%same: !vm.buffer):
  vm.return %same, %x : !vm.buffer, i64
}
