// RUN: opt --split-input-file --verify-diagnostics --allow-unregistered-dialect --iree-input-transformation-pipeline
// Every fault is listed at once, and each kind only once.
func.func private @elsewhere(f32) -> f32

// expected-error @below {{the type tensor<*xf32> cannot be compiled}}
// expected-error @below {{the type complex<i8> cannot be compiled}}
// expected-error @below {{the type i128 cannot be compiled}}
func.func @main(%a: tensor<*xf32>, %b: tensor<2xcomplex<i8>>, %d: i128, %x: f32) -> (f32, f32) {
  // expected-error @below {{'other.op' cannot be compiled as input}}
  %0 = "other.op"(%x) : (f32) -> f32
  %1 = "other.op"(%0) : (f32) -> f32
  // expected-error @below {{@elsewhere is called, but has no body}}
  %2 = call @elsewhere(%1) : (f32) -> f32
  // expected-error @below {{'arith.addf' cannot be compiled with 'roundingmode'}}
  %3 = "arith.addf"(%x, %x) <{roundingmode = 1 : i32}> : (f32, f32) -> f32
  return %2, %3 : f32, f32
}

// -----

func.func @in_a_body(%a: tensor<2xi1>, %start: tensor<i1>) -> tensor<i1> {
  %0 = linalg.reduce ins(%a : tensor<2xi1>) outs(%start : tensor<i1>) dimensions = [0] (%next: i1, %total: i1) {
    // expected-error @below {{'cf.assert' cannot be compiled inside a linalg op}}
    cf.assert %total, "all true so far"
    linalg.yield %next : i1
  }
  return %0 : tensor<i1>
}

// -----

func.func @stablehlo(%a: tensor<2xi32>, %z: tensor<2xcomplex<i8>>) {
  // expected-error @below {{'stablehlo.sine' cannot be compiled: it is not supported on i32}}
  %0 = stablehlo.sine %a : tensor<2xi32>
  // expected-error @below {{'stablehlo.add' cannot be compiled: its elements are complex<i8>}}
  %1 = stablehlo.add %z, %z : tensor<2xcomplex<i8>>
  // expected-error @below {{@lapack is code outside the program}}
  stablehlo.custom_call @lapack(%a) : (tensor<2xi32>) -> ()
  return
}
