// RUN: opt --split-input-file --verify-diagnostics --tilery-outline-parameters

// expected-error @+1 {{the parameter 'w' needs a static shape}}
util.global private @w = #flow.parameter.named<"w"> : tensor<?xf32>

// -----

// expected-error @+1 {{is given 8 bytes, but a tensor<4xf32> takes 16}}
util.global private @w = #flow.parameter.named<"w", {length = 8}> : tensor<4xf32>

// -----

// expected-error @+1 {{needs a number of bytes as its offset}}
util.global private @w = #flow.parameter.named<"w", {offset = -1}> : tensor<4xf32>

// -----

// expected-error @+1 {{its initial value is tensor<5xf32>}}
util.global private @w : tensor<4xf32> = #flow.parameter.named<"w"> : tensor<5xf32>

// -----

func.func @too_few(%n: index) {
  // expected-error @+1 {{needs 2 arguments, but has 1}}
  %key = util.string.format "{}.{}"(%n) : (index) -> !util.buffer
  return
}

// -----

func.func @open_brace(%n: index) {
  // expected-error @+1 {{has a brace without its partner}}
  %key = util.string.format "{"(%n) : (index) -> !util.buffer
  return
}
