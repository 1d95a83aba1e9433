// RUN: opt
vm.module public @library attributes {iree.reflection = {author = "someone"}} {
  vm.global.i32 private mutable @count = 4 : i32
  vm.global.i64 private @limit : i64
  vm.global.f32 private mutable @scale = 1.5 : f32
  vm.global.f64 private mutable @sum : f64
  vm.global.ref private mutable @kept : !vm.ref<!hal.buffer>
  vm.rodata private @text "hello"
  vm.rodata private @numbers <alignment = 64, mime_type = "application/octet-stream"> dense<[1, 2, 3]> : tensor<3xi32>
  vm.rodata private @both #util.composite<6xi8, ["ab", dense<7> : vector<4xi8>]>
  vm.import private @other.plain(%value : i32, %data : !vm.buffer) -> i64
  vm.import private optional @other.lists(i32, i64 ..., tuple<i32, f32> ...) attributes {minimum_version = 2 : i32}
  vm.initializer {
    %limit = vm.const.i64 100
    vm.global.store.i64 %limit, @limit : i64
    vm.return
  }
  vm.export @globals
  vm.export @globals as("other_name")
  vm.func @globals() {
    %count = vm.global.load.i32 @count : i32
    vm.global.store.i32 %count, @count : i32
    %limit = vm.global.load.i64 immutable @limit : i64
    %scale = vm.global.load.f32 @scale : f32
    vm.global.store.f32 %scale, @scale : f32
    %sum = vm.global.load.f64 @sum : f64
    vm.global.store.f64 %sum, @sum : f64
    %kept = vm.global.load.ref @kept : !vm.ref<!hal.buffer>
    vm.global.store.ref %kept, @kept : !vm.ref<!hal.buffer>
    vm.return
  }
  vm.func private @references(%any: !vm.ref<?>, %list: !vm.list<i32>, %which: i32) {
    %text = vm.const.ref.rodata @text : !vm.buffer
    %inline = vm.rodata.inline "name" <alignment = 16> : !vm.buffer = dense<[1.0, 2.0]> : tensor<2xf32>
    %null = vm.const.ref.zero : !vm.buffer
    %cast = vm.cast.any.ref %any : !vm.ref<?> -> !vm.buffer
    %copy = vm.assign.ref %cast : !vm.buffer -> !vm.buffer
    %same = vm.cmp.eq.ref %text, %inline : !vm.buffer
    %other = vm.cmp.ne.ref %text, %inline : !vm.buffer
    %present = vm.cmp.nz.ref %copy : !vm.buffer
    %one = vm.select.ref %same, %text, %null : !vm.buffer
    %nth = vm.switch.ref %which[%text, %inline] else %null : !vm.buffer
    vm.discard.refs %one, %list : !vm.buffer, !vm.list<i32>
    vm.return
  }
  vm.func private @control(%i: i32, %l: i64, %f: f32, %data: !vm.buffer) -> i64 {
    %result = vm.call @other.plain(%i, %data) : (i32, !vm.buffer) -> i64
    vm.call.variadic @other.lists(%i, [%l, %result], [(%i, %f)]) : (i32, i64 ..., tuple<i32, f32> ...)
    vm.call.variadic @other.lists(%i, [], []) : (i32, i64 ..., tuple<i32, f32> ...)
    vm.cond_fail %i, "a status that is not zero"
    %status = vm.const.i32 3
    vm.cond_fail %i, %status
    vm.cond_br %i, ^table, ^done(%l : i64)
  ^table:
    vm.br_table %i {
      default: ^failed,
      0: ^done(%result : i64),
      1: ^again
    }
  ^again:
    vm.br ^done(%l : i64)
  ^failed:
    vm.fail %status, "no such case"
  ^done(%value: i64):
    vm.return %value : i64
  }
}

