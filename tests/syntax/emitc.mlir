// RUN: opt
emitc.file "all.c" {
  emitc.include <"stdint.h">
  emitc.include "own.h"
  emitc.verbatim "#define N 2"
  emitc.global static const @bytes : !emitc.array<2xui8> = dense<[1, 255]>
  emitc.global extern @outside : !emitc.array<3x!emitc.ptr<f32>>
  emitc.global @pair : !emitc.opaque<"struct pair"> = #emitc.opaque<"{1, 2}">
  emitc.declare_func @f
  emitc.func @f(%p: !emitc.ptr<i32>) -> i32 attributes {specifiers = ["static"]} {
    %n = emitc.literal "N" : i32
    %v = "emitc.variable"() <{value = #emitc.opaque<"">}> : () -> !emitc.lvalue<i32>
    emitc.assign %n : i32 to %v : !emitc.lvalue<i32>
    %at = emitc.apply "&"(%v) : (!emitc.lvalue<i32>) -> !emitc.ptr<i32>
    %bytes = emitc.get_global @bytes : !emitc.array<2xui8>
    emitc.call_opaque "use"(%at, %bytes) : (!emitc.ptr<i32>, !emitc.array<2xui8>) -> ()
    %place = emitc.subscript %p[%n] : (!emitc.ptr<i32>, i32) -> !emitc.lvalue<i32>
    %held = emitc.load %place : <i32>
    %again = emitc.call @f(%at) : (!emitc.ptr<i32>) -> i32
    emitc.return %held : i32
  }
}

// EXPECTED:
// module {
//   emitc.file "all.c" {
//     include <"stdint.h">
//     include "own.h"
//     verbatim "#define N 2"
//     global static const @bytes : !emitc.array<2xui8> = dense<[1, 255]>
//     global extern @outside : !emitc.array<3x!emitc.ptr<f32>>
//     global @pair : !emitc.opaque<"struct pair"> = #emitc.opaque<"{1, 2}">
//     declare_func @f
//     func @f(%arg0: !emitc.ptr<i32>) -> i32 attributes {specifiers = ["static"]} {
//       %0 = literal "N" : i32
//       %1 = "emitc.variable"() <{value = #emitc.opaque<"">}> : () -> !emitc.lvalue<i32>
//       assign %0 : i32 to %1 : <i32>
//       %2 = apply "&"(%1) : (!emitc.lvalue<i32>) -> !emitc.ptr<i32>
//       %3 = get_global @bytes : !emitc.array<2xui8>
//       call_opaque "use"(%2, %3) : (!emitc.ptr<i32>, !emitc.array<2xui8>) -> ()
//       %4 = subscript %arg0[%0] : (!emitc.ptr<i32>, i32) -> !emitc.lvalue<i32>
//       %5 = load %4 : <i32>
//       %6 = call @f(%2) : (!emitc.ptr<i32>) -> i32
//       return %5 : i32
//     }
//   }
// }
