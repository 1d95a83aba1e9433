// RUN: opt --allow-unregistered-dialect --mlprogram-pipeline-globals

ml_program.global private mutable @state(dense<4> : tensor<4xi32>)
  : tensor<4xi32>
ml_program.global private mutable @a : i32
ml_program.global private mutable @b : i32

func.func @global_double_load() {
  %0 = ml_program.global_load @state : tensor<4xi32>
  %1 = ml_program.global_load @state : tensor<4xi32>
  %2 = "test.combine"(%0, %1)
    : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  ml_program.global_store @state = %2 : tensor<4xi32>
  return
}

// Only the last store to @a is left, and none to @b.
func.func @stores(%x: i32) -> i32 {
  ml_program.global_store @a = %x : i32
  %0 = ml_program.global_load @a : i32
  %1 = "test.change"(%0) : (i32) -> i32
  ml_program.global_store @a = %1 : i32
  ml_program.global_store @a = %1 : i32
  %old = ml_program.global_load @b : i32
  ml_program.global_store @b = %x : i32
  ml_program.global_store @b = %old : i32
  return %old : i32
}

// The loop changes @a, so each trip must load it, but not @b.
func.func @loop(%n: index, %x: i32) -> (i32, i32) {
  ml_program.global_store @a = %x : i32
  ml_program.global_store @b = %x : i32
  scf.for %i = %n to %n step %n {
    %0 = ml_program.global_load @a : i32
    %1 = ml_program.global_load @b : i32
    %2 = arith.addi %0, %1 : i32
    ml_program.global_store @a = %2 : i32
  }
  %3 = ml_program.global_load @a : i32
  %4 = ml_program.global_load @b : i32
  return %3, %4 : i32, i32
}

func.func @branch(%flag: i1, %x: i32) -> i32 {
  %0 = ml_program.global_load @a : i32
  scf.if %flag {
    %1 = ml_program.global_load @a : i32
    %2 = arith.addi %1, %x : i32
    ml_program.global_store @a = %2 : i32
  }
  %3 = ml_program.global_load @a : i32
  return %3 : i32
}

// @b is the same on every way into each block.
func.func @blocks(%flag: i1, %x: i32) -> i32 {
  ml_program.global_store @a = %x : i32
  %0 = ml_program.global_load @b : i32
  cf.cond_br %flag, ^change, ^join
^change:
  %1 = ml_program.global_load @b : i32
  ml_program.global_store @a = %1 : i32
  cf.br ^join
^join:
  %2 = ml_program.global_load @a : i32
  %3 = ml_program.global_load @b : i32
  %4 = arith.addi %2, %3 : i32
  ml_program.global_store @a = %4 : i32
  cf.cond_br %flag, ^join, ^end
^end:
  %5 = ml_program.global_load @a : i32
  return %5 : i32
}

func.func private @reads_a() -> i32 {
  %0 = ml_program.global_load @a : i32
  return %0 : i32
}

func.func private @ping(%x: i32) {
  call @pong(%x) : (i32) -> ()
  return
}

func.func private @pong(%x: i32) {
  ml_program.global_store @a = %x : i32
  call @ping(%x) : (i32) -> ()
  return
}

// The reader must see the first store, and the recursion changes only @a.
func.func @calls(%x: i32) -> (i32, i32, i32) {
  ml_program.global_store @a = %x : i32
  ml_program.global_store @b = %x : i32
  %0 = call @reads_a() : () -> i32
  %1 = ml_program.global_load @a : i32
  ml_program.global_store @a = %0 : i32
  call @ping(%x) : (i32) -> ()
  %2 = ml_program.global_load @a : i32
  %3 = ml_program.global_load @b : i32
  return %1, %2, %3 : i32, i32, i32
}

func.func private @external()

// Nothing may go.
func.func @unknown_code(%x: i32, %callee: () -> ()) -> (i32, i32, i32, i32) {
  ml_program.global_store @a = %x : i32
  call @external() : () -> ()
  %0 = ml_program.global_load @a : i32
  func.call_indirect %callee() : () -> ()
  %1 = ml_program.global_load @a : i32
  "test.launch"() {kernel = @ping} : () -> ()
  %2 = ml_program.global_load @a : i32
  %token = ml_program.global_store_graph @a = %x ordering(() -> !ml_program.token) : i32
  %3 = ml_program.global_load @a : i32
  return %0, %1, %2, %3 : i32, i32, i32, i32
}

// The second load waits for the store, wherever that is written.
ml_program.subgraph @graph(%x: i32) -> (i32, i32) {
  %0, %loaded = ml_program.global_load_graph @a ordering(() -> !ml_program.token) : i32
  %1, %done = ml_program.global_load_graph @a ordering(%stored -> !ml_program.token) : i32
  %stored = ml_program.global_store_graph @a = %x ordering(%loaded -> !ml_program.token) : i32
  ml_program.output %0, %1 : i32, i32
}

