// RUN: opt --inline --canonicalize --cse --symbol-dce

ml_program.global private mutable @a : i32
ml_program.global private mutable @unused : i32

ml_program.func private @read(%go: !ml_program.token) -> i32 {
  %0 = ml_program.global_load @a : i32
  ml_program.return %0 : i32
}

// Equal sums merge and the dead load goes. The call, the store, and the load that only passes a token on all stay.
ml_program.subgraph @graph(%x: i32) -> (i32, i32) {
  %read = func.call @read(%stored) : (!ml_program.token) -> i32
  %stored = ml_program.global_store_graph @a = %first ordering(%loaded -> !ml_program.token) : i32
  %first = arith.addi %same, %x : i32
  %second = arith.addi %same, %x : i32
  %same = arith.addi %x, %zero : i32
  %zero = arith.constant 0 : i32
  %ignored, %loaded = ml_program.global_load_graph @a ordering(() -> !ml_program.token) : i32
  %dead, %dead_token = ml_program.global_load_graph @unused ordering(%stored -> !ml_program.token) : i32
  ml_program.output %read, %second : i32, i32
}

ml_program.func @caller(%x: i32) -> (i32, i32) {
  %0:2 = func.call @graph(%x) : (i32) -> (i32, i32)
  %go = ml_program.token
  %1 = func.call @read(%go) : (!ml_program.token) -> i32
  ml_program.return %0#0, %1 : i32, i32
}

// EXPECTED:
// module {
//   ml_program.global private mutable @a : i32
//   ml_program.func private @read(%arg0: !ml_program.token) -> i32 {
//     %0 = ml_program.global_load @a : i32
//     ml_program.return %0 : i32
//   }
//   ml_program.subgraph @graph(%arg0: i32) -> (i32, i32) {
//     %0 = func.call @read(%1) : (!ml_program.token) -> i32
//     %1 = ml_program.global_store_graph @a = %2 ordering(%3#1 -> !ml_program.token) : i32
//     %2 = arith.addi %arg0, %arg0 : i32
//     %3:2 = ml_program.global_load_graph @a ordering(() -> !ml_program.token) : i32
//     ml_program.output %0, %2 : i32, i32
//   }
//   ml_program.func @caller(%arg0: i32) -> (i32, i32) {
//     %0:2 = func.call @graph(%arg0) : (i32) -> (i32, i32)
//     %1 = ml_program.global_load @a : i32
//     ml_program.return %0#0, %1 : i32, i32
//   }
// }
