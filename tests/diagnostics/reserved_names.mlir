// RUN: opt --split-input-file --verify-diagnostics --iree-verify-input-legality

// expected-error @+1 {{the name @__init is kept for starting the module}}
util.global private mutable @__init = 3 : i32

// -----

// expected-error @+1 {{the name @__init is kept for starting the module}}
func.func @__init(%x: i32) -> i32 {
  return %x : i32
}
