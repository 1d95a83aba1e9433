// RUN: opt --iree-vm-transformation-pipeline
util.global private mutable @calls = 10 : i32
func.func @check(%view: !hal.buffer_view) -> i32 {
  %four = arith.constant 4 : index
  hal.buffer_view.assert %view "x" shape(%four) type(553648160)
  hal.buffer_view.assert %view "x" shape(%four) type(553648160)
  %calls = util.global.load @calls : i32
  return %calls : i32
}

// EXPECTED:
// module {
//   vm.module public @module <ordinal_counts = <import_funcs = 1, export_funcs = 2, internal_funcs = 2, global_bytes = 4, global_refs = 0, rodatas = 1, rwdatas = 0>> {
//     vm.import private @hal.buffer_view.assert(!vm.ref<!hal.buffer_view>, !vm.buffer, i32, i32, i64 ...) attributes {ordinal = 0 : i32}
//     vm.global.i32 private mutable @calls <ordinal = 0> : i32
//     vm.rodata private @_text <alignment = 1, ordinal = 0> "x"
//     vm.func private @check(%arg0: !vm.ref<!hal.buffer_view>) -> i32 attributes {ordinal = 0 : i32, vm.unwind} {
//       %0 = vm.const.ref.rodata @_text : !vm.buffer
//       %c553648160_i32 = vm.const.i32 553648160
//       %c1_i32 = vm.const.i32 1
//       %c4_i64 = vm.const.i64 4
//       vm.call.variadic @hal.buffer_view.assert(%arg0, %0, %c553648160_i32, %c1_i32, [%c4_i64]) : (!vm.ref<!hal.buffer_view>, !vm.buffer, i32, i32, i64 ...)
//       vm.call.variadic @hal.buffer_view.assert(%arg0, %0, %c553648160_i32, %c1_i32, [%c4_i64]) : (!vm.ref<!hal.buffer_view>, !vm.buffer, i32, i32, i64 ...)
//       %1 = vm.global.load.i32 @calls : i32
//       vm.return %1 : i32
//     }
//     vm.export @check attributes {ordinal = 0 : i32}
//     vm.func private @__init() attributes {ordinal = 1 : i32} {
//       %c10_i32 = vm.const.i32 10
//       vm.global.store.i32 %c10_i32, @calls : i32
//       vm.return
//     }
//     vm.export @__init attributes {ordinal = 1 : i32}
//   }
// }
