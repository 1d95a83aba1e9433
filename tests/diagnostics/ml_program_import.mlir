// RUN: opt --split-input-file --verify-diagnostics --iree-import-ml-program

ml_program.global private mutable @state : i32
ml_program.subgraph @race(%value: i32) -> i32 {
  %start = ml_program.token
  %stored = ml_program.global_store_graph @state = %value ordering(%start -> !ml_program.token) : i32
  // expected-error @+1 {{nothing orders this 'ml_program.global_load_graph' and the 'ml_program.global_store_graph' at}}
  %old, %loaded = ml_program.global_load_graph @state ordering(%start -> !ml_program.token) : i32
  ml_program.output %old : i32
}

// -----

ml_program.global private mutable @state : i32
ml_program.func private @set(%value: i32) {
  ml_program.global_store @state = %value : i32
  ml_program.return
}
ml_program.subgraph @race_of_a_call_and_a_region(%flag: i1, %value: i32) {
  func.call @set(%value) : (i32) -> ()
  // expected-error @+1 {{nothing orders this 'scf.if' and the 'func.call'}}
  scf.if %flag {
    ml_program.global_store @state = %value : i32
  }
  ml_program.output
}

// -----

// expected-error @+1 {{the external value of @table needs fixed sizes, but is tensor<?xi32>}}
ml_program.global private @table(#ml_program.extern) : tensor<?xi32>

// -----

// expected-error @+1 {{"text" cannot be the value of @table}}
ml_program.global private @table("text") : tensor<4xi32>

// -----

// expected-error @+1 {{the type tensor<*xi32> cannot be compiled}}
ml_program.global private @table(#ml_program.extern) : tensor<*xi32>
