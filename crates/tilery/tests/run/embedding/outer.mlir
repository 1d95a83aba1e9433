vm.module @outer {
  vm.import private @inner.descend(%depth : i32, %value : i64, %held : !vm.ref<?>) -> (i64, !vm.ref<?>)
      attributes {vm.yield}

  vm.export @main
  vm.func private @main(%depth : i32, %value : i64, %held : !vm.ref<?>) -> (i64, i32) {
    %below:2 = vm.call @inner.descend(%depth, %value, %held) : (i32, i64, !vm.ref<?>) -> (i64, !vm.ref<?>)
    %same = vm.cmp.eq.ref %below#1, %held : !vm.ref<?>
    vm.return %below#0, %same : i64, i32
  }
}
