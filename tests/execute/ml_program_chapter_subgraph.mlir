ml_program.global private mutable @state(dense<0> : tensor<i64>) : tensor<i64>

// CALL: ordered_state --repeat=2 --expected_output=i64=0
ml_program.subgraph @ordered_state() -> (tensor<i64>, !ml_program.token) {
  %t0 = ml_program.token
  %v, %t1 = ml_program.global_load_graph @state
    ordering(%t0 -> !ml_program.token) : tensor<i64>
  %t2 = ml_program.global_store_graph @state = %v
    ordering(%t1 -> !ml_program.token) : tensor<i64>
  ml_program.output %v, %t2 : tensor<i64>, !ml_program.token
}