// EXPECTED:
// module {
//   vm.module public @library attributes {iree.reflection = {author = "someone"}} {
//     vm.global.i32 private mutable @count = 4 : i32
//     vm.global.i64 private @limit : i64
//     vm.global.f32 private mutable @scale = 1.5 : f32
//     vm.global.f64 private mutable @sum : f64
//     vm.global.ref private mutable @kept : !vm.ref<!hal.buffer>
//     vm.rodata private @text "hello"
//     vm.rodata private @numbers <alignment = 64, mime_type = "application/octet-stream"> dense<[1, 2, 3]> : tensor<3xi32>
//     vm.rodata private @both #util.composite<6xi8, ["ab", dense<7> : vector<4xi8>]>
//     vm.import private @other.plain(%value : i32, %data : !vm.buffer) -> i64
//     vm.import private optional @other.lists(i32, i64 ..., tuple<i32, f32> ...) attributes {minimum_version = 2 : i32}
//     vm.initializer {
//       %c100_i64 = vm.const.i64 100
//       vm.global.store.i64 %c100_i64, @limit : i64
//       vm.return
//     }
//     vm.export @globals
//     vm.export @globals as("other_name")
//     vm.func @globals() {
//       %0 = vm.global.load.i32 @count : i32
//       vm.global.store.i32 %0, @count : i32
//       %1 = vm.global.load.i64 immutable @limit : i64
//       %2 = vm.global.load.f32 @scale : f32
//       vm.global.store.f32 %2, @scale : f32
//       %3 = vm.global.load.f64 @sum : f64
//       vm.global.store.f64 %3, @sum : f64
//       %4 = vm.global.load.ref @kept : !vm.ref<!hal.buffer>
//       vm.global.store.ref %4, @kept : !vm.ref<!hal.buffer>
//       vm.return
//     }
//     vm.func private @references(%arg0: !vm.ref<?>, %arg1: !vm.list<i32>, %arg2: i32) {
//       %0 = vm.const.ref.rodata @text : !vm.buffer
//       %1 = vm.rodata.inline "name" <alignment = 16> : !vm.buffer = dense<[1.0, 2.0]> : tensor<2xf32>
//       %2 = vm.const.ref.zero : !vm.buffer
//       %3 = vm.cast.any.ref %arg0 : !vm.ref<?> -> !vm.buffer
//       %4 = vm.assign.ref %3 : !vm.buffer -> !vm.buffer
//       %5 = vm.cmp.eq.ref %0, %1 : !vm.buffer
//       %6 = vm.cmp.ne.ref %0, %1 : !vm.buffer
//       %7 = vm.cmp.nz.ref %4 : !vm.buffer
//       %8 = vm.select.ref %5, %0, %2 : !vm.buffer
//       %9 = vm.switch.ref %arg2[%0, %1] else %2 : !vm.buffer
//       vm.discard.refs %8, %arg1 : !vm.buffer, !vm.list<i32>
//       vm.return
//     }
//     vm.func private @control(%arg0: i32, %arg1: i64, %arg2: f32, %arg3: !vm.buffer) -> i64 {
//       %0 = vm.call @other.plain(%arg0, %arg3) : (i32, !vm.buffer) -> i64
//       vm.call.variadic @other.lists(%arg0, [%arg1, %0], [(%arg0, %arg2)]) : (i32, i64 ..., tuple<i32, f32> ...)
//       vm.call.variadic @other.lists(%arg0, [], []) : (i32, i64 ..., tuple<i32, f32> ...)
//       vm.cond_fail %arg0, "a status that is not zero"
//       %c3_i32 = vm.const.i32 3
//       vm.cond_fail %arg0, %c3_i32
//       vm.cond_br %arg0, ^bb1, ^bb4(%arg1 : i64)
//     ^bb1:
//       vm.br_table %arg0 {
//         default: ^bb3,
//         0: ^bb4(%0 : i64),
//         1: ^bb2
//       }
//     ^bb2:
//       vm.br ^bb4(%arg1 : i64)
//     ^bb3:
//       vm.fail %c3_i32, "no such case"
//     ^bb4(%arg4: i64):
//       vm.return %arg4 : i64
//     }
//   }
// }
