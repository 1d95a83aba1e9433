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

// -----

// expected-error @+1 {{its initial value is tensor<4xf32>}}
ml_program.global private @other(#ml_program.extern : tensor<4xf32>) : tensor<?xi32>

// -----

ml_program.global private @fixed(1 : i32) : i32
ml_program.subgraph @graph(%value: i32) {
  // expected-error @+1 {{writes @fixed, which is not mutable}}
  %0 = ml_program.global_store_graph @fixed = %value ordering(() -> !ml_program.token) : i32
  // expected-error @+1 {{uses @fixed as f32, but it is i32}}
  %1, %2 = ml_program.global_load_graph @fixed ordering(%0 -> !ml_program.token) : f32
  // expected-error @+1 {{refers to @graph, which is not an ml_program.global}}
  %3 = ml_program.global_load_const @graph : i32
  // expected-error @+1 {{refers to @absent::@fixed, which is not defined}}
  %4 = ml_program.global_load_const @absent::@fixed : i32
  ml_program.output
}

// -----

ml_program.global private mutable @state : i32
ml_program.subgraph @no_tokens(%value: i32) {
  // expected-error @+1 {{ordered by tokens: use ml_program.global_load_graph}}
  %0 = ml_program.global_load @state : i32
  // expected-error @+1 {{ordered by tokens: use ml_program.global_store_graph}}
  ml_program.global_store @state = %value : i32
  ml_program.output
}

// -----

ml_program.global private mutable @state : i32
ml_program.subgraph @not_a_token() {
  // expected-error @+1 {{needs 'produceToken' to be !ml_program.token, but it is i32}}
  %0, %1 = ml_program.global_load_graph @state ordering(() -> i32) : i32
  ml_program.output
}

// -----

ml_program.global private mutable @state : i32
// expected-error @+1 {{has a cycle, so none of these can run: 'ml_program.global_load_graph' at <stdin>:77:19 needs 'ml_program.global_store_graph' at <stdin>:79:13, which needs 'arith.addi' at <stdin>:78:10, which needs the first}}
ml_program.subgraph @cycle() -> i32 {
  %after = arith.muli %old, %old : i32
  %old, %loaded = ml_program.global_load_graph @state ordering(%stored -> !ml_program.token) : i32
  %new = arith.addi %old, %old : i32
  %stored = ml_program.global_store_graph @state = %new ordering(() -> !ml_program.token) : i32
  ml_program.output %after : i32
}

// -----

// expected-error @+1 {{needs itself}}
ml_program.subgraph @cycle_through_a_region(%flag: i1, %x: i32) -> i32 {
  %chosen = scf.if %flag -> i32 {
    scf.yield %chosen : i32
  } else {
    scf.yield %x : i32
  }
  ml_program.output %chosen : i32
}

// -----

ml_program.func @is_no_graph(%x: i32) -> i32 {
  // expected-error @+1 {{does not dominate this use}}
  %0 = arith.addi %1, %x : i32
  %1 = arith.addi %x, %x : i32
  ml_program.return %0 : i32
}

// -----

ml_program.func @count(%x: i32) -> (i32, i32) {
  // expected-error @+1 {{returns [i32] from a function whose results are [i32, i32]}}
  ml_program.return %x : i32
}
ml_program.subgraph @type(%x: i32) -> f32 {
  // expected-error @+1 {{returns [i32] from a function whose results are [f32]}}
  ml_program.output %x : i32
}

// -----

ml_program.func @outputs() {
  // expected-error @+1 {{must be inside ml_program.subgraph}}
  ml_program.output
}
ml_program.subgraph @returns() {
  // expected-error @+1 {{must be inside ml_program.func}}
  ml_program.return
}

// -----

// expected-error @+1 {{allows one block in a region}}
ml_program.subgraph @blocks() {
  cf.br ^next
^next:
  ml_program.output
}

// -----

// expected-error @+1 {{has no body, so it cannot be public}}
ml_program.func @declared(i32)

// -----

func.func @holds_a_global() {
  // expected-error @+1 {{defines @local inside a function}}
  ml_program.global private mutable @local : i32
  return
}
