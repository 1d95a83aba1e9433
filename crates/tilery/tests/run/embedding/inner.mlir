vm.module @inner {
  vm.import private @host.wait(%value : i64) -> i64 attributes {vm.yield}

  // It yields once at each level, and waits at the last.
  vm.export @descend
  vm.func private @descend(%depth : i32, %value : i64, %held : !vm.ref<?>) -> (i64, !vm.ref<?>) {
    vm.cond_br %depth, ^pause, ^bottom
  ^pause:
    %one = vm.const.i32 1
    %less = vm.sub.i32 %depth, %one : i32
    vm.yield ^deeper(%less : i32)
  ^deeper(%rest : i32):
    %below:2 = vm.call @descend(%rest, %value, %held) : (i32, i64, !vm.ref<?>) -> (i64, !vm.ref<?>)
    %sum = vm.add.i64 %below#0, %value : i64
    vm.return %sum, %below#1 : i64, !vm.ref<?>
  ^bottom:
    %waited = vm.call @host.wait(%value) : (i64) -> i64
    vm.return %waited, %held : i64, !vm.ref<?>
  }
}
