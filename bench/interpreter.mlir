// The programs by which bench/interpreter.py compares interpreters. Each result depends on every step.
vm.module @interpreter {
  // Takes %count steps of a linear congruential generator, and mixes its states.
  vm.export @scalar_loop
  vm.func @scalar_loop(%count: i32) -> i32 {
    %zero = vm.const.i32.zero
    %one = vm.const.i32 1
    %factor = vm.const.i32 1664525
    %term = vm.const.i32 1013904223
    vm.br ^step(%zero, %one, %zero : i32, i32, i32)
  ^step(%index: i32, %state: i32, %mix: i32):
    %product = vm.mul.i32 %state, %factor : i32
    %next_state = vm.add.i32 %product, %term : i32
    %next_mix = vm.xor.i32 %mix, %next_state : i32
    %next = vm.add.i32 %index, %one : i32
    %more = vm.cmp.lt.i32.s %next, %count : i32
    vm.cond_br %more, ^step(%next, %next_state, %next_mix : i32, i32, i32), ^done
  ^done:
    vm.return %next_mix : i32
  }

  // The Fibonacci number of %n.
  vm.export @recursive_calls
  vm.func @recursive_calls(%n: i32) -> i32 {
    %one = vm.const.i32 1
    %two = vm.const.i32 2
    %is_small = vm.cmp.lt.i32.s %n, %two : i32
    vm.cond_br %is_small, ^small, ^large
  ^small:
    vm.return %n : i32
  ^large:
    %last = vm.sub.i32 %n, %one : i32
    %before = vm.sub.i32 %n, %two : i32
    %left = vm.call @recursive_calls(%last) : (i32) -> i32
    %right = vm.call @recursive_calls(%before) : (i32) -> i32
    %sum = vm.add.i32 %left, %right : i32
    vm.return %sum : i32
  }

  // Goes round 1024 elements for %count steps: each is added to a sum, and replaced by the sum and the step.
  vm.export @buffer_access
  vm.func @buffer_access(%count: i32) -> i32 {
    %zero = vm.const.i32.zero
    %one = vm.const.i32 1
    %mask = vm.const.i32 1023
    %bytes = vm.const.i64 4096
    %alignment = vm.const.i32 16
    %buffer = vm.buffer.alloc %bytes, %alignment : !vm.buffer
    vm.br ^step(%zero, %zero : i32, i32)
  ^step(%index: i32, %sum: i32):
    %narrow = vm.and.i32 %index, %mask : i32
    %place = vm.ext.i32.i64.u %narrow : i32 -> i64
    %old = vm.buffer.load.i32 %buffer[%place] : !vm.buffer -> i32
    %next_sum = vm.add.i32 %sum, %old : i32
    %new = vm.xor.i32 %next_sum, %index : i32
    vm.buffer.store.i32 %new, %buffer[%place] : i32 -> !vm.buffer
    %next = vm.add.i32 %index, %one : i32
    %more = vm.cmp.lt.i32.s %next, %count : i32
    vm.cond_br %more, ^step(%next, %next_sum : i32, i32), ^done
  ^done:
    vm.return %next_sum : i32
  }

  // The same with a list.
  vm.export @list_access
  vm.func @list_access(%count: i32) -> i32 {
    %zero = vm.const.i32.zero
    %one = vm.const.i32 1
    %mask = vm.const.i32 1023
    %length = vm.const.i32 1024
    %list = vm.list.alloc %length : (i32) -> !vm.list<i32>
    vm.list.resize %list, %length : (!vm.list<i32>, i32)
    vm.br ^step(%zero, %zero : i32, i32)
  ^step(%index: i32, %sum: i32):
    %place = vm.and.i32 %index, %mask : i32
    %old = vm.list.get.i32 %list, %place : (!vm.list<i32>, i32) -> i32
    %next_sum = vm.add.i32 %sum, %old : i32
    %new = vm.xor.i32 %next_sum, %index : i32
    vm.list.set.i32 %list, %place, %new : (!vm.list<i32>, i32, i32)
    %next = vm.add.i32 %index, %one : i32
    %more = vm.cmp.lt.i32.s %next, %count : i32
    vm.cond_br %more, ^step(%next, %next_sum : i32, i32), ^done
  ^done:
    vm.return %next_sum : i32
  }
}
