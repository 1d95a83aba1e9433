// Choices, stops for the host, and checks.
vm.module @control {
  vm.import private @hal.fence.await(i32, i64, !vm.ref<!hal.fence> ...) -> i32 attributes {vm.yield}
  vm.import private optional @hal.devices.count() -> i32
  vm.import private optional @nowhere.function()

  // CALL: choose_i32 --input=0 --input=-7 --input=3 --expected_output=3 --expected_output=-7
  // CALL: choose_i32 --input=1 --input=-7 --input=3 --expected_output=-7 --expected_output=0
  // CALL: choose_i32 --input=-1 --input=-7 --input=3 --expected_output=-7 --expected_output=3
  vm.export @choose_i32
  vm.func @choose_i32(%index: i32, %x: i32, %y: i32) -> (i32, i32) {
    %zero = vm.const.i32.zero
    %either = vm.select.i32 %index, %x, %y : i32
    %nth = vm.switch.i32 %index[%x, %zero] else %y : i32
    vm.return %either, %nth : i32, i32
  }

  // CALL: choose_i64 --input=0 --input=-5000000000 --input=3 --expected_output=3 --expected_output=-5000000000
  // CALL: choose_i64 --input=1 --input=-5000000000 --input=3 --expected_output=-5000000000 --expected_output=0
  // CALL: choose_i64 --input=-1 --input=-5000000000 --input=3 --expected_output=-5000000000 --expected_output=3
  vm.export @choose_i64
  vm.func @choose_i64(%index: i32, %x: i64, %y: i64) -> (i64, i64) {
    %zero = vm.const.i64.zero
    %either = vm.select.i64 %index, %x, %y : i64
    %nth = vm.switch.i64 %index[%x, %zero] else %y : i64
    vm.return %either, %nth : i64, i64
  }

  // CALL: choose_f32 --input=0 --input=1.5 --input=3 --expected_output=3 --expected_output=1.5
  // CALL: choose_f32 --input=1 --input=1.5 --input=3 --expected_output=1.5 --expected_output=0
  // CALL: choose_f32 --input=-1 --input=1.5 --input=3 --expected_output=1.5 --expected_output=3
  vm.export @choose_f32
  vm.func @choose_f32(%index: i32, %x: f32, %y: f32) -> (f32, f32) {
    %zero = vm.const.f32.zero
    %either = vm.select.f32 %index, %x, %y : f32
    %nth = vm.switch.f32 %index[%x, %zero] else %y : f32
    vm.return %either, %nth : f32, f32
  }

  // CALL: choose_f64 --input=0 --input=1e300 --input=3 --expected_output=3 --expected_output=1e300
  // CALL: choose_f64 --input=1 --input=1e300 --input=3 --expected_output=1e300 --expected_output=0
  // CALL: choose_f64 --input=-1 --input=1e300 --input=3 --expected_output=1e300 --expected_output=3
  vm.export @choose_f64
  vm.func @choose_f64(%index: i32, %x: f64, %y: f64) -> (f64, f64) {
    %zero = vm.const.f64.zero
    %either = vm.select.f64 %index, %x, %y : f64
    %nth = vm.switch.f64 %index[%x, %zero] else %y : f64
    vm.return %either, %nth : f64, f64
  }

  // CALL: stops --input=0 --input=5000000000 --expected_output=10000000000
  // CALL: stops --input=1 --input=5000000000 --expected_output=10000000000
  vm.export @stops
  vm.func @stops(%condition: i32, %x: i64) -> i64 {
    %text = vm.rodata.inline : !vm.buffer = "text"
    vm.trace "start"(%x) : i64
    vm.print "values"(%text, %condition) : !vm.buffer, i32
    vm.break ^broken(%x : i64)
  ^broken(%a: i64):
    %twice = vm.add.i64 %a, %x : i64
    vm.cond_break %condition, ^end(%twice : i64)
  ^end(%b: i64):
    vm.return %b : i64
  }

  vm.func private @swap_later(%x: i64, %y: i64, %text: !vm.buffer) -> (i64, i64, !vm.buffer) {
    vm.yield ^resumed(%y, %x : i64, i64)
  ^resumed(%a: i64, %b: i64):
    vm.return %a, %b, %text : i64, i64, !vm.buffer
  }

  // The second call resumes in a block that a branch reaches too.
  // CALL: yields --input=0 --input=1 --input=5000000000 --expected_output=5000000000 --expected_output=1 --expected_output=4
  // CALL: yields --input=1 --input=1 --input=5000000000 --expected_output=1 --expected_output=5000000000 --expected_output=4
  vm.export @yields
  vm.func @yields(%again: i32, %x: i64, %y: i64) -> (i64, i64, i64) {
    %text = vm.rodata.inline : !vm.buffer = "text"
    vm.call.yieldable @swap_later(%x, %y, %text) : (i64, i64, !vm.buffer) -> ^once(i64, i64, !vm.buffer)
  ^once(%a: i64, %b: i64, %same: !vm.buffer):
    vm.cond_br %again, ^twice, ^end(%a, %b, %same : i64, i64, !vm.buffer)
  ^twice:
    vm.call.yieldable @swap_later(%a, %b, %same) : (i64, i64, !vm.buffer) -> ^end(i64, i64, !vm.buffer)
  ^end(%c: i64, %d: i64, %last: !vm.buffer):
    %length = vm.buffer.length %last : !vm.buffer -> i64
    vm.return %c, %d, %length : i64, i64, i64
  }

  // CALL: waits --expected_output=0 --expected_output=0 --expected_output=1
  vm.export @waits
  vm.func @waits() -> (i32, i32, i32) {
    %forever = vm.const.i32 -1
    %flags = vm.const.i64.zero
    %fence = vm.const.ref.zero : !vm.ref<!hal.fence>
    vm.call.variadic.yieldable @hal.fence.await(%forever, %flags, %fence)
        <segment_sizes = dense<1> : vector<3xi16>, segment_types = [i32, i64, !vm.ref<!hal.fence>]>
        : (i32, i64, !vm.ref<!hal.fence>) -> ^done(i32)
  ^done(%status: i32):
    %absent = vm.import.resolved @nowhere.function : i32
    %present = vm.import.resolved @hal.devices.count : i32
    vm.return %status, %absent, %present : i32, i32, i32
  }

  // CALL: checks --input=1 --input=1 --input=2 --input=1.0000001
  // FAILS: "is zero" checks --input=0 --input=0 --input=2 --input=1
  // FAILS: "differ" checks --input=1 --input=3 --input=2 --input=1
  // FAILS: "are equal" checks --input=1 --input=1 --input=1 --input=1
  // FAILS: "is far" checks --input=1 --input=1 --input=2 --input=1.001
  vm.export @checks
  vm.func @checks(%x: i64, %same: i64, %other: i64, %near: f32) {
    %one = vm.const.f32 1.0
    vm.check.nz %x, "it is zero" : i64
    vm.check.eq %x, %same, "they differ" : i64
    vm.check.ne %x, %other, "they are equal" : i64
    vm.check.nearly_eq %near, %one, "it is far" : f32
    vm.return
  }

  // FAILS: "zero" divide_constants
  vm.export @divide_constants
  vm.func @divide_constants() -> i32 {
    %one = vm.const.i32 1
    %zero = vm.const.i32.zero
    %quotient = vm.div.i32.s %one, %zero : i32
    vm.return %quotient : i32
  }
}
