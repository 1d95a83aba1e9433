// Lists of each kind of item.
vm.module @lists {
  // CALL: items_i8 --input=384 --input=1 --expected_output=2 --expected_output=0 --expected_output=-128
  // FAILS: "outside a list of 2" items_i8 --input=1 --input=2
  vm.export @items_i8
  vm.func @items_i8(%x: i32, %index: i32) -> (i32, i32, i32) {
    %zero = vm.const.i32.zero
    %two = vm.const.i32 2
    %room = vm.const.i32 9
    %list = vm.list.alloc %zero : (i32) -> !vm.list<i8>
    vm.list.reserve %list, %room : (!vm.list<i8>, i32)
    vm.list.resize %list, %two : (!vm.list<i8>, i32)
    vm.list.set.i32 %list, %index, %x : (!vm.list<i8>, i32, i32)
    %size = vm.list.size %list : (!vm.list<i8>) -> i32
    %first = vm.list.get.i32 %list, %zero : (!vm.list<i8>, i32) -> i32
    %item = vm.list.get.i32 %list, %index : (!vm.list<i8>, i32) -> i32
    vm.return %size, %first, %item : i32, i32, i32
  }

  // CALL: items_i32 --input=-7 --input=1 --expected_output=2 --expected_output=0 --expected_output=-7
  // FAILS: "outside a list of 2" items_i32 --input=1 --input=2
  vm.export @items_i32
  vm.func @items_i32(%x: i32, %index: i32) -> (i32, i32, i32) {
    %zero = vm.const.i32.zero
    %two = vm.const.i32 2
    %room = vm.const.i32 9
    %list = vm.list.alloc %zero : (i32) -> !vm.list<i32>
    vm.list.reserve %list, %room : (!vm.list<i32>, i32)
    vm.list.resize %list, %two : (!vm.list<i32>, i32)
    vm.list.set.i32 %list, %index, %x : (!vm.list<i32>, i32, i32)
    %size = vm.list.size %list : (!vm.list<i32>) -> i32
    %first = vm.list.get.i32 %list, %zero : (!vm.list<i32>, i32) -> i32
    %item = vm.list.get.i32 %list, %index : (!vm.list<i32>, i32) -> i32
    vm.return %size, %first, %item : i32, i32, i32
  }

  // CALL: items_i64 --input=-5000000000 --input=1 --expected_output=2 --expected_output=0 --expected_output=-5000000000
  // FAILS: "outside a list of 2" items_i64 --input=1 --input=2
  vm.export @items_i64
  vm.func @items_i64(%x: i64, %index: i32) -> (i32, i64, i64) {
    %zero = vm.const.i32.zero
    %two = vm.const.i32 2
    %room = vm.const.i32 9
    %list = vm.list.alloc %zero : (i32) -> !vm.list<i64>
    vm.list.reserve %list, %room : (!vm.list<i64>, i32)
    vm.list.resize %list, %two : (!vm.list<i64>, i32)
    vm.list.set.i64 %list, %index, %x : (!vm.list<i64>, i32, i64)
    %size = vm.list.size %list : (!vm.list<i64>) -> i32
    %first = vm.list.get.i64 %list, %zero : (!vm.list<i64>, i32) -> i64
    %item = vm.list.get.i64 %list, %index : (!vm.list<i64>, i32) -> i64
    vm.return %size, %first, %item : i32, i64, i64
  }

  // CALL: items_f32 --input=1.5 --input=1 --expected_output=2 --expected_output=0 --expected_output=1.5
  // FAILS: "outside a list of 2" items_f32 --input=1 --input=2
  vm.export @items_f32
  vm.func @items_f32(%x: f32, %index: i32) -> (i32, f32, f32) {
    %zero = vm.const.i32.zero
    %two = vm.const.i32 2
    %room = vm.const.i32 9
    %list = vm.list.alloc %zero : (i32) -> !vm.list<f32>
    vm.list.reserve %list, %room : (!vm.list<f32>, i32)
    vm.list.resize %list, %two : (!vm.list<f32>, i32)
    vm.list.set.f32 %list, %index, %x : (!vm.list<f32>, i32, f32)
    %size = vm.list.size %list : (!vm.list<f32>) -> i32
    %first = vm.list.get.f32 %list, %zero : (!vm.list<f32>, i32) -> f32
    %item = vm.list.get.f32 %list, %index : (!vm.list<f32>, i32) -> f32
    vm.return %size, %first, %item : i32, f32, f32
  }

  // CALL: items_f64 --input=1e300 --input=1 --expected_output=2 --expected_output=0 --expected_output=1e300
  // FAILS: "outside a list of 2" items_f64 --input=1 --input=2
  vm.export @items_f64
  vm.func @items_f64(%x: f64, %index: i32) -> (i32, f64, f64) {
    %zero = vm.const.i32.zero
    %two = vm.const.i32 2
    %room = vm.const.i32 9
    %list = vm.list.alloc %zero : (i32) -> !vm.list<f64>
    vm.list.reserve %list, %room : (!vm.list<f64>, i32)
    vm.list.resize %list, %two : (!vm.list<f64>, i32)
    vm.list.set.f64 %list, %index, %x : (!vm.list<f64>, i32, f64)
    %size = vm.list.size %list : (!vm.list<f64>) -> i32
    %first = vm.list.get.f64 %list, %zero : (!vm.list<f64>, i32) -> f64
    %item = vm.list.get.f64 %list, %index : (!vm.list<f64>, i32) -> f64
    vm.return %size, %first, %item : i32, f64, f64
  }

  // CALL: references --expected_output=1 --expected_output=0 --expected_output=1
  vm.export @references
  vm.func @references() -> (i32, i32, i32) {
    %zero = vm.const.i32.zero
    %one = vm.const.i32 1
    %text = vm.rodata.inline : !vm.buffer = "text"
    %list = vm.list.alloc %one : (i32) -> !vm.list<?>
    vm.list.resize %list, %one : (!vm.list<?>, i32)
    %any = vm.cast.ref.any %text : !vm.buffer -> !vm.ref<?>
    vm.list.set.ref %list, %zero, %any : (!vm.list<?>, i32, !vm.ref<?>)
    %item = vm.list.get.ref %list, %zero : (!vm.list<?>, i32) -> !vm.buffer
    %same = vm.cmp.eq.ref %item, %text : !vm.buffer
    %copy = vm.assign.ref %item : !vm.buffer -> !vm.buffer
    %differs = vm.cmp.ne.ref %copy, %text : !vm.buffer
    %as_buffer = vm.cast.any.ref %any : !vm.ref<?> -> !vm.buffer
    %is_buffer = vm.cmp.nz.ref %as_buffer : !vm.buffer
    vm.return %same, %differs, %is_buffer : i32, i32, i32
  }

  // FAILS: "but got !vm.buffer" wrong_cast
  vm.export @wrong_cast
  vm.func @wrong_cast() -> i32 {
    %text = vm.rodata.inline : !vm.buffer = "text"
    %any = vm.cast.ref.any %text : !vm.buffer -> !vm.ref<?>
    %list = vm.cast.any.ref %any : !vm.ref<?> -> !vm.list<?>
    %is_set = vm.cmp.nz.ref %list : !vm.list<?>
    vm.return %is_set : i32
  }
}
