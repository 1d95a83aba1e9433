// RUN: opt --iree-convert-vm-to-emitc=name=small
vm.module @m {
  vm.rodata private @table dense<[1, 2]> : tensor<2xi8>
  vm.export @lookup
  vm.func @lookup(%at: i64) -> i32 {
    %table = vm.const.ref.rodata @table : !vm.buffer
    %byte = vm.buffer.load.i8.u %table[%at] : !vm.buffer -> i32
    vm.return %byte : i32
  }
}

// EXPECTED:
// module {
//   emitc.file "small.h" {
//     verbatim "/* Written by Tilery. */\0A#ifndef small_h_included\0A#define small_h_included\0A"
//     include "tilery_vm.h"
//     verbatim "\0A#ifdef __cplusplus\0Aextern \22C\22 {\0A#endif\0A"
//     verbatim "typedef struct small_setup {\0A  tilery_options options;\0A} small_setup;\0A"
//     verbatim "/* One instance of the module, for one thread at a time. */\0Atypedef struct small_state {\0A  small_setup setup;\0A  uint8_t numbers[8];\0A  tilery_ref refs[1];\0A} small_state;\0A"
//     verbatim "/* Starts a state. `setup` is copied, and may be null. A failure leaves nothing to release. */"
//     verbatim "tilery_status small_state_init(small_state *state, const small_setup *setup);"
//     verbatim "/* Releases what the state holds. */\0Atilery_status small_state_deinit(small_state *state);\0A"
//     verbatim "/* The export \22lookup\22. */\0Atilery_status small_lookup(small_state *state, int64_t arg0, int32_t *result0);\0A"
//     verbatim "#ifdef __cplusplus\0A}\0A#endif\0A\0A#endif"
//   }
//   emitc.file "small.c" {
//     verbatim "/* Written by Tilery. */"
//     include "small.h"
//     verbatim ""
//     global static const @small_bytes_table : !emitc.array<2xui8> = dense<[1, 2]>
//     global static @small_rodata_table : !emitc.opaque<"tilery_buffer"> = #emitc.opaque<"TILERY_BUFFER_OVER(small_bytes_table, 2, 0)">
//     declare_func @small_func_lookup
//     func @small_func_lookup(%arg0: !emitc.ptr<!emitc.opaque<"small_state">>, %arg1: !emitc.opaque<"size_t">, %arg2: i64, %arg3: !emitc.ptr<i32>) -> !emitc.opaque<"tilery_status"> attributes {specifiers = ["static"]} {
//       %0 = "emitc.variable"() <{value = #emitc.opaque<"">}> : () -> !emitc.lvalue<!emitc.opaque<"tilery_status">>
//       %1 = literal "tilery_ok()" : !emitc.opaque<"tilery_status">
//       assign %1 : !emitc.opaque<"tilery_status"> to %0 : <!emitc.opaque<"tilery_status">>
//       %2 = "emitc.variable"() <{value = #emitc.opaque<"">}> : () -> !emitc.array<1x!emitc.opaque<"tilery_ref">>
//       %3 = apply "&"(%0) : (!emitc.lvalue<!emitc.opaque<"tilery_status">>) -> !emitc.ptr<!emitc.opaque<"tilery_status">>
//       %4 = literal "1" : i32
//       call_opaque "tilery_clear_slots"(%2, %4) : (!emitc.array<1x!emitc.opaque<"tilery_ref">>, i32) -> ()
//       %5 = get_global @small_rodata_table : !emitc.lvalue<!emitc.opaque<"tilery_buffer">>
//       %6 = apply "&"(%5) : (!emitc.lvalue<!emitc.opaque<"tilery_buffer">>) -> !emitc.ptr<!emitc.opaque<"tilery_buffer">>
//       %7 = call_opaque "tilery_vm_const_ref_rodata"(%6) : (!emitc.ptr<!emitc.opaque<"tilery_buffer">>) -> !emitc.opaque<"tilery_ref">
//       %8 = literal "0" : i32
//       call_opaque "tilery_hold"(%2, %8, %7) : (!emitc.array<1x!emitc.opaque<"tilery_ref">>, i32, !emitc.opaque<"tilery_ref">) -> ()
//       %9 = call_opaque "tilery_vm_buffer_load_i8_u"(%3, %7, %arg2) : (!emitc.ptr<!emitc.opaque<"tilery_status">>, !emitc.opaque<"tilery_ref">, i64) -> i32
//       %10 = literal "\22<stdin>:7:13\22" : !emitc.ptr<!emitc.opaque<"const char">>
//       %11 = call_opaque "tilery_failed"(%3, %10) : (!emitc.ptr<!emitc.opaque<"tilery_status">>, !emitc.ptr<!emitc.opaque<"const char">>) -> i1
//       cf.cond_br %11, ^bb2, ^bb1
//     ^bb1:
//       %12 = literal "0" : i32
//       call_opaque "tilery_drop"(%2, %12) : (!emitc.array<1x!emitc.opaque<"tilery_ref">>, i32) -> ()
//       %13 = literal "0" : i32
//       %14 = subscript %arg3[%13] : (!emitc.ptr<i32>, i32) -> !emitc.lvalue<i32>
//       assign %9 : i32 to %14 : <i32>
//       cf.br ^bb2
//     ^bb2:
//       %15 = literal "1" : i32
//       call_opaque "tilery_drop_slots"(%2, %15) : (!emitc.array<1x!emitc.opaque<"tilery_ref">>, i32) -> ()
//       %16 = load %0 : <!emitc.opaque<"tilery_status">>
//       return %16 : !emitc.opaque<"tilery_status">
//     }
//     func @small_state_init(%arg0: !emitc.ptr<!emitc.opaque<"small_state">>, %arg1: !emitc.ptr<!emitc.opaque<"const small_setup">>) -> !emitc.opaque<"tilery_status"> {
//       call_opaque "TILERY_RESET"(%arg0, %arg1) : (!emitc.ptr<!emitc.opaque<"small_state">>, !emitc.ptr<!emitc.opaque<"const small_setup">>) -> ()
//       %0 = call_opaque "tilery_ok"() : () -> !emitc.opaque<"tilery_status">
//       %1 = call_opaque "tilery_is_failure"(%0) : (!emitc.opaque<"tilery_status">) -> i1
//       cf.cond_br %1, ^bb1, ^bb2
//     ^bb1:
//       %2 = call_opaque "TILERY_REFS"(%arg0) : (!emitc.ptr<!emitc.opaque<"small_state">>) -> !emitc.ptr<!emitc.opaque<"tilery_ref">>
//       %3 = literal "0" : i32
//       call_opaque "tilery_drop_slots"(%2, %3) : (!emitc.ptr<!emitc.opaque<"tilery_ref">>, i32) -> ()
//       cf.br ^bb2
//     ^bb2:
//       return %0 : !emitc.opaque<"tilery_status">
//     }
//     func @small_state_deinit(%arg0: !emitc.ptr<!emitc.opaque<"small_state">>) -> !emitc.opaque<"tilery_status"> {
//       %0 = call_opaque "tilery_ok"() : () -> !emitc.opaque<"tilery_status">
//       %1 = call_opaque "TILERY_REFS"(%arg0) : (!emitc.ptr<!emitc.opaque<"small_state">>) -> !emitc.ptr<!emitc.opaque<"tilery_ref">>
//       %2 = literal "0" : i32
//       call_opaque "tilery_drop_slots"(%1, %2) : (!emitc.ptr<!emitc.opaque<"tilery_ref">>, i32) -> ()
//       return %0 : !emitc.opaque<"tilery_status">
//     }
//     func @small_lookup(%arg0: !emitc.ptr<!emitc.opaque<"small_state">>, %arg1: i64, %arg2: !emitc.ptr<i32>) -> !emitc.opaque<"tilery_status"> {
//       %0 = call_opaque "TILERY_STACK_BYTES"(%arg0) : (!emitc.ptr<!emitc.opaque<"small_state">>) -> !emitc.opaque<"size_t">
//       %1 = call @small_func_lookup(%arg0, %0, %arg1, %arg2) : (!emitc.ptr<!emitc.opaque<"small_state">>, !emitc.opaque<"size_t">, i64, !emitc.ptr<i32>) -> !emitc.opaque<"tilery_status">
//       return %1 : !emitc.opaque<"tilery_status">
//     }
//   }
// }
