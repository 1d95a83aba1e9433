// Offsets and lengths count elements in loads, stores and fills, and bytes elsewhere.
vm.module @buffers {
  // CALL: elements_i8 --input=511 --input=128 --input=2 --expected_output=-1 --expected_output=255 --expected_output=-128 --expected_output=128 --expected_output=0
  // FAILS: "outside" elements_i8 --input=1 --input=1 --input=3
  vm.export @elements_i8
  vm.func @elements_i8(%x: i32, %y: i32, %index: i64) -> (i32, i32, i32, i32, i32) {
    %zero = vm.const.i64.zero
    %one = vm.const.i64 1
    %two = vm.const.i64 2
    %size = vm.const.i64 3
    %alignment = vm.const.i32 16
    %buffer = vm.buffer.alloc %size, %alignment : !vm.buffer
    vm.buffer.fill.i8 %buffer, %one, %two, %x : i32 -> !vm.buffer
    vm.buffer.store.i8 %y, %buffer[%index] : i32 -> !vm.buffer
    %filled_s = vm.buffer.load.i8.s %buffer[%one] : !vm.buffer -> i32
    %filled_u = vm.buffer.load.i8.u %buffer[%one] : !vm.buffer -> i32
    %stored_s = vm.buffer.load.i8.s %buffer[%index] : !vm.buffer -> i32
    %stored_u = vm.buffer.load.i8.u %buffer[%index] : !vm.buffer -> i32
    %untouched = vm.buffer.load.i8.s %buffer[%zero] : !vm.buffer -> i32
    vm.return %filled_s, %filled_u, %stored_s, %stored_u, %untouched : i32, i32, i32, i32, i32
  }

  // CALL: elements_i16 --input=131071 --input=32768 --input=2 --expected_output=-1 --expected_output=65535 --expected_output=-32768 --expected_output=32768 --expected_output=0
  // FAILS: "outside" elements_i16 --input=1 --input=1 --input=3
  vm.export @elements_i16
  vm.func @elements_i16(%x: i32, %y: i32, %index: i64) -> (i32, i32, i32, i32, i32) {
    %zero = vm.const.i64.zero
    %one = vm.const.i64 1
    %two = vm.const.i64 2
    %size = vm.const.i64 6
    %alignment = vm.const.i32 16
    %buffer = vm.buffer.alloc %size, %alignment : !vm.buffer
    vm.buffer.fill.i16 %buffer, %one, %two, %x : i32 -> !vm.buffer
    vm.buffer.store.i16 %y, %buffer[%index] : i32 -> !vm.buffer
    %filled_s = vm.buffer.load.i16.s %buffer[%one] : !vm.buffer -> i32
    %filled_u = vm.buffer.load.i16.u %buffer[%one] : !vm.buffer -> i32
    %stored_s = vm.buffer.load.i16.s %buffer[%index] : !vm.buffer -> i32
    %stored_u = vm.buffer.load.i16.u %buffer[%index] : !vm.buffer -> i32
    %untouched = vm.buffer.load.i16.s %buffer[%zero] : !vm.buffer -> i32
    vm.return %filled_s, %filled_u, %stored_s, %stored_u, %untouched : i32, i32, i32, i32, i32
  }

  // CALL: elements_i32 --input=-7 --input=2147483647 --input=2 --expected_output=-7 --expected_output=2147483647 --expected_output=0
  // FAILS: "outside" elements_i32 --input=1 --input=1 --input=3
  vm.export @elements_i32
  vm.func @elements_i32(%x: i32, %y: i32, %index: i64) -> (i32, i32, i32) {
    %zero = vm.const.i64.zero
    %one = vm.const.i64 1
    %two = vm.const.i64 2
    %size = vm.const.i64 12
    %alignment = vm.const.i32 16
    %buffer = vm.buffer.alloc %size, %alignment : !vm.buffer
    vm.buffer.fill.i32 %buffer, %one, %two, %x : i32 -> !vm.buffer
    vm.buffer.store.i32 %y, %buffer[%index] : i32 -> !vm.buffer
    %filled = vm.buffer.load.i32 %buffer[%one] : !vm.buffer -> i32
    %stored = vm.buffer.load.i32 %buffer[%index] : !vm.buffer -> i32
    %untouched = vm.buffer.load.i32 %buffer[%zero] : !vm.buffer -> i32
    vm.return %filled, %stored, %untouched : i32, i32, i32
  }

  // CALL: elements_i64 --input=-5000000000 --input=6000000001 --input=2 --expected_output=-5000000000 --expected_output=6000000001 --expected_output=0
  // FAILS: "outside" elements_i64 --input=1 --input=1 --input=3
  vm.export @elements_i64
  vm.func @elements_i64(%x: i64, %y: i64, %index: i64) -> (i64, i64, i64) {
    %zero = vm.const.i64.zero
    %one = vm.const.i64 1
    %two = vm.const.i64 2
    %size = vm.const.i64 24
    %alignment = vm.const.i32 16
    %buffer = vm.buffer.alloc %size, %alignment : !vm.buffer
    vm.buffer.fill.i64 %buffer, %one, %two, %x : i64 -> !vm.buffer
    vm.buffer.store.i64 %y, %buffer[%index] : i64 -> !vm.buffer
    %filled = vm.buffer.load.i64 %buffer[%one] : !vm.buffer -> i64
    %stored = vm.buffer.load.i64 %buffer[%index] : !vm.buffer -> i64
    %untouched = vm.buffer.load.i64 %buffer[%zero] : !vm.buffer -> i64
    vm.return %filled, %stored, %untouched : i64, i64, i64
  }

  // CALL: elements_f32 --input=1.5 --input=-0.25 --input=2 --expected_output=1.5 --expected_output=-0.25 --expected_output=0
  // FAILS: "outside" elements_f32 --input=1 --input=1 --input=3
  vm.export @elements_f32
  vm.func @elements_f32(%x: f32, %y: f32, %index: i64) -> (f32, f32, f32) {
    %zero = vm.const.i64.zero
    %one = vm.const.i64 1
    %two = vm.const.i64 2
    %size = vm.const.i64 12
    %alignment = vm.const.i32 16
    %buffer = vm.buffer.alloc %size, %alignment : !vm.buffer
    vm.buffer.fill.f32 %buffer, %one, %two, %x : f32 -> !vm.buffer
    vm.buffer.store.f32 %y, %buffer[%index] : f32 -> !vm.buffer
    %filled = vm.buffer.load.f32 %buffer[%one] : !vm.buffer -> f32
    %stored = vm.buffer.load.f32 %buffer[%index] : !vm.buffer -> f32
    %untouched = vm.buffer.load.f32 %buffer[%zero] : !vm.buffer -> f32
    vm.return %filled, %stored, %untouched : f32, f32, f32
  }

  // CALL: elements_f64 --input=1e300 --input=-0.25 --input=2 --expected_output=1e300 --expected_output=-0.25 --expected_output=0
  // FAILS: "outside" elements_f64 --input=1 --input=1 --input=3
  vm.export @elements_f64
  vm.func @elements_f64(%x: f64, %y: f64, %index: i64) -> (f64, f64, f64) {
    %zero = vm.const.i64.zero
    %one = vm.const.i64 1
    %two = vm.const.i64 2
    %size = vm.const.i64 24
    %alignment = vm.const.i32 16
    %buffer = vm.buffer.alloc %size, %alignment : !vm.buffer
    vm.buffer.fill.f64 %buffer, %one, %two, %x : f64 -> !vm.buffer
    vm.buffer.store.f64 %y, %buffer[%index] : f64 -> !vm.buffer
    %filled = vm.buffer.load.f64 %buffer[%one] : !vm.buffer -> f64
    %stored = vm.buffer.load.f64 %buffer[%index] : !vm.buffer -> f64
    %untouched = vm.buffer.load.f64 %buffer[%zero] : !vm.buffer -> f64
    vm.return %filled, %stored, %untouched : f64, f64, f64
  }

  // CALL: ranges --input=0 --expected_output=2 --expected_output=1 --expected_output=1
  // CALL: ranges --input=1 --expected_output=2 --expected_output=0 --expected_output=1
  // FAILS: "outside" ranges --input=5
  vm.export @ranges
  vm.func @ranges(%offset: i64) -> (i64, i32, i32) {
    %zero = vm.const.i64.zero
    %two = vm.const.i64 2
    %four = vm.const.i64 4
    %alignment = vm.const.i32.zero
    %text = vm.rodata.inline : !vm.buffer = "abcdab"
    %part = vm.buffer.clone %text, %offset, %two, %alignment : !vm.buffer -> !vm.buffer
    %length = vm.buffer.length %part : !vm.buffer -> i64
    %before = vm.buffer.compare %part, %zero, %text, %four, %two : !vm.buffer, !vm.buffer
    vm.buffer.copy %text, %four, %part, %zero, %two : !vm.buffer -> !vm.buffer
    %after = vm.buffer.compare %part, %zero, %text, %zero, %two : !vm.buffer, !vm.buffer
    vm.return %length, %before, %after : i64, i32, i32
  }

  // The first two of the test vectors that come with SipHash.
  // CALL: hash --input=0 --expected_output=8246050544436514353
  // CALL: hash --input=1 --expected_output=8428550223375919101
  vm.export @hash
  vm.func @hash(%length: i64) -> i64 {
    %one = vm.const.i64 1
    %bytes = vm.rodata.inline : !vm.buffer = dense<[9, 0]> : tensor<2xi8>
    %hash = vm.buffer.hash %bytes, %one, %length : !vm.buffer -> i64
    vm.return %hash : i64
  }
}
