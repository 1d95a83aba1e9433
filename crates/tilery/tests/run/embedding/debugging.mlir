vm.module @debugged {
  vm.rodata private @word "word"

  vm.export @main
  vm.func private @main(%stop : i32, %wide : i64) -> i64 {
    %real = vm.cast.si32.f32 %stop : i32 -> f32
    %double = vm.cast.si64.f64 %wide : i64 -> f64
    %word = vm.const.ref.rodata @word : !vm.buffer
    vm.trace "entered"(%stop, %wide) : i32, i64
    vm.cond_break %stop, ^later(%double, %real : f64, f32)
  ^later(%first : f64, %second : f32):
    %twice = vm.call @twice(%wide) : (i64) -> i64
    vm.print "values"(%first, %second, %twice, %word) : f64, f32, i64, !vm.buffer
    vm.break ^end
  ^end:
    vm.return %twice : i64
  }

  vm.func private @twice(%x : i64) -> i64 attributes {noinline} {
    %y = vm.add.i64 %x, %x : i64
    vm.trace "doubled"(%y) : i64
    vm.return %y : i64
  }
}
