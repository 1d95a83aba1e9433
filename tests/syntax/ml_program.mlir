// RUN: opt

ml_program.global private @weights(dense<4> : tensor<4xi32>) : tensor<4xi32>
ml_program.global mutable @state : tensor<4xi32> {note = "public unless said otherwise"}
ml_program.global private mutable @sized(#ml_program.extern : tensor<4xi32>) : tensor<?xi32>
ml_program.global nested @bracketed(#ml_program.extern<i32>) : i32
ml_program.global public @bare(#ml_program.extern) : tensor<2xf32>
module @inner {
  ml_program.global nested mutable @count(0 : i32) : i32
}

ml_program.func private @declared(i32 {my.unit}) -> (i32 {my.number = 1 : i32})
ml_program.subgraph private @declared_graph(i32) -> i32

ml_program.func @reset() -> tensor<4xi32> {
  %old = ml_program.global_load @state : tensor<4xi32> {note}
  %weights = ml_program.global_load_const @weights : tensor<4xi32> {note}
  ml_program.global_store @state = %weights : tensor<4xi32> {note}
  cf.br ^last
^last:
  ml_program.return %old : tensor<4xi32>
}

ml_program.subgraph @backwards(%go: !ml_program.token {my.unit}) -> (i32, !ml_program.token) attributes {note} {
  %stored = ml_program.global_store_graph @inner::@count = %twice ordering(%go, %start, %loaded -> !ml_program.token) : i32
  %twice = arith.addi %count, %count : i32
  %count, %loaded = ml_program.global_load_graph @inner::@count ordering(() -> !ml_program.token) : i32 {note}
  %start = ml_program.token
  ml_program.output %count, %stored : i32, !ml_program.token
}

// EXPECTED:
// module {
//   ml_program.global private @weights(dense<4> : tensor<4xi32>) : tensor<4xi32>
//   ml_program.global public mutable @state : tensor<4xi32> {note = "public unless said otherwise"}
//   ml_program.global private mutable @sized(#ml_program.extern : tensor<4xi32>) : tensor<?xi32>
//   ml_program.global nested @bracketed(#ml_program.extern<i32>) : i32
//   ml_program.global public @bare(#ml_program.extern) : tensor<2xf32>
//   module @inner {
//     ml_program.global nested mutable @count(0 : i32) : i32
//   }
//   ml_program.func private @declared(i32 {my.unit}) -> (i32 {my.number = 1 : i32})
//   ml_program.subgraph private @declared_graph(i32) -> i32
//   ml_program.func @reset() -> tensor<4xi32> {
//     %0 = ml_program.global_load @state : tensor<4xi32> {note}
//     %1 = ml_program.global_load_const @weights : tensor<4xi32> {note}
//     ml_program.global_store @state = %1 : tensor<4xi32> {note}
//     cf.br ^bb1
//   ^bb1:
//     ml_program.return %0 : tensor<4xi32>
//   }
//   ml_program.subgraph @backwards(%arg0: !ml_program.token {my.unit}) -> (i32, !ml_program.token) attributes {note} {
//     %0 = ml_program.global_store_graph @inner::@count = %1 ordering(%arg0, %3, %2#1 -> !ml_program.token) : i32
//     %1 = arith.addi %2#0, %2#0 : i32
//     %2:2 = ml_program.global_load_graph @inner::@count ordering(() -> !ml_program.token) : i32 {note}
//     %3 = ml_program.token
//     ml_program.output %2#0, %0 : i32, !ml_program.token
//   }
// }
