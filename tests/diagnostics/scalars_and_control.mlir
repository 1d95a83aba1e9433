// RUN: opt --split-input-file --verify-diagnostics
func.func @f(%i: i32) {
  // expected-error @below {{needs 'result' to be a float}}
  %0 = arith.addf %i, %i : i32
  return
}

// -----

func.func @f(%i: i32) {
  // expected-error @below {{needs i16 to be wider than i32}}
  %0 = arith.extsi %i : i32 to i16
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @below {{use arith.index_cast}}
  %0 = arith.sitofp %n : index to f32
  return
}

// -----

func.func @f(%q: tensor<2xi32>) {
  // expected-error @below {{cannot change the shape}}
  %0 = arith.sitofp %q : tensor<2xi32> to tensor<3xf32>
  return
}

// -----

func.func @f(%v: tensor<3xf32>, %q: tensor<2xi32>) {
  // expected-error @below {{to have one shape}}
  %0 = math.fpowi %v, %q : tensor<3xf32>, tensor<2xi32>
  return
}

// -----

func.func @f() {
  // expected-error @below {{refers to @missing, which is not defined}}
  call @missing() : () -> ()
  return
}

// -----

func.func @f() {
  // expected-error @below {{refers to @f, which is not a global}}
  %0 = util.global.load @f : i32
  return
}

// -----

func.func @f() {
  // expected-error @below {{expects [i32] from @f, which returns []}}
  %0 = call @f() : () -> i32
  return
}

// -----

func.func @f(%x: f32, %flag: i1) {
  // expected-error @below {{has results, so it needs an else region}}
  %0 = scf.if %flag -> f32 { scf.yield %x : f32 }
  return
}

// -----

func.func @f(%x: f32, %n: index) {
  // expected-error @below {{needs its region to yield [f32], but it yields [index]}}
  %0 = scf.for %at = %n to %n step %n iter_args(%sum = %x) -> f32 { scf.yield %at : index }
  return
}
