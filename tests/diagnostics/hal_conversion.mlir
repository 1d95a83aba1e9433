// RUN: opt --split-input-file --verify-diagnostics --iree-hal-conversion
// expected-error @below {{has no machine code yet}}
hal.executable private @e {
  hal.executable.export @f constants(0) bindings(0) count() -> (index, index, index) {
    %one = arith.constant 1 : index
    hal.return %one, %one, %one : index, index, index
  }
}
func.func @unlinked() {
  stream.cmd.execute {
    stream.cmd.dispatch @e::@f {}
  }
  return
}

// -----

hal.executable private @e {
  hal.executable.export @f constants(1) bindings(0) count() -> (index, index, index) {
    %one = arith.constant 1 : index
    hal.return %one, %one, %one : index, index, index
  }
}
func.func @too_wide(%x: i64) {
  stream.cmd.execute {
    // expected-error @below {{takes 1 words of scalars and 0 bindings, not 2 and 0}}
    stream.cmd.dispatch @e::@f(%x : i64) {}
  }
  return
}

// -----

func.func @structured(%flag: i1, %size: index) {
  scf.if %flag {
    // expected-error @below {{must lie directly in a function}}
    %bytes = stream.resource.alloc : !stream.resource{%size}
  }
  return
}
