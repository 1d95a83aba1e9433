vm.module @user {
  vm.import private @host.count(%step : i64) -> i64 attributes {minimum_version = 3 : i32}
  vm.import private @host.dot(%start : i32, %pairs : tuple<i64, f32> ..., %texts : !vm.buffer ...) -> f64
  vm.import private @host.open(%name : !vm.buffer) -> !vm.ref<?>
  vm.import private @host.size(%file : !vm.ref<?>) -> i32
  vm.import private @host.reverse(%bytes : !vm.buffer, %list : !vm.list<i32>)
  vm.import private optional @host.absent() -> i32
  vm.global.ref private mutable @file : !vm.ref<?>
  vm.rodata private @name "four"

  vm.export @count
  vm.func private @count(%step : i64) -> i64 {
    %total = vm.call @host.count(%step) : (i64) -> i64
    vm.return %total : i64
  }

  vm.export @dot
  vm.func private @dot(%start : i32, %a : i64, %x : f32, %b : i64, %y : f32) -> (f64, f64) {
    %name = vm.const.ref.rodata @name : !vm.buffer
    %some = vm.call.variadic @host.dot(%start, [(%a, %x), (%b, %y)], [%name, %name])
        : (i32, tuple<i64, f32> ..., !vm.buffer ...) -> f64
    %none = vm.call.variadic @host.dot(%start, [], []) : (i32, tuple<i64, f32> ..., !vm.buffer ...) -> f64
    vm.return %some, %none : f64, f64
  }

  vm.export @open
  vm.func private @open(%name : !vm.buffer) -> !vm.ref<?> {
    %file = vm.call @host.open(%name) : (!vm.buffer) -> !vm.ref<?>
    vm.global.store.ref %file, @file : !vm.ref<?>
    vm.return %file : !vm.ref<?>
  }

  vm.export @size
  vm.func private @size(%file : !vm.ref<?>) -> (i32, i32) {
    %size = vm.call @host.size(%file) : (!vm.ref<?>) -> i32
    %kept = vm.global.load.ref @file : !vm.ref<?>
    %same = vm.cmp.eq.ref %file, %kept : !vm.ref<?>
    vm.return %size, %same : i32, i32
  }

  vm.export @reverse
  vm.func private @reverse(%bytes : !vm.buffer, %list : !vm.list<i32>) -> (!vm.buffer, !vm.list<i32>) {
    vm.call @host.reverse(%bytes, %list) : (!vm.buffer, !vm.list<i32>) -> ()
    vm.return %bytes, %list : !vm.buffer, !vm.list<i32>
  }

  vm.export @optional
  vm.func private @optional(%call : i32) -> i32 {
    %resolved = vm.import.resolved @host.absent : i32
    vm.cond_br %call, ^call, ^end(%resolved : i32)
  ^call:
    %answer = vm.call @host.absent() : () -> i32
    vm.br ^end(%answer : i32)
  ^end(%result : i32):
    vm.return %result : i32
  }

  vm.export @knot
  vm.func private @knot(%list : !vm.list<?>) -> !vm.list<?> {
    %zero = vm.const.i32.zero
    vm.list.set.ref %list, %zero, %list : (!vm.list<?>, i32, !vm.list<?>)
    vm.return %list : !vm.list<?>
  }
}
