vm.module @host {
  vm.import private @app.sum(%scale: i32, %terms: tuple<i32, i64>..., %extra: f32 ...) -> i64
  vm.import private optional @app.maybe(%x: i32) -> i32
  vm.import private @app.thing() -> !vm.ref<?>
  vm.import private @app.refuse(%thing: !vm.ref<?>)
  vm.import private @app.wait(%x: i32) -> i32 attributes {vm.yield}
  vm.import private @library.twice(%x: i32) -> i32
  vm.global.i32 public mutable @count = 5 : i32
  vm.global.ref private mutable @kept : !vm.ref<?>
  vm.rodata public @lookalike dense<0> : tensor<4xi8>
  vm.rodata private @linked {emitc.symbol = "linked_bytes"} dense<0> : tensor<4xi8>
  vm.rodata private @empty dense<> : tensor<0xi8>

  vm.export @lists
  vm.func @lists(%a: i32, %b: i64) -> i64 {
    %sum = vm.call.variadic @app.sum(%a, [(%a, %b), (%a, %b)], []) : (i32, tuple<i32, i64>..., f32 ...) -> i64
    vm.return %sum : i64
  }
  vm.export @optional
  vm.func @optional(%x: i32) -> (i32, i32) {
    %there = vm.import.resolved @app.maybe : i32
    %y = vm.call @app.maybe(%x) : (i32) -> i32
    vm.return %there, %y : i32, i32
  }
  vm.export @across
  vm.func @across(%x: i32) -> i32 {
    %y = vm.call @library.twice(%x) : (i32) -> i32
    vm.return %y : i32
  }
  vm.export @events
  vm.func @events(%x: i32) -> i32 {
    %half = vm.const.f64 0.5
    vm.trace "seen"(%x, %half) : i32, f64
    vm.print "said"(%x) : i32
    vm.cond_break %x, ^a(%x : i32)
  ^a(%y: i32):
    vm.break ^b
  ^b:
    vm.yield ^c
  ^c:
    %z = vm.call @app.wait(%y) : (i32) -> i32
    vm.return %z : i32
  }
  vm.export @keep
  vm.func @keep() -> !vm.ref<?> {
    %thing = vm.call @app.thing() : () -> !vm.ref<?>
    vm.global.store.ref %thing, @kept : !vm.ref<?>
    vm.return %thing : !vm.ref<?>
  }
  vm.export @churn
  vm.func @churn(%n: i32) {
    %first = vm.call @app.thing() : () -> !vm.ref<?>
    vm.br ^loop(%n, %first : i32, !vm.ref<?>)
  ^loop(%left: i32, %old: !vm.ref<?>):
    %new = vm.call @app.thing() : () -> !vm.ref<?>
    %one = vm.const.i32 1
    %next = vm.sub.i32 %left, %one : i32
    vm.cond_br %next, ^loop(%next, %new : i32, !vm.ref<?>), ^end
  ^end:
    %list = vm.list.alloc %n : (i32) -> !vm.list<?>
    vm.list.resize %list, %n : (!vm.list<?>, i32)
    vm.list.set.ref %list, %one, %new : (!vm.list<?>, i32, !vm.ref<?>)
    vm.call @app.refuse(%old) : (!vm.ref<?>) -> () loc("refusal":1:2)
    vm.list.resize %list, %one : (!vm.list<?>, i32)
    vm.return
  }
  vm.export @nest
  vm.func @nest(%n: i32) {
    %first = vm.list.alloc %n : (i32) -> !vm.list<?>
    vm.br ^loop(%n, %first : i32, !vm.list<?>)
  ^loop(%left: i32, %inner: !vm.list<?>):
    %zero = vm.const.i32.zero
    %one = vm.const.i32 1
    %outer = vm.list.alloc %one : (i32) -> !vm.list<?>
    vm.list.resize %outer, %one : (!vm.list<?>, i32)
    vm.list.set.ref %outer, %zero, %inner : (!vm.list<?>, i32, !vm.list<?>)
    %next = vm.sub.i32 %left, %one : i32
    vm.cond_br %next, ^loop(%next, %outer : i32, !vm.list<?>), ^end
  ^end:
    vm.return
  }
  vm.export @descend
  vm.func @descend(%n: i32, %thing: !vm.ref<?>) -> i32 {
    vm.cond_br %n, ^deeper, ^end
  ^deeper:
    %one = vm.const.i32 1
    %next = vm.sub.i32 %n, %one : i32
    %depth = vm.call @descend(%next, %thing) : (i32, !vm.ref<?>) -> i32
    %more = vm.add.i32 %depth, %one : i32
    vm.return %more : i32
  ^end:
    vm.return %n : i32
  }
  vm.export @through
  vm.func @through(%at: !util.ptr<i32>) -> i32 {
    %value = vm.global.load.indirect.i32 %at : !util.ptr<i32> -> i32
    vm.return %value : i32
  }
  vm.export @bytes
  vm.func @bytes(%target: !vm.buffer, %at: i64) -> i64 {
    %linked = vm.const.ref.rodata @linked : !vm.buffer
    %byte = vm.buffer.load.i8.s %linked[%at] : !vm.buffer -> i32
    vm.buffer.store.i8 %byte, %target[%at] : i32 -> !vm.buffer
    %empty = vm.const.ref.rodata @empty : !vm.buffer
    %zero = vm.const.i64.zero
    %hash = vm.buffer.hash %empty, %zero, %zero : !vm.buffer -> i64
    vm.return %hash : i64
  }
}