// EXPECTED:
// module {
//   ml_program.global private mutable @state(dense<4> : tensor<4xi32>) : tensor<4xi32>
//   ml_program.global private mutable @a : i32
//   ml_program.global private mutable @b : i32
//   func.func @global_double_load() {
//     %0 = ml_program.global_load @state : tensor<4xi32>
//     %1 = "test.combine"(%0, %0) : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
//     ml_program.global_store @state = %1 : tensor<4xi32>
//     return
//   }
//   func.func @stores(%arg0: i32) -> i32 {
//     %0 = "test.change"(%arg0) : (i32) -> i32
//     ml_program.global_store @a = %0 : i32
//     %1 = ml_program.global_load @b : i32
//     return %1 : i32
//   }
//   func.func @loop(%arg0: index, %arg1: i32) -> (i32, i32) {
//     ml_program.global_store @a = %arg1 : i32
//     ml_program.global_store @b = %arg1 : i32
//     scf.for %arg2 = %arg0 to %arg0 step %arg0 {
//       %0 = ml_program.global_load @a : i32
//       %1 = arith.addi %0, %arg1 : i32
//       ml_program.global_store @a = %1 : i32
//     }
//     %2 = ml_program.global_load @a : i32
//     return %2, %arg1 : i32, i32
//   }
//   func.func @branch(%arg0: i1, %arg1: i32) -> i32 {
//     %0 = ml_program.global_load @a : i32
//     scf.if %arg0 {
//       %1 = arith.addi %0, %arg1 : i32
//       ml_program.global_store @a = %1 : i32
//     }
//     %2 = ml_program.global_load @a : i32
//     return %2 : i32
//   }
//   func.func @blocks(%arg0: i1, %arg1: i32) -> i32 {
//     ml_program.global_store @a = %arg1 : i32
//     %0 = ml_program.global_load @b : i32
//     cf.cond_br %arg0, ^bb1, ^bb2
//   ^bb1:
//     ml_program.global_store @a = %0 : i32
//     cf.br ^bb2
//   ^bb2:
//     %1 = ml_program.global_load @a : i32
//     %2 = arith.addi %1, %0 : i32
//     ml_program.global_store @a = %2 : i32
//     cf.cond_br %arg0, ^bb2, ^bb3
//   ^bb3:
//     return %2 : i32
//   }
//   func.func private @reads_a() -> i32 {
//     %0 = ml_program.global_load @a : i32
//     return %0 : i32
//   }
//   func.func private @ping(%arg0: i32) {
//     call @pong(%arg0) : (i32) -> ()
//     return
//   }
//   func.func private @pong(%arg0: i32) {
//     ml_program.global_store @a = %arg0 : i32
//     call @ping(%arg0) : (i32) -> ()
//     return
//   }
//   func.func @calls(%arg0: i32) -> (i32, i32, i32) {
//     ml_program.global_store @a = %arg0 : i32
//     ml_program.global_store @b = %arg0 : i32
//     %0 = call @reads_a() : () -> i32
//     ml_program.global_store @a = %0 : i32
//     call @ping(%arg0) : (i32) -> ()
//     %1 = ml_program.global_load @a : i32
//     return %arg0, %1, %arg0 : i32, i32, i32
//   }
//   func.func private @external()
//   func.func @unknown_code(%arg0: i32, %arg1: () -> ()) -> (i32, i32, i32, i32) {
//     ml_program.global_store @a = %arg0 : i32
//     call @external() : () -> ()
//     %0 = ml_program.global_load @a : i32
//     call_indirect %arg1() : () -> ()
//     %1 = ml_program.global_load @a : i32
//     "test.launch"() {kernel = @ping} : () -> ()
//     %2 = ml_program.global_load @a : i32
//     %3 = ml_program.global_store_graph @a = %arg0 ordering(() -> !ml_program.token) : i32
//     %4 = ml_program.global_load @a : i32
//     return %0, %1, %2, %4 : i32, i32, i32, i32
//   }
//   ml_program.subgraph @graph(%arg0: i32) -> (i32, i32) {
//     %0:2 = ml_program.global_load_graph @a ordering(() -> !ml_program.token) : i32
//     %1:2 = ml_program.global_load_graph @a ordering(%2 -> !ml_program.token) : i32
//     %2 = ml_program.global_store_graph @a = %arg0 ordering(%0#1 -> !ml_program.token) : i32
//     ml_program.output %0#0, %1#0 : i32, i32
//   }
// }
