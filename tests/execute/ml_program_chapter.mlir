// The examples of the dialect's description, as they are written there.

ml_program.global private @weights(dense<4> : tensor<4xi32>) : tensor<4xi32>
ml_program.global private mutable @state : tensor<?xi32>

// CALL: read_weights --expected_output="4xi32=4 4 4 4"
ml_program.func @read_weights() -> tensor<4xi32> {
  %w = ml_program.global_load_const @weights : tensor<4xi32>
  ml_program.return %w : tensor<4xi32>
}

// CALL: round_trip_state --repeat=2
ml_program.func @round_trip_state() {
  %s = ml_program.global_load @state : tensor<?xi32>
  ml_program.global_store @state = %s : tensor<?xi32>
  ml_program.return
}
