// RUN: opt --split-input-file --verify-diagnostics

// expected-error @+1 {{needs an initial value}}
ml_program.global private @nothing : tensor<4xi32>

// -----

// expected-error @+1 {{its initial value is tensor<3xi32>}}
ml_program.global private @short(dense<1> : tensor<3xi32>) : tensor<4xi32>

// -----

ml_program.global private @fixed(1 : i32) : i32
func.func @write(%value: i32) {
  // expected-error @+1 {{which is not mutable}}
  ml_program.global_store @fixed = %value : i32
  return
}

// -----

ml_program.global private mutable @state : i32
func.func @read() {
  // expected-error @+1 {{as a constant, but it is mutable}}
  %0 = ml_program.global_load_const @state : i32
  // expected-error @+1 {{uses @state as i64}}
  %1 = ml_program.global_load @state : i64
  return
}
