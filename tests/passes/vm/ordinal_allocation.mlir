// RUN: opt --iree-vm-ordinal-allocation
vm.module @m {
  vm.global.i64 private @wide : i64
  vm.global.ref private @object : !vm.buffer
  vm.global.f32 private @narrow : f32
  vm.rodata private @a "a"
  vm.rodata private @b "b"
  vm.import private @other.f()
  vm.func private @hidden() {
    vm.return
  }
  vm.func private @shown() {
    vm.return
  }
  vm.export @shown
}

// EXPECTED:
// module {
//   vm.module @m <ordinal_counts = <import_funcs = 1, export_funcs = 1, internal_funcs = 2, global_bytes = 16, global_refs = 1, rodatas = 2, rwdatas = 0>> {
//     vm.global.i64 private @wide <ordinal = 8> : i64
//     vm.global.ref private @object <ordinal = 0> : !vm.buffer
//     vm.global.f32 private @narrow <ordinal = 0> : f32
//     vm.rodata private @a <ordinal = 0> "a"
//     vm.rodata private @b <ordinal = 1> "b"
//     vm.import private @other.f() attributes {ordinal = 0 : i32}
//     vm.func private @hidden() attributes {ordinal = 0 : i32} {
//       vm.return
//     }
//     vm.func private @shown() attributes {ordinal = 1 : i32} {
//       vm.return
//     }
//     vm.export @shown attributes {ordinal = 0 : i32}
//   }
// }
