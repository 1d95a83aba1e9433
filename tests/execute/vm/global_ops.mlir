// Globals by name and by address.
vm.module @globals {
  vm.global.i32 private mutable @first_i32 = -7 : i32
  vm.global.i32 private mutable @second_i32 : i32
  vm.global.i64 private mutable @first_i64 = -5000000000 : i64
  vm.global.i64 private mutable @second_i64 : i64
  vm.global.f32 private mutable @first_f32 = 1.5 : f32
  vm.global.f32 private mutable @second_f32 : f32
  vm.global.f64 private mutable @first_f64 = 2.5 : f64
  vm.global.f64 private mutable @second_f64 : f64
  vm.global.ref private mutable @left : !vm.buffer
  vm.global.ref private mutable @right : !vm.buffer

  // CALL: through_i32 --input=9 --expected_output=-7 --expected_output=9 --expected_output=-7
  vm.export @through_i32
  vm.func @through_i32(%x: i32) -> (i32, i32, i32) {
    %known = vm.global.address @first_i32 : !util.ptr<i32>
    %address = vm.optimization_barrier %known : !util.ptr<i32>
    %old = vm.global.load.indirect.i32 %address : !util.ptr<i32> -> i32
    vm.global.store.i32 %old, @second_i32 : i32
    vm.global.store.indirect.i32 %x, %address : i32 -> !util.ptr<i32>
    %first = vm.global.load.indirect.i32 %known : !util.ptr<i32> -> i32
    %second = vm.global.load.i32 @second_i32 : i32
    vm.return %old, %first, %second : i32, i32, i32
  }

  // CALL: through_i64 --input=6000000001 --expected_output=-5000000000 --expected_output=6000000001 --expected_output=-5000000000
  vm.export @through_i64
  vm.func @through_i64(%x: i64) -> (i64, i64, i64) {
    %known = vm.global.address @first_i64 : !util.ptr<i64>
    %address = vm.optimization_barrier %known : !util.ptr<i64>
    %old = vm.global.load.indirect.i64 %address : !util.ptr<i64> -> i64
    vm.global.store.i64 %old, @second_i64 : i64
    vm.global.store.indirect.i64 %x, %address : i64 -> !util.ptr<i64>
    %first = vm.global.load.indirect.i64 %known : !util.ptr<i64> -> i64
    %second = vm.global.load.i64 @second_i64 : i64
    vm.return %old, %first, %second : i64, i64, i64
  }

  // CALL: through_f32 --input=-0.25 --expected_output=1.5 --expected_output=-0.25 --expected_output=1.5
  vm.export @through_f32
  vm.func @through_f32(%x: f32) -> (f32, f32, f32) {
    %known = vm.global.address @first_f32 : !util.ptr<f32>
    %address = vm.optimization_barrier %known : !util.ptr<f32>
    %old = vm.global.load.indirect.f32 %address : !util.ptr<f32> -> f32
    vm.global.store.f32 %old, @second_f32 : f32
    vm.global.store.indirect.f32 %x, %address : f32 -> !util.ptr<f32>
    %first = vm.global.load.indirect.f32 %known : !util.ptr<f32> -> f32
    %second = vm.global.load.f32 @second_f32 : f32
    vm.return %old, %first, %second : f32, f32, f32
  }

  // CALL: through_f64 --input=1e300 --expected_output=2.5 --expected_output=1e300 --expected_output=2.5
  vm.export @through_f64
  vm.func @through_f64(%x: f64) -> (f64, f64, f64) {
    %known = vm.global.address @first_f64 : !util.ptr<f64>
    %address = vm.optimization_barrier %known : !util.ptr<f64>
    %old = vm.global.load.indirect.f64 %address : !util.ptr<f64> -> f64
    vm.global.store.f64 %old, @second_f64 : f64
    vm.global.store.indirect.f64 %x, %address : f64 -> !util.ptr<f64>
    %first = vm.global.load.indirect.f64 %known : !util.ptr<f64> -> f64
    %second = vm.global.load.f64 @second_f64 : f64
    vm.return %old, %first, %second : f64, f64, f64
  }

  // CALL: through_ref --input=1 --expected_output=1 --expected_output=4
  // CALL: through_ref --input=0 --expected_output=0 --expected_output=4
  vm.export @through_ref
  vm.func @through_ref(%is_left: i32) -> (i32, i64) {
    %left = vm.global.address @left : !util.ptr<!vm.buffer>
    %right = vm.global.address @right : !util.ptr<!vm.buffer>
    vm.cond_br %is_left, ^write(%left : !util.ptr<!vm.buffer>), ^write(%right : !util.ptr<!vm.buffer>)
  ^write(%address: !util.ptr<!vm.buffer>):
    %text = vm.rodata.inline : !vm.buffer = "text"
    vm.global.store.indirect.ref %text, %address : !vm.buffer -> !util.ptr<!vm.buffer>
    %in_left = vm.global.load.ref @left : !vm.buffer
    %is_set = vm.cmp.nz.ref %in_left : !vm.buffer
    %stored = vm.global.load.indirect.ref %address : !util.ptr<!vm.buffer> -> !vm.buffer
    %length = vm.buffer.length %stored : !vm.buffer -> i64
    vm.return %is_set, %length : i32, i64
  }
}
