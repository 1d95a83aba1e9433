vm.module @library {
  vm.global.i32 private mutable @factor = 2 : i32
  vm.rodata private @text "no heap"
  vm.export @twice
  vm.export @twice as("excluded") attributes {emitc.exclude}
  vm.func @twice(%x: i32) -> i32 {
    %text = vm.const.ref.rodata @text : !vm.buffer
    vm.trace "constant"(%text) : !vm.buffer
    %factor = vm.global.load.i32 @factor : i32
    %ratio = vm.div.i32.s %factor, %x : i32 loc("division":3:4)
    vm.print "ratio"(%ratio) : i32
    %y = vm.mul.i32 %x, %factor : i32
    vm.return %y : i32
  }
}
