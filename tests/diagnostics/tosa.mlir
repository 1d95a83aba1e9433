// RUN: opt --split-input-file --verify-diagnostics --tilery-tosa-variables-to-globals --tosa-to-linalg
func.func @f(%x: tensor<2xf32>) {
  // expected-error @below {{needs 3 operands, but has 2}}
  %0 = tosa.mul %x, %x : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  return
}

// -----

func.func @f(%x: tensor<2xf32>, %y: tensor<1x2xf32>) {
  // expected-error @below {{needs inputs of one rank}}
  %0 = tosa.add %x, %y : (tensor<2xf32>, tensor<1x2xf32>) -> tensor<1x2xf32>
  return
}

// -----

func.func @f(%x: tensor<2xf32>) {
  // expected-error @below {{'nan_mode' must be one of PROPAGATE, IGNORE}}
  %0 = tosa.maximum %x, %x {nan_mode = SKIP} : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  return
}

// -----

func.func @f(%x: tensor<1x4x4x1xf32>) {
  // expected-error @below {{needs 'stride' to be 2 integers from 1}}
  %0 = tosa.max_pool2d %x kernel([2, 2]) stride([1, 0]) pad([0, 0, 0, 0]) : (tensor<1x4x4x1xf32>) -> tensor<1x3x3x1xf32>
  return
}

// -----

func.func @f(%x: tensor<2xf32>, %y: tensor<3xf32>, %open: tensor<*xf32>) {
  // expected-error @below {{'tosa.add' cannot be compiled: the sizes of its inputs must be equal, but are 2 and 3}}
  %0 = tosa.add %x, %y : (tensor<2xf32>, tensor<3xf32>) -> tensor<3xf32>
  // expected-error @below {{its result is tensor<1xf32>, not tensor<f32>}}
  %1 = tosa.reduce_sum %x axis(0) : (tensor<2xf32>) -> tensor<f32>
  // expected-error @below {{it needs a tensor with a rank}}
  %2 = tosa.abs %open : (tensor<*xf32>) -> tensor<*xf32>
  // expected-error @below {{mine is code outside the program}}
  %3 = tosa.custom %x operator_name("mine") domain_name("") implementation_attrs("") : (tensor<2xf32>) -> tensor<2xf32>
  return
}

// -----

tosa.variable @state : tensor<2xf32>

func.func @f() {
  // expected-error @below {{there is no variable @other}}
  %0 = tosa.variable_read @other : tensor<2xf32>
  // expected-error @below {{@state is tensor<2xf32>, not tensor<3xf32>}}
  %1 = tosa.variable_read @state : tensor<3xf32>
  return
}

// -----

// expected-error @below {{cannot be tensor<9223372036854775807x3xi8>, which has too many elements}}
"tosa.variable"() <{sym_name = "huge", type = i8, var_shape = dense<[9223372036854775807, 3]> : tensor<2xindex>}> : () -> ()

// -----

// expected-error @below {{cannot be tensor<3xnone>, which has too many elements or no valid element type}}
"tosa.variable"() <{sym_name = "of_nothing", type = none, var_shape = dense<3> : tensor<1xindex>}> : () -> ()
