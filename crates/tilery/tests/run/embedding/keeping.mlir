// Written by hand, so it keeps none of the promises that the compiler makes about a tensor.
vm.module @keeping {
  vm.import private @hal.buffer_view.buffer(%view : !vm.ref<!hal.buffer_view>) -> !vm.ref<!hal.buffer>
  vm.import private @hal.buffer.store(%value : i32, %buffer : !vm.ref<!hal.buffer>, %offset : i64, %length : i32)
  vm.global.ref private mutable @kept : !vm.ref<!hal.buffer_view>

  vm.export @exchange
  vm.func private @exchange(%new : !vm.ref<!hal.buffer_view>) -> !vm.ref<!hal.buffer_view>
      attributes {iree.reflection = {tilery.input.0.type = "2xi32"}} {
    %old = vm.global.load.ref @kept : !vm.ref<!hal.buffer_view>
    vm.global.store.ref %new, @kept : !vm.ref<!hal.buffer_view>
    vm.return %old : !vm.ref<!hal.buffer_view>
  }

  vm.export @write
  vm.func private @write(%view : !vm.ref<!hal.buffer_view>) attributes {iree.reflection = {tilery.input.0.type = "2xi32"}} {
    %same = vm.call @write_untyped(%view) : (!vm.ref<!hal.buffer_view>) -> !vm.ref<!hal.buffer_view>
    vm.return
  }

  vm.export @write_untyped
  vm.func private @write_untyped(%view : !vm.ref<!hal.buffer_view>) -> !vm.ref<!hal.buffer_view> {
    %zero = vm.const.i32.zero
    %start = vm.const.i64.zero
    %four = vm.const.i32 4
    %buffer = vm.call @hal.buffer_view.buffer(%view) : (!vm.ref<!hal.buffer_view>) -> !vm.ref<!hal.buffer>
    vm.call @hal.buffer.store(%zero, %buffer, %start, %four) : (i32, !vm.ref<!hal.buffer>, i64, i32) -> ()
    vm.return %view : !vm.ref<!hal.buffer_view>
  }
}
