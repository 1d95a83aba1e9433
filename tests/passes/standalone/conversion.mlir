// RUN: opt --tilery-standalone-conversion --canonicalize --cse
// The state lies in a slot and is counted, the temporary in the scratch bytes, and the result in the caller's array.
util.global private mutable @state : !stream.resource
util.initializer {
  %c0 = arith.constant 0 : index
  %c16 = arith.constant 16 : index
  %zero = arith.constant 0 : i32
  %first = stream.resource.alloc : !stream.resource{%c16}
  stream.cmd.execute {
    stream.cmd.fill %zero, %first[%c0 for %c16] : i32
  }
  util.global.store %first, @state : !stream.resource
  util.return
}
func.func @swap(%view: !hal.buffer_view) -> !hal.buffer_view {
  %c0 = arith.constant 0 : index
  %c16 = arith.constant 16 : index
  %input = stream.tensor.import %view "x" : !hal.buffer_view -> tensor<4xf32>
  %old = util.global.load @state : !stream.resource
  %temporary = stream.resource.alloc : !stream.resource{%c16}
  %new = stream.resource.alloc : !stream.resource{%c16}
  %result = stream.resource.alloc : !stream.resource{%c16}
  stream.cmd.execute {
    stream.cmd.copy %input[%c0], %temporary[%c0], %c16
    stream.cmd.copy %temporary[%c0], %new[%c0], %c16
    stream.cmd.copy %old[%c0], %result[%c0], %c16
  }
  %output = stream.tensor.export %result "y" : tensor<4xf32> in !stream.resource{%c16} -> !hal.buffer_view
  util.global.store %new, @state : !stream.resource
  return %output : !hal.buffer_view
}

// EXPECTED:
// module {
//   func.func private @tilery_model.copy(i64, i64, i64, i64, i64)
//   func.func private @tilery_model.fill(i64, i64, i64, i64)
//   func.func private @tilery_model.keep(i64, i64)
//   func.func private @tilery_model.release(i64)
//   func.func private @tilery_model.retain(i64)
//   func.func private @tilery_model.take_slot(i64, i64, i64) -> i64
//   util.global private mutable @global0 : i64
//   util.global private mutable @global1 : i64
//   util.global private mutable @global2 : i64
//   util.global private mutable @global3 : i64
//   func.func private @function0() {
//     %0 = util.global.load @global0 : i64
//     %c64_i64 = arith.constant 64 : i64
//     %c16_i64 = arith.constant 16 : i64
//     %1 = call @tilery_model.take_slot(%0, %c64_i64, %c16_i64) : (i64, i64, i64) -> i64
//     %c0_i64 = arith.constant 0 : i64
//     call @tilery_model.fill(%1, %c0_i64, %c0_i64, %c16_i64) : (i64, i64, i64, i64) -> ()
//     %2 = util.global.load @global3 : i64
//     call @tilery_model.keep(%1, %2) : (i64, i64) -> ()
//     util.global.store %1, @global3 : i64
//     call @tilery_model.release(%1) : (i64) -> ()
//     return
//   }
//   func.func @run0(%arg0: i64, %arg1: i64) {
//     %0 = util.global.load @global3 : i64
//     call @tilery_model.retain(%0) : (i64) -> ()
//     %1 = util.global.load @global0 : i64
//     %c64_i64 = arith.constant 64 : i64
//     %c16_i64 = arith.constant 16 : i64
//     %2 = call @tilery_model.take_slot(%1, %c64_i64, %c16_i64) : (i64, i64, i64) -> i64
//     %3 = util.global.load @global1 : i64
//     %c0_i64 = arith.constant 0 : i64
//     call @tilery_model.copy(%3, %c0_i64, %arg0, %c0_i64, %c16_i64) : (i64, i64, i64, i64, i64) -> ()
//     %4 = util.global.load @global1 : i64
//     call @tilery_model.copy(%2, %c0_i64, %4, %c0_i64, %c16_i64) : (i64, i64, i64, i64, i64) -> ()
//     call @tilery_model.copy(%arg1, %c0_i64, %0, %c0_i64, %c16_i64) : (i64, i64, i64, i64, i64) -> ()
//     call @tilery_model.release(%0) : (i64) -> ()
//     %5 = util.global.load @global3 : i64
//     call @tilery_model.keep(%2, %5) : (i64, i64) -> ()
//     util.global.store %2, @global3 : i64
//     call @tilery_model.release(%2) : (i64) -> ()
//     return
//   }
//   func.func @start(%arg0: i64, %arg1: i64, %arg2: i64) {
//     util.global.store %arg0, @global0 : i64
//     util.global.store %arg1, @global1 : i64
//     util.global.store %arg2, @global2 : i64
//     call @function0() : () -> ()
//     return
//   }
// }
